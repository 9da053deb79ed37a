"""Bringing a snapshot into line with the code that its bot was seen to load."""

import json
import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.files import digest_of
from referee._bots.kinds import relative
from referee._bots.scratch import in_scratch
from referee._bots.snapshot import Snapshot
from referee._text import excerpt, printable

_CODE = (".py", ".pyc", ".pyd", ".so", ".dll", ".dylib", ".zip")


class LoadLog:
    """The file in which a bot's processes note each file that they load, and its SHA-256."""

    def __init__(self, path: Path, original_of: Callable[[str], str]) -> None:
        self.path, self._original_of = path, original_of
        self._read = 0
        self._loaded: dict[tuple[str, str], None] = {}

    def loaded(self) -> list[tuple[str, str]]:
        """Each file that is no part of the snapshot's copy, with each hash that it has had."""
        lines: list[bytes] = []
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(self._read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._read += sum(map(len, lines))
        for line in dict.fromkeys(lines):
            with suppress(ValueError, TypeError):  # a bot can reach this file
                path, digest = map(str, json.loads(line))
                self._loaded[self._original_of(path), digest] = None
        return [(path, digest) for path, digest in self._loaded if path]


def can_join(snapshot: Snapshot, path: str) -> bool:
    """Whether this file can still be frozen with the bot, and lies near enough to belong to it."""
    near = Path(path).is_relative_to(Path(os.path.realpath(snapshot.root)).parent)
    return near and bool(snapshot.root) and in_scratch(snapshot.stored)


def with_outside(snapshot: Snapshot, loaded: list[tuple[str, str]], entrant: str) -> Snapshot:
    """The snapshot with these files on record. One that is not as recorded gets a warning."""
    outside, known = dict(snapshot.outside), snapshot.hashes
    for path, digest in loaded:
        name = _name_of(path, snapshot.home, known)
        if outside.setdefault(name, known.get(name, digest)) != digest:
            warnings.warn(
                f"{printable(entrant)}: {excerpt(name, 200)} has changed since it was recorded, "
                "and the new code has played; to have it frozen, put it in the bot's own folder",
                stacklevel=1,
            )
    return replace(snapshot, outside=outside)


def edits(snapshot: Snapshot) -> str:
    """Why the bot would not play as recorded; empty if no code outside its copy has changed."""
    code = {name: digest for name, digest in snapshot.outside.items() if name.endswith(_CODE)}
    edited = [
        n for n, digest in code.items() if digest_of(Path(snapshot.home, n)) not in ("", digest)
    ]
    if not edited:
        return ""
    return (
        f"{excerpt(', '.join(edited), 200)} has been edited since it was recorded, and is no part "
        "of the frozen copy; undo that, or enter the bot as it is now"
    )


def _name_of(path: str, home: str, known: Mapping[str, str]) -> str:
    name = relative(path, os.path.realpath(home))
    return name if name in known or not name.startswith("../") else Path(path).as_posix()
