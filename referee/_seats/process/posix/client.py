"""The referee's side of a launcher process, and of the bots that it starts."""

import os
import select
import signal
import socket
import subprocess
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from threading import Lock
from time import monotonic

from referee._bots.entrant import Limits
from referee._bots.fault import Cause, Fault
from referee._seats import cores
from referee._seats.process.child import (
    CHUNK,
    LAUNCH_SECONDS,
    UNFIT,
    Launcher,
    launch_failure,
)
from referee._seats.process.plan import LaunchPlan, python_command
from referee._seats.process.posix.pipes import PipedChild, Pipes, bot_pipes, read_pipe

SPAWN, KILL = b"s", b"k"
_SERVER = "referee._seats.process.posix.server"
_CLEAN_UP = 5.0  # seconds that a launcher may take to end its bot
_warning = Lock()


class PosixLauncher(Launcher):
    """A handle on a `server` process, which is started again if it is ever lost.

    `prefix` is a command to run the server under. `reports` holds what it has said, by first word.
    """

    def __init__(
        self, plan: LaunchPlan, cwd: str, env: Mapping[str, str], prefix: Sequence[str] = ()
    ) -> None:
        self._plan, self._cwd, self._env, self._prefix = plan, cwd, env, prefix
        self._process: subprocess.Popen[bytes] | None = None
        self._spare: PosixChild | None = None
        self._unread = b""
        self.reports: dict[str, str] = {}
        self.control: socket.socket

    def prepare(self, limits: Limits) -> None:
        """Start the server, or fork a host that will wait for `start`, while the other seats do."""
        if self._process is None or self._process.poll() is not None:
            self._start()
        elif self._plan.bot and "end" in self.reports:
            self._spare = self.spawn(limits)

    def spawn(self, limits: Limits) -> "PosixChild":
        if self._spare:
            spare, self._spare = self._spare, None
            return spare
        if self._process is None or self._process.poll() is not None:
            self._start()
        if "ready" not in self.reports:
            self._await_ready()
        assert self._process
        self.reports = {"ready": ""}
        cores.hold_to(cores.allowed(), self._process.pid)  # for the bot to inherit
        with bot_pipes() as (ours, theirs), suppress(ConnectionError):  # the child is found closed
            socket.send_fds(self.control, [SPAWN], theirs)
        return PosixChild(self, ours, limits)

    def read_reports(self) -> bool:
        """Take in what the server has said, without waiting. False once it is gone."""
        try:
            data = self.control.recv(CHUNK, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return True
        except OSError:
            return False
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            word, _, self.reports[word] = line.decode(errors="replace").partition(" ")
        return bool(data)

    def close(self) -> None:
        if spare := self._spare:
            self._spare = None
            spare.stop(0)
        self.end(_CLEAN_UP)

    def end(self, patience: float) -> int | None:
        """End the server and its bot. Returns the exit code, if it exited by itself."""
        process, self._process = self._process, None
        if process is None:
            return None
        assert process.stderr
        with self.control, process.stderr, suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)  # felt even while another thread polls it
        with suppress(subprocess.TimeoutExpired):
            process.wait(patience)
        code = process.returncode
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return code

    def check_machine(self, said: str) -> None:
        """After a failure to launch, stop the run unless the bot's files were the cause.

        Only a sandbox is made from them. They were if one can be made that has none of them.
        """
        if not (self._prefix and self._plan.bot):
            raise launch_failure(said)
        from referee._seats.sandbox.bubblewrap import empty_launcher

        prefix, scratch = empty_launcher()
        plan = LaunchPlan(memory=Limits().memory, command=("true",), scratch=scratch)
        with closing(control := PosixLauncher(plan, "/", {}, prefix)):
            control.spawn(Limits()).stop(LAUNCH_SECONDS)

    def _start(self) -> None:
        self.close()
        self.reports, self._unread = {}, b""
        self.control, theirs = socket.socketpair()
        server = python_command(_SERVER, str(theirs.fileno()), self._plan.encode())
        with theirs:
            self._process = subprocess.Popen(
                [*self._prefix, *server],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd=self._cwd,
                env=self._env,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the referee, and must crash no bot
            )

    def _await_ready(self) -> None:
        assert self._process and self._process.stderr
        stderr, said = self._process.stderr.fileno(), b""
        os.set_blocking(stderr, False)
        poll = select.poll()
        poll.register(self.control, select.POLLIN)
        poll.register(stderr, select.POLLIN)
        while "ready" not in self.reports:
            alive = poll.poll(1000 * LAUNCH_SECONDS) and self.read_reports()
            if (data := read_pipe(stderr)) is None:
                with suppress(KeyError):
                    poll.unregister(stderr)
            said = (said + (data or b""))[-CHUNK:]
            if not alive:
                self.end(0)
                self.check_machine(cause := said.decode(errors="replace"))
                raise Fault(Cause.NO_BOT, UNFIT, cause)
        if self.reports["ready"] == "0":
            with _warning:
                _warn_once_of_memory()


class PosixChild(PipedChild):
    def __init__(self, launcher: PosixLauncher, pipes: Pipes, limits: Limits) -> None:
        super().__init__(pipes, limits)
        self._launcher = launcher

    @property
    def pid(self) -> int | None:
        if "pid" not in self._launcher.reports:
            self._launcher.read_reports()
        return int(self._launcher.reports.get("pid", 0)) or None

    def _end(self, patience: float) -> str:
        launcher, reports = self._launcher, self._launcher.reports
        try:
            with suppress(ValueError):  # another thread has closed the launcher
                self._poll.register(launcher.control, select.POLLIN)
                self._await_end(patience)
            if "pid" in reports and "end" not in reports:
                with suppress(OSError):
                    launcher.control.sendall(KILL)
                self._await_end(_CLEAN_UP)
        finally:
            self._close_output()
        if "failed" in reports:
            launcher.check_machine(reports["failed"])
            self._keep_stderr(reports["failed"].encode())
            return "unfit"
        if "end" not in reports:  # it died, or is stuck, importing the bot
            code = launcher.end(min(patience, 0.2))
            return "killed" if code is None else str(code)
        ending, cpu = reports["end"].split()
        self.cpu = float(cpu)
        return ending

    def _await_end(self, patience: float) -> None:
        deadline, reports = monotonic() + patience, self._launcher.reports
        late = False
        while not (late or "end" in reports or "failed" in reports):
            left = deadline - monotonic()
            late = left <= 0
            for pipe, _ in self._poll.poll(max(left, 0) * 1000):
                if pipe in (self._stdout, self._stderr):
                    self._keep(pipe)
                elif not self._launcher.read_reports():
                    late = True


@cache
def _warn_once_of_memory() -> None:
    warnings.warn(
        "this system refuses a limit on memory, so limits.memory is not in force as a bot "
        "allocates; a bot's memory is still checked five times a second",
        stacklevel=1,
    )
