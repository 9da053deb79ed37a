"""A bot that follows a review's advice, without any change to its own code."""

from collections.abc import Callable
from random import Random
from typing import Any

from msgspec.structs import replace

from referee._game.actions import Action
from referee._game.records import Game, Round
from referee._game.view import View
from referee._seats.seat import Seat

Rule = Callable[[View, Action], Action]  # from the move that a bot chose to the one it should make


def rule_in(code: str) -> Rule:
    """The function `advised` that this code defines. The code is always referee's own."""
    names: dict[str, Any] = {}
    exec(code, names)
    rule: Rule = names["advised"]
    return rule


class AdvisedSeat(Seat):
    """Passes each legal bid or call of another seat through a rule. It never closes that seat."""

    def __init__(self, seat: Seat, rule: Rule, rng: Random) -> None:
        self._seat, self._rule, self._rng = seat, rule, rng

    def begin_game(self) -> None:
        self._seat.begin_game()
        self.handles = self._seat.handles

    def act(self, view: View) -> Action:
        move = self._seat.act(view)
        self.note, self.handles = self._seat.note, self._seat.handles
        if move not in view.legal_actions:
            return move
        # With the view's own generator, the rule would draw the numbers that the bot just drew.
        return self._rule(replace(view, rng=self._rng), move)

    def calza_offer(self, view: View) -> bool:
        accepts, self.note = self._seat.calza_offer(view), self._seat.note
        return accepts

    def show(self, view: View) -> int:
        face, self.note = self._seat.show(view), self._seat.note
        return face

    def round_end(self, round: Round) -> None:
        self._seat.round_end(round)

    def game_end(self, game: Game) -> None:
        self._seat.game_end(game)
