"""`referee replay --bot`"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby

import click
from msgspec.structs import replace

from referee._bots.entrant import Isolation
from referee._bots.freeze import as_seated
from referee._cli.interpreter import fix_hash_seed
from referee._cli.options import entrants_from
from referee._cli.output import table
from referee._errors import RefereeError
from referee._game.records import Game
from referee._game.words import position_text
from referee._jobs.stand_in import stand_in
from referee._runs.log import Log
from referee._runs.record import read_record
from referee._runs.search import Search, place_of
from referee._settings import Settings
from referee._text import counted, excerpt, printable
from referee._tournament.entry import lined_up


def show_differences(
    log: Log,
    bot: str,
    only: int | None,
    seat: str | None,
    search: Search,
    limit: int | None,
    install_requirements: bool = False,
    isolation: Isolation | None = None,
) -> None:
    [entrant] = entrants_from([bot])
    names = {name for _, game in log.games() for name in game.players}
    if seat is None:
        # In a league's run, a name ends in its version.
        own = [name for name in names if entrant.name in (name, re.sub(r"@\d+$", "", name))]
        seat = entrant.name if entrant.name in own else own[0] if len(own) == 1 else "0"
    matches = _matches(log, only, seat, search)
    if seat in names:  # even if it is a number, as a student's id may be
        matches = (match for match in matches if seat in match[0][1].players)
    if (first := next(matches, None)) is None:
        raise RefereeError(f'no game was found with a seat "{excerpt(seat)}"')
    game = first[0][1]
    place = place_of(seat, game) or 0
    settings = _terms_of(log, game.players[place])
    isolation, limits = isolation or settings.isolation, settings.limits
    fix_hash_seed(isolation, [as_seated(entrant)])
    asked = differing = 0
    rows: list[list[object]] = []
    private = [str(log.folder.absolute())] if log.folder else []
    install = install_requirements or settings.install_requirements
    seats = len(game.players)
    with lined_up([entrant], game.rules, seats, isolation, limits, private, install) as lineup:
        lineup.require_all()
        for match in chain([first], matches):
            wanted = {n for n, game in match if only in (None, n) and search.finds(game)}
            place = place_of(seat, match[0][1]) or 0
            ready = lineup.job.entrants[entrant.name]
            for d in stand_in(lineup.factory, ready, match, place, log, wanted):
                asked += 1
                if d.logged != d.instead:
                    differing += 1
                    if limit is None or differing <= limit:
                        rows.append(
                            [d.game, d.view.round + 1, position_text(d.view), d.logged, d.instead]
                        )
    if rows:
        click.echo(
            table(["Game", "Round", "Position", "Logged", entrant.name], rows, [2, 3, 4]) + "\n"
        )
    more = f"; --all lists the other {differing - len(rows):,}" if differing > len(rows) else ""
    where = (
        f"seat {seat}, whoever sat there (--entrant NAME picks one)"
        if seat not in names
        else f"the seat of {printable(seat)}"
    )
    click.echo(
        f"In {where}, {printable(entrant.name)} would have moved differently in {differing:,} of "
        f"{counted(asked, 'position')}{more}."
    )


def _terms_of(log: Log, name: str) -> Settings:
    """The run's settings as they held for this entrant, so that an appeal lets no bot out."""
    if not log.folder:
        return Settings(entrants=())
    record = read_record(log.folder)
    settings = record.settings
    for bot in record.bots:
        if bot.name == name:
            isolation = "sandbox" if bot.isolation == "sandbox" else settings.isolation
            return replace(settings, isolation=isolation, limits=bot.limits or settings.limits)
    return settings


def _matches(
    log: Log, only: int | None, seat: str, search: Search
) -> Iterator[list[tuple[int, Game]]]:
    """The matches that hold a wanted game, whole, so that the bot can learn as it goes."""
    for match in _whole_matches(log):
        wanted = any(only in (None, number) and search.finds(game) for number, game in match)
        if wanted and place_of(seat, match[0][1]) is not None:
            yield match
            if only:
                return


def _whole_matches(log: Log) -> Iterator[list[tuple[int, Game]]]:
    """In a run whose `games` was raised, a match can lie in several stretches of the log."""

    def stretches() -> Iterator[tuple[object, Iterator[tuple[int, Game]]]]:
        return groupby(log.games(), lambda item: (item[1].block, item[1].players, item[1].rules))

    # A lone log may be several runs laid end to end, whose block numbers repeat.
    to_come = Counter(key for key, _ in stretches()) if log.folder else Counter()
    begun: dict[object, list[tuple[int, Game]]] = {}
    for key, games in stretches():
        begun.setdefault(key, []).extend(games)
        to_come[key] -= 1
        if to_come[key] <= 0:
            yield begun.pop(key)
