"""`referee report`"""

from pathlib import Path

import click

from referee._runs.log import Log
from referee._runs.results import read_results
from referee._text import printable
from referee._web.report import write_report


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
def command(run: Path) -> None:
    """Write the report of RUN, a run folder or a log file, beside its log.

    The report is one HTML file that works offline: ratings, head-to-head results, styles, faults
    and a replay viewer.

    \b
    Example:
      referee report runs/demo
    """
    Log(run).refuse_league("a report")
    results = read_results([run])
    path = results.logs[0].beside("report.html")
    write_report(results, path)
    click.echo(f"Report: {printable(str(path))}")
