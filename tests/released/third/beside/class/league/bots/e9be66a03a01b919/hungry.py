from pathlib import Path

from referee import LIAR


def act(view):
    doubt = sum(float(Path(name).read_text()) for name in ("first.txt", "second.txt"))
    if view.bid and (not view.legal_bids or view.chance(view.bid) < doubt):
        return LIAR
    return max(view.legal_bids, key=view.chance)
