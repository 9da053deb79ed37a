"""The smallest useful bot: call a doubtful bid, and otherwise make the likeliest one."""

from referee import LIAR, Bid, Call, View


def act(view: View) -> Bid | Call:
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
        return LIAR
    return max(view.legal_bids, key=view.chance)
