"""The generalised sequential probability ratio test, on the logistic Elo scale."""

from math import log, log10

from msgspec import Struct

_CAUTION = 6  # observations; set by the simulations in benchmarks/coverage.py


def score_of(elo: float) -> float:
    """The share of games that a lead of `elo` wins."""
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float) -> float:
    return 400 * log10(score / (1 - score))


def bounds(alpha: float, beta: float) -> tuple[float, float]:
    """Wald's limits: below one the test accepts the first mean, above the other the second."""
    return log(beta / (1 - alpha)), log((1 - beta) / alpha)


class Sample(Struct):
    """Running moments of independent observations."""

    size: float = 0
    mean: float = 0.0
    squares: float = 0.0  # of the distances from the mean

    def add(self, value: float, times: int = 1) -> None:
        self.size += times
        distance = value - self.mean
        self.mean += distance * times / self.size
        self.squares += times * distance * (value - self.mean)

    def llr(self, mean0: float, mean1: float, prior_variance: float = 0.0) -> float:
        """The log likelihood ratio of `mean1` to `mean0`, in the usual normal approximation.

        A test tends to stop just when its sample happens to scatter little, which would make it
        err too often. So `prior_variance` is added to the squares, and their divisor is cut.
        """
        variance = (self.squares + prior_variance) / max(1, self.size - _CAUTION)
        return self.size * (mean1 - mean0) * (2 * self.mean - mean0 - mean1) / (2 * variance)
