"""The referee's side of one entrant's launcher process, and of the bots that it starts."""

import select
import signal
import socket
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING

from referee._bots.limits import Limits
from referee._seats.process.child import LAUNCH_SECONDS, Launcher, launch_failure
from referee._seats.process.plan import KILL, SPAWN, LaunchPlan
from referee._seats.process.posix.group import signal_group
from referee._seats.process.posix.pipes import PipedChild, Pipes, bot_pipes
from referee._seats.process.posix.server_process import CLEAN_UP, ServerProcess
from referee._seats.process.posix.watch import watch

if TYPE_CHECKING:
    from psutil import Process

_SERVER = "referee._seats.process.posix.server"
_warning = Lock()


class PosixLauncher(Launcher):
    """Starts a bot through a `server` process, which is started again if it is ever lost."""

    def __init__(self, plan: LaunchPlan, cwd: str, env: Mapping[str, str]) -> None:
        self._plan, self._cwd, self._env = plan, cwd, env
        self._server: ServerProcess | None = None
        self._spare: PosixChild | None = None

    def prepare(self, limits: Limits) -> None:
        """Start the server, or fork a host that will wait for `start`, while the other seats do."""
        if "end" in self._running_server().reports and self._plan.bot:
            self._spare = self.spawn(limits)

    def spawn(self, limits: Limits) -> "PosixChild":
        if self._spare:
            spare, self._spare = self._spare, None
            return spare
        server = self._running_server()
        server.await_ready()
        if server.reports["ready"] == "0":
            with _warning:
                _warn_once_of_memory()
        server.reports = {"ready": ""}
        server.share_our_cores()
        with bot_pipes() as (ours, theirs), suppress(ConnectionError):  # the child is found closed
            socket.send_fds(server.control, [SPAWN], theirs)
        child = PosixChild(server, ours, limits)
        if self._plan.call_filter:
            child.find_group()
        return child

    def close(self) -> None:
        if spare := self._spare:
            self._spare = None
            spare.stop(0)
        if self._server:
            self._server.end()

    def _running_server(self) -> ServerProcess:
        if not (self._server and self._server.is_running):
            self.close()
            plan, sandboxed = self._plan.encode(), self._plan.no_env
            self._server = ServerProcess(_SERVER, plan, self._cwd, self._env, sandboxed=sandboxed)
        return self._server


class PosixChild(PipedChild):
    def __init__(self, server: ServerProcess, pipes: Pipes, limits: Limits) -> None:
        super().__init__(pipes, limits)
        self._server, self._reports = server, server.reports
        watch.add(self.check_limits)

    @property
    def pid(self) -> int | None:
        if "pid" not in self._reports:
            self._server.read_reports()
        return int(self._reports.get("pid", 0)) or None

    def processes(self) -> "list[Process]":
        from referee._seats.process import process_tree

        # The launcher adopts any that the bot detaches.
        return process_tree.descendants(self._server.pid)

    def kill(self) -> None:
        # Not through `pid`, which would take reports from under the thread that is playing.
        if "end" not in self._reports:
            self._kill_last_seen()

    def _kill_last_seen(self) -> None:
        if self._last_seen:
            from referee._seats.process import process_tree

            process_tree.kill(self._last_seen)

    def find_group(self) -> None:
        """Learn the process group of a sandboxed bot, so that it can be paused."""
        poll = select.poll()
        poll.register(self._server.control, select.POLLIN)
        while not self._server.reports.keys() & {"pid", "failed"}:
            if not (poll.poll(1000 * LAUNCH_SECONDS) and self._server.read_reports()):
                return
        self._group = self.pid or 0

    def _end(self, patience: float) -> str:
        server, reports = self._server, self._server.reports
        try:
            with suppress(ValueError):  # another thread has closed the launcher
                self._poll.register(server.control, select.POLLIN)
                self._await_end(patience)
            if "pid" in reports and "end" not in reports:
                with suppress(OSError):
                    server.control.sendall(KILL)
                self._await_end(CLEAN_UP)
        finally:
            self._close_output()
            self._kill_last_seen()  # on macOS, one that left the group is known only from a check
        if "failed" in reports:
            raise launch_failure(reports["failed"])
        if "end" not in reports:  # it died, or is stuck, importing the bot
            if "pid" in reports:
                signal_group(int(reports["pid"]), signal.SIGKILL)
            code = server.end(min(patience, 0.2))
            return "killed" if code is None else str(code)
        ending, cpu = reports["end"].split()
        self.cpu = float(cpu)
        return self._broken_limit or ending

    def _await_end(self, patience: float) -> None:
        deadline, reports = monotonic() + patience, self._server.reports
        late = False
        while not (late or "end" in reports or "failed" in reports):
            left = deadline - monotonic()
            late = left <= 0
            for pipe, _ in self._poll.poll(max(left, 0) * 1000):
                if pipe in (self._stdout, self._stderr):
                    self._keep(pipe)
                elif not self._server.read_reports():
                    late = True


@cache
def _warn_once_of_memory() -> None:
    warnings.warn(
        "this system refuses a limit on memory, so limits.memory is not in force as a bot "
        "allocates; a bot's memory is still checked five times a second",
        stacklevel=1,
    )
