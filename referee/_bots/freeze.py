"""Copying a bot's files as it enters, so that no later edit can play."""

import os
import shutil
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.commands import environment_program
from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Fault
from referee._bots.files import blaming_entrant, digest_of, list_files, with_imports
from referee._bots.kinds import Bot, relative
from referee._bots.scratch import in_scratch, remove_tree, scratch_folder
from referee._bots.snapshot import Snapshot


def freeze(
    entrant: Entrant,
    field: Iterable[Entrant],
    isolation: Isolation | None,
    private: Collection[str],
) -> Entrant:
    """The entrant with its snapshot, or else with its problem. Nothing in `private` is copied.

    A sandboxed bot gets no file of the rest of the `field`, even if it imports one.
    """
    bot = entrant.bot
    if entrant.snapshot or entrant.problem:
        return entrant
    if not bot.is_copied:
        return replace(entrant, snapshot=Snapshot(start=bot, source=bot.reference))
    withheld = set(private)
    if entrant.level(isolation) == "sandbox":
        withheld.update(path for other in field for path in other.bot.own)
    stored = scratch_folder()
    try:
        with blaming_entrant(bot):
            return replace(entrant, snapshot=_copy(bot, withheld, stored))
    except Fault as fault:
        remove_tree(stored)
        return entrant.failing(fault.message)


def hashes_of(entrant: Entrant, private: Collection[str] = ()) -> dict[str, str]:
    """The SHA-256 of each of its files: as copied, or else as far as they can be read."""
    if entrant.snapshot:
        return entrant.snapshot.hashes
    with suppress(Fault, OSError, ValueError):
        files = list_files(map(Path, entrant.bot.own), private).files
        return {relative(path, entrant.bot.home): digest_of(path) for path in files}
    return {}


def _wanted(bot: Bot, withheld: Collection[str]) -> list[Path]:
    """The files and folders that the copy holds. This is the whole rule."""
    paths = [Path(path) for path in (*bot.own, *bot.files)]
    if bot.cwd in bot.own:
        # A sandbox shows a submission nothing but its copy, so a .venv in use must be in it.
        venv, program = Path(bot.cwd, ".venv"), Path(*bot.words[:1])
        if bot.submitted and program.parts[:1] == (".venv",) and not venv.is_symlink():
            paths.append(venv)
    elif not bot.submitted:  # what lies beside a submission is other people's
        for script in map(Path, bot.scripts):
            paths += with_imports([script], script.parent, withheld, follow=True)
        # An author who works inside the bot's folder enters it as a lone bot.py.
        listed = Path(bot.search, "requirements.txt")
        if not bot.words and paths[0].name == "bot.py" and listed.is_file():
            paths.append(listed)
    return list(dict.fromkeys(paths))


def _top(bot: Bot, paths: list[Path]) -> str:
    """The nearest folder that holds all of these paths, and the one that they are named from."""
    folders = [str(path) if str(path) == bot.cwd else str(path.parent) for path in paths]
    with suppress(ValueError):  # they are on two drives
        top = os.path.commonpath([*folders, bot.home, *[bot.cwd] * bool(bot.files)])
        if os.path.dirname(top) != top or bot.files or not _is_absolute(bot):
            return top
    return os.path.commonpath(folders or [bot.cwd])


def _is_absolute(bot: Bot) -> bool:
    """Whether it can be started with no path from the config's folder."""
    relative_words = (word for word in bot.words if not os.path.isabs(word))
    return not any(os.path.abspath(Path(bot.cwd, word)) in bot.own for word in relative_words)


def _copy(bot: Bot, withheld: Collection[str], stored: Path) -> Snapshot:
    wanted = _wanted(bot, withheld)
    top = _top(bot, wanted)
    listing = list_files(wanted, withheld, follow=not bot.submitted)
    files, executable, times = {}, [], {}
    for path in listing.files:
        copy = stored / (name := relative(path, top))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        files[name] = digest_of(copy)  # of the copy: the original may be changing
        times[name] = (status := path.stat()).st_mtime_ns
        if status.st_mode & stat.S_IXUSR:
            executable.append(name)
    ranks = {time: rank for rank, time in enumerate(sorted(set(times.values())))}
    start = replace(bot, files=()).at(
        lambda path: relative(path, top) if Path(path).is_relative_to(top) else "."
    )
    home = os.path.normpath(os.path.join(top, start.home))
    return Snapshot(
        start=start,
        source=bot.reference,
        stored=str(stored),
        home="" if bot.submitted or in_scratch(home) else home,
        files=files,
        executable=tuple(executable),
        ages={name: ranks[time] for name, time in times.items()} if bot.build else {},
        folders=tuple(relative(folder, top) for folder in listing.folders),
        links={relative(link, top): os.readlink(link) for link in listing.links},
        words={
            place: relative(word, top)
            for place, word in enumerate(bot.words)
            if os.path.isabs(word) and os.path.abspath(word) in bot.own
        },
        runtime="" if bot.submitted else environment_program(bot),
    )
