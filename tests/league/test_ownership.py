import json
import shutil
from pathlib import Path

import pytest

from referee import RefereeError, update_league

CONFIG = "{isolation: none, games: 2, rules: {dice: 1}, bots: [{folder: in}, odds]}"


@pytest.fixture
def monday(write, season):
    """Two classes with the same config, of which Monday's has a league in the default folder."""
    for day in ("monday", "thursday"):
        write(f"{day}/league.yaml", CONFIG)
        write(f"{day}/in/{day}_student.py", season.code(1))
    season.folder = update_league("monday/league.yaml").folder
    return season


@pytest.mark.parametrize("out", [None, "runs/league"])
def test_another_config_cannot_take_over_a_league(monday, out):
    before = monday.files()
    with pytest.raises(RefereeError, match=r"another config, .*monday.league\.yaml"):
        update_league("thursday/league.yaml", out=out)
    assert monday.files() == before


def test_a_league_whose_config_has_gone_passes_on_only_when_its_folder_is_named(monday):
    Path("monday").rename("week1")
    for config in ("thursday/league.yaml", "week1/league.yaml"):
        with pytest.raises(RefereeError, match=r'add "--out runs.league" once'):
            update_league(config)
    assert not update_league("week1/league.yaml", out="runs/league").games
    assert not update_league("week1/league.yaml").games


def test_a_league_and_its_config_can_be_copied_together_and_run_from_anywhere(monday, monkeypatch):
    for name in ("monday", "runs"):
        shutil.copytree(name, f"copy/{name}")
    assert not update_league("copy/monday/league.yaml", out="copy/runs/league").games
    monkeypatch.chdir("copy")
    assert not update_league(Path("monday/../monday/league.yaml").absolute()).games
    assert (
        Path("runs/league/league.json").read_bytes()
        == Path("../runs/league/league.json").read_bytes()
    )


@pytest.mark.posix
def test_a_link_to_the_config_is_the_same_config(monday):
    Path("link").symlink_to("monday")
    Path("monday/now.yaml").symlink_to("league.yaml")
    assert not update_league("link/league.yaml").games
    assert not update_league("monday/now.yaml", out="runs/league").games


def test_a_league_that_names_no_config_is_adopted_only_by_one_with_its_students(monday):
    state = json.loads(monday.text("league.json"))
    del state["config"]
    (monday.folder / "league.json").write_text(json.dumps(state), "utf-8")
    with pytest.raises(RefereeError, match="seems to be the league of another config"):
        update_league("thursday/league.yaml")
    assert not update_league("monday/league.yaml").games


@pytest.mark.parametrize("inputs", ["bots", "site", "runs/week1"])
def test_a_league_never_writes_among_the_submissions(season, write, inputs):
    season.update()
    write(f"league/{inputs}/a.py", season.code(1))
    with pytest.raises(RefereeError, match="choose another --out"):
        season.update(bots=[{"folder": f"league/{inputs}"}, "odds"])
