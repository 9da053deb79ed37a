"""One game of the first engine, played by numbered actions."""

from typing import Any, SupportsIndex

from numpy.typing import NDArray

from referee._encoding import Layout
from referee._game.actions import Answer, Bid, Call, IllegalMove
from referee._game.rng import Rng
from referee._game.state import ACT, CALZA_OFFER, SHOW, GameState
from referee._match.seeds import Deal

_UNUSED = Rng()


class Episode:
    """The `number`th game of a match, with the dice that follow from `key`."""

    def __init__(self, at: Layout, key: bytes, number: int) -> None:
        self._at = at
        self.deal = Deal(key, at.rules, at.seats)
        self.game = GameState(at.rules, at.seats, number)

    def roll(self) -> tuple[int, ...]:
        """Start a round. Returns the seed of each seat's `Rng`."""
        cups, seeds = self.deal.roll(self.game.round, self.game.scoreboard.counts)
        self.game.deal(cups)
        return seeds

    def observe(self, seat: int) -> dict[str, NDArray[Any]]:
        return self._at.observe(self.game.view(seat, _UNUSED))

    def play(self, action: SupportsIndex) -> str:
        """Answer for the seat being asked. If that is a fault, returns the rule that it broke."""
        game = self.game
        answer = self._at.answer(action, game.prompt == CALZA_OFFER)
        try:
            if game.prompt == ACT and isinstance(answer, (Bid, Call)):
                game.act(answer)
            else:
                self._play_optional(answer)
        except IllegalMove as error:
            game.fault("illegal")
            return str(error)
        return ""

    def _play_optional(self, answer: Answer) -> None:
        game = self.game
        if game.prompt == ACT:
            raise IllegalMove("the seat on turn must bid or call")
        if game.prompt == SHOW:
            if type(answer) is not int:
                raise IllegalMove("the bidder must show a die")
            game.show(answer, self.deal.after_show(game))
        elif isinstance(answer, bool):
            game.answer_offer(answer)
        else:
            raise IllegalMove("out of turn, a seat can only call calza or pass")
