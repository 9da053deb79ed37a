"""Snapshots on disk: a JSON file for each entrant, beside a folder of files for each id."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from referee._bots.entrant import Entrant, Isolation, Limits
from referee._bots.kinds import StorableBot, kind_name
from referee._bots.scratch import remove_tree
from referee._bots.snapshot import Snapshot
from referee._errors import RefereeError
from referee._text import excerpt, printable

_MISSHAPEN = (
    *(ValueError, TypeError, LookupError, AttributeError),
    *(RecursionError, msgspec.ValidationError),
)


class _Content(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Each key means what the `Snapshot` field of its name does."""

    start: StorableBot
    source: str
    home: str = ""
    root: str = ""
    stored: str = ""  # from the JSON file's folder
    files: dict[str, str] = {}
    outside: dict[str, str] = {}
    executable: tuple[str, ...] = ()
    ages: dict[str, int] = {}
    folders: tuple[str, ...] = ()
    links: dict[str, str] = {}
    passed_over: tuple[str, ...] = ()
    words: dict[int, str] = {}
    pins: dict[str, str] | None = None


class _Stored(Struct, frozen=True, kw_only=True):
    """The file's format. Keys may be added to it, and none may change."""

    format: Literal[2] = 2
    name: str
    bot: _Content
    options: dict[str, Any]
    limits: Limits | None
    isolation: Isolation | None


def save_entrant(entrant: Entrant, path: Path) -> Entrant:
    """Write a frozen entrant to `path`, and its files beside it. Returns it as it is now stored."""
    snapshot = entrant.snapshot
    assert snapshot
    content = {key: getattr(snapshot, key) for key in _Content.__struct_fields__}
    stored = _Stored(
        name=entrant.name,
        bot=replace(_Content(**content), stored=snapshot.stored and snapshot.id),
        options=entrant.options,
        limits=entrant.limits,
        isolation=entrant.isolation,
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if snapshot.stored:
            _store_files(snapshot, folder := Path(os.path.abspath(path.with_name(snapshot.id))))
            snapshot = replace(snapshot, stored=str(folder))
        draft = path.with_name(f".{path.name}.part")
        draft.write_text(json.dumps(msgspec.to_builtins(stored), indent=2), encoding="ascii")
        os.replace(draft, path)
    except OSError as error:
        raise RefereeError(f"cannot write {printable(str(path))}: {error.strerror}") from None
    return replace(entrant, snapshot=snapshot)


def load_entrant(path: Path) -> Entrant:
    """The entrant that `save_entrant` wrote, in this release or an earlier one."""
    try:
        saved = json.loads(path.read_bytes())
        saved = saved if "format" in saved else _from_format_1(saved)
        stored = msgspec.convert(saved, _Stored, str_keys=True)
    except (OSError, *_MISSHAPEN) as error:
        reason = excerpt(str(error), 200)
        raise RefereeError(f"{printable(str(path))} is no frozen copy of a bot: {reason}") from None
    snapshot = Snapshot(**asdict(stored.bot))
    bot, root = snapshot.start, snapshot.root
    if snapshot.stored:
        snapshot = replace(snapshot, stored=os.path.abspath(path.parent / snapshot.stored))
        bot = bot.at(lambda name: os.path.normpath(os.path.join(root, name)))
        bot = replace(bot, cwd=snapshot.home)
    terms: dict[str, Any] = {"limits": stored.limits, "isolation": stored.isolation}
    return Entrant(stored.name, bot, stored.options, snapshot=snapshot, **terms)


def _from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """That format has no number, names each kind by a class, and freezes only copied bots."""
    old = saved["bot"]
    start = old.get("start", old)
    start = start | {"kind": kind_name(start["type"])}
    if "start" in old:
        return saved | {"bot": old | {"start": start, "home": old["cwd"]}}
    bot = msgspec.convert(start, StorableBot)
    return saved | {"bot": {"start": start, "source": bot.reference, "home": bot.home}}


def _store_files(snapshot: Snapshot, folder: Path) -> None:
    if folder.is_dir():
        return
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="."))
    try:
        draft.chmod(0o755)
        for name in snapshot.files:
            source, copy = Path(snapshot.stored, name), draft / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(source, copy)  # safe to share, since no bot plays from either
            except OSError:
                shutil.copyfile(source, copy)
        draft.rename(folder)
    finally:
        remove_tree(draft)
