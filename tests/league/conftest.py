import csv
import io
import json
import os
import zipfile
from pathlib import Path

import pytest
import yaml

from referee import update_league
from referee._league.state import read_league
from referee._progress import listening

BOT = """\
from referee import LIAR

def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < {doubt}):
        return LIAR
    return view.legal_bids[{step} % len(view.legal_bids)]
"""


def zipped(files, path=None):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 1, 2, 3, 4, 6)), content)
    if path:
        Path(path).write_bytes(data.getvalue())
    return data.getvalue()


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

    def save(self, **changes):
        self.config |= changes
        return self.write("league.yaml", yaml.safe_dump(self.config))

    def update(self, progress=lambda done, expected: None, **changes):
        with listening(lambda done, expected, note: progress(done, expected)):
            return update_league(self.save(**changes), out=self.folder, workers=1)

    def members(self):
        return read_league(self.folder).members

    def stored(self, name, version=0):
        """The files of one of an entrant's versions, or else of its last."""
        bot = json.loads(self.text(self.members()[name].versions[version - 1].bot))["bot"]
        return {file: self.text(f"bots/{bot['stored']}/{file}") for file in bot["files"]}

    def versions(self):
        rows = json.loads(self.text("ratings.json"))["ratings"]
        return {row["name"]: row["version"] for row in rows}

    def text(self, name):
        return (self.folder / name).read_text("utf-8-sig")

    def sheet(self, name="ratings.csv"):
        return list(csv.DictReader(self.text(name).splitlines()))

    def files(self, pattern="**/*"):
        working = ".lock", ".referee-written"
        paths = (p for p in self.folder.glob(pattern) if p.is_file() and p.name not in working)
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(autouse=True)
def few_baselines(request, monkeypatch):
    """Asking the strong house bots for their moves is slow.

    The stand-in is not empty, so that a command which later opens the league does not ask either.
    """
    if not request.node.path.name.startswith("test_copies"):
        unmatched = {"nobody": "no hash"}
        monkeypatch.setattr("referee._league.similarity.copies.baselines", lambda *_: unmatched)


@pytest.fixture
def season(write):
    return Season(write)
