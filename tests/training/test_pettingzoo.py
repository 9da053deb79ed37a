"""The PettingZoo environment, and a policy over its observations as a tournament bot."""

import pickle
import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo.test import api_test, seed_test

from referee import CALZA, LIAR, Bid, RefereeError, Rules
from referee._errors import missing_extra
from referee._game.state import GameState
from referee._match.seeds import Deal, derive
from referee.pettingzoo import decode, encode, env, observe
from tests.game.strategies import seat_counts, seeded, valid_rules
from tests.game.table import PRESETS, on_turn, position

# PettingZoo excuses its own masked games from these warnings, by name.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action mask numpy array is all zeros",
)


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_passes_pettingzoos_own_tests(preset, seats, capsys):
    api_test(env(preset, seats), num_cycles=200)
    seed_test(lambda: env(preset, seats), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


@seeded(40)
@given(valid_rules(max_dice=3, max_sides=6), seat_counts, st.integers(0, 2**32), st.booleans())
def test_a_bot_sees_and_does_what_an_agent_does(rules, seats, seed, together):
    table, rng = env(rules, seats, end_together=together), Random(seed)
    table.reset(seed=seed)
    game, deal = GameState(rules, seats), Deal(derive("env", seed, 0), rules, seats)
    rewards, told = {}, Counter()
    for agent in table.agent_iter():
        seen, reward, finished, _, info = table.last()
        assert table.observation_space(agent).contains(seen)
        since = [(0,) * seats] + [round.change for round in game.rounds[told[agent] :]]
        assert info == {"change": tuple(map(sum, zip(*since, strict=True)))}
        told[agent] = len(game.rounds)
        if finished:
            assert game.ranks or not together
            rewards[table.possible_agents.index(agent)] = reward
            table.step(None)
            continue
        if game.prompt is None:
            game.deal(deal.roll(len(game.rounds), game.scoreboard.counts)[0])
        view = on_turn(game)
        assert (agent, reward) == (f"player_{view.seat}", 0)
        assert all(np.array_equal(seen[key], part) for key, part in observe(view).items())

        actions = np.flatnonzero(seen["action_mask"])
        expected = {"act": view.legal_actions, "show": view.dice, "calza_offer": (True, False)}
        assert {decode(view, action) for action in actions} == set(expected[game.prompt])
        action = rng.choice(actions)
        table.step(action)
        answer = decode(view, action)
        assert encode(view, answer) == action
        if game.prompt == "show":
            shows = len(view.shown[view.seat]) + 1
            game.show(answer, deal.reroll(view.round, view.seat, shows, len(view.dice) - 1))
        else:
            (game.act if game.prompt == "act" else game.answer_offer)(answer)

    for seat, rank in enumerate(game.ranks):
        lead = sum((other > rank) - (other < rank) for other in game.ranks)
        assert rewards[seat] == pytest.approx(lead / (seats - 1))


def test_the_layouts_are_those_in_the_manual():
    view = on_turn(position(Rules(dice=2, sides=3, calza="turn"), "12/33", "1x2"))
    answers = [decode(view, action) for action in range(18)]
    assert answers[:4] == [Bid(1, 1), Bid(1, 2), Bid(1, 3), Bid(2, 1)]
    assert answers[11:] == [Bid(4, 3), LIAR, CALZA, False, 1, 2, 3]
    hand, shown, counts, points, palifico = [0, 0, 1], [0] * 6, [1, 1], [0, 0], [0]
    one_two = [0, 1] + [0] * 10
    expected = hand + shown + counts + points + palifico + [0] * 12 + one_two + one_two
    assert observe(view)["observation"].tolist() == expected


@pytest.mark.parametrize("answer", [Bid(11, 1), Bid(0, 6), Bid(1, 7), 0, 7, "liar", None])
def test_an_answer_that_is_no_action_cannot_be_encoded(answer):
    with pytest.raises(RefereeError, match="no action"):
        encode(on_turn(position(Rules(), "11111/22222")), answer)


def test_agents_that_end_together_get_every_reward_in_one_step():
    table = env({"dice": 1}, seats=3, end_together=True)
    table.reset(seed=0)
    table.step(0)
    assert not any(table.terminations.values()) and not any(table.rewards.values())
    table.step(0)
    assert all(table.terminations.values())
    assert table.rewards == {"player_0": -1, "player_1": 0, "player_2": 1}


def test_under_first_rotate_the_episodes_since_a_seed_take_turns_to_open():
    table, openers = env({"first": "rotate"}, seats=3), []
    for seed in (1, None, None, None, 1):
        table.reset(seed=seed)
        openers.append(table.agent_selection[-1])
    assert openers == list("01200")


def test_nothing_can_be_used_before_a_reset():
    for use in (lambda t: t.agents, lambda t: t.agent_selection, lambda t: t.last()):
        with pytest.raises(AttributeError, match="before reset"):
            use(env())


def test_only_the_agent_being_asked_has_legal_actions():
    table = env({"preset": "perudo", "show": True}, seats=3)
    table.reset(seed=0)
    for _ in range(6):
        masks = {agent: table.observe(agent)["action_mask"] for agent in table.agents}
        assert [agent for agent, mask in masks.items() if mask.any()] == [table.agent_selection]
        mask = masks[table.agent_selection]
        table.step(np.flatnonzero(mask)[-1 if mask.sum() == 2 else 0])


def test_episodes_differ_but_follow_from_the_last_seed():
    def two_deals(table):
        table.reset(seed=5)
        first = table.render()
        table.reset()
        return first, table.render()

    table = env(render_mode="ansi")
    first, second = two_deals(table)
    assert first != second
    assert two_deals(table) == two_deals(env(render_mode="ansi")) == (first, second)


@pytest.mark.parametrize(
    ("action", "rule"), [(0, "no opening on 1s"), (60, "before the first bid"), (62, "bid or call")]
)
def test_a_masked_action_is_a_fault_as_in_a_tournament(action, rule):
    table = env()
    table.reset()
    table.step(action)
    assert table.rewards == {"player_0": -1, "player_1": 1}
    assert rule in table.infos["player_0"]["illegal"]


@pytest.mark.parametrize("action", [-1, 69, None])
def test_what_is_no_action_at_all_is_an_error(action):
    table = env()
    table.reset()
    with pytest.raises(RefereeError, match="action"):
        table.step(action)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [({"seats": 11}, "2 to 10"), ({"rules": "perduo"}, "perudo"), ({"render_mode": "x"}, "ansi")],
)
def test_a_bad_argument_is_refused(arguments, complaint):
    with pytest.raises(RefereeError, match=complaint):
        env(**arguments)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_without_the_extra_the_import_says_how_to_install_it():
    result = python("-c", "import sys; sys.modules['pettingzoo'] = None; import referee.pettingzoo")
    assert f"ImportError: {missing_extra('referee.pettingzoo', 'rl')}" in result.stderr


def test_a_pickled_environment_plays_on_as_the_original():
    table = env({"preset": "perudo", "show": True}, seats=3)
    table.reset(seed=1)
    for _ in range(12):
        twin = pickle.loads(pickle.dumps(table))
        action = table.last()[0]["action_mask"].argmax()
        for each in (table, twin):
            each.step(action)
        assert twin.agent_selection == table.agent_selection
        for part in ("observation", "action_mask"):
            assert (twin.last()[0][part] == table.last()[0][part]).all()
