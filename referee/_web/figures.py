"""The geometry of a report's charts."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import ceil, floor, log10

from msgspec import Struct

from referee._game.words import percent
from referee._ratings.table import Rating, is_tied
from referee._ratings.tally import Tally
from referee._runs.results import ranked
from referee._web.ranking import Measure, figure_of

WIDEST_HEAT_MAP = 64
_WIDEST_MARGIN = 1000  # Elo; a few games give intervals that would flatten every other
_STRAGGLING = 400  # Elo


class Board(Struct, frozen=True):
    """One group's leaderboard, on an axis of the figure that ranks it.

    `tied` are those whom the games cannot tell from the entrant in the next row.
    """

    rows: list[tuple[int, Rating]]
    ticks: list[float]
    tied: set[str]
    measure: Measure

    def ties_of(self, row: int) -> list[str]:
        """The neighbours whom the games cannot tell from the entrant in this row."""
        names = [rating.name for _, rating in self.rows[max(0, row - 1) : row + 2]]
        pairs = [pair for pair in pairwise(names) if pair[0] in self.tied]
        return [name for pair in pairs for name in pair if name != self.rows[row][1].name]

    def at(self, figure: float) -> float:
        """How far along the axis, in percent."""
        share = (figure - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(100 * min(1, max(0, share)), 1)


class Cell(Struct, frozen=True):
    """One cell of the heat map.

    `shade` runs from -5, always below the rival, to 5, always above.
    """

    percent: str
    shade: int
    games: int


def boards(ratings: Sequence[Rating], measure: Measure) -> list[Board]:
    groups = [list(rows) for _, rows in groupby(ranked(ratings), lambda row: row[1].group)]
    return [_board(rows, measure) for rows in groups]


def _board(rows: list[tuple[int, Rating]], measure: Measure) -> Board:
    ratings = [rating for _, rating in rows]
    return Board(rows, _ticks(ratings, measure), {r.name for r in ratings if is_tied(r)}, measure)


def heat_map(tally: Tally, names: Sequence[str]) -> list[list[Cell | None]]:
    """How often each name finished above each other. None where they never met."""
    return [[_cell(*tally.head_to_head(name, rival)) for rival in names] for name in names]


def _cell(score: float, games: int) -> Cell | None:
    if not games:
        return None
    return Cell(percent(score / games).removesuffix("%"), round(10 * score / games) - 5, games)


def round_step(span: float, most: int) -> float:
    """The least of 1, 2, 5, 10, 20… or 0.5, 0.2, 0.1… that covers `span` in `most` steps."""
    power = 10.0 ** floor(log10(span / most))
    return next(step * power for step in (1, 2, 5, 10) if span <= most * step * power)


def _ticks(ratings: Sequence[Rating], measure: Measure) -> list[float]:
    if measure.kind != "elo":
        scores = [*map(figure_of, ratings)]
        low, high = min(s.low for s in scores), max(s.high for s in scores)
        low = min(low, high - measure.span / 20)
    else:
        ratings = _without_stragglers(ratings)
        low = min(max(r.low, r.elo - _WIDEST_MARGIN) for r in ratings) - 3
        high = max(min(r.high, r.elo + _WIDEST_MARGIN) for r in ratings) + 3
    step = round_step(high - low, 6)
    return [n * step for n in range(floor(low / step), ceil(high / step) + 1)]


def _without_stragglers(ratings: Sequence[Rating]) -> Sequence[Rating]:
    """The same, less any so far behind that an axis with them on it would crush all the rest."""
    for place in range(max(3, len(ratings) // 2), len(ratings)):
        above = ratings[place - 1]
        if above.elo - ratings[place].elo > max(_STRAGGLING, (ratings[0].elo - above.elo) / 2):
            return ratings[:place]
    return ratings
