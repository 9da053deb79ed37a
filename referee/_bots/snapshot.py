"""A bot as it was when it entered. Runs, leagues and cluster workers all play from these."""

import posixpath
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from referee._bots.files import digest_of
from referee._bots.kinds import Bot, relative


class Snapshot(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The copy of a bot, in the folder `stored`. A house bot or a model has no files to copy.

    The copy is laid out as the originals were. Paths start from its top, unless noted.
    """

    start: Bot
    source: str  # the bot's `reference`
    stored: str = ""
    home: str = ""  # the original of `start.home`, where that is known and is the user's own
    files: dict[str, str] = {}  # the SHA-256 of each
    executable: tuple[str, ...] = ()
    ages: dict[str, int] = {}  # each file's place by when it was saved, which make goes by
    folders: tuple[str, ...] = ()
    links: dict[str, str] = {}
    words: dict[int, str] = {}  # the absolute paths in its command that lead to its files, by place
    runtime: str = ""  # the absolute path of a virtual environment's program that its command names
    pins: dict[str, str] | None = None  # the version of each of its packages, once resolved
    incomplete: bool = False  # it has played with files from beside it, which were not copied

    @property
    def id(self) -> str:
        """A hash of the copy as it is laid out, and of how it is started."""
        return self._hash_from("")

    @property
    def code_id(self) -> str:
        """Like `id`, but the same wherever the bot's files lie in relation to the config."""
        folders = [posixpath.dirname(name) for name in (*self.start.own, *self.files, *self.links)]
        return self._hash_from(posixpath.commonpath(folders or [""]))

    def _hash_from(self, folder: str) -> str:
        def inside(name: str) -> str:
            return name.removeprefix(f"{folder}/")

        start = self.start.at(inside)
        entry = [getattr(start, key, "") for key in ("file", "module", "attr", "command", "build")]
        files = sorted((inside(name), digest) for name, digest in self.files.items())
        links = sorted((inside(name), target) for name, target in self.links.items())
        return sha256(ascii((entry, files, links)).encode()).hexdigest()[:16]

    @property
    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file, by the path of its original from `home`."""
        home = f"/{self.start.home}"
        return {posixpath.relpath(f"/{name}", home): digest for name, digest in self.files.items()}

    def completes(self, earlier: "Snapshot") -> bool:
        """Whether this is the same bot as an incomplete copy, with at least the same files."""
        has_all = set(earlier.files.values()) <= set(self.files.values())
        return earlier.incomplete and earlier.source == self.source and has_all

    def adds_only_files_of(self, bot: Bot, earlier: "Snapshot") -> bool:
        """Whether all that this copy has over an earlier one is what the bot's `files` list."""
        listed, had = [relative(path, bot.home) for path in bot.files], set(earlier.files.values())
        added = (Path(name) for name, digest in self.hashes.items() if digest not in had)
        return all(any(map(path.is_relative_to, listed)) for path in added)

    def edited_originals(self) -> list[str]:
        """The files whose originals are still there, and differ from the copy."""
        hashes = self.hashes if self.home else {}
        return [n for n, old in hashes.items() if digest_of(Path(self.home, n)) not in ("", old)]
