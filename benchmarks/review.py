"""Checks the review's costs: python -m benchmarks.review [PART]... [--games N]

exact: `bluffer` plays the equilibrium with one die each, where every move's true cost is known.
blunder: once in a close game, `champion` is made to call a bid that its own cup proves.
ranking: a round robin of the zoo and four house bots gives each an Elo and a mean cost.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import correlation, fmean

import msgspec
from tabulate import tabulate

from benchmarks.exact_costs import PerfectPlay
from benchmarks.master import tournament, whole_zoo
from referee import LIAR, Bid, Call, Game, Rules, View, play, rate, review
from referee._jobs.review import Review
from referee_bots.bluffer import Bluffer
from referee_bots.champion import Champion


class Blunderer(Champion):
    """Plays as `champion`, but once, from round `when` on, calls a bid that its cup proves."""

    def __init__(self, when: int) -> None:
        super().__init__()
        self._when = when
        self.planted: tuple[int, int] | None = None  # the round and the move

    def act(self, view: View) -> Bid | Call:
        action = super().act(view)
        # In a game that is all but lost or won, no move costs much.
        close = max(view.counts) - min(view.counts) <= 1
        if self.planted or view.round < self._when or view.bid is None or not close:
            return action
        if view.chance(view.bid) == 1 and view.legal_bids and action is not LIAR:
            self.planted = view.round + 1, len(view.moves) + 1
            return LIAR
        return action


class Remembering(Bluffer):
    """`bluffer`, which keeps each view that it was handed and its move there."""

    def __init__(self) -> None:
        super().__init__(0.5)
        self.turns: list[tuple[View, Bid | Call]] = []

    def act(self, view: View) -> Bid | Call:
        self.turns.append((view, super().act(view)))
        return self.turns[-1][1]


def reviewed(game: Game, seat: int) -> Review:
    with tempfile.TemporaryDirectory() as folder:
        (log := Path(folder, "game.jsonl")).write_bytes(msgspec.json.encode(game))
        return review(log, seat=seat, game=1)


def both_costs(rules: Rules, games: int) -> list[tuple[float, float]]:
    """The review's cost and the exact one, for each move that `bluffer` makes with one die each."""
    perfect, costs = PerfectPlay(rules), []
    for seed in range(games):
        seat, bots = seed % 2, list[object]([perfect])
        bots.insert(seat, bot := Remembering())
        moves = reviewed(play(bots, rules=rules, seed=seed), seat).moves
        for move, (view, action) in zip(moves, bot.turns, strict=True):
            assert move.cost is not None
            costs.append((move.cost, perfect.costs(view)[action]))
    return costs


def blunder_places(rules: Rules, games: int) -> list[int]:
    """Where the planted blunder comes among its game's moves, from 1 for the costliest."""
    places = []
    for seed in range(games):
        bot = Blunderer(when=seed % 4)
        game = play([bot, "champion"], rules=rules, seed=seed)
        if bot.planted:
            moves = sorted(reviewed(game, 0).moves, key=lambda move: -(move.cost or 0))
            places.append(1 + [(m.round, m.move) for m in moves].index(bot.planted))
    return places


def exact(games: int) -> None:
    for ones in "double", "plain", "joker":
        costs = both_costs(Rules(dice=1, ones=ones), games)
        errors = [abs(estimate - true) for estimate, true in costs]
        print(
            f"ones: {ones}, {len(costs)} moves: mean error {100 * fmean(errors):.1f} points, "
            f"{fmean(error < 0.05 for error in errors):.0%} within 5, "
            f"correlation {correlation(*zip(*costs, strict=True)):.2f}"
        )


def blunder(games: int) -> None:
    places = blunder_places(Rules(), games // 2)
    print(
        f"the blunder came top in {places.count(1)} of {len(places)} games, at worst {max(places)}"
    )


def ranking(games: int) -> None:
    """Elo from a round robin, and mean cost over `games` / 10 of each bot's games in it."""
    bots = ["champion", "reader", "odds", "bluffer", *whole_zoo()]
    played = tournament(bots=bots, games=10, games_per_match=5, seed=1)
    ratings = rate(played)
    costs: dict[str, list[float]] = defaultdict(list)
    for name in (rating.name for rating in ratings):
        own = [game for game in played if name in game.players]
        for game in own[:: max(1, 10 * len(own) // games)]:
            costs[name] += [m.cost or 0 for m in reviewed(game, game.players.index(name)).moves]
    rows = [(r.name, r.elo, 100 * fmean(costs[r.name]), len(costs[r.name])) for r in ratings]
    print(tabulate(rows, ["bot", "Elo", "mean cost", "moves"], floatfmt=".1f"))
    by_cost = sorted(range(len(rows)), key=lambda place: rows[place][2])
    print(f"{len(played):,} games; rank correlation {correlation(range(len(rows)), by_cost):.2f}")


PARTS = {"exact": exact, "blunder": blunder, "ranking": ranking}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--games", type=int, default=200)
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.games)


if __name__ == "__main__":
    main()
