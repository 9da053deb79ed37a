"""A bot's answers in a set of positions that is the same for every entrant."""

from contextlib import closing
from functools import cache
from math import inf
from time import monotonic

from referee._arena import Arena
from referee._game.records import Game
from referee._game.rules import Rules
from referee._game.state import GameState
from referee._jobs.stand_in import stand_in
from referee._league.trial import Wanderer
from referee._match.block import finished_game
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive

_POSITIONS = 150  # at least
_MAX_GAMES = 200


def moves_hash(arena: Arena, name: str, seconds: float = inf) -> str:
    """`N:HASH` for a bot's answers in N positions.

    Empty if it mostly faults, or needs more than these `seconds` for them all.
    """
    games = list(enumerate(_common_games(arena.terms.rules, arena.terms.seats), 1))
    answers, faults, deadline = [], 0, monotonic() + seconds
    try:
        with closing(stand_in(arena, name, games, 0)) as decisions:
            for decision in decisions:
                if monotonic() > deadline:
                    return ""
                answers.append(decision.instead)
                faults += decision.is_fault
    finally:
        arena.release(name)
    if 2 * faults >= len(answers):
        return ""
    return f"{len(answers)}:{derive(answers).hex()[:16]}"


@cache
def _common_games(rules: Rules, seats: int) -> list[Game]:
    games: list[Game] = []
    positions = 0
    while positions < _POSITIONS and len(games) < _MAX_GAMES:
        state = GameState(rules, seats, len(games))
        deal = Deal(derive("copies", len(games)), rules, seats)
        play_game(state, deal, [Wanderer()] * seats)
        games.append(finished_game(state, deal, tuple(map(str, range(seats))), 0))
        positions += sum(move.seat == 0 for round in state.rounds for move in round.moves)
    return games
