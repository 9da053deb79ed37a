"""`referee play`"""

import signal
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any

import click

from referee._bots.registry import installed
from referee._cli import options
from referee._cli.exits import say
from referee._cli.terminal_seat import Left, TerminalSeat
from referee._config.entrants import MAX_NAME
from referee._config.keywords import on_this_machine
from referee._config.rules import describe_rules
from referee._game.ladder import ones_rule
from referee._game.rules import SEATS
from referee._human_session import PERSON, HumanSession, open_session
from referee._runs.shell import command_line
from referee._text import counted, isolated, printable


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@options.terms_option
@options.rules_option
@click.option("--web", is_flag=True, help="Play in a browser, at the address that is printed.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="The port for --web. Default: a free one.",
)
@click.option(
    "--name", default=PERSON, show_default=True, metavar="NAME", help="Your name in the log."
)
@options.seed_option
@options.isolation_option
@options.limits_option
@options.install_option
def command(
    bots: tuple[str, ...], web: bool, port: int | None, name: str, seed: int | None, **flags: Any
) -> None:
    """Play against up to nine bots, by default against bluffer. Games are logged under runs/.

    Each BOT is a bot, a command, or an entrant as a config would list it.

    \b
    Examples:
      referee play
      referee play --web --name ann
      referee play reader mybot.py --rules perudo
    """
    if port and not web:
        raise click.UsageError("--port needs --web")
    if len(bots) >= SEATS[-1]:
        raise click.UsageError(f"the table has room for you and {SEATS[-1] - 1} bots")
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode().strip())
    if not 1 <= len(name) <= MAX_NAME:
        raise click.UsageError(f"--name must have from 1 to {MAX_NAME} characters")
    entrants, terms = options.bots_and_terms(bots, flags)
    for given, entrant in zip(bots, entrants, strict=True):
        if given.lower() in (PERSON, name.lower()) and entrant.problem:
            raise click.UsageError(
                "there is one human seat, and it is yours already: name only bots. "
                "Friends can take turns against the same bots, each with their own --name"
            )
    terms = on_this_machine(terms, options.given(flags).get("isolation"), entrants)
    with open_session(name, entrants, terms, seed) as session:
        try:
            with _finishing_first(session):
                _in_browser(session, port or 0) if web else _in_terminal(session)
        finally:
            if played := len(session.games):
                won = sum(game.ranks[0] == 1 for game in session.games)
                replay = command_line("replay", session.folder, "--game", played)
                click.echo(f"\nYou won {won} of {counted(played, 'game')}. Replay: {replay}")


@contextmanager
def _finishing_first(session: HumanSession) -> Iterator[None]:
    """Put off the first Ctrl-C while the bots end a game that the person is out of."""
    put_off = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal put_off
        if not session.finish_first():
            raise KeyboardInterrupt
        put_off = True
        say("The bots are finishing your game, for the log. Ctrl-C again stops at once.")

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if put_off:
        raise KeyboardInterrupt


def _in_terminal(session: HumanSession) -> None:
    rules = describe_rules(session.rules, installed())
    click.echo(f"You against {', '.join(map(isolated, session.names[1:]))}, under {rules} rules.")
    click.echo(click.wrap_text(f"{ones_rule(session.rules, False)}."))
    click.echo('Bid with "3 4" or "three fours", or say "liar". Also: odds, rules, help, quit.')
    with suppress(Left):
        session.play(TerminalSeat(session), partial(_warn_of_faults, session))


def _in_browser(session: HumanSession, port: int) -> None:
    from referee._web.browser_seat import BrowserSeat
    from referee._web.server import serving
    from referee._web.win_record import RECORDS, WinRecord

    person = BrowserSeat(session, WinRecord(session.folder.parent / RECORDS, session.players[0]))
    with serving(session, person, port) as address:
        click.echo(f"Play at {address}")
        say(f"Games are logged in {printable(str(session.folder))}. Ctrl-C stops the server.")
        session.play(person, partial(_warn_of_faults, session))


def _warn_of_faults(session: HumanSession) -> None:
    for fault in (faults := session.faults()):
        click.echo(f"warning: {fault}", err=True)
    if faults:
        say(f"Messages and tracebacks are kept in {session.folder / 'diagnostics'}")
