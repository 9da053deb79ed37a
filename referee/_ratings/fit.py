"""The Bradley-Terry fit, and errors that respect the correlation within a block."""

from collections.abc import Sequence
from functools import lru_cache
from math import log

import numpy as np
from numpy.typing import NDArray

from referee._ratings.tally import Tally

Floats = NDArray[np.float64]

ELO = 400 / log(10)  # Elo for one unit of log-odds

# How many blocks' worth of weight goes to what independent games would give. A few blocks can
# agree by chance, and one block always does; their interval must not shrink to nothing.
_PRIOR_BLOCKS = 0.5
_FEWEST_DEGREES = 3.0


class Fit:
    """The strengths, in log-odds about 0, of entrants who are linked by games."""

    def __init__(self, tally: Tally, names: Sequence[str]) -> None:
        self._tally = tally
        self._index = {name: i for i, name in enumerate(names)}
        size = len(names)
        games, won = np.zeros((size, size)), np.zeros((size, size))
        for (a, b), (played, halves) in tally.pairs.items():
            if a in self._index:
                i, j = self._index[a], self._index[b]
                games[i, j] = games[j, i] = played
                won[i, j], won[j, i] = halves / 2, played - halves / 2
        # The prior: about one drawn game each, shared among its rivals. It keeps 10-0 finite.
        share = 1 / np.count_nonzero(games, axis=1)
        self._drawn = (games > 0) * (share[:, None] + share) / 2
        games, won = games + self._drawn, won + self._drawn / 2
        self.strengths = np.zeros(size)
        for _ in range(200):
            self._expected = 1 / (1 + np.exp(self.strengths - self.strengths[:, None]))
            information = _laplacian(games * self._expected * (1 - self._expected))
            # Adding a constant pins the mean, which the games leave free.
            self._inverse = np.linalg.inv(information + 1 / size) - 1 / size
            step = self._inverse @ (won - games * self._expected).sum(axis=1)
            self.strengths += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-10:
                break

    def errors(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """The standard error and degrees of freedom of each row's weighted sum of strengths.

        The variance for independent games is scaled by how much more, or less, whole blocks
        scatter than independent games would: a cluster-robust sandwich with the small-sample
        correction and Satterthwaite degrees of freedom of Bell and McCaffrey (2002), taking
        one leverage for each block.
        """
        pull = self._inverse @ contrasts.T  # of each entrant's score on each contrast
        noise = self._expected * (1 - self._expected)
        model = _quadratic(pull, _laplacian(self._drawn * noise))
        # The prior's games are half an upset each, so that a sweep does not seem free of scatter.
        upsets = _quadratic(pull, _laplacian(self._drawn * (0.5 - 2 * noise)))
        observed, expected, squares = (np.zeros(len(contrasts)) for _ in range(3))
        for names, rows in self._tally.tables.items():
            if names[0] not in self._index:
                continue
            seated = [self._index[name] for name in names]
            square = np.ix_(seated, seated)
            games, scores = _blocks(np.frombuffer(rows, np.intc).reshape(-1, len(names) + 2))
            residuals = scores - games[:, None] * (self._expected[square].sum(axis=1) - 0.5)
            observed += _quadratic(pull[seated], residuals.T @ residuals)
            information = _laplacian(noise[square])
            # The pairs of one finishing order overlap: among k equals, by a factor (k + 1) / 3.
            per_game = _quadratic(pull[seated], information) * (len(names) + 1) / 3
            leverage = np.trace(self._inverse[square] @ information) / (len(names) - 1)
            free = games * np.clip(1 - games * leverage, 0, 1)
            model += per_game * games.sum()
            expected += per_game * free.sum()
            squares += per_game**2 * (games @ free)
        degrees = expected**2 / np.maximum(squares, 1e-300)
        scatter = observed / np.maximum(expected, 1e-300) + upsets / np.maximum(model, 1e-300)
        scale = (degrees * scatter + _PRIOR_BLOCKS) / (degrees + _PRIOR_BLOCKS)
        return np.sqrt(np.maximum(model * scale, 0)), np.maximum(degrees + 1, _FEWEST_DEGREES)


def t_chance(t: float, degrees: float) -> float:
    """Student's distribution function."""
    return float(np.interp(t, *_student(round(min(degrees, 2000), 1))))


def t_quantile(chance: float, degrees: float) -> float:
    """The inverse of `t_chance`."""
    values, chances = _student(round(min(degrees, 2000), 1))
    return float(np.interp(chance, chances, values))


@lru_cache(maxsize=16)
def _student(degrees: float) -> tuple[Floats, Floats]:
    # With t = sqrt(degrees) tan(x), the density in x is proportional to cos(x)^(degrees - 1).
    edge = min(1.57, 10 / degrees**0.5)
    x = np.linspace(-edge, edge, 4001)
    chances = np.append(0, np.cumsum(np.cos((x[1:] + x[:-1]) / 2) ** (degrees - 1)))
    return degrees**0.5 * np.tan(x), chances / chances[-1]


def _blocks(rows: NDArray[np.intc]) -> tuple[Floats, Floats]:
    """Each block's games and scores. A shuffled log leaves a block in several rows."""
    if (np.diff(rows[:, 0]) <= 0).any():
        rows = rows[np.argsort(rows[:, 0])]
        rows = np.add.reduceat(rows, np.flatnonzero(np.diff(rows[:, 0], prepend=-1)))
    return rows[:, 1].astype(float), rows[:, 2:] / 2


def _laplacian(weights: Floats) -> Floats:
    result: Floats = np.diag(weights.sum(axis=1)) - weights
    return result


def _quadratic(columns: Floats, matrix: Floats) -> Floats:
    result: Floats = (columns * (matrix @ columns)).sum(axis=0)
    return result
