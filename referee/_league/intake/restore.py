"""From the files that a course website hands on, back to the bot that was uploaded."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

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

_LIKE_A_BOT = re.compile(r".*\.(rar|7z|tar|ipynb|py|py\.\w+)|bot\b.*\.(docx?|html|txt|rtf)", re.I)


def restored(name: str, upload: Upload) -> tuple[Entrant, list[Path], tuple[str, ...]]:
    """The entrant, the paths that make it, and the files that could be a bot but do not play."""
    if upload.problem:
        return Entrant(name).failing(upload.problem).as_submission(), [], ()
    files = _last_attempt(upload.files) if upload.piled else upload.files
    folder = upload.folder or _copied(files)
    entrant = found(name, folder_bot, folder).as_submission()
    kept = [upload.folder] if upload.folder else list(files.values())
    return entrant, kept, () if entrant.problem else _idle(entrant.bot, folder)


def _idle(bot: Bot, folder: Path) -> tuple[str, ...]:
    """The uploaded files that are named like a bot, and that the bot neither is nor imports."""
    used = with_imports([*map(Path, bot.scripts)], home := Path(bot.cwd))
    files = (path for path in sorted(folder.iterdir()) if path.is_file() and path not in used)
    # Nothing says which Python files a command runs.
    files = (path for path in files if bot.scripts or path.suffix != ".py")
    return tuple(
        path.name
        for path in files
        if (_LIKE_A_BOT.fullmatch(path.name) and not is_scaffolding(path))
        or (home == folder and not path.is_symlink() and _holds_bot(path))
    )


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
