"""From the way a bot is named to where it is. Nothing of a bot is imported or run here.

A function that returns a `Bot` raises `RefereeError` if there is none. `found` makes that a result.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import ParamSpec

from msgspec.structs import replace

from referee._bots.commands import if_runnable, missing, project_name, read_command
from referee._bots.entrant import Entrant
from referee._bots.files import with_imports
from referee._bots.kinds import Bot, CommandBot, FileBot, HouseBot, ModelBot, ModuleBot, relative
from referee._bots.registry import Registry
from referee._bots.scratch import left_packed
from referee._bots.store import with_files_added
from referee._errors import RefereeError
from referee._text import excerpt
from referee._yaml import Node, read_file

P = ParamSpec("P")

_MOST_SCRIPTS = 20  # among which the one that imports the rest is looked for
MANIFEST = "bot.yaml"
ENTRY_FILES = ("bot.py", MANIFEST)
_FILE = re.compile(r"(.*\.py)(?::([\w.]+))?", re.IGNORECASE | re.DOTALL)
_GIT = re.compile(r"git:([^:]+):(.*)", re.DOTALL)
_ARCHIVE = re.compile(r"(.+?)\.(zip|tar\.gz|tgz)", re.IGNORECASE | re.DOTALL)
_MODULE = re.compile(r"(\w[\w.]*)\s*:\s*([\w.]+)")


class NoBot(RefereeError):
    """A folder holds nothing that is one bot."""


def found(name: str, find: Callable[P, Bot], *arguments: P.args, **keywords: P.kwargs) -> Entrant:
    """The bot that `find` returns, or else its problem, so that all such can be listed together."""
    try:
        return if_runnable(Entrant(name, find(*arguments, **keywords)))
    except RefereeError as error:
        return Entrant(name).failing(str(error))


def named_entrant(
    reference: str, base: Path, registry: Registry, files: Sequence[str] = ()
) -> Entrant:
    """The bot that a name, `module:attr`, path or `git:REV:PATH` means, and a name for it.

    `files` are more paths for its copy, from `base`.
    """
    if git := _GIT.fullmatch(reference):
        return _git_entrant(git[1], git[2].replace("\\", "/"), base, registry, files)
    return with_files(_named(reference, base, registry), base, files)


def with_files(entrant: Entrant, base: Path, files: Sequence[str]) -> Entrant:
    """The entrant with more paths for its copy, or else with the problem that one is missing."""
    if entrant.problem or not files:
        return entrant
    if not entrant.bot.is_copied or (entrant.snapshot and not entrant.snapshot.incomplete):
        return entrant.failing('it is not copied from files of yours, so it takes no "files"')
    paths = [located(name, base) for name in files]
    if isinstance(entrant.bot, ModuleBot) and entrant.bot.installed:
        # A registered bot is named from any folder, so its files may start from its own.
        own = [located(name, Path(entrant.bot.home)) for name in files]
        paths = [next(filter(Path.exists, both), both[0]) for both in zip(paths, own, strict=True)]
    for name, path in zip(files, paths, strict=True):
        if not path.exists():
            folder = entrant.snapshot.home if entrant.snapshot else entrant.bot.search
            beside = relative(Path(folder, name), base)
            if os.path.exists(base / beside):
                return entrant.failing(
                    f'"files" start from the config\'s folder: write {excerpt(beside)}'
                )
            return entrant.failing(f'in "files", {missing(path)}')
    if entrant.snapshot:
        return with_files_added(entrant, paths, base)
    return replace(entrant, bot=replace(entrant.bot, files=tuple(map(str, paths))))


def _named(reference: str, base: Path, registry: Registry) -> Entrant:
    if file := _FILE.fullmatch(reference):
        path = located(file[1], base)
        name = file[2] or (project_name(path.parent, base) if path.name == "bot.py" else path.stem)
        return found(name, file_bot, path, file[2] or "", base)
    if module := _MODULE.fullmatch(reference):
        return found(module[2], module_bot, module[1], module[2], base, local=True)
    path = located(reference, base)
    if path.name == MANIFEST and os.path.isfile(path):
        return found(project_name(path.parent, base), folder_bot, path.parent)
    if stem := archive_stem(path):
        return found(stem, archive_bot, path)
    registered = any(offer.name == reference for offer in registry.bots)
    if not registered and (os.path.isdir(path) or re.search(r"[/\\]", reference)):
        return found(project_name(path, base), folder_bot, path)
    try:
        offer = registry.bot(reference)
    except RefereeError as error:
        problem = str(error)
        if os.path.isfile(f"{path}.py"):
            problem = f'no bot is registered so; did you mean "{reference}.py"?'
        elif os.path.isfile(path) or " " in reference:
            hint = f"{{command: {excerpt(reference)}}}"
            problem = f"this is no Python bot; a program is entered as {hint}"
        return Entrant(reference).failing(problem)
    name, _, attr = (part.strip() for part in offer.value.partition(":"))
    if not offer.is_ours:
        return found(offer.name, module_bot, name, attr, base, local=False)
    bot = ModelBot() if offer.name == "llm" else HouseBot(module=name, attr=attr)
    return Entrant(offer.name, bot)


def file_bot(path: Path, attr: str, base: Path) -> Bot:
    """A Python file. A `bot.py` in a folder of its own is that whole folder."""
    if not os.path.isfile(path):
        raise RefereeError(missing(path))
    whole_folder = path.name == "bot.py" and not base.is_relative_to(path.parent)
    return FileBot(
        file=str(path),
        attr=attr,
        cwd=str(path.parent if whole_folder else base),
        own=(str(path.parent if whole_folder else path),),
    )


def folder_bot(folder: Path, depth: int = 3) -> Bot:
    """A folder with a manifest or a `bot.py`, or else with only one thing that could be a bot."""
    if not os.path.isdir(folder):
        raise RefereeError(missing(folder))
    if reasons := [why for place, why in left_packed.items() if place.is_relative_to(folder)]:
        raise RefereeError(reasons[0])
    manifest, script = folder / MANIFEST, folder / "bot.py"
    if os.path.islink(manifest) or os.path.islink(script):
        raise RefereeError(
            f"its bot.py or {MANIFEST} is a symbolic link; put the file itself there"
        )
    if os.path.isfile(manifest):
        try:
            return _manifest_bot(read_file(manifest, "the manifest"), folder)
        except RefereeError as error:
            shown = f"{folder.name}/{MANIFEST}"
            raise RefereeError(str(error).replace(str(manifest), shown)) from None
    if bot := _script_bot(folder):
        return bot
    inside = _contents(folder)
    subfolders = [path for path in inside if path.is_dir()]
    with_bot = [path for path in subfolders if any((path / n).exists() for n in ENTRY_FILES)]
    subfolders = with_bot or subfolders
    archives = [path for path in inside if archive_stem(path)]
    if depth and not _scripts(folder):
        if len(subfolders) == 1:  # as unpacking an archive leaves it
            return folder_bot(subfolders[0], depth - 1)
        if len(archives) == 1 and not subfolders:  # as a course's website hands it on
            return archive_bot(archives[0])
    holds = f"; it holds {excerpt(', '.join(p.name for p in inside), 120)}" if inside else ""
    raise NoBot(f"its folder has no bot.py and no {MANIFEST}{holds}")


def archive_bot(archive: Path) -> Bot:
    """An archive that holds what a bot's folder would."""
    return folder_bot(unpacked(archive))


def archive_stem(path: Path) -> str:
    """An archive's name without its ending; empty for anything else."""
    parts = _ARCHIVE.fullmatch(path.name)
    return parts[1] if parts and parts[1].strip(".") and os.path.isfile(path) else ""


def starts_as_archive(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4).startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"))
    return False


def unpacked(archive: Path, of_class: bool = False) -> Path:
    from referee._bots.archives import unpack  # few runs need zipfile and tarfile

    return unpack(archive, archive_stem(archive), of_class)


def is_scaffolding(script: Path) -> bool:
    """Whether a Python file is a bot's test or set-up."""
    return script.name in ("setup.py", "conftest.py") or (
        script.name.startswith("test_") and script.with_name(script.name[5:]).exists()
    )


def located(name: str, base: Path) -> Path:
    """The absolute path that a config means, which may have been typed on Windows."""
    return Path(os.path.abspath(base / os.path.expanduser(name.replace("\\", "/"))))


def _manifest_bot(node: Node, folder: Path) -> Bot:
    keys = node.mapping(["command", "build"])
    build = read_command(keys["build"], folder) if "build" in keys else ()
    if "command" in keys:
        command, home = read_command(keys["command"], folder), str(folder)
        return CommandBot(command=command, build=build, cwd=home, own=(home,))
    if bot := _script_bot(folder):
        return replace(bot, build=build)
    raise node.error('the manifest needs a "command", or a bot.py beside it')


def _script_bot(folder: Path) -> FileBot | None:
    """The folder's `bot.py`, or else its only script, or the one that imports all the others."""
    scripts = _scripts(folder)
    chosen = [script for script in scripts if script.name == "bot.py"] or scripts
    if 1 < len(chosen) <= _MOST_SCRIPTS:
        chosen = [main for main in scripts if set(scripts) <= set(with_imports([main], folder))]
    if len(chosen) != 1:
        return None
    return FileBot(file=str(chosen[0]), cwd=str(folder), own=(str(folder),))


def _scripts(folder: Path) -> list[Path]:
    files = (path for path in _contents(folder) if path.suffix == ".py" and path.is_file())
    return [path for path in files if not is_scaffolding(path)]


def _contents(folder: Path) -> list[Path]:
    paths = (path for path in folder.glob("[!._]*") if not path.is_symlink())
    return sorted(paths, key=lambda path: path.name)


def _git_entrant(
    revision: str, reference: str, base: Path, registry: Registry, files: Sequence[str]
) -> Entrant:
    from referee._bots.git import checked_out

    file = _FILE.fullmatch(reference)
    name, attr = (file[1], f":{file[2]}" if file[2] else "") if file else (reference, "")
    try:
        path, base = checked_out(revision, name or ".", base, files)
    except RefereeError as error:
        return Entrant(f"{Path(name).stem}@{revision}").failing(str(error))
    entrant = named_entrant(f"{path}{attr}", base, registry, files)
    return replace(entrant, name=f"{entrant.name}@{revision}")


def module_bot(module: str, attr: str, base: Path, local: bool) -> Bot:
    top = module.partition(".")[0]  # finding a submodule would import its package
    beside = PathFinder.find_spec(top, [str(base)]) if local else None
    installed = None if top == "__main__" or (beside and beside.origin) else find_spec(top)
    if (spec := installed or beside) is None:
        raise RefereeError(f'no module "{excerpt(top)}" is installed or lies beside the config')
    places = [path for path in spec.submodule_search_locations or [spec.origin or ""] if path]
    # A namespace package lies in several places, of which one has the bot.
    inner = module.split(".")[1:2]
    holding = (path for path in places if not inner or any(Path(path).glob(f"{inner[0]}*")))
    own = os.path.abspath(next(holding, places[0] if places else top))
    search, bundled = os.path.dirname(own), f"{own}.libs"  # where a wheel has its C libraries
    return ModuleBot(
        module=module,
        attr=attr,
        cwd=str(base),
        own=(own, bundled) if os.path.isdir(bundled) else (own,),
        folder=search,
        installed=bool(installed) and not (local and search == str(base)),
    )
