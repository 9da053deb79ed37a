"""The machine's cores: how many there are, and which of them a match plays on.

Only Linux lets a program choose. Elsewhere every set of cores is empty, and choosing does nothing.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

Cores = frozenset[int]


def usable_cores() -> int:
    """The cores that we may run on, or fewer where a container's quota allows less."""
    return max(1, int(min([len(allowed()) or os.cpu_count() or 1, *cpu_quotas(Path("/"))])))


def allowed() -> Cores:
    """The cores that this thread may run on."""
    return frozenset(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ())


def current() -> Cores:
    """The core that this thread is running on."""
    return allowed() & {_libc().sched_getcpu()}


def shares(workers: int) -> list[Cores]:
    """An equal share of the cores for each worker. They overlap only if there are too few."""
    if not (cores := sorted(allowed())):
        return [frozenset()] * workers
    size = max(1, len(cores) // workers)
    # Another referee should not leave the same cores spare.
    first = int.from_bytes(os.urandom(4)) if len(cores) % workers else 0
    return [
        frozenset(cores[(first + worker * size + n) % len(cores)] for n in range(size))
        for worker in range(workers)
    ]


def hold_to(cores: Cores, thread: int = 0) -> None:
    """Keep a thread, by default this one, on these cores, with whatever it starts from now on."""
    if cores and sys.platform == "linux":
        with suppress(OSError):  # it has ended, or the system does not let us choose
            os.sched_setaffinity(thread, cores)


def hold_tree_to(cores: Cores, pid: int) -> None:
    """Move every thread of a process and of its children to these cores."""
    with suppress(OSError):  # it has ended, or this kernel does not list children
        threads = os.listdir(f"/proc/{pid}/task")
        for thread in threads:
            hold_to(cores, int(thread))
        for thread in threads:
            with open(f"/proc/{pid}/task/{thread}/children", "rb", buffering=0) as file:
                children = file.read().split()
            for child in children:
                hold_tree_to(cores, int(child))


def cpu_quotas(root: Path) -> Iterator[float]:
    """The quota, in cores, of each Linux control group that we are in, at every level."""
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        group = PurePosixPath(name.lstrip("/"))
        for level in (group, *group.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            # Version 2 of control groups names no controller, and keeps both figures in one file.
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            with suppress(OSError, ValueError):  # no such level here, or no quota
                quota, period = " ".join((folder / file).read_text() for file in files).split()
                if int(quota) > 0:
                    yield int(quota) / int(period)


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None)
