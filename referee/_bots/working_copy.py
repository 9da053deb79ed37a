"""The copy of a frozen bot that it plays from, and may write in."""

import os
import posixpath
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.commands import program_for
from referee._bots.fault import Fault
from referee._bots.files import digest_of, list_files
from referee._bots.kinds import Bot, relative
from referee._bots.links import link_missing, make_link
from referee._bots.scratch import is_link
from referee._bots.snapshot import Snapshot
from referee._errors import RefereeError
from referee._text import printable

# How many folders above its own a bot can find its way around. Windows has a limit on paths.
_LEVELS = 1 if os.name == "nt" else 3
_LONG_AGO = 10**9  # seconds since 1970


class WorkingCopy:
    """A frozen bot's files in `folder`, laid out as the originals were.

    Links lead to what lay around the originals, so a path from `__file__` finds what it would
    have found. A sandbox shows only the copies.
    """

    def __init__(self, frozen: Snapshot, folder: Path) -> None:
        self._frozen = frozen
        self._original = Path(frozen.root) if frozen.root and os.path.isdir(frozen.root) else None
        self._folder = folder
        names = Path(frozen.root).parts[1:] or ("bot",)
        self._root = folder.joinpath(*names[-2 if frozen.start.submitted else -_LEVELS - 1 :])
        self._linked: set[str] = set()
        self._stamps: dict[str, tuple[int, int]] = {}

    def make(self, sandboxed: bool, packages: str, rivals: Collection[str]) -> Bot:
        """Copy the files, and return the bot that plays from them. No link leads to `rivals`."""
        frozen, root = self._frozen, self._root
        for name in (frozen.start.cwd, *frozen.folders):
            (root / name).mkdir(parents=True, exist_ok=True)
        for name, digest in frozen.files.items():
            stored, copy = Path(frozen.stored, name), root / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(stored, copy)
            if digest_of(copy) != digest:
                raise RefereeError(
                    f"{printable(str(stored))} is missing or has been changed since it was frozen; "
                    "put the recorded file back"
                )
            copy.chmod(0o755 if name in frozen.executable else 0o644)
            saved = _LONG_AGO + 2 * frozen.ages.get(name, 0)
            os.utime(copy, (saved, saved))  # so that any write, however soon, shows
            self._stamps[name] = _stamp(copy)
        for name, target in frozen.links.items():
            with suppress(OSError):
                make_link(target, root / name)
                self._linked.add(str(root / name))
        if self._original:
            self._link_surroundings(self._original, rivals)
        return self._bot(sandboxed, packages)

    def original_of(self, path: str) -> str:
        """Where a file that the bot found really lies; empty if it is frozen, or the bot's work."""
        if not Path(path).is_relative_to(self._folder):
            return path
        if not {path, *map(str, Path(path).parents)} & self._linked:
            return ""
        # Windows has a hard link or a copy where other systems have a symbolic link.
        return os.path.realpath(Path(self._frozen.root, relative(path, self._root)))

    def followed(self) -> list[Path]:
        """What lies behind each link that the bot has gone through, where the system notes that."""
        times = {path: os.lstat(path) for path in self._linked if os.path.islink(path)}
        used = [path for path, link in times.items() if link.st_atime_ns > link.st_mtime_ns]
        return [Path(os.path.realpath(path)) for path in sorted(used)]

    def restore(self, written: Path) -> None:
        """Put back what the bot wrote before its run was stopped."""
        for path in list_files([written], ()).files if written.is_dir() else ():
            copy = self._root / path.relative_to(written)
            if not {str(copy), *map(str, copy.parents)} & self._linked:
                with suppress(OSError):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, copy)

    def save_written(self, kept: Path | None) -> None:
        """Copy what the bot has written to `kept`, and to where it would have landed unfrozen.

        An original that someone else has changed meanwhile is left alone.
        """
        for name in self._written():
            targets = [kept / name] if kept else []
            if self._frozen.write_back and self._original:
                ours = {self._frozen.files.get(name, ""), digest_of(kept / name) if kept else None}
                original = self._original / name
                replaced_link = str(self._root / name) in self._linked
                if (replaced_link or digest_of(original) in ours) and not original.is_symlink():
                    targets.append(original)
            for target in targets:
                with suppress(OSError):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(self._root / name, target)

    def _written(self) -> Iterator[str]:
        with suppress(Fault, OSError):
            for path in list_files([self._root], ()).files:
                if self._stamps.get(name := relative(path, self._root)) != _stamp(path):
                    yield name

    def _link_surroundings(self, original: Path, rivals: Collection[str]) -> None:
        frozen, root = self._frozen, self._root
        inside = (root / name for name in (*frozen.files, *frozen.folders, f"{frozen.start.cwd}/x"))
        around = {folder for path in inside for folder in path.parents}
        around -= {self._folder, *self._folder.parents, *(root / name for name in frozen.folders)}
        made = []
        for folder in around:
            real = Path(os.path.normpath(original / os.path.relpath(folder, root)))
            made += link_missing(real, folder, rivals, may_copy=folder.is_relative_to(root))
        for name in frozen.passed_over:
            link = root / name
            made += link_missing((original / name).parent, link.parent, only=[link.name])
        self._linked.update(map(str, made))
        # On Windows, some are hard links or copies, which must not pass for the bot's writing.
        solid = [path for path in made if path.is_relative_to(root) and not is_link(path)]
        with suppress(Fault):
            for path in list_files(solid, ()).files:
                self._stamps[relative(path, root)] = _stamp(path)

    def _bot(self, sandboxed: bool, packages: str) -> Bot:
        frozen, start = self._frozen, self._frozen.start
        bot = replace(start.at(self._at), packages=packages)
        if self._keeps_cwd(sandboxed):
            bot = replace(bot, cwd=frozen.home)
        if not bot.words:
            return bot
        words = list(bot.words)
        for place, name in frozen.words.items():
            if bot.cwd == frozen.home or not start.cwd or os.path.isabs(words[place]):
                words[place] = self._at(name)
        is_copied = posixpath.normpath(f"{start.cwd}/{words[0]}") in {*frozen.files, *frozen.links}
        if 0 not in frozen.words and not (is_copied and os.path.dirname(words[0])):
            words[0] = program_for(words[0], Path(frozen.home), has_packages=bool(packages))
        return replace(bot, command=tuple(words))

    def _keeps_cwd(self, sandboxed: bool) -> bool:
        """Whether it plays in the config's folder itself, as a bot without a folder does."""
        frozen, start = self._frozen, self._frozen.start
        if not self._original or not os.path.isdir(frozen.home) or start.cwd in start.own:
            return False
        if not (start.cwd and frozen.words):
            return True
        # A command's words must then be changed to lead to the copies. A bare word, as in
        # "python -m mine", may be no path, and a sandbox has no originals to open by name.
        words = [start.words[place] for place in frozen.words]
        return not sandboxed and all(set(word) & set("./\\") for word in words)

    def _at(self, name: str) -> str:
        return os.path.normpath(self._root / name)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
