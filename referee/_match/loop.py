"""The match loop: deal, ask the seat on turn, apply, reveal."""

from collections.abc import Sequence
from random import Random

from referee._bots.fault import Cause, Fault
from referee._game.actions import IllegalMove
from referee._game.records import Round
from referee._game.rng import Rng
from referee._game.state import ACT, SHOW, GameState
from referee._game.view import default_show
from referee._match.seeds import Deal
from referee._seats.seat import Seat, game_as_seen


def play_game(state: GameState, deal: Deal, seats: Sequence[Seat]) -> list[tuple[int, int, Fault]]:
    """Play `state` to its end. Returns the faults, each with its round and seat."""
    faults = []
    revealed: list[Round] = []
    for seat in seats:
        seat.begin_game()
    while state.ranks is None:
        round = state.round
        cups, seeds = deal.roll(round, state.scoreboard.counts)
        state.deal(cups)
        rngs = [*map(Rng, seeds)]  # new ones each round, since a bot may keep the last
        try:
            while prompt := state.prompt:
                turn = state.seat
                seat = seats[turn]
                if prompt == ACT:
                    state.act(seat.act(state.view(turn, rngs[turn])), seat.note)
                else:
                    ask_optional(state, deal, seat, rngs[turn])
        except IllegalMove as error:
            faults.append((round, state.seat, Fault(Cause.ILLEGAL, str(error))))
            state.fault("illegal", str(error))
        except Fault as fault:
            faults.append((round, state.seat, fault))
            state.fault(fault.kind)
        for seat in seats:
            if seat.handles:
                announce(state, seats, revealed)
                break
    return faults


def announce(state: GameState, seats: Sequence[Seat], revealed: list[Round]) -> None:
    """Tell the seats of the round just ended, and of the game if it is over.

    `revealed` collects the game's rounds as the table saw them.
    """
    revealed.append(round := state.reveal())
    for seat in seats:
        if "round_end" in seat.handles:
            seat.round_end(round)
        if state.ranks and "game_end" in seat.handles:
            seat.game_end(game_as_seen(state.rules, revealed, state.ranks))


def ask_optional(state: GameState, deal: Deal, seat: Seat, rng: Random) -> None:
    """Have the seat show a die or answer an offer, or do so for it if it has no such method."""
    turn = state.seat
    asked = state.prompt in seat.handles
    if state.prompt == SHOW:
        face = (seat.show if asked else default_show)(state.view(turn, rng))
        state.show(face, deal.after_show(state), seat.note if asked else "")
    else:
        state.answer_offer(asked and seat.calza_offer(state.view(turn, rng)), seat.note)
