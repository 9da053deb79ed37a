"""Moodle: folders, or the starts of file names, like `First Last_NUMBER_assignsubmission_file`.

NUMBER is a participant's, and new for each assignment. A group has its own name and id there, and
the default group has no number. Older versions give each member a `Group-First Last_NUMBER_…`.
"""

import re
from collections import defaultdict
from pathlib import Path

from referee._league.intake.export import TYPED_IN, InRoster, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy

NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)


def read(paths: list[Path], in_roster: InRoster) -> list[Upload]:
    by_sender: defaultdict[tuple[str, str], list[tuple[re.Match[str], Path]]] = defaultdict(list)
    for path in paths:
        if parts := NAME.fullmatch(path.name):
            by_sender[tidy(parts["name"]), parts["number"] or ""].append((parts, path))
    return [_upload(*sender, found) for sender, found in by_sender.items()]


def _upload(name: str, number: str, found: list[tuple[re.Match[str], Path]]) -> Upload:
    files = {parts["file"]: path for parts, path in found if parts["kind"] == "file"}
    name = "" if name == "Participant" else name  # marked blind
    author = Author(name, (Id.of("moodle", number),))
    return Upload(
        sender=Sender((author,), name) if number else Sender((), name, is_team=True),
        paths=(*(path for _, path in found if path not in files.values()), *files.values()),
        folder=files.get(""),
        files={} if "" in files else files,
        problem="" if files else TYPED_IN,
    )
