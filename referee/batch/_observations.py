"""`_encoding.observe` for many games at once."""

import numpy as np
from numpy.typing import NDArray

from referee._encoding import Layout
from referee.batch._lookups import Bools, Ints, Small, rows_of
from referee.batch._scoreboards import Scoreboards

# A bid is one number: its table, then 4 bits for its seat and 11 for its action.
_SEAT, _TABLE = 11, 15
_BLOCK = 640  # tables whose observations are written together, while they are in the cache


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
        own = rows_of(cups / dice)
        # Where no bid stands, this is a 0 in the empty history.
        places, stands = self._before_standing + standing, (standing > 0).astype(np.float32)

        seen = np.empty((len(seat), at.size), np.float32)
        flat, raw, hands = seen.reshape(-1), seen.view(np.uint8), rows_of(seen[:, : at.shown])
        for start in range(0, len(seat), _BLOCK):
            block = slice(start, start + _BLOCK)
            raw[block], hands[block], flat[places[block]] = 0, own[block], stands[block]
            for column in range(at.seats):
                seen[block, at.counts + column] = counts[column, block]
        flat[ones] = 1
        if rules.show:
            seen[:, at.shown : at.counts] = shown.take(rows.T, axis=0).reshape(len(seat), -1) / dice
        if rules.points:
            seen[:, at.points : at.palifico] = scores.points.take(rows).T / rules.points
        if rules.palifico:
            seen[:, at.palifico] = scores.palifico
        if rules.ones == "until_bid":
            seen[:, at.wild] = wild
        return seen
