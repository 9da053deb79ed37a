"""Bringing a snapshot into line with the code that its bot was seen to load."""

import json
import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.fault import Fault
from referee._bots.files import digest_of, list_files
from referee._bots.kinds import relative
from referee._bots.scratch import in_scratch
from referee._bots.snapshot import Snapshot
from referee._bots.working_copy import WorkingCopy
from referee._text import excerpt, printable

_CODE = (
    *(".py", ".pyc", ".pyd", ".so", ".dll", ".dylib", ".zip", ".jar", ".class", ".wasm"),
    *(".js", ".mjs", ".cjs", ".ts", ".rb", ".lua", ".pl", ".pm", ".php", ".sh", ".R", ".jl"),
)
_MOST_BEHIND_A_LINK = 500  # files; more than that is no folder of a bot's modules


class Loads:
    """The code that a bot has loaded from beyond its working copy.

    A Python bot's processes note each file in `log`. Of a program, only the links around its copy
    tell anything.
    """

    def __init__(self, log: Path, copy: WorkingCopy, is_program: bool) -> None:
        self.log, self._copy, self._is_program = log, copy, is_program
        self._read = 0
        self._told: set[tuple[str, str]] = set()

    def at_start_up(self) -> list[str]:
        if not self._is_program:
            return [path for path, _ in self._logged(0)[0]]
        paths = []
        for place in self._copy.followed():
            with suppress(Fault, OSError):
                files = [] if place.name == "node_modules" else list_files([place], ()).files
                if len(files) <= _MOST_BEHIND_A_LINK:
                    paths += [str(file) for file in files if file.name.endswith(_CODE)]
        return paths

    def news(self) -> list[tuple[str, str]]:
        """Each file, with its SHA-256, that no earlier call has given."""
        logged, self._read = self._logged(self._read)
        news = [each for each in dict.fromkeys(logged) if each not in self._told]
        self._told.update(news)
        return news

    def _logged(self, start: int) -> tuple[list[tuple[str, str]], int]:
        lines, logged = [], []
        with suppress(OSError), self.log.open("rb") as file:
            file.seek(start)
            lines = [line for line in file if line.endswith(b"\n")]
        for line in dict.fromkeys(lines):
            with suppress(ValueError, TypeError):  # a bot can reach this file
                path, digest = map(str, json.loads(line))
                if original := self._copy.original_of(path):
                    logged.append((original, digest))
        return logged, start + sum(map(len, lines))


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
