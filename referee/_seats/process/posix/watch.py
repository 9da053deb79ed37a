"""The thread that checks the memory and processes of the bots that are running."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from time import sleep

from referee._seats.process.child import CHECK_EVERY

Check = Callable[[], object]


class _Watch:
    """Calls each check five times a second, from its second chance on, so a quick match is spared.

    Its thread runs only while there is something to check.
    """

    _is_running: bool

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def add(self, check: Check) -> None:
        with self._lock:
            self._checks.add(check)
            if not self._is_running:
                threading.Thread(target=self._run, daemon=True).start()
                self._is_running = True

    def discard(self, check: Check) -> None:
        with self._lock:
            self._checks.discard(check)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._checks: set[Check] = set()
        self._is_running = False

    def _run(self) -> None:
        seen: set[Check] = set()
        while True:
            sleep(CHECK_EVERY)
            with self._lock:
                if not (running := self._checks.copy()):
                    self._is_running = False
                    return
            for check in seen & running:
                with suppress(OSError):  # such as too many open files; the next check may work
                    check()
            seen = running


watch = _Watch()
