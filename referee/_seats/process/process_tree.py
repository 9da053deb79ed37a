"""A bot's processes, taken together: finding them, and measuring their memory and time."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import psutil
from psutil import Process

from referee._seats.process.child import MAX_PROCESSES


def descendants(pid: int | None = None) -> list[Process]:
    """Every process below this one, or below `pid`."""
    try:
        return Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def tree(pid: int) -> list[Process]:
    """A process and its descendants; none if it has gone."""
    try:
        return [Process(pid), *descendants(pid)]
    except psutil.Error:
        return []


def with_ids(pids: Iterable[int]) -> list[Process]:
    """Those of these processes that are still there."""
    found = []
    for pid in pids:
        with suppress(psutil.Error):
            found.append(Process(pid))
    return found


def kill(processes: Iterable[Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def limit_broken(processes: Sequence[Process], memory: int) -> str:
    """The limit that these processes are past, "processes" or "memory"; empty if neither."""
    if len(processes) > MAX_PROCESSES:
        return "processes"
    # The first figure is quick to read, and is never less than the second.
    over = _total(processes, lambda process: process.memory_info().rss) > memory
    if over and sys.platform == "linux":
        over = _total(processes, _share_of_memory) > memory
    return "memory" if over else ""


def cpu_seconds(processes: Iterable[Process]) -> float:
    """The processor time of these processes, and of the children that they have waited for."""
    return _total(processes, lambda process: sum(process.cpu_times()[:4]))


def wants_a_core(processes: Iterable[Process]) -> bool:
    """Whether any of them is running or ready to, rather than asleep. Only Linux tells."""
    if sys.platform != "linux":
        return False
    return _total(processes, lambda process: process.status() == psutil.STATUS_RUNNING) > 0


def _total(processes: Iterable[Process], measure: Callable[[Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error, OSError):  # it has just exited
            total += measure(process)
    return total


def _share_of_memory(process: Process) -> int:
    """Pages that several processes share are split between them, and files' pages are left out.

    psutil's own proportional figure includes mapped files, which is most of a library like PyTorch.
    """
    with suppress(PermissionError):  # a process can hide this, and then pays for every page
        if share := _kilobytes(process, "smaps_rollup", (b"Pss_Anon", b"Pss_Shmem")):
            return 1024 * share
    return 1024 * _kilobytes(process, "status", (b"RssAnon", b"RssShmem"))


def _kilobytes(process: Process, file: str, fields: tuple[bytes, ...]) -> int:
    with open(f"/proc/{process.pid}/{file}", "rb") as lines:
        return sum(int(line.split()[1]) for line in lines if line.startswith(fields))
