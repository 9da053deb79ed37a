"""The batched engine, held to the first one."""

import pickle
import subprocess
import sys
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from referee import Bid, Call, RefereeError
from referee._game.rng import Rng
from referee._game.state import GameState
from referee.batch import Tables, decode, observe
from tests.game.strategies import seat_counts, seeded, valid_rules
from tests.game.table import PRESETS


def cups_at(tables, table):
    faces = np.arange(1, tables.rules.sides + 1)
    return tuple(tuple(faces.repeat(cup).tolist()) for cup in tables._cups[table :: tables.count])


def dealt(game, tables, table):
    cups = cups_at(tables, table)
    assert tuple(map(len, cups)) == game.scoreboard.counts
    game.deal(cups)
    return game


def choose(step, sides, rng, faults):
    """Mostly low bids, so that calls go both ways, and some actions of any kind."""
    actions = step.action_mask.shape[1]
    weights = np.ones(actions)
    weights[: -3 - sides] = 4 * 0.7 ** (np.arange(actions - 3 - sides) // sides)
    chosen = (rng.random(step.action_mask.shape) * weights * step.action_mask).argmax(axis=1)
    anything = rng.integers(actions, size=len(chosen))
    return np.where(rng.random(len(chosen)) < faults, anything, chosen)


def plays_as_the_first_engine(rules, seats, seed, count, steps, faults):
    tables, rng = Tables(count, rules, seats, seed), np.random.default_rng(seed)
    rules, step = tables.rules, tables.reset()
    games = [dealt(GameState(rules, seats), tables, table) for table in range(count)]
    for _ in range(steps):
        before, actions = step, choose(step, rules.sides, rng, faults)
        step = tables.step(actions)
        for table, (game, action) in enumerate(zip(games, actions, strict=True)):
            view = game.view(game.seat, Rng())
            seen = observe(view)
            assert before.seat[table] == game.seat
            assert before.observation[table].tobytes() == seen["observation"].tobytes()
            assert before.action_mask[table].tobytes() == seen["action_mask"].tobytes()
            answer = decode(view, action)
            if not seen["action_mask"][action]:
                game.fault("illegal")
            elif isinstance(answer, Bid | Call):
                game.act(answer)
            elif isinstance(answer, bool):
                game.answer_offer(answer)
            else:
                rerolled = cups_at(tables, table)[game.seat]
                assert len(rerolled) == len(view.dice) - 1
                game.show(answer, rerolled)

            change = (0,) * seats if game.prompt else game.rounds[-1].change
            ranks = game.ranks or (1,) * seats
            leads = [sum((r > own) - (r < own) for r in ranks) for own in ranks]
            assert tuple(step.change[table]) == change
            assert (step.reward[table] == np.float32([n / (seats - 1) for n in leads])).all()
            assert step.done[table] == bool(game.ranks)
            if game.ranks:
                games[table] = game = GameState(rules, seats, game.number + 1)
            if not game.prompt:
                dealt(game, tables, table)
    return sum(game.number for game in games)


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_plays_as_in_the_first_engine(preset, seats):
    assert plays_as_the_first_engine({"preset": preset, "dice": 3}, seats, 1, 6, 150, 0.005)


@seeded(50)
@given(valid_rules(max_dice=3, max_sides=4), seat_counts, st.integers(0, 2**32))
def test_any_rules_play_as_in_the_first_engine(rules, seats, seed):
    plays_as_the_first_engine(rules, seats, seed, 6, 80, 0.03)


@pytest.mark.parametrize(("dice", "sides", "seats"), [(5, 6, 2), (10, 20, 2), (10, 2, 10)])
def test_large_cups_play_as_in_the_first_engine(dice, sides, seats):
    plays_as_the_first_engine({"dice": dice, "sides": sides}, seats, 1, 4, 100, 0)


@pytest.mark.parametrize(("dice", "sides"), [(3, 6), (7, 4)])  # the second takes two draws
def test_every_cup_is_as_likely_as_with_real_dice(dice, sides):
    seen = Tables(50_000, {"dice": dice, "sides": sides}, seed=0).reset().observation
    found = Counter(map(tuple, (seen[:, :sides] * dice).round().tolist()))
    rolls = product(range(sides), repeat=dice)
    ways = Counter(tuple(map(roll.count, range(sides))) for roll in rolls)
    expected = [n * len(seen) / sides**dice for n in ways.values()]
    assert chisquare([found[cup] for cup in ways], expected).pvalue > 0.001


def test_every_table_of_many_is_observed():
    tables = Tables(1500, seed=0)
    tables.reset()
    seen = tables.step(np.full(1500, 7)).observation
    assert np.allclose(seen[:, :6].sum(axis=1), 1) and (seen[:, 6:] == seen[0, 6:]).all()
    assert seen[0, 6:].sum() == 4


def played(tables, step, steps=20):
    kept = [step]
    for _ in range(steps):
        kept.append(tables.step(kept[-1].action_mask.argmax(axis=1)))
    return [part.tobytes() for step in kept for part in step]


def test_the_games_follow_from_the_seed_and_survive_pickling():
    tables, other = Tables(8, "show", seed=1), Tables(8, "show", seed=2)
    step = tables.reset()
    twin = pickle.loads(pickle.dumps(tables))
    first = played(tables, step)
    assert played(twin, step) == first != played(other, other.reset())
    assert played(tables, tables.reset()) != first == played(other, other.reset(seed=1))


def test_a_steps_arrays_are_the_callers_to_change():
    tables, twin = Tables(8, seed=1), Tables(8, seed=1)
    step, expected = tables.reset(), twin.reset()
    for action in (1, 2, 60, 1):
        for part in step:
            part[:] = 0
        step, expected = tables.step([action] * 8), twin.step([action] * 8)
        assert all(map(np.array_equal, step, expected))


@pytest.mark.parametrize(
    ("actions", "complaint"),
    [
        ([1, 69], "0 to 68, not 69"),
        ([-1, 1], "not -1"),
        ([1], r"shape \(2,\)"),
        ([[1], [1]], r"shape \(2, 1\)"),
        ([1.0, 1.0], "not float64"),
        (None, "whole number"),
    ],
)
def test_what_are_no_actions_are_refused_and_change_nothing(actions, complaint):
    tables, twin = Tables(2, seed=0), Tables(2, seed=0)
    step = tables.reset()
    with pytest.raises(RefereeError, match=complaint):
        tables.step(actions)
    assert played(tables, step) == played(twin, twin.reset())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"count": 0}, "count"),
        ({"seats": 11}, "2 to 10"),
        ({"rules": "perduo"}, "perudo"),
        ({"seed": -1}, "seed"),
        ({}, "reset"),
    ],
)
def test_a_bad_argument_is_refused(arguments, complaint):
    with pytest.raises(RefereeError, match=complaint):
        Tables(**{"count": 1} | arguments).step([1])


def test_it_needs_no_extra():
    hide = "import sys; sys.modules.update(pettingzoo=None, gymnasium=None)"
    subprocess.run(
        [sys.executable, "-c", f"{hide}; import referee.batch as b; b.Tables(1).reset()"],
        check=True,
    )
