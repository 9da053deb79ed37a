"""Every job can be called from Python, and gives what its command does."""

import json
import pickle
import pprint
import subprocess
import sys

import msgspec
import numpy as np
import pandas as pd
import pytest

import referee
from referee import LIAR, RefereeError

QUICK = {"rules": {"dice": 1}, "seed": 1, "workers": 1}
FLAGS = "--rules", "{dice: 1}", "--seed", 1, "--workers", 1


class Doubter:
    def __init__(self, doubt=0.9):
        self.doubt = doubt

    def act(self, view):
        if view.bid and (not view.legal_bids or view.chance(view.bid) < self.doubt):
            return LIAR
        return max(view.legal_bids, key=view.chance)


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda: referee.compare("odds", "random", **QUICK), ("compare", "odds", "random", *FLAGS)),
        (
            lambda: referee.tune("odds", {"threshold": "0.0..1.0"}, games=1000, **QUICK),
            ("tune", "odds", "--param", "threshold=0.0..1.0", "--games", 1000, *FLAGS),
        ),
        (lambda: referee.solve(rules={"sides": 3}), ("solve", "--rules", "{sides: 3}")),
        (
            lambda: referee.exploit("odds", rules={"sides": 3}, dice=(2, 1)),
            ("exploit", "odds", "--rules", "{sides: 3}", "--dice", "2,1"),
        ),
    ],
    ids=["compare", "tune", "solve", "exploit"],
)
def test_a_job_is_silent_and_returns_its_commands_figures_frozen(call, command, cli, capfd):
    result = call()
    assert capfd.readouterr() == ("", "")
    figures = json.loads(cli(*command, "--json").stdout)
    assert msgspec.to_builtins(result) == figures
    assert str(result) != repr(result)
    with pytest.raises(AttributeError):
        setattr(result, next(iter(figures)), 0)


def test_a_class_in_hand_plays_as_its_file_does(here):
    in_a_file = f"{__file__}:Doubter"
    for bot in (Doubter, Doubter()):
        assert referee.compare(bot, "odds", **QUICK) == referee.compare(
            in_a_file, "odds", isolation="none", **QUICK
        )
    small = {"rules": {"sides": 3}}
    assert referee.exploit(Doubter, **small) == referee.exploit(
        in_a_file, isolation="none", **small
    )
    tuned = referee.tune(Doubter, {"doubt": [0.0, 0.4]}, field="odds", games=1000, seed=1)
    assert tuned.entrant == {"bot": Doubter, "options": {"doubt": 0.4}} and tuned.low > 0
    assert referee.compare(tuned.entrant, Doubter, seed=2).verdict == "better"


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ({"workers": 2}, "Doubter exists only in this process.*several workers"),
        ({"cluster": "tcp://127.0.0.1:9"}, "only in this process.*cluster"),
        ({"isolation": "sandbox"}, "only in this process.*sandbox"),
        ({"isolation": "sandbx"}, 'did you mean "sandbox"'),
        ({"margin": float("nan")}, "margin must be from 1 to 200"),
        ({"alpha": 2}, "alpha must be"),
        ({"seats": 3}, "3 seats need"),
        ({"limits": {"mvoe": 1}}, 'did you mean "move"'),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_comparison_that_cannot_be_played_says_why(how, said):
    with pytest.raises(RefereeError, match=said):
        referee.compare(Doubter, "odds", **how)


def test_a_script_needs_no_main_guard_and_importing_referee_loads_no_job(write):
    write("mine.py", "def act(view):\n    return view.legal_actions[0]")
    script = """
        import sys, referee
        assert not [name for name in sys.modules if name.startswith(("referee.", "numpy"))]
        from referee import *
        assert not {"numpy", "jinja2", "optuna", "flask", "httpx2"} & set(sys.modules)
        print(referee.compare("odds", "mine.py", workers=2, seed=1).verdict)
        lowest = lambda view: view.legal_actions[0]
        print(referee.compare(lowest, "mine.py", seed=1, margin=200).verdict)
    """
    done = subprocess.run([sys.executable, write("run.py", script)], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("better\nnot_better\n", "")


def test_a_league_takes_a_mapping_as_it_does_the_same_file(write):
    write("mine.py", "def act(view):\n    return view.legal_actions[0]\n")
    config = {"bots": ["mine.py", "odds"], "games": 2, "seed": 1, "isolation": "none"}
    first = referee.update_league(config, workers=1)
    again = referee.update_league(write("league.yaml", json.dumps(config)), workers=1)
    assert (first.games, again.games) == (2, 0)
    assert (first.folder, first.ratings) == (again.folder, again.ratings)
    with pytest.raises(RefereeError, match="cannot go in a config"):
        referee.update_league({"bots": [Doubter, "odds"]})


def test_a_notebook_shows_a_result_as_the_commands_text():
    shown = referee.solve(rules={"sides": 2})._repr_mimebundle_(include=None, exclude=None)
    assert "Value to the opener" in shown["text/plain"]


def test_pandas_makes_columns_of_every_list_of_rows(here):
    config = {"bots": ["odds", "random"], "games": 2, "isolation": "none"}
    run = referee.run_tournament(config | {"rules": {"dice": 1}}, workers=1)
    tables = [
        run.ratings,
        referee.update_league(config, workers=1).ratings,
        referee.review(run, "odds").moves,
        referee.exploit("odds", rules={"sides": 3}, isolation="none").losses,
    ]
    for rows in tables:
        frame = pd.DataFrame(rows)
        assert tuple(frame) == rows[0].__struct_fields__
        assert frame.iloc[-1, 0] == msgspec.structs.astuple(rows[-1])[0]
        assert pprint.pformat(rows[0], width=20) == repr(rows[0])
        assert pickle.loads(pickle.dumps(rows)) == rows


def test_tune_does_not_guess_whether_a_pair_is_a_range():
    with pytest.raises(RefereeError, match=r'write "0\.1\.\.0\.6" or \[0\.1, 0\.6\]'):
        referee.tune(Doubter, {"doubt": (0.1, 0.6)})
    with pytest.raises(RefereeError, match="one value leaves nothing to search"):
        referee.tune(Doubter, {"doubt": 0.1})


def test_tune_takes_a_numpy_array_of_values():
    tuned = referee.tune(Doubter, {"doubt": np.arange(2)}, field="odds", games=1000, **QUICK)
    assert [effect.value for effect in tuned.effects["doubt"]] == [0, 1]
