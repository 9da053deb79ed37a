"""`replay --verify` fails on whatever the seed, the schedule or the folder contradicts."""

import json
import shutil

import pytest

from referee import update_league
from referee._jobs.verify import Contradiction, verify_log
from referee._league.verify import verify_league
from referee._runs.log import Log
from tests.machine import ROOT
from tests.playing import bot, log, tournament

TWIN = {"name": "twin", "bot": "odds"}
CONFIGS = [
    {},
    {"format": "gauntlet"},
    {"format": "knockout"},
    {"format": "swiss"},
    {"seats": 3, "duplicate": False, "scoring": [3, 1, 0]},
]


def play(*more, games=6, **config):
    config = {"isolation": "none", "rules": {"dice": 2}, "games_per_match": 2} | config
    return tournament("odds", TWIN, "bluffer", *more, games=games, **config)


def swapped(data, a, b):
    return data.replace(a, b"\0").replace(b, a).replace(b"\0", b)


@pytest.mark.parametrize("config", CONFIGS, ids=str)
def test_no_edit_of_the_logs_lines_passes(here, config):
    run = play(**config)
    whole = log(run).splitlines(keepends=True)
    assert verify_log(Log(run)).games == len(whole)
    (run.folder / "ratings.json").unlink()  # so that the schedule alone must show it
    edits = [[swapped(line, b'"odds"', b'"twin"') for line in whole], whole + whole[-1:]]
    for n, line in enumerate(whole):
        edits.append(whole[:n] + whole[n + 1 :])
        if b'"odds"' in line and b'"twin"' in line:
            edits.append([*whole[:n], swapped(line, b'"odds"', b'"twin"'), *whole[n + 1 :]])
    for lines in edits:
        (run.folder / "games.jsonl").write_bytes(b"".join(lines))
        with pytest.raises(Contradiction, match=r"games\.jsonl"):
            verify_log(Log(run))


@pytest.mark.parametrize("config", [{}, {"format": "gauntlet"}, {"seats": 3}], ids=str)
def test_a_run_that_grew_passes(here, config):
    for more, games in [((), 2), ((), 3), (("random",), 7), (("random",), 13)]:
        run = play(*more, games=games, out="run", resume=True, **config)
        assert verify_log(Log(run))[::2] == (len(log(run).splitlines()), False)


def test_a_run_that_was_stopped_passes_as_unfinished(here):
    run = play()
    (run.folder / "games.jsonl").write_bytes(b"".join(log(run).splitlines(keepends=True)[:4]))
    for name in ("ratings.json", "ratings.csv", "report.html"):
        (run.folder / name).unlink()
    assert verify_log(Log(run)).unfinished


def test_an_edit_to_any_stored_result_is_named(here, write, cli):
    write("mine.py", bot())
    run = play("mine.py")
    best = run.ratings[0]
    [copy] = run.folder.glob("bots/*/mine.py")
    for path, old, new, said in [
        (run.folder / "ratings.json", str(best.elo), "2000.5", f"{best.name}.elo is 2000.5"),
        (run.folder / "ratings.json", '"faults": 0', '"faults": 3', "faults is 3"),
        (run.folder / "ratings.json", "{", "", "cannot be read"),
        (run.folder / "ratings.csv", f"1,{best.name},", f"4,{best.name},", "rank is 4"),
        (run.folder / "report.html", "bluffer", "winner", "changed after referee wrote it"),
        (copy, "LIAR", "None", "mine.py has been changed"),
    ]:
        was = path.read_bytes()
        path.unlink()
        path.write_bytes(was.replace(old.encode(), new.encode(), 1))
        with pytest.raises(Contradiction, match=said):
            verify_log(Log(run))
        path.write_bytes(was)
    path = run.folder / "ratings.json"
    path.write_text(json.dumps(json.loads(path.read_bytes())))
    assert verify_log(Log(run)).games == 36
    (run.folder / "games.jsonl").write_bytes(swapped(log(run), b'"odds"', b'"twin"'))
    assert (
        "games.jsonl:1: it seats twin, odds"
        in cli("replay", run.folder, "--verify", status=1).stderr
    )


def test_a_league_is_checked_from_its_logs_to_its_standings(here, write):
    config = {"bots": ["mine.py", "odds", "random"], "games": 4, "isolation": "none"}
    for body in ("pass", "1"):
        write("mine.py", bot(body))
        best = update_league(config | {"anchor": "odds"}, out="whole", workers=1).ratings[0]
    assert verify_league(here / "whole")[::2] == (20, False)
    for name, old, new in [
        ("runs/0001/games.jsonl", '["mine@1","odds@1"]', '["odds@1","mine@1"]'),
        ("runs/0002/tables.json", "[1,2]", "[2,1]"),
        ("ratings.json", f'"wins": {best.wins}', '"wins": 99'),
        ("history.csv", "odds", "sly"),
        ("runs/0001/run.json", None, None),
    ]:
        shutil.rmtree("league", ignore_errors=True)
        path = shutil.copytree(here / "whole", here / "league") / name
        if old:
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        else:
            path.unlink()
        with pytest.raises(Contradiction, match=name.removesuffix("/run.json")):
            verify_league(here / "league")


def test_every_folder_that_a_release_stored_passes():
    released = ROOT / "tests/released"
    assert sum(verify_log(Log(run.parent)).games for run in released.glob("*/*/run.json")) > 0
    assert all(verify_league(state.parent).games for state in released.glob("*/*/*/league.json"))
