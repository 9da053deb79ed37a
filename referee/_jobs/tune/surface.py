"""A smooth estimate of how options score, so that each candidate learns from its neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from referee._jobs.tune.params import Options, Param, Range, value_text
from referee._ratings.fit import Floats

# The values tried for each setting of the model, with the first as the start.
_REACHES = (0.5, 0.12, 0.25, 1.0, 2.0, 8.0)  # as a share of an option's range
_HEIGHTS = (0.1, 0.01, 0.03, 0.3)  # how far scores differ, as a standard deviation
_ROUGHNESS = (0.001, 0.01, 0.1)  # the share of that variance which neighbours do not share

_DICE_VARIANCE = 0.05  # of the luck that all who play on the same dice have in common


class Result(NamedTuple):
    """A candidate's mean score over `games`. Results with equal `blocks` met the same dice."""

    options: Options
    blocks: range
    games: int
    score: float


class Surface:
    """Gaussian-process regression, with the settings under which the results are likeliest."""

    def __init__(self, params: Sequence[Param], results: Sequence[Result]) -> None:
        self._params = params
        self._tried = [result.options for result in results]
        games = np.array([result.games for result in results])
        scores = np.array([result.score for result in results])
        self.level = float(np.average(scores, weights=games))
        self._scores = scores - self.level
        starts = np.array([result.blocks.start for result in results])
        variance = max(self.level * (1 - self.level), 0.01)  # of one game that is won or lost
        self._noise = np.diag(variance / games) + _DICE_VARIANCE * (starts[:, None] == starts)
        self._distances = self._distances_to(self._tried)
        choices = [_HEIGHTS, _ROUGHNESS, *[_REACHES] * len(params)]
        settings = [values[0] for values in choices]
        for place, values in 2 * list(enumerate(choices)):
            others = ([*settings[:place], value, *settings[place + 1 :]] for value in values)
            settings = max(others, key=self._log_likelihood)
        self._settings = settings
        covariance = _kernel(self._distances, settings) + self._noise
        self._weights = np.linalg.solve(covariance, self._scores)

    def scores(self, candidates: Sequence[Options]) -> list[float]:
        """The score expected of each, whether or not it has played."""
        lift = _kernel(self._distances_to(candidates), self._settings) @ self._weights
        return [self.level + float(each) for each in lift]

    def best_of(self, candidates: Sequence[Options]) -> list[Options]:
        """The candidates, best first."""
        scores = self.scores(candidates)
        return [
            candidates[i] for i in sorted(range(len(scores)), key=lambda i: -round(scores[i], 9))
        ]

    def peak_near(self, options: Options) -> Options:
        """The best options that can be reached by changing one at a time."""
        for param in 2 * list(self._params):
            changed = [options | {param.name: value} for value in param.spread(41)]
            options = self.best_of([options, *changed])[0]
        return options

    def _log_likelihood(self, settings: Sequence[float]) -> float:
        covariance = _kernel(self._distances, settings) + self._noise
        misfit = self._scores @ np.linalg.solve(covariance, self._scores)
        # Rounded, so that the last bit of one machine's arithmetic cannot change a seeded search.
        return round(-float(misfit + np.linalg.slogdet(covariance)[1]) / 2, 6)

    def _distances_to(self, candidates: Sequence[Options]) -> Floats:
        """Squared, for each option, candidate and result. Unlike choices are half a range apart."""
        distances = []
        for param in self._params:
            new, old = ([each[param.name] for each in side] for side in (candidates, self._tried))
            if isinstance(param, Range):
                distances.append((np.subtract.outer(new, old) / (param.high - param.low)) ** 2)
            else:
                new_texts, old_texts = (np.array([*map(value_text, side)]) for side in (new, old))
                distances.append(0.25 * (new_texts[:, None] != old_texts))
        return np.array(distances)


def _kernel(distances: Floats, settings: Sequence[float]) -> Floats:
    height, roughness, *reaches = settings
    apart = np.tensordot(1 / np.square(reaches), distances, axes=1)
    kernel: Floats = height**2 * (np.exp(-apart / 2) + roughness * (apart == 0))
    return kernel
