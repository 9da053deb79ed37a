"""An entrant's figure through the season, and what each of its versions did to it."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from referee._league.state import Place, Ranking
from referee._ratings.table import SURE, Score
from referee._web.ranking import chance_above


class Point(Struct, frozen=True):
    """An entrant's place and figure after an update. Updates count from 1."""

    update: int
    date: str
    version: int
    rank: int
    figure: Score


class Movement(Struct, frozen=True):
    before: Point
    after: Point

    @property
    def places(self) -> int:
        return self.before.rank - self.after.rank

    @property
    def may_be_luck(self) -> bool:
        """Whether a 95% interval for the change holds zero. Two versions share no game."""
        low, high = sorted((self.before.figure, self.after.figure), key=lambda f: f.score)
        return chance_above(high, low) < SURE


class Debut(Struct, frozen=True):
    """A version's first rating, and the change from the last rating of the version before."""

    first: Point
    change: Movement | None


def among(history: Sequence[Ranking], names: Collection[str]) -> list[Ranking]:
    """The history of these entrants alone, such as a gauntlet's challengers, ranked afresh."""
    rankings = []
    for ranking in history:
        scores = {n: _figure(place).score for n, place in ranking.places.items() if n in names}
        order = sorted(scores.values())
        places = {
            name: replace(ranking.places[name], rank=1 + len(order) - bisect_right(order, score))
            for name, score in scores.items()
        }
        rankings.append(replace(ranking, places=places))
    return rankings


def points_of(history: Sequence[Ranking], name: str) -> list[Point]:
    return [
        Point(update, ranking.date, place.version, place.rank, _figure(place))
        for update, ranking in enumerate(history, 1)
        if (place := ranking.places.get(name))
    ]


def debuts(points: Sequence[Point]) -> dict[int, Debut]:
    """Those of the versions that have been rated, by number."""
    found = {point.version: Debut(point, None) for point in points[:1]}
    for before, after in pairwise(points):
        if after.version != before.version:
            found[after.version] = Debut(after, Movement(before, after))
    return found


def _figure(place: Place) -> Score:
    if place.score is None or place.score_low is None or place.score_high is None:
        return Score(place.elo, place.low, place.high)
    return Score(place.score, place.score_low, place.score_high)
