"""`replay --bot`: where a bot would have moved differently from a logged seat."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby

from msgspec import Struct
from msgspec.structs import replace

from referee._arena import Terms, open_arena
from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Cause
from referee._errors import RefereeError
from referee._game.records import Game
from referee._jobs.stand_in import Decision, Faulted, stand_in
from referee._match.verify import verify
from referee._runs.log import Log
from referee._runs.record import read_record
from referee._runs.search import Search, place_of
from referee._text import excerpt


class Differences(Struct):
    """The positions that a bot was `asked`, how many it `differed` in, and the `first` of those.

    `faults` has its first fault of each cause, at each line of its code.
    """

    asked: int = 0
    differed: int = 0
    first: list[Decision] = []
    faults: dict[tuple[Cause, str], Faulted] = {}

    def add_fault(self, faulted: Faulted) -> None:
        fault = faulted.fault
        # Once a bot has been given up on, its fault is charged again with no place.
        if fault.place or not any(cause is fault.cause for cause, _ in self.faults):
            self.faults.setdefault((fault.cause, fault.place), faulted)


class Appeal(Struct, frozen=True):
    """The matches to go through, in `seat`, which is a name if `by_name` and else a number."""

    log: Log
    seat: str
    by_name: bool
    terms: Terms
    isolation: Isolation | None  # as the user gave it, in place of the run's
    matches: Iterator[tuple[list[tuple[int, Game]], set[int]]]  # each with the games that count

    def differences(self, entrant: Entrant, limit: int | None) -> Differences:
        """Where the bot differs from the log. At most `limit` of those decisions are kept."""
        found = Differences()
        for decision in self._decisions(entrant, found):
            found.asked += 1
            if decision.logged != decision.instead:
                found.differed += 1
                if limit is None or found.differed <= limit:
                    found.first.append(decision)
        return found

    def _decisions(self, entrant: Entrant, found: Differences) -> Iterator[Decision]:
        private = [str(self.log.folder.absolute())] if self.log.folder else []
        # The run may have trusted its own submissions, but not this one.
        terms = (
            replace(self.terms, isolation=self.isolation) if entrant.bot.submitted else self.terms
        )
        with open_arena([entrant], terms, private) as arena:
            arena.require_all()
            for match, wanted in self.matches:
                for number, game in match:
                    with self.log.blaming(number):
                        verify(game)
                place = place_of(self.seat, match[0][1]) or 0
                yield from stand_in(arena, entrant.name, match, place, wanted, found.add_fault)


def appeal_for(
    log: Log,
    bot: str,
    only: int | None,
    seat: str | None,
    search: Search,
    install_requirements: bool,
    isolation: Isolation | None,
) -> Appeal:
    """Without a `seat`, it is that of the entrant named `bot`."""
    names = {name for _, game in log.games() for name in game.players}
    if seat is None:
        # In a league's run, a name ends in its version.
        own = [name for name in names if bot in (name, re.sub(r"@\d+$", "", name))]
        seat = bot if bot in own else own[0] if len(own) == 1 else "0"
    matches = _matches(log, only, seat, search)
    if seat in names:  # even if it is a number, as a student's id may be
        matches = (match for match in matches if seat in match[0][1].players)
    if (first := next(matches, None)) is None:
        raise RefereeError(f'no game was found with a seat "{excerpt(seat)}"')
    game = first[0][1]
    terms = _terms_of(log, game.players[place_of(seat, game) or 0])
    install = install_requirements or terms.install_requirements
    terms = Terms(
        game.rules, len(game.players), isolation or terms.isolation, terms.limits, install
    )
    wanted = (
        (match, {n for n, game in match if only in (None, n) and search.finds(game)})
        for match in chain([first], matches)
    )
    return Appeal(log, seat, seat in names, terms, isolation, wanted)


def _terms_of(log: Log, name: str) -> Terms:
    """The run's terms as they held for this entrant, so that an appeal lets no bot out."""
    if not log.folder:
        return Terms()
    record = read_record(log.folder)
    terms = record.settings.terms
    for bot in record.bots:
        if bot.name == name:
            isolation = "sandbox" if bot.isolation == "sandbox" else terms.isolation
            return replace(terms, isolation=isolation, limits=bot.limits or terms.limits)
    return terms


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
