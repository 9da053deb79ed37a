import gzip
import json
import os
import random
import resource
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from referee import RefereeError, read_games
from tests.machine import REFEREE, eventually, processes_in
from tests.playing import bot, log, tournament

CONFIG = "{bots: [mine.py, reader, bluffer], games: 120, games_per_match: 3, seed: 5}"


@pytest.fixture
def unbroken(write, cli, here):
    write("mine.py", bot("return view.rng.choice(view.legal_actions[:3])"))
    write("t.yaml", CONFIG)
    cli("tournament", "t.yaml", "--out", "unbroken", "--workers", 1)
    return (here / "unbroken/games.jsonl").read_bytes()


def start(*arguments, **how):
    command = [*REFEREE, "tournament", "t.yaml", "--out", "out", "--resume", *arguments]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **how)


def logged():
    path = Path("out/games.jsonl")
    return path.stat().st_size if path.exists() else -1


def test_killed_at_many_seeded_points_it_resumes_to_the_same_bytes(unbroken, cli, here):
    rng = random.Random(1)
    for point in [0, *sorted(rng.sample(range(len(unbroken)), 11))]:
        with start("--workers", rng.choice("12")) as referee:
            eventually(lambda: logged() >= point)  # noqa: B023
            referee.kill()
    cli("tournament", "t.yaml", "--out", "out", "--resume")
    assert (here / "out/games.jsonl").read_bytes() == unbroken
    for name in ("ratings.json", "ratings.csv"):
        assert (here / "out" / name).read_bytes() == (here / "unbroken" / name).read_bytes()


@pytest.mark.parametrize(
    "config",
    [{}, {"seats": 3}, {"format": "swiss"}, {"format": "knockout"}, {"format": "gauntlet"}],
    ids=str,
)
def test_a_log_cut_at_any_byte_resumes_to_the_same_bytes(here, config):
    bots = ["odds", "bluffer", "random", {"name": "twin", "bot": "odds"}, "reader"]
    config |= {"games": 6, "games_per_match": 2, "rules": {"dice": 2}, "out": "out"}
    whole = log(tournament(*bots, **config))
    rng = random.Random(2)
    line_ends = [place + 1 for place, byte in enumerate(whole) if byte == 10]
    for cut in [0, len(whole) - 1, *rng.sample(line_ends, 5), *rng.sample(range(len(whole)), 3)]:
        os.truncate("out/games.jsonl", cut)
        assert log(tournament(*bots, resume=True, **config)) == whole


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("workers", ["1", "2"])
def test_an_interruption_keeps_whole_blocks_blames_nobody_and_leaves_nothing(
    write, here, number, workers
):
    write(
        "mine.py", bot("view.round or subprocess.Popen(['sleep', '99'])", top="import subprocess")
    )
    write("t.yaml", "{bots: [mine.py, odds], games: 10_000_000, games_per_match: 2}")
    with start("--workers", workers, start_new_session=True) as referee:
        eventually(lambda: logged() > 0)
        os.killpg(referee.pid, number)  # as a terminal would
        said = referee.communicate(timeout=20)[1].decode()
    assert referee.returncode == 130 and "--resume" in said and "Traceback" not in said
    assert processes_in(here) == []
    games = list(read_games("out"))
    assert games and len(games) % 4 == 0 and b"fault" not in Path("out/games.jsonl").read_bytes()


def test_a_dead_worker_is_replaced_and_blames_no_bot(unbroken, here):
    with start("--workers", "2") as referee:
        eventually(lambda: logged() > 0)
        stats = {pid: Path(f"/proc/{pid}/stat") for pid in processes_in(here)}
        for pid, stat in stats.items():
            with suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == referee.pid:
                    os.kill(pid, signal.SIGKILL)
                    killed = pid
    assert killed and referee.returncode == 0
    assert (here / "out/games.jsonl").read_bytes() == unbroken


def test_a_full_disk_gives_a_message_and_a_run_that_resumes(unbroken, cli, here):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with start(preexec_fn=small_disk) as referee:
        said = referee.communicate()[1].decode()
    assert referee.returncode == 2 and "cannot write out/games.jsonl" in said and "--resume" in said
    assert unbroken.startswith((here / "out/games.jsonl").read_bytes())
    cli("tournament", "t.yaml", "--out", "out", "--resume")
    assert (here / "out/games.jsonl").read_bytes() == unbroken


@pytest.mark.parametrize("games", [(20, 60), (6, 50), (26, 28)])
def test_more_games_and_a_late_entrant_give_the_ratings_of_a_fresh_run(here, games):
    before = log(tournament("reader", "bluffer", games=games[0], out="out"))
    grown = tournament("odds", "reader", "bluffer", games=games[1], out="out", resume=True)
    fresh = tournament("odds", "reader", "bluffer", games=games[1])
    assert log(grown).startswith(before) and grown.ratings == fresh.ratings
    assert log(
        tournament("odds", "reader", "bluffer", games=games[1], out="out", resume=True)
    ) == log(grown)


def test_resuming_plays_only_what_is_missing(write, here):
    write(
        "mine.py", bot("if view.round == 0 and len(view.moves) < 2: open('played', 'a').write('.')")
    )
    tournament("mine.py", "odds", games=20, out="out")
    first = len((here / "out/diagnostics/written/mine/played").read_text())
    tournament("mine.py", "odds", games=40, out="out", resume=True)
    assert (first, len((here / "out/diagnostics/written/mine/played").read_text())) == (20, 40)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"rules": "basic"}, "rules.ones was double"),
        ({"seed": 6}, "the seed was"),
        ({"games": 2}, "can only be raised"),
        ({"limits": {"move": 2}}, "limits.move was 1.0"),
        ({"bots": ["odds", "mine.py"]}, "another order"),
        ({"bots": ["mine.py", "random"]}, "odds was an entrant"),
        ({"bots": ["mine.py", {"bot": "odds", "options": {"threshold": 0.1}}]}, "had the options"),
        ("mine.py", r"mine has been edited \(mine.py\)"),
        ("neighbour.py", r"mine has been edited \(neighbour.py\)"),
    ],
)
def test_resuming_something_else_is_refused_with_the_reason(write, here, change, said):
    write("mine.py", bot(top="import neighbour"))
    write("neighbour.py", "")
    run = tournament("mine.py", "odds", out="out")
    before = {path: path.read_bytes() for path in run.folder.rglob("*.*")}
    if isinstance(change, str):
        write(change, (here / change).read_text() + "# edited")
        change = {}
    with pytest.raises(RefereeError, match=said):
        tournament("mine.py", "odds", out="out", resume=True, **change)
    assert before == {path: path.read_bytes() for path in run.folder.rglob("*.*")}


def test_a_late_submission_with_a_name_that_is_taken_is_refused_as_such(write):
    write("class/alice.py", bot())
    tournament({"folder": "class"}, "odds", out="out")
    write("class/alice/bot.py", bot())
    with pytest.raises(RefereeError, match="alice now shares its name with a newcomer"):
        tournament({"folder": "class"}, "odds", out="out", resume=True)


def test_a_submission_mended_by_renaming_keeps_no_page_that_says_it_was_left_out(write, here):
    misnamed = write("class/judy.py.txt", bot())
    tournament({"folder": "class"}, "odds", "random", out="out")
    misnamed.rename("class/judy.py")
    tournament({"folder": "class"}, "odds", "random", out="out", resume=True)
    assert [page.name for page in here.glob("out/diagnostics/entrants/judy*")] == ["judy.txt"]


def test_a_swiss_cannot_take_a_late_entrant(here):
    tournament("odds", "random", format="swiss", out="out")
    with pytest.raises(RefereeError, match="pairings depend"):
        tournament("odds", "random", "bluffer", format="swiss", out="out", resume=True)


def test_a_run_is_never_overwritten_or_written_by_two(write, cli):
    write("t.yaml", "{bots: [odds, random], games: 10_000_000}")
    with start("--workers", "1") as referee:
        eventually(lambda: logged() > 0)
        fresh = cli("tournament", "t.yaml", "--out", "out", status=2).stderr
        resumed = cli("tournament", "t.yaml", "--out", "out", "--resume", status=2).stderr
        referee.kill()
    assert "already holds a run" in fresh and "another referee" in resumed


def test_a_fresh_seed_is_recorded_and_used_again(write, cli, here):
    write("t.yaml", "{bots: [odds, random], games: 4}")
    cli("tournament", "t.yaml")
    seed = json.loads((here / "runs/t/run.json").read_text())["seed"]
    cli("tournament", "t.yaml", "--seed", seed)
    os.truncate("runs/t-2/games.jsonl", 10)
    cli("tournament", "t.yaml", "--resume")
    assert seed > 2**100
    assert (here / "runs/t/games.jsonl").read_bytes() == (
        here / "runs/t-2/games.jsonl"
    ).read_bytes()


def test_a_bots_own_notes_are_no_edit_but_its_hidden_data_is(write):
    write("mine/bot.py", bot("open('debug.log', 'a').write('.')"))
    write("mine/.data/weights", "1")
    for games in (2, 4, 6):
        assert (
            tournament("mine", "odds", games=games, out="out", resume=True).ratings[0].games
            == games
        )
    write("mine/.data/weights", "2")
    with pytest.raises(RefereeError, match="has been edited"):
        tournament("mine", "odds", games=6, out="out", resume=True)


def test_a_run_whose_log_is_gzipped_is_not_played_again(here):
    path = tournament("odds", "random", games=2, out="out").folder / "games.jsonl"
    path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    with pytest.raises(RefereeError, match="gunzip it to play on"):
        tournament("odds", "random", games=2, out="out", resume=True)
    assert not path.exists() and len(list(read_games("out"))) == 2
