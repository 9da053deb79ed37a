"""Measures `master`: python -m benchmarks.master [PART]... [--scale X] [--seed N]

Every figure is from tournaments on duplicate dice, and comes with its 95% interval and its number
of games. docs/house-bots.md gives the results, those against the zoo at `--scale 0.34`.

The zoo's `seen` half was used to fit the prior and to tune `master`, so figures against it flatter
`master`. The `unseen` half was written separately. None of it is a trained network or a solved
strategy. A cell in matches of 150 has so few matches that its interval leaves out how they differ.
"""

import argparse
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from math import sqrt
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from tabulate import tabulate

from referee import Game, Rules, play, rate, read_games, run_tournament
from referee_bots.master import Master

HERE = Path(__file__).parent
JOKER = {"ones": "joker", "opener": "winner"}
FIVE_DICE = {"standard": "standard", "basic": "basic", "joker": {"ones": "joker"}}
CONTENDERS = ("master", "champion", "reader")


class Share(NamedTuple):
    """The share of heads-up games won, with the variance of that estimate."""

    mean: float
    variance: float
    games: int

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} ± {196 * sqrt(self.variance):.1f}"


def average(shares: list[Share]) -> Share:
    variance = sum(share.variance for share in shares) / len(shares) ** 2
    return Share(fmean(s.mean for s in shares), variance, sum(s.games for s in shares))


def zoo(half: str) -> list[str]:
    return [str(path) for path in sorted((HERE / "zoo" / half).glob("[!_]*.py"))]


def whole_zoo() -> list[dict[str, str]]:
    """Both halves as entrants. Some of their files have the same name."""
    halves = ((half, path) for half in ("seen", "unseen") for path in zoo(half))
    return [{"name": f"{half}-{Path(path).stem}", "bot": path} for half, path in halves]


def tournament(**config: Any) -> list[Game]:
    with tempfile.TemporaryDirectory() as folder:
        run = run_tournament({"isolation": "none", **config}, out=f"{folder}/run", workers=1)
        return list(read_games(run))


class Benchmark:
    def __init__(self, scale: float, seed: int) -> None:
        self._scale, self._seed = scale, seed

    def share(self, bot: str, rival: str, rules: object, games: int, match: int = 10) -> Share:
        """What `bot` wins. Every bot gets the same dice, since it plays under the same name."""
        played = tournament(
            bots=[
                {"name": "ours", "bot": bot},
                {"name": re.sub(r"\W", "-", Path(rival).name), "bot": rival},
            ],
            rules=rules,
            games=max(1, round(games * self._scale / match / 2)) * match * 2,
            games_per_match=match,
            seed=self._seed,
        )
        # The two games of a deal are not independent, so the deal is the unit.
        by_deal = defaultdict(list)
        for game in played:
            by_deal[game.deal].append(game.ranks[game.players.index("ours")] == 1)
        scores = [fmean(wins) for wins in by_deal.values()]
        mean = fmean(scores)
        variance = sum((score - mean) ** 2 for score in scores) / (len(scores) - 1) / len(scores)
        return Share(mean, variance, len(played))

    def against_zoo(self, half: str) -> Iterator[str]:
        for match in 10, 150:
            shares = {
                Path(rival).stem: [self.share(bot, rival, JOKER, 300, match) for bot in CONTENDERS]
                for rival in zoo(half)
            }
            games = next(iter(shares.values()))[0].games
            shares["average"] = [average(list(each)) for each in zip(*shares.values(), strict=True)]
            yield f"The {half} half, matches of {match}, {games} games a cell: % won"
            yield _table([[name, *row] for name, row in shares.items()], "rival", *CONTENDERS)

    def headline(self) -> Iterator[str]:
        """`master` alone against the unseen half, in matches of ten."""
        for rules in "standard", JOKER:
            shares = [self.share("master", rival, rules, 300) for rival in zoo("unseen")]
            games = sum(share.games for share in shares)
            yield f"Under {rules}, {games} games: {average(shares)}% won"

    def against_champion(self) -> Iterator[str]:
        for name, rules in FIVE_DICE.items():
            yield _line(f"champion, {name}", self.share("master", "champion", rules, 4000))

    def against_insiders(self) -> Iterator[str]:
        for rival in "Insider", "Student", "Hustler":
            bot = f"{HERE / 'insiders.py'}:{rival}"
            shares = [self.share("master", bot, rules, 200) for rules in FIVE_DICE.values()]
            each = ", ".join(f"{name} {s}" for name, s in zip(FIVE_DICE, shares, strict=True))
            yield f"{_line(rival, average(shares))} ({each})"

    def against_reader(self) -> Iterator[str]:
        for rules, games in ("show", 2000), ("perudo", 300):
            yield _line(f"reader, {rules}", self.share("master", "reader", rules, games))

    def at_tables(self) -> Iterator[str]:
        bots = [*CONTENDERS, *whole_zoo()]
        for seats, tables in (4, 200), (6, 100):
            # Each table is one block, in a seating of its own.
            games = tournament(
                bots=bots,
                seats=seats,
                tables=max(len(bots), round(tables * self._scale)),
                games=5 * seats,
                games_per_match=5,
                seed=self._seed,
            )
            rows = [
                [place, r.name, f"{r.elo:.0f} ({r.low:.0f} to {r.high:.0f})", r.games]
                for place, r in enumerate(rate(games), 1)
                if place <= 5 or r.name in CONTENDERS
            ]
            yield f"{seats} seats, {len(bots)} bots, {len(games):,} games"
            yield _table(rows, "place", "bot", "Elo", "games")

    def speed(self) -> Iterator[str]:
        """Run it first: the first match of a process fills the caches."""
        for label, seats in ("first match", 2), ("second match", 2), ("6 seats", 6):
            master, moves, start = Master(), 0, time.process_time()
            for seed in range(10):
                game = play(
                    [master, *["bluffer"] * (seats - 1)], rules=Rules(), seed=seed + len(label)
                )
                moves += sum(move.seat == 0 for round in game.rounds for move in round.moves)
            taken = 1000 * (time.process_time() - start) / moves
            yield f"{label}: {taken:.1f} ms of CPU a move, learning and the referee included"


def _line(label: str, share: Share) -> str:
    return f"{label}: {share}% of {share.games:,} games"


def _table(rows: list[list[Any]], *columns: str) -> str:
    cells = [[str(cell) for cell in row] for row in rows]
    return tabulate(cells, columns, tablefmt="github", disable_numparse=True) + "\n"


PARTS: dict[str, Any] = {
    "speed": Benchmark.speed,
    "headline": Benchmark.headline,
    "unseen": partial(Benchmark.against_zoo, half="unseen"),
    "seen": partial(Benchmark.against_zoo, half="seen"),
    "champion": Benchmark.against_champion,
    "insiders": Benchmark.against_insiders,
    "reader": Benchmark.against_reader,
    "tables": Benchmark.at_tables,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of games")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    benchmark = Benchmark(arguments.scale, arguments.seed)
    for part in arguments.parts or PARTS:
        for text in PARTS[part](benchmark):
            print(text, flush=True)


if __name__ == "__main__":
    main()
