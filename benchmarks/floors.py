"""What referee is measured against: OpenSpiel, and the bare cost of a pipe and of a sandbox."""

import json
import random
import subprocess
import sys
from functools import partial
from itertools import cycle
from time import perf_counter
from typing import Any

from referee._seats import cores

_ECHO = """
import json, sys
for line in sys.stdin:
    reply = {"id": json.loads(line)["id"], "type": "bid", "quantity": 2, "face": 3}
    sys.stdout.write(json.dumps(reply) + "\\n")
    sys.stdout.flush()
"""


def open_spiel(rounds: int = 600_000) -> float:
    """Decisions a second in `evaluate_bots`: five dice each, one round a game, and no log."""
    import pyspiel

    decisions = 0

    class RandomBot(pyspiel.Bot):  # type: ignore[misc]
        def __init__(self, seat: int) -> None:
            pyspiel.Bot.__init__(self)
            self.seat = seat

        def restart_at(self, state: Any) -> None:
            pass

        def step(self, state: Any) -> Any:
            nonlocal decisions
            decisions += 1
            state.information_state_string(self.seat)
            return random.choice(state.legal_actions())

    game, bots = pyspiel.load_game("liars_dice", {"numdice": 5}), [RandomBot(0), RandomBot(1)]
    started = perf_counter()
    for seed in range(rounds):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return decisions / (perf_counter() - started)


def round_trips(trips: int = 100_000) -> float:
    """JSON lines a second to two Python children in turn and back, all on one core."""
    allowed = cores.allowed()
    cores.hold_to(frozenset(sorted(allowed)[:1]))
    try:
        return _round_trips(trips)
    finally:
        cores.hold_to(allowed)


def _round_trips(trips: int) -> float:
    view = {"dice": [2, 3, 3, 4, 6], "counts": [5, 5], "bid": {"quantity": 2, "face": 3}}
    start: Any = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with start([sys.executable, "-c", _ECHO]) as one, start([sys.executable, "-c", _ECHO]) as two:
        started = perf_counter()
        for id, child in zip(range(trips), cycle([one, two])):
            assert child.stdin and child.stdout
            child.stdin.write(json.dumps({"type": "act", "id": id, "view": view}).encode() + b"\n")
            child.stdin.flush()
            json.loads(child.stdout.readline())
        return trips / (perf_counter() - started)


def bubblewrap_start(starts: int = 100) -> float:
    """Seconds for bubblewrap to start a Python that imports nothing and does nothing."""
    sandbox = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    started = perf_counter()
    for _ in range(starts):
        subprocess.run([*sandbox, sys.executable, "-I", "-S", "-c", "pass"], check=True)
    return (perf_counter() - started) / starts
