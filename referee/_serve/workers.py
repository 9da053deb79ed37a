"""Processes that do the server's slow work, one call at a time, and end when the server does."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any, Generic, TypeVar

from referee._bots.scratch import clear_scratch
from referee._errors import RefereeError
from referee._pools.worker import listen, start_worker
from referee._seats.cores import allowed, hold_to
from referee._text import excerpt

T = TypeVar("T")

_CALLS_EACH = 100  # before a process is replaced, so that nothing piles up in it
_TO_EXIT = 4.0  # seconds


class WorkerCall(Generic[T]):
    """A function that is running in a worker. `done` is set once it has ended, however it did."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process, self.started = process, monotonic()
        self.done = threading.Event()
        self.outcome: T | RefereeError = RefereeError("a worker died")
        self.stopped = False

    @property
    def age(self) -> float:
        return monotonic() - self.started

    def result(self) -> T:
        """What the function returned. Raises `RefereeError` if it failed or was stopped."""
        if isinstance(self.outcome, RefereeError):
            raise self.outcome
        return self.outcome


class WorkerPool:
    """Starts a process for each call that finds none free, and keeps `spare` of them ready.

    `module` is imported ahead of the first call. Workers with `low_priority` give way to the rest.
    `on_done` is called, from another thread, whenever a call ends.
    """

    def __init__(
        self, module: str, on_done: Callable[[], object], spare: int = 0, low_priority: bool = False
    ) -> None:
        self._start = partial(
            start_worker, f"from {__name__} import main; main({module!r}, {low_priority})"
        )
        self._on_done, self._spare = on_done, spare
        self._lock = threading.Lock()
        self._idle = [self._start() for _ in range(spare)]
        self._calls: dict[WorkerCall[Any], int] = {}  # with how many its process has been given
        self._uses: dict[int, int] = {}

    def call(self, function: Callable[..., T], *arguments: object) -> WorkerCall[T]:
        """Start the function on a copy of the arguments as they are now."""
        request = pickle.dumps((function, arguments))
        with self._lock:
            process = self._idle.pop() if self._idle else self._start()
            if len(self._idle) < self._spare:
                self._idle.insert(0, self._start())  # behind those that have finished importing
            call = WorkerCall[T](process)
            self._calls[call] = self._uses.pop(process.pid, 0) + 1
        threading.Thread(target=self._exchange, args=(call, request), daemon=True).start()
        return call

    def stop(self, call: WorkerCall[Any]) -> None:
        """Interrupt a call. It is `done` once its process has ended its bots and gone."""
        with self._lock:
            if call in self._calls and not call.stopped:
                call.stopped = True
                threading.Thread(target=_end, args=(call.process,), daemon=True).start()

    def close(self) -> None:
        with self._lock:
            processes = [*self._idle, *(call.process for call in self._calls)]
            self._idle = []
            for call in self._calls:
                call.stopped = True
        for process in processes:
            _close_input(process)
        for process in processes:
            _end(process)

    def _exchange(self, call: WorkerCall[Any], request: bytes) -> None:
        process, answered = call.process, False
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            process.stdin.write(request)
            process.stdin.flush()
            call.outcome, answered = pickle.load(process.stdout), True
        with self._lock:
            uses = self._calls.pop(call)
            is_kept = answered and not call.stopped and uses < _CALLS_EACH
            if is_kept:
                self._uses[process.pid] = uses
                self._idle.append(process)
        if not is_kept:
            _end(process)
            process.stdout.close()
        call.done.set()
        self._on_done()


@contextmanager
def half_the_cores() -> Iterator[None]:
    """In a worker: keep this thread and its bots off the cores that quick bots need."""
    cores = allowed()
    hold_to(frozenset(sorted(cores)[len(cores) // 2 :]))
    try:
        yield
    finally:
        hold_to(cores)


def on_half_the_cores(function: Callable[..., T], *arguments: object) -> T:
    with half_the_cores():
        return function(*arguments)


def _close_input(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def _end(process: "subprocess.Popen[bytes]") -> None:
    _close_input(process)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_TO_EXIT)
    process.kill()
    process.wait()


def main(module: str, low_priority: bool) -> None:
    """Answer the calls that arrive on stdin, until it closes."""
    if low_priority and hasattr(os, "nice"):
        os.nice(10)
    import_module(module)
    sys.unraisablehook = lambda _: None  # an interruption that lands in a finalizer is no news
    try:
        inbox, answers = listen()
        while True:
            pickle.dump(_outcome(*inbox.get()), answers)
            answers.flush()
    except (KeyboardInterrupt, BrokenPipeError):  # the server has gone, and both may come
        with suppress(KeyboardInterrupt):
            clear_scratch()
        os._exit(0)


def _outcome(function: Callable[..., T], arguments: tuple[object, ...]) -> T | RefereeError:
    try:
        return function(*arguments)
    except (RefereeError, OSError) as error:
        return RefereeError(str(error))
    except Exception as error:  # a bug of ours must not end the contest
        # The server prints the note. An interruption can fail in any way, and then nobody does.
        failure = RefereeError(f"referee itself failed: {excerpt(repr(error), 200)}")
        failure.add_note(traceback.format_exc())
        return failure
    finally:
        clear_scratch()
