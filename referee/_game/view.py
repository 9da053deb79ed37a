"""What one seat may know when it is asked something."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from referee._game import odds
from referee._game.actions import Bid, Call
from referee._game.hashing import stable_hash
from referee._game.records import Cup, Move
from referee._game.rules import Rules, ones_are_wild


class _ChanceMethod:
    """Makes `view.chance` the method of that view's `Chances`, which is found once a view.

    Bots call it for every legal bid, and a plain method would look for the hand's table each time.
    """

    def __init__(self, method: Callable[["View", Bid], float]) -> None:
        self._method = method

    def __get__(self, view: "View | None", owner: type | None = None) -> Any:
        if view is None:
            return self._method
        rules = view.rules
        seen = sum(view.shown, view.dice) if rules.show else tuple(view.dice)
        wild = ones_are_wild(rules, view.palifico, view.moves)
        table = odds.chances(seen, sum(view.counts) - len(seen), rules.sides, wild)
        method = view.__dict__["chance"] = table.chance
        return method


class View(Struct, frozen=True, dict=True):
    """What one seat knows when it is asked to move: its dice, the bids so far and its legal moves.

    It is immutable, and holds no reference to the game, the seed or another seat's hidden dice.
    """

    rules: Rules
    seat: int
    game: int
    round: int
    dice: Cup
    counts: tuple[int, ...]
    shown: tuple[Cup, ...]
    points: tuple[int, ...]
    palifico: bool
    moves: tuple[Move, ...]
    bid: Bid | None
    legal_bids: tuple[Bid, ...]
    legal_calls: tuple[Call, ...]
    legal_actions: tuple[Bid | Call, ...]
    rng: Random

    def __hash__(self) -> int:
        return stable_hash((self.seat, self.game, self.round, self.dice, self.counts, self.moves))

    @property
    def ones_wild(self) -> bool:
        """Whether 1s count towards a bid on another face, as the round stands now."""
        return ones_are_wild(self.rules, self.palifico, self.moves)

    def chance(self, bid: Bid) -> float:
        """The chance that `bid` is true, from the dice this seat can see and nothing else."""
        return self.chance(bid)  # reached only as `View.chance(view, bid)`

    if not TYPE_CHECKING:
        chance = _ChanceMethod(chance)


def default_show(view: View) -> int:
    """The die shown for a bot that does not choose: the face it bid, or else its lowest."""
    assert view.bid is not None
    return view.bid.face if view.bid.face in view.dice else view.dice[0]
