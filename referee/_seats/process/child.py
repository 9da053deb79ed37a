"""The referee's side of a bot's process: lines in and out by a deadline, in bounded memory."""

import signal
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import repeat
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from referee._bots.fault import Cause
from referee._bots.limits import Limits
from referee._errors import RefereeError
from referee._text import excerpt, size_text

if TYPE_CHECKING:
    from psutil import Process

CHUNK = 65536
LAUNCH_SECONDS = 120.0  # for our own code to start, on however slow a machine
MAX_PROCESSES = 64
CHECK_EVERY = 0.2  # seconds between checks of a bot's memory and processes

# A wait is taken in steps. Linux takes longer to set a timer that is due before its next tick.
SHORTEST_STEP, _LONGEST_STEP = 0.005, 0.25
# A step that overruns by this much means that the referee itself was not running: the laptop slept,
# or the job was stopped. That time is not the bot's.
_PAUSE = 0.25


class Late(Exception):
    """The deadline passed."""


class Closed(Exception):
    """The bot closed its stdout."""


class TooLong(Exception):
    """A line went past the limit."""


class Ending(NamedTuple):
    """How a bot's process ended, if not with status 0."""

    cause: Cause
    words: str


STILL_RUNNING = Ending(Cause.CRASH, "was still running")


def launch_failure(said: str) -> RefereeError:
    """The error for a failure of our own, before any of a bot's code has run."""
    cause = excerpt(([*filter(None, said.splitlines())] or ["it did not say why"])[-1], 300)
    return RefereeError(f"referee's own launcher could not start, and no bot is to blame: {cause}")


class Child(ABC):
    """A running bot.

    `unread` is what it has written beyond the last whole line, and `waited` is how long it has been
    waited for in all. `owed` seconds are taken off its next move. Once it is stopped, `cpu` is the
    processor time that it used.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._unsent = self.unread = self.stderr = b""
        self.waited = self.owed = self.cpu = 0.0

    @property
    @abstractmethod
    def pid(self) -> int | None:
        """The process at the top of the bot's tree, once there is one."""

    @abstractmethod
    def _send(self) -> None:
        """Pass on what is unsent, without blocking."""

    @abstractmethod
    def _receive(self, seconds: float) -> bytes:
        """What the bot writes within this time, if anything. Raises `Closed`."""

    @abstractmethod
    def close_input(self) -> None:
        """Tell the bot that the match is over. It may be called twice."""

    @abstractmethod
    def _end(self, patience: float) -> str:
        """End the bot. Returns its exit code, or "killed", "memory" or "processes"."""

    def processes(self) -> "list[Process]":
        """All of the bot's processes."""
        from referee._seats.process import process_tree  # psutil, which a quick run never needs

        return process_tree.tree(pid) if (pid := self.pid) else []

    def pause(self) -> None:  # noqa: B027
        """Keep a sandboxed bot from running until it is next asked something."""

    def unasked_time(self, most: float) -> float:
        """The processor time, up to `most`, that a sandboxed bot has lately used off its clock."""
        return 0.0

    def queue(self, line: bytes) -> None:
        """Send this ahead of the next prompt, under that prompt's deadline."""
        self._unsent += line

    def exchange(self, line: bytes, seconds: float) -> bytes:
        """Send a line and return the next one that is not blank."""
        self._unsent += line
        clock = monotonic()
        self._send()
        return self._await_line(clock, seconds)

    def stop(self, patience: float) -> Ending | None:
        """Close the bot's input, give it `patience` seconds to exit, then end it.

        Returns how it ended, or None if it exited with status 0.
        """
        self.close_input()
        ending = self._end(patience)
        return None if ending == "0" else _ending(ending, self._limits)

    def _await_line(self, clock: float, seconds: float) -> bytes:
        """The next line that is not blank, within `seconds` of the time `clock`."""
        longest = min(max(seconds / 20, SHORTEST_STEP), _LONGEST_STEP)
        excuses, next_excuse = self._excuses(seconds), clock + longest
        can_be_excused, late, step = seconds > longest, False, SHORTEST_STEP
        while True:
            before, clock = clock, monotonic()
            elapsed = clock - before
            if elapsed > step + _PAUSE:
                elapsed = self.unasked_time(elapsed)
            seconds -= elapsed
            self.waited += elapsed
            if self.unread:
                reply, newline, rest = self.unread.lstrip().partition(b"\n")
                if len(reply) > self._limits.line:
                    raise TooLong
                self.unread = rest if newline else reply
                if newline:
                    return reply
            if late:
                raise Late
            if can_be_excused and (clock >= next_excuse or seconds <= 0):
                excused, next_excuse = next(excuses), clock + longest
                seconds += excused
                self.waited -= excused
            late = seconds <= 0  # one more look is taken, so a delay of ours never makes a bot late
            step = max(min(seconds, longest), 0)
            self.unread += self._receive(step)

    def _excuses(self, allowed: float) -> Iterator[float]:
        """For each step of a long wait, how many of its seconds are not to be counted."""
        return repeat(0.0)

    def _keep_stderr(self, data: bytes) -> None:
        self.stderr = (self.stderr + data)[-self._limits.stderr :]


class Launcher(ABC):
    """Starts one entrant's bot, afresh for each match."""

    @abstractmethod
    def spawn(self, limits: Limits) -> Child:
        """Start the bot. The child before it must have been stopped."""

    def prepare(self, limits: Limits) -> None:  # noqa: B027
        """Get ready for a `spawn`, in any way that runs none of the bot's code."""

    @abstractmethod
    def close(self) -> None:
        """End the bot, and whatever is kept running between its matches."""


def _ending(ending: str, limits: Limits) -> Ending:
    memory = f"used more than {size_text(limits.memory)} (limits.memory)"
    named = {
        "killed": STILL_RUNNING,
        "memory": Ending(Cause.MEMORY, memory),
        "processes": Ending(Cause.PROCESSES, f"started more than {MAX_PROCESSES} processes"),
    }
    return named.get(ending) or Ending(Cause.CRASH, _exit_in_words(ending))


def _exit_in_words(ending: str) -> str:
    # A sandbox reports a signal as a shell does.
    by_signal = {text: s for s in signal.Signals for text in (str(-s), str(128 + s))}
    if ending in by_signal:
        return f"was killed by {by_signal[ending].name} ({signal.strsignal(by_signal[ending])})"
    if ending.isdigit() and int(ending) >= 0xC0000000:  # how Windows reports a crash
        return f"crashed with status 0x{int(ending):X}"
    return f"exited with status {ending}"
