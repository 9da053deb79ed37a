from referee import LIAR


def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.5):
        return LIAR
    return max(view.legal_bids, key=view.chance)
