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
from referee._bots.kinds import relative
from referee._bots.store import load_entrant, save_entrant
from referee._config.read import Config, check_playable
from referee._errors import RefereeError
from referee._runs.entrant_files import copy_path, written_folder
from referee._runs.record import LeftOut, RecordedBot, RunRecord, cannot_resume, read_record
from referee._settings import Settings
from referee._text import excerpt, printable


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
    homes = (entrant.snapshot.home for entrant in entrants if entrant.snapshot)
    private = {os.path.abspath(folder), *(home for home in homes if not home.endswith("-packages"))}
    private.discard("")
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
    if not path.is_file():
        return _copied_late(given, was, settings, private)
    copy = load_entrant(path)
    if not (kept := copy.snapshot) or not copy.bot.is_copied:
        return given
    if given.snapshot:
        if kept.id != given.snapshot.id and not given.snapshot.completes(kept):
            raise cannot_resume(folder, [f"{printable(given.name)} was another version"])
        return replace(given, snapshot=replace(given.snapshot, pins=kept.pins))
    if given.problem:
        if not kept.home or any(os.path.exists(Path(kept.home, name)) for name in was.files):
            return given
        warnings.warn(f"{printable(given.name)} is gone, so the run's copy plays", stacklevel=1)
        return replace(given, bot=copy.bot, snapshot=kept, problem=None)
    if printable(bot.reference) != was.source:
        return given
    if edited := excerpt(", ".join(_edited(given, was, folder)), 300):
        raise cannot_resume(folder, [f"{printable(given.name)} has been edited ({edited})"])
    more = (relative(path, bot.home) for path in bot.files)
    new = [n for n in more if not any(Path(file).is_relative_to(n) for file in kept.hashes)]
    if kept.incomplete:  # it has played with any new files all along, and may need yet more
        again = freeze(given, settings.entrants, settings.isolation, private)
        whole = again.snapshot
        if whole and (new or (whole.completes(kept) and whole.adds_only_files_of(bot, kept))):
            return replace(again, snapshot=replace(whole, incomplete=True))
    if new:
        raise cannot_resume(folder, [f"{printable(given.name)} did not have {printable(new[0])}"])
    kept = replace(kept, home=kept.home and bot.home)  # the originals may have moved
    entrant = replace(given, snapshot=kept)
    return entrant.as_submission() if bot.submitted or copy.bot.submitted else entrant


def _edited(given: Entrant, was: RecordedBot, folder: Path) -> list[str]:
    """The recorded files that are now neither as they entered, nor as the bot rewrote them."""
    written = written_folder(folder, given.name)
    return [
        name
        for name, digest in was.files.items()
        if digest_of(Path(given.bot.home, name)) not in ("", digest, digest_of(written / name))
    ]


def _copied_late(
    given: Entrant, was: RecordedBot, settings: Settings, private: Collection[str]
) -> Entrant:
    """The entrant of a run that holds no copy of it, without any file added to its folder since."""
    entrant = freeze(given, settings.entrants, settings.isolation, private)
    if not (snapshot := entrant.snapshot) or given.bot.cwd not in given.bot.own:
        return entrant
    if missing := was.files.keys() - snapshot.hashes.keys():
        return entrant.failing(f"it no longer has {min(missing)}")
    named = zip(snapshot.files.items(), snapshot.hashes, strict=True)
    files = dict(file for file, name in named if name in was.files)
    return replace(entrant, snapshot=replace(snapshot, files=files))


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
