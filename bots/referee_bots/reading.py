"""Inference from bids to cups: a player tends to bid the faces that they hold."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from math import comb, fsum

from referee import Bid, View
from referee_bots.counting import backing, ones_are_wild

Spread = tuple[float, ...]  # the chance that 0, 1, 2... dice of a cup back a face


class Reading:
    """The chance of any bid, given this round's bids and how often each seat bluffs."""

    def __init__(self, view: View, bluff_rates: Sequence[float]) -> None:
        self._view = view
        self._bluff_rates = bluff_rates
        self._wild = ones_are_wild(view)
        self._seen = sum(view.shown, view.dice)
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
            if seat == view.seat:
                continue
            if (seat, face) in self._claims:
                claimants.append((held, self._bluff_rates[seat]))
            else:
                silent += held - len(view.shown[seat])
        hits = 2 if self._wild and face != 1 else 1
        return _table_tail(silent, tuple(claimants), view.rules.sides, hits)


def chance_of_bluff(backed: int, held: int, sides: int, hits: int, rate: float) -> float:
    """How likely it is that a bid was a bluff, once the bidder's cup is known."""
    bluff = rate * _rolled(held, sides, hits)[backed]
    return bluff / (bluff + (1 - rate) * _meant(held, sides, hits)[backed])


@lru_cache(maxsize=4096)
def _table_tail(
    silent: int, claimants: tuple[tuple[int, float], ...], sides: int, hits: int
) -> Spread:
    spread: Sequence[float] = _rolled(silent, sides, hits)
    for held, rate in claimants:
        rolled, meant = _rolled(held, sides, hits), _meant(held, sides, hits)
        joined = [0.0] * (len(spread) + held)
        for backed in range(held + 1):
            weight = rate * rolled[backed] + (1 - rate) * meant[backed]
            for others, chance in enumerate(spread):
                joined[backed + others] += weight * chance
        spread = joined
    return tuple(accumulate(reversed(spread)))[::-1]


@lru_cache(maxsize=1024)
def _rolled(held: int, sides: int, hits: int) -> Spread:
    """The spread of a cup about which nothing is known."""
    ways = (comb(held, k) * hits**k * (sides - hits) ** (held - k) for k in range(held + 1))
    return tuple(way / sides**held for way in ways)


@lru_cache(maxsize=1024)
def _meant(held: int, sides: int, hits: int) -> Spread:
    """The spread of a cup whose owner bid the face in earnest."""
    # The square of the holding is close to how often a face is the best in its cup.
    weights = [chance * k * k for k, chance in enumerate(_rolled(held, sides, hits))]
    total = fsum(weights)
    return tuple(weight / total for weight in weights)
