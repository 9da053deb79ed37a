from pathlib import Path

from referee import LIAR


def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < float(Path("doubt.txt").read_text())):
        return LIAR
    return max(view.legal_bids, key=view.chance)
