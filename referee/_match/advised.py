"""A bot that follows a review's advice, without any change to its own code."""

from collections.abc import Callable
from random import Random
from typing import Any

from msgspec.structs import replace

from referee._game.actions import Action
from referee._game.view import View
from referee._match.wrapped_seat import WrappedSeat
from referee._seats.seat import Seat

Rule = Callable[[View, Action], Action]  # from the move that a bot chose to the one it should make


def rule_in(code: str) -> Rule:
    """The function `advised` that this code defines. The code is always referee's own."""
    names: dict[str, Any] = {}
    exec(code, names)
    rule: Rule = names["advised"]
    return rule


class AdvisedSeat(WrappedSeat):
    """Passes each legal bid or call of another seat through a rule."""

    def __init__(self, bot: Seat, rule: Rule, rng: Random) -> None:
        super().__init__(bot)
        self._rule, self._rng = rule, rng

    def act(self, view: View) -> Action:
        if (move := super().act(view)) not in view.legal_actions:
            return move
        # With the view's own generator, the rule would draw the numbers that the bot just drew.
        return self._rule(replace(view, rng=self._rng), move)
