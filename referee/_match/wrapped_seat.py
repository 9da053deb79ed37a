"""A seat that stands between the match loop and another seat."""

from collections.abc import Callable
from typing import TypeVar

from referee._game.actions import Action
from referee._game.records import Game, Round
from referee._game.view import View
from referee._seats.seat import Seat

T = TypeVar("T")


class WrappedSeat(Seat):
    """Passes everything on to `bot`. A subclass overrides `ask` to do more at each prompt."""

    def __init__(self, bot: Seat) -> None:
        self.bot, self.handles, self.thinking = bot, bot.handles, bot.thinking

    def ask(self, prompt: Callable[[View], T], view: View) -> T:
        """The answer to `prompt`, which is the bot's `act`, `calza_offer` or `show`."""
        answer = prompt(view)
        # A bot that was restarted for this prompt has said again what it handles.
        self.note, self.handles = self.bot.note, self.bot.handles
        return answer

    def begin_game(self) -> None:
        self.bot.begin_game()
        self.handles = self.bot.handles

    def act(self, view: View) -> Action:
        return self.ask(self.bot.act, view)

    def calza_offer(self, view: View) -> bool:
        return self.ask(self.bot.calza_offer, view)

    def show(self, view: View) -> int:
        return self.ask(self.bot.show, view)

    def round_end(self, round: Round) -> None:
        self.bot.round_end(round)

    def game_end(self, game: Game) -> None:
        self.bot.game_end(game)

    def close(self, gently: bool = True) -> None:
        self.bot.close(gently)
