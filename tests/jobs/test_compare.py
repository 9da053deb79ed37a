import gzip
import json
import subprocess
from math import log10
from pathlib import Path

import pytest

from referee import RefereeError, compare
from tests.machine import need
from tests.playing import bot


def test_a_better_bot_exits_0_and_a_worse_one_1(cli):
    assert cli("compare", "odds", "random").stdout.startswith("odds is better than random: +")
    worse = json.loads(cli("compare", "random", "odds", "--json", status=1).stdout)
    assert worse["verdict"] == "not_better" and worse["elo"] < -400 and worse["games"] < 500


@pytest.mark.parametrize(("field", "at_most"), [([], 300), (["--field", "reader"], 800)])
def test_identical_bots_are_recognised_quickly(cli, field, at_most):
    said = cli("compare", "bluffer", "bluffer", *field, "--seed", 1, status=1).stdout
    games = said.partition("the same moves in all ")[2].split()[0]
    assert int(games) <= at_most


def test_at_the_cap_it_is_undecided_and_the_log_holds_the_games(cli):
    arguments = [
        "odds",
        "bluffer",
        "--margin",
        2,
        "--max-games",
        200,
        "--seed",
        1,
        "--log",
        "new/g.jsonl",
        "--json",
    ]
    result = json.loads(cli("compare", *arguments, status=1).stdout)
    assert (result["verdict"], result["games"]) == ("undecided", 200)
    assert "200 games verified" in cli("replay", "new/g.jsonl", "--verify").stdout


def test_a_sweep_has_an_open_interval_and_too_low_a_cap_is_explained(cli):
    said = cli("compare", "odds", "random", "--max-games", 40, "--seed", 1, status=1).stdout
    assert " or more) after 40 games. Raise --max-games: no verdict is given before 200." in said


def test_both_sides_can_meet_a_field_at_a_larger_table(cli):
    field = ["--field", "bluffer", "--field", "odds", "--seats", 3, "--seed", 1]
    said = cli("compare", "reader", "{bot: odds, options: {threshold: 0.95}}", *field).stdout
    assert "reader is better than odds" in said and "against the field" in said


def test_uneven_delays_and_more_workers_stop_at_the_same_block(write, cli):
    delay = "view.game or view.round or time.sleep(os.urandom(1)[0] / 5000)"
    write("slow.py", bot(delay))
    arguments = ["compare", "odds", "slow.py", "--seed", 3, "--json", "--workers"]
    assert cli(*arguments, 1).stdout == cli(*arguments, 4).stdout


def test_no_worse_passes_an_edited_comment_and_fails_a_broken_bot(write, cli):
    write("old.py", "from referee_bots.bluffer import Bluffer as Base\nclass Bot(Base): pass")
    write("new.py", "from referee_bots.bluffer import Bluffer as Base\nclass Bot(Base): pass  # !")
    gate = ["--no-worse", "--seed", 1, "--workers", 1]
    said = cli("compare", "new.py", "old.py", *gate).stdout
    assert said.startswith("new is no worse than old: they made the same moves in all 280 games.")
    broken = json.loads(cli("compare", "random", "bluffer", *gate, "--json", status=1).stdout)
    assert broken["verdict"] == "worse"


def test_no_worse_passes_a_better_bot_but_not_an_undecided_one(cli):
    gate = ["compare", "odds", "random", "--no-worse", "--seed", 1, "--workers", 1, "--json"]
    assert json.loads(cli(*gate).stdout)["verdict"] == "no_worse"
    assert json.loads(cli(*gate, "--max-games", 40, status=1).stdout)["verdict"] == "undecided"


def test_a_bot_is_gated_against_its_committed_self(write, cli):
    need("git")
    write("bot.py", "from referee_bots.odds import Odds\ndef act(view): return Odds().act(view)")
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "bot.py"], [*who, "commit", "-m", "Add a bot"]):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    write("bot.py", "def act(view): return view.legal_actions[-1]")
    gate = ["compare", "bot.py", "git:HEAD:bot.py", "--no-worse", "--seed", 1, "--workers", 1]
    assert " is worse than " in cli(*gate, status=1).stdout


def test_the_lead_is_that_of_the_games_even_when_one_seat_is_swept(write, cli):
    write("low.py", bot("return view.legal_actions[-1 if view.bid else 0]"))
    flags = "--rules", "{dice: 1}", "--seed", 1, "--log", "g.jsonl.gz", "--json"
    result = json.loads(cli("compare", "odds", "low.py", *flags).stdout)
    games = [json.loads(line) for line in gzip.decompress(Path("g.jsonl.gz").read_bytes()).split()]
    won = sum(game["ranks"][game["players"].index("odds")] == 1 for game in games)
    assert result["elo"] == pytest.approx(400 * log10(won / (len(games) - won)), abs=0.1)


SOUND = "from referee_bots.odds import Odds\ndef act(view):\n    {}\n    return Odds().act(view)"
FAR_BEHIND = "if view.counts[view.seat] == 1 and max(view.counts) >= 4: "
QUICK = {"seed": 1, "workers": 1, "isolation": "none"}


def test_a_bot_that_crashes_only_in_lost_games_fails_the_gate_and_is_shown_the_crash(write, cli):
    write("old.py", SOUND.format("pass"))
    write("new.py", SOUND.format(FAR_BEHIND + "1 / 0"))
    gate = ["compare", "new.py", "old.py", "--no-worse", "--seed", 1, "--workers", 1]
    result = json.loads(cli(*gate, "--json", status=1).stdout)
    assert result["verdict"] == "faulty" and result["faults"]["new"] > result["faults"]["old"] == 0
    said = str(compare("new.py", "old.py", no_worse=True, **QUICK))
    assert said.startswith("new is faulty") and "ZeroDivisionError" in said and "1 / 0" in said


@pytest.mark.parametrize(
    ("new", "old", "field", "verdict"),
    [
        (FAR_BEHIND + "return 'no move'", "pass", ["bluffer"], "faulty"),
        (
            "if view.game == view.round == 0 and view.dice[0] == 3: 1 / 0",
            "return view.legal_actions[0]",
            [],
            "faulty",
        ),
        ("if view.game % 2 and view.round == 4: 1 / 0", FAR_BEHIND + "1 / 0", [], "faulty"),
        (FAR_BEHIND + "1 / 0", FAR_BEHIND + "1 / 0", [], "no_worse"),
        ("pass", FAR_BEHIND + "1 / 0", [], "no_worse"),
    ],
)
@pytest.mark.filterwarnings("ignore:.* had .* fault")
def test_only_a_new_kind_of_fault_or_more_of_them_is_faulty(write, new, old, field, verdict):
    write("new.py", SOUND.format(new))
    write("old.py", SOUND.format(old))
    assert compare("new.py", "old.py", field=field, no_worse=True, **QUICK).verdict == verdict


@pytest.mark.parametrize(
    ("new", "old", "field"),
    [("odds", "bad.py", []), ("odds", "reader", ["bluffer", "bad.py"]), ("bad.py", "bad.py", [])],
)
def test_a_rival_that_always_crashes_is_an_early_error_that_shows_it(write, new, old, field):
    write("bad.py", SOUND.format("view.dcie"))
    with pytest.raises(RefereeError, match=r"(?s)bad.* made a fault in all \d0 .*dcie"):
        compare(new, old, field=field, **QUICK)
