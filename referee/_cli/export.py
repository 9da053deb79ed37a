"""`referee export`"""

import csv
import io
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from referee._cli.output import progress_bar
from referee._errors import RefereeError
from referee._jobs.export import TABLES
from referee._runs.log import Log
from referee._text import printable


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--table",
    type=click.Choice(list(TABLES)),
    default="moves",
    show_default=True,
    help="A row for each move, or for each seat of each game.",
)
def command(run: Path, table: str) -> None:
    """Print the games of RUN, a run folder or a log file, as one flat CSV table.

    \b
    Examples:
      referee export runs/demo --table moves > moves.csv
      referee export runs/demo --table games > games.csv
    """
    log, chosen = Log(run), TABLES[table]
    games = chosen.rows_by_game(log)
    if (first := next(games, None)) is None:
        raise RefereeError(f"{printable(str(log.path))}: the log holds no games")
    _print([chosen.columns, *first])
    with progress_bar(None, 1) as bar:
        bar.disable = sys.stdout.isatty()  # it would be drawn among the rows
        for rows in games:
            _print(rows)
            bar.update()


def _print(rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    click.echo(text.getvalue().encode(), nl=False)  # as bytes: UTF-8, whatever the locale
