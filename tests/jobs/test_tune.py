import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.tune import SHAPES, Shape, simulated, smooth
from referee import RefereeError, tune
from referee._cli import referee
from referee._jobs.tune.params import Choice, Range, read_params
from tests.playing import program, tournament

QUICK = ["--rules", "{preset: basic, dice: 2}", "--games", 1000, "--seed", 1]


@pytest.mark.parametrize(
    ("text", "param"),
    [
        ("a=0.1..0.5", Range("a", 0.1, 0.5)),
        (" a = -3 .. 4 ", Range("a", -3, 4)),
        ("a=0..1", Range("a", 0.0, 1.0)),
        ("a=1..2.5", Range("a", 1.0, 2.5)),
        ("a=1e-3..1e-2", Range("a", 0.001, 0.01)),
        ("a=bold, shy,bold", Choice("a", ("bold", "shy"))),
        ("a=1,true,null,'2'", Choice("a", (1, True, None, "2"))),
        ("a=../x.json,../y.json", Choice("a", ("../x.json", "../y.json"))),
    ],
)
def test_a_param_is_read_as_people_type_it(text, param):
    assert repr(read_params([text])) == repr([param])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a"], "write NAME=LOW..HIGH"),
        (["a=0.1-0.5"], "nothing to search"),
        (["a=5..1"], "must be below"),
        (["a=0,1..0,5"], "must be numbers"),
        (["a=0...5"], "ambiguous"),
        (["a=1..1e99"], "must be numbers"),
        (["a=1,2", "a=3,4"], "given twice"),
    ],
)
def test_a_bad_param_is_refused(texts, message):
    with pytest.raises(RefereeError, match=message):
        read_params(texts)


def test_the_search_gets_within_15_elo_and_drops_poor_candidates_early():
    winner, search = simulated(SHAPES["smooth"]._replace(games=20_000), seed=0)
    assert smooth(**winner) <= 15
    assert sum(len(result.blocks) for result in search.results) <= 800
    first, third = sorted({result.blocks.start for result in search.results})[:3:2]
    lost = {
        start: [smooth(**r.options) for r in search.results if r.blocks.start == start]
        for start in (first, third)
    }
    assert len(lost[first]) > 1.5 * len(lost[third])
    assert np.mean(lost[third]) < 0.6 * np.mean(lost[first])


@pytest.mark.parametrize("name", ["peak", "cliff", "one_mode"])
def test_the_search_gets_within_60_elo_of_a_best_that_is_hard_to_find(name):
    shape = SHAPES[name]
    assert all(shape.elo_lost(**simulated(shape, seed)[0]) <= 60 for seed in range(2))


def test_every_one_of_a_short_list_is_tried():
    shape = Shape(lambda n: 0 if n == 20 else 200, {"n": "1..20"}, 10_000, 1)
    winner, search = simulated(shape, seed=0)
    assert winner == {"n": 20} and len(search.tried) == 20


def test_a_seed_gives_one_result_for_any_number_of_workers(cli):
    arguments = ["tune", "{bot: odds, options: {threshold: 0.95}}", "--param", "threshold=0..1.2"]
    arguments += ["--field", "bluffer", *QUICK, "--json", "--workers"]
    done = cli(*arguments, 1)
    assert done.stdout == cli(*arguments, 2).stdout
    assert "warning: odds had" in done.stderr  # it refuses a threshold above 1
    result = json.loads(done.stdout)
    assert 0 < result["low"] < result["elo"] < result["high"] and result["games"] <= 1000
    assert result["entrant"] == {"bot": "odds", "options": result["options"]}
    assert result["effects"]["threshold"][-1]["elo"] < -50


def test_a_program_is_tuned_and_the_printed_entrant_plays(write, cli):
    on_act = 'if style == "sound" and "face" in reply: reply["face"] = view["dice"][0]'
    write("p.py", program(on_act, on_start='style = message["options"].get("style")'))
    done = cli("tune", "python -S p.py", "--param", "style=sound,odd", *QUICK, "--workers", 1)
    assert "It is better than the defaults." in done.stdout
    entrant = json.loads(done.stdout.partition("\n  - ")[2].splitlines()[0])
    assert entrant == {"command": "python -S p.py", "options": {"style": "sound"}}
    assert not any(rating.faults for rating in tournament(entrant, "odds", rules="basic").ratings)


def test_an_option_that_the_bot_lacks_is_an_error_before_play(cli):
    assert "treshold" in cli("tune", "odds", "--param", "treshold=0..1", status=2).stderr


def test_a_language_model_is_refused_before_any_call(cli):
    model = "{bot: llm, options: {model: m}}"
    said = cli("tune", "odds", "--param", "threshold=0..1", "--field", model, status=2).stderr
    assert "llm is a language model" in said


def test_without_optuna_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    result = CliRunner().invoke(referee, ["tune", "odds", "--param", "threshold=0..1"])
    assert result.exit_code == 2 and ".[tune]" in result.stderr


def test_the_values_to_search_may_come_from_numpy(here):
    rules = {"dice": 1}
    tuned = tune("odds", {"threshold": np.arange(2)}, rules=rules, games=1000, seed=1, workers=1)
    assert [effect.value for effect in tuned.effects["threshold"]] == [0, 1]


SMALL = {"rules": {"dice": 2}, "games": 1000, "seed": 1, "workers": 1, "isolation": "none"}


@pytest.mark.parametrize(("bot", "field"), [("odds", "bad.py"), ("bad.py", "odds"), ("bad.py", [])])
def test_a_rival_or_defaults_that_always_crash_are_an_error_that_shows_it(write, bot, field):
    write("bad.py", "class Bot:\n def __init__(self, threshold=0): pass\n def act(s, v): v.dcie")
    with pytest.raises(RefereeError, match=r"(?s)made a fault in all \d0 .*dcie"):
        tune(bot, {"threshold": "0..1"}, field=field, **SMALL)


def test_a_winner_at_the_edge_of_its_range_is_told_to_widen_it(here):
    said = str(tune("odds", {"threshold": "0.5..1"}, field="bluffer", **SMALL))
    assert "The best threshold is at the bottom edge of its range" in said
