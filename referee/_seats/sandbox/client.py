"""The referee's side of the sandbox's launcher process, and of the bots that it starts."""

import os
import select
import signal
import socket
import struct
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from referee._bots.fault import Cause, Fault
from referee._bots.limits import Limits
from referee._seats import cores
from referee._seats.process.child import CHUNK, Launcher, launch_failure
from referee._seats.process.plan import KILL, SPAWN, LaunchPlan
from referee._seats.process.posix import group
from referee._seats.process.posix.pipes import PipedChild, Pipes, bot_pipes
from referee._seats.process.posix.server_process import ServerProcess
from referee._seats.process.posix.watch import watch
from referee._seats.sandbox import requests
from referee._seats.sandbox.requests import ServerPlan

if TYPE_CHECKING:
    from psutil import Process

_SERVER = "referee._seats.sandbox.server"
_SENDER = struct.Struct("3i")  # its process, user and group
_KEPT_IDLE = 2  # one launcher with NumPy, and one without
_UNFIT = "could not be put in a sandbox with the files that it has"


class SandboxServer:
    """A launcher process that many bots share. It runs until its last user has released it."""

    def __init__(self, prefix: Sequence[str], plan: ServerPlan) -> None:
        self._prefix, self._plan = prefix, plan
        self._connection: _ServerConnection | None = None
        self._users = 0

    def hold(self) -> "SandboxServer":
        self._users += 1
        return self

    def release(self) -> None:
        self._users -= 1
        if not self._users and self._connection:
            self._connection.process.end()

    def connection(self) -> "_ServerConnection":
        """To the process, which is started if it is not running."""
        if not (self._connection and self._connection.process.is_running):
            if self._connection:
                self._connection.process.end()
            process = ServerProcess(_SERVER, self._plan.encode(), "/", {}, self._prefix)
            self._connection = _ServerConnection(process)
        return self._connection


class SandboxServers:
    """The launcher processes of one thread's matches. Bots that need the same files share one."""

    def __init__(self) -> None:
        self._servers: WeakValueDictionary[object, SandboxServer] = WeakValueDictionary()
        self._latest: deque[SandboxServer] = deque()

    def get(self, prefix: Sequence[str], plan: ServerPlan) -> SandboxServer:
        server = self._servers.setdefault((*prefix, plan), SandboxServer(prefix, plan))
        if server not in self._latest:
            self._latest.append(server.hold())
            if len(self._latest) > _KEPT_IDLE:
                self._latest.popleft().release()
        return server

    def close(self) -> None:
        while self._latest:
            self._latest.pop().release()


class SandboxLauncher(Launcher):
    def __init__(self, server: SandboxServer, plan: LaunchPlan) -> None:
        self._server: SandboxServer | None = server.hold()
        self._orders = plan.encode().encode()
        self._child: SandboxChild | None = None

    def prepare(self, limits: Limits) -> None:
        if self._server:
            self._server.connection()

    def spawn(self, limits: Limits) -> "SandboxChild":
        if not self._server:
            raise launch_failure("the run has been stopped")
        self._child = self._server.connection().spawn(self._orders, limits)
        return self._child

    def close(self) -> None:
        server, self._server = self._server, None
        if self._child:
            self._child.kill()
        if server:
            server.release()


class _ServerConnection:
    """Requests to one launcher process."""

    def __init__(self, process: ServerProcess) -> None:
        self.process = process
        self._numbers = count()
        self._lock = threading.Lock()

    def spawn(self, orders: bytes, limits: Limits) -> "SandboxChild":
        self.process.await_ready()
        number = next(self._numbers)
        ours, theirs = socket.socketpair()
        with ours, bot_pipes() as (pipes, bots_pipes):
            # The fork's id is in a namespace. The kernel gives the one that we know it by.
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            try:
                with theirs, self._lock:
                    request = requests.REQUEST.pack(SPAWN, number)
                    socket.send_fds(self.process.control, [request], [theirs.fileno(), *bots_pipes])
                ours.sendall(orders)
                ours.shutdown(socket.SHUT_WR)
            except OSError:
                pass  # the answer, or the lack of one, says why
            answer, senders, _, _ = ours.recvmsg(CHUNK, socket.CMSG_SPACE(_SENDER.size))
            if answer != requests.STARTED:
                self.ask(KILL, number)
                cause = answer[1:].decode()
                if answer.startswith(requests.UNFIT):
                    raise Fault(Cause.NO_BOT, _UNFIT, cause)
                raise launch_failure(cause)
            pid = _SENDER.unpack(senders[0][2])[0]
            cores.hold_to(cores.allowed(), pid)
            return SandboxChild(self, number, pid, pipes, limits)

    def ask(self, request: bytes, number: int) -> bytes:
        """The reply to a request, or nothing if the process is gone."""
        with self._lock, suppress(OSError):
            self.process.control.sendall(requests.REQUEST.pack(request, number))
            return self.process.control.recv(requests.REPLY_SIZE, socket.MSG_WAITALL)
        return b""


class SandboxChild(PipedChild):
    def __init__(
        self, connection: _ServerConnection, number: int, pid: int, pipes: Pipes, limits: Limits
    ) -> None:
        super().__init__(pipes, limits)
        self._connection, self._number, self._group = connection, number, pid
        self._exit = os.pidfd_open(pid)
        self._poll.register(self._exit, select.POLLIN)
        self._exited = self._is_over = False
        watch.add(self.check_limits)

    @property
    def pid(self) -> int:
        return self._group

    def kill(self) -> None:
        if not self._is_over:
            group.signal_group(self._group, signal.SIGKILL)

    def processes(self) -> "list[Process]":
        from referee._seats.process import process_tree

        return process_tree.with_ids(group.members(self._group))

    def _excuses(self, allowed: float) -> Iterator[float]:
        def tasks_started() -> int:
            reply = self._connection.ask(requests.COUNT, self._number)
            return requests.read_count(reply) if reply else 0

        return group.time_without_a_core(self._group, tasks_started, allowed)

    def _keep(self, pipe: int) -> None:
        if pipe != self._exit:
            return super()._keep(pipe)
        self._exited = True
        self._poll.unregister(pipe)
        return self.kill()  # a child that outlived the bot would keep its pipes open

    def _end(self, patience: float) -> str:
        deadline, late = monotonic() + patience, False
        try:
            while not (late or self._exited):
                left = deadline - monotonic()
                late = left <= 0
                for pipe, _ in self._poll.poll(max(left, 0) * 1000):
                    self._keep(pipe)
        finally:
            self._is_over = True
            reply = self._connection.ask(KILL, self._number)
            os.close(self._exit)
            self._close_output()
        code, self.cpu = requests.read_ending(reply) if reply else (-signal.SIGKILL, 0.0)
        return self._broken_limit or (str(code) if self._exited else "killed")
