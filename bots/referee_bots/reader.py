"""`reader`: takes bids as evidence, and learns whose evidence to trust."""

from referee import CALZA, LIAR, Bid, Call, Round, View
from referee_bots.counting import backing, calza_can_gain, cheapest_raises, ones_are_wild
from referee_bots.reading import Reading, chance_of_bluff

# A stranger is treated as if it had already bluffed in one of four bids.
_PRIOR_BLUFFS = 1.0
_PRIOR_BIDS = 4
# The share of false raises that are taken to go uncalled.
_UNCALLED = 0.15


class Reader:
    """Infers its rivals' hands from their bids, and learns over a match how often each bluffs."""

    def __init__(self) -> None:
        self._bluffs: dict[int, float] = {}
        self._bids: dict[int, int] = {}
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
        # A round does not say whether 1s were wild in it; only a view from that round does.
        view, self._this_round = self._this_round, None
        if view is None or round.count is None or view.rules.show:
            return
        wild = ones_are_wild(view)
        for seat, face in dict.fromkeys((m.seat, m.bid.face) for m in round.moves if m.bid):
            cup = round.dice[seat]
            hits = 2 if wild and face != 1 else 1
            bluff = chance_of_bluff(
                backing(cup, face, wild), len(cup), view.rules.sides, hits, self.bluff_rate(seat)
            )
            self._bluffs[seat] = self._bluffs.get(seat, _PRIOR_BLUFFS) + bluff
            self._bids[seat] = self._bids.get(seat, _PRIOR_BIDS) + 1

    def bluff_rate(self, seat: int) -> float:
        """The share of this seat's bids that it believes to be unrelated to the seat's cup."""
        return self._bluffs.get(seat, _PRIOR_BLUFFS) / self._bids.get(seat, _PRIOR_BIDS)

    def _read(self, view: View) -> Reading:
        self._this_round = view
        return Reading(view, [self.bluff_rate(seat) for seat in range(len(view.counts))])
