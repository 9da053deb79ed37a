"""A submission never meets a deal that was played before it was written."""

import pytest

from referee import read_games, run_tournament
from referee._jobs.verify import verify_log
from referee._runs.log import Log
from tests.playing import bot, log, tournament

pytestmark = pytest.mark.filterwarnings("ignore:.* has shown deals of this seed")


def play(format="gauntlet", **config):
    config = {"isolation": "none", "rules": {"dice": 1}, "format": format} | config
    return tournament({"folder": "in"}, "odds", "random", **config)


def deals(run, name):
    return {game.deal for game in read_games(run) if name in game.players}


def test_late_challengers_share_deals_that_no_one_has_seen(write):
    write("in/first.py", bot())
    before = log(run := play(out="run"))
    write("in/late.py", bot("1")), write("in/later.py", bot("2"))
    with pytest.warns(UserWarning, match="get new ones: late, later"):
        play(out="run", resume=True)
    write("in/last.py", bot("3"))
    play(out="run", resume=True, games=8)
    first, late, last = (deals(run, name) for name in ("first", "late", "last"))
    assert len(first | late | last) == 3 * 8 and deals(run, "later") == late
    assert log(run).startswith(before) and verify_log(Log(run)).games == 64


def test_such_a_run_resumes_and_plays_again_to_the_same_bytes(write):
    write("in/first.py", bot())
    play(out="run")
    write("in/late.py", bot("1"))
    whole = log(run := play(out="run", resume=True))
    (run.folder / "games.jsonl").write_bytes(whole[:-10])
    assert log(play(out="run", resume=True)) == whole
    again = run_tournament("run", out="elsewhere/again", workers=1)
    assert deals(again, "late") == deals(run, "late")
    assert deals(again, "first") == deals(run, "first")


def test_a_submission_that_was_left_out_and_mended_gets_new_deals(write):
    write("in/first.py", bot()), write("in/mended.py", "def act(")
    play(out="run", skip_broken=True)
    write("in/mended.py", bot())
    run = play(out="run", resume=True)
    assert deals(run, "mended") and deals(run, "mended").isdisjoint(deals(run, "first"))


@pytest.mark.parametrize("format", ["round_robin", "gauntlet", "swiss"])
def test_a_seed_used_again_deals_anew_only_to_code_that_has_changed(write, format):
    write("in/same.py", bot()), write("in/edited.py", bot())
    first = play(format)
    assert log(play(format)) == log(first)
    write("in/edited.py", bot("1"))
    second = play(format)
    assert deals(second, "edited").isdisjoint(game.deal for game in read_games(first))
    assert deals(second, "same") & deals(first, "same") or format == "swiss"
    assert log(play(format)) == log(second) and verify_log(Log(second)).games


def test_ones_own_bot_keeps_its_deals_when_it_is_edited(write):
    runs = []
    for body in ("pass", "1"):
        write("mine.py", bot(body))
        runs.append(tournament("mine.py", "odds", isolation="none"))
    assert deals(runs[0], "mine") == deals(runs[1], "mine")
