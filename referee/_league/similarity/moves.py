"""A bot's answers in a set of positions that is the same for every entrant."""

from functools import cache

from referee._arena import Arena
from referee._game.actions import LIAR, Action
from referee._game.records import Game
from referee._game.rules import Rules
from referee._game.state import GameState
from referee._game.view import View
from referee._jobs.stand_in import stand_in
from referee._match.block import finished_game
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._seats.seat import Seat

_POSITIONS = 150  # at least
_MAX_GAMES = 200


class _Wanderer(Seat):
    """Makes small raises and calls at random, so that its games hold all kinds of position."""

    def act(self, view: View) -> Action:
        if view.bid and (not view.legal_bids or view.rng.random() > 0.4 + view.chance(view.bid)):
            return LIAR
        return view.rng.choice(view.legal_bids[: view.rules.sides])


def moves_hash(arena: Arena, name: str) -> str:
    """`N:HASH` for a bot's answers in N positions. Empty if it mostly faults."""
    games = list(enumerate(_common_games(arena.terms.rules, arena.terms.seats), 1))
    try:
        answers = [d.instead for d in stand_in(arena, name, games, 0)]
    finally:
        arena.release(name)
    if 2 * sum(answer.startswith("fault") for answer in answers) >= len(answers):
        return ""
    return f"{len(answers)}:{derive(answers).hex()[:16]}"


@cache
def _common_games(rules: Rules, seats: int) -> list[Game]:
    games: list[Game] = []
    positions = 0
    while positions < _POSITIONS and len(games) < _MAX_GAMES:
        state = GameState(rules, seats, len(games))
        deal = Deal(derive("copies", len(games)), rules, seats)
        play_game(state, deal, [_Wanderer()] * seats)
        games.append(finished_game(state, deal, tuple(map(str, range(seats))), 0))
        positions += sum(move.seat == 0 for round in state.rounds for move in round.moves)
    return games
