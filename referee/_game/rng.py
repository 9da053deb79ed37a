"""The generator behind `view.rng`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")

# Two Lehmer generators, each a prime and a primitive root of it. `choice`, which most bots call
# at every move, has the small one: below 2^30, Python's integer arithmetic is twice as fast.
LARGE, LARGE_ROOT = 2**61 - 1, 1070922063159934167
SMALL, SMALL_ROOT = 2**30 - 35, 771645345


class Rng(Random):
    """A `random.Random` that is cheap to seed, since every seat gets a new one each round.

    Seeding a Mersenne Twister takes longer than a whole decision should.
    """

    __slots__ = ("_large", "_small")

    def __init__(self, seed: int = 0) -> None:
        """Start a seed's stream. Only its low 31 bits count, as only they fit the protocol."""
        self._large = self._small = (seed & 0x7FFFFFFF) + 1

    def seed(self, a: Any = None, version: int = 2) -> None:
        self.setstate(Rng(Random(a).getrandbits(31)).getstate())

    def getstate(self) -> tuple[Any, ...]:
        return self._large, self._small

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._large, self._small = state

    def random(self) -> float:
        self._large = state = self._large * LARGE_ROOT % LARGE
        return (state >> 8) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(0, k, 32):
            self._large = self._large * LARGE_ROOT % LARGE
            bits = bits << 32 | self._large & 0xFFFFFFFF
        return bits & ((1 << k) - 1)

    def choice(self, seq: Sequence[T]) -> T:  # type: ignore[override]
        self._small = state = self._small * SMALL_ROOT % SMALL or 1  # two seeds would stick at 0
        try:
            return seq[state % len(seq)]
        except ZeroDivisionError:
            raise IndexError("Cannot choose from an empty sequence") from None

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return self.normalvariate(mu, sigma)  # Random's own would carry a value past `seed`


def round_rngs() -> Callable[[int, int, int], Rng]:
    """One bot's `Rng` by game, round and seed. Each is new, since a bot may keep the last."""
    return lru_cache(maxsize=1)(lambda game, round, seed: Rng(seed))


def seed_of(rng: Random) -> int:
    """The 31-bit seed of an `Rng` that has not been drawn from."""
    state: int = rng._large  # type: ignore[attr-defined]
    return (state - 1) & 0x7FFFFFFF
