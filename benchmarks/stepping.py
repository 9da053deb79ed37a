"""Steps a second of each way to train, beside OpenSpiel and pgx in the same run.

Each engine plays uniformly random legal actions, and gives the observation and the mask as arrays
before each. The actions are chosen beforehand and played again, so only the engine is timed: a
learner brings its own policy. Times are processor time, and each figure is the median of 15
turns. OpenSpiel's `liars_dice` has five dice each and one round a game. Its deals are timed, as
ours are, but not counted as steps. pgx's `leduc_holdem` is compiled for 4,096 games, and left out
if pgx is not installed.
"""

import random
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import numpy as np
import psutil

from referee import gym, pettingzoo, run_tournament
from referee._jobs.steps import write_steps
from referee._runs.log import Log
from referee.batch import Tables

TABLES = 4096
TURNS = 15
RANDOM_FILE = "import random\ndef act(view): return random.choice(view.legal_actions)"

Replay = Callable[[], int]  # plays, and returns how many steps that was


def open_spiel(games: int = 2000) -> Replay:
    import pyspiel

    game, played = pyspiel.load_game("liars_dice", {"numdice": 5}), []
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
        played.append(state.history()[10:])
    steps = sum(map(len, played))

    def replay() -> int:
        for actions in played:
            state = game.new_initial_state()
            while state.is_chance_node():
                state.apply_action(random.randrange(6))
            for action in actions:
                np.array(state.observation_tensor(), np.float32)
                np.array(state.legal_actions_mask(), np.int8)
                state.apply_action(action)
            state.returns()
        return steps

    return replay


def batch(rules: str, seats: int, steps: int) -> Replay:
    tables, rng, played = Tables(TABLES, rules, seats), np.random.default_rng(0), []
    step = tables.reset(seed=0)
    for _ in range(steps):
        draws = rng.random(step.action_mask.shape, np.float32) + 1
        played.append((draws * step.action_mask).argmax(axis=1))
        step = tables.step(played[-1])

    def replay() -> int:
        step = tables.reset(seed=0)
        for actions in played:
            step = tables.step(actions)  # held until the next, as a learner holds it
        return steps * len(step.seat)

    return replay


def aec(games: int = 300) -> Replay:
    table, played = pettingzoo.env(), []

    def play(choose: Callable[[Any], int]) -> None:
        for game in range(games):
            table.reset(seed=None if game else 0)
            for _ in table.agent_iter():
                seen, _, finished, _, _ = table.last()
                table.step(None if finished else choose(seen))

    def record(seen: Any) -> int:
        played.append(random.choice(np.flatnonzero(seen["action_mask"]).tolist()))
        return int(played[-1])

    def replay() -> int:
        actions = iter(played)
        play(lambda seen: next(actions))
        return len(played)

    play(record)
    return replay


def against(rival: str, games: int = 200) -> Replay:
    """`referee.gym`, with the rival's moves timed too. The learner takes its first legal action."""
    table = gym.env([rival])

    def replay() -> int:
        steps = 0
        for game in range(games):
            table.reset(seed=None if game else 0)
            while (mask := table.action_masks()).any():
                table.step(mask.argmax())
                steps += 1
        return steps

    return replay


def pgx_leduc(steps: int = 20) -> Replay:
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    game, played = pgx.make("leduc_holdem"), []
    step = jax.jit(jax.vmap(auto_reset(game.step, game.init)))
    keys = [jax.random.split(jax.random.PRNGKey(n), TABLES) for n in range(steps + 1)]
    state = first = jax.jit(jax.vmap(game.init))(keys.pop())
    choose = jax.jit(act_randomly)
    for each in keys:
        played.append((choose(each[0], state.legal_action_mask), each))
        state = step(state, *played[-1])

    def replay() -> int:
        state = first
        for arguments in played:
            state = step(state, *arguments)
        jax.block_until_ready(state)
        return steps * TABLES

    return replay


def export(folder: Path) -> Replay:
    """`export --table steps`, from reading the log to closing the archive."""
    config = {"bots": ["odds", "bluffer"], "games": 300, "seed": 1}
    log = Log(run_tournament(config, out=folder / "run", workers=1).folder)
    return lambda: write_steps(log, folder / "steps.npz", None)


def pace(replay: Replay) -> float:
    started = process_time()
    return replay() / (process_time() - started)


def main(folder: Path) -> None:
    random.seed(0)
    (folder / "rival.py").write_text(RANDOM_FILE)
    engines = {
        "OpenSpiel": open_spiel(),
        "Tables": batch("standard", 2, 80),
        "Tables, perudo at six seats": batch("perudo", 6, 30),
        "PettingZoo": aec(),
        "Gymnasium, against the house bot random": against("random"),
        "Gymnasium, against a file that moves at random": against(str(folder / "rival.py")),
        "export": export(folder),
    }
    if find_spec("pgx"):
        engines["pgx, leduc_holdem"] = pgx_leduc()
    turns, memory = [], []
    for _ in range(TURNS):
        turns.append([*map(pace, engines.values())])
        memory.append(psutil.Process().memory_info().rss / 2**20)
    paces = np.array(turns).T
    for name, steps in zip(engines, paces, strict=True):
        print(f"{name}: {median(steps):,.0f} steps/s, {median(steps / paces[0]):.2f}× OpenSpiel")
    print(f"memory: {memory[0]:.0f} MB after the first turn, {memory[-1]:.0f} MB after the last")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
