"""`reader`: takes bids as evidence, and learns whose evidence to trust."""

from referee import CALZA, LIAR, Bid, Call, Round, View
from referee_bots.counting import calza_can_gain, cheapest_raises
from referee_bots.reading import Reading, Reputations

# The share of false raises that are taken to go uncalled.
_UNCALLED = 0.15


class Reader:
    """Infers its rivals' hands from their bids, and learns over a match how often each bluffs."""

    def __init__(self) -> None:
        self._reputations = Reputations()
        self._this_round: View | None = None

    def act(self, view: View) -> Bid | Call:
        reading = self._read(view)
        safety: dict[Bid | Call, float] = {}
        if view.bid is not None:
            safety[LIAR] = 1 - reading.chance(view.bid)
            if CALZA in view.legal_calls:
                safety[CALZA] = reading.chance_exact(view.bid)
        for bid in reversed(cheapest_raises(view.legal_bids)):
            safety[bid] = _UNCALLED + (1 - _UNCALLED) * reading.chance(bid)
        return max(safety, key=safety.__getitem__)

    def on_calza_offer(self, view: View) -> bool:
        assert view.bid is not None
        return calza_can_gain(view) and self._read(view).chance_exact(view.bid) > 0.5

    def on_round_end(self, round: Round) -> None:
        if self._this_round is not None:
            self._reputations.learn(round, self._this_round)
        self._this_round = None

    def _read(self, view: View) -> Reading:
        self._this_round = view
        return Reading(view, self._reputations.rates(view))
