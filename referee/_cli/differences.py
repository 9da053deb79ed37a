"""`referee replay --bot`"""

import click

from referee._bots.entrant import Isolation
from referee._cli.interpreter import fix_hash_seed
from referee._config.entrants import entrants_for
from referee._game.words import position_text
from referee._jobs.differences import appeal_for
from referee._runs.log import Log
from referee._runs.search import Search
from referee._text import counted, printable, table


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
    asked, differing, shown = appeal.differences(entrant, limit)
    rows = [[d.game, d.view.round + 1, position_text(d.view), d.logged, d.instead] for d in shown]
    seat = appeal.seat
    if rows:
        click.echo(
            table(["Game", "Round", "Position", "Logged", entrant.name], rows, [2, 3, 4]) + "\n"
        )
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
