"""`referee tune`"""

import os
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation, Limits
from referee._bots.kinds import BrokenBot, CommandBot
from referee._bots.locate import named_bot
from referee._bots.registry import installed
from referee._cli import options
from referee._cli.compare import lead_text
from referee._cli.interpreter import fix_hash_seed
from referee._cli.output import echo_json, table
from referee._cli.watched_pool import WatchedPool
from referee._errors import missing_extra
from referee._game.rules import Rules
from referee._jobs.tune.params import Options, Param, read_params, value_text
from referee._llm.options import refuse_models
from referee._pools.local import local_pool
from referee._text import counted, printable
from referee._tournament.entry import lined_up
from referee._yaml import read_text

if TYPE_CHECKING:
    from referee._jobs.tune.tuning import Tuned

_NO_EFFECT = 5  # Elo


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
@options.rules_option
@options.seats_option
@options.seed_option
@options.workers_option
@options.isolation_option
@options.limits_option
@options.install_option
@options.json_option
def command(
    bot: str,
    params: tuple[str, ...],
    field: tuple[str, ...],
    games: int,
    rules: Rules,
    seats: int,
    seed: int | None,
    workers: int | None,
    isolation: Isolation,
    limits: Limits,
    install_requirements: bool,
    as_json: bool,
) -> None:
    """Search for BOT's best options, then measure them against its defaults on fresh dice.

    \b
    Examples:
      referee tune mybot.py --param doubt=0.1..0.6 --param depth=1..4 --field reader
      referee tune 'node bot.js' --param style=bold,shy --games 5000
    """
    if not find_spec("optuna"):
        raise missing_extra("referee tune", "tune")
    searched = read_params(params)
    if seats - 1 > max(1, len(field)):
        raise click.UsageError(f"{seats} seats need --field {seats - 1} times")
    entrants = options.entrants_from([bot, bot, *field], limits)
    refuse_models(entrants, "tune would call it for thousands of games; use compare instead")
    fix_hash_seed(isolation, entrants)
    from referee._jobs.tune.tuning import Tuning

    seed = options.chosen_seed(seed, isolation, entrants)
    tuning = Tuning(
        bot=entrants[0],
        defaults=entrants[1].name,
        params=searched,
        field=tuple(entrant.name for entrant in entrants[2:]),
        seats=seats,
        games=games,
        seed=seed,
    )
    entrants[0] = _with_middle_values(entrants[0], searched)
    with ExitStack() as stack:
        lineup = stack.enter_context(
            lined_up(entrants, rules, seats, isolation, limits, (), install_requirements)
        )
        lineup.require_all()
        pool = stack.enter_context(local_pool(lineup.job, workers, lineup.factory))
        tuned = tuning.run(stack.enter_context(WatchedPool(pool, games)).play)
    entrant = _as_in_a_config(bot, tuning.bot, tuned.options)
    if as_json:
        echo_json(_json(tuned) | {"entrant": entrant, "seed": seed})
    else:
        click.echo("\n\n".join(_paragraphs(tuned, entrant, seed)))


def _with_middle_values(entrant: Entrant, params: list[Param]) -> Entrant:
    """The bot as it is tried before play, so that an option that it lacks is an error at once."""
    values = {param.name: param.spread(3) for param in params}
    middle = {name: spread[len(spread) // 2] for name, spread in values.items()}
    return replace(entrant, options=entrant.options | middle)


def _as_in_a_config(argument: str, entrant: Entrant, chosen: Options) -> dict[str, Any]:
    item: dict[str, Any] = {"bot": argument}
    if argument.lstrip().startswith("{"):
        item = read_text(argument, "BOT").value()
    elif isinstance(entrant.bot, CommandBot):
        _, bot = named_bot(argument, Path.cwd(), installed())
        if isinstance(bot, BrokenBot):  # only the command line takes a command in place of a bot
            is_file = os.path.isfile(argument)
            item = {"command": [os.path.join(".", argument)] if is_file else argument}
    return item | {"options": chosen}


def _json(tuned: "Tuned") -> dict[str, object]:
    elo, low, high = (round(figure, 2) for figure in tuned.gain.elo())
    effects = {
        name: [{"value": value, "elo": round(change, 2)} for value, change in changes]
        for name, changes in tuned.effects.items()
    }
    gain = {"options": tuned.options, "elo": elo, "low": low, "high": high}
    return gain | {"games": tuned.games, "effects": effects}


def _paragraphs(tuned: "Tuned", entrant: dict[str, Any], seed: int) -> list[str]:
    rows = [
        [
            name if place == 0 else "",
            value_text(value),
            f"{round(elo):+d}"
            if value_text(value) != value_text(tuned.options[name])
            else "chosen",
        ]
        for name, changes in tuned.effects.items()
        for place, (value, elo) in enumerate(changes)
    ]
    _, low, high = tuned.gain.elo()
    if tuned.gain.identical:
        advice = "It made the same moves as the defaults, so keep them."
    elif low > 0:
        advice = "It is better than the defaults."
    elif high < 0:
        advice = "The defaults are better: keep them, or search other values."
    else:
        advice = "That is no clear gain: keep the defaults, or raise --games."
    flat = all(abs(elo) < _NO_EFFECT for changes in tuned.effects.values() for _, elo in changes)
    caution = "\nNothing stood out from luck in these games. With more --games, something may."
    searched = counted(tuned.games - tuned.gain.games, "game")
    return [
        f"Tried {counted(tuned.candidates, 'candidate')} in {searched}.\n"
        "Rough estimates of what the winner would gain or lose by changing one option:\n"
        + table(["Option", "Value", "Elo"], rows, left=[0])
        + (caution if flat else ""),
        f"On fresh dice, the winner's lead over the defaults is {lead_text(tuned.gain)}.\n{advice}",
        f"For the bots of a config:\n  - {printable(value_text(entrant))}",
        f"To repeat this: --seed {seed}",
    ]
