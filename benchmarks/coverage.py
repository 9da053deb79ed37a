"""How often 95% intervals hold the true rating, for simulated bots and for real ones.

`SCENARIOS` are simulated bots of known strength, with 2,000 runs each. Where neighbours matter, a
bank of games with three dice each is played, 300 runs are drawn from it for each cell, and the
ratings of the whole bank are the truth. At 40 games a match the seating counts for much more than
the dice.

Give a folder as the argument to keep the real games there for the next time.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.coverage_bank import FIELDS, Bank, Ints, bank_of, simulated_bank
from referee._ratings.fit import ELO
from referee._ratings.table import CENTRE, SURE, rating_table
from referee._ratings.tally import TableResults, Tally

GAMES_PER_MATCH = 10
BLOCKS = (1, 2, 5, 10)


class Scenario(NamedTuple):
    seats: int
    entrants: int
    blocks: int  # for each table
    form: float = 0.0  # the chance that the first bot keeps one game's luck for a whole match
    shared: float = 0.0  # the chance that a deal decides a game whoever sits there
    spread: float = 100.0  # Elo from the weakest to the strongest


class Honesty(NamedTuple):
    covered: float  # the share of intervals that hold the true rating
    misordered: float  # the share of runs that are sure of a wrong order, for the worst pair


SCENARIOS = [
    Scenario(2, 2, 4),
    Scenario(2, 2, 40),
    Scenario(2, 4, 2),
    Scenario(4, 4, 4),
    Scenario(4, 4, 20),
    Scenario(4, 5, 2),
    Scenario(2, 2, 8, form=1),
    Scenario(2, 2, 40, form=1),
    Scenario(4, 4, 8, form=1),
    Scenario(2, 3, 10, shared=0.7),
    Scenario(2, 2, 10, spread=800),
    Scenario(2, 4, 5, spread=2000),
    Scenario(4, 4, 10, spread=1500),
    Scenario(2, 2, 10, spread=1000),
    Scenario(2, 2, 10, form=1, spread=400),
    Scenario(2, 2, 10, form=1, spread=600),
]


def coverage(scenario: Scenario, trials: int, seed: int = 0) -> float:
    """The share of intervals that hold the truth, for bots whose neighbours do not matter.

    Each bot performs at its strength plus Gumbel luck, which makes Bradley-Terry exactly true.
    """
    rng = np.random.default_rng(seed)
    seats, blocks = scenario.seats, scenario.blocks
    strengths = np.linspace(-0.5, 0.5, scenario.entrants) * scenario.spread / ELO

    def tables() -> Iterator[tuple[Ints, Ints]]:
        for table in combinations(range(scenario.entrants), seats):
            luck = rng.gumbel(size=(blocks, seats, GAMES_PER_MATCH, seats))
            for rotation in range(1, seats):
                same = rng.random((blocks, GAMES_PER_MATCH, 1)) < scenario.shared
                moved = np.roll(luck[:, 0], rotation, axis=-1)
                luck[:, rotation] = np.where(same, moved, luck[:, rotation])
            if table[0] == 0:
                held = rng.random((blocks, seats, 1)) < scenario.form
                luck[..., 0] = np.where(held, luck[:, :, :1, 0], luck[..., 0])
            ranks = 1 + (-luck - strengths[list(table)]).argsort().argsort()
            order = rng.permuted(np.tile(np.arange(seats), (blocks, 1)), axis=1)
            yield np.array(table)[order], np.take_along_axis(ranks, order[:, None, None], -1)

    truth = {str(bot): CENTRE + ELO * strength for bot, strength in enumerate(strengths)}
    return _honesty((tally_of(tables()) for _ in range(trials)), truth).covered


def honesty(bank: Bank, blocks: int, games_per_match: int, trials: int) -> Honesty:
    """How the ratings of runs drawn from a bank compare with those of the whole bank.

    As in a real run, every order around the table is equally likely for each block.
    """
    rng = np.random.default_rng(0)
    shares = []
    for seatings in bank.seatings.tolist():
        circles = [_circle(seating) for seating in seatings]
        times = Counter(circles)
        shares.append(np.array([1 / times[circle] / len(times) for circle in circles]))
    whole = tally_of(
        (seatings, ranks, np.round(share * 10_000).astype(np.int64))
        for seatings, ranks, share in zip(*bank, shares, strict=True)
    )

    def tables() -> Iterator[tuple[Ints, Ints]]:
        for seatings, ranks, share in zip(*bank, shares, strict=True):
            drawn = rng.choice(len(share), blocks, p=share)
            deals = rng.integers(ranks.shape[1], size=(blocks, games_per_match))
            yield seatings[drawn], ranks[drawn[:, None], deals]

    truth = {rating.name: rating.elo for rating in rating_table(whole)}
    return _honesty((tally_of(tables()) for _ in range(trials)), truth)


def tally_of(tables: Iterable[tuple[Ints, ...]]) -> Tally:
    """What `Tally.add` would make of each table's blocks, counted by NumPy for speed.

    A table is its seatings, its ranks and, if they are not all 1, the weights of its blocks.
    """
    tally = Tally()
    for seatings, ranks, *weights in tables:
        blocks, seats = seatings.shape
        weight = weights[0] if weights else np.ones(blocks, np.int64)
        names = tuple(map(str, sorted(seatings[0])))
        ranks = np.take_along_axis(ranks.reshape(blocks, -1, seats), seatings.argsort()[:, None], 2)
        games = weight * ranks.shape[1]
        halves = (1 + np.sign(ranks[:, :, None] - ranks[..., None])).sum(axis=1)
        halves *= weight[:, None, None]
        results = tally.tables[names] = TableResults(seats)
        scores = halves.sum(axis=2) - games[:, None]  # less each one's draws with itself
        for block, seating in enumerate(seatings.tolist()):
            results.add(block, _circle(seating), int(games[block]), scores[block].tolist())
        played, won = int(games.sum()), halves.sum(axis=0).tolist()
        for (i, a), (j, b) in combinations(enumerate(names), 2):
            before = tally.pairs.get((a, b), [0, 0])
            tally.pairs[a, b] = [before[0] + played, before[1] + won[i][j]]
        for name in names:
            tally.games_by_seat[name][0] += played
    return tally


def _circle(seating: list[int]) -> tuple[str, ...]:
    first = seating.index(min(seating))
    return tuple(map(str, seating[first:] + seating[:first]))


def _honesty(runs: Iterable[Tally], truth: Mapping[str, float]) -> Honesty:
    covered, trials = 0, 0
    wrong: Counter[tuple[str, str]] = Counter()
    for ratings in map(rating_table, runs):
        trials += 1
        covered += sum(rating.low <= truth[rating.name] <= rating.high for rating in ratings)
        for a, b in pairwise(ratings):
            sure = (a.better_than_next or 0) >= SURE
            wrong[a.name, b.name] += sure and truth[a.name] <= truth[b.name]
    return Honesty(covered / trials / len(truth), max(wrong.values()) / trials)


def report_seatings(cache: Path | None) -> None:
    print(f"Coverage at {BLOCKS} blocks a table: the target is 90%, and 93% to 98% from ten.")
    banks = [(str(field.bots), bank_of(field, cache)) for field in FIELDS]
    for seats, effect in product((3, 4, 5, 6, 7, 8), (100, 0)):
        banks.append((f"simulated, {effect} Elo a seating", simulated_bank(seats, effect)))
    for games, (name, bank) in product((40, 10), banks):
        found = [honesty(bank, blocks, games, 300) for blocks in BLOCKS]
        covered = " ".join(f"{each.covered:6.1%}" for each in found)
        misordered = f"misordered {max(each.misordered for each in found):.1%}"
        print(
            f"{covered}; {misordered}; {bank.ranks.shape[-1]} seats, {games} games a match, {name}"
        )


def main(cache: Path | None = None) -> None:
    for scenario in SCENARIOS:
        print(f"{coverage(scenario, 2000):.1%} covered: {scenario}")
    report_seatings(cache)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
