"""A bot put in a logged seat, to find where it would have moved differently."""

from collections.abc import Callable, Collection, Generator, Sequence

from msgspec import Struct

from referee._arena import Arena
from referee._bots.fault import Cause, Fault
from referee._game.records import AnyMove, Game, Round
from referee._game.replay import positions
from referee._game.rng import round_rngs
from referee._game.state import ACT, SHOW, GameState
from referee._game.view import View, default_show
from referee._match.loop import announce
from referee._match.seeds import Deal
from referee._match.verify import deal_of
from referee._seats.seat import Match, Seat


class Decision(Struct, frozen=True):
    """One prompt of a logged game, with the logged answer and the stand-in's, in words."""

    game: int
    view: View
    logged: str
    instead: str
    is_fault: bool  # of the stand-in's


class Faulted(Struct, frozen=True):
    """A fault of the stand-in's, and the prompt that it was charged at."""

    game: int
    view: View
    fault: Fault


def stand_in(
    arena: Arena,
    name: str,
    match: Sequence[tuple[int, Game]],
    place: int,
    wanted: Collection[int] = (),
    on_fault: Callable[[Faulted], object] = lambda _: None,
) -> Generator[Decision, None, None]:
    """Take the bot through a verified match, with the logged seat's own randomness.

    If only some games are `wanted`, it plays only those and any that it could learn from first.
    `on_fault` hears of its faults in all of these.
    """
    wanted = wanted or [number for number, _ in match]
    is_free = not arena.entrants[name].is_model  # a model learns from the reveals alone
    rules, seats = match[0][1].rules, len(match[0][1].players)
    deals = [deal_of(game) or Deal(bytes(16), rules, seats) for _, game in match]
    seat = arena.seat(name, Match(rules, len(match), deals[0].match_seeds()), place)
    rng_for = round_rngs()
    try:
        for index, (number, game) in enumerate(match):
            if number > max(wanted):
                break
            seat.begin_game()
            revealed: list[Round] = []
            for state, move in positions(game, index):
                if state.prompt is None:
                    announce(state, [seat], revealed)
                elif state.seat == place and (is_free or number in wanted):
                    seeds = deals[index].roll(state.round, state.scoreboard.counts)[1]
                    view = state.view(place, rng_for(index, state.round, seeds[place]))
                    try:
                        answer, is_fault = _answer(state, seat, view), False
                    except Fault as fault:
                        answer, is_fault = f"fault ({fault.kind})", True
                        on_fault(Faulted(number, view, fault))
                    if number in wanted:
                        yield Decision(number, view, _logged(move), answer, is_fault)
    finally:
        seat.close()


def _logged(move: AnyMove | None) -> str:
    if move is None:
        return "pass"
    if move.kind:
        return f"fault ({move.kind})"
    return str(move.bid or (f"show {move.face}" if move.face else move.type))


def _answer(state: GameState, seat: Seat, view: View) -> str:
    """Raises the `Fault` of a bot that gives no legal answer."""
    if state.prompt == ACT:
        if (action := seat.act(view)) not in view.legal_actions:
            raise Fault(Cause.ILLEGAL, str(state.rung.refusal(action)))
        return str(action)
    if state.prompt == SHOW:
        if (face := (seat.show if SHOW in seat.handles else default_show)(view)) not in view.dice:
            raise Fault(Cause.ILLEGAL, f"cannot show a {face}: the die must come from the cup")
        return f"show {face}"
    return "calza" if state.prompt in seat.handles and seat.calza_offer(view) else "pass"
