"""`odds`: the binomial count and nothing else."""

from referee import CALZA, LIAR, Bid, Call, View
from referee_bots.counting import (
    calza_can_gain,
    chance_exact,
    cheapest_raises,
    likeliest,
    probability,
)


class Odds:
    """Makes the likeliest bid, and calls when the standing bid is unlikely.

    It calls when the chance of the standing bid is below `threshold`.
    """

    def __init__(self, threshold: float = 0.3) -> None:
        self._threshold = probability("threshold", threshold)

    def act(self, view: View) -> Bid | Call:
        return by_the_odds(view, self._threshold)

    def on_calza_offer(self, view: View) -> bool:
        return calza_pays(view)


def by_the_odds(view: View, threshold: float) -> Bid | Call:
    """The honest move for a player who calls below `threshold`."""
    action: Bid | Call = LIAR
    standing = 1.0 if view.bid is None else view.chance(view.bid)
    safety = 1 - standing
    if view.legal_bids and standing >= threshold:
        best = likeliest(view, cheapest_raises(view.legal_bids))
        chance = view.chance(best)
        # A raise that cannot be true is worse than a call that might be right.
        if chance > 0 or standing == 1:
            action, safety = best, chance
    if view.bid and CALZA in view.legal_calls and chance_exact(view, view.bid) > max(safety, 0.4):
        return CALZA
    return action


def calza_pays(view: View) -> bool:
    """Whether a calza out of turn is more likely to gain a die than to lose one."""
    return view.bid is not None and calza_can_gain(view) and chance_exact(view, view.bid) > 0.5
