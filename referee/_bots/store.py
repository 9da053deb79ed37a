"""Snapshots on disk: a JSON file for each entrant, beside a folder of files for each id."""

import json
import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Fault
from referee._bots.files import blaming_entrant, digest_of, list_files
from referee._bots.kinds import Bot, StorableBot, relative
from referee._bots.limits import Limits
from referee._bots.scratch import remove_tree, scratch_folder
from referee._bots.snapshot import Snapshot
from referee._errors import RefereeError
from referee._migrate.stored_bots import FORMAT, migrate_stored_bot
from referee._output import cannot_write, write_state
from referee._text import excerpt, printable

_MISSHAPEN = (
    *(ValueError, TypeError, LookupError, AttributeError),
    *(RecursionError, msgspec.ValidationError),
)


class _StoredSnapshot(Snapshot, frozen=True, kw_only=True):
    """A snapshot whose `stored` and `home` start from the JSON file's folder."""

    start: StorableBot


class _StoredEntrant(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    bot: _StoredSnapshot
    options: dict[str, Any]
    limits: Limits | None
    isolation: Isolation | None


def save_entrant(entrant: Entrant, path: Path) -> Entrant:
    """Write a frozen entrant to `path`, and its files beside it. Returns it as it is now stored."""
    snapshot, folder = entrant.snapshot, path.absolute().parent
    assert snapshot
    try:
        if snapshot.stored:
            _store_files(snapshot, folder / snapshot.id)
            snapshot = replace(snapshot, stored=os.path.abspath(folder / snapshot.id))
    except OSError as error:
        raise cannot_write(path, error) from None
    places = {key: getattr(snapshot, key) for key in ("stored", "home")}
    from_here: dict[str, Any] = {
        key: relative(place, folder) for key, place in places.items() if place
    }
    stored = _StoredEntrant(
        name=entrant.name,
        bot=_StoredSnapshot(**asdict(snapshot) | from_here),
        options=entrant.options,
        limits=entrant.limits,
        isolation=entrant.isolation,
    )
    write_state(path, json.dumps(msgspec.to_builtins(stored), indent=2))
    return replace(entrant, snapshot=snapshot)


def load_entrant(path: Path) -> Entrant:
    """The entrant that `save_entrant` wrote, in this release or an earlier one."""
    try:
        saved = migrate_stored_bot(json.loads(path.read_bytes()))
        stored = msgspec.convert(saved, _StoredEntrant, str_keys=True)
        _check_inside(stored.bot)
    except (OSError, *_MISSHAPEN) as error:
        reason = excerpt(str(error), 200)
        raise RefereeError(f"{printable(str(path))} is no stored copy of a bot: {reason}") from None
    places = {key: getattr(stored.bot, key) for key in ("stored", "home")}
    absolute = {key: os.path.abspath(path.parent / place) for key, place in places.items() if place}
    snapshot = Snapshot(**asdict(stored.bot) | absolute)
    terms: dict[str, Any] = {"limits": stored.limits, "isolation": stored.isolation}
    return Entrant(stored.name, _stored_bot(snapshot), stored.options, snapshot=snapshot, **terms)


def with_files_added(entrant: Entrant, paths: Iterable[Path], base: Path) -> Entrant:
    """A stored entrant whose copy has these files too, in a temporary folder.

    A file keeps its path from the original's home or, if it lies elsewhere, from `base`.
    """
    snapshot, folder = entrant.snapshot, scratch_folder() / "copy"
    assert snapshot
    files = dict(snapshot.files)
    try:
        with blaming_entrant(entrant.bot):
            _store_files(snapshot, folder)
            for path in list_files(paths, (), follow=True).files:
                top = snapshot.home if path.is_relative_to(snapshot.home) else base
                name = posixpath.normpath(posixpath.join(snapshot.start.home, relative(path, top)))
                if not (copy := Path(os.path.abspath(folder / name))).is_relative_to(folder):
                    return entrant.failing(f"its stored copy has no place for {excerpt(name)}")
                if name not in files:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    files[name] = digest_of(Path(shutil.copyfile(path, copy)))
    except Fault as fault:
        return entrant.failing(fault.message)
    snapshot = replace(snapshot, stored=str(folder), files=files)
    return replace(entrant, bot=_stored_bot(snapshot), snapshot=snapshot)


def _stored_bot(snapshot: Snapshot) -> Bot:
    """The bot with its paths in the stored folder, if it has one."""
    if not snapshot.stored:
        return snapshot.start
    return snapshot.start.at(lambda name: os.path.normpath(os.path.join(snapshot.stored, name)))


def _check_inside(snapshot: Snapshot) -> None:
    """Raise unless a working copy would be written inside its own folder."""
    for name in (*snapshot.files, *snapshot.folders, *snapshot.links, snapshot.start.cwd):
        if Path(name).anchor or ".." in Path(name).parts:
            raise ValueError(f'"{name}" lies outside its folder')


def _store_files(snapshot: Snapshot, folder: Path) -> None:
    if folder.is_dir():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="."))
    try:
        with suppress(OSError):  # some shares have no modes
            draft.chmod(0o755)
        for name in snapshot.files:
            copy = draft / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(snapshot.stored, name), copy)
        draft.rename(folder)
    finally:
        remove_tree(draft)
