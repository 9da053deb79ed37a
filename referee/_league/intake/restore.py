"""From the files that a course website hands on, back to the bot that was uploaded."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.files import with_imports
from referee._bots.kinds import Bot
from referee._bots.locate import (
    MANIFEST,
    archive_bot,
    archive_stem,
    folder_bot,
    found,
    is_scaffolding,
)
from referee._bots.scratch import scratch_folder
from referee._league.intake.export import Upload

_SOURCE = re.compile(r"\.(js|ts|c|cpp|java|rs|go)$", re.IGNORECASE)
_LIKE_A_BOT = re.compile(
    rf"\.(zip|rar|7z|tar|tgz|gz|ipynb|py\.\w+)$|{_SOURCE.pattern}|^bot\b.*\.(docx?|html)$",
    re.IGNORECASE,
)
_MAX_TEXT = 2**20


def restored(name: str, upload: Upload) -> tuple[Entrant, list[Path], tuple[str, ...]]:
    """The entrant, the paths that make it, and the files that could be a bot but do not play."""
    if upload.problem:
        return Entrant(name, Bot(submitted=True)).failing(upload.problem), [], ()
    files = _last_attempt(upload.files) if upload.piled else upload.files
    folder = upload.folder or _copied(files)
    entrant = found(name, folder_bot, folder)
    main, idle = ("", []) if entrant.problem else _main_and_idle(entrant.bot, folder)
    if upload.piled and main in files:
        order = list(files)
        idle = [file for file in idle if file in order[order.index(main) :]]
        if order[-1] in idle and order[-1].endswith(".py"):
            problem = f"nothing says whether {order[-1]} or the earlier {main} is the bot"
            entrant, idle = entrant.failing(f"{problem}; upload the one that counts as bot.py"), []
    kept = [upload.folder] if upload.folder else list(files.values())
    idle = [file for file in idle if upload.folder or file in files]
    if not entrant.problem and (inner := Path(entrant.bot.cwd)) != folder:
        within = inner.relative_to(folder).as_posix() if inner.is_relative_to(folder) else main
        idle += [f"{within}/{file}" for file in _main_and_idle(entrant.bot, inner)[1]]
    return replace(entrant, bot=replace(entrant.bot, submitted=True)), kept, tuple(idle)


def _last_attempt(files: Mapping[str, Path]) -> dict[str, Path]:
    """An archive that the code does not mention is a whole bot, in place of all before it."""
    text = b"\n".join(_start(path) for path in files.values() if not archive_stem(path))
    names = list(files)
    whole = [n for n in names if archive_stem(files[n]) and n.encode(errors="replace") not in text]
    # Without a bot in it, it is only something that was sent along.
    if whole and (len(names) == 1 or _holds_bot(files[whole[-1]]) or not _has_code(names)):
        names = names[names.index(whole[-1]) :]
    if _has_code(names):
        names = [name for name in names if name not in whole or name == names[-1]]
    return {name: files[name] for name in names}


def _has_code(names: list[str]) -> bool:
    return any(name.endswith(".py") or name == MANIFEST for name in names)


def _holds_bot(path: Path) -> bool:
    return bool(archive_stem(path)) and not found("", archive_bot, path).problem


def _copied(files: Mapping[str, Path]) -> Path:
    folder = scratch_folder() / "submission"
    folder.mkdir()
    for name, path in files.items():
        if Path(name).name.strip(".") and path.is_file():
            shutil.copyfile(path, folder / Path(name).name)
    return folder


def _main_and_idle(bot: Bot, folder: Path) -> tuple[str, list[str]]:
    """The file that starts the bot, and those beside it that look like bots and are not used."""
    files = [p for p in sorted(folder.iterdir()) if p.is_file() and not p.is_symlink()]
    scripts = [path for path in map(Path, bot.scripts) if path.parent == folder]
    if Path(bot.cwd).is_relative_to(folder):
        main = next(iter(scripts), folder / MANIFEST)
    else:
        main = next(filter(archive_stem, files), folder)
    suspects = [p for p in files if p != main and (_LIKE_A_BOT.search(p.name) or _acts(p))]
    if not suspects:
        return main.name, []
    used = with_imports(scripts, folder)
    if folder / MANIFEST in files:  # its commands may use a source file without naming it
        used = [p for p in files if p not in suspects or _SOURCE.search(p.name)]
    code = b"\n".join(_start(path) for path in used if path.is_file())
    code = re.sub(rb"#.*", b"", code)

    def is_read(path: Path) -> bool:
        return path.name.encode(errors="replace") in code and not _holds_bot(path)

    used += with_imports(filter(is_read, suspects), folder)
    return main.name, [path.name for path in suspects if path not in used]


def _acts(path: Path) -> bool:
    could = path.suffix.lower() in ("", ".py", ".pyw", ".txt", ".rtf") and not is_scaffolding(path)
    return could and bool(re.search(rb"def\s+act\s*\(", _start(path)))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MAX_TEXT)
