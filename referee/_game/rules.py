"""The one value that describes every variant of the game."""

import sys
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from referee._errors import RefereeError, suggest
from referee._game.hashing import stable_hash

if TYPE_CHECKING:
    from referee._game.records import Move

T = TypeVar("T")

SEATS = range(2, 11)

Ones = Literal["double", "plain", "wild", "high", "joker", "star", "until_bid"]
Raises = Literal["quantity_first", "face_first", "one_step", "never_lower", "quantity_only"]
Opener = Literal["loser", "winner", "next"]
First = Literal["fixed", "rotate"]
Loss = Literal["one", "difference", "shed"]
Calza = Literal["none", "turn", "any"]
Penalty = Literal["forfeit", "die"]

CHOICES: dict[str, tuple[str, ...]] = {
    "ones": get_args(Ones),
    "raises": get_args(Raises),
    "opener": get_args(Opener),
    "loss": get_args(Loss),
    "calza": get_args(Calza),
    "penalty": get_args(Penalty),
    "first": get_args(First),
}
RANGES = {
    "dice": range(1, 11),
    "sides": range(2, 21),
    "points": range(1, 1001),
    "max_rounds": range(1, 10_001),
}
SWITCHES = ("palifico", "palifico_heads_up", "show", "talk", "open_on_ones")
UNSETTABLE = ("points", "open_on_ones")


class RulesError(RefereeError, ValueError):
    """Rules without a meaning. `field` is the one to mend."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


def _always_written(default: T) -> T:
    """A default that `omit_defaults` does not leave out, as it does not look into a factory."""
    return msgspec.field(default_factory=lambda: default)


class Rules(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, dict=True
):
    """The rules of a game. The defaults are the `standard` preset.

    Give fields as keywords, as in `Rules(dice=3)`. docs/rules.md explains each. Raises
    `RefereeError` for an invalid value, or for fields that cannot be combined.
    """

    dice: int = _always_written(5)
    sides: int = _always_written(6)
    ones: Ones = _always_written("double")
    raises: Raises = _always_written("quantity_first")
    opener: Opener = _always_written("loser")
    loss: Loss = _always_written("one")
    palifico: bool = _always_written(False)
    palifico_heads_up: bool = _always_written(True)
    calza: Calza = _always_written("none")
    show: bool = _always_written(False)
    points: int | None = _always_written(None)
    penalty: Penalty = _always_written("forfeit")
    max_rounds: int = _always_written(1000)
    # These are written only when set, so that games without them keep their released bytes.
    first: First = "fixed"
    open_on_ones: bool | None = None
    talk: bool = False

    def __post_init__(self) -> None:
        _check_fields(self)
        _check_combination(self)
        force_setattr(self, "first", sys.intern(str(self.first)))  # a default is known by identity

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return stable_hash(self)


def ones_are_wild(rules: Rules, palifico: bool, moves: Iterable["Move"] = ()) -> bool:
    """Whether 1s count towards a bid on another face, after these moves of a round."""
    if rules.ones == "until_bid" and any(move.face == 1 and move.type == "bid" for move in moves):
        return False
    return rules.ones != "plain" and not palifico


def may_open_on_ones(rules: Rules) -> bool:
    """Whether a round may open with a bid on 1s. A palifico round always may."""
    if rules.open_on_ones is None:
        return rules.ones not in ("double", "joker")
    return rules.open_on_ones


def first_opener(rules: Rules, seats: int, game: int) -> int:
    """The seat that opens a match's `game`th game, from 0."""
    return game % seats if rules.first == "rotate" else 0


def _check_fields(rules: Rules) -> None:
    for field, allowed in RANGES.items():
        value = getattr(rules, field)
        if (type(value) is not int or value not in allowed) and not _unset(field, value):
            span = f"a whole number from {allowed[0]} to {allowed[-1]}"
            raise RulesError(f"{field} must be {span}, not {value!r}", field)
    for field, choices in CHOICES.items():
        if (value := getattr(rules, field)) not in choices:
            raise RulesError(f"{field} cannot be {value!r}{suggest(str(value), choices)}", field)
    for field in SWITCHES:
        if type(value := getattr(rules, field)) is not bool and not _unset(field, value):
            raise RulesError(f"{field} must be true or false, not {value!r}", field)


def _unset(field: str, value: object) -> bool:
    return value is None and field in UNSETTABLE


def _check_combination(rules: Rules) -> None:
    if rules.ones in ("double", "star") and rules.raises != "quantity_first":
        raise RulesError(
            f'"ones: {rules.ones}" ranks 1s by quantity, so it has no meaning with '
            f'"raises: {rules.raises}"; set ones to plain, wild, high, joker or until_bid',
            "raises",
        )
    if rules.ones == "joker" and rules.open_on_ones:
        raise RulesError(
            '"open_on_ones: true" has no meaning with "ones: joker", where 1s are never bid',
            "open_on_ones",
        )
    if rules.palifico and rules.points is not None:
        raise RulesError(
            'palifico has no meaning with "points", where nobody drops to one die', "points"
        )
    if rules.palifico and rules.loss != "one":
        raise RulesError(
            f'palifico has no meaning with "loss: {rules.loss}", '
            "where several players can drop to one die at once",
            "loss",
        )
    if rules.loss == "shed" and rules.points is not None:
        raise RulesError(
            '"loss: shed" has no meaning with "points", where everyone keeps their dice; '
            'set "points: null"',
            "loss",
        )
