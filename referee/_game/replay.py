"""A logged game, refereed again by the real engine."""

from collections.abc import Iterator

from referee._errors import RefereeError
from referee._game.actions import CALZA, LIAR, IllegalMove
from referee._game.records import (
    NOTE_LENGTH,
    AnyMove,
    BidMove,
    CalzaMove,
    Cup,
    FaultMove,
    Game,
    Round,
    ShowMove,
)
from referee._game.rules import first_opener
from referee._game.scoreboard import Scoreboard, opening_scoreboard
from referee._game.state import ACT, CALZA_OFFER, SHOW, GameState


class Disagreement(RefereeError):
    """The log says something that the rules do not."""


def opening(game: Game) -> Scoreboard:
    """The scoreboard before the game's first roll.

    A line does not say which game of its match it is, but the opener makes its first move.
    """
    seats = len(game.players)
    first = game.rounds[0].moves[0].seat if game.rounds and game.rounds[0].moves else 0
    return opening_scoreboard(game.rules, seats, first_opener(game.rules, seats, first))


def positions(game: Game, number: int = 0) -> Iterator[tuple[GameState, AnyMove | None]]:
    """Each moment of the game, checked as it goes. The state is one object, changing in place.

    While `state.prompt` is set, the move is what `state.seat` answered: None for a declined
    calza offer. After each round comes one more pair, with no prompt and no move.
    """
    state = GameState(game.rules, len(game.players), number, opening(game))
    for index, logged in enumerate(game.rounds):
        try:
            yield from _round(state, logged)
        except (IllegalMove, Disagreement) as error:
            raise Disagreement(f"round {index + 1}: {error}") from None
    where = f"round {len(game.rounds)}"
    if state.ranks is None:
        raise Disagreement(f"{where}: the log stops here, but the game is not over")
    if state.ranks != game.ranks:
        raise Disagreement(f"{where}: ranks are {list(state.ranks)}, not {list(game.ranks)}")


def _round(state: GameState, logged: Round) -> Iterator[tuple[GameState, AnyMove | None]]:
    if state.ranks is not None:
        raise Disagreement("the game was already over")
    counts = state.scoreboard.counts
    if len(logged.dice) != len(counts):
        raise Disagreement(f"{len(logged.dice)} cups for {len(counts)} seats")
    state.deal(tuple(_cup(state, s, cup, counts[s]) for s, cup in enumerate(logged.dice)))
    talk = _talk(logged) if state.rules.talk else {}
    for place, move in enumerate(logged.moves):
        while state.prompt == CALZA_OFFER and not (
            move.seat == state.seat and isinstance(move, CalzaMove | FaultMove)
        ):
            yield state, None
            state.answer_offer(False)
        if state.prompt is None:
            raise Disagreement(f"a {move.type} move follows the end of the round")
        if move.seat != state.seat:
            raise Disagreement(f"seat {move.seat} moves, but it is the turn of seat {state.seat}")
        if not isinstance(move, FaultMove) and (state.prompt == SHOW) != (move.type == "show"):
            due = "show a die" if state.prompt == SHOW else "bid or call"
            raise Disagreement(f"seat {move.seat} must {due}, but its move is {move.type}")
        yield state, move
        _apply(state, move, talk.get(place, ""))
    if state.prompt is not None:
        raise Disagreement("the moves end without a call")
    found = state.rounds[-1]
    if found.count != logged.count:
        raise Disagreement(f"the count is {found.count}, but the log says {logged.count}")
    if found.change != logged.change:
        raise Disagreement(
            f"the change is {list(found.change)}, but the log says {list(logged.change)}"
        )
    yield state, None


def _talk(logged: Round) -> dict[int, str]:
    """The notes by place. They are part of the game, so they must be ones that it allows."""
    talk: dict[int, str] = {}
    for place, note in logged.notes:
        if place in talk or place not in range(len(logged.moves)):
            raise Disagreement(f"the note at {place} has no move of its own")
        if len(note) > NOTE_LENGTH and not logged.moves[place].kind:
            raise Disagreement(f"a note is longer than the limit of {NOTE_LENGTH} characters")
        talk[place] = note
    return talk


def _apply(state: GameState, move: AnyMove, note: str) -> None:
    if isinstance(move, BidMove):
        state.act(move.bid, note)
    elif isinstance(move, ShowMove):
        rerolled = _cup(state, move.seat, move.cup, len(state.cups[move.seat]) - 1)
        state.show(move.face, rerolled, note)
    elif isinstance(move, FaultMove):
        state.fault(move.kind)
    elif state.prompt == ACT:
        state.act(CALZA if isinstance(move, CalzaMove) else LIAR, note)
    else:
        state.answer_offer(True, note)


def _cup(state: GameState, seat: int, dice: Cup, size: int) -> Cup:
    cup = tuple(sorted(dice))
    if len(cup) != size:
        raise Disagreement(f"seat {seat} has {len(cup)} dice in its cup, but should have {size}")
    if cup and not 1 <= cup[0] <= cup[-1] <= state.rules.sides:
        raise Disagreement(f"seat {seat} has {list(cup)}: faces run from 1 to {state.rules.sides}")
    return cup
