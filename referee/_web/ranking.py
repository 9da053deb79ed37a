"""The figure that ranks a field: Elo, mean points, or a gauntlet's share against the field."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, hypot
from statistics import NormalDist
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from referee._game.words import percent
from referee._ratings.table import SURE, Rating, Score, points_text

_TITLES = {"elo": "Elo", "points": "Score", "share": "Share won"}
_UNITS = {"elo": "Elo", "points": "points a game", "share": "percentage points"}


class Measure(Struct, frozen=True):
    """How the figure is named and written. `scoring` is the points for each place, if any."""

    kind: Literal["elo", "points", "share"] = "elo"
    scoring: Sequence[float] = ()

    @property
    def title(self) -> str:
        return _TITLES[self.kind]

    @property
    def unit(self) -> str:
        """What a difference between two figures is counted in."""
        return _UNITS[self.kind]

    @property
    def span(self) -> float:
        """How far the best possible figure is from the worst. Elo has no ends, and gives 2,000."""
        if self.kind == "points":
            return max(self.scoring) - min(self.scoring)
        return 1 if self.kind == "share" else 2000

    def text(self, figure: float) -> str:
        return percent(figure) if self.kind == "share" else self._number(figure)

    def phrase(self, figure: float) -> str:
        """The figure with its unit, for a sentence."""
        if self.kind == "share":
            return f"{percent(figure)} against the field"
        return f"{self.text(figure)} {self.unit}"

    def tick(self, figure: float) -> str:
        """A round figure on an axis."""
        return f"{100 * figure:g}%" if self.kind == "share" else f"{figure:g}"

    def interval(self, figure: Score) -> str:
        if self.kind == "share":
            return percent_range(figure.low, figure.high)
        return f"{self.text(figure.low)} to {self.text(figure.high)}"

    def change(self, before: float, after: float) -> str:
        """The signed difference between two figures as they are written."""
        gap = float(self._number(after)) - float(self._number(before))
        size = self._number(abs(gap) / 100 if self.kind == "share" else abs(gap))
        return f"{'+' if gap > 0 else '−' if gap < 0 else '±'}{size}"

    def _number(self, figure: float) -> str:
        if self.kind == "points":
            return points_text(figure, self.scoring)
        return f"{100 * figure if self.kind == 'share' else figure:.0f}"


def measure_of(scoring: Sequence[float], gauntlet: bool = False) -> Measure:
    if scoring:
        return Measure("points", scoring)
    return Measure("share" if gauntlet else "elo")


def figure_of(rating: Rating) -> Score:
    """The figure that ranks an entrant, with its interval."""
    if rating.score is None or rating.score_low is None or rating.score_high is None:
        return Score(rating.elo, rating.low, rating.high)
    return Score(rating.score, rating.score_low, rating.score_high)


def percent_range(low: float, high: float) -> str:
    """An interval of shares in whole percent, rounded outwards so that it holds its figure."""
    return f"{floor(round(100 * low, 6))} to {ceil(round(100 * high, 6))}"


def rank_challengers(ratings: Sequence[Rating], shares: Mapping[str, Score]) -> list[Rating]:
    """A gauntlet's challengers, best first. `shares` has each one's share against the field.

    That share becomes the rating's `score`, unless `scoring` has given it one.
    """
    scored = []
    for rating in (rating for rating in ratings if rating.name in shares):
        own = shares[rating.name] if rating.score is None else figure_of(rating)
        figures = {"score": own.score, "score_low": own.low, "score_high": own.high}
        scored.append(replace(rating, group=1, **figures))
    scored.sort(key=lambda rating: -figure_of(rating).score)
    return [
        replace(rating, better_than_next=below and chance_above(*map(figure_of, (rating, below))))
        for rating, below in zip(scored, [*scored[1:], None], strict=False)
    ]


def chance_above(upper: Score, lower: Score) -> float:
    """The chance that `upper` is really the greater, if the two were measured independently."""
    normal = NormalDist()
    error = hypot(upper.score - upper.low, lower.high - lower.score) / normal.inv_cdf(SURE)
    return round(normal.cdf((upper.score - lower.score) / max(error, 1e-9)), 4)
