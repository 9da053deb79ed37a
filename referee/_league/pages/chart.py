"""The geometry of a chart of figures over time. Both axes run from 0 to 100."""

from collections.abc import Iterable, Sequence
from math import ceil, floor
from statistics import quantiles

from referee._league.pages.history import Debut, Point
from referee._web.figures import round_step
from referee._web.ranking import Measure

_MOST_POINTS = 40  # on each line of the whole field
_MOST_LABELS = 6
_LABEL_WIDTH = 14  # of a version's, on a phone
_WIDEST_MARGIN = 0.2  # of the measure's span; a few games give intervals that flatten the line
_CROWD = 8  # entrants; fewer are readable on any scale


class Chart:
    """The updates on these `dates`, on an axis from about `low` to about `high`."""

    def __init__(self, dates: Sequence[str], measure: Measure, low: float, high: float) -> None:
        self.measure, self._updates = measure, len(dates)
        padding = max(measure.span / 400, (high - low) / 25)
        self.low, self._high = low - padding, high + padding
        step = round_step(self._high - self.low, 8)
        steps = range(ceil(self.low / step), floor(self._high / step) + 1)
        self.ticks = [n * step for n in steps]
        stride = max(1, ceil(len(dates) / _MOST_LABELS))
        self.labels = [(n, dates[n - 1]) for n in range(len(dates), 0, -stride)]

    def x(self, update: int) -> float:
        return round(100 * (update - 1) / max(1, self._updates - 1), 1)

    def y(self, figure: float) -> float:
        return round(100 * (self._high - figure) / (self._high - self.low), 1)

    def line(self, points: Sequence[Point]) -> str:
        """A lone point is given twice, and so is drawn as a dot."""
        drawn = points if len(points) > 1 else [*points, *points]
        return self._joined((point.update, point.figure.score) for point in drawn)

    def thinned(self, points: Sequence[Point]) -> list[Point]:
        return [points[n] for n in _evenly(len(points), _MOST_POINTS)]

    def band(self, points: Sequence[Point]) -> str:
        highs = [(point.update, point.figure.high) for point in points]
        return self._joined(highs + [(point.update, point.figure.low) for point in points[::-1]])

    def labelled(self, debuts: Iterable[Debut]) -> list[Debut]:
        """The versions that there is room to name, from the latest back."""
        named: list[Debut] = []
        for debut in sorted(debuts, key=lambda debut: -debut.first.update):
            x = self.x(debut.first.update)
            if not named or self.x(named[-1].first.update) - x >= _LABEL_WIDTH:
                named.append(debut)
        return named

    def _joined(self, points: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{self.x(update):g},{self.y(figure):g}" for update, figure in points)


def entrant_chart(dates: Sequence[str], measure: Measure, points: Sequence[Point]) -> Chart:
    figures, margin = [point.figure for point in points], _WIDEST_MARGIN * measure.span
    low = min((max(f.low, f.score - margin) for f in figures), default=0)
    high = max((min(f.high, f.score + margin) for f in figures), default=0)
    return Chart(dates, measure, low, high)


def field_chart(dates: Sequence[str], measure: Measure, lines: Sequence[Sequence[Point]]) -> Chart:
    """The chart of all the entrants.

    Low outliers, by Tukey's fence, are left off the scale: they would crush the rest.
    """
    figures = [point.figure.score for line in lines for point in line]
    if len(lines) >= _CROWD:
        lower, _, upper = quantiles(figures)
        figures = [figure for figure in figures if figure >= lower - 1.5 * (upper - lower)]
    return Chart(dates, measure, min(figures, default=0), max(figures, default=0))


def _evenly(size: int, most: int) -> list[int]:
    """Up to `most` places in `range(size)`, with the first and the last."""
    wanted = min(size, most)
    return [round(n * (size - 1) / max(1, wanted - 1)) for n in range(wanted)]
