"""The files that make up a bot."""

import ast
import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from referee._bots.fault import Cause, Fault
from referee._bots.scratch import is_link
from referee._errors import raise_if_machines
from referee._text import excerpt, size_text

MAX_FILES = 20_000
MAX_BYTES = 2**30
COPIES = "bots"  # the folder of a run that holds its entrants' files
_MAX_SOURCE = 2**20
_CLUTTER = {"__pycache__", ".git", ".venv", ".DS_Store", ".pytest_cache", ".ruff_cache"}


class Listing(Struct):
    """What lies under a bot's own paths. `passed_over` is there too, but is no part of the bot."""

    files: list[Path] = []
    folders: list[Path] = []
    links: list[Path] = []
    passed_over: list[Path] = []


def list_files(roots: Iterable[Path], private: Collection[str]) -> Listing:
    """Raises `Fault` for a bot that is past the limits."""
    found, size = Listing(), 0
    for root in roots:
        waiting = [root]
        while waiting:
            path = waiting.pop()
            if path != root and (path.name in _CLUTTER or str(path) in private or _is_run(path)):
                found.passed_over.append(path)
            elif path != root and is_link(path):
                found.links.append(path)
            elif path.is_dir():
                found.folders.append(path)
                # Files before folders, each by name.
                waiting += sorted(path.iterdir(), key=lambda p: (p.is_dir(), p.name), reverse=True)
            elif path.is_file():
                found.files.append(path)
                size += path.stat().st_size
            counts = len(found.files), len(found.folders), len(found.links)
            if size > MAX_BYTES or max(counts) > MAX_FILES:
                limit = f"{MAX_FILES:,} files and {size_text(MAX_BYTES)}"
                raise Fault(Cause.NO_BOT, f"it is larger than the limit of {limit}")
    return found


def digest_of(path: Path) -> str:
    """The file's SHA-256; empty if there is no such file to read."""
    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


@contextmanager
def blaming_entrant() -> Iterator[None]:
    """Turn an error that an entrant's files cause, such as too deep a folder, into its `Fault`."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise_if_machines(error)
        said = excerpt(f"{type(error).__name__}: {error}", 200)
        message = f"its files or command cannot be used ({said})"
        if isinstance(error, OSError) and error.filename:
            message = f"cannot use {excerpt(str(error.filename), 300)}: {error.strerror}"
        raise Fault(Cause.NO_BOT, message) from None


def with_imports(roots: Iterable[Path], folder: Path) -> list[Path]:
    """These files and packages, and the modules in `folder` that they import."""
    found = list(roots)
    for root in found:  # grows as it is read
        for source in root.rglob("*.py") if root.is_dir() else [root]:
            for name in _imported(source):
                candidates = (folder / f"{name}.py", folder / name)
                found += [path for path in candidates if path.exists() and path not in found]
    return found


def _is_run(path: Path) -> bool:
    """Whether this is an earlier run's folder, whose copies of rivals must not pass to this bot."""
    return os.path.isfile(path / "run.json") and os.path.isdir(path / COPIES)


def _imported(source: Path) -> list[str]:
    try:
        if source.stat().st_size > _MAX_SOURCE:
            return []
        nodes = list(ast.walk(ast.parse(source.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):  # start-up will say so
        return []
    names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    return [name.partition(".")[0] for name in names]
