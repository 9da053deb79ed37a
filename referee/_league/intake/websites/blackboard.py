"""Blackboard: files named `ASSIGNMENT_USER_attempt_2026-01-02-03-04-05_bot.py`.

Each attempt has a receipt, `…-05.txt`, with its author's name and its files' own names. USER is a
login or a group's name. "attempt" and the receipt's labels are in the course's language.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from referee._league.intake.export import TYPED_IN, InRoster, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy
from referee._text import decoded

NAME = re.compile(
    r"(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
_MAX_RECEIPT = 2**20


class _Receipt(NamedTuple):
    name: str = ""
    login: str = ""
    files: tuple[tuple[str, str], ...] = ()  # each one's own name, and its name in the export


def read(paths: list[Path], in_roster: InRoster) -> list[Upload]:
    attempts: defaultdict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    others = {}
    for path in filter(Path.is_file, paths):
        if parts := NAME.fullmatch(path.name):
            attempts[parts["who"], parts["time"]][parts["file"] or ""] = path
        else:
            others[path.name] = path
    uploads = []
    for (who, time), found in attempts.items():
        receipt = _receipt(found[""]) if "" in found else _Receipt()
        files = {name: path for name, path in found.items() if name}
        # A name that is long or not in ASCII is mangled, and only the receipt has the real one.
        for own, given in receipt.files:
            renamed = next((name for name, path in files.items() if path.name == given), "")
            if held := files.pop(renamed, None) or others.pop(given, None):
                files[own] = held
        sender = _sender(who, receipt)
        upload = Upload(
            sender=sender or _sender_without_receipt(who),
            paths=(*([found[""]] if "" in found else []), *files.values()),
            files=files,
            serial=int(time.replace("-", "")),
            problem="" if files else TYPED_IN,
            doubt="" if sender or who.count("_") == 1 else "it has no receipt to say whose it is",
        )
        uploads.append(upload)
    return uploads


def _sender(who: str, receipt: _Receipt) -> Sender | None:
    if receipt.login and who.endswith(f"_{receipt.login}"):
        return Sender((Author(receipt.name, (Id.of("login", receipt.login),), receipt.login),))
    if receipt.name and who.endswith(f"_{receipt.name}"):
        return Sender((), receipt.name, is_team=True)
    return None


def _sender_without_receipt(who: str) -> Sender:
    user = tidy(who.rpartition("_")[2])
    return Sender((Author("", (Id.of("login", user),), user),), user)


def _receipt(path: Path) -> _Receipt:
    with path.open("rb") as file:
        lines = decoded(file.read(_MAX_RECEIPT)).strip().splitlines()
    values = [line.partition(":")[2].strip() for line in lines]
    if not values:
        return _Receipt()
    # The files are the indented lines at the end. What comes before them is the student's to write.
    start = max(n for n, line in enumerate(lines) if line[:1].strip())
    listed = [value for value in values[start + 1 :] if value]
    files = tuple(zip(listed[::2], listed[1::2], strict=False))
    person = re.fullmatch(r"(.*) \((.+)\)", values[0])
    return _Receipt(tidy(person[1]), person[2], files) if person else _Receipt(values[0], "", files)
