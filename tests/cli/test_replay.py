import gzip
import json

import pytest

from tests.playing import bot, tournament

GAME = {
    "format": 1,
    "block": 0,
    "players": ["a", "b"],
    "rules": {"points": 1},
    "rounds": [
        {
            "dice": [[1, 2, 4, 4, 6], [2, 3, 3, 5, 6]],
            "moves": [["bid", 0, 4, 4], ["bid", 1, 4, 6], ["liar", 0]],
            "count": 3,
            "change": [0, 1],
            "notes": [[0, "three of them"]],
        }
    ],
    "ranks": [1, 2],
}


@pytest.fixture
def told(write, cli):
    write("g.jsonl", json.dumps(GAME))
    return lambda *flags, **how: " ".join(
        cli("replay", "g.jsonl", "--game", 1, *flags, **how).stdout.split()
    )


def test_a_game_is_told_with_cups_chances_truth_and_losses(told):
    assert told().endswith(
        'Round 1 a 1 2 4 4 6 b 2 3 3 5 6 a bids 4×4 87% false "three of them" '
        "b bids 4×6 21% false a calls liar The count of 6s is 3 (1s are wild), so 4×6 is false. "
        "The highest true bid was 3×6. b takes 1 point for a false bid and has 1. a wins."
    )


def test_one_seat_is_shown_only_what_it_knew(told):
    before_reveal = told("--seat", "b").partition("calls liar")[0]
    assert before_reveal.endswith("a ? ? ? ? ? b 2 3 3 5 6 a bids 4×4 5% b bids 4×6 21% a ")
    assert told("--seat", 1) == told("--seat", "b")


def test_stepping_tells_the_same_game(told):
    assert told("--step", input="\n\n") == told()


def test_games_are_found_by_entrant_loss_and_fault(write, cli):
    write("flaky.py", bot("assert view.game != 1"))
    tournament("flaky.py", "odds", "random", games=6)

    def found(*flags):
        lines = cli("replay", "run0", *flags).stdout.splitlines()[2:-3]
        return [int(line.split()[0]) for line in lines]

    assert found("--entrant", "flaky") == list(range(1, 13))
    assert found("--faults") == [2, 5, 8, 11]
    assert found("--entrant", "odds", "--lost") == []
    assert "AssertionError" in cli("replay", "run0", "--game", 2).stdout
    assert 'did you mean "flaky"' in cli("replay", "run0", "--entrant", "flakey", status=2).stderr
    assert "the log has 18 games" in cli("replay", "run0", "--game", 19, status=2).stderr


def test_a_bot_in_its_own_seat_never_differs_and_another_bot_does(here, cli):
    tournament("reader", "bluffer", "odds", seats=3, games=12, rules={"calza": "any", "show": True})
    for name in ("reader", "bluffer"):
        assert "differently in 0 of" in cli("replay", "run0", "--bot", name).stdout
    said = cli("replay", "run0", "--bot", "random", "--seat", "odds", "--game", 3).stdout
    assert "holding" in said and "differently in 0 of" not in said


def test_a_match_that_was_lengthened_by_resuming_is_replayed_as_one(write, cli):
    write("counts.py", bot("return view.legal_actions[view.game % len(view.legal_actions)]"))
    for games in (6, 24):
        tournament("counts.py", "odds", "random", games=games, out="out", resume=True)
    for which in ([], ["--game", 2], ["--game", 19]):
        assert "differently in 0 of" in cli("replay", "out", "--bot", "counts.py", *which).stdout


def test_names_and_notes_stay_text_in_terminal_csv_and_file_names(write, cli, here):
    write("b.py", r"def act(view): return view.legal_actions[-1], '\x1b[2Jnote'")
    names = ["\x1b]0;title\x07", "=1+1", "../../up", "a;@b", "UP", "up"]
    write("t.yaml", json.dumps({"bots": [{"name": n, "bot": "b.py"} for n in names], "games": 2}))
    said = [
        cli(*command).stdout
        for command in (
            ["tournament", "t.yaml"],
            ["ratings", "runs/t", "--stats"],
            ["replay", "runs/t", "--game", 1],
        )
    ]
    assert all(r"\x1b]0;title\x07" in text and "\x07" not in text for text in said)
    assert r"\x1b[2Jnote" in said[2]
    sheet = (here / "runs/t/ratings.csv").read_bytes()
    assert sheet.startswith(b"\xef\xbb\xbfrank,name,") and b",'=1+1," in sheet and b"a;'@b" in sheet
    assert len({path.name.lower() for path in here.glob("runs/t/diagnostics/entrants/*")}) == 6


def test_a_bid_is_judged_only_once_its_reroll_is_made(write, cli):
    moves = [["bid", 0, 4, 1], ["show", 0, 1, [2, 3, 4, 5]], ["liar", 1]]
    dice = [[1, 1, 1, 1, 3], [2, 3, 3, 5, 6]]
    round = {"dice": dice, "moves": moves, "count": 1, "change": [1, 0]}
    rules = {"points": 1, "ones": "plain", "show": True}
    write("g.jsonl", json.dumps(GAME | {"rules": rules, "rounds": [round], "ranks": [2, 1]}))
    told = " ".join(cli("replay", "g.jsonl", "--game", 1).stdout.split())
    assert "a bids 4×1 18% a shows a 1 and rerolls to 2 3 4 5; 4×1 is now 4% false b calls" in told


def test_review_is_reached_by_its_flag_and_isolation_needs_a_bot(told):
    assert "Round Position Played" in told("--seat", "b", "--review")
    told("--isolation", "none", status=2)


@pytest.mark.parametrize(("name", "entered"), [("0", "0"), ("mine", "mine@2")])
def test_a_bot_finds_its_own_seat_under_a_number_or_a_version(write, cli, name, entered):
    write(f"{name}.py", bot())
    tournament("odds", "random", {"name": entered, "bot": f"{name}.py"}, games=2)
    said = cli("replay", "run0", "--bot", f"{name}.py").stdout
    assert said.startswith(f"In the seat of {entered},") and "differently in 0 of" in said


def test_a_gzipped_run_still_tells_why_a_bot_faulted(write, cli):
    write("broken.py", bot("1 / 0"))
    plain = tournament("broken.py", "odds", games=2).folder / "games.jsonl"
    plain.with_suffix(".jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert "ZeroDivisionError" in cli("replay", plain.parent, "--game", 1).stdout


def test_a_bots_own_limits_lie_over_those_of_the_run_that_it_is_replayed_in(write, cli):
    write("mine.py", bot())
    write("slow.py", "import time\ndef act(view): time.sleep(0.5); return view.legal_actions[0]")
    tournament("mine.py", "odds", games=2, limits={"move": "100ms"}, rules={"dice": 1})
    slow = "{bot: slow.py, limits: {memory: 1GB}}"
    assert "timeout" in cli("replay", "run0", "--bot", slow, "--game", 1).stdout
