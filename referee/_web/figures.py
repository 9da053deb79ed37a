"""The geometry of a report's charts."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import ceil, floor

from msgspec import Struct

from referee._formats.format import Pairing, Standings
from referee._game.words import percent
from referee._ratings.table import Rating, is_tied
from referee._ratings.tally import Tally
from referee._runs.results import ranked

WIDEST_HEAT_MAP = 64
_PAIRINGS = 2000
_STEPS = (5, 10, 25, 50, 100, 200, 500, 1000, 2000, 5000)
_WIDEST_MARGIN = 1000  # Elo; a few games give intervals that would flatten every other
_STRAGGLING = 400  # Elo


class Board(Struct, frozen=True):
    """One group's leaderboard, on an Elo axis from its first tick to its last.

    `tied` are those whom the games cannot tell from the entrant in the next row.
    """

    rows: list[tuple[int, Rating]]
    ticks: range
    tied: set[str]

    def ties_of(self, row: int) -> list[str]:
        """The neighbours whom the games cannot tell from the entrant in this row."""
        names = [rating.name for _, rating in self.rows[max(0, row - 1) : row + 2]]
        pairs = [pair for pair in pairwise(names) if pair[0] in self.tied]
        return [name for pair in pairs for name in pair if name != self.rows[row][1].name]

    def at(self, elo: float) -> float:
        """How far along the axis, in percent."""
        share = (elo - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(100 * min(1, max(0, share)), 1)


class Cell(Struct, frozen=True):
    """`shade` runs from -5, always below the rival, to 5, always above."""

    percent: str
    shade: int
    games: int


def boards(ratings: Sequence[Rating]) -> list[Board]:
    groups = [list(rows) for _, rows in groupby(ranked(ratings), lambda row: row[1].group)]
    return [
        Board(rows, _ticks([r for _, r in rows]), {r.name for _, r in rows if is_tied(r)})
        for rows in groups
    ]


def heat_map(tally: Tally, names: Sequence[str]) -> list[list[Cell | None]]:
    """How often each name finished above each other. None where they never met."""
    return [[_cell(*tally.head_to_head(name, rival)) for rival in names] for name in names]


def last_rounds(standings: Standings | None) -> list[tuple[str, list[Pairing]]]:
    """A format's rounds: all of them, unless a long Swiss would swell the page."""
    rounds = list(standings.rounds.items()) if standings else []
    return rounds[-(_PAIRINGS // len(rounds[0][1])) :] if rounds else []


def _cell(score: float, games: int) -> Cell | None:
    if not games:
        return None
    return Cell(percent(score / games).removesuffix("%"), round(10 * score / games) - 5, games)


def _ticks(ratings: Sequence[Rating]) -> range:
    ratings = _without_stragglers(ratings)
    low = min(max(r.low, r.elo - _WIDEST_MARGIN) for r in ratings) - 1
    high = max(min(r.high, r.elo + _WIDEST_MARGIN) for r in ratings) + 1
    step = next((step for step in _STEPS if high - low <= 6 * step), _STEPS[-1])
    return range(floor(low / step) * step, ceil(high / step) * step + 1, step)


def _without_stragglers(ratings: Sequence[Rating]) -> Sequence[Rating]:
    """Less those so far behind that an axis with them on it would crush all the rest."""
    for place in range(max(3, len(ratings) // 2), len(ratings)):
        above = ratings[place - 1]
        if above.elo - ratings[place].elo > max(_STRAGGLING, (ratings[0].elo - above.elo) / 2):
            return ratings[:place]
    return ratings
