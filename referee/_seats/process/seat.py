"""A bot in a process of its own, under real deadlines."""

from collections.abc import Callable, Sequence
from time import monotonic

from referee._bots.fault import Cause, Fault
from referee._bots.kinds import Bot
from referee._game.actions import Answer
from referee._game.records import Game, Round
from referee._game.view import View
from referee._seats.guarded import GuardedSeat
from referee._seats.hints import short_paths
from referee._seats.process import host_messages, protocol
from referee._seats.process.child import STILL_RUNNING, Child, Closed, Late, Launcher, TooLong
from referee._seats.process.cpu_meter import READ_EVERY, CpuMeter
from referee._seats.process.turns import Turns
from referee._seats.seat import CUT_SHORT, Seat, Start
from referee._text import size_text

_TO_EXIT = 0.25  # seconds, at the least
_STARVED = 0.6  # of the time allowed: a busy bot that got less was kept from the processor
_FLUSH = "; if it did write a reply, it must flush stdout after each line"


class ProcessSeat(GuardedSeat):
    """A bot's own program, or our host for a Python bot."""

    _child: Child
    _meter: CpuMeter

    def __init__(self, launcher: Launcher, start: Start, strikes: int, bot: Bot) -> None:
        super().__init__(strikes)
        self._launcher = launcher
        self._match = start
        self._limits = start.limits
        self._bot, self._hosted = bot, bot.runs == "hosted"
        self._bank = self._limits.bank
        self._spawned = self._gone = False
        self._id = 0
        self._turns = Turns()
        launcher.prepare(self._limits)

    def begin_game(self) -> None:
        self._bank = self._limits.bank
        super().begin_game()

    def end_match(self) -> None:
        if self._spawned:
            self._turns.slow_down()
            self._child.close_input()

    def _start(self) -> None:
        self._id, self._gone = 0, False
        self._turns.slow_down()
        self._child = self._launcher.spawn(self._limits)
        self._turns.children.append(self._child)
        self._meter, self._spawned = CpuMeter(self._child), True
        line = protocol.start_line(self._match)
        try:
            reply = self._child.exchange(line, self._limits.startup)
        except (Late, Closed, TooLong) as error:
            raise self._unanswered("start", error, self._limits.startup) from None
        self._child.pause()
        self.handles = protocol.read_ready(reply)

    def _ask(self, prompt: str, view: View) -> tuple[Answer, str]:
        child, allowed = self._child, self._limits.move + self._bank
        if monotonic() > self._meter.due:
            self._meter.before_turn()
        if self._hosted:
            read: Callable[[str, int, bytes], tuple[Answer, str]]
            line, read = host_messages.prompt_line(prompt, view), host_messages.read_answer
        else:
            self._id += 1
            line, read = protocol.prompt_line(prompt, self._id, view), protocol.read_answer
        before = child.waited
        try:
            reply = self._turns.exchange(child, line, allowed)
        except (Late, Closed, TooLong) as error:
            raise self._unanswered(prompt, error, allowed) from None
        finally:
            taken = child.waited - before
            if self._bank:
                self._bank = max(0.0, min(self._bank, allowed - taken))
        if taken > READ_EVERY:
            self._meter.after_long_turn()
        return read(prompt, self._id, reply)

    def _tell(self, message: str, about: Round | Game) -> None:
        self._child.queue((host_messages if self._hosted else protocol).news_line(about))

    def _unanswered(self, prompt: str, error: Exception, seconds: float) -> Fault:
        unread = self._child.unread
        if isinstance(error, TooLong):
            why = f"is longer than {size_text(self._limits.line)} (limits.line)"
            return protocol.malformed(prompt, self._id, unread, why, Cause.LONG_LINE)
        if unread.strip():
            return protocol.malformed(prompt, self._id, unread, "does not end in a newline")
        if isinstance(error, Closed):
            self._gone = True
            return Fault(Cause.CRASH, "closed its stdout")
        if prompt == "start":
            late = f"was not ready within {seconds:.3g} s (limits.startup)"
        else:
            bank = " and what was left of limits.bank" if self._limits.bank else ""
            late = f"gave no answer within {seconds:.3g} s (limits.move{bank})"
        had = self._meter.after_long_turn()
        # It is still a fault: a bot that could earn an excuse would load the machine when losing.
        if had < _STARVED * seconds and self._meter.wants_a_core():
            return Fault(
                Cause.OVERLOADED,
                f"{late}; it had only {had:.2f} s of processor time, so the machine may be "
                "overloaded: use fewer --workers, or raise the limit",
            )
        cause = Cause.SLOW_START if prompt == "start" else Cause.SLOW_MOVE
        return Fault(cause, late if self._hosted else late + _FLUSH)

    def _stop(self, gently: bool, fault: Fault | None = None) -> None:
        if not self._spawned:
            return
        self._spawned = False
        self._turns.slow_down()
        self._turns.children.remove(self._child)
        patience = max(self._limits.move, _TO_EXIT) if gently else _TO_EXIT * self._gone
        ending = self._child.stop(patience)
        on_turn, off_turn = self._meter.finish()
        self.thinking.cpu_on_turn += on_turn
        self.thinking.cpu_off_turn += off_turn
        stderr = self._child.stderr.decode(errors="replace")
        if gently and ending is STILL_RUNNING:
            self.thinking.cut_short += 1
            stderr += f"referee: this bot {CUT_SHORT}\n"
        self.stderr = (self.stderr + short_paths(stderr, self._bot))[-self._limits.stderr :]
        if fault:
            fault.detail = stderr
            if self._gone and ending is not STILL_RUNNING:
                fault.cause, words = ending or (Cause.CRASH, "exited with status 0")
                fault.message = f"{words} before it answered"


def take_turns(seats: Sequence[Seat], ours: Sequence[bool]) -> None:
    """Tell the seats of a match of each other before it starts, so that it can be played faster.

    The calling thread may then be held to one core until the match is over. So nothing is done if
    a bot plays in that thread that is not one of `ours`: it might have a use for more.
    """
    apart = [seat for seat in seats if isinstance(seat, ProcessSeat)]
    if len(apart) + sum(ours) < len(seats):
        return
    turns = Turns([seat._limits for seat in apart], unwatched=len(apart) < len(seats))
    for seat in apart:
        seat._turns = turns
