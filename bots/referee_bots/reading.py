"""Inference from bids to cups: a player tends to bid the faces that they hold."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import comb, fsum

from referee import Bid, Round, View
from referee_bots.counting import backing, ones_are_wild

Spread = tuple[float, ...]  # the chance that 0, 1, 2... dice of a cup back a face

# A stranger is treated as if it had already bluffed in one of four bids.
_PRIOR_BLUFFS = 1.0
_PRIOR_BIDS = 4


class Reputations:
    """How often each seat's bids have turned out to have nothing to do with its cup."""

    def __init__(self) -> None:
        self._bluffs: dict[int, float] = {}
        self._bids: dict[int, int] = {}

    def rate(self, seat: int) -> float:
        return self._bluffs.get(seat, _PRIOR_BLUFFS) / self._bids.get(seat, _PRIOR_BIDS)

    def rates(self, view: View) -> list[float]:
        return [self.rate(seat) for seat in range(len(view.counts))]

    def learn(self, round: Round, view: View) -> None:
        """Judge a round's bids. Only a `view` from that round says whether 1s were wild in it."""
        if round.count is None or view.rules.show:
            return
        wild, sides = ones_are_wild(view), view.rules.sides
        for seat, face in dict.fromkeys((m.seat, m.bid.face) for m in round.moves if m.bid):
            cup, rate = round.dice[seat], self.rate(seat)
            hits, backed = 2 if wild and face != 1 else 1, backing(cup, face, wild)
            bluffed = rate * rolled_spread(len(cup), sides, hits)[backed]
            meant = (1 - rate) * meant_spread(len(cup), sides, hits)[backed]
            self._bluffs[seat] = self._bluffs.get(seat, _PRIOR_BLUFFS) + bluffed / (bluffed + meant)
            self._bids[seat] = self._bids.get(seat, _PRIOR_BIDS) + 1


class Reading:
    """The chance of any bid, given this round's bids and how often each seat bluffs.

    An `onlooker` does not know the seat's own cup, and so sees a bid much as its rivals do.
    """

    def __init__(self, view: View, bluff_rates: Sequence[float], onlooker: bool = False) -> None:
        self._view = view
        self._bluff_rates = bluff_rates
        self._wild = ones_are_wild(view)
        self._known_seat = None if onlooker else view.seat
        self._seen = sum(view.shown, () if onlooker else view.dice)
        self._tails: dict[int, Spread] = {}
        # A show rerolls the cup, so bids then say nothing about the dice still hidden.
        self._claims = set() if view.rules.show else {(m.seat, m.face) for m in view.moves}

    def chance(self, bid: Bid) -> float:
        """The chance that `bid` is true."""
        if bid.face not in self._tails:
            self._tails[bid.face] = self._tail(bid.face)
        tail = self._tails[bid.face]
        needed = bid.quantity - backing(self._seen, bid.face, self._wild)
        return 1.0 if needed <= 0 else tail[needed] if needed < len(tail) else 0.0

    def chance_exact(self, bid: Bid) -> float:
        """The chance that the count is exactly the quantity bid."""
        return self.chance(bid) - self.chance(Bid(bid.quantity + 1, bid.face))

    def _tail(self, face: int) -> Spread:
        view = self._view
        silent, claimants = 0, []
        for seat, held in enumerate(view.counts):
            if seat == self._known_seat:
                continue
            if (seat, face) in self._claims:
                claimants.append((held, self._bluff_rates[seat]))
            else:
                silent += held - len(view.shown[seat])
        hits = 2 if self._wild and face != 1 else 1
        return _table_tail(silent, tuple(claimants), view.rules.sides, hits)


@lru_cache(maxsize=4096)
def _table_tail(
    silent: int, claimants: tuple[tuple[int, float], ...], sides: int, hits: int
) -> Spread:
    spread: Sequence[float] = rolled_spread(silent, sides, hits)
    for held, rate in claimants:
        rolled, meant = rolled_spread(held, sides, hits), meant_spread(held, sides, hits)
        joined = [0.0] * (len(spread) + held)
        for backed in range(held + 1):
            weight = rate * rolled[backed] + (1 - rate) * meant[backed]
            for others, chance in enumerate(spread):
                joined[backed + others] += weight * chance
        spread = joined
    return tuple(accumulate(reversed(spread)))[::-1]


@lru_cache(maxsize=1024)
def rolled_spread(held: int, sides: int, hits: int) -> Spread:
    """The spread of a cup about which nothing is known."""
    ways = (comb(held, k) * hits**k * (sides - hits) ** (held - k) for k in range(held + 1))
    return tuple(way / sides**held for way in ways)


@lru_cache(maxsize=1024)
def meant_spread(held: int, sides: int, hits: int) -> Spread:
    """The spread of a cup whose owner bid the face in earnest."""
    # The square of the holding is close to how often a face is the best in its cup.
    weights = [chance * k * k for k, chance in enumerate(rolled_spread(held, sides, hits))]
    total = fsum(weights)
    return tuple(weight / total for weight in weights)
