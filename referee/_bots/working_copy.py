"""The folder that a bot plays in, and may write in. Its snapshot stays as it was."""

import os
import shutil
from contextlib import suppress
from importlib.machinery import all_suffixes
from pathlib import Path

from msgspec.structs import replace

from referee._bots.commands import program_for
from referee._bots.fault import Fault
from referee._bots.files import digest_of, list_files
from referee._bots.kinds import Bot, CommandBot, relative
from referee._bots.snapshot import Snapshot
from referee._errors import RefereeError
from referee._text import printable

_LONG_AGO = 10**9  # seconds since 1970


class WorkingCopy:
    """A snapshot's files in the empty folder `top`, with nothing else."""

    def __init__(self, snapshot: Snapshot, top: Path) -> None:
        self._snapshot, self._top = snapshot, top
        self._stamps: dict[str, tuple[int, int]] | None = None

    def make(self, packages: str) -> Bot:
        """Copy the files, and return the bot that plays from them with these packages."""
        snapshot, top = self._snapshot, self._top
        for name in (snapshot.start.cwd, *snapshot.folders):
            (top / name).mkdir(parents=True, exist_ok=True)
        for name, digest in snapshot.files.items():
            stored, copy = Path(snapshot.stored, name), top / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(stored, copy)
            if digest_of(copy) != digest:
                raise RefereeError(
                    f"{printable(str(stored))} is missing, or has been changed since the bot "
                    "entered; put the recorded file back"
                )
            copy.chmod(0o755 if name in snapshot.executable else 0o644)
            saved = _LONG_AGO + 2 * snapshot.ages.get(name, 0)
            os.utime(copy, (saved, saved))  # so that any write, however soon, shows
        for name, target in snapshot.links.items():
            with suppress(OSError):  # Windows needs a privilege for this
                os.symlink(target, top / name)
        bot = replace(snapshot.start.at(self._at), own=(str(top),), packages=packages)
        bot = replace(bot, has_modules=_has_modules(snapshot))
        return replace(bot, command=self._command(bot)) if isinstance(bot, CommandBot) else bot

    def restore(self, kept: Path) -> None:
        """Once the bot is built, put back what it wrote before its run was stopped."""
        with suppress(Fault, OSError):
            self._stamps = {relative(p, self._top): _stamp(p) for p in _files_in(self._top)}
        for path in _files_in(kept) if kept.is_dir() else ():
            copy = self._top / path.relative_to(kept)
            if copy.resolve() == copy:  # a link could lead out of the copy
                with suppress(OSError):
                    _copy_file(path, copy)

    def save_written(self, kept: Path) -> None:
        """Copy to `kept` each file that the bot has written since `restore`."""
        with suppress(Fault, OSError):
            for path in _files_in(self._top) if self._stamps is not None else ():
                if (self._stamps or {}).get(name := relative(path, self._top)) != _stamp(path):
                    _copy_file(path, kept / name)

    def _command(self, bot: CommandBot) -> tuple[str, ...]:
        words = list(bot.command)
        words[0] = self._snapshot.runtime or program_for(words[0], bool(bot.packages))
        for place, name in self._snapshot.words.items():
            words[place] = self._at(name)
        return tuple(words)

    def _at(self, name: str) -> str:
        return os.path.normpath(self._top / name)


def _has_modules(snapshot: Snapshot) -> bool:
    start = snapshot.start
    code = (name for name in snapshot.files if name.endswith((*all_suffixes(), ".zip")))
    return bool(start.build) or any(name != getattr(start, "file", "") for name in code)


def _files_in(folder: Path) -> list[Path]:
    return list_files([folder], ()).files


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
