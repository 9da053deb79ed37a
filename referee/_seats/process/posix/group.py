"""A bot's process group. In a sandbox, none of its processes can leave it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

_LONGEST_EXCUSE = 20  # times a move's limit, so that every wait ends
_PROCESSOR_CLOCK = 2


def members(group: int) -> list[int]:
    """The ids of the processes in a group."""
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError):  # it has just exited
            if os.getpgid(pid) == group:
                found.append(pid)
    return found


def signal_group(group: int, number: int) -> None:
    try:  # noqa: SIM105 (this is done twice a move, and `suppress` takes as long as the call)
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for a dead group
        pass


def processor_seconds(pids: list[int]) -> float:
    """The processor time of these processes, to the nanosecond, without that of their children."""
    total = 0.0
    for pid in pids:
        with suppress(OSError):
            total += time.clock_gettime(~pid << 3 | _PROCESSOR_CLOCK)  # as clock_getcpuclockid
    return total


def time_without_a_core(
    group: int, tasks_started: Callable[[], int], allowed: float
) -> Iterator[float]:
    """For each step of a long move, the seconds for which other programs kept the bot waiting.

    A bot can make itself wait too, behind its own threads and children. So no second is excused in
    which any of them ran. Nor is a step in which it started or lost one, whose time might be
    missed. `tasks_started` counts the threads and processes that it has ever started.
    """
    queued = idle = excused = 0.0
    last = _reading(group, tasks_started)
    yield 0.0
    while True:
        now = _reading(group, tasks_started)
        if (now.tasks, now.pids) == (last.tasks, last.pids):
            queued += max(now.queued - last.queued, 0)
            idle += (now.time - last.time) - (now.processor - last.processor)
        last, before = now, excused
        excused = max(before, min(queued, idle, _LONGEST_EXCUSE * allowed))
        yield excused - before


class _Reading(NamedTuple):
    tasks: int
    pids: list[int]
    time: float
    processor: float
    queued: float


def _reading(group: int, tasks_started: Callable[[], int]) -> _Reading:
    tasks, pids = tasks_started(), members(group)
    return _Reading(tasks, pids, time.monotonic(), processor_seconds(pids), _queued_seconds(pids))


def _queued_seconds(pids: list[int]) -> float:
    """How long the threads of these processes have waited for a core, in all."""
    nanoseconds = 0
    for pid in pids:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with open(f"/proc/{pid}/task/{thread}/schedstat", "rb", buffering=0) as file:
                    nanoseconds += int(file.read().split()[1])
    return nanoseconds / 1e9
