"""The referee's handle on a launcher process: starting it, hearing from it and ending it."""

import os
import select
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from referee._seats import cores
from referee._seats.process.child import CHUNK, LAUNCH_SECONDS, launch_failure
from referee._seats.process.plan import python_command
from referee._seats.process.posix.pipes import read_pipe

CLEAN_UP = 5.0  # seconds that a launcher may take to end its bot


class ServerProcess:
    """Runs a module's `main`, under the command `prefix`, with a socket and one argument.

    `reports` holds the lines that it has sent on the socket `control`, by first word.
    """

    def __init__(
        self,
        module: str,
        argument: str,
        cwd: str,
        env: Mapping[str, str],
        prefix: Sequence[str] = (),
        sandboxed: bool = True,
    ) -> None:
        self.reports: dict[str, str] = {}
        self._unread = b""
        # Linux schedules each session as a group. That protects us from a sandbox's many threads,
        # but makes every switch slower, so it is otherwise used only to leave the terminal.
        apart = sandboxed or _has_terminal()
        self.control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [*prefix, *python_command(module, str(theirs.fileno()), argument)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd=cwd,
                env=env,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the referee, and must crash no bot.
                start_new_session=apart,
                process_group=None if apart else 0,
            )
        self.pid, self._ended = self._process.pid, False

    @property
    def is_running(self) -> bool:
        return not self._ended and self._process.poll() is None

    def await_ready(self) -> None:
        """Wait for the report `ready`. Raises `RefereeError` if the process fails first."""
        if "ready" in self.reports:
            return
        assert self._process.stderr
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
                raise launch_failure(said.decode(errors="replace"))

    def share_our_cores(self) -> None:
        """Hold the process to this thread's cores, for its next bot to inherit."""
        cores.hold_to(cores.allowed(), self._process.pid)

    def read_reports(self) -> bool:
        """Take in what the process has said, without waiting. False once it is gone."""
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

    def end(self, patience: float = CLEAN_UP) -> int | None:
        """End the process and its bots. Returns the exit code, if it exited by itself."""
        if self._ended:
            return None
        process, self._ended = self._process, True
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


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
