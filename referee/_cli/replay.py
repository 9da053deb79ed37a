"""`referee replay`"""

import sys
from pathlib import Path
from typing import get_args

import click

from referee._bots.entrant import Isolation
from referee._cli import options
from referee._cli.differences import show_differences
from referee._cli.exits import FAILED, say
from referee._cli.narration import narrate
from referee._cli.output import echo_result, progress_shown
from referee._jobs.replay import LISTED, listing, seat_in, view_lines
from referee._jobs.review import only_own_bot
from referee._jobs.review import review as reviewed
from referee._jobs.verify import Contradiction, verify_game, verify_log
from referee._runs.diagnostics import diagnostics_of
from referee._runs.log import Log
from referee._runs.search import Search
from referee._text import printable


@click.command()
@click.argument("run", required=False, type=click.Path(path_type=Path))
@click.option("--game", type=click.IntRange(1), metavar="N", help="The game on line N of the log.")
@click.option("--seat", metavar="SEAT", help="Show only what this seat knew: a number or a name.")
@click.option("--step", is_flag=True, help="Wait for Enter after each move.")
@click.option("--views", is_flag=True, help="Print --seat's decisions as make_view(...) lines.")
@click.option("--html", is_flag=True, help="Write the game as a page, beside the log.")
@click.option("--entrant", metavar="NAME", help="Find the games that this entrant played.")
@click.option("--lost", is_flag=True, help="Find only the games that --entrant did not win.")
@click.option("--faults", is_flag=True, help="Find only games with a fault.")
@click.option(
    "--all", "everything", is_flag=True, help=f"Use every game found, not only the first {LISTED}."
)
@click.option(
    "--verify", "verifying", is_flag=True, help="Check the games, the seating and the results."
)
@click.option(
    "--bot", metavar="BOT", help="Put BOT in --seat and show where it would move differently."
)
@click.option(
    "--isolation",
    type=click.Choice(get_args(Isolation)),
    help="How to run --bot, or the stored bots that --review plays to prove its advice.",
)
@options.install_option
@click.option(
    "--review", is_flag=True, help="Say what --entrant should change, and what moves cost."
)
@options.json_option
def command(
    run: Path | None,
    game: int | None,
    seat: str | None,
    step: bool,
    views: bool,
    html: bool,
    entrant: str | None,
    lost: bool,
    faults: bool,
    everything: bool,
    verifying: bool,
    bot: str | None,
    isolation: Isolation | None,
    install_requirements: bool,
    review: bool,
    as_json: bool,
) -> None:
    """Show a game from RUN, a run folder or a log file. Without --game, list its games.

    With no RUN, it takes the latest under runs/.

    \b
    Examples:
      referee replay runs/demo --game 7
      referee replay runs/demo --game 7 --html
      referee replay runs/demo --game 7 --seat mine --views
      referee replay runs/demo --entrant mine --lost
      referee replay runs/demo --entrant mine --review
      referee replay runs/demo --bot v2.py --seat mine
      referee replay runs/demo --verify
    """
    if lost and entrant is None:
        raise click.UsageError("--lost needs --entrant, to say who lost")
    if game is None and (step or (seat is not None and bot is None and not review)):
        raise click.UsageError("--seat and --step need --game")
    if views and (game is None or (seat is None and entrant is None)):
        raise click.UsageError("--views needs --game and --seat")
    if views and (step or html or review or verifying or bot is not None):
        raise click.UsageError("--views takes no --step, --html, --review, --verify or --bot")
    if html and game is None:
        raise click.UsageError("--html needs --game")
    if (html or review) and (step or verifying or bot is not None):
        raise click.UsageError(
            f"--{'html' if html else 'review'} takes no --step, --verify or --bot"
        )
    if bot is None and (install_requirements or (isolation and not review)):
        raise click.UsageError(
            "--install-requirements needs --bot, and --isolation --bot or --review"
        )
    if game is not None and bot is None and (lost or faults or (entrant and seat)):
        raise click.UsageError(
            "--game takes no --lost or --faults, and one of --seat and --entrant"
        )
    if as_json and (html or not review):
        raise click.UsageError("--json needs --review, and takes no --html")
    run = options.run_or_latest(run)
    if review and not html and entrant is None and seat is None:
        entrant = only_own_bot(run)
        if entrant is None:
            raise click.UsageError(
                "--review needs --entrant or --seat, to say whose moves to review"
            )
    log, search = Log(run, entrant or seat), Search(entrant, lost, faults)
    whose = entrant if seat is None else seat
    if verifying:
        _verify(log, game)
    elif bot is not None:
        log.refuse_league("--bot")
        limit = None if everything else LISTED
        show_differences(log, bot, game, whose, search, limit, install_requirements, isolation)
    elif review and not html:
        with progress_shown():
            result = reviewed(
                run,
                entrant,
                seat=seat,
                game=game,
                lost=lost,
                faults=faults,
                all=everything,
                isolation=isolation,
            )
        echo_result(result, as_json)
    elif views and game and whose is not None:
        click.echo("\n".join(view_lines(log, game, whose)))
    elif game is None:
        click.echo(listing(log, search, everything))
    else:
        _show(log, game, whose, html, review, step)


def _show(log: Log, number: int, seat: str | None, html: bool, review: bool, step: bool) -> None:
    game = log.game(number)
    place = None if seat is None else seat_in(log, number, game, seat)
    run, line = log.source(number)
    if run.folder and (run.folder / "transcripts").is_dir():
        game = log.as_logged(game)
    if html:
        from referee._web.viewer import export_game

        click.echo(f"Game {number}: {printable(str(export_game(run, line, game, place, review)))}")
        return
    with log.blaming(number):
        for text in narrate(number, game, place, diagnostics_of(run).messages(line), run.folder):
            click.echo(text, nl=not (step and sys.stdin.isatty()))  # Enter supplies the newline
            step = step and bool(sys.stdin.readline())


def _verify(log: Log, only: int | None) -> None:
    from referee._league.verify import verify_league

    try:
        with progress_shown():
            if only:
                result = verify_game(log, only)
            else:
                result = verify_league(log.given) if log.runs else verify_log(log)
    except Contradiction as error:
        say(str(error))
        sys.exit(FAILED)
    if not result.games:
        raise log.no_games()
    if result.unfinished:
        say("The run is not finished.")
    click.echo(str(result))
