"""`referee tune`"""

from typing import Any

import click

from referee._cli import options
from referee._cli.output import echo_result, progress_shown
from referee._jobs.tune.job import tune
from referee._jobs.tune.params import read_params


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    "params",
    multiple=True,
    required=True,
    metavar="NAME=VALUES",
    help="An option to search, as NAME=LOW..HIGH or NAME=A,B,C. Repeatable.",
)
@click.option(
    "--field",
    multiple=True,
    metavar="BOT",
    help="A rival to tune against. Repeatable. Default: BOT with its default options.",
)
@click.option(
    "--games",
    type=click.IntRange(1, 10**8),
    default=20_000,
    show_default=True,
    metavar="N",
    help="The most games to play in all.",
)
@options.terms_option
@options.rules_option
@options.seats_option
@options.seed_option
@options.workers_option
@options.cluster_option
@options.isolation_option
@options.limits_option
@options.install_option
@options.json_option
def command(bot: str, params: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Search for BOT's best options, then measure them against its defaults on fresh dice.

    \b
    Examples:
      referee tune mybot.py --param doubt=0.1..0.6 --param depth=1..4 --field reader
      referee tune 'node bot.js' --param style=bold,shy --games 5000
    """
    searched = {
        p.name: text.partition("=")[2] for p, text in zip(read_params(params), params, strict=True)
    }
    options.bots_and_terms([bot, *flags["field"]], flags)
    with progress_shown():
        result = tune(bot, searched, **options.given(flags))
    echo_result(result, as_json)
