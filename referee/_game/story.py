"""A game with what a spectator would add: chances, truth, and who lost what."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from referee._game.actions import Bid
from referee._game.odds import count
from referee._game.records import AnyMove, BidMove, Cup, Game, Round
from referee._game.replay import opening, positions
from referee._game.rng import Rng
from referee._game.rules import ones_are_wild
from referee._game.scoreboard import Scoreboard
from referee._game.state import CALZA_OFFER, GameState
from referee._game.view import View

_UNUSED = Rng()


class ToldMove(Struct, frozen=True):
    """A move, and the table as it was made.

    `chances` and `true` are those of a bid, or after a show those of the bid that stands. A bid
    that a reroll will follow is not yet true or false.
    """

    move: AnyMove
    cups: tuple[Cup, ...]
    shown: tuple[Cup, ...]
    chances: tuple[float, ...]  # from each seat
    true: bool | None
    note: str
    turn: int  # whose turn it was: another seat's, for an answer to a calza offer
    ends_wild: bool  # whether this bid made 1s plain


class ToldRound(Struct, frozen=True):
    """A round from roll to reveal. `cups`, `shown` and `bid` are as it ended."""

    record: Round
    before: Scoreboard
    after: Scoreboard
    moves: list[ToldMove]
    cups: tuple[Cup, ...]
    shown: tuple[Cup, ...]
    bid: Bid | None
    wild: bool
    highest_true: Bid | None

    def meets(self, bid: Bid) -> bool:
        """Whether the dice meet `bid`, as the round ended."""
        return count(self.cups + self.shown, bid.face, self.wild) >= bid.quantity


def tell(game: Game) -> Iterator[ToldRound]:
    """The rounds of a game. Raises `Disagreement` where the log breaks the rules."""
    moves: list[ToldMove] = []
    before = opening(game)
    for state, move in positions(game):
        if moves and moves[-1].move.type == "show" and not moves[-1].chances:
            moves[-1] = _after_show(moves[-1], state)
        if state.prompt is None:
            yield ToldRound(
                record=game.rounds[state.round - 1],
                before=before,
                after=state.scoreboard,
                moves=moves,
                cups=state.cups,
                shown=state.shown,
                bid=state.rung.bid,
                wild=state.ones_wild,
                highest_true=highest_true_bid(state),
            )
            moves, before = [], state.scoreboard
        elif move is not None:
            note = dict(game.rounds[state.round].notes).get(len(moves), "")
            moves.append(_told(state, move, note))


def _told(state: GameState, move: AnyMove, note: str) -> ToldMove:
    chances: tuple[float, ...] = ()
    true, ends_wild = None, False
    if isinstance(move, BidMove):
        chances = tuple(
            chance_if_bid(view, move.bid) if view.seat == move.seat else view.chance(move.bid)
            for view in _views(state)
        )
        if not (state.rules.show and state.cups[move.seat]):
            true = is_true(state, move.bid)
        ends_wild = state.ones_wild and not ones_are_wild(state.rules, False, [move])
    return ToldMove(move, state.cups, state.shown, chances, true, note, on_turn(state), ends_wild)


def _after_show(told: ToldMove, state: GameState) -> ToldMove:
    bid = state.rung.bid
    assert bid
    chances = tuple(view.chance(bid) for view in _views(state))
    return replace(told, chances=chances, true=is_true(state, bid))


def _views(state: GameState) -> Iterator[View]:
    return (state.view(seat, _UNUSED) for seat in range(len(state.cups)))


def on_turn(state: GameState) -> int:
    """The seat that is to play, which is not the one being asked while calza is on offer."""
    if state.prompt != CALZA_OFFER:
        return state.seat
    return state.scoreboard.next_seat[state.moves[-1].seat]


def chance_if_bid(view: View, bid: Bid) -> float:
    """The chance of a bid by this seat. Under `show`, that is after the best show and a reroll."""
    if not (view.rules.show and view.dice):
        return view.chance(bid)
    return max(chance_if_shown(view, bid, face) for face in set(view.dice))


def chance_if_shown(view: View, bid: Bid, face: int) -> float:
    """The chance of `bid` if this seat shows `face` and rerolls the rest of its cup."""
    return replace(view, dice=(face,)).chance(bid)


def chance_exact(view: View, bid: Bid) -> float:
    """The chance that a calza on `bid` is right."""
    return view.chance(bid) - view.chance(Bid(bid.quantity + 1, bid.face))


def is_true(state: GameState, bid: Bid) -> bool:
    """Whether the dice now on the table meet `bid`."""
    return count(state.cups + state.shown, bid.face, state.ones_wild) >= bid.quantity


def highest_true_bid(state: GameState) -> Bid | None:
    """The bid furthest up the ladder that the dice now on the table meet."""
    dice, wild = [sum(state.cups + state.shown, ())], state.ones_wild
    found = [count(dice, face, wild) for face in range(state.rules.sides + 1)]
    return next((b for b in reversed(state.rung.ladder.bids) if found[b.face] >= b.quantity), None)
