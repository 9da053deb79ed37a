"""How near `tune` gets to a known best: python -m benchmarks.tune [SHAPE]... [--simulated]

A shape says how many Elo a bot's options cost it. `--simulated` draws each score from that figure
and plays no games, which is quick enough to try a change to the search on many seeds.
"""

import argparse
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from referee import LIAR, Bid, Call, View, tune
from referee._jobs.tune.params import Options, read_params
from referee._jobs.tune.search import OptionSearch
from referee._jobs.tune.surface import CandidateScore
from referee._ratings.sprt import score_of
from referee_bots.bluffer import Bluffer

# By the share of its moves that are random: the Elo that `Slipper` loses, in 400 to 1,000 games.
_MEASURED = {0: 0, 0.03: 49, 0.07: 112, 0.13: 204, 0.3: 403, 0.6: 900}


def smooth(nerve: float = 0.3, depth: int = 12, style: str = "shy") -> float:
    """A wide bowl, whose two numbers depend on each other."""
    x, y = nerve - 0.62, (depth - 7) / 19
    return 600 * x * x + 400 * x * y + 500 * y * y + {"shy": 40, "even": 0, "bold": 80}[style]


def slips(x: float, mode: str) -> float:
    return abs(x - 0.73) + 0.3 * (mode != "c")


def peak(x: float = 0.5, mode: str = "a") -> float:
    """A narrow peak: what `Slipper` loses against `odds`, as a curve through measured points."""
    return float(np.interp(slips(x, mode), [*_MEASURED], [*_MEASURED.values()]))


def cliff(nerve: float = 0.3, care: float = 0.5) -> float:
    """A steady climb to the best value, and a sheer drop just past it."""
    return (400 if nerve > 0.67 else 300 * (0.67 - nerve)) + 300 * (care - 0.35) ** 2


def one_mode(mode: str = "plain", depth: float = 0.9) -> float:
    """`depth` matters only in one mode, which is the worst but for the best depths."""
    return (
        min(300, 3000 * (depth - 0.3) ** 2) if mode == "deep" else {"plain": 80, "shy": 120}[mode]
    )


class Shape(NamedTuple):
    elo_lost: Callable[..., float]
    params: dict[str, str]
    games: int
    seeds: int
    best_elo: float = 0  # against the rival


SHAPES = {
    "smooth": Shape(
        smooth, {"nerve": "0..1", "depth": "1..20", "style": "shy,even,bold"}, 10_000, 10
    ),
    "peak": Shape(peak, {"x": "0.0..1.0", "mode": "a,b,c"}, 8000, 24, -108),
    "cliff": Shape(cliff, {"nerve": "0..1", "care": "0..1"}, 8000, 10),
    "one_mode": Shape(one_mode, {"mode": "plain,shy,deep", "depth": "0..1"}, 8000, 10),
}


def simulated(shape: Shape, seed: int) -> tuple[Options, OptionSearch]:
    """The winner of a search whose games are coin tosses, and the search."""
    rng = np.random.default_rng(seed)

    def play(candidates: Sequence[Options], blocks: range) -> list[CandidateScore]:
        games = 20 * len(blocks)
        chances = [score_of(shape.best_elo - shape.elo_lost(**each)) for each in candidates]
        wins = rng.binomial(games, chances).tolist()
        return [
            CandidateScore(c, blocks, games, w / games)
            for c, w in zip(candidates, wins, strict=True)
        ]

    params = read_params([f"{name}={values}" for name, values in shape.params.items()])
    search = OptionSearch(params, play, shape.games // 25, seed)  # a fifth is kept for measuring
    return search.run()[0], search


class Slipper:
    """The README's bot, but for a share of moves that it makes at random."""

    def __init__(self, x: float = 0.5, mode: str = "a") -> None:
        self._slips = slips(x, mode)

    def act(self, view: View) -> Bid | Call:
        if view.rng.random() < self._slips:
            return view.rng.choice(view.legal_actions)
        if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
            return LIAR
        return max(view.legal_bids, key=view.chance)


class Thrower(Bluffer):
    """`bluffer`, throwing just enough games to be as far behind it as a shape says.

    Its options also reseed its bluffs, so that shared dice do not make the search unduly easy.
    """

    def __init__(self, shape: str, **options: Any) -> None:
        super().__init__()
        self._share_thrown = 1 - 2 * score_of(-SHAPES[shape].elo_lost(**options))
        self._salt = " ".join(map(str, options.values()))
        self._random = Random()
        self._game, self._throwing = -1, False

    def act(self, view: View) -> Bid | Call:
        if view.game != self._game:
            self._random.seed(f"{self._salt} {view.rng.random()}")
            self._game, self._throwing = view.game, self._random.random() < self._share_thrown
        if self._throwing:
            return view.legal_bids[-1] if view.legal_bids else LIAR
        return super().act(replace(view, rng=self._random))


def played(name: str, seed: int) -> tuple[Options, bool]:
    """The winner in real games, and whether the interval that `tune` gave held its true gain."""
    shape = SHAPES[name]
    thrower = {"bot": "benchmarks.tune:Thrower", "options": {"shape": name}}
    tuned = tune(
        "benchmarks.tune:Slipper" if name == "peak" else thrower,
        shape.params,
        field=["odds" if name == "peak" else "bluffer"],
        rules={"dice": 5 if name == "peak" else 2},
        games=shape.games,
        seed=seed,
        workers=1,
        isolation="none",
    )
    winner = {option: tuned.options[option] for option in shape.params}
    return winner, tuned.low <= shape.elo_lost() - shape.elo_lost(**winner) <= tuned.high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--simulated", action="store_true")
    parser.add_argument("--seeds", type=int)
    flags = parser.parse_args()
    for name in flags.shapes or SHAPES:
        shape = SHAPES[name]
        seeds, intervals = range(flags.seeds or shape.seeds), ""
        if flags.simulated:
            winners = [simulated(shape, seed)[0] for seed in seeds]
        else:
            results = [played(name, seed) for seed in seeds]
            winners = [winner for winner, _ in results]
            intervals = f"; {sum(held for _, held in results)} intervals held the true gain"
        lost = [shape.elo_lost(**winner) for winner in winners]
        print(
            f"{name}, {len(seeds)} seeds of {shape.games:,} games: {fmean(lost):.1f} Elo short "
            f"on average, {max(lost):.1f} at worst{intervals}",
            flush=True,
        )


if __name__ == "__main__":
    main()
