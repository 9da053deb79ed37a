import json
import subprocess
import sys

import pytest

from referee import Bid, Call
from referee._cli import COMMANDS, referee
from referee._game.words import parse_action


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example(name):
    assert f"referee {name}" in referee.get_command(None, name).help.partition("Example")[2]


def test_help_imports_nothing_but_click():
    script = (
        "from referee._cli import *; referee(['--help'], standalone_mode=False); print(sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "tournament" in said and not any(f"'{m}'" in said for m in ("msgspec", "yaml", "numpy"))


@pytest.mark.parametrize(
    ("typed", "offered"), [("referee tou", "tournament"), ("referee compare --ma", "--margin")]
)
def test_the_shell_can_complete(cli, typed, offered):
    env = {
        "_REFEREE_COMPLETE": "bash_complete",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(typed.count(" ")),
    }
    assert f"plain,{offered}" in cli(env=env).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["tornament"], 'did you mean "tournament"'),
        (["tournament", "absent.yaml"], "absent.yaml: cannot read the config"),
        (["tournament", "."], "cannot read the config"),
        (["tournament", "mine.py"], '"bots: [mine.py, odds]"'),
        (["tournament", "odds", "reader"], '"bots: [mine.py, odds]"'),
        (["check", "{bot: llm, budget: 5}"], 'go under "options"'),
        (["replay", "absent"], "absent: cannot read the log"),
        (["ratings", "."], "games.jsonl: cannot read the log"),
        (["odds", "--rules", "{dice: 11}"], "--rules: dice must be from 1 to 10"),
        (["odds", "3x9"], "a face from 1 to 6"),
        (["compare", "odds", "odsd"], 'did you mean "odds"'),
        (["compare", "odds", "{bot: odds, options: {threshold: high}}"], "threshold"),
    ],
)
def test_bad_usage_is_one_message_and_status_2(cli, arguments, said):
    done = cli(*arguments, status=2)
    assert said in done.stderr and not done.stdout


def test_odds_gives_the_chance_of_a_bid_and_the_table(cli):
    assert "0.868" in cli("odds", "four", "fours", "--hand", "44126").stdout
    assert "83.8 51.5 22.5" in " ".join(cli("odds", "--rules", "basic").stdout.split())
    assert json.loads(cli("odds", "--json").stdout)["wild"][10][6] == pytest.approx(
        0.0766, abs=1e-4
    )
    assert (
        "53.9" in cli("odds", "--hand", "4, 4, 1, 2, 6", env={"PYTHONIOENCODING": "ascii"}).stdout
    )


@pytest.mark.parametrize(
    ("texts", "action"),
    [
        (["3 4", "3x4", "3×4", "3 X 4", "three fours", "Three 4's", "3, 4"], Bid(3, 4)),
        (["two sixes", "2 6s"], Bid(2, 6)),
        (["an ace", "one one"], Bid(1, 1)),
        (["liar", "Dudo!"], Call.LIAR),
        (["", "34", "3 4 5", "-3 4", "3.5 4", "three", "² 4"], None),
    ],
)
def test_bids_are_read_as_people_say_them(texts, action):
    assert {parse_action(text) for text in texts} == {action}


def test_a_near_miss_for_a_config_or_a_run_is_pointed_to_it(cli, write):
    write("mybot/tournament.yaml", "")
    write("runs/first/games.jsonl", "")
    assert "tournament.yaml?" in cli("tournament", "mybot", status=2).stderr
    assert "did you mean runs" in cli("replay", "first", status=2).stderr
