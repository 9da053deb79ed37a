"""`solve`: the value of a small round under perfect play."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from referee._config.rules import RulesLike, as_rules
from referee._errors import RefereeError
from referee._game.actions import Bid
from referee._game.ladder import ones_rule, raise_rule
from referee._game.rules import RANGES
from referee._game.words import dice_text, opening_rule
from referee._jobs.result import Result
from referee._progress import report
from referee._text import counted, table

if TYPE_CHECKING:
    from referee._jobs.solver.duel import Duel

_RARE = 0.01


class Solved(Result, frozen=True, kw_only=True):
    """The opener's true average score, from -1 to +1, is within `margin` of `value`."""

    value: float
    margin: float


def solve(*, rules: RulesLike = "standard", dice: Sequence[int] | str = (1, 1)) -> Solved:
    """Find the value to the opener of one round between two perfect players.

    `dice` is how many dice the opener and the other player hold. The result's `value` counts a win
    as +1 and a loss as -1, and is within `margin` of the true value. Raises `RefereeError` if the
    rules are not supported or the round is too large.
    """
    from referee._jobs.solver import equilibrium

    duel, tolerance = duel_of(rules, dice), equilibrium.TOLERANCE
    solution = equilibrium.solve(
        duel, lambda margin: report(0, None, f"within {margin:.5f}, aiming for {tolerance}")
    )
    rows = [[dice_text(hand), _mix_text(mix)] for hand, mix in solution.openings.items()]
    return Solved(value=solution.value, margin=solution.margin)._told_as(
        f"{round_text(duel)}\n\n"
        f"Value to the opener: {solution.value:+z.4f} (± {tolerance})\n"
        f"With perfect play on both sides, the opener wins {wins(solution.value)} of rounds.\n\n"
        f"One perfect way to open:\n{table(['Holding', 'Bid'], rows, [0, 1])}"
    )


def duel_of(rules: RulesLike, dice: Sequence[int] | str) -> "Duel":
    from referee._jobs.solver.duel import Duel

    allowed = {str(held): held for held in RANGES["dice"]}
    given = dice.split(",") if isinstance(dice, str) else dice if isinstance(dice, Sequence) else ()
    held = [allowed.get(str(number).strip(), 0) for number in given]
    if len(held) != 2 or not all(held):
        raise RefereeError(
            f"--dice: give two numbers from 1 to {len(allowed)}, the opener's first, as in 2,1"
        )
    return Duel(as_rules(rules), (held[0], held[1]))


def round_text(duel: "Duel") -> str:
    """The round being studied."""
    opener, second = (counted(held, "die", "dice") for held in duel.dice)
    return (
        f"One round with {duel.rules.sides}-sided dice: the opener holds {opener}, "
        f"and the other player {second}.\n"
        f"{ones_rule(duel.rules, False)}.{opening_rule(duel.rules)}\n"
        f"To raise, {raise_rule(duel.rules, False)}."
    )


def wins(value: float) -> str:
    """The share of rounds won, for this average score."""
    return f"{(1 + value) / 2:z.1%}"


def _mix_text(mix: dict[Bid, float]) -> str:
    likely = sorted((bid for bid in mix if mix[bid] >= _RARE), key=lambda bid: -round(mix[bid], 2))
    return ", ".join(f"{bid} ({mix[bid]:.0%})" for bid in likely)
