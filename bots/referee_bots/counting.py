"""What any player works out at the table: what a hand backs, and which raises are cheapest."""

from collections.abc import Iterable

from referee import Bid, View

# By the identity of the legal bids, which views share and which are slow to hash. An entry holds on
# to them, so that their id is not used again.
_CHEAPEST: dict[int, tuple[tuple[Bid, ...], tuple[Bid, ...]]] = {}


def ones_are_wild(view: View) -> bool:
    """Whether 1s count towards a bid on another face this round."""
    return view.ones_wild


def backing(dice: tuple[int, ...], face: int, wild: bool) -> int:
    """How many of these dice count towards a bid on `face`."""
    return dice.count(face) + dice.count(1) if wild and face != 1 else dice.count(face)


def cheapest_raises(legal_bids: tuple[Bid, ...]) -> tuple[Bid, ...]:
    """The lowest legal bid on each face, lowest first."""
    if (known := _CHEAPEST.get(id(legal_bids))) is None:
        cheapest: dict[int, Bid] = {}
        for bid in legal_bids:
            cheapest.setdefault(bid.face, bid)
        if len(_CHEAPEST) >= 1024:
            _CHEAPEST.clear()
        known = _CHEAPEST[id(legal_bids)] = legal_bids, tuple(cheapest.values())
    return known[1]


def likeliest(view: View, bids: Iterable[Bid]) -> Bid:
    """The bid most likely to be true; of equals, the highest, which leaves rivals less room."""
    return max(reversed(tuple(bids)), key=view.chance)


def chance_exact(view: View, bid: Bid) -> float:
    """The chance that the count is exactly the quantity bid."""
    return view.chance(bid) - view.chance(Bid(bid.quantity + 1, bid.face))


def calza_can_gain(view: View) -> bool:
    """Whether a right calza would win back a die or a point, or put a die aside."""
    if view.rules.loss == "shed":
        return True
    if view.rules.points:
        return view.points[view.seat] > 0
    return view.counts[view.seat] < view.rules.dice


def probability(option: str, value: object) -> float:
    """The value of an option that must be a chance."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError(f"{option} must be a number from 0 to 1, not {value!r}")
    return value
