import csv
import json
import os
from pathlib import Path

import pytest
import yaml

from referee._bots.registry import Registry
from referee._jobs.tournament import Launch
from referee._league.config import read_league_config
from referee._league.update import update_league
from referee._progress import listening

BOT = """\
from referee import LIAR

def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < {doubt}):
        return LIAR
    return view.legal_bids[{step} % len(view.legal_bids)]
"""


class Season:
    """A league in the working directory, of short games between inline bots."""

    def __init__(self, write):
        self.write = write
        self.folder = Path("league")
        self.config = {"isolation": "none", "seed": 1, "games": 4, "rules": {"dice": 2}}
        self.config |= {"anchor": "odds", "bots": [{"folder": "in"}, "odds"]}
        os.mkdir("in")

    @staticmethod
    def code(n):
        return BOT.format(doubt=0.2 + n / 50, step=n)

    def hand_in(self, **bots):
        for name, code in bots.items():
            self.write(f"in/{name}.py", self.code(code) if isinstance(code, int) else code)

    def read(self, **changes):
        self.config |= changes
        path = self.write("league.yaml", yaml.safe_dump(self.config))
        return read_league_config(path, Registry())

    def update(self, progress=lambda done, expected: None, **changes):
        launch = Launch(folder=self.folder, workers=1)
        with listening(lambda done, expected, note: progress(done, expected)):
            return update_league(self.read(**changes), launch, Registry())

    def versions(self):
        rows = json.loads(self.text("ratings.json"))["ratings"]
        return {row["name"]: row["version"] for row in rows}

    def text(self, name):
        return (self.folder / name).read_text("utf-8-sig")

    def sheet(self, name="ratings.csv"):
        return list(csv.DictReader(self.text(name).splitlines()))

    def files(self, pattern="**/*"):
        paths = (p for p in self.folder.glob(pattern) if p.is_file() and p.name != ".lock")
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(autouse=True)
def few_baselines(request, monkeypatch):
    """Small bots often move alike, and asking the strong house bots for their moves is slow."""
    if not request.node.path.name.startswith("test_copies"):
        monkeypatch.setattr("referee._league.similarity.pairs._baselines", lambda *_: {})


@pytest.fixture
def season(write):
    return Season(write)
