"""`referee kit`"""

from pathlib import Path

import click

from referee._jobs.kit.writing import write_kit
from referee._text import printable


@click.command()
@click.argument("config", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="The folder to write it in.",
)
def command(config: Path, out: Path) -> None:
    """Write what a class is handed for the league or tournament in CONFIG.

    The kit holds the terms and a copy of referee. It holds no roster, seed or submission.

    \b
    Example:
      referee kit league.yaml --out kit
    """
    student, autograder = (printable(str(path)) for path in write_kit(config, out))
    click.echo(f"Hand this folder to the students, or make it a template repository: {student}")
    click.echo(f"For instant feedback, upload this to Gradescope as the autograder: {autograder}")
