"""`referee replay --bot`"""

from collections.abc import Iterator
from itertools import islice

import click

from referee._bots.entrant import Entrant, Isolation
from referee._cli.interpreter import fix_hash_seed
from referee._config.entrants import entrants_for
from referee._game.words import position_text
from referee._jobs.differences import appeal_for
from referee._jobs.stand_in import Faulted
from referee._jobs.view_line import is_a_turn, view_line
from referee._runs.log import Log
from referee._runs.search import Search
from referee._text import counted, printable, printable_lines, table

_FAULTS_SHOWN = 3
_LINES_SHOWN = 40  # from the end of what a bot printed


def show_differences(
    log: Log,
    bot: str,
    only: int | None,
    seat: str | None,
    search: Search,
    limit: int | None,
    install_requirements: bool,
    isolation: Isolation | None,
) -> None:
    name = entrants_for([bot])[0].name  # it picks the seat, whose limits the bot then has
    appeal = appeal_for(log, name, only, seat, search, install_requirements, isolation)
    [entrant] = entrants_for([bot], appeal.terms.limits)
    fix_hash_seed(appeal.terms.isolation, [entrant])
    found = appeal.differences(entrant, limit)
    asked, differing, shown = found.asked, found.differed, found.first
    rows = [[d.game, d.view.round + 1, position_text(d.view), d.logged, d.instead] for d in shown]
    seat = appeal.seat
    if rows:
        click.echo(
            table(["Game", "Round", "Position", "Logged", entrant.name], rows, [2, 3, 4]) + "\n"
        )
    for faulted in islice(found.faults.values(), _FAULTS_SHOWN):
        click.echo("\n".join(_fault_lines(entrant, faulted)) + "\n")
    more = f"; --all lists the other {differing - len(rows):,}" if differing > len(rows) else ""
    where = (
        f"seat {seat}, whoever sat there (--entrant NAME picks one)"
        if not appeal.by_name
        else f"the seat of {printable(seat)}"
    )
    click.echo(
        f"In {where}, {printable(entrant.name)} would have moved differently in {differing:,} of "
        f"{counted(asked, 'position')}{more}."
    )


def _fault_lines(entrant: Entrant, faulted: Faulted) -> Iterator[str]:
    """A fault, with what the bot printed before it and its traceback."""
    view, fault = faulted.view, faulted.fault
    where = f"In round {view.round + 1} of game {faulted.game}"
    yield printable(f"{where}, {entrant.name} made a fault. {fault.kind}: {fault.message}")
    yield from (
        f"  | {line}" for line in printable_lines(fault.detail).splitlines()[-_LINES_SHOWN:]
    )
    if is_a_turn(view) and not entrant.bot.words:
        yield f"  In a test: {view_line(view)}"
