"""Unpacking a `.zip` or `.tar.gz` that anyone may have made."""

import gzip
import lzma
import os
import re
import shutil
import stat
import tarfile
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from referee._bots.files import MAX_BYTES, MAX_FILES
from referee._bots.scratch import left_packed, remove_tree, scratch_folder
from referee._errors import RefereeError
from referee._text import excerpt, size_text

MAX_DEPTH = 32  # folders within folders
_MAX_NESTING = 2
_CLASS_SHARES = 10  # a class's archive may hold this many times the limits of one bot
_MAX_LISTED = 500_000  # entries, clutter included
_CLUTTER = {".venv", ".git", "__pycache__", "__MACOSX"}
_MAX_READ = 2**20
_DISK_KEPT_FREE = 256 * 2**20
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, gzip.BadGzipFile),
    *(EOFError, ValueError, NotImplementedError, RecursionError),
)

_lower_limit: ContextVar[int | None] = ContextVar("lower_limit", default=None)
_nesting: dict[Path, int] = {}  # of each folder that an archive was unpacked to


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    saved: float  # seconds since 1970
    open: Callable[[], IO[bytes] | None] | None  # None for a folder


@contextmanager
def unpacking_at_most(size: int) -> Iterator[None]:
    """Within the block, refuse an archive that holds more bytes than this, however it is nested."""
    token = _lower_limit.set(size)
    try:
        yield
    finally:
        _lower_limit.reset(token)


def unpack(archive: Path, name: str, of_class: bool = False) -> Path:
    """A scratch folder of this name, with the archive's files. Links and clutter are left out.

    In the archive `of_class`, the limits hold for each submission. One that is past them becomes an
    empty folder, with the reason in `left_packed`.
    """
    nesting = 1 + max((_nesting.get(folder, 0) for folder in archive.parents), default=0)
    where = f"cannot unpack {excerpt(archive.name)}"
    if nesting > _MAX_NESTING:
        raise RefereeError(f"{where}: archives can be nested only once")
    home = scratch_folder()
    folder = home / archive.parent.name / name
    try:
        folder.mkdir(parents=True)
        shares = _CLASS_SHARES if of_class else 1
        if archive.stat().st_size > MAX_BYTES * shares:
            raise too_large(shares)
        if archive.suffix.lower() == ".zip":
            _unpack_zip(archive, folder, of_class)
        else:
            with _CautiousGzip(archive) as stream:
                stream.limit = 2 * MAX_BYTES * shares
                unpack_tar(stream, folder, of_class)
    except (RefereeError, OSError, *_DAMAGE) as error:
        remove_tree(home)
        raise RefereeError(f"{where}: {_explained(error)}") from None
    _nesting[folder] = nesting
    return folder


def unpack_tar(stream: Any, folder: Path, of_class: bool = False) -> None:
    """Unpack an uncompressed tar. Unless it is a class's, it is read once from start to end."""
    with tarfile.open(fileobj=stream, mode="r:" if stream.seekable() else "r|") as tar:
        _write(_tar_members(tar), folder, of_class)


def _tar_members(tar: tarfile.TarFile) -> Iterator[_Member]:
    for member in tar:
        if member.isfile():
            yield _Member(
                member.name,
                member.size,
                member.mode,
                member.mtime,
                partial(tar.extractfile, member),
            )
        else:  # what is no folder is counted, but has no name to be written under
            yield _Member(member.name if member.isdir() else "", member.size, 0, 0, None)


def _unpack_zip(archive: Path, folder: Path, of_class: bool) -> None:
    try:  # macOS writes names in UTF-8 without saying so
        opened = zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        opened = zipfile.ZipFile(archive)
    with opened:
        entries = opened.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise RefereeError("it needs a password; make it again without one")
        # The other methods expand a whole chunk in memory, whatever size the archive declares.
        if {e.compress_type for e in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise RefereeError("it uses an unusual compression; make it again with deflate")
        members = []
        for entry in entries:
            mode, is_folder = entry.external_attr >> 16, entry.filename.endswith(("/", "\\"))
            if not stat.S_ISLNK(mode):
                read = None if is_folder else partial(opened.open, entry)
                saved = time.mktime((*entry.date_time, 0, 0, -1))
                members.append(_Member(entry.filename, entry.file_size, mode, saved, read))
        _write(members, folder, of_class)


def _write(members: Iterable[_Member], folder: Path, of_class: bool) -> None:
    room = shutil.disk_usage(folder).free - _DISK_KEPT_FREE
    wanted: Iterable[_Member] = _without_clutter(members)
    if of_class:
        wanted = _without_oversize(list(wanted), folder)
    wanted = _within_limits(wanted, _CLASS_SHARES if of_class else 1)
    # Where the members are listed already, nothing is written before a refusal.
    for member in list(wanted) if of_class or isinstance(members, list) else wanted:
        if (room := room - member.size) < 0:
            raise RefereeError("the disk has too little room for it")
        if not (parts := _safe_parts(member.name)):
            continue
        path = folder.joinpath(*parts)
        (path.parent if member.open else path).mkdir(parents=True, exist_ok=True)
        if member.open and (source := member.open()):
            with source, path.open("wb") as file:
                start = source.read(2)
                file.write(start)
                shutil.copyfileobj(source, file, 2**16)
            if member.mode & stat.S_IXUSR or start == b"#!":  # Windows keeps no such bit
                path.chmod(0o755)
            with suppress(OSError, OverflowError):  # a build goes by which file is the newer
                os.utime(path, (member.saved, member.saved))


def _without_clutter(members: Iterable[_Member]) -> Iterator[_Member]:
    for count, member in enumerate(members, 1):
        if count > _MAX_LISTED or member.size < 0:
            raise too_large()
        parts = _parts(member.name)
        if _CLUTTER.isdisjoint(parts) and not (parts and parts[-1].startswith("._")):
            yield member


def _within_limits(members: Iterable[_Member], shares: int = 1) -> Iterator[_Member]:
    """The members, until they are past this many times the limits of one bot."""
    size, paths = 0, set[tuple[str, ...]]()
    for count, member in enumerate(members, 1):
        parts = _safe_parts(member.name)
        paths.update(parts[:end] for end in range(1, len(parts) + 1))
        size += member.size
        if (most := _lower_limit.get()) and size > most:
            raise RefereeError(f"it holds more than the limit of {size_text(most)}")
        if max(count, len(paths)) > MAX_FILES * shares or size > MAX_BYTES * shares:
            raise too_large(shares)
        yield member


def _without_oversize(members: list[_Member], folder: Path) -> list[_Member]:
    """The members of those submissions in a class's archive that are each within the limits."""
    names = [_parts(member.name) for member in members]
    # A folder that holds everything else only wraps the submissions.
    depth = 2 if len({parts[0] for parts in names if parts and parts[0][0] != "."}) == 1 else 1
    submissions: defaultdict[tuple[str, ...], list[_Member]] = defaultdict(list)
    for parts, member in zip(names, members, strict=True):
        submissions[parts[:depth]].append(member)
    for top, own in submissions.items():
        try:
            list(_within_limits(own))
        except RefereeError as error:
            (place := folder.joinpath(*_safe_parts("/".join(top)))).mkdir(
                parents=True, exist_ok=True
            )
            left_packed[place], submissions[top] = f"it cannot be unpacked: {error}", []
    return [m for parts, m in zip(names, members, strict=True) if submissions[parts[:depth]]]


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))


def _safe_parts(name: str) -> tuple[str, ...]:
    parts = _parts(name)
    # Windows reads ".. " as "..", and "c:x" as a path on another drive.
    odd = os.name == "nt" and any(":" in part or not part.strip(". ") for part in parts)
    if odd or ".." in parts or re.match(r"[/\\]|[A-Za-z]:", name):
        raise RefereeError(f'"{excerpt(name)}" would lie outside its folder')
    if len(parts) > MAX_DEPTH:
        raise RefereeError(f"its folders are nested past the limit of {MAX_DEPTH}")
    return parts


def too_large(shares: int = 1) -> RefereeError:
    limit = f"{MAX_FILES * shares:,} files and {size_text(MAX_BYTES * shares)}"
    return RefereeError(f"it is past the limit of {limit}")


def _explained(error: Exception) -> str:
    if isinstance(error, RefereeError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"it is damaged, or no such archive ({excerpt(str(error))}); make it again"


class _CautiousGzip(gzip.GzipFile):
    """`tarfile` reads a header whole, at whatever length it claims."""

    limit = 0  # bytes

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _MAX_READ or self.tell() > self.limit:
            raise too_large()
        return super().read(size)
