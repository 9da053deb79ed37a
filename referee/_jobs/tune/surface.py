"""An estimate of how options score, so that each candidate learns from its neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from referee._jobs.tune.params import Options, Param, Range, value_text
from referee._ratings.fit import Floats

# The values tried for each setting of the model, with the first as the start.
_REACHES = (0.5, 0.06, 0.12, 0.25, 1.0, 2.0, 8.0)  # as a share of an option's range
_HEIGHTS = (0.1, 0.01, 0.03, 0.2, 0.4)  # how far scores differ, as a standard deviation
_JAGGEDNESS = (0.001, 0.03, 0.3, 1.0)  # the share of that variance which lies in peaks and cliffs

_OPTIMISM = 2  # standard deviations
_DICE_VARIANCE = 0.05  # of the luck that all who play on the same dice have in common


class CandidateScore(NamedTuple):
    """A candidate's mean score over `games`. Results with equal `blocks` met the same dice."""

    options: Options
    blocks: range
    games: int
    score: float


class Surface:
    """Gaussian-process regression, with the settings under which the results are likeliest.

    It models the arcsine of a score's root, whose noise is the same for good and bad candidates.
    The search for the settings starts from those of an `earlier` surface.
    """

    def __init__(
        self,
        params: Sequence[Param],
        results: Sequence[CandidateScore],
        earlier: "Surface | None" = None,
    ) -> None:
        self._params = params
        self._tried = [result.options for result in results]
        games = np.array([result.games for result in results])
        scores = np.array([result.score for result in results])
        angles = np.arcsin(np.sqrt((scores * games + 3 / 8) / (games + 3 / 4)))  # after Anscombe
        self._level = float(np.average(angles, weights=games))
        self._angles = angles - self._level
        starts = np.array([result.blocks.start for result in results])
        self._noise = np.diag(0.25 / games) + _DICE_VARIANCE * (starts[:, None] == starts)
        self._distances = self._between(self._tried, self._tried)
        choices = [_HEIGHTS, _JAGGEDNESS, *[_REACHES] * len(params)]
        settings: list[float] = earlier._settings if earlier else [each[0] for each in choices]
        for place, values in (1 if earlier else 2) * list(enumerate(choices)):
            others = ([*settings[:place], value, *settings[place + 1 :]] for value in values)
            settings = max(others, key=self._log_likelihood)
        self._settings: list[float] = settings
        covariance = _kernel(self._distances, settings) + self._noise
        self._whitening, _ = _whitened(np.eye(len(results)), covariance)
        self._white_angles = np.einsum("j,jk", self._angles, self._whitening)

    def scores(self, candidates: Sequence[Options]) -> list[float]:
        """The score expected of each, whether or not it has played."""
        angles = self._level + np.einsum("ik,k", self._evidence(candidates), self._white_angles)
        return [float(score) for score in np.sin(angles.clip(0, np.pi / 2)) ** 2]

    def best_of(self, candidates: Sequence[Options]) -> list[Options]:
        """The candidates, best first."""
        scores = self.scores(candidates)
        return [
            candidates[i] for i in sorted(range(len(scores)), key=lambda i: -round(scores[i], 9))
        ]

    def peak_near(self, options: Options) -> Options:
        """The best options that can be reached by changing one at a time."""
        for param in 2 * list(self._params):
            changed = [options | {param.name: value} for value in param.spread(101)]
            options = self.best_of([options, *changed])[0]
        return options

    def most_promising(self, candidates: Sequence[Options], size: int, games: int) -> list[Options]:
        """The best, and those that could most plausibly beat it, to play `games` each.

        Each that is picked lowers the doubt about its neighbours, so the picks spread out.
        """
        evidence = self._evidence(candidates)
        means = np.einsum("ik,k", evidence, self._white_angles)
        doubt = _kernel(self._between(candidates, candidates), self._settings)
        doubt -= np.einsum("ik,jk", evidence, evidence)
        picks = [best := int(means.round(9).argmax())]
        doubt = doubt - doubt[best] - doubt[:, best, None] + doubt[best, best]  # of leads on it
        while len(picks) < min(size, len(candidates)):
            hopes = means + _OPTIMISM * np.sqrt(doubt.diagonal().clip(0))
            hopes[picks] = -np.inf
            picks.append(pick := int(hopes.round(9).argmax()))
            doubt = doubt - np.outer(doubt[pick], doubt[pick]) / (doubt[pick, pick] + 0.25 / games)
        return [candidates[pick] for pick in picks]

    def _evidence(self, candidates: Sequence[Options]) -> Floats:
        """How each candidate varies with the whitened results."""
        shared = _kernel(self._between(candidates, self._tried), self._settings)
        return np.asarray(np.einsum("ij,jk", shared, self._whitening))

    def _log_likelihood(self, settings: Sequence[float]) -> float:
        covariance = _kernel(self._distances, settings) + self._noise
        angles, scales = _whitened(self._angles[None], covariance)
        misfit = np.square(angles).sum() / 2 + np.log(scales).sum()
        # Rounded, so that the last bit of one machine's arithmetic cannot change a seeded search.
        return round(-float(misfit), 6)

    def _between(self, rows: Sequence[Options], columns: Sequence[Options]) -> Floats:
        """Squared distances, by option, row and column. Unlike choices are half a range apart."""
        distances = []
        for param in self._params:
            new, old = ([each[param.name] for each in side] for side in (rows, columns))
            if isinstance(param, Range):
                distances.append((np.subtract.outer(new, old) / (param.high - param.low)) ** 2)
            else:
                new_texts, old_texts = (np.array([*map(value_text, side)]) for side in (new, old))
                distances.append(0.25 * (new_texts[:, None] != old_texts))
        return np.array(distances)


def _kernel(distances: Floats, settings: Sequence[float]) -> Floats:
    height, jaggedness, *reaches = settings
    apart = np.einsum("i,ijk", 1 / np.square(reaches), distances)
    smooth, jagged = np.exp(-apart / 2), np.exp(-np.sqrt(apart))
    kernel: Floats = height**2 * (smooth + jaggedness * (jagged - smooth))
    return kernel


def _whitened(rows: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """`rows` divided by the covariance's Cholesky factor, and that factor's diagonal.

    This file avoids `np.linalg` and `@`, whose threads make a busy machine 30 times slower.
    """
    stack = np.vstack([covariance, rows])
    for j in range(len(covariance)):
        column = stack[j:, j] - np.einsum("ik,k", stack[j:, :j], stack[j, :j])
        stack[j:, j] = column / column[0] ** 0.5
    return stack[len(covariance) :], stack.diagonal()
