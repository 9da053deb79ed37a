"""What is asked of the kernel for a bot's sake: limits, and a hold on its descendants."""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress

_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36

# macOS has neither. There, a bot's process group is what holds its descendants.
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else lambda *_: 0


def die_with_parent(wanted: bool = True) -> None:
    """Have the kernel kill this process when the thread that started it ends."""
    _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL if wanted else 0, 0, 0, 0)


def adopt_orphans() -> None:
    """Become the parent of any descendant that loses its own, so that none can slip away."""
    _prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_descendants() -> None:
    """Kill and reap whatever is left below this process."""
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:  # none left
            return
        if not (left := _children()):
            return
        for pid in left:  # whose own children then become ours
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.waitpid(-1, 0)


def _children() -> list[int]:
    """This process's children, on Linux. Importing psutil for this would slow every fork."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            if file.read().rpartition(b")")[2].split()[1:2] == [b"%d" % os.getpid()]:
                found.append(int(pid))
    return found


def within_ceiling(limit: int, value: int) -> int:
    """The value, or the hard limit that we were started with if that is lower."""
    ceiling = resource.getrlimit(limit)[1]
    return value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)


def set_limit(limit: int, value: int) -> None:
    """Set a limit for good, unless the system refuses it."""
    with suppress(ValueError, OSError):
        resource.setrlimit(limit, (within_ceiling(limit, value),) * 2)


def limit_memory(size: int) -> None:
    # Not RLIMIT_AS: Node and Java reserve gigabytes of address space that they never touch.
    set_limit(resource.RLIMIT_DATA, size)


def can_limit_memory(size: int) -> bool:
    """Whether `limit_memory` will have any effect. Current macOS refuses it."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    try:
        resource.setrlimit(
            resource.RLIMIT_DATA, (within_ceiling(resource.RLIMIT_DATA, size), before[1])
        )
    except (ValueError, OSError):
        return False
    resource.setrlimit(resource.RLIMIT_DATA, before)
    return True
