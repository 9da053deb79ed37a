"""`_encoding.observe` for many games at once."""

import numpy as np
from numpy.typing import NDArray

from referee._encoding import Layout
from referee.batch._lookups import Bools, Ints, Small, rows_of
from referee.batch._scoreboards import Scoreboards

# A bid is one number: its table, then 4 bits for its seat and 11 for its action.
_SEAT, _TABLE = 11, 15


class Observer:
    """Keeps the bids of the rounds in play as a list, since few of those possible are made."""

    def __init__(self, at: Layout, tables: int) -> None:
        self._at, self._each = at, np.arange(tables)
        self._bids = np.zeros(0, np.intp)
        self._tables = self._each << _TABLE
        self._before_standing = self._each * at.size + at.standing - 1
        self._histories = self._each * at.size + at.history
        seats = np.arange(at.seats)
        # The rows of each seat's cups, as seen from each seat: itself first.
        self._in_order = (seats[:, None] + seats) % at.seats * tables
        bidder, action = np.divmod(np.arange(1 << _TABLE), 1 << _SEAT)
        self._places = (bidder - seats[:, None]) % at.seats * at.bids + action

    def hear(self, seat: Ints, action: Ints, bids: Bools, ends: Bools) -> None:
        """Add the actions that are `bids`, and forget the rounds that end."""
        earlier = self._bids.compress((~ends).take(self._bids >> _TABLE))
        self._bids = np.concatenate(
            [earlier, (self._tables + (seat << _SEAT) + action).compress(bids)]
        )

    def observe(
        self,
        seat: Ints,
        cups: Small,
        shown: Small,
        standing: Ints,
        wild: Bools,
        scores: Scoreboards,
    ) -> NDArray[np.float32]:
        at, rules = self._at, self._at.rules
        table = self._bids >> _TABLE
        ones = self._places.take(self._bids + ((seat << _TABLE) - self._tables).take(table))
        ones += self._histories.take(table)
        rows, dice = self._in_order.take(seat, axis=1) + self._each, np.float32(rules.dice)
        counts = scores.counts.take(rows).astype(np.float32) / dice
        own = cups / dice

        seen = np.zeros((len(seat), at.size), np.float32)  # late, since it empties the cache
        rows_of(seen[:, : at.shown])[:] = rows_of(own)
        for column, held in enumerate(counts, at.counts):
            seen[:, column] = held
        # Where no bid stands, this puts a 0 in the empty history.
        seen.reshape(-1)[self._before_standing + standing] = (standing > 0).astype(np.float32)
        seen.reshape(-1)[ones] = 1
        if rules.show:
            seen[:, at.shown : at.counts] = shown.take(rows.T, axis=0).reshape(len(seat), -1) / dice
        if rules.points:
            seen[:, at.points : at.palifico] = scores.points.take(rows).T / rules.points
        if rules.palifico:
            seen[:, at.palifico] = scores.palifico
        if rules.ones == "until_bid":
            seen[:, at.wild] = wild
        return seen
