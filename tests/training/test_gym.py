"""The Gymnasium environment."""

import os
import random
import sys
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env

from referee import LIAR, RefereeError
from referee.gym import env
from tests.game.table import PRESETS
from tests.machine import need_sandbox
from tests.playing import bot, program


def episode(table, seed=None):
    """Every result of a game in which the learner takes its first legal action."""
    observation, info = table.reset(seed=seed)
    steps = [(observation.tolist(), 0, False, False, info)]
    while not steps[-1][2]:
        observation, *rest = table.step(table.action_masks().argmax())
        steps.append((observation.tolist(), *rest))
    return steps


def noisy(view):
    return view.rng.choice(view.legal_actions)


def caller(view):
    return LIAR if view.bid else view.legal_bids[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_passes_gymnasiums_checker(preset):
    with env(["reader", "odds", "odds"], preset) as table:
        check_env(table)


def test_gymnasium_makes_it_by_its_id_here_and_in_fresh_processes(write):
    write("caller.py", bot())
    with env(["reader"]) as table, gymnasium.make(table.spec.id) as made:
        assert made.reset(seed=1)[0].tolist() == table.reset(seed=1)[0].tolist()
        assert made.unwrapped.spec.id == table.spec.id
    make = partial(gymnasium.make, f"referee.gym:{table.spec.id}", opponents=["caller.py"])
    with closing(gymnasium.vector.AsyncVectorEnv([make], context="spawn")) as tables:
        tables.reset(seed=1)
        *_, infos = tables.step([mask.argmax() for mask in tables.call("action_masks")])
    assert "change" in infos and "illegal" not in infos


def test_the_changes_add_up_to_the_reward_and_every_seat_is_drawn():
    with env(["odds", "random"], {"dice": 2, "show": True}) as table:
        games = [episode(table, seed) for seed in range(30)]
    assert {steps[0][-1]["seat"] for steps in games} == {0, 1, 2}
    for *steps, (_, reward, _, _, last) in games:
        left = 2 + sum(np.array(info["change"]) for *_, info in [*steps, [last]])
        assert reward == (1 if left[last["seat"]] else 1 - np.count_nonzero(left))
        assert not any(step[1] or "illegal" in step[-1] for step in steps)


def test_a_rival_plays_alike_as_a_function_a_file_and_a_process(write):
    write("caller.py", bot("return LIAR if view.bid else view.legal_bids[0]"))
    write("spoken.py", program())
    rivals = caller, "caller.py", {"name": "spoken", "command": [sys.executable, "spoken.py"]}
    before, found = {*psutil.Process().children()}, []
    for rival in rivals:
        with env([rival]) as table:
            found.append([episode(table, 3), episode(table)])
    assert found[0] == found[1] == found[2] and found[0][0] != found[0][1]
    assert {*psutil.Process().children()} <= before


def test_a_rival_hears_of_each_round_and_of_the_games_end():
    heard = Counter()

    class Listener:
        act = staticmethod(caller)

        def on_round_end(self, round):
            heard["dice"] -= sum(round.change)

        def on_game_end(self, game):
            heard["games"] += 1

    with env([Listener]) as table:
        lost = -sum(sum(step[-1]["change"]) for step in episode(table, 0))
    assert heard == {"dice": lost, "games": 1}


@pytest.mark.parametrize("rival", [noisy, {"bot": "./noisy", "isolation": "none"}])
def test_rivals_in_this_process_never_reseed_the_trainer_or_move_it(rival, write, here):
    write("noisy/bot.py", bot("return view.rng.choice(view.legal_actions)"))
    with env([rival]) as table, env([rival]) as other:
        alone = [step[0] for step in episode(table, 0)]
        state, seen = (random.getstate(), os.getcwd()), [table.reset(seed=0)[0].tolist()]
        while table.action_masks().any():
            other.reset()
            seen.append(table.step(table.action_masks().argmax())[0].tolist())
            assert (random.getstate(), os.getcwd()) == state
    assert seen == alone


CARELESS = bot(
    "return view.legal_actions[(choice([0, 3]) + np.random.randint(9)) % len(view.legal_actions)]",
    "import random, numpy as np\nfrom random import choice\nrandom.seed(0), np.random.seed(0)",
)


def test_a_file_that_uses_the_global_generators_plays_as_in_a_process_and_moves_none_of_ours(write):
    write("careless.py", CARELESS)
    found = []
    for rival in ({"bot": "careless.py", "isolation": "process"}, "careless.py"):
        before = random.getstate(), np.random.get_state()[1].tolist(), random.choice, sys.path[:]
        with env([rival]) as table, env([rival]) as other, ThreadPoolExecutor(1) as elsewhere:
            other.reset()
            found.append([episode(table, 1), elsewhere.submit(episode, table).result(30)])
            elsewhere.submit(other.reset).result(30)
        assert before == (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            random.choice,
            sys.path,
        )
    assert found[0] == found[1]


def test_a_submission_a_folder_and_a_rival_with_limits_keep_their_process(write):
    need_sandbox()
    here = bot(f"assert os.getpid() == {os.getpid()} and 'pytest' in sys.modules")
    write("in/handed.py", here), write("own.py", here)
    write("several/bot.py", here), write("several/weights", "")
    with env(["own.py"]) as table, warnings.catch_warnings(action="error"):
        episode(table, 0)
    for rival in ({"folder": "in"}, "several", {"bot": "own.py", "limits": {"move": 5}}):
        with env([rival]) as table, pytest.warns(match="AssertionError"):
            episode(table, 0)


def test_a_rivals_faults_are_penalised_and_warned_of_once():
    with env([lambda view: 1 / 0]) as table, pytest.warns(match="ZeroDivisionError") as warned:
        assert [episode(table, seed)[-1][1] for seed in range(6)] == [1] * 6
    assert len(warned) == 1


def test_a_masked_action_is_a_fault_and_ends_the_episode():
    with env(["odds"]) as table:
        table.reset(seed=0)
        with pytest.raises(RefereeError, match="0 to 68"):
            table.step(69)
        _, reward, over, _, info = table.step(62)
        assert (reward, over, info["change"][info["seat"]]) == (-1, True, -5)
        assert "bid or call" in info["illegal"]
        with pytest.raises(RefereeError, match="reset"):
            table.step(1)
    with pytest.raises(RefereeError, match="closed"):
        table.reset()


@pytest.mark.parametrize(
    ("rivals", "complaint"),
    [("odds", "a list"), ([], "1 to 9"), (["raeder"], "reader"), (["broken.py"], "cannot start")],
)
def test_bad_opponents_are_refused(write, rivals, complaint):
    write("broken.py", "import nothing_of_the_kind")
    with pytest.raises(RefereeError, match=complaint):
        env(rivals)
