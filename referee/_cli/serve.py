"""`referee serve`"""

import sys
from pathlib import Path
from urllib.parse import urlsplit

import click

from referee._cli.exits import say
from referee._cli.options import league_out_option, workers_option
from referee._serve.job import serve
from referee._serve.links import LINKS, ORGANISER_LINK, organiser_link
from referee._serve.venue import Venue
from referee._text import printable


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@league_out_option
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. 0.0.0.0 lets in the room's network.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="The port to listen on. 0 is any free one.",
)
@click.option(
    "--url", metavar="URL", help="The address that teams use, if a proxy stands in front."
)
@workers_option
def command(
    config: Path, out: Path | None, host: str, port: int, url: str | None, workers: int | None
) -> None:
    """Hold the league in CONFIG live, with uploads by link and a screen for the room.

    It runs until you press Ctrl-C. The same command carries on where it stopped, and so does
    "referee league".

    \b
    Examples:
      referee serve contest.yaml
      referee serve contest.yaml --host 0.0.0.0
    """
    try:
        serve(config, out, host=host, port=port, url=url, workers=workers, on_ready=_greet, say=say)
    except KeyboardInterrupt as interruption:
        interruption.add_note("Every upload and link is kept. Give the same command to carry on.")
        raise


def _greet(venue: Venue) -> None:
    door, url = venue.door, venue.url
    # The organiser's link is a password, so it is not written to what may be a log.
    own = organiser_link(door.contest.organiser, url)
    lines = {
        "Site": url,
        "Screen": f"{url}screen#{door.contest.code}" if door.can_join else f"{url}screen",
        "Join": f"{url}join, with the code {door.contest.code}" if door.can_join else "",
        "Teams' links": str(venue.folder / LINKS),
        "Your own page": own if sys.stdout.isatty() else f"see {venue.folder / ORGANISER_LINK}",
    }
    click.echo("\n".join(f"{what}: {printable(text)}" for what, text in lines.items() if text))
    if urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost"):
        say("Only this machine can open these. To let in the room's network, add --host 0.0.0.0")
