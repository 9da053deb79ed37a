"""`referee league`"""

from functools import partial
from pathlib import Path

import click

from referee._bots.entrant import Isolation
from referee._bots.registry import Registry
from referee._cli.interpreter import fix_hash_seed
from referee._cli.options import (
    cluster_option,
    install_option,
    isolation_override,
    json_option,
    league_out_option,
    workers_option,
)
from referee._cli.output import echo_json, progress_shown
from referee._league.gathering import gather
from referee._league.update import league_config, update

_JSON_KEYS = ("format", "ratings", "head_to_head", "places", "left_out")


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@league_out_option
@workers_option
@cluster_option
@isolation_override
@install_option
@json_option
def command(
    config: Path,
    out: Path | None,
    workers: int | None,
    cluster: str | None,
    isolation: Isolation | None,
    install_requirements: bool,
    as_json: bool,
) -> None:
    """Bring the league in CONFIG up to date.

    It takes in new and changed submissions, plays only the tables that are missing, and rewrites
    the standings, the site and each entrant's feedback. With nothing new, it changes nothing.

    \b
    Example:
      referee league tournaments/league/league.yaml --out runs/season
    """
    registry = Registry()
    read = gather(league_config(config, isolation, install_requirements, registry), registry)
    if config.is_file():  # a pipe cannot be read again
        fix_hash_seed(read.settings.isolation, (entry.entrant for entry in read.entries))
    with progress_shown():
        try:
            updated = update(read, out, workers, cluster, registry, partial(click.echo, err=True))
        except KeyboardInterrupt as interruption:
            interruption.add_note("Finished blocks are kept. Give the same command to carry on.")
            raise
    if as_json:
        keys = (*_JSON_KEYS, *(key for key in ("scoring", "gauntlet") if getattr(updated, key)))
        echo_json({key: getattr(updated, key) for key in keys})
    else:
        click.echo(updated)
