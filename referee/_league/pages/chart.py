"""The geometry of a chart of ratings over time. Both axes run from 0 to 100."""

from collections.abc import Iterable, Sequence
from math import ceil, floor
from statistics import quantiles

from referee._league.pages.history import Debut, Point
from referee._league.state import Ranking
from referee._web.figures import round_step

_MOST_POINTS = 40  # on each line of the whole field
_MOST_LABELS = 6
_LABEL_WIDTH = 14  # of a version's, on a phone
_WIDEST_MARGIN = 400  # Elo; a few games give an interval that would flatten the line
_CROWD = 8  # entrants; fewer are readable on any scale


class Chart:
    """The updates so far, on an Elo axis from about `low` to about `high`."""

    def __init__(self, history: Sequence[Ranking], low: float, high: float) -> None:
        self._updates = len(history)
        padding = max(1, (high - low) / 25)
        self.low, self._high = low - padding, high + padding
        step = ceil(round_step(self._high - self.low, 8))
        self.ticks = range(ceil(self.low / step) * step, floor(self._high) + 1, step)
        stride = max(1, ceil(len(history) / _MOST_LABELS))
        self.labels = [(n, history[n - 1].date) for n in range(len(history), 0, -stride)]

    def x(self, update: int) -> float:
        return round(100 * (update - 1) / max(1, self._updates - 1), 1)

    def y(self, elo: float) -> float:
        return round(100 * (self._high - elo) / (self._high - self.low), 1)

    def line(self, points: Sequence[Point]) -> str:
        """A lone point is given twice, and so is drawn as a dot."""
        drawn = points if len(points) > 1 else [*points, *points]
        return self._joined((point.update, point.place.elo) for point in drawn)

    def thinned(self, points: Sequence[Point]) -> list[Point]:
        return [points[n] for n in _evenly(len(points), _MOST_POINTS)]

    def band(self, points: Sequence[Point]) -> str:
        highs = [(point.update, point.place.high) for point in points]
        return self._joined(highs + [(point.update, point.place.low) for point in points[::-1]])

    def labelled(self, debuts: Iterable[Debut]) -> list[Debut]:
        """The versions that there is room to name, from the latest back."""
        named: list[Debut] = []
        for debut in sorted(debuts, key=lambda debut: -debut.first.update):
            x = self.x(debut.first.update)
            if not named or self.x(named[-1].first.update) - x >= _LABEL_WIDTH:
                named.append(debut)
        return named

    def _joined(self, points: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{self.x(update):g},{self.y(elo):g}" for update, elo in points)


def entrant_chart(history: Sequence[Ranking], points: Sequence[Point]) -> Chart:
    places = [point.place for point in points]
    low = min((max(p.low, p.elo - _WIDEST_MARGIN) for p in places), default=0)
    return Chart(
        history, low, max((min(p.high, p.elo + _WIDEST_MARGIN) for p in places), default=0)
    )


def field_chart(history: Sequence[Ranking]) -> Chart:
    """Low outliers, by Tukey's fence, are left off the scale: they would crush the rest."""
    elos = [place.elo for ranking in history for place in ranking.places.values()]
    if history and len(history[-1].places) >= _CROWD:
        lower, _, upper = quantiles(elos)
        elos = [elo for elo in elos if elo >= lower - 1.5 * (upper - lower)]
    return Chart(history, min(elos, default=0), max(elos, default=0))


def _evenly(size: int, most: int) -> list[int]:
    """Up to `most` places in `range(size)`, with the first and the last."""
    wanted = min(size, most)
    return [round(n * (size - 1) / max(1, wanted - 1)) for n in range(wanted)]
