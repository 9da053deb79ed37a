"""The luck in each round against a house bot whose policy is known.

Every term is a figure less its mean over one chance event: the entrant's roll, a move of the house
bot, or the house bot's cup at the reveal. The means are exact given all that the entrant has seen,
so each term averages zero however the entrant plays.
"""

from functools import lru_cache
from itertools import combinations_with_replacement
from math import factorial, prod, sqrt
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from referee._game.actions import CALZA, Action, Bid, Call
from referee._game.records import Cup, Game
from referee._game.replay import Disagreement, positions
from referee._game.rng import Rng
from referee._game.scoreboard import Scoreboard
from referee._game.state import GameState
from referee._ratings.fit import Floats
from referee._seats.python_bot import PythonBot

Lives = tuple[int, int]  # how many lost rounds would end the game for the entrant, and the house

# How the entrant meets a bid depends on its chance, so each of these has terms of its own.
_CHANCES = (0.1, 0.3, 0.5, 0.8)
_DEAL_TERMS = 3
_MOVE_TERMS = 1 + 4 * len(_CHANCES)


class RoundLuck(NamedTuple):
    """How much of one round's result was luck.

    `expected` is the round's `result` averaged over the cups that the house bot may have held. A
    result is 1 for a round won and -1 for one lost. `terms` are the rest of the luck.
    """

    lives: Lives
    opens: bool
    result: float
    expected: float
    terms: Floats


class GameLuck(NamedTuple):
    won: float
    rounds: list[RoundLuck]


def luck_in(game: Game, number: int, seat: int, house: PythonBot) -> GameLuck:
    """A match's game for the entrant in `seat`. The house bot learns from it as it did in play."""
    rounds, duel = [], None
    for state, move in positions(game, number):
        duel = duel or _Duel(state, seat)
        if move is None:
            rounds.append(duel.reveal())
            duel = None
            if "round_end" in house.handles:
                house.methods["round_end"](state.reveal())
        elif move.seat != seat and not move.kind:
            duel.house_move(house, move.bid or Call(move.type))
    mine, theirs = game.ranks[seat], game.ranks[1 - seat]
    return GameLuck(0.5 if mine == theirs else float(mine < theirs), rounds)


class _Duel:
    """One round, with the chance of each cup that the house bot may hold."""

    def __init__(self, state: GameState, seat: int) -> None:
        self._state, self._seat, self._board = state, seat, state.scoreboard
        self._opens = state.seat == seat
        sides, mine = state.rules.sides, state.cups[seat]
        self._cups, self._faces, self._belief = _cups(len(state.cups[1 - seat]), sides)
        self._held = np.bincount(mine, minlength=sides + 1).astype(float)
        _, faces, prior = _cups(len(mine), sides)
        dealt = _strength(self._held[None], state.ones_wild)[0]
        dealt -= prior @ _strength(faces, state.ones_wild)
        self._terms = np.append(dealt, np.zeros(_MOVE_TERMS))

    def house_move(self, house: PythonBot, taken: Action) -> None:
        state = self._state
        view = state.view(state.seat, Rng())
        house.methods["act"](view)  # by which it knows that it played in this round
        policy = house.methods["policy"]
        chances: dict[Action, Floats] = {}
        for row in np.flatnonzero(self._belief).tolist():
            for action, chance in policy(replace(view, dice=self._cups[row])).items():
                if action not in chances:
                    chances[action] = np.zeros(len(self._cups))
                chances[action][row] = chance
        if taken not in chances or not chances[taken][self._cups.index(view.dice)]:
            raise Disagreement(f"the house bot would not have played {taken}")
        actions = [action for action in chances if chances[action].any()]
        joint = np.array([chances[action] for action in actions]) * self._belief
        beliefs = joint / joint.sum(axis=1, keepdims=True)
        outlooks = self._outlooks(actions, beliefs)
        self._terms[_DEAL_TERMS:] += outlooks[actions.index(taken)] - joint.sum(axis=1) @ outlooks
        self._belief = beliefs[actions.index(taken)]

    def reveal(self) -> RoundLuck:
        state, seat, board = self._state, self._seat, self._board
        last = state.moves[-1]
        expected = result = _result(board, state.scoreboard, seat)
        if not last.kind:
            expected = float(self._belief @ self._results(Call(last.type), last.seat))
        return RoundLuck(lives(board, seat), self._opens, result, expected, self._terms)

    def _outlooks(self, actions: list[Action], beliefs: Floats) -> Floats:
        """For each move of the house bot, figures that foretell the round's result."""
        state = self._state
        ladder, view = state.rung.ladder, state.view(self._seat, Rng())
        places = {bid: place for place, bid in enumerate(ladder.bids)}
        quantities, faces = np.array([(bid.quantity, bid.face) for bid in ladder.bids]).T
        truths = 2 * beliefs @ (self._counts()[:, faces] >= quantities) - 1
        seeming = np.array([*map(view.chance, ladder.bids)])
        outlooks = np.zeros((len(actions), _MOVE_TERMS))
        for outlook, action, belief, truth in zip(outlooks, actions, beliefs, truths, strict=True):
            if not isinstance(action, Bid):
                outlook[0] = belief @ self._results(action, state.seat)
                continue
            call = -truth[places[action]]
            if not (raises := [places[bid] for bid in ladder.rung(action).legal_bids]):
                outlook[0] = call
                continue
            appeal = np.exp(10 * seeming[raises])
            honest = appeal @ truth[raises] / appeal.sum()
            near = [np.interp(seeming[places[action]], _CHANCES, e) for e in np.eye(len(_CHANCES))]
            outlook[1:] = np.outer(near, [1, call, honest, max(call, *truth[raises])]).ravel()
        return outlooks

    def _counts(self) -> Floats:
        """How many dice count towards each face, for each cup of the house bot's."""
        return _backing(self._faces + self._held, self._state.ones_wild)

    def _results(self, call: Action, caller: int) -> Floats:
        """The result of a call on the standing bid, for each cup of the house bot's."""
        board, bid = self._board, self._state.rung.bid
        assert bid
        surpluses, rows = np.unique(self._counts()[:, bid.face] - bid.quantity, return_inverse=True)
        ends = (
            board.after_calza(caller, surplus == 0)
            if call is CALZA
            else board.after_liar(1 - caller, caller, surplus)
            for surplus in map(int, surpluses)
        )
        return np.array([_result(board, after, self._seat) for _, after in ends])[rows]


def lives(board: Scoreboard, seat: int) -> Lives:
    rules, seats = board.rules, (seat, 1 - seat)
    if rules.points:
        mine, theirs = (rules.points - board.points[s] for s in seats)
    else:
        mine, theirs = (board.counts[1 - s if rules.loss == "shed" else s] for s in seats)
    return mine, theirs


def _result(before: Scoreboard, after: Scoreboard, seat: int) -> float:
    (mine, theirs), (mine_after, theirs_after) = lives(before, seat), lives(after, seat)
    return (mine_after - mine) - (theirs_after - theirs)


@lru_cache(maxsize=32)
def _cups(dice: int, sides: int) -> tuple[list[Cup], Floats, Floats]:
    """Every sorted cup, how many dice of each face it has, and its chance."""
    cups = list(combinations_with_replacement(range(1, sides + 1), dice))
    faces = np.array([np.bincount(cup, minlength=sides + 1) for cup in cups])
    ways = np.array([factorial(dice) // prod(map(factorial, row)) for row in faces.tolist()])
    return cups, faces.astype(float), ways / sides**dice


def _backing(faces: Floats, wild: bool) -> Floats:
    backing = faces.copy()
    backing[:, 2:] += wild * faces[:, 1:2]
    return backing


def _strength(faces: Floats, wild: bool) -> Floats:
    """For each cup: its 1s, its best face's backing, and its mean face, by the size of the cup."""
    dice = float(faces[0].sum())
    mean = faces @ np.linspace(0, 1, faces.shape[1])
    return np.column_stack([faces[:, 1], _backing(faces, wild).max(axis=1), mean]) / sqrt(dice)
