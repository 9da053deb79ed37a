"""`referee submit`"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from referee._cli.exits import FAILED
from referee._cli.options import json_option
from referee._cli.output import echo_json
from referee._serve.client import submit
from referee._text import printable_lines


@click.command()
@click.argument("bot", type=click.Path(path_type=Path))
@click.option("--to", "link", required=True, metavar="LINK", help="Your team's link.")
@json_option
def command(bot: Path, link: str, as_json: bool) -> None:
    """Hand BOT in to a live contest, and print its verdict.

    BOT is a file, a folder or an archive. A Python file goes with the code beside it that it
    imports. Exit status 0 if it is accepted, 1 if it is refused, and 2 if it was not delivered.

    \b
    Example:
      referee submit mybot.py --to http://192.0.2.7:8000/team/…
    """
    verdict = submit(bot, link)
    if as_json:
        echo_json(verdict)
    else:
        click.echo(printable_lines("\n".join(_lines(verdict))))
    sys.exit(0 if verdict["accepted"] else FAILED)


def _lines(verdict: dict[str, Any]) -> Iterator[str]:
    yield verdict["message"]
    told = set()
    for check in verdict["checks"] if "upload" in verdict else ():
        message = f": {check['message']}" if check["message"] else ""
        yield f"  {'pass' if check['passed'] else 'FAIL'}  {check['name']}{message}"
        if not (check["passed"] or message in told):
            told.add(message)
            yield from (f"        | {line}" for line in check["detail"].splitlines())
            yield from (
                f"        {key}: {check[key]}" for key in ("position", "remedy") if check[key]
            )
