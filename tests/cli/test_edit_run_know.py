"""An author's loop: edit the bot, run the config again, and be told what came of it."""

import shlex
from pathlib import Path

import pytest
from msgspec.structs import replace

from referee import read_games, review, run_tournament
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._jobs.replay import view_lines
from referee._runs.log import Log
from referee.testing import make_view
from tests.playing import bot, tournament

SOUND = "from referee_bots.odds import Odds\nclass Bot(Odds): pass"
CONFIG = "{bots: [mine.py, random, bluffer], games: 40, rules: {dice: 2}, isolation: none}"


def test_a_rerun_says_how_a_changed_bot_did_and_its_command_runs(write, cli):
    write("mine.py", bot())
    write("s.yaml", CONFIG)
    run_tournament("s.yaml")
    assert "has changed" not in cli("tournament", "s.yaml").stdout
    write("mine.py", SOUND)
    run_tournament({"bots": ["odds", "mine.py"], "games": 2}, out="runs/another", workers=1)
    said = cli("tournament", "s.yaml").stdout
    assert f"mine has changed since {Path('runs/s-2')}." in said and "That is better." in said
    command = said.partition("Test the change: referee ")[2].splitlines()[0]
    assert " is better than " in cli(*shlex.split(command.replace("\\", "/"))).stdout

    for arguments in (["ratings"], ["replay", "--game", 1]):
        assert cli(*arguments).stderr == f"Using the latest run, {Path('runs/s-3')}.\n"
    old = cli("replay", "runs/s", "--review", "--faults").stdout
    assert old.startswith("mine has changed since this run (mine.py)")
    assert review("runs/s", game=1).edited == ("mine.py",)
    assert review("runs/s-3", game=1).edited == ()


def test_with_no_run_to_take_the_error_says_what_to_name(cli):
    assert "name a run folder or a log file" in cli("ratings", status=2).stderr


@pytest.mark.parametrize(
    "rules",
    [
        {"preset": "perudo", "dice": 2},
        {"preset": "show", "dice": 3},
        {"ones": "until_bid", "points": 2, "first": "rotate"},
        {"loss": "shed", "dice": 2, "raises": "one_step", "ones": "joker"},
    ],
)
def test_each_line_of_views_builds_the_view_that_the_seat_had(here, rules):
    run = tournament("bluffer", "odds", "random", seats=3, games=6, rules=rules).folder
    game = [*read_games(run)][3]
    seat, rng = game.players.index("bluffer"), Rng()
    had = [
        state.view(seat, rng)
        for state, _ in positions(game, 1)
        if (state.prompt, state.seat) == ("act", seat)
    ]
    made = [eval(line, {"make_view": make_view}) for line in view_lines(Log(run), 4, "bluffer")]
    bids = [replace(view, moves=tuple(move for move in view.moves if move.bid)) for view in had]
    assert [replace(view, rng=rng) for view in made] == bids != []


def test_views_and_a_review_give_the_same_lines(cli):
    run = tournament("random", "odds", rules={"dice": 2}).folder
    lines = cli("replay", run, "--game", 2, "--seat", "odds", "--views").stdout.splitlines()
    moves = review(run, "odds", game=2).moves
    assert [line.partition("  #")[0] for line in lines] == [move.view for move in moves]


def test_a_stand_in_that_raises_shows_its_traceback_its_output_and_its_position(write, cli):
    run = tournament("bluffer", "odds", games=20).folder
    write("b.py", bot("print('holding', view.dice)\nif view.round: view.dcie"))
    said = cli("replay", run, "--bot", "b.py", "--seat", "odds", "--game", 9).stdout
    assert said.count("made a fault. crash: AttributeError") == 1
    assert "  | holding (" in said and "if view.round: view.dcie" in said
    assert eval(said.partition("In a test: ")[2].splitlines()[0]).round > 0


def test_check_reports_one_cause_once_and_two_causes_twice(write, cli):
    write("one.py", bot("{}[view.dice]"))
    said = cli("check", "one.py", status=1).stdout
    assert said.count("KeyError") == said.count("  FAIL") == 1 and "; random play" in said
    write("two.py", bot("if view.seat: 1 / 0\n[][0]"))
    assert cli("check", "two.py", status=1).stdout.count("  FAIL") == 2
