"""Taking a snapshot: copying a bot's files as they are now, so that no later edit can play."""

import os
import shutil
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Fault
from referee._bots.files import blaming_entrant, digest_of, list_files, with_imports
from referee._bots.kinds import Bot, relative
from referee._bots.scratch import remove_tree, scratch_folder
from referee._bots.snapshot import Snapshot


def freeze(
    entrant: Entrant,
    field: Iterable[Entrant],
    isolation: Isolation | None,
    private: Collection[str],
    only: Collection[str] | None = None,
) -> Entrant:
    """One of the `field` with its snapshot, unless it has one, or else with its problem.

    A sandboxed bot brings no neighbour, and no rival within it. `only` lists the files of a folder
    that count, by their paths from its home.
    """
    bot, sandboxed = entrant.bot, entrant.level(isolation) == "sandbox"
    if entrant.snapshot or entrant.problem:
        return entrant
    rivals = [path for other in field for path in other.bot.own] if sandboxed else []
    snapshot = Snapshot(start=bot, source=bot.reference, home=bot.home)
    try:
        with blaming_entrant():
            if bot.is_copied:
                snapshot = replace(snapshot, stored=str(scratch_folder()))
                snapshot = _copied(snapshot, _roots(bot, not sandboxed), {*private, *rivals}, only)
            else:
                snapshot = replace(snapshot, outside=_hashes(bot, private))
    except Fault as fault:
        if snapshot.stored:
            remove_tree(Path(snapshot.stored))
        return entrant.failing(fault.message)
    return replace(entrant, snapshot=snapshot)


def freeze_with(entrant: Entrant, more: Iterable[str], private: Collection[str]) -> Entrant:
    """The entrant frozen again, with these files too. Raises `Fault`."""
    snapshot, bot = entrant.snapshot, entrant.bot
    assert snapshot
    real = os.path.realpath(snapshot.root)
    extra = [Path(os.path.normpath(Path(snapshot.root, relative(path, real)))) for path in more]
    roots = list(dict.fromkeys([*_roots(bot, neighbours=True), *extra]))
    empty = replace(snapshot, start=bot, stored=str(scratch_folder()))
    with blaming_entrant():
        wider = _copied(empty, roots, private, snapshot.hashes)
    return replace(entrant, snapshot=replace(wider, write_back=snapshot.write_back))


def hashes_of(entrant: Entrant, private: Collection[str] = ()) -> dict[str, str]:
    """The SHA-256 of each of its files: as frozen, or else as far as they can be read."""
    if entrant.snapshot:
        return entrant.snapshot.hashes
    with suppress(Fault, OSError, ValueError):
        return _hashes(entrant.bot, private)
    return {}


def _hashes(bot: Bot, private: Collection[str]) -> dict[str, str]:
    files = list_files(map(Path, bot.own), private).files
    return {relative(path, bot.home): digest_of(path) for path in files}


def _roots(bot: Bot, neighbours: bool) -> list[Path]:
    roots = [Path(path) for path in bot.own]
    if bot.cwd in bot.own:
        # A sandbox shows a submission nothing that is not frozen, so a .venv in use must be.
        venv, program = Path(bot.cwd, ".venv"), Path(*bot.words[:1])
        runs_venv = bot.submitted and program.parts[:1] == (".venv",) and not venv.is_symlink()
        return [*roots, venv] if runs_venv else roots
    for script in map(Path, bot.scripts if neighbours else ()):
        roots += with_imports([script], script.parent)
    # An author who works inside the bot's folder enters it as a lone bot.py.
    listed = Path(bot.search, "requirements.txt")
    if not (bot.words or bot.submitted) and roots[0].name == "bot.py" and listed.is_file():
        roots.append(listed)
    return list(dict.fromkeys(roots))


def _copied(
    empty: Snapshot, roots: list[Path], private: Collection[str], only: Collection[str] | None
) -> Snapshot:
    bot, stored = empty.start, Path(empty.stored)
    named = {n: os.path.abspath(os.path.join(bot.cwd, word)) for n, word in enumerate(bot.words)}
    named = {n: path for n, path in named.items() if path in bot.own and path != bot.cwd}
    homes = [str(root) if str(root) == bot.cwd else str(root.parent) for root in roots]
    if not homes or not all(os.path.isabs(bot.words[n]) for n in named):
        homes.append(bot.cwd)
    root = os.path.commonpath(homes)
    listing = list_files(roots, private)
    for folder in listing.folders:
        (stored / relative(folder, root)).mkdir(parents=True, exist_ok=True)
    files, executable, times = {}, [], {}
    for path in listing.files:
        if only is None or path in roots or relative(path, bot.cwd) in only:
            copy = stored / (name := relative(path, root))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
            files[name] = digest_of(copy)  # of the copy: the original may be changing
            times[name] = path.stat().st_mtime_ns
            if path.stat().st_mode & stat.S_IXUSR:
                executable.append(name)
    ranks = {time: rank for rank, time in enumerate(sorted(set(times.values())))}
    start = bot.at(lambda path: relative(path, root))
    return replace(
        empty,
        start=start if Path(bot.cwd).is_relative_to(root) else replace(start, cwd=""),
        root=root,
        files=files,
        executable=tuple(executable),
        ages={name: ranks[time] for name, time in times.items()} if bot.build else {},
        folders=tuple(relative(folder, root) for folder in listing.folders),
        links={relative(link, root): os.readlink(link) for link in listing.links},
        passed_over=tuple(relative(path, root) for path in listing.passed_over),
        words={n: relative(path, root) for n, path in named.items()},
        write_back=not bot.submitted,  # what was handed in stays as it was
    )
