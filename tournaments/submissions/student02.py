"""A submission with an ordinary mistake: it crashes when no likely bid is left."""

from referee import LIAR, Bid, Call, View


def act(view: View) -> Bid | Call:
    if view.bid and view.chance(view.bid) < 0.15:
        return LIAR
    likely = [bid for bid in view.legal_bids if view.chance(bid) > 0.05]
    return max(likely, key=view.chance)
