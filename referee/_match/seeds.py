"""Every random value of a run, as a one-way hash of its coordinates. docs/log.md publishes this."""

import json
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from struct import Struct
from typing import TypeVar

from referee._game.records import Cup
from referee._game.rules import SEATS, Rules
from referee._game.state import GameState

T = TypeVar("T")
Words = tuple[int, ...]
Roll = tuple[tuple[Cup, ...], Words]

_DEAL = Struct("<IB").pack  # game, rotation
_ROLL = Struct("<IBB").pack  # round, reroll, group of four seats
_UNPACK = {seats: Struct("<" + "QII" * seats).unpack_from for seats in SEATS}


def derive(*coordinates: object) -> bytes:
    """Sixteen bytes that depend on these JSON values alone."""
    return blake2b(json.dumps(coordinates, separators=(",", ":")).encode(), digest_size=16).digest()


def block_key(seed: int, table: Iterable[str], index: int) -> bytes:
    """The key of a table's `index`th block. Names key it, so a late entrant moves no die."""
    return derive("block", seed, sorted(table), index)


def salted(seed: int, salts: Iterable[str]) -> int:
    """The seed of a table, some of whose entrants may have a salt."""
    found = sorted(salts)
    return int.from_bytes(derive("salted", seed, found)) if found else seed


def shuffled(items: Sequence[T], *coordinates: object) -> list[T]:
    """The items in an order that follows from the coordinates."""
    return [items[i] for i in sorted(range(len(items)), key=lambda i: derive(*coordinates, i))]


def key_and_seating(
    seed: int, table: Sequence[str], index: int, challenger: str | None = None
) -> tuple[bytes, tuple[str, ...]]:
    """The key of a table's block, and who sits where in its first match.

    A `challenger` goes unnamed, so that every challenger gets the same dice in the same seats.
    """
    seating = ["" if name == challenger else name for name in table]
    key = block_key(seed, seating, index)
    if len(seating) > 2:  # rotation alone would have each entrant always follow the same one
        seating = shuffled(sorted(seating), "seating", key.hex())
    return key, tuple(name or challenger or "" for name in seating)


class Deal:
    """The dice of one game, for every round and seat, whatever is played."""

    __slots__ = ("_key", "_rounds", "_seats", "_sides", "name")

    def __init__(self, key: bytes, rules: Rules, seats: int) -> None:
        self.name = key.hex()
        self._key = key
        self._sides = rules.sides
        self._seats = seats
        self._rounds: dict[int, tuple[Words, Words, Roll]] = {}  # the next rotation will ask again

    @classmethod
    def of_block(cls, block: bytes, game: int, rotation: int, rules: Rules, seats: int) -> "Deal":
        """The deal of a match's `game`th game. On duplicate dice, `rotation` is always 0."""
        return cls(blake2b(block + _DEAL(game, rotation), digest_size=16).digest(), rules, seats)

    def roll(self, round: int, counts: tuple[int, ...]) -> Roll:
        """Each seat's cup, and the seed of its bot's `Rng`."""
        if round in self._rounds:
            words, dealt_to, roll = self._rounds[round]
            if dealt_to == counts:
                return roll
        else:
            words = self._words(round, 0)
        cups: tuple[Cup, ...] = ()
        for word, rolls, cup_of in _cups_for(counts, self._sides):
            cups += (cup_of[words[word] % rolls],)
        roll = cups, words[1::3]
        self._rounds[round] = words, counts, roll
        return roll

    def reroll(self, round: int, seat: int, reroll: int, held: int) -> Cup:
        """The cup after a seat's `reroll`th show of the round, from 1."""
        return _cups(held, self._sides)[self._words(round, reroll)[3 * seat] % self._sides**held]

    def after_show(self, state: GameState) -> Cup:
        """The rest of the cup, rerolled, of the seat that is about to show a die."""
        seat = state.seat
        return self.reroll(state.round, seat, len(state.shown[seat]) + 1, len(state.cups[seat]) - 1)

    def match_seeds(self) -> tuple[int, ...]:
        """The seed of the bot in each seat, for a match that opens with this deal."""
        return tuple([word % 2**31 for word in self._words(0, 0)[2::3]])

    def _words(self, round: int, reroll: int) -> Words:
        """Three for each seat: its dice, its seed for the round, and its seed for a match."""
        digest = blake2b(self._key + _ROLL(round, reroll, 0)).digest()
        while len(digest) < 16 * self._seats:
            digest += blake2b(self._key + _ROLL(round, reroll, len(digest) // 64)).digest()
        return _UNPACK[self._seats](digest)


class _Cups:
    """The cup for each roll of `held` dice."""

    def __init__(self, held: int, sides: int) -> None:
        self._held, self._sides = held, sides

    def __getitem__(self, digits: int) -> Cup:
        sides = self._sides
        # Prefix before sorting, or short hands come out low.
        return tuple(sorted([digits // sides**place % sides + 1 for place in range(self._held)]))


@cache
def _cups(held: int, sides: int) -> _Cups | list[Cup]:
    """As a table where that is small, with equal cups shared so that it stays in the cache."""
    cups = _Cups(held, sides)
    if sides**held > 10_000:
        return cups
    shared: dict[Cup, Cup] = {}
    return [shared.setdefault(cup := cups[digits], cup) for digits in range(sides**held)]


@lru_cache(maxsize=4096)
def _cups_for(counts: tuple[int, ...], sides: int) -> list[tuple[int, int, _Cups | list[Cup]]]:
    return [(3 * seat, sides**held, _cups(held, sides)) for seat, held in enumerate(counts)]
