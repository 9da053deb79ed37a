"""A sound submission in one file."""

from referee import LIAR, Bid, Call, View


def act(view: View) -> Bid | Call:
    likely = [bid for bid in view.legal_bids if view.chance(bid) > 0.5]
    return view.rng.choice(likely) if likely else LIAR if view.bid else view.legal_bids[0]
