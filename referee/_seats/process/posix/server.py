"""The launcher process, which starts one entrant's bot for each match and cleans up after it.

It first reports `ready`. For each `SPAWN`, which carries the bot's three pipes, it reports `pid`.
Once the bot and all its descendants are gone, by themselves or after a `KILL`, it reports `end`.
If it cannot start the bot at all, it reports `failed`. It exits when the referee is gone.

Each page of memory that is touched after a fork must be copied, so little is done for a match.
"""

import atexit
import errno
import gc
import os
import resource
import select
import signal
import socket
import sys
from contextlib import suppress
from typing import Any, NoReturn

from msgspec.structs import replace

from referee._bots.kinds import Bot
from referee._seats.process import host
from referee._seats.process.plan import FILTER_DESCRIPTOR, SPAWN, LaunchPlan
from referee._seats.process.posix import kernel
from referee._seats.process.posix.bot_start import (
    IGNORED_BY_PYTHON,
    NOT_IMPORTED,
    close_all,
    host_bot,
    say_cannot_run,
)
from referee._seats.process.posix.group import signal_group


def main() -> NoReturn:
    """The arguments are the control socket, the `LaunchPlan`, and any pipes that await a bot."""
    control, plan, *waiting = sys.argv[1:]
    server = _EntrantServer(socket.socket(fileno=int(control)), LaunchPlan.decode(plan))
    with suppress(ConnectionError):  # the referee is gone
        server.serve([*map(int, waiting)])
    kernel.end_descendants()
    os._exit(0)  # without waiting for any thread that the bot's import started


class _EntrantServer:
    def __init__(self, control: socket.socket, plan: LaunchPlan) -> None:
        self._control, self._plan = control, plan
        self._loaded: Any = NOT_IMPORTED
        self._offsets: dict[int, int] = {}
        self._exits: list[int] = []
        self._has_pidfd = _has_pidfd()
        self._cpu = 0.0
        self._env = plan.extra_env if plan.no_env else os.environ | plan.extra_env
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
            self._report(f"ready {kernel.can_limit_memory(self._plan.memory):d}")
            if self._plan.command:
                kernel.limit_memory(self._plan.memory)  # for the program to inherit
            os.dup2(0, 2)  # nobody reads it from here on
        while (request := socket.recv_fds(self._control, 1, 3))[0]:
            if request[0] == SPAWN:
                self._run_match(request[1])

    def _run_match(self, pipes: list[int]) -> None:
        if self._plan.import_once and self._loaded is NOT_IMPORTED:
            self._import_bot(pipes)
        if not (self._has_pidfd or self._exits):
            self._listen_for_exits()
        for descriptor, offset in self._offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)
        try:
            pid = self._fork_host(pipes) if self._plan.bot else self._spawn_program(pipes)
        except OSError as error:
            return self._report(f"failed {error}")
        finally:
            close_all(pipes)
        if not pid:
            return self._report("end 127 0")
        self._report(f"pid {pid}")
        ending = self._watch(pid)
        before, self._cpu = self._cpu, _children_cpu()
        return self._report(f"end {ending} {self._cpu - before}")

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
        threads = len(os.listdir("/proc/self/task"))
        if threads > 1 or _has_children() or _uses_atexit(self._plan.bot):
            # A fork would lose the first two, and one match's exit could undo the import for the
            # next. Start over, and import the bot in each match instead.
            kernel.end_descendants()
            descriptors = [self._control.fileno(), *pipes]
            for descriptor in descriptors:
                os.set_inheritable(descriptor, True)
            control, *waiting = map(str, descriptors)
            plan = replace(self._plan, import_once=False).encode()
            os.chdir(cwd)
            os.execve(sys.executable, [*program, control, plan, *waiting], env)
        atexit._clear()  # libraries' handlers, which would delete what the next match needs
        self._offsets = _file_offsets()
        self._cpu = _children_cpu()
        gc.freeze()

    def _listen_for_exits(self) -> None:
        """Have a byte written to a pipe whenever a child exits, on a system without pidfds."""
        self._exits = [*os.pipe()]
        os.set_blocking(self._exits[1], False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._exits[1], warn_on_full_buffer=False)

    def _fork_host(self, pipes: list[int]) -> int:
        if pid := os.fork():
            return pid
        try:
            os.close(self._control.detach())
            if self._exits:
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                close_all(self._exits)
            os.setpgid(0, 0)
            kernel.die_with_parent()
            host_bot(self._plan, pipes, self._loaded)
        finally:
            os._exit(127)

    def _spawn_program(self, pipes: list[int]) -> int:
        """Start the command without the cost of a fork. Returns 0 if it cannot be run."""
        plan, handed = self._plan, dict(enumerate(pipes))
        if plan.call_filter:
            handed[FILTER_DESCRIPTOR], write_to = os.pipe()
            pipes.append(handed[FILTER_DESCRIPTOR])  # to be closed with the others
            with open(write_to, "wb") as file:
                file.write(plan.call_filter)
        for pipe in pipes:
            os.set_inheritable(pipe, False)
        try:
            return os.posix_spawnp(
                plan.command[0],
                plan.command,
                self._env,
                file_actions=[(os.POSIX_SPAWN_DUP2, pipe, to) for to, pipe in handed.items()],
                setpgroup=0,
                setsigdef=IGNORED_BY_PYTHON,
            )
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EMFILE, errno.ENFILE):  # the machine's trouble
                raise
            say_cannot_run(plan.command[0], error, pipes[2])
            return 0

    def _watch(self, pid: int) -> str:
        """Wait until the bot exits or must be ended. Returns its exit code, or "killed"."""
        control, why = self._control.fileno(), ""
        exits = self._exits[0] if self._exits else os.pidfd_open(pid)
        while True:
            if control in select.select([control, exits], [], [])[0]:
                os.kill(pid, signal.SIGKILL)
                why = "killed"
            elif self._exits:
                os.read(exits, 4096)
            if (ended := os.waitpid(pid, 0 if why else os.WNOHANG))[0]:
                break
        if not self._exits:
            os.close(exits)
        signal_group(pid, signal.SIGKILL)
        kernel.end_descendants()
        return why or str(os.waitstatus_to_exitcode(ended[1]))

    def _report(self, line: str) -> None:
        self._control.sendall(line.encode(errors="replace") + b"\n")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _uses_atexit(bot: Bot) -> bool:
    """Whether there is a handler, and one of the bot's own modules has imported `atexit`."""
    if not atexit._ncallbacks():
        return False
    modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    own = [names for names in modules if str(names.get("__file__")).startswith(bot.own)]
    return any(v is atexit or v is atexit.register for names in own for v in names.values())


def _has_pidfd() -> bool:
    """Whether a child's exit can be polled for, which is quicker than handling a signal."""
    try:
        os.close(os.pidfd_open(os.getpid()))
    except (AttributeError, OSError):
        return False
    return True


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
