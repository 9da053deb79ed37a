"""Small tournaments, and what the tests read from them."""

import json
from collections import Counter
from itertools import count
from pathlib import Path

from referee import read_games, run_tournament

GOOD_MOVE = "return view.legal_actions[0] if not view.bid else LIAR"


def bot(body=GOOD_MOVE, top=""):
    """The source of a bot whose `act` runs `body` and then, if it gets there, a legal move."""
    lines = "".join(f"    {line}\n" for line in [*body.splitlines(), GOOD_MOVE])
    return f"import os, sys, time\nfrom referee import *\n{top}\ndef act(view):\n{lines}"


def says(expression, top=""):
    return bot(f"return view.legal_actions[0], {expression}", top)


def program(on_act="pass", on_start="pass"):
    """The source of a protocol bot. `on_act` may change `reply`, or `continue` to send none."""
    return f"""
import json, os, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        reply = {{"type": "ready"}}
        {on_start}
    elif "view" in message:
        view = message["view"]
        reply = {{"id": message["id"], "type": "liar"}}
        if not view["bid"]:
            reply.update(type="bid", quantity=1, face=2)
        {on_act}
    else:
        continue
    print(json.dumps(reply), flush=True)
"""


def tournament(*bots, out=None, workers=1, resume=False, skip_broken=False, **config):
    """Run a short seeded tournament in the working directory."""
    config = {"seed": 2**100, "games": 4, "bots": list(bots)} | config
    out = out or next(f"run{n}" for n in count() if not Path(f"run{n}").exists())
    return run_tournament(config, out=out, workers=workers, resume=resume, skip_broken=skip_broken)


def log(run):
    return (run.folder / "games.jsonl").read_bytes()


def notes(run):
    return {note for game in read_games(run) for r in game.rounds for _, note in r.notes}


def record(run):
    return json.loads((run.folder / "run.json").read_text(encoding="utf-8"))


def rating(run, name):
    return next(rating for rating in run.ratings if rating.name == name)


def fault_kinds(run):
    games = read_games(run.folder)
    return Counter(m.kind for g in games for r in g.rounds for m in r.moves if m.kind)


def fault_reports(run):
    lines = (run.folder / "diagnostics" / "faults.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]
