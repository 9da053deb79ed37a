"""A bot as it was at one moment. Runs, leagues and cluster workers all play from these."""

import posixpath
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from referee._bots.kinds import Bot, relative

_TEXT_BYTES = 2**23


class Snapshot(Struct, frozen=True, kw_only=True):
    """`root` and `home` say where the originals were, and `stored` where the copies are.

    Every other path starts from `root`. A bot that is not copied has no root, and no `stored`.
    """

    start: Bot  # its `cwd` is empty if that lay outside `root`
    source: str  # the bot's `reference`
    home: str = ""
    root: str = ""
    stored: str = ""
    files: dict[str, str] = {}  # the SHA-256 of each
    outside: dict[str, str] = {}  # and of each that plays where it lies, by its path from `home`
    executable: tuple[str, ...] = ()
    ages: dict[str, int] = {}  # each file's place by when it was saved, which make goes by
    folders: tuple[str, ...] = ()
    links: dict[str, str] = {}
    passed_over: tuple[str, ...] = ()  # in its folder but no part of it, as .git is
    words: dict[int, str] = {}  # those of its command that name its own files, by place
    pins: dict[str, str] | None = None  # the version of each of its packages, once resolved
    write_back: bool = False  # whether what it writes is copied to `root` afterwards

    @property
    def id(self) -> str:
        """A hash of its files and of how it is started, wherever it came from.

        A seeded league deals by it, so the formula cannot change.
        """
        start = self.start
        entry = [getattr(start, key, "") for key in ("file", "module", "attr", "command", "build")]
        content = entry, sorted((self.files or self.outside).items()), sorted(self.links.items())
        return sha256(ascii(content).encode()).hexdigest()[:16]

    @property
    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file that is known to play, by its path from `home`."""
        paths = {name: posixpath.join(self.root, name) for name in self.files}
        return self.outside | {relative(paths[n], self.home): d for n, d in self.files.items()}

    def text(self) -> str:
        """The start of each of its files, for finding what its author wrote."""
        starts = []
        for name in self.files:
            with suppress(OSError), Path(self.stored, name).open("rb") as file:
                starts.append(file.read(_TEXT_BYTES // len(self.files)))
        return b"\n".join(starts).decode(errors="replace")
