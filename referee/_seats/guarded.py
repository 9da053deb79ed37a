"""What happens to a bot after a fault: the same inline as in a process, so their logs agree."""

from abc import abstractmethod
from collections.abc import Callable
from time import perf_counter
from typing import Any

from referee._bots.fault import Cause, Fault
from referee._game.actions import Action, Answer
from referee._game.records import Game, Round
from referee._game.view import View
from referee._seats.seat import Seat, Thinking

STRIKES = 3


class GuardedSeat(Seat):
    """Restarts its bot after a timeout, crash or bad line, and gives up after `strikes` in a row.

    In a row means at consecutive prompts, or in consecutive games.
    """

    def __init__(self, strikes: int = STRIKES) -> None:
        self.thinking = Thinking()
        self.note = ""
        self.explain: Callable[[Fault], None] = lambda fault: None  # improves its texts
        self._strikes = strikes
        self._running = False
        self._pending: Fault | None = None  # to be charged at the next prompt
        self._given_up: Fault | None = None
        self._bad_prompts = self._bad_games = 0
        self._game_is_bad = False

    @abstractmethod
    def _start(self) -> None:
        """Start a fresh bot and set `handles`."""

    @abstractmethod
    def _ask(self, prompt: str, view: View) -> tuple[Answer, str]: ...

    @abstractmethod
    def _tell(self, message: str, about: Round | Game) -> None: ...

    @abstractmethod
    def _stop(self, gently: bool, fault: Fault | None = None) -> None:
        """End the bot, started or half started, adding to `fault` whatever that brings out."""

    def start(self) -> None:
        """Start the bot now, raising the `Fault` if it cannot."""
        self._running = True
        try:
            self._start()
        except Fault as fault:
            self._fail(fault)
            raise

    def begin_game(self) -> None:
        if not self._game_is_bad:
            self._bad_games = 0
        self._game_is_bad = False
        if not self._running:
            self._revive()

    def act(self, view: View) -> Action:
        action: Action = self._prompt("act", view)
        return action

    def calza_offer(self, view: View) -> bool:
        return bool(self._prompt("calza_offer", view))

    def show(self, view: View) -> int:
        return int(self._prompt("show", view))

    def round_end(self, round: Round) -> None:
        self._notify("round_end", round)

    def game_end(self, game: Game) -> None:
        self._notify("game_end", game)

    def close(self, gently: bool = True) -> None:
        if self._running:
            self._running = False
            self._stop(gently)

    def _notify(self, message: str, about: Round | Game) -> None:
        if self._running:
            try:
                self._tell(message, about)
            except Fault as fault:
                self._fail(fault)
                self._pending = fault

    def _prompt(self, prompt: str, view: View) -> Any:
        if not self._running:
            self._restart()
        asked = perf_counter()
        try:
            answer, self.note = self._ask(prompt, view)
        except Fault as fault:
            raise self._charge(fault) from None
        self.thinking.add(perf_counter() - asked)
        self._bad_prompts = 0
        return answer

    def _restart(self) -> None:
        """Have the bot running for a prompt, or raise the fault that the prompt is charged with."""
        self._revive()
        if self._given_up:
            raise Fault(self._given_up.cause, self._given_up.message)
        if fault := self._pending:
            self._pending = None
            raise self._strike(fault)

    def _revive(self) -> None:
        if not (self._pending or self._given_up):
            try:
                self.start()
            except Fault as fault:
                self._pending = fault

    def _charge(self, fault: Fault) -> Fault:
        """End the bot that failed at a prompt, and count the strike."""
        self._fail(fault)
        return self._strike(fault)

    def _fail(self, fault: Fault) -> None:
        self._running = False
        self._stop(False, fault)
        self.explain(fault)

    def _strike(self, fault: Fault) -> Fault:
        self._bad_prompts += 1
        self._bad_games += not self._game_is_bad
        self._game_is_bad = True
        if max(self._bad_prompts, self._bad_games) >= self._strikes:
            # A bot that is not asked is not kept from the processor.
            cause = Cause.SLOW_MOVE if fault.cause is Cause.OVERLOADED else fault.cause
            self._given_up = Fault(
                cause, "forfeited without being asked, after repeated faults in this match"
            )
        return fault
