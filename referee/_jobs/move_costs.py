"""What each of a seat's moves cost in winning chances, as `master` would judge it from that seat.

The judge is given the seat's views and the reveals, in order, and nothing else. It starts afresh
with each game, so a game's review does not depend on the run that it lies in.
"""

from random import Random
from typing import TYPE_CHECKING

from msgspec import Struct

from referee._game.actions import CALZA, LIAR, Action, Bid
from referee._game.odds import count
from referee._game.records import AnyMove, Game
from referee._game.replay import positions
from referee._game.state import ACT
from referee._game.view import View

if TYPE_CHECKING:
    from referee_bots.master.judge import Judge

COSTLY = 0.05  # a move that costs at least this much is marked
_NOISE = 0.005  # below this, the judge cannot tell two moves apart

_UNJUDGED = {
    "show": "the choice of a die to show",
    "calza": "a calza out of turn",
    "fault": "a fault out of turn",
}


class MoveReview(Struct, frozen=True):
    """One move, at `game.rounds[round].moves[move]`. Chances and costs run from 0 to 1."""

    round: int
    move: int
    view: View
    played: Action | None  # None for a show or a fault
    chance: float | None = None  # of winning the game, with the best move
    cost: float | None = None  # None if the move cannot be judged
    better: Action | None = None  # None if the move was as good as any
    kind: str = ""  # the kind of mistake in words, or what it is that cannot be judged

    @property
    def costly(self) -> bool:
        return self.cost is not None and self.cost >= COSTLY


def review_game(game: Game, seat: int, in_match: int = 0) -> list[MoveReview]:
    """A review of every move that `seat` made. Raises `Disagreement` for a log that is wrong."""
    from referee_bots.master.judge import Judge  # it loads NumPy

    judge, reviews, rng = Judge(), [], Random(0)
    view: View | None = None
    for state, move in positions(game, in_match):
        if state.prompt is None:
            if view is not None:
                judge.learn(state.reveal(), view)
            view = None
        elif move is not None and move.seat == seat:
            view = state.view(seat, rng)
            if state.prompt == ACT:
                reviews.append(_judged(judge, view, move))
            else:
                what = _UNJUDGED[move.type]
                reviews.append(
                    MoveReview(view.round, len(view.moves), view, _action(move), kind=what)
                )
    return reviews


def _action(move: AnyMove) -> Action | None:
    return move.bid or {"liar": LIAR, "calza": CALZA}.get(move.type)


def _judged(judge: "Judge", view: View, move: AnyMove) -> MoveReview:
    played = _action(move)
    chances = judge.winning_chances(view, played or LIAR)
    best = max(chances, key=chances.__getitem__)
    if played is not None:
        left = chances[played]
    else:
        left = judge.chance_after_losing(view) if view.rules.penalty == "die" else 0
    place, cost = (view.round, len(view.moves), view, played), chances[best] - left
    if cost < _NOISE:
        return MoveReview(*place, chances[best], 0.0)
    return MoveReview(*place, chances[best], cost, best, _kind(view, played, best))


def _kind(view: View, played: Action | None, better: Action) -> str:
    if played is None:
        return "made a fault"
    if played is CALZA:
        return "called calza on too slim a chance"
    if better is CALZA:
        return "missed a good calza"
    if not isinstance(played, Bid):
        return "called liar when a raise was better"
    if not isinstance(better, Bid):
        return "raised when calling liar was better"
    return _kind_of_bid(view, played, better)


def _kind_of_bid(view: View, played: Bid, better: Bid) -> str:
    held, held_instead = (count([view.dice], b.face, view.ones_wild) for b in (played, better))
    if played.face != better.face and (held < held_instead or 1 in (played.face, better.face)):
        return "bid a weak face when a stronger was open" if held < held_instead else _OTHER_FACE
    if played.quantity > better.quantity:
        return "bid too high"
    if played.quantity < better.quantity:
        return "bid too low, leaving the next seat an easy raise"
    return "bid its strong face when a bluff was better" if held > held_instead else _OTHER_FACE


_OTHER_FACE = "bid one face when another was harder to answer"
