"""How an entrant lies, and how it meets lies, as rates with intervals."""

from math import sqrt
from typing import Any

from msgspec import Struct, field

BANDS = ("0–20%", "20–40%", "40–60%", "60–80%", "80–100%")

# Until the blocks show otherwise, this many moves are taken to tell as much as one independent one.
_PRIOR_OVERLAP = 1.5


class Rate:
    """The share of some moves that were of a kind. Moves in one block are not independent."""

    def __init__(self) -> None:
        self.count = self.out_of = 0
        self._blocks: dict[int, list[int]] = {}

    def add(self, block: int, hit: bool) -> None:
        counts = self._blocks.setdefault(block, [0, 0])
        counts[0] += hit
        counts[1] += 1
        self.count += hit
        self.out_of += 1

    @property
    def rate(self) -> float | None:
        return self.count / self.out_of if self.out_of else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, for as many independent moves as would scatter like the blocks."""
        from referee._ratings.fit import t_quantile

        if (rate := self.rate) is None:
            return 0.0, 1.0
        blocks = self._blocks.values()
        scatter = sum((hits - rate * moves) ** 2 for hits, moves in blocks)
        free = self.out_of - sum(moves**2 for _, moves in blocks) / self.out_of
        overlap = scatter / (free * rate * (1 - rate)) if scatter > 1e-9 else 1
        overlap = max(1, ((len(blocks) - 1) * overlap + _PRIOR_OVERLAP / 2) / (len(blocks) - 0.5))
        pull = t_quantile(0.975, max(3, len(blocks) - 1)) ** 2 * overlap / self.out_of
        reach = sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        low, high = ((rate + pull / 2 + way * reach) / (1 + pull) for way in (-1, 1))
        return max(0.0, min(low, rate)), min(1.0, max(high, rate))

    def as_json(self) -> dict[str, Any]:
        low, high = self.interval
        return {"count": self.count, "out_of": self.out_of} | {
            key: None if self.rate is None else round(value, 4)
            for key, value in (("rate", self.rate or 0), ("low", low), ("high", high))
        }


class Deception(Struct):
    """A bid is `unheld` if the bidder has none of its face, and `unbacked` if no wild die either.

    `calling` is how often it called liar when it could have raised, for each of the `BANDS` of the
    standing bid's chance from its seat.
    """

    unheld: Rate = field(default_factory=Rate)
    unbacked: Rate = field(default_factory=Rate)
    uncalled: Rate = field(default_factory=Rate)  # of the unbacked bids
    calls_right: Rate = field(default_factory=Rate)
    calling: list[Rate] = field(default_factory=lambda: [Rate() for _ in BANDS])

    def calling_at(self, chance: float) -> Rate:
        return self.calling[min(int(chance * len(BANDS)), len(BANDS) - 1)]

    def as_json(self) -> dict[str, Any]:
        bands = len(BANDS)
        return {
            "unheld": self.unheld.as_json(),
            "unbacked": self.unbacked.as_json(),
            "uncalled": self.uncalled.as_json(),
            "calls_right": self.calls_right.as_json(),
            "calling": [
                {"chance": [band / bands, (band + 1) / bands]} | rate.as_json()
                for band, rate in enumerate(self.calling)
            ],
        }
