"""A program that speaks the protocol itself, and knows nothing of the referee package.

It raises on the face that it holds most of, until the bid passes a third of the dice.
"""

import json
import sys
from typing import Any


def act(view: dict[str, Any]) -> dict[str, Any]:
    lowest = view["legal"]["min_quantity"]
    raises = [(quantity, face) for face, quantity in enumerate(lowest, 1) if quantity is not None]
    if not raises or (view["bid"] and view["bid"]["quantity"] > sum(view["counts"]) / 3):
        return {"type": "liar"}
    quantity, face = min(raises, key=lambda bid: bid[0] - view["dice"].count(bid[1]))
    note = f"holding {view['dice'].count(face)} of them"
    return {"type": "bid", "quantity": quantity, "face": face, "note": note}


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"type": "ready"}), flush=True)
    elif message["type"] == "act":
        print(json.dumps({"id": message["id"], **act(message["view"])}), flush=True)
