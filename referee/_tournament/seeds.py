"""Every random value of a run, as a one-way hash of its coordinates. docs/log.md publishes this."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from struct import Struct
from typing import TypeVar

from referee._game.records import Cup
from referee._game.rules import Rules

T = TypeVar("T")

_DEAL = Struct("<IB").pack  # game, rotation
_ROLL = Struct("<IBB").pack  # round, seat, reroll
_DIGEST = Struct("<16sII40x").unpack  # dice, the round's seed, the match's seed
_SEED_MASK = 2**31 - 1


def derive(*coordinates: object) -> bytes:
    """Sixteen bytes that depend on these JSON values alone."""
    return blake2b(json.dumps(coordinates, separators=(",", ":")).encode(), digest_size=16).digest()


def block_key(seed: int, table: Iterable[str], index: int) -> bytes:
    """The key of a table's `index`th block. Names key it, so a late entrant moves no die."""
    return derive("block", seed, sorted(table), index)


def shuffled(items: Sequence[T], *coordinates: object) -> list[T]:
    """The items in an order that follows from the coordinates."""
    return [items[i] for i in sorted(range(len(items)), key=lambda i: derive(*coordinates, i))]


class Deal:
    """The dice of one game, for every round and seat, whatever is played."""

    __slots__ = ("_key", "_rounds", "_rules", "_seats", "name")

    def __init__(self, key: bytes, rules: Rules, seats: int) -> None:
        self.name = key.hex()
        self._key = key
        self._rules = rules
        self._seats = range(seats)
        self._rounds: dict[int, tuple[list[int], list[int]]] = {}

    @classmethod
    def of_block(cls, block: bytes, game: int, rotation: int, rules: Rules, seats: int) -> "Deal":
        """The deal of a match's `game`th game. On duplicate dice, `rotation` is always 0."""
        return cls(blake2b(block + _DEAL(game, rotation), digest_size=16).digest(), rules, seats)

    def roll(self, round: int, counts: Sequence[int]) -> tuple[tuple[Cup, ...], list[int]]:
        """Each seat's cup, and the seed of its bot's generator."""
        sides = self._rules.sides
        if round not in self._rounds:  # the other rotations will ask again
            rolls, seeds = self._rounds[round] = [], []
            for seat in self._seats:
                dice, seed, _ = _DIGEST(blake2b(self._key + _ROLL(round, seat, 0)).digest())
                rolls.append(int.from_bytes(dice, "little"))
                seeds.append(seed & _SEED_MASK)
        rolls, seeds = self._rounds[round]
        cups = [_cup(rolls[s] % sides**held, held, sides) for s, held in enumerate(counts)]
        return tuple(cups), seeds

    def reroll(self, round: int, seat: int, reroll: int, held: int) -> Cup:
        """The cup after a seat's `reroll`th show of the round, from 1."""
        dice = _DIGEST(blake2b(self._key + _ROLL(round, seat, reroll)).digest())[0]
        sides = self._rules.sides
        return _cup(int.from_bytes(dice, "little") % sides**held, held, sides)

    def match_seed(self, seat: int) -> int:
        """The seed of the bot in `seat`, for a match that opens with this deal."""
        seed: int = _DIGEST(blake2b(self._key + _ROLL(0, seat, 0)).digest())[2]
        return seed & _SEED_MASK


@lru_cache(maxsize=10_000)
def _cup(digits: int, held: int, sides: int) -> Cup:
    # Prefix before sorting, or short hands come out low.
    return tuple(sorted(digits // sides**place % sides + 1 for place in range(held)))
