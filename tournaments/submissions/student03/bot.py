"""A submission of several files, which is why it has a folder."""

import json
from pathlib import Path

from referee import LIAR, Bid, Call, View

DOUBT = json.loads(Path("doubt.json").read_text())  # by dice held


def act(view: View) -> Bid | Call:
    doubt = DOUBT[min(len(view.dice), len(DOUBT) - 1)]
    if view.bid and (not view.legal_bids or view.chance(view.bid) < doubt):
        return LIAR
    return max(view.legal_bids, key=view.chance)
