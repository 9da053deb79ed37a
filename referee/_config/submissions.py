"""A folder or archive of submissions: which of its items are entrants, and their names."""

import re
import unicodedata
import warnings
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.locate import (
    ENTRY_FILES,
    archive_bot,
    archive_stem,
    file_bot,
    folder_bot,
    found,
    is_scaffolding,
    starts_as_archive,
    unpacked,
)
from referee._errors import RefereeError
from referee._text import excerpt, printable

MAX_ENTRANTS = 500
NO_SUBMISSION = "a submission is a .py file, folder or archive whose name does not start with _"
_HANDED_IN = re.compile(r"\.(zip|rar|7z|tar|tgz|gz|ipynb|py\.\w+|js|c|cpp|java|rs)$", re.IGNORECASE)


def submissions(folder: Path, origin: str) -> list[Entrant]:
    """One entrant for each Python file, subfolder and archive, in order of name."""
    where = f"{origin}: " if origin else ""
    entrants = submissions_among(paths := contents(folder, origin), origin)
    if passed_over := [path.name for path in paths if path not in entrants]:
        names = excerpt(", ".join(passed_over), 400)
        warnings.warn(f"{where}not entered: {names} ({NO_SUBMISSION})", stacklevel=1)
    if not entrants:
        raise RefereeError(f"{where}{printable(str(folder))} holds no .py file and no bot's folder")
    return list(entrants.values())


def contents(folder: Path, origin: str) -> list[Path]:
    """What lies in a class's folder or archive, in order of name."""
    where = f"{origin}: " if origin else ""
    try:
        is_packed = archive_stem(folder)
        return _handed_in(_unwrapped(unpacked(folder, of_class=True)) if is_packed else folder)
    except OSError as error:
        raise RefereeError(
            f"{where}cannot read {printable(str(folder))}: {error.strerror}"
        ) from None
    except RefereeError as error:
        raise RefereeError(f"{where}{error}") from None


def submissions_among(paths: list[Path], origin: str) -> dict[Path, Entrant]:
    """The entrant of each path that could be a submission."""
    if sum(bool(archive_stem(path)) for path in paths) > MAX_ENTRANTS:  # before any is unpacked
        where = f"{origin}: " if origin else ""
        raise RefereeError(f"{where}more than the limit of {MAX_ENTRANTS} entrants")
    stems = Counter(submission_name(path) for path in paths if _could_enter(path))
    entrants = {}
    for path in paths:
        if entrant := _submission(path, has_namesake=stems[submission_name(path)] > 1):
            bot, stray = entrant.bot, entrant.problem and entrant.problem.stray
            own = bot.own or (() if path.is_symlink() else (str(path),))
            bot = replace(bot, submitted=True, own=own, cwd=bot.cwd or str(path.parent))
            name = as_name(path.name) if stray else entrant.name
            entrants[path] = replace(entrant, name=name, bot=bot, origin=origin)
    return entrants


def by_path(entrant: Entrant) -> Entrant:
    """A submission under a longer name, for when its own is taken."""
    return replace(
        entrant, name=as_name("/".join(Path(*entrant.bot.own[:1] or [entrant.name]).parts[-2:]))
    )


def _handed_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.iterdir(), key=lambda path: as_name(path.name))
        if not (path.name.startswith((".", "~", "__")) or path.name in ("Thumbs.db", "desktop.ini"))
    ]


def _unwrapped(folder: Path) -> Path:
    """The folder that a class's archive was made of, where it holds that and nothing else."""
    inside = _handed_in(folder)
    if len(inside) != 1 or not inside[0].is_dir():
        return folder
    is_one_bot = any((inside[0] / name).exists() for name in ENTRY_FILES)
    return folder if is_one_bot else inside[0]


def _could_enter(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".py" or bool(archive_stem(path))


def submission_name(path: Path) -> str:
    """The name that a file, folder or archive enters under."""
    return as_name(path.name if path.is_dir() else archive_stem(path) or path.stem)


def _submission(path: Path, has_namesake: bool) -> Entrant | None:
    """None for what is plainly no submission."""
    unknown = Entrant(name := submission_name(path))
    if path.name.startswith("_"):
        return None
    if path.is_symlink():
        return unknown.failing("it is a symbolic link, which could lead to a rival; copy it in")
    if path.is_dir():
        entrant = found(name, folder_bot, path)
        ours = ("run.json", "*/run.json", "pyvenv.cfg")  # run folders and virtual environments
        return None if entrant.problem and any(any(path.glob(n)) for n in ours) else entrant
    if path.suffix.lower() == ".py":
        return None if is_scaffolding(path) else found(name, file_bot, path, "", path.parent)
    if archive_stem(path):
        if has_namesake:  # as when it has been unpacked by hand
            return unknown.failing("another submission has its name; keep one", stray=True)
        if problem := (entrant := found(name, archive_bot, path)).problem:
            return entrant.failing(problem.reason, excused=True, stray=not starts_as_archive(path))
        return entrant
    if _HANDED_IN.search(path.name):
        reason = "it is neither a .py file nor a folder, a .zip or a .tar.gz"
        return unknown.failing(reason, stray=True)
    return None


def as_name(text: str) -> str:
    # Composed, because macOS stores an accent in a file name as a character of its own.
    composed = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return " ".join(composed.split()) or "?"
