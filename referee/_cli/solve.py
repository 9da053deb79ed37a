"""`referee solve`"""

import click

from referee._cli.options import json_option, rules_option
from referee._cli.output import echo_result, notes_shown
from referee._game.rules import Rules
from referee._jobs.solver.solve import solve

dice_option = click.option(
    "--dice",
    default="1,1",
    show_default=True,
    metavar="A,B",
    help="How many dice the opener holds, and how many the other player holds.",
)


@click.command()
@rules_option
@dice_option
@json_option
def command(rules: Rules, dice: str, as_json: bool) -> None:
    """Find the value of one round between two perfect players, and a perfect way to open.

    The value is the opener's average score, counting +1 for a win and -1 for a loss.

    \b
    Examples:
      referee solve --rules basic
      referee solve --rules '{ones: high, sides: 4}' --dice 2,1
    """
    with notes_shown():
        result = solve(rules=rules, dice=dice)
    echo_result(result, as_json)
