"""The one way to write output: whole or not at all, and never over anyone's work.

| to write                                             | use                        |
|------------------------------------------------------|----------------------------|
| a result, which a person might edit or might own     | `Output(folder).write`     |
| a file that referee reads back, as `league.json`     | `write_state`              |
| such a file, if a user is told that it is safe       | `write_durably`            |
| files that are handed over for good, as a kit        | `create_files`             |
"""

import csv
import hashlib
import io
import json
import os
import re
import secrets
import shutil
import stat
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from referee._errors import RefereeError
from referee._migrate.output import unlisted_output
from referee._text import printable

LEDGER = ".referee-written"
EARLIER = "earlier"  # the folder that keeps what was adopted, once it is replaced
_DRAFT = ".referee-draft"
# A number is no formula, and nor is the lone dash that Moodle needs back as it is.
_HARMLESS = re.compile(r"-|[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
_LOCK = threading.RLock()


class _Entry(Struct, frozen=True, omit_defaults=True):
    """A line of the ledger. The last line about a file is the one that counts."""

    file: str
    # Noted before the file is replaced, with its old hash too, so a kill leaves it ours either way.
    hashes: tuple[str, ...] = ()
    mode: int | None = None  # of a file that was removed, for when it is written again
    adopted: bool = False  # an earlier release wrote it, and someone may have edited it since


class Output:
    """The results in one folder, and the hidden ledger there that tells which files are referee's.

    Names are paths from the folder, with `/`. Give the top folder, such as a league's and not its
    `site/`, so that the ledger is never published. Any thread may call any method. Each raises
    `RefereeError`, with the remedy, rather than touch a file that is someone else's or was changed.
    """

    def __init__(self, folder: Path) -> None:
        self._shown, self._folder = folder, folder.absolute()
        self._ledger = self._folder / LEDGER
        self._entries: dict[str, _Entry] = {}
        self._read_at: tuple[int, ...] | None = None
        self._lines = 0

    def begin(self) -> None:
        """Start the ledger, and clear away what a kill left. Call it under the folder's lock."""
        with self._opened(LEDGER):
            if not self._read_at:
                self._rewrite_ledger()
            for folder in {self._folder, *((self._folder / name).parent for name in self._entries)}:
                for draft in folder.glob(f".*{_DRAFT}"):
                    with suppress(OSError):
                        draft.unlink()

    def check(self, *names: str) -> None:
        """Refuse now what writing would refuse later. `site/` means referee's files in there."""
        with self._opened(""):
            folders = tuple(name for name in names if name.endswith("/"))
            files = [name for name in names if name not in folders]
            for name in [*files, *(name for name in self._entries if name.startswith(folders))]:
                self._hash_if_ours(name)

    def changed(self) -> list[str]:
        """The files that someone has changed since referee wrote them."""
        with self._opened(""):
            known = (entry for entry in self._entries.values() if entry.hashes)
            return [e.file for e in known if _hash(self._folder / e.file) not in (None, *e.hashes)]

    def write(self, name: str, content: str | bytes, *, private: bool = False) -> None:
        """Write a file, text as UTF-8. A new `private` file is for its owner's eyes only."""
        data = _encoded(content)
        with self._opened(name):
            new = hashlib.sha256(data).hexdigest()
            if _hash(self._folder / name) != new:
                with self.writing(name, private=private) as file:
                    file.write(data)
            elif not (entry := self._entries.get(name)) or entry.adopted or new not in entry.hashes:
                self._note(_Entry(name, (new,)))  # it is right already, and keeps its time stamp

    def write_sheet(
        self,
        name: str,
        rows: Iterable[Iterable[object]],
        *,
        marked: bool = True,
        private: bool = False,
    ) -> None:
        """Write rows as CSV. Excel reads UTF-8 only if it is `marked` with a byte-order mark."""
        self.write(name, "\ufeff" * marked + sheet_text(rows), private=private)

    @contextmanager
    def writing(self, name: str, *, private: bool = False) -> Iterator[BinaryIO]:
        """A draft to write a large file to. It takes the file's place if the block ends well."""
        with self._opened(name):
            self._hash_if_ours(name)
            mode = self._entries.get(name, _Entry(name)).mode or (0o600 if private else None)
        with _drafted(self._folder / name, self._shown / name, mode) as (file, draft, target):
            yield file
            file.close()
            with self._opened(name):
                old = self._hash_if_ours(name)
                self._keep_if_adopted(name, old)
                self._note(_Entry(name, tuple(filter(None, (old, _hash(draft))))))
                os.replace(draft, target)

    def remove(self, name: str) -> None:
        """Delete a file, if it is there."""
        with self._opened(name):
            if old := self._hash_if_ours(name):
                path = self._folder / name
                self._keep_if_adopted(name, old)
                self._note(_Entry(name, (old,), stat.S_IMODE(path.stat().st_mode)))
                path.unlink()

    def prune(self, folder: str, keep: Collection[str]) -> None:
        """Delete referee's files under `folder`, except those in `keep`. Anyone else's stay."""
        with self._opened(folder):
            inside, kept = folder.rstrip("/") + "/", set(keep)
            for name, entry in list(self._entries.items()):
                if name.startswith(inside) and name not in kept and entry.hashes:
                    self.remove(name)
                    # The name is now free for anyone's file.
                    self._note(_Entry(name, mode=self._entries[name].mode))

    @contextmanager
    def _opened(self, name: str) -> Iterator[None]:
        with _LOCK:
            try:
                self._read_ledger()
                yield
            except OSError as error:
                raise cannot_write(self._shown / name, error) from None

    def _hash_if_ours(self, name: str) -> str | None:
        """The file's hash, or None if there is no such file. Raises if it is not ours to touch."""
        found, hashes = _hash(self._folder / name), self._entries.get(name, _Entry(name)).hashes
        if found is None or found in hashes:
            return found
        where = printable(str(self._shown / name))
        why = "was changed after referee wrote it" if hashes else "was not written by referee"
        remedy = "Move or delete it, then give the command again."
        if hashes and name == "grades.csv":
            remedy = f'To correct a grade, put it under "overrides" in the config. {remedy}'
        raise RefereeError(f"{where} {why}, so it is not overwritten. {remedy}")

    def _keep_if_adopted(self, name: str, found: str | None) -> None:
        if not (found and self._entries[name].adopted):
            return
        copy, number = Path(EARLIER, name), 1
        while _hash(self._folder / copy) not in (None, found):
            copy = Path(f"{EARLIER}-{(number := number + 1)}", name)
        original = self._folder / name
        mode = stat.S_IMODE(original.stat().st_mode)
        with _drafted(self._folder / copy, self._shown / copy, mode) as (file, draft, target):
            file.write(original.read_bytes())
            file.close()
            os.replace(draft, target)
        if name == "grades.csv":
            warnings.warn(
                "the grades.csv from before this update is now "
                f"{printable(str(self._shown / copy))}. If you corrected a grade in it, put that "
                'under "overrides" in the config',
                stacklevel=1,
            )

    def _read_ledger(self) -> None:
        """Read it, unless it is as this object last saw it."""
        if (now := _stamp(self._ledger)) == self._read_at:
            return
        self._entries, self._read_at = {}, now
        if not now:
            for name in unlisted_output(self._folder):
                self._entries[name] = _Entry(name, (_hash(self._folder / name) or "",), None, True)
            return
        lines = self._ledger.read_bytes().splitlines()
        self._lines = len(lines)
        for line in lines:
            with suppress(ValueError, msgspec.DecodeError):  # a kill may have cut it short
                entry = msgspec.json.decode(line, type=_Entry)
                if not (Path(entry.file).anchor or ".." in Path(entry.file).parts):
                    self._entries[entry.file] = entry

    def _note(self, entry: _Entry) -> None:
        self._entries[entry.file] = entry
        if not self._read_at or self._lines > 2 * len(self._entries) + 100:
            self._rewrite_ledger()
            return
        with self._ledger.open("ab") as file:
            file.write(_line(entry))
        self._lines, self._read_at = self._lines + 1, _stamp(self._ledger)

    def _rewrite_ledger(self) -> None:
        write_state(self._ledger, b"".join(map(_line, self._entries.values())))
        self._lines, self._read_at = len(self._entries), _stamp(self._ledger)


def write_state(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace a file that is referee's own working state, which no ledger needs to guard.

    It is replaced whole and keeps its mode. If it is right already, it keeps its time stamp.
    """
    data = _encoded(content)
    with suppress(OSError):
        if path.stat().st_size == len(data) and path.read_bytes() == data:
            return
    with _drafted(path, path, 0o600 if private else None) as (file, draft, target):
        file.write(data)
        file.close()
        os.replace(draft, target)


def write_durably(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """As `write_state`, but the file outlasts a power cut once this has returned."""
    made = [folder for folder in path.absolute().parents if not folder.exists()]
    with _drafted(path, path, 0o600 if private else None) as (file, draft, target):
        file.write(_encoded(content))
        file.flush()
        os.fsync(file.fileno())
        file.close()
        os.replace(draft, target)
    for folder in (target.parent, *(new.parent for new in made)):
        with suppress(OSError):  # Windows, and some shares, cannot open or sync a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def create_files(folder: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    """Write new files and folders into `folder`, all or none, and return their paths.

    Refuses if the first part of any name exists there already.
    """
    tops = sorted({Path(name).parts[0] for name in files})
    for top in tops:
        refuse_existing(folder / top)
    fresh = not os.path.lexists(folder)
    draft = _draft_in(folder.absolute().parent if fresh else folder)
    moves = [(draft, folder)] if fresh else [(draft / top, folder / top) for top in tops]
    moved = []
    try:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(_encoded(content))
        for source, target in moves:
            moved.append((source.rename(target), source))
    except BaseException as error:
        for target, source in moved:
            target.rename(source)
        if isinstance(error, OSError):
            raise cannot_write(folder, error) from None
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return [folder / name for name in sorted(files)]


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """A draft of one new file, which gets its name if the block ends well."""
    refuse_existing(path)
    with _drafted(path.absolute(), path, None) as (file, draft, target):
        yield file
        file.close()
        refuse_existing(target)
        os.replace(draft, target)


def refuse_existing(path: Path) -> None:
    """Raise if anything has this path."""
    if os.path.lexists(path):
        raise RefereeError(
            f"{printable(str(path))} exists already, and is never overwritten; "
            "move it, or choose another name"
        )


def cannot_write(path: Path, error: OSError) -> RefereeError:
    """The error to show when the system refuses a write."""
    # Windows refuses to replace a file that another program has open.
    in_use = os.name == "nt" and isinstance(error, PermissionError)
    hint = "; if it is open in another program, close it" if in_use else ""
    return RefereeError(f"cannot write {printable(str(path))}: {error.strerror}{hint}")


def json_text(value: object) -> str:
    """Indented JSON, ending in a line break."""
    text = io.StringIO()  # `dumps` would first gather millions of small strings for a large field
    json.dump(msgspec.to_builtins(value), text, indent=2, ensure_ascii=False)
    return text.getvalue() + "\n"


def sheet_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV, with no cell that a spreadsheet would take for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons."""
    if _HARMLESS.fullmatch(text):
        return text
    parts = printable(text).split(";")
    return ";".join("'" + p if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in parts)


@contextmanager
def _drafted(path: Path, shown: Path, mode: int | None) -> Iterator[tuple[BinaryIO, Path, Path]]:
    """An open draft, its path, and the path that it is to replace, with any link followed.

    It has the mode and group of that file, or else `mode`. A draft that is left is deleted.
    """
    target = Path(os.path.realpath(path)) if os.path.islink(path) else path
    draft, group = _draft_in(target.parent), None
    try:
        with suppress(FileNotFoundError):
            old = target.stat()
            mode, group = stat.S_IMODE(old.st_mode), old.st_gid
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, mode or 0o666)) as file:
            if group is not None and hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(draft, -1, group)
            if mode is not None:
                with suppress(OSError):  # some shares have no modes
                    draft.chmod(mode)
            yield file, draft, target
    except OSError as error:
        raise cannot_write(shown, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".{secrets.token_hex(6)}{_DRAFT}"


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


def _hash(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        found = path.stat()
    except FileNotFoundError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _line(entry: _Entry) -> bytes:
    # The break comes first, so that a line which was cut short spoils no other.
    return b"\n" + json.dumps(msgspec.to_builtins(entry)).encode()
