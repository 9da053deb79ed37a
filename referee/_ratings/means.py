"""The mean of a result between 0 and 1, with an error that respects the blocks.

Each table is a stratum, and each block a cluster. Tables of one block show no scatter of their
own, so they are taken together as one stratum, which counts their differences as luck. The
allowances for few blocks, few upsets and unplayed seatings are those that `fit` makes for Elo.
"""

from collections.abc import Sequence
from math import exp, factorial, sqrt
from typing import NamedTuple

import numpy as np

from referee._ratings.fit import (
    FEWEST_DEGREES,
    PRIOR_BLOCKS,
    SEATING_EFFECT,
    Floats,
    t_chance,
    t_quantile,
)
from referee._ratings.tally import Names


class TableSample(NamedTuple):
    """One table's results: for each block, how many there were, and their sum."""

    table: Names
    seatings: int
    counts: Floats
    sums: Floats


class Mean:
    """The mean over these tables, each weighted as it was played."""

    def __init__(self, samples: Sequence[TableSample]) -> None:
        self._count = count = float(sum(sample.counts.sum() for sample in samples))
        self.value = float(sum(sample.sums.sum() for sample in samples)) / count
        smoothed = (self.value * count + 1) / (count + 2)
        self._noise = smoothed * (1 - smoothed)  # of one result, at most

        self._residuals: dict[Names, Floats] = {}
        lone = [sample for sample in samples if len(sample.counts) == 1]
        strata = [[sample] for sample in samples if len(sample.counts) > 1]
        strata += [lone] * (len(lone) > 1)
        sizes = [self._add_stratum(stratum) for stratum in strata]
        measured = sum(size for size, _ in sizes)
        self._scale = 1 / sqrt(count * measured) if measured else 0.0
        self._degrees = measured**2 / sum(n**2 / free for n, free in sizes) if sizes else 0.0

        unseen = sum(
            (float(s.counts.sum()) / count) ** 2
            * (1 / s.seatings - 1 / factorial(len(s.table) - 1))
            for s in samples
        )
        seatings = sum(sample.seatings for sample in samples)
        self._allowance = unseen * (SEATING_EFFECT * self._noise) ** 2 * exp(1 - seatings)

    def interval(self, sure: float) -> tuple[float, float]:
        """Wilson's interval, for as many independent results as would be this uncertain."""
        scatter = sum(float(r @ r) for r in self._residuals.values()) * self._scale**2
        t = t_quantile(sure, max(self._degrees + 1, FEWEST_DEGREES))
        k, p = t**2 * self._variance(scatter) / self._noise, self.value
        reach = sqrt(k * max(p * (1 - p), 0) + k**2 / 4)
        return max(0.0, (p + k / 2 - reach) / (1 + k)), min(1.0, (p + k / 2 + reach) / (1 + k))

    def chance_above(self, other: "Mean") -> float:
        """The chance that the true mean is the greater. The two may share blocks."""
        mine, theirs = self._residuals, other._residuals
        gaps = (
            mine.get(table, np.zeros(1)) * self._scale
            - theirs.get(table, np.zeros(1)) * other._scale
            for table in sorted(mine.keys() | theirs.keys())
        )
        scatter = sum(float(gap @ gap) for gap in gaps)
        # What one entrant gains at a table the other may lose, so their errors can add up whole.
        variance = 2 * (self._variance(scatter / 4) + other._variance(scatter / 4))
        degrees = max(min(self._degrees, other._degrees) + 1, FEWEST_DEGREES)
        return t_chance((self.value - other.value) / sqrt(variance), degrees)

    def _add_stratum(self, samples: Sequence[TableSample]) -> tuple[float, int]:
        """Keep its residuals. Returns its number of results, and its degrees of freedom."""
        count = float(sum(sample.counts.sum() for sample in samples))
        mean = sum(sample.sums.sum() for sample in samples) / count
        for table, _, counts, sums in samples:
            self._residuals[table] = (sums - counts * mean) / np.sqrt(1 - counts / count)
        return count, sum(len(sample.counts) for sample in samples) - 1

    def _variance(self, scatter: float) -> float:
        upset = (1 - 4 * self._noise) / self._count**2  # so that a sweep is not free of scatter
        blended = self._degrees * (scatter + upset) + PRIOR_BLOCKS * self._noise / self._count
        return blended / (self._degrees + PRIOR_BLOCKS) + self._allowance
