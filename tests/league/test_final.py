import json
import shutil
from pathlib import Path

import pytest

from referee import RefereeError, run_tournament
from referee._bots.registry import Registry
from referee._config.read import gather_entrants, read_config
from tests.machine import need_sandbox

SECRETIVE = """\
def act(view):
    if view.round == 1:
        raise ValueError("private-error")
    return view.legal_actions[0], "private-note"
"""


def final(*more, top=8, **keys):
    config = {"bots": [{"league": "league", "top": top}, *more], **keys}
    return gather_entrants(read_config(config, Registry()), Registry()).settings


def test_the_leaders_enter_best_first_under_their_aliases_and_no_house_bot_does(season):
    season.hand_in(a=1, b=2, c=3)
    rows = [rating for rating in season.update().ratings if rating.name != "odds"]
    shutil.rmtree("in")
    assert final(top=2).names == [row.alias for row in rows[:2]]
    assert final("odds", aliases=False).names == [*(row.name for row in rows), "odds"]


def test_a_final_has_its_leagues_terms_and_scoring_until_it_gives_its_own(season):
    season.hand_in(a=1, b=2, c=3)
    bots = [{"folder": "in", "limits": {"move": "300ms"}}, "odds"]
    season.update(seats=3, scoring=[3, 1, 0], games_per_match=2, bots=bots)
    same = final()
    assert (same.rules.dice, same.seats, same.limits.move) == (2, 3, 0.3)
    assert (same.scoring, same.games_per_match, same.isolation) == ((3, 1, 0), 2, "none")
    knockout = final(format="knockout")
    assert (knockout.rules.dice, knockout.seats, knockout.scoring) == (2, 2, ())
    own = final(rules="standard", seats=2, games_per_match=7, limits={"startup": "2s"})
    assert (own.rules.dice, own.scoring, own.games_per_match, own.limits.move) == (5, (), 7, 0.3)


def test_a_finals_pages_show_no_name_file_note_or_error(season, cli):
    season.hand_in(onestudent_2026=SECRETIVE, twostudent_2027=SECRETIVE + "# mine\n")
    season.update()
    season.write("final.yaml", "{format: knockout, games: 2, bots: [{league: league, top: 8}]}")
    cli("tournament", "final.yaml", "--out", "final", "--workers", "1")
    cli("replay", "final", "--game", "1", "--html")
    assert "private-note" in Path("final/games.jsonl").read_text("utf-8")
    pages = [page.read_text("utf-8") for page in Path().glob("final/**/*.html")]
    assert len(pages) == 2
    for text in pages:
        assert "player-" in text
        assert "student_" not in text and "private-" not in text
    assert json.loads(Path("final/run.json").read_bytes())["config"]["public"]


def test_only_a_gauntlets_challengers_reach_its_final(season, write):
    season.hand_in(a=1, b=2)
    write("baseline.py", season.code(0))
    season.update(format="gauntlet", bots=[{"folder": "in"}, "baseline.py", "odds"])
    assert sorted(final(aliases=False).names) == ["a", "b"]


def test_two_leagues_on_different_terms_need_the_final_to_choose(season):
    season.hand_in(a=1)
    season.update()
    season.folder = Path("other")
    season.update(rules={"dice": 1}, seed=2)
    with pytest.raises(RefereeError, match='"terms: other"'):
        final({"league": "other"})
    assert final({"league": "other"}, terms="other").rules.dice == 1


def test_an_alias_that_is_taken_never_brings_out_the_files_name(season):
    season.hand_in(onestudent=1, twostudent=2)
    season.update()
    with pytest.raises(RefereeError, match="two entrants are named"):
        final({"bot": "odds", "name": final().names[0]})


@pytest.mark.parametrize("isolation", ["sandbox", None])
def test_a_leagues_submissions_stay_in_the_sandbox(season, isolation):
    need_sandbox()
    season.hand_in(a=1)
    del season.config["isolation"]
    season.update(seed=2**100, **({"isolation": isolation} if isolation else {}))
    settings = final("odds")
    assert settings.entrants[0].level(settings.isolation) == "sandbox"


def test_a_league_of_house_bots_has_no_final(season):
    season.update(bots=["odds", "random"])
    with pytest.raises(RefereeError, match="nobody but house bots"):
        run_tournament({"bots": [{"league": "league"}]})
