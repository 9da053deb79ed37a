"""Counting dice, seen and unseen."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from math import comb

from referee._game.actions import Bid
from referee._game.records import Cup


def count(cups: Iterable[Cup], face: int, wild: bool) -> int:
    """How many of these dice count towards a bid on `face`."""
    found = 0
    for cup in cups:
        found += cup.count(face) + cup.count(1) if wild and face != 1 else cup.count(face)
    return found


def chance(bid: Bid, seen: Cup, unseen: int, sides: int, wild: bool) -> float:
    """The chance that `bid` is true, given the dice `seen` and how many are not."""
    face = bid.face
    if not 1 <= face <= sides:
        return 0.0
    if wild and face != 1:
        return at_least(bid.quantity - seen.count(face) - seen.count(1), unseen, sides, 2)
    return at_least(bid.quantity - seen.count(face), unseen, sides, 1)


def at_least(needed: int, unseen: int, sides: int, hits: int) -> float:
    """The chance that `needed` or more of `unseen` dice land on one of `hits` given sides."""
    if needed <= 0:
        return 1.0
    return _tail(unseen, sides, hits)[needed] if needed <= unseen else 0.0


@cache
def _tail(unseen: int, sides: int, hits: int) -> list[float]:
    # Integers, divided once: float sums differ between Python versions, enough to flip a tie.
    ways = (
        comb(unseen, k) * hits**k * (sides - hits) ** (unseen - k) for k in range(unseen, -1, -1)
    )
    return [total / sides**unseen for total in accumulate(ways)][::-1]
