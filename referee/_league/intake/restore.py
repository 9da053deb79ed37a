"""From the files that a course website hands on, back to the bot that was uploaded."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from referee._bots.entrant import Entrant
from referee._bots.files import with_imports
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

_LIKE_A_BOT = re.compile(r".*\.(rar|7z|tar|ipynb|py\.\w+)|bot\b.*\.(docx?|html|txt|rtf)", re.I)
_DEFINES_ACT = re.compile(rb"def\s+act\s*\(")
_MAX_TEXT = 2**20


def restored(name: str, upload: Upload) -> tuple[Entrant, list[Path], tuple[str, ...]]:
    """The entrant, the paths that make it, and the files that could be a bot but do not play."""
    if upload.problem:
        return Entrant(name).failing(upload.problem).as_submission(), [], ()
    files = _last_attempt(upload.files) if upload.piled else upload.files
    folder = upload.folder or _copied(files)
    entrant = found(name, folder_bot, folder).as_submission()
    kept = [upload.folder] if upload.folder else list(files.values())
    if entrant.problem:
        return entrant, kept, ()
    home, scripts = Path(entrant.bot.cwd), [*map(Path, entrant.bot.scripts)]
    if home.is_relative_to(folder):
        main = (scripts[0] if scripts else home / MANIFEST).relative_to(folder).as_posix()
        within = home.relative_to(folder)
    else:
        within = Path(main := next(filter(archive_stem, folder.iterdir()), folder).name)
    used = [*with_imports(scripts, home), folder / main]
    idle = [(within / path.name).as_posix() for path in _bots_in(home) if path not in used]
    if home != folder:
        idle += [path.name for path in _bots_in(folder) if path not in used]
    if upload.piled and main in files:
        order = list(files)
        idle = [file for file in idle if file not in order[: order.index(main)]]
        if order[-1] in idle and order[-1].endswith(".py"):
            problem = f"nothing says whether {order[-1]} or the earlier {main} is the bot"
            return entrant.failing(f"{problem}; upload the one that counts as bot.py"), kept, ()
    return entrant, kept, tuple(idle)


def _last_attempt(files: Mapping[str, Path]) -> dict[str, Path]:
    """An archive that holds a bot replaces every file before it, and later code replaces it."""
    names = list(files)
    if len(names) > 1 and (whole := [name for name in names if _holds_bot(files[name])]):
        later = names[names.index(whole[-1]) + 1 :]
        has_code = any(name.endswith(".py") or name == MANIFEST for name in later)
        names = later if has_code else [whole[-1], *later]
    return {name: files[name] for name in names}


def _holds_bot(path: Path) -> bool:
    return bool(archive_stem(path)) and not found("", archive_bot, path).problem


def _copied(files: Mapping[str, Path]) -> Path:
    folder = scratch_folder() / "submission"
    folder.mkdir()
    for name, path in files.items():
        if Path(name).name.strip(".") and path.is_file():
            shutil.copyfile(path, folder / Path(name).name)
    return folder


def _bots_in(folder: Path) -> list[Path]:
    """The files that their author may have meant as the bot."""
    files = (path for path in sorted(folder.iterdir()) if path.is_file() and not path.is_symlink())
    return [p for p in files if _LIKE_A_BOT.fullmatch(p.name) or _holds_bot(p) or _acts(p)]


def _acts(path: Path) -> bool:
    if path.suffix != ".py" or is_scaffolding(path):
        return False
    with path.open("rb") as file:
        return bool(_DEFINES_ACT.search(file.read(_MAX_TEXT)))
