"""What earlier releases promised. Nothing under tests/released is ever edited or regenerated."""

import csv
import json
import re
import shutil
import signal
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import numpy as np
import pytest

from benchmarks.served import Served, quick_bot, until
from referee import rate, read_games, run_tournament, update_league
from tests.machine import ROOT, need_sandbox
from tests.surface import surface

RELEASED = Path(__file__).with_name("released")
CONFIGS = sorted(RELEASED.glob("*/*.yaml"))
CORRECTABLE = ("low", "high", "better_than_next")
each_run = pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)


def test_every_released_name_flag_and_key_is_still_there():
    lists = [RELEASED / "surface.txt", *RELEASED.glob("*/surface.txt")]
    released = {fact for path in lists for fact in path.read_text().splitlines()}
    assert released - set(surface()) == set()


def code_words(page):
    """The whole words and flags that a page sets as code, outside its examples."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    return set(re.findall(r"--[\w-]+|\w+", " ".join(re.findall(r"`([^`]+)`", prose))))


def words_of(fact):
    """The last name in a fact, and the class, function or command that it belongs to."""
    names = re.findall(r"--[\w-]+|\w+", re.sub(r"=.*|\w+: \**", "", fact))
    return {name for name in names[-2:] if name not in ("referee", "config", "bot", "preset")}


def test_every_name_flag_and_key_is_on_a_page_of_the_manual_beside_its_owner():
    pages = [code_words(page) for page in ROOT.glob("docs/*.md")]
    facts = [fact for fact in surface() if not re.search(r"^referee \w+ [A-Z]+$|: self", fact)]
    assert [fact for fact in facts if not any(words_of(fact) <= page for page in pages)] == []


@each_run
def test_an_old_run_opens_whole(config, cli, here):
    shutil.copytree(config.with_suffix(""), "old")
    stored = json.loads((here / "old/ratings.json").read_text())["ratings"]
    corrected = CORRECTABLE if config.parent.name == "first" else ()  # the second release did
    for then, now in zip(stored, msgspec.to_builtins(rate("old")), strict=True):
        assert {key: now[key] for key in then} == then | {key: now[key] for key in corrected}
        assert now["low"] <= now["elo"] <= now["high"]
    assert "6 games verified" in cli("replay", "old", "--verify").stdout
    assert "report.html" in cli("report", "old").stdout


@each_run
def test_an_old_config_and_its_bots_play_the_same_games_and_carry_their_run_on(config, here):
    if config.parent.name == "fourth":
        need_sandbox()
    shutil.copytree(config.with_suffix(""), "old")
    (here / "old/games.jsonl").write_bytes(b"")
    run = run_tournament(config, out="old", resume=True, workers=1)
    assert list(read_games(run)) == list(read_games(config.with_suffix("")))


@pytest.mark.parametrize(
    "name", ["second/keys", "second/chuiniu", "third/contest", "fourth/copied"]
)
def test_an_old_run_carries_on_from_its_own_copies_of_the_bots(name, here):
    if name.startswith("fourth"):
        need_sandbox()
    shutil.copytree(stored := RELEASED / name, "old")
    (here / "old/games.jsonl").write_bytes(b"")
    run = run_tournament("old", resume=True, workers=1)
    assert list(read_games(run)) == list(read_games(stored))


def test_an_old_league_opens_whole_and_goes_on(cli, here, write):
    shutil.copytree(RELEASED / "second/season", here, dirs_exist_ok=True)
    update = "league", "league.yaml", "--out", "league", "--workers", 1

    def standings():
        rows = json.loads((here / "league/ratings.json").read_text())["ratings"]
        return [(row["name"], row["version"], row["id"], row["elo"], row["games"]) for row in rows]

    stored = standings()
    assert "Nothing to play." in cli(*update).stdout and standings() == stored
    assert "Heron" in (here / "league/site/index.html").read_text("utf-8")
    assert "4 games verified" in cli("replay", "league/runs/0002", "--verify").stdout
    write("in/1002.py", "def act(view):\n    return view.legal_actions[-1]")
    assert "New: 1002 v2\nPlayed 4 games at 2 tables" in cli(*update).stdout


def test_an_old_league_with_teams_keeps_its_standings_and_is_graded_afresh(cli, here, write):
    shutil.copytree(stored := RELEASED / "third/season", here, dirs_exist_ok=True)
    update = "league", "league.yaml", "--out", "league", "--workers", 1
    config = (stored / "league.yaml").read_text("utf-8")
    write("league.yaml", config.replace("column: Dice", "column: Dice, games: 40"))
    assert cli(*update).stdout.startswith("Played 160 grading games.")
    terms, grades = "league/site/terms.yaml", "league/grades.csv"
    assert (here / terms).read_bytes() == (stored / terms).read_bytes()
    assert (here / "league/earlier/grades.csv").read_bytes() == (stored / grades).read_bytes()
    with (stored / grades).open(encoding="utf-8") as old, open(grades, encoding="utf-8") as new:
        graded = [{row[0] for row in csv.reader(sheet) if row[-1]} for sheet in (old, new)]
    assert graded[0] == graded[1]
    rows = (json.loads((top / "league/ratings.json").read_bytes()) for top in (stored, here))
    for then, now in zip(*(each["ratings"] for each in rows), strict=True):
        assert {key: now[key] for key in then} == then
    assert "last-year.py" in (here / "league/copies.txt").read_text("utf-8")
    assert "30 games verified" in cli("replay", "league/runs/0002", "--verify").stdout
    write("in/Red_77_assignsubmission_file/bot.py", "def act(view): return view.legal_actions[-1]")
    assert "New: Red v3\nPlayed 30 games at 3 tables" in cli(*update).stdout


def test_an_old_run_gives_the_same_steps_to_train_on(cli, here):
    stored = RELEASED / "third/contest"
    cli("export", stored, "--table", "steps", "--out", "steps.npz")
    with np.load(stored / "steps.npz") as then, np.load(here / "steps.npz") as now:
        assert len(then) == 6 and all(np.array_equal(then[key], now[key]) for key in then)


def test_a_league_with_overrides_keeps_its_rulings_and_its_grading_games(cli, here, write):
    need_sandbox()
    shutil.copytree(stored := RELEASED / "fourth/season", here, dirs_exist_ok=True)
    assert "100 grading games were verified" in cli("replay", "league", "--verify").stdout
    updated = update_league("league.yaml", out="league", workers=1)
    assert not (updated.entered or updated.games or updated.grading_games)
    for name in ("grades.csv", "ratings.csv", "history.csv", "intake.csv"):
        assert (here / "league" / name).read_bytes() == (stored / "league" / name).read_bytes()
    write("league.yaml", (stored / "league.yaml").read_text().replace("  s1: {version: 1}\n", ""))
    updated = update_league("league.yaml", out="league", workers=1)
    assert (len(updated.entered), updated.games, updated.grading_games) == (0, 12, 20)


def test_a_served_contest_keeps_its_links_its_verdicts_and_its_final_and_goes_on(cli, here):
    need_sandbox()
    shutil.copytree(stored := RELEASED / "fourth/served", here, dirs_exist_ok=True)
    assert "24 games verified" in cli("replay", "out/finals/1", "--verify").stdout
    with (stored / "out/links.csv").open(encoding="utf-8-sig") as sheet:
        links = {row["name"]: urlsplit(row["link"]).path for row in csv.DictReader(sheet)}
    served = Served(here, "--workers", "1")
    served.start()
    try:
        assert served.organiser in (stored / "out/organiser-link.txt").read_text()
        served.settle()
        teams = served.state(served.organiser)["teams"]
        assert [(team["name"], team["version"], team["withdrawn"]) for team in teams] == [
            ("team-a", 2, False),
            ("team-b", 1, False),
            ("team-c", 1, True),
        ]
        assert "SyntaxError" in served.get(f"{links['team-b']}/uploads/2").json["message"]
        assert served.get("/ratings.json").json["games"] == 12
        until(lambda: served.get("/final/1.json").status == 200)
        final = "out/finals/1/games.jsonl"
        assert (here / final).read_bytes() == (stored / final).read_bytes()
        served.post(f"{served.organiser}/final/cancel")
        served.post(f"{served.organiser}/open")
        assert served.hand_in(links["team-b"], quick_bot(0.1)).json["version"] == 2
    finally:
        served.stop(signal.SIGINT)
    cli("replay", "out", "--verify")
