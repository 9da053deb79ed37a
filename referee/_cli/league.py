"""`referee league`"""

from collections.abc import Iterator
from pathlib import Path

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
    workers_option,
)
from referee._cli.output import echo_json, progress_shown, table
from referee._config.read import overridden
from referee._jobs.tournament import Launch
from referee._league.config import read_league_config
from referee._league.sheets import standings_json
from referee._league.similarity.pairs import COPIES
from referee._league.standings import movement
from referee._league.update import UpdateResult, update_league
from referee._runs.results import ranked
from referee._text import counted, printable


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The league's folder. Default: runs/NAME, named for the config.",
)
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
    if cluster and workers:
        raise click.UsageError("--workers is for this machine; a cluster has its own")
    registry = Registry()
    read = read_league_config(config, registry)
    read = replace(read, settings=overridden(read.settings, isolation, install_requirements))
    if config.is_file():  # a pipe cannot be read again
        fix_hash_seed(read.settings.isolation, (u.entrant for u in read.uploads))
    folder = out or Path("runs", read.name)
    with progress_shown():
        launch = Launch(folder=folder, workers=workers, cluster=cluster)
        try:
            outcome = update_league(read, launch, registry)
        except KeyboardInterrupt as interruption:
            interruption.add_note("Finished blocks are kept. Give the same command to carry on.")
            raise
    if as_json:
        echo_json(standings_json(outcome.league, outcome.directory, outcome.results))
    else:
        click.echo("\n\n".join(_paragraphs(outcome, folder)))


def _paragraphs(outcome: UpdateResult, folder: Path) -> Iterator[str]:
    news = "Nothing to play."
    if outcome.games:
        news = f"Played {counted(outcome.games, 'game')} at {counted(outcome.tables, 'table')}."
    if entered := "; ".join(f"{m.name} v{len(m.versions)}" for m in outcome.entered):
        news = f"New: {printable(entered)}\n{news}"
    yield news
    if outcome.results.ratings:
        columns = ["#", "Entrant", "Version", "Elo", "95% interval", "Change", "Games", "Faults"]
        yield table(columns, _rows(outcome), left=[1])
    if outcome.notices:
        yield "\n".join(["To look at:", *(f"  {notice}" for notice in outcome.notices)])
    places = {"Site": "site/index.html", "Feedback": "feedback", "Grades": "ratings.csv"}
    if outcome.copies:
        places[f"Possible copies ({counted(outcome.copies, 'pair')})"] = COPIES
    yield "\n".join(f"{what}: {printable(str(folder / path))}" for what, path in places.items())


def _rows(outcome: UpdateResult) -> Iterator[list[object]]:
    history = outcome.league.history
    for rank, r in ranked(outcome.results.ratings):
        moved = movement(history, r.name)
        change = f"{moved[1]:+}" if moved else "new"
        version = len(outcome.league.members[r.name].versions)
        interval = f"{r.low:.0f} to {r.high:.0f}"
        yield [rank, r.name, version, f"{r.elo:.0f}", interval, change, f"{r.games:,}", r.faults]
