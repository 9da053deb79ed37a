"""A program as written for the first release's protocol. It is never edited."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        assert message["protocol"] == 1 and message["seat"] < message["seats"]
        salt = (
            message["seed"]
            + message["games"]
            + message["rules"]["dice"]
            + message["options"]["salt"]
        )
        reply = {"type": "ready", "handles": ["calza_offer", "show", "round_end"]}
    elif message["type"] == "round_end":
        ended = message["round"]
        salt += (ended["count"] or 0) + sum(ended["change"]) + len(ended["dice"] + ended["moves"])
        continue
    else:
        view = message["view"]
        legal = view["legal"]
        pick = salt + view["seed"] + view["game"] + view["round"] + view["palifico"]
        pick += sum(view["counts"] + view["points"] + view["shown"][view["seat"]])
        pick += sum(move["seat"] + move.get("quantity", 0) for move in view["moves"])
        spans = zip(legal["min_quantity"], legal["max_quantity"], strict=True)
        moves = [{"type": call} for call in legal["calls"]] + [
            {"type": "bid", "quantity": min(low + pick % 2, high), "face": face}
            for face, (low, high) in enumerate(spans, 1)
            if low
        ]
        if message["type"] == "show":
            moves = [{"type": "show", "face": die} for die in view["dice"]]
        elif message["type"] == "calza_offer":
            moves += [{"type": "pass"}] * 6
        reply = {"id": message["id"], **moves[pick % len(moves)]}
        if pick % 61 == 0 and view["bid"]:
            reply = {"id": message["id"], "type": "a fault, so that the logs have some"}
    print(json.dumps(reply), flush=True)
