"""A process that plays blocks, and the handle on one. They exchange pickles over pipes.

`multiprocessing` would run the user's main script again, and cannot be used inside a Dask worker.
Both it and `loky` (tried at 3.7) leave their workers running when the referee is killed, busy or
idle. Ours exit as soon as their input closes, and end their bots first.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import closing, suppress
from queue import LifoQueue, SimpleQueue
from typing import IO, Any

from referee._errors import RefereeError
from referee._match.block import Block, BlockPlayer, Job, Played
from referee._pools.core_turns import CoreTurns
from referee._seats.cores import Cores, hold_to, shares
from referee._seats.launchers import REPEATABLE_ENV

_TRIES = 3
_TO_EXIT = 3.0  # seconds
_QUIET = 0.2  # seconds between reports of progress


class Worker:
    """Plays one batch at a time. A lost process is replaced, and its batch is played again.

    It and its bots run on `cores`. `games` is how many games of the batch in play are over, as
    last reported.
    """

    def __init__(self, job: Job, cores: Cores) -> None:
        self._job, self._cores = job, cores
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self.games = 0

    def play(self, batch: list[Block]) -> list[Played]:
        for _ in range(_TRIES):
            process, greeting = self._running()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(greeting + pickle.dumps(batch))
                process.stdin.flush()
                while isinstance(answer := pickle.load(process.stdout), int):
                    self.games = answer
            except (OSError, ValueError, EOFError, pickle.UnpicklingError):
                if not self._stopped:
                    process.kill()
                    self.reap()
                continue
            finally:
                self.games = 0
            if isinstance(answer, RefereeError):
                raise answer
            return list(answer)
        table = " and ".join(batch[0].seating)
        raise RefereeError(
            f"a worker died {_TRIES} times on the block of {table}; no bot is blamed"
        )

    def stop(self) -> None:
        """Tell the process to end its bots and exit. Any thread may call this."""
        with self._lock, suppress(OSError):
            self._stopped = True
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def reap(self) -> None:
        """Wait for a process that was told to stop."""
        process, self._process = self._process, None
        if process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TO_EXIT + 1)
            process.kill()
            with suppress(OSError), process:
                pass  # closes its pipes

    def _running(self) -> tuple["subprocess.Popen[bytes]", bytes]:
        with self._lock:
            if self._stopped:
                raise RefereeError("the run has been stopped")
            if self._process:
                return self._process, b""
            self._process = start_worker(f"from {__name__} import main; main()")
            hold_to(self._cores, self._process.pid)
            return self._process, pickle.dumps(self._job)


class Workers:
    """So many workers, each with its share of the cores. One is started when it is first needed."""

    def __init__(self, job: Job, count: int) -> None:
        self._all = [Worker(job, share) for share in shares(count)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._all:
            self._idle.put(worker)

    @property
    def are_idle(self) -> bool:
        return self._idle.qsize() == len(self._all)

    @property
    def games(self) -> int:
        """How many games are over in the batches still being played."""
        return sum(worker.games for worker in self._all)

    def play(self, batch: list[Block]) -> list[Played]:
        """Play a batch on an idle worker. Several threads may call this at once."""
        worker = self._idle.get()
        try:
            return worker.play(batch)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.stop()
        for worker in self._all:
            worker.reap()


def start_worker(code: str) -> "subprocess.Popen[bytes]":
    """A Python process that runs this code, which is to call `listen`."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | REPEATABLE_ENV,
        # Ctrl-C is for the referee, which then stops us. Each system ignores one of these.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def listen() -> tuple[SimpleQueue[Any], IO[bytes]]:
    """In a worker: the pickles that arrive, and the stream for answers.

    When stdin closes, `KeyboardInterrupt` is raised in the main thread.
    """
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # an inline bot must not touch the pipes
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    warnings.filterwarnings("ignore", module="referee")  # the referee has given them already
    gc.set_threshold(50_000)  # as the command does
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, inbox), daemon=True).start()
    return inbox, answers


def main() -> None:
    """Play the batches that arrive on stdin, until it closes."""
    with suppress(KeyboardInterrupt, BrokenPipeError):
        inbox, answers = listen()
        counter, core = _GameCounter(answers), CoreTurns()
        with closing(BlockPlayer(inbox.get(), counter.add)) as player:
            while True:
                batch = inbox.get()
                counter.reset()
                try:
                    with core.turn():
                        played = [player.play(block) for block in batch]
                    pickle.dump(played, answers)
                except RefereeError as error:
                    pickle.dump(RefereeError(str(error)), answers)
                answers.flush()
    os._exit(0)


class _GameCounter:
    """Reports a slow batch's games to the referee as they end."""

    def __init__(self, answers: IO[bytes]) -> None:
        self._answers = answers
        self.reset()

    def reset(self) -> None:
        self._games, self._quiet_until = 0, time.monotonic() + _QUIET

    def add(self) -> None:
        self._games += 1
        if time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + _QUIET
            pickle.dump(self._games, self._answers)
            self._answers.flush()


def _receive(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """The end of input means that the referee is done or dead, even in the middle of a block."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_TO_EXIT)
    os._exit(1)
