"""What referee is measured against: OpenSpiel, and two loops with nothing else in them."""

import json
import random
import subprocess
import sys
from time import perf_counter
from typing import Any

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


def bare_loop(games: int = 60_000) -> float:
    """Decisions a second in a loop that checks random bids and logs whole games, and no more."""
    bids = [(quantity, face) for quantity in range(1, 11) for face in range(1, 7)]
    draw, decisions = random.random, 0
    started = perf_counter()
    for _ in range(games):
        counts, seat, rounds = [5, 5], 0, []
        while all(counts):
            cups = [sorted([int(draw() * 6) + 1 for _ in range(held)]) for held in counts]
            top, standing, moves = 6 * sum(counts), -1, []
            while (pick := standing + 1 + int(draw() * (top - max(standing, 0)))) < top:
                assert standing < pick < top
                moves.append((seat, *bids[pick]))
                standing, seat = pick, 1 - seat
            quantity, face = bids[standing]
            seat ^= cups[0].count(face) + cups[1].count(face) < quantity
            counts[seat] -= 1
            decisions += len(moves) + 1
            rounds.append((cups, moves))
        json.dumps(rounds)
    return decisions / (perf_counter() - started)


def bare_round_trip(trips: int = 100_000) -> float:
    """JSON lines a second to a Python child and back, with no deadline."""
    view = {"dice": [2, 3, 3, 4, 6], "counts": [5, 5], "bid": {"quantity": 2, "face": 3}}
    command = [sys.executable, "-c", _ECHO]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        started = perf_counter()
        for id in range(trips):
            child.stdin.write(json.dumps({"type": "act", "id": id, "view": view}).encode() + b"\n")
            child.stdin.flush()
            json.loads(child.stdout.readline())
        return trips / (perf_counter() - started)
