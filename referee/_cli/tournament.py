"""`referee tournament`"""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from referee._bots.entrant import Isolation
from referee._bots.registry import Registry
from referee._cli.interpreter import fix_hash_seed
from referee._cli.options import (
    cluster_option,
    install_option,
    isolation_override,
    json_option,
    seed_option,
    workers_option,
)
from referee._cli.output import echo_json, progress_shown
from referee._cli.standings import faults_text, standings_text
from referee._config.read import CONFIG_NEEDED, overridden, seeded
from referee._errors import RefereeError
from referee._jobs.rerun import against_last_time
from referee._jobs.tournament import Launch
from referee._library import config_and_folder, hold_tournament
from referee._runs.fault_pages import PAGES
from referee._runs.results import ratings_json
from referee._runs.shell import command_line
from referee._text import printable


@click.command(context_settings={"allow_extra_args": True})
@click.argument("config", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The run folder. Default: a new one under runs/, named for the config.",
)
@workers_option
@click.option(
    "--resume", is_flag=True, help="Carry on a run, playing only the games that are missing."
)
@seed_option
@cluster_option
@click.option("--skip-broken", is_flag=True, help="Leave out the entrants that cannot start.")
@isolation_override
@install_option
@json_option
def command(
    config: Path,
    out: Path | None,
    seed: int | None,
    isolation: Isolation | None,
    install_requirements: bool,
    as_json: bool,
    **how: Any,
) -> None:
    """Play the tournament in CONFIG, and write its log, ratings and report to a run folder.

    CONFIG may be a run folder, which is then played from its own copies of the bots.

    \b
    Example:
      referee tournament tournaments/demo.yaml --out runs/first
    """
    if click.get_current_context().args:
        raise RefereeError(f"a tournament takes one config; {CONFIG_NEEDED}")
    registry = Registry()
    read, folder = config_and_folder(config, out, how["resume"], registry)
    read = replace(read, settings=overridden(read.settings, isolation, install_requirements))
    read = seeded(read, seed)
    if config.is_file() or config.is_dir():  # a pipe cannot be read again
        fix_hash_seed(read.settings.isolation, read.settings.entrants)
    with progress_shown() as begun:
        try:
            results = hold_tournament(read, Launch(folder=folder, **how), registry)
        except (KeyboardInterrupt, RefereeError) as error:
            if begun:
                again = command_line("tournament", config, "--out", folder, "--resume")
                again += f" --seed {seed}" if seed is not None else ""
                again += f" --isolation {isolation}" if isolation else ""
                again += " --install-requirements" if install_requirements else ""
                error.add_note(f"Finished blocks are kept. To carry on: {again}")
            raise
    if as_json:
        echo_json(ratings_json(results))
        return
    faults = results.diagnostics.faults
    pointers = [f"Report: {printable(str(folder / 'report.html'))}"]
    if faults or (results.record and results.record.left_out):
        pointers.append(f"Each entrant's faults: {printable(str(folder / PAGES))}")
    game = faults[0].game if faults else 1
    pointers.append(f"Replay a game: {command_line('replay', folder, '--game', game)}")
    paragraphs = [*standings_text(results), *faults_text(results)]
    paragraphs += () if how["resume"] else against_last_time(results, folder)
    click.echo("\n\n".join([*paragraphs, "\n".join(pointers)]))
