"""`referee compare`"""

import sys
from typing import Any

import click

from referee._cli import options
from referee._cli.exits import FAILED
from referee._cli.output import echo_result, progress_shown
from referee._jobs.compare import compare
from referee._jobs.sequential import RANGES

_RISK = click.FloatRange(*RANGES["alpha"])


@click.command()
@click.argument("new")
@click.argument("old")
@click.option(
    "--field",
    multiple=True,
    metavar="BOT",
    help="A rival that both bots play, instead of each other. Repeatable.",
)
@click.option("--no-worse", is_flag=True, help="Pass NEW unless it is worse: a gate for CI.")
@options.terms_option
@options.rules_option
@options.seats_option
@click.option(
    "--margin",
    type=click.FloatRange(*RANGES["margin"]),
    default=20,
    show_default=True,
    metavar="ELO",
    help="The smallest gap in Elo that matters. Halving it takes four times the games.",
)
@click.option(
    "--alpha",
    type=_RISK,
    default=0.05,
    show_default=True,
    help="Risk of passing an equal bot; with --no-worse, one that is --margin behind.",
)
@click.option(
    "--beta",
    type=_RISK,
    default=0.05,
    show_default=True,
    help="Risk of failing a bot that is --margin ahead; with --no-worse, an equal one.",
)
@click.option(
    "--max-games",
    type=click.IntRange(1),
    default=20_000,
    show_default=True,
    help="Stop as undecided after this many games, rounded to whole blocks.",
)
@click.option("--log", type=click.Path(dir_okay=False), help="Write the games to this log file.")
@options.seed_option
@options.workers_option
@options.cluster_option
@options.isolation_option
@options.limits_option
@options.install_option
@options.json_option
def command(new: str, old: str, field: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Play NEW against OLD until it is clear whether NEW is better. Exit status 0 if it is.

    NEW also fails, as faulty, if it makes faults that OLD does not.

    NEW and OLD are each a bot, a command, or an entrant as a config would list it.

    \b
    Examples:
      referee compare v2.py v1.py
      referee compare bot.py git:HEAD:bot.py --no-worse
      referee compare 'node v2.js' '{bot: odds, options: {threshold: 0.3}}'
      referee compare v2.py v1.py --field reader --field bluffer
    """
    entrants, _ = options.bots_and_terms([new, old, *field], flags)
    with progress_shown():
        result = compare(*entrants[:2], field=entrants[2:], **options.given(flags))
    echo_result(result, as_json)
    sys.exit(0 if result.verdict in ("better", "no_worse") else FAILED)
