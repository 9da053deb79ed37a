"""`bluffer`: counts like `odds`, but its bids cannot be taken at their word."""

from referee import Bid, Call, View
from referee_bots.counting import cheapest_raises, probability
from referee_bots.odds import by_the_odds, calza_pays

# The chance below which it calls, with a full cup and with an empty one.
_FULL_THRESHOLD = 0.2
_EMPTY_THRESHOLD = 0.35


class Bluffer:
    """Counts, bluffs about one time in seven, and calls more readily as its dice go.

    `bluff` is the share of its bids made on another face than the one that its cup favours.
    """

    def __init__(self, bluff: float = 1 / 7) -> None:
        self._bluff = probability("bluff", bluff)

    def act(self, view: View) -> Bid | Call:
        left = view.counts[view.seat] / view.rules.dice
        honest = by_the_odds(view, _EMPTY_THRESHOLD + (_FULL_THRESHOLD - _EMPTY_THRESHOLD) * left)
        if isinstance(honest, Bid) and view.rng.random() < self._bluff:
            bluffs = [
                bid
                for bid in cheapest_raises(view.legal_bids)
                if bid.face != honest.face and view.chance(bid) > 0
            ]
            if bluffs:
                return view.rng.choice(bluffs)
        return honest

    def on_calza_offer(self, view: View) -> bool:
        return calza_pays(view)
