"""The items of `bots`, and the same things as command-line arguments."""

import os
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee._bots.commands import command_entrant, read_command
from referee._bots.entrant import Entrant, Limits
from referee._bots.kinds import ObjectBot
from referee._bots.locate import (
    ENTRY_FILES,
    archive_bot,
    archive_stem,
    file_bot,
    folder_bot,
    found,
    is_scaffolding,
    located,
    named_entrant,
    starts_as_archive,
    unpacked,
    with_files,
)
from referee._bots.registry import Registry, installed
from referee._bots.store import load_entrant
from referee._config.leaders import read_leaders
from referee._config.limits import read_isolation, read_limits
from referee._errors import RefereeError
from referee._text import excerpt, printable
from referee._yaml import Node, read_text, read_value

MAX_ENTRANTS = 500
MAX_NAME = 100
_SHARED_KEYS = ("limits", "isolation", "challenger")
INTAKE_KEYS = ("source", "reference")  # of a league's `folder`
ITEM_KEYS = (
    *("name", "bot", "command", "options", "files", "folder", "league", "top"),
    *(*_SHARED_KEYS, *INTAKE_KEYS),
)
NO_SUBMISSION = "a submission is a .py file, folder or archive whose name does not start with _"
_HANDED_IN = re.compile(r"\.(zip|rar|7z|tar|tgz|gz|ipynb|py\.\w+|js|c|cpp|java|rs)$", re.IGNORECASE)


def read_entrants(
    node: Node,
    base: Path,
    registry: Registry,
    limits: Limits | None = None,
    read_folder: Callable[[Path, str], list[Entrant]] | None = None,
) -> list[Entrant]:
    """The entrants of one item: a single one, or a folder's. `limits` are the run's.

    `read_folder` takes the place of `submissions`.
    """
    if not node.is_mapping:
        return [replace(_named(node.text(), base, registry), origin=node.where)]
    keys = node.mapping(ITEM_KEYS)
    for key in INTAKE_KEYS:
        if key in keys and not (read_folder and "folder" in keys):
            raise keys[key].error(f'"{key}" is for a "folder" in the config of "referee league"')
    own: dict[str, Any] = {"origin": node.where}
    if "limits" in keys:
        own["limits"] = read_limits(keys["limits"], limits)
    if "isolation" in keys:
        own["isolation"] = read_isolation(keys["isolation"])
    if "league" in keys or "top" in keys:
        if "league" not in keys or keys.keys() - {"league", "top", *_SHARED_KEYS}:
            raise node.error("a league's leaders are entered as {league: DIR, top: 8}")
        top = keys["top"].whole(1, MAX_ENTRANTS) if "top" in keys else MAX_ENTRANTS
        return [replace(entrant, **own) for entrant in read_leaders(keys["league"], base, top)]
    if "folder" in keys:
        if keys.keys() - {"folder", *_SHARED_KEYS, *INTAKE_KEYS}:
            raise node.error(
                '"folder" takes no other keys but "limits", "isolation" and "challenger": '
                "each entrant is named for its file"
            )
        handed_in = (read_folder or submissions)(located(keys["folder"].text(), base), node.where)
        return [replace(entrant, **own) for entrant in handed_in]
    if ("bot" in keys) == ("command" in keys):
        raise node.error('an entrant needs exactly one of "bot", "command" and "folder"')
    files = _paths(keys["files"]) if "files" in keys else []
    if "bot" in keys:
        entrant = _named(keys["bot"].text(), base, registry, files)
    else:
        entrant = command_entrant(read_command(keys["command"], base), base)
        entrant = _tidied(with_files(entrant, base, files))
    if "name" in keys:
        name = keys["name"].text()
        if not name.strip() or len(name) > MAX_NAME:
            raise keys["name"].error(f"a name must have from 1 to {MAX_NAME} characters")
        own["name"] = _as_name(name)
    if "options" in keys and not keys["options"].is_null:
        given = keys["options"].mapping()
        own["options"] = entrant.options | {key: value.value() for key, value in given.items()}
    return [replace(entrant, **own)]


def entrant_from_argument(text: str, registry: Registry, limits: Limits | None = None) -> Entrant:
    """A bot as typed on the command line: what `bot` takes, a command, or a whole `{…}` item."""
    base = Path.cwd()
    if text.lstrip().startswith("{"):
        node = read_text(text, excerpt(text))
        if node.mapping().keys() & {"folder", "league"}:
            raise node.error("one bot is needed here, not a folder of them")
        return replace(read_entrants(node, base, registry, limits)[0], origin="")
    entrant = _named(text, base, registry)
    is_place = text.startswith("git:") or os.path.isdir(text) or archive_stem(Path(text))
    if not entrant.problem or is_place:
        return entrant
    if os.path.isfile(text):
        entrant = command_entrant([os.path.join(".", text)], base)
    elif len(text.split()) > 1:
        entrant = command_entrant(read_command(Node.of_text(text, "the command"), base), base)
    return _tidied(entrant)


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
    stems = Counter(_stem(path) for path in paths if _could_enter(path))
    entrants = {}
    for path in paths:
        if entrant := _submission(path, has_namesake=stems[_stem(path)] > 1):
            bot, stray = entrant.bot, entrant.problem and entrant.problem.stray
            own = bot.own or (() if path.is_symlink() else (str(path),))
            bot = replace(bot, submitted=True, own=own, cwd=bot.cwd or str(path.parent))
            name = _as_name(path.name) if stray else entrant.name
            entrants[path] = replace(entrant, name=name, bot=bot, origin=origin)
    return entrants


def by_path(entrant: Entrant) -> Entrant:
    """A submission under a longer name, for when its own is taken."""
    return replace(
        entrant, name=_as_name("/".join(Path(*entrant.bot.own[:1] or [entrant.name]).parts[-2:]))
    )


def entrants_for(bots: Iterable[object], limits: Limits | None = None) -> list[Entrant]:
    """The bots that a caller names or has in hand, under distinct names. `limits` are the job's."""
    entrants = [_entrant_for(bot, limits) for bot in bots]
    names = numbered(entrant.name for entrant in entrants)
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]


def numbered(names: Iterable[str]) -> list[str]:
    """The names made distinct: `odds`, `odds#2`."""
    distinct: list[str] = []
    for name in names:
        candidates = (name if n == 1 else f"{name}#{n}" for n in range(1, len(distinct) + 2))
        distinct.append(next(c for c in candidates if c not in distinct))
    return distinct


def _entrant_for(bot: object, limits: Limits | None) -> Entrant:
    if isinstance(bot, Entrant):
        return bot
    if isinstance(bot, str | os.PathLike):
        return entrant_from_argument(os.fspath(bot), installed(), limits)
    if not isinstance(bot, Mapping):
        return Entrant(getattr(bot, "__name__", type(bot).__name__), ObjectBot(value=bot))
    if isinstance(bot.get("bot", ""), str | os.PathLike):
        return read_entrants(read_value(bot, "bot"), Path.cwd(), installed(), limits)[0]
    if bot.keys() - {"bot", "name", "options"}:
        raise RefereeError('a bot in hand takes only "name" and "options"; else save it in a file')
    entrant = _entrant_for(bot["bot"], limits)
    return replace(entrant, name=str(bot.get("name", entrant.name)), options=bot.get("options", {}))


def _paths(node: Node) -> list[str]:
    return [] if node.is_null else [n.text() for n in (node.items() if node.is_list else [node])]


def _named(reference: str, base: Path, registry: Registry, files: Sequence[str] = ()) -> Entrant:
    path = located(reference, base)
    if path.suffix == ".json" and os.path.isfile(path):
        # A stored file never loosens the limits or the isolation that it is entered under.
        stored = with_files(replace(load_entrant(path), limits=None, isolation=None), base, files)
        in_league = (Path(os.path.realpath(path)).parent.with_name("league.json")).is_file()
        return stored.as_submission() if in_league and not stored.bot.is_ours else stored
    return _tidied(named_entrant(reference, base, registry, files))


def _tidied(entrant: Entrant) -> Entrant:
    return replace(entrant, name=_as_name(entrant.name))


def _handed_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.iterdir(), key=lambda path: _as_name(path.name))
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


def _stem(path: Path) -> str:
    return _as_name(path.name if path.is_dir() else archive_stem(path) or path.stem)


def _submission(path: Path, has_namesake: bool) -> Entrant | None:
    """None for what is plainly no submission."""
    unknown = Entrant(name := _stem(path))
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


def _as_name(text: str) -> str:
    # Composed, because macOS stores an accent in a file name as a character of its own.
    composed = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return " ".join(composed.split()) or "?"
