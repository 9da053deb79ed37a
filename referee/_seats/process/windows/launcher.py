"""Bots' processes on Windows, where a pipe cannot be polled and so each has a thread."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from threading import Event, Thread
from time import monotonic
from typing import IO

import psutil

from referee._bots.fault import Cause, Fault
from referee._bots.limits import Limits
from referee._seats.process import process_tree
from referee._seats.process.child import (
    CHECK_EVERY,
    CHUNK,
    LAUNCH_SECONDS,
    Child,
    Closed,
    Launcher,
    launch_failure,
)
from referee._seats.process.plan import HOST, LaunchPlan, python_command

assert sys.platform == "win32"

from referee._seats.process.windows.job import JobObject  # noqa: E402 (only Windows has it)

# Suspended, so that it is in its job before it can start another process. In a group of its own,
# since Ctrl-C is for the referee and must crash no bot.
_CREATE_SUSPENDED = 0x4
_FLAGS = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP


class WindowsLauncher(Launcher):
    """Windows cannot fork, so nothing is kept between matches, and each imports its bot anew."""

    def __init__(self, plan: LaunchPlan, cwd: str, env: Mapping[str, str]) -> None:
        self._plan, self._cwd, self._env = plan, cwd, env
        self._job: JobObject | None = None

    def spawn(self, limits: Limits) -> Child:
        try:
            job = self._job = JobObject(self._plan.memory)
        except OSError as error:
            raise launch_failure(str(error)) from None
        process = self._start()
        try:
            job.add(process.pid)
            psutil.Process(process.pid).resume()
        except (OSError, psutil.Error) as error:
            process.kill()
            raise launch_failure(str(error)) from None
        child = _WindowsChild(process, job, limits)
        if self._plan.bot:
            child.await_host()
        return child

    def close(self) -> None:
        if self._job:
            self._job.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        program, *words = self._plan.command or python_command(HOST, self._plan.encode())
        # Windows looks for a program from our working directory, not from the new process's.
        found = os.path.join(self._cwd, program) if os.path.dirname(program) else program
        try:
            return subprocess.Popen(
                [shutil.which(found) or found, *words],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._cwd,
                env=self._env,
                creationflags=_FLAGS,
            )
        except OSError as error:
            self.close()
            if self._plan.bot:
                raise launch_failure(str(error)) from None
            raise Fault(Cause.NO_BOT, f"cannot run {program}: {error.strerror}") from None


class _WindowsChild(Child):
    def __init__(self, process: "subprocess.Popen[bytes]", job: JobObject, limits: Limits) -> None:
        super().__init__(limits)
        self._process, self._job = process, job
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(maxsize=4)  # so that a flood blocks the bot
        self._closed = False
        self._broke = ""
        self._over = Event()
        Thread(target=self._write, args=[process.stdin], daemon=True).start()
        Thread(target=self._read, args=[process.stdout], daemon=True).start()
        Thread(target=self._watch, daemon=True).start()
        self._listener = Thread(target=self._listen, args=[process.stderr], daemon=True)
        self._listener.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def await_host(self) -> None:
        """Wait for the blank line that our host writes just before it imports the bot."""
        deadline = monotonic() + LAUNCH_SECONDS
        with suppress(Closed):
            while not self.unread and monotonic() < deadline:
                self.unread = self._receive(CHECK_EVERY)
        if not self.unread:
            self.stop(0)
            raise launch_failure(self.stderr.decode(errors="replace"))

    def close_input(self) -> None:
        self._send()
        self._outgoing.put(b"")

    def _send(self) -> None:
        if self._unsent:
            self._outgoing.put(self._unsent)
            self._unsent = b""

    def _receive(self, seconds: float) -> bytes:
        with suppress(Empty):
            if not self._closed and (data := self._incoming.get(timeout=seconds)):
                return data
            self._closed = True
            raise Closed
        return b""

    def _end(self, patience: float) -> str:
        deadline = monotonic() + patience
        try:
            while self._process.poll() is None and (left := deadline - monotonic()) > 0:
                try:  # a build step's output is kept, and must not fill its pipe
                    self._keep_stderr(self._receive(min(left, CHECK_EVERY)))
                except Closed:
                    with suppress(subprocess.TimeoutExpired):
                        self._process.wait(min(left, CHECK_EVERY))  # Ctrl-C cannot interrupt it
            code = self._process.returncode
        finally:
            self._over.set()
            self.cpu = self._job.cpu_seconds()
            self._job.kill()
            self._job.close()
        self._process.wait()
        self._listener.join(1)
        with suppress(Empty):
            while True:  # which frees the reading thread
                self._keep_stderr(self._incoming.get_nowait())
        return self._broke or ("killed" if code is None else str(code))

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            while data := self._outgoing.get():
                while data:
                    data = data[stdin.write(data) :]

    def _read(self, stdout: IO[bytes]) -> None:
        with suppress(OSError), stdout:
            while (data := stdout.read(CHUNK)) and not self._over.is_set():
                self._incoming.put(data)
        self._incoming.put(b"")

    def _listen(self, stderr: IO[bytes]) -> None:
        with suppress(OSError), stderr:
            while data := stderr.read(CHUNK):
                self._keep_stderr(data)

    def _watch(self) -> None:
        while not self._over.wait(CHECK_EVERY):
            processes = process_tree.tree(self.pid)
            self._broke = process_tree.limit_broken(processes, self._limits.memory)
            # A child that outlives the bot would keep its pipes open.
            if self._broke or self._process.poll() is not None:
                return self._job.kill()
        return None
