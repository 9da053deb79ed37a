"""The launcher process, which starts one entrant's bot for each match and cleans up after it.

It first reports `ready`. For each `SPAWN`, which carries the bot's three pipes, it reports `pid`.
Once the bot and all its descendants are gone, by themselves or after a `KILL`, it reports `end`.
If it cannot start the bot at all, it reports `failed`. It exits when the referee is gone.
"""

import gc
import os
import resource
import select
import signal
import socket
import sys
from contextlib import suppress
from time import monotonic
from typing import Any, NoReturn

import psutil
from msgspec.structs import replace

from referee._seats.process import host, process_tree
from referee._seats.process.child import CHECK_EVERY
from referee._seats.process.plan import SPAWN, LaunchPlan
from referee._seats.process.posix import kernel
from referee._seats.process.posix.bot_start import NOT_IMPORTED, become_bot, close_all


def main() -> NoReturn:
    """The arguments are the control socket, the `LaunchPlan`, and any pipes that await a bot."""
    control, plan, *waiting = sys.argv[1:]
    server = _Server(socket.socket(fileno=int(control)), LaunchPlan.decode(plan))
    with suppress(ConnectionError):  # the referee is gone
        server.serve([*map(int, waiting)])
    kernel.end_descendants()
    os._exit(0)  # without waiting for any thread that the bot's import started


class _Server:
    def __init__(self, control: socket.socket, plan: LaunchPlan) -> None:
        self._control, self._plan = control, plan
        self._loaded: Any = NOT_IMPORTED
        self._offsets: dict[int, int] = {}
        control.set_inheritable(False)
        kernel.adopt_orphans()
        kernel.set_limit(resource.RLIMIT_CORE, 0)
        if plan.bot:
            host.warm_up(plan.preload, plan.rules, plan.seats)
        gc.freeze()  # or each fork's collector touches, and so copies, every imported object

    def serve(self, waiting: list[int]) -> None:
        if waiting:
            self._run_match(waiting)
        else:
            self._report("ready", int(kernel.can_limit_memory(self._plan.memory)))
            os.dup2(0, 2)  # nobody reads it from here on
        while (request := socket.recv_fds(self._control, 1, 3))[0]:
            if request[0] == SPAWN:
                self._run_match(request[1])

    def _run_match(self, pipes: list[int]) -> None:
        if self._plan.import_once and self._loaded is NOT_IMPORTED:
            self._import_bot(pipes)
        for descriptor, offset in self._offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)
        cpu = _children_cpu()
        try:
            pid = os.fork()
        except OSError as error:
            close_all(pipes)
            return self._report("failed", error)
        if pid == 0:
            self._become_bot(pipes)
        self._report("pid", pid)
        close_all(pipes)
        ending = self._watch(pid)
        return self._report("end", ending, _children_cpu() - cpu)

    def _import_bot(self, pipes: list[int]) -> None:
        assert self._plan.bot
        program, cwd, env = sys.orig_argv[: 1 - len(sys.argv)], os.getcwd(), dict(os.environ)
        kernel.die_with_parent()  # an import that hangs would not notice the referee's death
        kernel.limit_memory(self._plan.memory)
        os.dup2(pipes[2], 1)
        os.dup2(pipes[2], 2)
        self._loaded = host.import_bot(self._plan.bot)
        if "numpy" in sys.modules:
            with suppress(ImportError):
                import numpy.random  # noqa: F401 (NumPy loads it lazily, so each fork would)
        os.dup2(0, 1)
        os.dup2(0, 2)
        kernel.die_with_parent(False)
        if psutil.Process().num_threads() > 1 or _has_children():
            # A fork would lose them. Start over, and import the bot in each match instead.
            kernel.end_descendants()
            descriptors = [self._control.fileno(), *pipes]
            for descriptor in descriptors:
                os.set_inheritable(descriptor, True)
            control, *waiting = map(str, descriptors)
            plan = replace(self._plan, import_once=False).encode()
            os.chdir(cwd)
            os.execve(sys.executable, [*program, control, plan, *waiting], env)
        self._offsets = _file_offsets()
        gc.freeze()

    def _become_bot(self, pipes: list[int]) -> NoReturn:
        try:
            self._control.close()
            os.setsid()
            kernel.die_with_parent()
            become_bot(self._plan, pipes, self._loaded)
        finally:
            os._exit(127)

    def _watch(self, pid: int) -> str:
        """Wait until the bot exits or must be ended. Returns its exit code, or why it was ended."""
        exits, on_exit = os.pipe()
        os.set_blocking(on_exit, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(on_exit, warn_on_full_buffer=False)
        why, check_at = "", monotonic() + CHECK_EVERY
        processes: list[psutil.Process] = []
        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
            ready = select.select([self._control.fileno(), exits], [], [], CHECK_EVERY)[0]
            if exits in ready:
                os.read(exits, 4096)
            if monotonic() >= check_at:
                processes = process_tree.descendants()
                why = process_tree.limit_broken(processes, self._plan.memory)
                check_at = monotonic() + CHECK_EVERY
            if self._control.fileno() in ready or why:
                os.kill(pid, signal.SIGKILL)
                ended, why = os.waitpid(pid, 0), why or "killed"
                break
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        close_all([exits, on_exit])
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        for process in processes:  # on macOS, one that left the group is known only from a check
            with suppress(psutil.Error):
                process.kill()
        kernel.end_descendants()
        return why or str(os.waitstatus_to_exitcode(ended[1]))

    def _report(self, *words: object) -> None:
        self._control.sendall(" ".join(map(str, words)).encode(errors="replace") + b"\n")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def _file_offsets() -> dict[int, int]:
    """Where the import left each open file. Forks share these, so one match would move the next."""
    offsets = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):  # a pipe, a socket, or the listing's own
            offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return {descriptor: offset for descriptor, offset in offsets.items() if descriptor > 2}
