"""The Bradley-Terry fit, and errors that respect the correlation within a block."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from math import asinh, factorial, log, sinh
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee._ratings.tally import Names, TableResults, Tally

Floats = NDArray[np.float64]

ELO = 400 / log(10)  # Elo for one unit of log-odds

# How many blocks' worth of weight goes to what independent games would give. A few blocks can
# agree by chance, and one block always does; their interval must not shrink to nothing.
PRIOR_BLOCKS = 0.5
FEWEST_DEGREES = 3.0
# How far a seating is taken to move an entrant's strength, as a standard deviation, until the
# games show how far it does. Set by the real bots in benchmarks/coverage.py.
SEATING_EFFECT = 80 / ELO
# A weak bot that is in form for a match wins several games at once. A run with few upsets may
# have missed all such matches, so the inner end of its interval allows for one.
_RUN_OF_UPSETS = 5.0
_SKEW_WEIGHT = 0.1  # both set by the lopsided pairs in benchmarks/coverage.py
_TINY = 1e-300
_MANY_PAIRS = 100  # beyond which heads-up tables are quicker taken together than one by one


class Errors(NamedTuple):
    """For each contrast: its standard error, the degrees of freedom, and its skew.

    `inward` is the larger error that a lopsided result has in the direction of an even one.
    `lean` is positive where the truth may lie further above the estimate than below it. For the
    gap between two entrants it is 0 for an even score, and 1 for a sweep.
    """

    standard: Floats
    inward: Floats
    degrees: Floats
    lean: Floats

    def margins(self, row: int, sure: float, bend: float) -> tuple[float, float]:
        """How far an interval reaches below and above a contrast.

        This is Wilson's interval, which on the log-odds scale is the plain one bent by sinh
        (Newcombe, 2001). `bend` is 2 for a gap between two entrants.
        """
        t, lean = t_quantile(sure, self.degrees[row]), float(self.lean[row])
        inner, plain = t * float(self.inward[row]), t * float(self.standard[row])
        # After only a few upsets Wilson's outer end is too near, so the skew moves it out.
        outer = bend * asinh(plain / bend) + _SKEW_WEIGHT * abs(lean) * plain**2
        inner = bend * asinh(inner / bend)
        return (inner, outer) if lean > 0 else (outer, inner)

    def chance_above_zero(self, row: int, gap: float) -> float:
        """The score test that goes with Wilson's interval, for a gap between two entrants."""
        return t_chance(2 * sinh(gap / 2) / self.standard[row], self.degrees[row])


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
        self._games = games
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

    def errors(self, contrasts: Floats) -> Errors:
        """How uncertain each row's weighted sum of strengths is.

        The variance for independent games is scaled by how much more, or less, whole blocks
        scatter than independent games would: a cluster-robust sandwich with the small-sample
        correction and Satterthwaite degrees of freedom of Bell and McCaffrey (2002), taking
        one leverage for each block. Blocks cannot show what a seating that was never played
        would have done, so an allowance for those is added, which fades as more are played.
        """
        pull = self._inverse @ contrasts.T  # of each entrant's score on each contrast
        noise = self._expected * (1 - self._expected)
        model = _quadratic(pull, _laplacian(self._drawn * noise))
        # The prior's games are half an upset each, so that a sweep does not seem free of scatter.
        upsets = _quadratic(pull, _laplacian(self._drawn * (0.5 - 2 * noise)))
        observed, unseen = np.zeros((2, len(contrasts)))
        blocks, seatings = _Clusters(len(contrasts)), _Clusters(len(contrasts))
        tables = {names: r for names, r in self._tally.tables.items() if names[0] in self._index}
        if len(tables) > _MANY_PAIRS and all(len(names) == 2 for names in tables):
            squares, played, free, weighted = self._by_pair(tables, noise)
            observed += _quadratic(pull, _laplacian(squares))
            model += _quadratic(pull, _laplacian(noise * played))
            blocks.add_pairs(pull, noise * free, noise**2 * weighted)
            tables = {}
        for names, results in tables.items():
            seats, seated = len(names), [self._index[name] for name in names]
            square = np.ix_(seated, seated)
            columns = by_block(results, np.array([results.games, *results.halves], float))
            games, scores = columns[0], columns[1:].T / 2
            residuals = scores - games[:, None] * (self._expected[square].sum(axis=1) - 0.5)
            observed += _quadratic(pull[seated], residuals.T @ residuals)
            information = _laplacian(noise[square])
            # The pairs of one finishing order overlap: among k equals, by a factor (k + 1) / 3.
            per_game = _quadratic(pull[seated], information) * (seats + 1) / 3
            leverage = np.trace(self._inverse[square] @ information) / (seats - 1)
            model += per_game * games.sum()
            blocks.add(games, per_game, leverage)
            if seats > 2:
                seatings.add(np.fromiter(results.seatings.values(), float), per_game, leverage)
                # The variance of the mean of a sample, drawn without replacement.
                sampling = 1 / len(results.seatings) - 1 / factorial(seats - 1)
                unseen += ((games.sum() * information @ pull[seated]) ** 2).sum(axis=0) * sampling
        degrees = blocks.degrees()
        scatter = observed / np.maximum(blocks.expected, _TINY)
        allowance = unseen * SEATING_EFFECT**2 * np.exp(-seatings.degrees())

        def error(run_of_upsets: float) -> Floats:
            measured = model * scatter + upsets * run_of_upsets
            blended = (degrees * measured + PRIOR_BLOCKS * model) / (degrees + PRIOR_BLOCKS)
            return np.sqrt(np.maximum(blended + allowance, 0))

        return Errors(
            standard=error(1),
            inward=error(_RUN_OF_UPSETS),
            degrees=np.maximum(degrees + 1, FEWEST_DEGREES),
            lean=self._lean(pull),
        )

    def _by_pair(self, tables: Mapping[Names, TableResults], noise: Floats) -> Floats:
        """What `errors` takes from each heads-up table, as four matrices of sums over blocks."""
        size, each = len(self._index), tables.values()
        pairs = [self._index[a] * size + self._index[b] for a, b in tables]
        keys = np.repeat(np.array(pairs, np.int64), [len(r.blocks) for r in each]) << 32
        keys += np.fromiter(chain.from_iterable(r.blocks for r in each), np.int64)
        keys, block = np.unique(keys, return_inverse=True)  # a shuffled log has a block in pieces
        games = np.bincount(block, np.fromiter(chain.from_iterable(r.games for r in each), float))
        won = np.bincount(block, np.fromiter(chain.from_iterable(r.halves[0] for r in each), float))
        pair, own = keys >> 32, np.diag(self._inverse)
        leverage = noise * (own[:, None] + own - 2 * self._inverse)
        free = games * np.clip(1 - games * leverage.ravel()[pair], 0, 1)
        residuals = won / 2 - games * self._expected.ravel()[pair]
        columns = residuals**2, games, free, games * free
        sums = np.array([np.bincount(pair, c, size**2) for c in columns], float).reshape(
            4, size, size
        )
        both_ways: Floats = sums + sums.transpose(0, 2, 1)
        return both_ways

    def _lean(self, pull: Floats) -> Floats:
        """Each contrast's third cumulant over its squared variance, with the sign reversed."""
        variance = self._games * self._expected * (1 - self._expected)
        skew = variance * (2 * self._expected - 1)
        # The sum over pairs of skew[i, j] * (pull[i] - pull[j]) ** 3, multiplied out.
        third = skew.sum(axis=1) @ pull**3 - 3 * (pull**2 * (skew @ pull)).sum(axis=0)
        lean: Floats = third / np.maximum(_quadratic(pull, _laplacian(variance)) ** 2, _TINY)
        return lean


class _Clusters:
    """What groups of games, such as blocks, can tell about the scatter of each contrast."""

    def __init__(self, contrasts: int) -> None:
        self.expected = np.zeros(contrasts)  # their squared residuals, if games were independent
        self._squares = np.zeros(contrasts)

    def add(self, games: Floats, per_game: Floats, leverage: float) -> None:
        """Take in one table's groups, of so many games each."""
        free = games * np.clip(1 - games * leverage, 0, 1)
        self.expected += per_game * free.sum()
        self._squares += per_game**2 * (games @ free)

    def add_pairs(self, pull: Floats, expected: Floats, squares: Floats) -> None:
        """Take in all heads-up tables at once, each as its weights in these matrices."""
        self.expected += _quadratic(pull, _laplacian(expected))
        # The sum over pairs of squares[i, j] * (pull[i] - pull[j]) ** 4, multiplied out.
        mixed = 3 * pull**2 * (squares @ pull**2) - 4 * pull**3 * (squares @ pull)
        self._squares += squares.sum(axis=1) @ pull**4 + mixed.sum(axis=0)

    def degrees(self) -> Floats:
        return self.expected**2 / np.maximum(self._squares, _TINY)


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


def by_block(results: TableResults, columns: Floats) -> Floats:
    """A table's columns with one item for each block, which a shuffled log leaves in pieces."""
    numbers = np.asarray(results.blocks)
    if len(numbers) > 1 and (np.diff(numbers) <= 0).any():
        _, block = np.unique(numbers, return_inverse=True)
        return np.array([np.bincount(block, column) for column in columns])
    return columns


def _laplacian(weights: Floats) -> Floats:
    result: Floats = np.diag(weights.sum(axis=1)) - weights
    return result


def _quadratic(columns: Floats, matrix: Floats) -> Floats:
    result: Floats = (columns * (matrix @ columns)).sum(axis=0)
    return result
