"""The one value that describes every variant of the game."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from referee._errors import RefereeError, suggest
from referee._game.hashing import stable_hash

if TYPE_CHECKING:
    from referee._game.records import Move

SEATS = range(2, 11)

Ones = Literal["double", "plain", "wild", "high", "joker", "star", "until_bid"]
Raises = Literal["quantity_first", "face_first", "one_step", "never_lower"]
Opener = Literal["loser", "winner"]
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
}
RANGES = {
    "dice": range(1, 11),
    "sides": range(2, 21),
    "points": range(1, 1001),
    "max_rounds": range(1, 10_001),
}
SWITCHES = ("palifico", "palifico_heads_up", "show")


class RulesError(RefereeError, ValueError):
    """Rules without a meaning. `field` is the one to mend."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class Rules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """The rules of a game. The defaults are the `standard` preset."""

    dice: int = 5
    sides: int = 6
    ones: Ones = "double"
    raises: Raises = "quantity_first"
    opener: Opener = "loser"
    loss: Loss = "one"
    palifico: bool = False
    palifico_heads_up: bool = True
    calza: Calza = "none"
    show: bool = False
    points: int | None = None
    penalty: Penalty = "forfeit"
    max_rounds: int = 1000

    def __post_init__(self) -> None:
        _check_fields(self)
        _check_combination(self)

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


def _check_fields(rules: Rules) -> None:
    for field, allowed in RANGES.items():
        value = getattr(rules, field)
        if (type(value) is not int or value not in allowed) and (field, value) != ("points", None):
            span = f"a whole number from {allowed[0]} to {allowed[-1]}"
            raise RulesError(f"{field} must be {span}, not {value!r}", field)
    for field, choices in CHOICES.items():
        if (value := getattr(rules, field)) not in choices:
            raise RulesError(f"{field} cannot be {value!r}{suggest(str(value), choices)}", field)
    for field in SWITCHES:
        if type(value := getattr(rules, field)) is not bool:
            raise RulesError(f"{field} must be true or false, not {value!r}", field)


def _check_combination(rules: Rules) -> None:
    if rules.ones in ("double", "star") and rules.raises != "quantity_first":
        raise RulesError(
            f'"ones: {rules.ones}" ranks 1s by quantity, so it has no meaning with '
            f'"raises: {rules.raises}"; set ones to plain, wild, high, joker or until_bid',
            "raises",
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
