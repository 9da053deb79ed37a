"""The share of games won, by a game's place in its match. It falls for a bot that is being read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from referee._ratings.table import Rating

_COLUMNS = 10
_SINGLES = 3  # the first games of a long match keep a column each, since most is learnt in them
_SURE = 2.8  # standard errors: a steady bot passes this in about one run of 400
_FEWEST_MATCHES = 8
_GAMES_A_FAULT = 20  # commoner faults cause a fall themselves, since repeated ones forfeit a match


class Ends(NamedTuple):
    """The shares won of the matches' `first` games, and of the games in their `last` halves."""

    first: float
    last: float

    def __str__(self) -> str:
        return f"{self.first:.0%} of a match's first games and {self.last:.0%} of its last"


class Trend:
    """One entrant's `games` and `wins`, by game of the match from 0."""

    def __init__(self) -> None:
        self.games: Counter[int] = Counter()
        self.wins: Counter[int] = Counter()

    def add(self, index: int, won: bool) -> None:
        self.games[index] += 1
        self.wins[index] += won

    @property
    def is_telling(self) -> bool:
        """Whether there are enough matches, of more than one game, to say anything."""
        return len(self.games) > 1 and self.games[0] >= _FEWEST_MATCHES

    def over(self, span: range) -> tuple[int, int]:
        """The wins and the games in this part of the match."""
        return sum(self.wins[i] for i in span), sum(self.games[i] for i in span)

    def ends(self) -> Ends | None:
        """The shares won at the two ends of a match, if matches have more than one game."""
        if (length := len(self.games)) < 2:
            return None
        won, played = self.over(range(length // 2, length))
        return Ends(self.wins[0] / self.games[0], won / played)

    def fall(self, faults: int) -> Ends | None:
        """The `ends`, if the share falls by too much for luck or the entrant's `faults` to explain.

        This is the Cochran-Armitage test for a trend. Its scores of 1, 1/2, 1/3... follow a rival
        that learns most from its first games.
        """
        games, wins = self.games.total(), self.wins.total()
        if not self.is_telling or faults * _GAMES_A_FAULT > games:
            return None
        mean = sum(n / (i + 1) for i, n in self.games.items()) / games
        early = sum(n * (1 / (i + 1) - mean) for i, n in self.wins.items())
        spread = sum(n * (1 / (i + 1) - mean) ** 2 for i, n in self.games.items())
        sure = wins < games and early > _SURE * sqrt(spread * wins * (games - wins)) / games
        return self.ends() if sure else None


class Trends(defaultdict[str, Trend]):
    """Trends by name, gathered a game at a time."""

    def __init__(self) -> None:
        super().__init__(Trend)

    def add(self, index: int, players: Sequence[str], ranks: Sequence[int]) -> None:
        for name, rank in zip(players, ranks, strict=True):
            self[name].add(index, rank == 1)

    def falls(self, ratings: Iterable[Rating]) -> dict[str, Ends]:
        """The entrants whose share falls, which is the sign of being read."""
        return {r.name: fall for r in ratings if (fall := self[r.name].fall(r.faults))}

    def columns(self) -> dict[str, range]:
        """The parts of a match that a table shows, by heading. Empty if no match has two games."""
        length = max((len(trend.games) for trend in self.values()), default=0)
        if length < 2:
            return {}
        edges: Sequence[int] = range(length + 1)
        if length > _COLUMNS:
            rest, parts = length - _SINGLES, _COLUMNS - _SINGLES
            edges = [*range(_SINGLES), *(_SINGLES + rest * i // parts for i in range(parts + 1))]
        return {f"{a + 1}–{b}" if b > a + 1 else f"{b}": range(a, b) for a, b in pairwise(edges)}
