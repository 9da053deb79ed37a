"""The value of a round, by counterfactual regret minimisation over every history of bids.

The method is Brown and Sandholm's discounted CFR. It stops when best responses to its two
strategies pin the value down, so the answer never rests on a count of iterations.
"""

from collections.abc import Callable
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from referee._errors import RefereeError
from referee._game.actions import Bid
from referee._game.records import Cup
from referee._jobs.solver.duel import Duel

MAX_POSITIONS = 4_000_000
TOLERANCE = 1e-4
_STEPS_PER_CHECK = 25

# By hand, then by history. Single precision, since the time goes on moving these through memory.
Grid = NDArray[np.float32]
Columns = slice | NDArray[np.intp]


class Solution(Struct, frozen=True):
    """The true value to the opener is within `margin` of `value`."""

    value: float
    margin: float
    openings: dict[Cup, dict[Bid, float]]  # how often the opener makes each first bid, by hand


def solve(duel: Duel, progress: Callable[[float], object] = lambda margin: None) -> Solution:
    """Solve the round to within `TOLERANCE`, passing `progress` the margin as it shrinks."""
    if (positions := duel.count_positions()) > MAX_POSITIONS:
        size = f"{positions:,}" if positions < 10**12 else f"{positions:.0e}"
        raise RefereeError(
            f"this round is too large to solve: it has {size} positions, and the limit is "
            f"{MAX_POSITIONS:,}; use fewer dice or sides"
        )
    turns = _lay_out(duel)
    opener, second = _Player(duel, 0, turns), _Player(duel, 1, turns)
    low, high = -inf, inf
    steps = count(1)
    while (high - low) / 2 > TOLERANCE:
        for _, step in zip(range(_STEPS_PER_CHECK), steps, strict=False):
            opener.learn(second.plan, step)
            second.learn(opener.plan, step)
        # The bounds wobble as they close, so keep the best of each.
        high = min(high, opener.best_value(second.average))
        if (guaranteed := -second.best_value(opener.average)) >= low:
            low, openings = guaranteed, _openings(duel, opener, turns)
        progress((high - low) / 2)
    return Solution((high + low) / 2, abs(high - low) / 2, openings)


class _BidHistories(NamedTuple):
    """Where one bid comes in the list of histories that leave a seat on turn."""

    facing: slice  # the histories that end with the bid
    before: Columns  # those that it may follow, in the order of the rival's `facing`


def _lay_out(duel: Duel) -> list[list[_BidHistories]]:
    """Number each seat's histories by their last bid, so that the work for a bid is one slice."""
    ending: list[dict[int, NDArray[np.intp]]] = [{}, {}]
    sizes = [1, 0]  # the opener's first history is the empty one
    turns: list[list[_BidHistories]] = [[], []]
    for bid in range(len(duel.bids)):
        before = [
            np.concatenate(
                [np.arange(int(seat == 0 and bid in duel.raises(())))]
                + [columns for last, columns in ending[seat].items() if bid in duel.raises((last,))]
            )
            for seat in (0, 1)
        ]
        for seat in (0, 1):
            start = sizes[seat]
            sizes[seat] += len(before[1 - seat])
            ending[seat][bid] = np.arange(start, sizes[seat])
            turns[seat].append(_BidHistories(slice(start, sizes[seat]), _sliced(before[seat])))
    return turns


def _sliced(columns: NDArray[np.intp]) -> Columns:
    if len(columns) and columns[-1] - columns[0] + 1 == len(columns):
        return slice(columns[0], columns[-1] + 1)
    return columns


class _Player:
    """One seat's strategy. A table has a column for each move that the seat could ever make.

    The calls come first, one for each history that leaves this seat on turn. Then come the bids,
    one for each history that leaves the rival on turn. So that the empty history needs no special
    case, the opener may "call" there, at a price that it never pays.
    """

    def __init__(self, duel: Duel, seat: int, turns: list[list[_BidHistories]]) -> None:
        self._seat = seat
        self._chances = duel.chances[seat]
        self._calls = turns[seat][-1].facing.stop
        called = duel.called[seat].astype(np.float32)
        self._bids = list(zip(called, turns[seat], turns[1 - seat], strict=True))
        shape = (len(duel.hands[seat]), self._calls + turns[1 - seat][-1].facing.stop)
        self._regret: Grid = np.zeros(shape, np.float32)
        self._policy = np.zeros_like(self._regret)  # the chance of a move, once in its position
        self.plan = np.zeros_like(self._regret)  # and of making all of this seat's moves up to it
        self.average = np.zeros_like(self._regret)
        self._worth = np.zeros_like(self._regret)
        self._follow_regrets()

    def halves(self, table: Grid) -> tuple[Grid, Grid]:
        """A table's calls and bids."""
        return table[:, : self._calls], table[:, self._calls :]

    def learn(self, rival: Grid, step: int) -> None:
        """Move towards what would have done better against the rival's plan."""
        calls, bids = self._payoffs(rival)
        call_policy, bid_policy = self.halves(self._policy)
        values = call_policy * calls
        for _, mine, theirs in reversed(self._bids):
            bids[:, theirs.before] += values[:, mine.facing]
            values[:, mine.before] += bid_policy[:, theirs.facing] * bids[:, theirs.facing]
        calls -= values
        for _, mine, theirs in self._bids:
            bids[:, theirs.facing] -= values[:, mine.before]

        # Halve the negative regrets, and discount the positive ones less as time goes on.
        positive = np.maximum(self._regret, 0, out=self._policy)
        positive *= 0.5 - 1 / (step**1.5 + 1)
        self._regret *= 0.5
        self._regret += positive
        self._regret += self._worth
        self._follow_regrets()

        shift = np.subtract(self.plan, self.average, out=self._worth)
        shift *= 5 / (step + 4)  # weights the plans by about step ** 4
        self.average += shift

    def best_value(self, rival: Grid) -> float:
        """The most that this seat can win against the rival's plan."""
        values, bids = self._payoffs(rival)
        for _, mine, theirs in reversed(self._bids):
            bids[:, theirs.before] += values[:, mine.facing]
            values[:, mine.before] = np.maximum(values[:, mine.before], bids[:, theirs.facing])
        return float((bids if self._seat else values)[:, 0].sum())

    def _payoffs(self, rival: Grid) -> tuple[Grid, Grid]:
        """What each call wins, and what each bid wins in the rounds where the rival calls it."""
        their_calls, their_bids = rival[:, : -self._calls], rival[:, -self._calls :]
        calls, bids = self.halves(self._worth)
        if self._seat:
            bids[:, 0] = 0
        else:
            calls[:, 0] = -2 * self._chances
        for called, mine, theirs in self._bids:
            np.matmul(-called, their_bids[:, mine.facing], out=calls[:, mine.facing])
            np.matmul(called, their_calls[:, theirs.facing], out=bids[:, theirs.facing])
        return calls, bids

    def _follow_regrets(self) -> None:
        calls, bids = self.halves(np.maximum(self._regret, 0, out=self._policy))
        calls += 1e-20  # with nothing to regret, call
        totals = calls.copy()
        for _, mine, theirs in self._bids:
            totals[:, mine.before] += bids[:, theirs.facing]
        calls /= totals
        reach, bid_plan = self.halves(self.plan)
        (bid_plan if self._seat else reach)[:, 0] = 1
        for _, mine, theirs in self._bids:
            reach[:, mine.facing] = bid_plan[:, theirs.before]
            bids[:, theirs.facing] /= totals[:, mine.before]
            np.multiply(
                bids[:, theirs.facing], reach[:, mine.before], out=bid_plan[:, theirs.facing]
            )
        reach *= calls


def _openings(
    duel: Duel, opener: _Player, turns: list[list[_BidHistories]]
) -> dict[Cup, dict[Bid, float]]:
    _, bids = opener.halves(opener.average)
    return {
        hand: {duel.bids[bid]: float(row[turns[1][bid].facing.start]) for bid in duel.raises(())}
        for hand, row in zip(duel.hands[0], bids, strict=True)
    }
