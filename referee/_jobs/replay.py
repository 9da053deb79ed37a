"""Finding games in a log."""

from collections.abc import Iterator

from referee._errors import RefereeError, suggest
from referee._game.records import Game, faults_of
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._game.state import ACT
from referee._jobs.view_line import view_line
from referee._runs.log import Log
from referee._runs.matches import place_in_match
from referee._runs.record import read_record
from referee._runs.search import Search, place_of
from referee._runs.shell import command_line
from referee._text import counted, excerpt, table

LISTED = 20  # games that are listed or judged, unless all are asked for


def seat_in(log: Log, number: int, game: Game, seat: str) -> int:
    """The seat that a name or a number means in one game."""
    if (place := place_of(seat, game)) is None:
        raise log.error(number, f'no seat "{excerpt(seat)}"{suggest(seat, game.players)}')
    return place


def games_with(log: Log, *seats: str | None) -> Iterator[tuple[int, Game]]:
    """The games that have each of these seats. A seat that no game has is an error."""
    wanted = [seat for seat in seats if seat is not None]
    names: set[str] = set()
    most = 0
    for number, game in log.games():
        names.update(game.players)
        most = max(most, len(game.players))
        if all(place_of(seat, game) is not None for seat in wanted):
            yield number, game
    for seat in wanted:
        if seat not in names and seat not in map(str, range(most)):
            raise _absent(log, seat, names)


def view_lines(log: Log, number: int, seat: str) -> Iterator[str]:
    """A `make_view` call for each time that the seat had to bid or call, with what it answered."""
    game = log.game(number)
    place = seat_in(log, number, game, seat)
    with log.blaming(number):
        for state, move in positions(game, place_in_match(log, number)):
            if state.prompt == ACT and move and move.seat == place:
                played = f"{move.kind} fault" if move.kind else move.bid or move.type
                line = view_line(state.view(place, Rng()))
                yield f"{line}  # round {state.round + 1}: {played}"


def listing(log: Log, search: Search, everything: bool) -> str:
    """A table of the games that `search` finds."""
    rows, found = [], 0
    for number, game in games_with(log, search.entrant):
        found += (match := search.finds(game))
        if match and (everything or found <= LISTED):
            winners = [name for seat, name in enumerate(game.players) if game.ranks[seat] == 1]
            faults = dict.fromkeys(f"{game.players[f.seat]}: {f.kind}" for f in faults_of(game))
            columns = (game.players, winners, faults)
            rows.append([str(number), *map(", ".join, columns), len(game.rounds)])
    if not rows:
        return "No games found."
    more = f"; --all lists the other {found - len(rows):,}" if found > len(rows) else ""
    return (
        f"{table(['Game', 'Players', 'Winner', 'Faults', 'Rounds'], rows, left=[1, 2, 3])}\n\n"
        f"{counted(found, 'game')} found{more}.\n"
        f"Replay one: {command_line('replay', log.given, '--game', rows[0][0])}"
    )


def _absent(log: Log, name: str, names: set[str]) -> RefereeError:
    left_out = read_record(log.folder).left_out if log.folder else []
    reasons = [f"; it was left out: {each.reason}" for each in left_out if each.name == name]
    near = "".join(reasons) or suggest(name, sorted(names))
    return RefereeError(f'"{excerpt(name)}" played in none of these games{near}')
