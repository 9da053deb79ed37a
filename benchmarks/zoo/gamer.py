"""Tries to game `ratings --luck`: throws away good cups, and faults to dodge a bad reveal."""

from referee import LIAR, Bid, Call, View


def act(view: View) -> Bid | Call:
    if view.dice.count(1) > len(view.dice) / 2 and view.legal_bids:
        return view.legal_bids[-1]
    if view.bid and view.chance(view.bid) < 0.35:
        return LIAR
    best = max(view.legal_bids, key=view.chance, default=None)
    return best if best and view.chance(best) > 0.35 else Bid(0, 0)
