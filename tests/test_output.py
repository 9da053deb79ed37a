"""Output is whole, keeps its mode, and never replaces anyone's work."""

import errno
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from referee import RefereeError, compare, read_games, update_league
from referee._jobs.kit.writing import write_kit
from referee._output import LEDGER, Output, sheet_text
from referee._runs.store import locked
from tests.machine import ROOT
from tests.playing import bot, log, tournament

SMALL = {"isolation": "none", "rules": {"dice": 1}, "games": 2}
GRADES = {"column": "Dice", "scale": {"random": 50, "odds": 100}, "games": 100}


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def failing(number):
    def fail(*args, **keywords):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.fixture
def update(write):
    """Update a graded league of one student, who hands in new code each time."""
    bodies = iter(range(99))

    def update(out="league", roster="roster.csv", **more):
        write("in/s1.py", bot(str(next(bodies))))
        config = {"bots": [{"folder": "in"}, "odds", "random"], "roster": roster, "grades": GRADES}
        return update_league(config | SMALL | more, out=out, workers=1)

    write("roster.csv", "id,name\ns1,=1+1\n")
    return update


def test_a_file_is_replaced_only_if_it_is_ours_and_unchanged(here):
    output = Output(here / "out")
    output.write("a/b.txt", "one")
    os.utime("out/a/b.txt", (1, 1))
    output.write("a/b.txt", "one")
    assert os.stat("out/a/b.txt").st_mtime == 1
    output = Output(Path("out").rename("moved"))
    output.write("a/b.txt", "two")
    Path("moved/a/b.txt").write_text("mine"), Path("moved/a/c.txt").write_text("mine")
    for name, why in ("a/b.txt", "was changed"), ("a/c.txt", "not written by referee"):
        for act in (output.check, output.remove, lambda name: output.write(name, "three")):
            with pytest.raises(RefereeError, match=f"{why}.* Move or delete it"):
                act(name)
    assert [path.read_text() for path in Path("moved/a").iterdir()] == ["mine", "mine"]


@pytest.mark.parametrize("replaced", [False, True])
def test_a_kill_on_either_side_of_the_replacement_leaves_the_file_ours(here, monkeypatch, replaced):
    Output(here).write("a", "one")
    replace = os.replace

    def killed(*paths):
        replaced and replace(*paths)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", killed)
        Output(here).write("a", "two")
    with (here / LEDGER).open("a") as ledger:
        ledger.write('\n{"file": "a", "ha')
    assert Path("a").read_text() == ["one", "two"][replaced]
    for text in ("three", "four"):
        Output(here).write("a", text)
    assert sorted(os.listdir()) == [LEDGER, "a"]


def test_threads_share_a_ledger_that_stays_small(here):
    def work(thread):
        for turn in range(60):
            Output(here).write(f"site/{turn % 3}", f"{thread} {turn}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert Output(here).changed() == [] and sorted(os.listdir("site")) == ["0", "1", "2"]
    assert len((here / LEDGER).read_bytes().splitlines()) < 120


@pytest.mark.posix
def test_modes_and_links_are_kept(here):
    Output(here).write("links.csv", "secret", private=True)
    assert mode("links.csv") == 0o600
    Path("links.csv").rename("shared.csv"), Path("links.csv").symlink_to("shared.csv")
    Output(here).write("links.csv", "new")
    assert (Path("shared.csv").read_text(), mode("shared.csv")) == ("new", 0o600)
    tournament("odds", "random", out="run", **SMALL)
    Path("run/ratings.csv").chmod(0o640)
    tournament("odds", "random", out="run", resume=True, **SMALL | {"games": 4})
    assert mode("run/ratings.csv") == 0o640


def test_no_cell_is_a_formula():
    cells = ["=1+1", " @x", "a;+b", "-2+3", "-2.5", "-", -1, "\t=1"]
    assert sheet_text([cells]) == "'=1+1,' @x,a;'+b,'-2+3,-2.5,-,-1,\\t=1\r\n"


def test_a_league_keeps_the_organisers_files_and_refuses_before_it_plays(update, write):
    update()
    grades, own = Path("league/grades.csv"), write("league/feedback/notes.html", "mine")
    assert "'=1+1" in grades.read_text("utf-8")
    grades.chmod(0o600)
    update(withdrawn=["s1"])
    assert own.read_text() == "mine" and (mode(grades) == 0o600 or os.name == "nt")
    assert [path.name for path in Path("league/site").rglob(".*")] == [".nojekyll"]
    grades.write_text("corrected")
    state = Path("league/league.json").read_bytes()
    with pytest.raises(RefereeError, match=r'grades\.csv was changed.*"overrides"'):
        update()
    assert (grades.read_text(), Path("league/league.json").read_bytes()) == ("corrected", state)


def test_a_gradebook_in_the_output_folder_is_never_overwritten(update):
    shutil.copy("roster.csv", "grades.csv")
    for roster, said in ("grades.csv", "the config reads"), ("roster.csv", "not written by"):
        with pytest.raises(RefereeError, match=said):
            update(out=".", roster=roster)
    assert Path("grades.csv").read_bytes() == Path("roster.csv").read_bytes()
    assert not Path("league.json").exists()


def test_a_folder_of_an_earlier_release_is_adopted_with_nothing_lost(here, write):
    league = shutil.copytree(ROOT / "tests/released/third/season/league", here / "league")
    write("league/grades.csv", "corrected by hand")
    write("league/feedback/own.html", "mine")
    write("league/feedback/old.html", "<rect rx='7' fill='%23155e4b'/>")
    with locked(league):
        Output(league).check("grades.csv", "feedback/")
    output = Output(league)
    with pytest.warns(UserWarning, match="earlier.grades.csv. If you corrected a grade"):
        output.write("grades.csv", "new")
    output.write("grades.csv", "newer")
    output.prune("feedback", keep=())
    assert os.listdir(league / "feedback") == ["own.html"]
    assert (league / "earlier/grades.csv").read_text() == "corrected by hand"
    assert (league / "earlier/feedback/old.html").exists()


@pytest.mark.parametrize("name", ["report.html", "diagnostics/timings.json", "bots/odds.json"])
def test_a_tournament_writes_over_nothing_in_a_folder_of_ones_own(write, name):
    own = write(name, "mine")
    with pytest.raises(RefereeError, match="--out"):
        tournament("odds", "random", out=".", **SMALL)
    assert own.read_text() == "mine"


@pytest.mark.parametrize("out", ["kit", "."])
def test_a_full_disk_leaves_no_part_of_a_kit(write, monkeypatch, out):
    config, write_bytes = write("c.yaml", "bots: [odds]"), Path.write_bytes

    def full(path, data):
        return write_bytes(path, data) if len(data) < 10**5 else failing(errno.ENOSPC)()

    monkeypatch.setattr("referee._jobs.kit.writing.own_wheel", lambda: ("r.whl", bytes(10**5)))
    with monkeypatch.context() as patch, pytest.raises(RefereeError, match="No space"):
        patch.setattr(Path, "write_bytes", full)
        write_kit(config, Path(out))
    assert os.listdir() == ["c.yaml"]
    assert all(path.exists() for path in write_kit(config, Path(out)))


def test_a_comparisons_log_appears_only_with_games_in_it(here):
    with pytest.raises(RefereeError):
        compare("odds", "nobody.py", log="c.jsonl.gz")
    assert os.listdir() == []
    played = compare("odds", "random", log="c.jsonl.gz", isolation="none", workers=1).games
    with pytest.raises(RefereeError, match="exists already"):
        compare("odds", "random", log="c.jsonl.gz", isolation="none", workers=1)
    assert len(list(read_games("c.jsonl.gz"))) == played


@pytest.mark.posix
@pytest.mark.parametrize("refusal", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
@pytest.mark.filterwarnings("ignore:flock")
def test_a_share_without_locks_or_modes_takes_a_run(here, write, monkeypatch, refusal):
    write("mine.py", bot())
    whole = log(tournament("mine.py", "odds", **SMALL | {"games": 4}))
    chmod = os.chmod

    def on_share(path, *args, **keywords):
        refused = "share" in Path(os.path.abspath(path)).parts
        return (failing(errno.EPERM) if refused else chmod)(path, *args, **keywords)

    monkeypatch.setattr("fcntl.flock", failing(refusal))
    monkeypatch.setattr(os, "chmod", on_share)
    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    run = tournament("mine.py", "odds", out="share", **SMALL | {"games": 4})
    assert (
        log(tournament("mine.py", "odds", out="share", resume=True, **SMALL | {"games": 4}))
        == whole
    )
    with (
        locked(run.folder),
        pytest.raises(RefereeError, match="another referee"),
        locked(run.folder),
    ):
        pass
