"""How often the 95% intervals of mean scores hold the truth: python -m benchmarks.coverage_scores

Each cell draws runs from a bank of games, as `coverage` does, and takes the whole bank's mean as
the truth. It does so for points by place, for the gap between neighbours in their order, and for
one entrant's score against each rival. Give a folder as the argument to keep the real games there.
"""

import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.coverage_bank import FIELDS, Bank, Field, Ints, bank_of, simulated_bank
from referee._ratings.scores import score_against
from referee._ratings.table import SURE, rating_table
from referee._ratings.tally import Tally

BLOCKS = (1, 2, 5, 10)
GAMES_PER_MATCH = 10
_FIELDS = [Field(2, (0.3, "bluffer", "reader", "random"), 30, 30), *FIELDS[1:3]]


class Honesty(NamedTuple):
    points: float  # the share of intervals that hold the truth
    rivals: float
    misordered: float  # the share of runs that are sure of a wrong order, for the worst pair


def honesty(bank: Bank, blocks: int, trials: int) -> Honesty:
    rng, seats = np.random.default_rng(0), bank.seatings.shape[-1]
    scoring = [place**2 for place in reversed(range(seats))]
    whole = Tally()
    for seatings, ranks in zip(*bank, strict=True):
        _count(whole, seatings, ranks)
    points = {rating.name: rating.score or 0 for rating in rating_table(whole, None, scoring)}
    above = {rival: score_against(whole, "0", [rival]) for rival in points if rival != "0"}
    held_points = held_rivals = 0
    wrong: Counter[tuple[str, str]] = Counter()
    for _ in range(trials):
        tally = Tally()
        for seatings, ranks in zip(*bank, strict=True):
            drawn = rng.integers(len(seatings), size=blocks)
            deals = rng.integers(ranks.shape[1], size=(blocks, GAMES_PER_MATCH))
            _count(tally, seatings[drawn], ranks[drawn[:, None], deals])
        ratings = rating_table(tally, None, scoring)
        for r in ratings:
            assert r.score_low is not None and r.score_high is not None
            held_points += r.score_low <= points[r.name] <= r.score_high
        for a, b in pairwise(ratings):
            sure = (a.better_than_next or 0) >= SURE
            wrong[a.name, b.name] += sure and points[a.name] <= points[b.name]
        for rival, truth in above.items():
            found = score_against(tally, "0", [rival])
            assert truth and found
            held_rivals += found.low <= truth.score <= found.high
    return Honesty(
        held_points / trials / len(points),
        held_rivals / trials / len(above),
        max(wrong.values()) / trials,
    )


def _count(tally: Tally, seatings: Ints, ranks: Ints) -> None:
    for seating, deals in zip(seatings.tolist(), ranks.tolist(), strict=True):
        names = tuple(map(str, seating))
        games = Counter((names, tuple(game)) for deal in deals for game in deal)
        tally.add(tally.next_block, games)


def main(cache: Path | None = None) -> None:
    print(f"Intervals for points, then for rivals, that hold the truth at {BLOCKS} blocks a table")
    simulated = (3, 100), (4, 0), (5, 100)
    banks = [(f"simulated, {e} Elo a seating", simulated_bank(n, e)) for n, e in simulated]
    banks += [(str(field.bots), bank_of(field, cache)) for field in _FIELDS]
    for name, bank in banks:
        found = [honesty(bank, blocks, 300) for blocks in BLOCKS]
        points = " ".join(f"{each.points:6.1%}" for each in found)
        rivals = " ".join(f"{each.rivals:6.1%}" for each in found)
        misordered = f"misordered {max(each.misordered for each in found):.1%}"
        print(f"{points}; {rivals}; {misordered}; {bank.ranks.shape[-1]} seats, {name}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
