"""The options and arguments that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import click
from click.core import ParameterSource

from referee._bots.entrant import Entrant, Isolation
from referee._bots.registry import installed
from referee._bots.terms import Terms
from referee._cli.exits import say
from referee._cli.interpreter import fix_hash_seed
from referee._cli.output import reserve_stdout
from referee._config.entrants import entrants_for
from referee._config.keywords import as_terms
from referee._config.read import MAX_SEED
from referee._config.rules import read_rules
from referee._config.terms import TERM_KEYS
from referee._game.rules import SEATS, Rules
from referee._runs.recent import latest_run
from referee._yaml import read_text


def _rules(ctx: click.Context, param: click.Parameter, text: str) -> Rules | None:
    return None if ctx.resilient_parsing else read_rules(read_text(text, "--rules"), installed())


def _seed(ctx: click.Context, param: click.Parameter, text: str | None) -> int | None:
    given = text is not None and not ctx.resilient_parsing
    return read_text(text or "", "--seed").whole(0, MAX_SEED) if given else None


rules_option = click.option(
    "--rules",
    default="standard",
    show_default=True,
    callback=_rules,
    metavar="RULES",
    help="A preset, or fields as in '{preset: perudo, dice: 3}'.",
)
terms_option = click.option(
    "--terms",
    type=click.Path(),
    metavar="FILE",
    help="Take rules, seats, limits and isolation from a terms.yaml, a config or a league.",
)
limits_option = click.option("--limits", metavar="LIMITS", help="As in a config: '{move: 500ms}'.")
isolation_option = click.option(
    "--isolation",
    type=click.Choice(get_args(Isolation)),
    help="How bots are run. Default: sandbox for a submission, and process for any other bot.",
)
install_option = click.option(
    "--install-requirements", is_flag=True, help="Install the packages that each bot declares."
)
isolation_override = click.option(
    "--isolation",
    type=click.Choice(get_args(Isolation)),
    help="How bots are run. Overrides the config's isolation.",
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Play on the Dask cluster with this scheduler."
)
seats_option = click.option(
    "--seats",
    type=click.IntRange(SEATS[0], SEATS[-1]),
    default=2,
    show_default=True,
    help="Players at the table.",
)
seed_option = click.option(
    "--seed", callback=_seed, metavar="N", help="Fix the dice, so that the games can be repeated."
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="How many processes play at once. Default: one for each core.",
)
league_out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The league's folder. Default: runs/NAME, named for the config.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=reserve_stdout, help="Print JSON instead of text."
)


def run_or_latest(run: Path | None) -> Path:
    """The RUN that was given, or else the latest, which the user is told."""
    if run is None:
        say(f"Using the latest run, {(run := latest_run())}.")
    return run


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Those of these flags that the user typed."""
    source = click.get_current_context().get_parameter_source
    return {k: value for k, value in flags.items() if source(k) is not ParameterSource.DEFAULT}


def bots_and_terms(bots: Iterable[str], flags: dict[str, Any]) -> tuple[list[Entrant], Terms]:
    """What these arguments mean. The command may start over here, so call it first."""
    terms = as_terms(**{key: value for key, value in given(flags).items() if key in TERM_KEYS})
    entrants = entrants_for(bots, terms.limits)
    fix_hash_seed(terms.isolation, entrants)
    return entrants, terms
