"""From a config to the record of who will play: the copies that play, and who is left out."""

import os
import warnings
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from referee._arena import Arena
from referee._bots.entrant import Entrant
from referee._bots.files import digest_of
from referee._bots.freeze import freeze, hashes_of
from referee._bots.kinds import Bot, relative
from referee._bots.snapshot import Snapshot
from referee._bots.store import load_entrant, save_entrant
from referee._config.read import Config, check_playable
from referee._errors import RefereeError
from referee._runs.entrant_files import copy_path, written_folder
from referee._runs.record import LeftOut, RecordedBot, RunRecord, read_record
from referee._settings import Settings
from referee._text import printable


def config_of_run(folder: Path) -> Config:
    """The config that a run was last played by, with its own copies as the entrants."""
    record = read_record(folder)
    for bot in record.bots:
        if not copy_path(folder, bot.name).is_file():
            raise RefereeError(
                f"{printable(str(folder))} holds no copy of {printable(bot.name)}; "
                "give the run's config in place of its folder"
            )
    entrants = [load_entrant(copy_path(folder, bot.name)) for bot in record.bots]
    entrants += [
        Entrant(absent.name).failing(absent.reason, cause=absent.cause)
        for absent in record.left_out
    ]
    private = {os.path.abspath(folder), *(e.bot.cwd for e in entrants if e.bot.cwd)}
    return Config(replace(record.settings, entrants=tuple(entrants)), folder.name, tuple(private))


def as_begun(
    settings: Settings, old: RunRecord, private: Collection[str], folder: Path
) -> Settings:
    """The settings of a run that is resumed: each entrant has the copy that it has played from."""
    install = settings.install_requirements or old.settings.install_requirements
    recorded, entrants = {bot.name: bot for bot in old.bots}, []
    for entrant in settings.entrants:
        if was := recorded.get(entrant.name):
            entrant = _as_recorded(entrant, was, settings, private, folder)
            if install and entrant.snapshot and entrant.snapshot.pins is None:
                entrant = replace(entrant, snapshot=replace(entrant.snapshot, pins=was.packages))
        entrants.append(entrant)
    seed = old.seed if settings.seed is None else settings.seed
    return replace(settings, entrants=tuple(entrants), install_requirements=install, seed=seed)


def keep_copies(settings: Settings, folder: Path) -> None:
    for entrant in settings.entrants:
        save_entrant(entrant, copy_path(folder, entrant.name))


def _as_recorded(
    given: Entrant, was: RecordedBot, settings: Settings, private: Collection[str], folder: Path
) -> Entrant:
    """The entrant with the files that it entered with, unless it is now some other version."""
    bot, path = given.bot, copy_path(folder, given.name)
    copy = load_entrant(path) if path.is_file() else None
    kept = copy.snapshot if copy and copy.bot.is_copied else None
    if given.snapshot:
        return replace(given, snapshot=kept) if kept and kept.id == given.snapshot.id else given
    if given.problem:
        if not (copy and kept) or all(map(os.path.exists, copy.bot.own)):
            return given
        warnings.warn(f"{printable(given.name)} is gone, so the run's copy plays", stacklevel=1)
        return replace(given, bot=copy.bot, snapshot=kept, problem=None)
    written = written_folder(folder, given.name)
    if printable(bot.reference) != was.source or _is_edited(bot, was, kept, written):
        return given
    if not kept:  # it is not copied, or its run is older than frozen copies
        return freeze(given, settings.entrants, settings.isolation, private, was.files)
    # The originals may have moved, and what lies beside them with them.
    root = os.path.normpath(os.path.join(bot.home, relative(kept.root, kept.home)))
    moved = replace(kept, home=bot.home, root=root, write_back=not bot.submitted)
    return replace(given, snapshot=moved)


def _is_edited(bot: Bot, was: RecordedBot, kept: Snapshot | None, written: Path) -> bool:
    """Whether a recorded file has changed, other than by the bot's own writing."""
    for name, digest in was.files.items():
        if (now := digest_of(Path(bot.home, name))) != digest:
            if not (now and kept):
                return True
            if now != digest_of(written / relative(Path(kept.home, name), kept.root)):
                return True
    return False


def leave_out(
    settings: Settings, arena: Arena, old: RunRecord | None, skip_broken: bool
) -> tuple[Settings, list[LeftOut]]:
    """The settings with the entrants that are ready, if the others may be left out."""
    before = {absent.name: absent.files for absent in old.left_out} if old else {}
    excused = {e.name for e in arena.entrants.values() if e.problem and e.problem.excused}
    if not skip_broken and arena.failed.keys() - excused - before.keys():
        arena.require_all("\nMend them, or leave them out with --skip-broken.")
    settings = replace(settings, entrants=tuple(arena.ready))
    try:
        check_playable(settings)
    except RefereeError as error:
        arena.require_all(f"\nWithout them, {error}.")
    left_out = []
    for name, fault in arena.failed.items():
        files = hashes_of(arena.entrants[name], arena.private) or before.get(name, {})
        left_out.append(LeftOut(name, printable(fault.message), files, fault.cause))
    return settings, left_out
