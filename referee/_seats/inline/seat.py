"""Bots that run in the referee's own process: no deadline, no protection, and debuggers work."""

from typing import Any

from referee._bots.fault import Fault
from referee._game.actions import LIAR, Action, Answer, Bid
from referee._game.records import Game, Round
from referee._game.view import View
from referee._seats.crashes import describe_crash
from referee._seats.guarded import GuardedSeat
from referee._seats.inline.sources import InlineSource
from referee._seats.python_bot import checked_answer
from referee._seats.seat import Start

_QUICK = 50e-6  # seconds a move


class InlineSeat(GuardedSeat):
    """A Python bot that is called directly.

    Reading the clock would add a fifth to a quick bot's moves, so only its first game is timed.
    """

    def __init__(self, source: InlineSource, start: Start, strikes: int) -> None:
        super().__init__(strikes)
        self._source = source
        self._match = start
        self._games = 0
        self._untimed = False

    @property
    def has_policy(self) -> bool:
        return "policy" in self._methods

    def policy(self, view: View) -> Any:
        return self._call("policy", view)

    def begin_game(self) -> None:
        super().begin_game()
        self._games += 1
        if self._games == 2:
            self._untimed = self.thinking.seconds < _QUICK * self.thinking.moves

    def act(self, view: View) -> Action:
        if not (self._untimed and self._running):
            return self._prompt("act", view)  # type: ignore[no-any-return]
        try:
            action: Any = self._act(view)
            if action is LIAR or (  # `is_plain_move`, less a call that a quick bot would feel
                type(action) is Bid
                and type(action.quantity) is type(action.face) is int
                and 0 < action.quantity < 1000 > action.face > 0
            ):
                self.note = ""
            else:
                action, self.note = checked_answer("act", action)
        except BaseException as error:
            raise self._charge(_as_fault(error)) from None
        self._bad_prompts = 0
        return action  # type: ignore[no-any-return]

    def _start(self) -> None:
        try:
            bot = self._source.start(self._match)
        except BaseException as error:
            raise _as_fault(error) from error
        self.handles, self._methods, self._act = bot.handles, bot.methods, bot.methods["act"]

    def _ask(self, prompt: str, view: View) -> tuple[Answer, str]:
        return checked_answer(prompt, self._call(prompt, view))

    def _tell(self, message: str, about: Round | Game) -> None:
        self._call(message, about)

    def _stop(self, gently: bool, fault: Fault | None = None) -> None:
        # An estimate, since it has no processor clock of its own.
        self.thinking.cpu_on_turn = self.thinking.seconds * (self._games if self._untimed else 1)
        self._source.stop()

    def _call(self, method: str, argument: object) -> Any:
        try:
            return self._methods[method](argument)
        except BaseException as error:
            raise _as_fault(error) from error


def _as_fault(error: BaseException) -> Fault:
    """A bot's exception as its fault. Ctrl-C, or quitting the debugger, stops the run instead."""
    if isinstance(error, KeyboardInterrupt) or type(error).__name__ == "BdbQuit":
        raise KeyboardInterrupt from None
    return describe_crash(error)
