"""Taking turns on a core with the workers of other referees.

Two matches on one core alternate move by move and empty each other's caches, which makes both a
third slower. So a worker waits for another's batch to end. It never waits long, since that batch
may be slow or its referee suspended.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic, sleep

from referee._seats import cores

_LONGEST_WAIT = 0.25  # seconds; a quick batch takes less than half of it
_REST = 2.5  # seconds without waiting, after a wait in vain
_POLL = 0.002


class CoreTurns:
    """For a process that is held to one core. For any other, it does nothing."""

    def __init__(self) -> None:
        self._rests_until = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        with ExitStack() as held:
            if len(allowed := cores.allowed()) == 1 and monotonic() > self._rests_until:
                # Every user's referees can lock these folders, and no sandbox shows them.
                core = f"/sys/devices/system/cpu/cpu{min(allowed)}"
                deadline = monotonic() + _LONGEST_WAIT
                try:
                    # The first lock is the next in line's, so that no worker has two turns running.
                    with _locked(f"{core}/topology", deadline):
                        held.enter_context(_locked(core, deadline))
                except OSError:
                    self._rests_until = monotonic() + _REST
            yield


@contextmanager
def _locked(folder: str, deadline: float) -> Iterator[None]:
    """Hold a folder's lock. Raises `OSError` if it cannot be had by the deadline."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            sleep(_POLL)
        else:
            raise TimeoutError
        yield
    finally:
        os.close(descriptor)
