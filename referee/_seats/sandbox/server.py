"""The sandbox's launcher process, which forks a fresh sandbox for each match of any bot.

Every fork is a copy of this process's memory, which its bot can read. So this process never
learns which bot it starts or how a match went: the fork reads its own orders from the referee,
and an exit status passes through a buffer that is wiped.

It first reports `ready` and then answers each request, until the referee is gone.
"""

import ctypes
import gc
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from referee._seats.process import host
from referee._seats.process.plan import KILL, SPAWN, LaunchPlan
from referee._seats.process.posix import kernel
from referee._seats.process.posix.bot_start import close_all, host_bot, run_program
from referee._seats.sandbox import namespaces, requests
from referee._seats.sandbox.requests import ServerPlan

_libc = ctypes.CDLL(None)


def main() -> NoReturn:
    """The arguments are the control socket and the `ServerPlan`."""
    control, plan = socket.socket(fileno=int(sys.argv[1])), ServerPlan.decode(sys.argv[2])
    server = _SharedServer(control, plan)
    with suppress(ConnectionError):
        server.serve()
    os._exit(0)  # which ends every sandbox


class _SharedServer:
    def __init__(self, control: socket.socket, plan: ServerPlan) -> None:
        self._control, self._plan = control, plan
        self._namespaces = namespaces.Namespaces()
        self._running: dict[int, tuple[int, int]] = {}  # by number, the init process and the bot
        self._reply = ctypes.create_string_buffer(requests.REPLY_SIZE)
        kernel.set_limit(resource.RLIMIT_CORE, 0)
        host.warm_up(plan.preload, plan.rules, plan.seats)
        LaunchPlan.decode(LaunchPlan(memory=0).encode())  # msgspec prepares a type on first use
        gc.freeze()  # or each fork's collector touches, and so copies, every imported object

    def serve(self) -> None:
        self._control.sendall(b"ready\n")
        os.dup2(0, 2)  # nobody reads it from here on
        while (received := socket.recv_fds(self._control, requests.REQUEST.size, 4))[0]:
            request, number = requests.REQUEST.unpack(received[0])
            if request == SPAWN:
                self._spawn(number, *received[1])
                continue
            if request == KILL:
                self._end(number)
            else:
                self._count_tasks()
            self._control.sendall(self._reply)
            ctypes.memset(self._reply, 0, requests.REPLY_SIZE)

    def _spawn(self, number: int, orders: int, *pipes: int) -> None:
        try:
            init, bot = self._namespaces.fork()
            if bot == 0:
                self._enter_sandbox(orders, [*pipes])
            self._running[number] = init, bot
        except OSError as error:
            os.write(orders, requests.FAILED + ascii(error).encode())
        close_all([orders, *pipes])

    def _enter_sandbox(self, orders: int, pipes: list[int]) -> NoReturn:
        blame = requests.FAILED
        try:
            os.close(self._control.detach())
            text = b""
            while more := os.read(orders, 4096):
                text += more
            plan = LaunchPlan.decode(text)
            namespaces.enter(self._plan.scratch)
            blame = requests.UNFIT
            namespaces.show_only(plan.home, self._plan.copies)
            if plan.writable_cwd:
                namespaces.make_writable(plan.cwd)
            blame = requests.FAILED
            self._namespaces.lock(self._plan.call_filter)
            blame = requests.UNFIT
            os.chdir(plan.cwd)  # only now: with privileges, a link could lead out through /proc
            os.write(orders, requests.STARTED)
            os.close(orders)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            (host_bot if plan.bot else run_program)(plan, pipes)
        except BaseException as error:
            os.write(orders, blame + ascii(error).encode())
        finally:
            os._exit(1)

    def _end(self, number: int) -> None:
        """Kill all of a sandbox's processes, and put the bot's usage and status in the reply."""
        if processes := self._running.pop(number, None):
            init, bot = processes
            os.kill(init, signal.SIGKILL)
            _libc.wait4(bot, ctypes.byref(self._reply, requests.STATUS_AT), 0, self._reply)
            self._namespaces.reap(init)

    def _count_tasks(self) -> None:
        """Put /proc/loadavg in the reply. It ends with the last id given out below this process."""
        with open("/proc/loadavg", "rb", buffering=0) as file:
            file.readinto(self._reply)
