"""Temporary folders for unpacked archives and frozen files. They last as long as the process."""

import atexit
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

_parent: list[Path] = []
# The empty folders that stand for submissions which could not be unpacked, each with the reason.
left_packed: dict[Path, str] = {}


def keep_scratch_in(folder: Path) -> None:
    """Use this folder in place of the system's, unless there is scratch already."""
    _parent[:] = [folder]


def scratch_folder() -> Path:
    """A new, empty folder."""
    return Path(tempfile.mkdtemp(dir=_root().name, prefix="")).resolve()


def in_scratch(path: str | Path) -> bool:
    return any(Path(path).is_relative_to(root) for root in scratch_roots())


def scratch_roots() -> list[str]:
    """The folder that holds all the others, if there is one yet."""
    return [os.path.realpath(_root().name)] if _root.cache_info().currsize else []


def remove_tree(folder: Path) -> None:
    """Delete what can be deleted, read-only files included, and follow no link."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError, RecursionError):
        for parent, subfolders, files in os.walk(folder):
            subfolders[:] = [name for name in subfolders if not is_link(Path(parent, name))]
            for path in (Path(parent, name) for name in subfolders + files):
                if not is_link(path) and (path.is_dir() or path.stat().st_nlink == 1):
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def is_link(path: Path) -> bool:
    """Whether this is a symbolic link or a Windows junction."""
    status = path.lstat()
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003
    return junction or stat.S_ISLNK(status.st_mode)


def clear_scratch() -> None:
    """Delete it all now, as a process must before it is replaced."""
    if scratch_roots():
        _root().cleanup()
        _root.cache_clear()


@cache
def _root() -> "tempfile.TemporaryDirectory[str]":
    atexit.register(clear_scratch)
    parent = _parent[0] if _parent else None
    return tempfile.TemporaryDirectory(prefix="referee-", dir=parent, ignore_cleanup_errors=True)
