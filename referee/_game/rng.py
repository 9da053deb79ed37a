"""The generator behind `view.rng`."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")

# A Lehmer generator: the multiplier is a primitive root of the prime 2^61 - 1.
MODULUS = 2**61 - 1
MULTIPLIER = 1070922063159934167


class Rng(Random):
    """A `random.Random` that is cheap to seed, since every seat gets a new one each round.

    Seeding a Mersenne Twister takes longer than a whole decision should.
    """

    __slots__ = ("_state",)
    gauss_next = None

    def __init__(self, seed: int = 0) -> None:
        self._state = seed + 1

    def seed(self, a: Any = None, version: int = 2) -> None:
        self._state = Random(a).randrange(1, MODULUS)
        self.gauss_next = None

    def getstate(self) -> tuple[Any, ...]:
        return self._state, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._state, self.gauss_next = state

    def random(self) -> float:
        self._state = state = self._state * MULTIPLIER % MODULUS
        return (state >> 8) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(0, k, 32):
            self._state = self._state * MULTIPLIER % MODULUS
            bits = bits << 32 | self._state & 0xFFFFFFFF
        return bits & ((1 << k) - 1)

    def choice(self, seq: Sequence[T]) -> T:  # type: ignore[override]
        self._state = state = self._state * MULTIPLIER % MODULUS
        try:
            return seq[state % len(seq)]
        except ZeroDivisionError:
            raise IndexError("Cannot choose from an empty sequence") from None


def seed_of(rng: Random) -> int:
    """The 31-bit seed of an `Rng` that has not been drawn from."""
    state: int = rng.getstate()[0]
    return (state - 1) & 0x7FFFFFFF
