"""A score with its luck taken out.

What a piece of luck is worth depends on the entrant, so that is fitted. Each block is corrected by
a fit to the other blocks alone, which keeps the correction's mean at zero.
"""

from collections.abc import Sequence

import numpy as np

from referee._jobs.luck.rounds import GameLuck, Lives
from referee._ratings.fit import Floats, t_quantile

_MOST_LIVES = 10
_STANDING = 3  # columns that describe where a round began, ahead of its luck
# The weights that a fit starts from, which suit bots that go by the odds.
_PRIOR = np.concatenate(
    [
        (0, 0.6, 0),  # the standing
        (0.3, 0.3, 0.25),  # the deal
        [0.9],  # a call, by the house bot or for want of a raise
        (0, 0.7, 0, 0.2),  # a bid, for each of the chances that it may seem to have
        (0, 0.35, 0.15, 0.35),
        (-0.25, 0.1, 0.1, 0.15),
        (-0.2, 0.05, 0.05, 0.25),
    ]
)
_PRIOR_ROUNDS = 3.0
_PRIOR_BLOCKS = 0.5
_LEAST_REACH = 2.0  # games: a few that all go one way prove little


class BlockLuck:
    """One block's games, as the arrays that a fit needs."""

    def __init__(self, games: Sequence[GameLuck]) -> None:
        rounds = [round for game in games for round in game.rounds]
        self.won = np.array([game.won for game in games])
        self._game = np.repeat(range(len(games)), [len(game.rounds) for game in games])
        lives = np.array([round.lives for round in rounds])
        excess = np.maximum(0, lives.max(axis=1, keepdims=True) - _MOST_LIVES)
        self._lives = tuple(np.maximum(1, lives - excess).T)
        self._terms = np.array([round.terms for round in rounds])
        self._reveals = np.array([round.result - round.expected for round in rounds])
        columns = np.hstack([[_standing(r.lives, r.opens) for r in rounds], self._terms])
        weighted = columns.T * (4 * _EVEN_STAKES[self._lives]) ** 2
        self.squares = weighted @ columns
        self.products = weighted @ np.array([round.expected for round in rounds])

    def adjusted(self, weights: Floats) -> Floats:
        """Each game's score, less its luck."""
        luck = self._reveals + self._terms @ weights[_STANDING:]
        stakes = _stakes(*weights[:2])[self._lives]
        scores: Floats = self.won - np.bincount(self._game, stakes * luck)
        return scores


def adjusted_scores(blocks: Sequence[BlockLuck]) -> list[Floats]:
    """For each block, its games' scores without their luck."""
    squares = _PRIOR_ROUNDS * np.eye(len(_PRIOR)) + sum(block.squares for block in blocks)
    products = _PRIOR_ROUNDS * _PRIOR + sum(block.products for block in blocks)
    return [b.adjusted(np.linalg.solve(squares - b.squares, products - b.products)) for b in blocks]


def mean_and_margin(scores: Sequence[Floats]) -> tuple[float, float]:
    """The mean of blocks' scores, and how far its 95% interval reaches."""
    games = np.concatenate(scores)
    mean, degrees = float(games.mean()), len(scores) - 1
    by_block = sum((block - mean).sum() ** 2 for block in scores) * len(scores)
    by_game = ((games - mean) ** 2).sum()
    scatter = (by_block + _PRIOR_BLOCKS * by_game) / (degrees + _PRIOR_BLOCKS)
    reach = t_quantile(0.975, max(3, degrees)) * float(scatter) ** 0.5
    return mean, max(reach, _LEAST_REACH) / len(games)


def _standing(lives: Lives, opens: bool) -> list[float]:
    return [1, _lead(*lives), opens - 0.5]


def _lead(mine: int, theirs: int) -> float:
    return (mine - theirs) / (mine + theirs)


def _stakes(edge: float, slope: float) -> Floats:
    """By lives: how much a round's result moves the chance of winning the game."""
    size = _MOST_LIVES + 1
    wins, stakes = [[0.0] * size] + [[1.0] * size for _ in range(1, size)], np.zeros((size, size))
    for mine in range(1, size):
        for theirs in range(1, size):
            chance = min(0.98, max(0.02, (1 + edge + slope * _lead(mine, theirs)) / 2))
            won, lost = wins[mine][theirs - 1], wins[mine - 1][theirs]
            wins[mine][theirs] = lost + chance * (won - lost)
            stakes[mine, theirs] = (won - lost) / 2
    return stakes


_EVEN_STAKES = _stakes(0, 0)
