"""From the files that a course website has renamed, back to the bot that was uploaded."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from referee._bots.files import with_imports
from referee._bots.kinds import Bot, FileBot
from referee._bots.locate import MANIFEST, archive_stem, folder_bot
from referee._bots.scratch import scratch_folder
from referee._errors import RefereeError

# Canvas adds -1 to a name that it has seen before, and a browser adds (1).
_NUMBER = re.compile(r"(?<=.)(?:-\d+| ?\(\d+\))+(?=(?:\.tar)?\.\w+$|$)")
_CONVENTIONAL = (MANIFEST, "requirements.txt", "package.json", "Makefile")
_MAX_TEXT = 2**20


def canvas_bot(files: Sequence[tuple[str, Path]]) -> Bot:
    """The bot in one person's files, which are given oldest first with their names in Canvas."""
    small = [path for _, path in files if path.stat().st_size < _MAX_TEXT]
    text = b"\n".join(path.read_bytes() for path in small if not archive_stem(path))

    def mentioned(name: str) -> bool:
        return name.encode(errors="replace") in text

    restored: dict[str, Path] = {}
    for name, path in files:
        plain = _NUMBER.sub("", name)
        # A data file may really be called table-2.json, so the code has the last word.
        needed = plain.endswith(".py") or plain in _CONVENTIONAL or mentioned(plain)
        name = plain if needed and (plain.endswith(".py") or not mentioned(name)) else name
        if archive_stem(path) and not mentioned(name):  # a whole bot, in place of all before it
            restored.clear()
        restored[name] = path
    latest = files[-1][1]
    bot = restored_bot(
        {
            name: path
            for name, path in restored.items()
            if path == latest or mentioned(name) or not (archive_stem(path) and _is_code(restored))
        }
    )
    newest = next(name for name, path in restored.items() if path == latest)
    if isinstance(bot, FileBot) and _is_another_bot(Path(bot.cwd, Path(newest).name), bot):
        problem = f"nothing says whether {newest} or the earlier {Path(bot.file).name} is the bot"
        raise RefereeError(f"{problem}; upload the one that counts as bot.py")
    return bot


def _is_another_bot(script: Path, bot: FileBot) -> bool:
    if script.suffix != ".py" or script in with_imports([Path(bot.file)], script.parent):
        return False
    with script.open("rb") as file:
        return b"def act(" in file.read(_MAX_TEXT)


def restored_bot(files: Mapping[str, Path]) -> Bot:
    """The bot that these files make under these names."""
    folder = scratch_folder() / "submission"
    folder.mkdir()
    for name, path in files.items():
        if name.strip(".") and path.is_file():
            shutil.copyfile(path, folder / Path(name).name)
    return folder_bot(folder)


def _is_code(files: Mapping[str, Path]) -> bool:
    return any(name.endswith(".py") or name == MANIFEST for name in files)
