"""`referee solve`"""

import re

import click

from referee._cli.options import json_option, rules_option
from referee._cli.output import echo_json, table, ticker
from referee._game.actions import Bid
from referee._game.ladder import ones_rule, raise_rule
from referee._game.rules import RANGES, Rules
from referee._game.words import dice_text
from referee._jobs.solver.duel import Duel
from referee._jobs.solver.equilibrium import TOLERANCE, solve
from referee._text import counted

_RARE = 0.01


def _dice(ctx: click.Context, param: click.Parameter, text: str) -> tuple[int, int]:
    allowed = RANGES["dice"]
    match = re.fullmatch(r"\s*([0-9]{1,2})\s*,\s*([0-9]{1,2})\s*", text)
    if not match or any(int(held) not in allowed for held in match.groups()):
        raise click.BadParameter(
            f"give two numbers from {allowed[0]} to {allowed[-1]}, the opener's first, as in 2,1"
        )
    return int(match[1]), int(match[2])


dice_option = click.option(
    "--dice",
    default="1,1",
    show_default=True,
    callback=_dice,
    metavar="A,B",
    help="The dice of the opener, and of the other player.",
)


@click.command()
@rules_option
@dice_option
@json_option
def command(rules: Rules, dice: tuple[int, int], as_json: bool) -> None:
    """Find the value of one round between two perfect players, and a perfect way to open.

    The value is the opener's average score, counting +1 for a win and -1 for a loss.

    \b
    Examples:
      referee solve --rules basic
      referee solve --rules '{ones: high, sides: 4}' --dice 2,1
    """
    duel = Duel(rules, dice)
    with ticker("{desc}, {elapsed}") as bar:

        def narrowed(margin: float) -> None:
            bar.set_description_str(f"within {margin:.5f}, aiming for {TOLERANCE}", refresh=False)
            bar.update()

        solution = solve(duel, narrowed)
    if as_json:
        echo_json({"value": solution.value, "margin": solution.margin})
        return
    rows = [[dice_text(hand), _mix_text(mix)] for hand, mix in solution.openings.items()]
    click.echo(
        f"{round_text(duel)}\n\n"
        f"Value to the opener: {solution.value:+z.4f} (± {TOLERANCE})\n"
        f"With perfect play on both sides, the opener wins {wins(solution.value)} of rounds.\n\n"
        f"One perfect way to open:\n{table(['Holding', 'Bid'], rows, [0, 1])}"
    )


def round_text(duel: Duel) -> str:
    """The round being studied."""
    opener, second = (counted(held, "die", "dice") for held in duel.dice)
    return (
        f"One round with {duel.rules.sides}-sided dice: the opener holds {opener}, "
        f"and the other player {second}.\n"
        f"{ones_rule(duel.rules, False)}.\nTo raise, {raise_rule(duel.rules, False)}."
    )


def wins(value: float) -> str:
    """The share of rounds won, for this average score."""
    return f"{(1 + value) / 2:z.1%}"


def _mix_text(mix: dict[Bid, float]) -> str:
    likely = sorted((bid for bid in mix if mix[bid] >= _RARE), key=lambda bid: -round(mix[bid], 2))
    return ", ".join(f"{bid} ({mix[bid]:.0%})" for bid in likely)
