"""The files that make up a bot."""

import ast
import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from msgspec import Struct

from referee._bots.fault import Cause, Fault
from referee._bots.kinds import Bot, relative
from referee._bots.scratch import in_scratch, is_link
from referee._errors import raise_if_machines
from referee._text import excerpt, size_text

MAX_FILES = 20_000
MAX_BYTES = 2**30
_MAX_PATH = 512  # bytes within a bot, so that its copy fits under any run folder
COPIES = "bots"  # the folder of a run that holds its entrants' files
_MAX_SOURCE = 2**20
_CLUTTER = {"__pycache__", ".git", ".venv", ".DS_Store", ".pytest_cache", ".ruff_cache"}


class Listing(Struct):
    """What lies under a bot's own paths."""

    files: list[Path] = []
    folders: list[Path] = []
    links: list[Path] = []


def list_files(roots: Iterable[Path], private: Collection[str], follow: bool = False) -> Listing:
    """Everything under these paths but clutter, run folders and what is `private`.

    With `follow`, a link that leads out of its root counts as what it leads to. Raises `Fault` for
    a bot that is past the limits.
    """
    found, size, seen = Listing(), 0, set()
    for root in roots:
        waiting = [root]
        while waiting:
            if (path := waiting.pop()) in seen:
                continue
            if path != root and (path.name in _CLUTTER or str(path) in private or _is_run(path)):
                continue
            seen.add(path)
            if len(os.fsencode(path)) - len(os.fsencode(root)) > _MAX_PATH:
                raise Fault(Cause.NO_BOT, f"it has a path past the limit of {_MAX_PATH} bytes")
            if path != root and is_link(path) and not (follow and _leads_out(path, root, private)):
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


def _leads_out(link: Path, root: Path, private: Collection[str]) -> bool:
    """Whether a link would not work within the copy, and leads to something that can be copied."""
    target = Path(os.path.realpath(link))
    works = target.is_relative_to(os.path.realpath(root)) and not link.readlink().is_absolute()
    loops = Path(os.path.realpath(link.parent)).is_relative_to(target)
    return target.exists() and not (works or loops or str(target) in private)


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
def blaming_entrant(bot: Bot) -> Iterator[None]:
    """Turn an error that an entrant's files cause, such as too deep a folder, into its `Fault`."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise_if_machines(error)
        said = excerpt(f"{type(error).__name__}: {error}", 200)
        message = f"its files or command cannot be used ({said})"
        if isinstance(error, OSError) and error.filename:
            path = str(error.filename)
            name = os.path.basename(path) if in_scratch(path) else relative(path, bot.home)
            message = f"cannot use {excerpt(name, 300)}: {error.strerror}"
        raise Fault(Cause.NO_BOT, message) from None


def with_imports(
    roots: Iterable[Path], folder: Path, but: Collection[str] = (), follow: bool = False
) -> list[Path]:
    """These files and packages, and the code in `folder` that their `import` statements name.

    Links are read only with `follow`, since a submission's could lead anywhere.
    """

    def may_read(path: Path) -> bool:
        return follow or not os.path.islink(path)

    found = dict.fromkeys(roots)
    waiting = list(found)
    for root in waiting:  # grows as it is read
        for source in filter(may_read, root.rglob("*.py") if root.is_dir() else [root]):
            modules = (name for name in _imported(source) if may_read(folder / name))
            for path in (p for module in modules for p in _code_named(module, folder)):
                if path not in found and not any(str(p) in but for p in _down_to(path, folder)):
                    found[path] = None
                    waiting.append(path)
    return waiting


def _code_named(module: str, folder: Path) -> Iterator[Path]:
    yield from filter(
        Path.is_file, (folder / f"{module}{end}" for end in (".py", *EXTENSION_SUFFIXES))
    )
    if (folder / module / "__init__.py").is_file():
        yield folder / module
    elif (folder / module).is_dir():  # it may be any folder at all, so its data is left behind
        yield from sorted((folder / module).rglob("*.py"))


def _down_to(path: Path, folder: Path) -> list[Path]:
    return [path, *(parent for parent in path.parents if folder in parent.parents)]


def _is_run(path: Path) -> bool:
    """Whether this is an earlier run's folder, whose copies of rivals must not pass to this bot."""
    return os.path.isfile(path / "run.json") and os.path.isdir(path / COPIES)


def _imported(source: Path) -> list[str]:
    try:
        if not source.is_file() or source.stat().st_size > _MAX_SOURCE:
            return []
        nodes = list(ast.walk(ast.parse(source.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):  # start-up will say so
        return []
    names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module and not n.level]
    return [name.partition(".")[0] for name in names]
