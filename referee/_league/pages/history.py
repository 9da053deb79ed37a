"""An entrant's rating through the season, and what each of its versions did to it."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot

from msgspec import Struct

from referee._league.state import Place, Ranking


class Point(Struct, frozen=True):
    """An entrant's place after an update. Updates count from 1."""

    update: int
    date: str
    place: Place


class Change(Struct, frozen=True):
    before: Point
    after: Point

    @property
    def elo(self) -> int:
        return round(self.after.place.elo) - round(self.before.place.elo)

    @property
    def places(self) -> int:
        return self.before.place.rank - self.after.place.rank

    @property
    def may_be_luck(self) -> bool:
        """Whether a 95% interval for the change holds zero. Two versions share no game."""
        old, new = self.before.place, self.after.place
        low, high = (old, new) if old.elo < new.elo else (new, old)
        return high.elo - low.elo <= hypot(low.high - low.elo, high.elo - high.low)


class Debut(Struct, frozen=True):
    """A version's first rating, and the change from the last rating of the version before."""

    first: Point
    change: Change | None


def points_of(history: Sequence[Ranking], name: str) -> list[Point]:
    held = ((n, s) for n, s in enumerate(history, 1) if name in s.places)
    return [Point(update, s.date, s.places[name]) for update, s in held]


def debuts(points: Sequence[Point]) -> dict[int, Debut]:
    """Those of the versions that have been rated, by number."""
    found = {point.place.version: Debut(point, None) for point in points[:1]}
    for before, after in pairwise(points):
        if after.place.version != before.place.version:
            found[after.place.version] = Debut(after, Change(before, after))
    return found
