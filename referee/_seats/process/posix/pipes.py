"""Talking to a bot over three pipes, none of which can ever block the referee."""

import os
import select
import signal
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from referee._bots.limits import Limits
from referee._seats.process.child import CHUNK, SHORTEST_STEP, Child, Closed, Ending
from referee._seats.process.posix import group
from referee._seats.process.posix.watch import watch

if TYPE_CHECKING:
    from psutil import Process

Pipes = tuple[int, int, int]  # one end each of a bot's stdin, stdout and stderr

_SHORT_LINE = 256  # bytes: more than most answers, and less than any limit on a line
_FIRST_WAIT = int(1000 * SHORTEST_STEP)


@contextmanager
def bot_pipes() -> Iterator[tuple[Pipes, Pipes]]:
    """Our ends of new pipes, and the bot's. Ours outlast the block, unless it raises."""
    (bot_in, stdin), (stdout, bot_out), (stderr, bot_err) = os.pipe(), os.pipe(), os.pipe()
    try:
        yield (stdin, stdout, stderr), (bot_in, bot_out, bot_err)
    except BaseException:
        for pipe in (stdin, stdout, stderr):
            os.close(pipe)
        raise
    finally:
        for pipe in (bot_in, bot_out, bot_err):
            os.close(pipe)


def read_pipe(pipe: int) -> bytes | None:
    """What is in the pipe, or None once it is closed."""
    try:
        return os.read(pipe, CHUNK) or None
    except BlockingIOError:  # even just after a poll, since a bot can drain its own pipe
        return b""


class PipedChild(Child):
    """A subclass sets `_group` for a sandboxed bot, which can then be paused."""

    def __init__(self, pipes: Pipes, limits: Limits) -> None:
        super().__init__(limits)
        self._stdin, self._stdout, self._stderr = pipes
        self._poll = select.poll()
        for pipe in pipes:
            os.set_blocking(pipe, False)
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self._only_stdout = [(self._stdout, select.POLLIN)]
        self._blocked = self._paused = False
        self._group = 0
        self._last_seen: list[Process] = []
        self._broken_limit = ""
        self._ahead = 0.0  # its processor time less the time waited for it, as last read

    def exchange(self, line: bytes, seconds: float) -> bytes:
        """As `Child.exchange`, but quicker where a move takes one write and one read."""
        clock, line = monotonic(), self._unsent + line
        try:
            self._unsent = line[os.write(self._stdin, line) :]
        except OSError:
            self._unsent = line
        if self._paused:
            self._resume()
        if self._unsent or self._blocked:
            self._send()
        elif (
            not self.unread
            and seconds >= SHORTEST_STEP
            and self._poll.poll(_FIRST_WAIT) == self._only_stdout
        ):
            try:
                data = os.read(self._stdout, _SHORT_LINE)
            except BlockingIOError:
                data = b""
            reply, newline, rest = data.partition(b"\n")
            taken = monotonic() - clock
            if newline and not rest and reply[:1] == b"{" and taken < SHORTEST_STEP:
                self.waited += taken
                return reply
            self.unread = data
        return self._await_line(clock, seconds)

    def check_limits(self) -> None:
        """Kill the bot if it has too many processes or too much memory. `watch` calls this."""
        from referee._seats.process import process_tree  # psutil, which a quick run never needs

        self._last_seen = self.processes()
        if limit := process_tree.limit_broken(self._last_seen, self._limits.memory):
            self._broken_limit = limit
            self.kill()

    @abstractmethod
    def kill(self) -> None:
        """End the bot, if it is still running. Any thread may call this."""

    def pause(self) -> None:
        if self._group and not self._paused:
            self._paused = True
            group.signal_group(self._group, signal.SIGSTOP)

    def unasked_time(self, most: float) -> float:
        if not self._group:
            return 0.0
        before = self._ahead
        self._ahead = group.processor_seconds(group.members(self._group)) - self.waited
        return min(max(self._ahead - before, 0.0), most)

    def stop(self, patience: float) -> Ending | None:
        self.close_input()
        if self._paused and patience:
            self._resume()
        try:
            return super().stop(patience)
        finally:
            watch.discard(self.check_limits)

    def close_input(self) -> None:
        if self._stdin >= 0:
            self._send()
            # Forgotten before it is closed, since an interrupt leads to a second call.
            stdin, self._stdin = self._stdin, -1
            if self._blocked:
                self._poll.unregister(stdin)
            os.close(stdin)

    def _resume(self) -> None:
        self._paused = False
        group.signal_group(self._group, signal.SIGCONT)

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # what it wrote before it went is still to be read
            self._unsent = b""
        if self._blocked != bool(self._unsent):
            self._blocked = not self._blocked
            if self._blocked:
                self._poll.register(self._stdin, select.POLLOUT)
            else:
                self._poll.unregister(self._stdin)

    def _receive(self, seconds: float) -> bytes:
        data: bytes | None = b""
        for pipe, _ in self._poll.poll(1000 * seconds):
            if pipe == self._stdout:
                data = read_pipe(pipe)
            elif pipe == self._stdin:
                self._send()
            else:
                self._keep(pipe)
        if data is None:
            raise Closed
        return data

    def _keep(self, pipe: int) -> None:
        """Add what is in a pipe to the bot's stderr."""
        if (data := read_pipe(pipe)) is not None:
            self._keep_stderr(data)
        else:
            self._poll.unregister(pipe)

    def _close_output(self) -> None:
        try:
            self._keep_stderr(read_pipe(self._stderr) or b"")
        finally:
            os.close(self._stdout)
            os.close(self._stderr)
