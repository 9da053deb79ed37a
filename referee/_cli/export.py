"""`referee export`"""

import csv
import io
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import click

from referee._cli.output import progress_bar, progress_shown
from referee._jobs.export import TABLES, FlatTable
from referee._output import spreadsheet_text
from referee._runs.log import Log
from referee._text import counted, printable

_cell = lru_cache(maxsize=4096)(spreadsheet_text)


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--table",
    type=click.Choice([*TABLES, "steps"]),
    default="moves",
    show_default=True,
    help="A row for each move, for each seat of each game, or for each step to train on.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE.npz", help="Where to write the steps."
)
@click.option("--entrant", metavar="NAME", help="Keep only this entrant's steps.")
def command(run: Path, table: str, out: Path | None, entrant: str | None) -> None:
    """Print the games of RUN, a run folder or a log file, as CSV, or save them as NumPy arrays.

    \b
    Examples:
      referee export runs/demo --table moves > moves.csv
      referee export runs/demo --table games > games.csv
      referee export runs/demo --table steps --entrant reader --out steps.npz
    """
    if table == "steps":
        if out is None or out.suffix.lower() != ".npz":
            raise click.UsageError("--table steps writes NumPy arrays, and needs --out FILE.npz")
        _save_steps(Log(run), out, entrant)
    elif out is not None or entrant is not None:
        raise click.UsageError(
            f"--out and --entrant are for --table steps; to save {table}, add > {table}.csv"
        )
    else:
        _print_table(Log(run), TABLES[table])


def _save_steps(log: Log, out: Path, entrant: str | None) -> None:
    from referee._jobs.steps import write_steps

    with progress_shown():
        steps = write_steps(log, out, entrant)
    click.echo(f"Wrote {counted(steps, 'step')} to {printable(str(out))}")


def _print_table(log: Log, chosen: FlatTable) -> None:
    games = chosen.rows_by_game(log)
    if (first := next(games, None)) is None:
        raise log.no_games()
    _print([chosen.columns, *first])
    with progress_bar(None, 1) as bar:
        bar.disable = sys.stdout.isatty()  # it would be drawn among the rows
        for rows in games:
            _print(rows)
            bar.update()


def _print(rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_cell(cell) if type(cell) is str else cell for cell in row] for row in rows
    )
    click.echo(text.getvalue().encode(), nl=False)  # as bytes: UTF-8, whatever the locale
