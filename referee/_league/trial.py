"""A few games that tell whether a bot which starts can also play. They count for nothing."""

from referee._arena import Arena
from referee._bots.fault import Fault
from referee._game.actions import LIAR, Action
from referee._game.state import GameState
from referee._game.view import View
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._seats.seat import Match, Seat

TRIAL_GAMES = 8


class Wanderer(Seat):
    """Makes small raises and calls at random, so that its games hold all kinds of position."""

    def act(self, view: View) -> Action:
        if view.bid and (not view.legal_bids or view.rng.random() > 0.4 + view.chance(view.bid)):
            return LIAR
        return view.rng.choice(view.legal_bids[: view.rules.sides])


def trial(arena: Arena, name: str) -> Fault | None:
    """The fault of an entrant that cannot start, or its first if it faults in every trial game.

    The trial ends at the first game without a fault. A model plays none, since calls cost money.
    """
    if name in arena.failed:
        return arena.failed[name]
    if arena.entrants[name].is_model:
        return None
    faults = []
    for number in range(TRIAL_GAMES):
        if not (fault := _first_fault(arena, name, number)):
            return None
        faults.append(fault)
    faults[0].message = f"it faults in every trial game: {faults[0].message}"
    return faults[0]


def _first_fault(arena: Arena, name: str, number: int) -> Fault | None:
    rules, seats = arena.terms.rules, arena.terms.seats
    deal, place = Deal(derive("trial", number), rules, seats), number % seats
    # With one strike, a bot that hangs costs one move's time a game.
    bot = arena.seat(name, Match(rules, 1, deal.match_seeds()), place, strikes=1)
    try:
        table = [bot if seat == place else Wanderer() for seat in range(seats)]
        faults = play_game(GameState(rules, seats, 0), deal, table)
    finally:
        bot.close()
    return next((fault for _, seat, fault in faults if seat == place), None)
