"""One pass over a log, which parses only the few games that a report needs."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, permutations

import msgspec
from msgspec import Struct

from referee._game.records import FaultMove, Game
from referee._ratings.style import Styles
from referee._runs.results import Results

Line = tuple[int, bytes]

_STYLE_GAMES_EACH = 500
_STYLE_GAMES_LEAST, _STYLE_GAMES_MOST = 1000, 10_000
_TABLES = 1200
_FAULTS_EACH = 3  # games for each entrant and kind of fault
_SPARE = 32
_HELD_BYTES = 3_000_000  # for each list of lines: more than a page has room for
GOLDEN = 0.6180339887498949  # steps by this never fall in with the seats, as a stride could


class Seating(Struct):
    players: list[str]
    ranks: list[int]


seating_of = msgspec.json.Decoder(Seating).decode


class FirstFault(Struct, frozen=True):
    """Where a fault is, each counted from 1."""

    game: int
    round: int
    move: int
    note: str


class _Shelf(list[Line]):
    """Lines, up to a size."""

    size = 0

    def keep(self, number: int, line: bytes) -> None:
        if self.size + len(line) <= _HELD_BYTES:
            self.size += len(line)
            self.append((number, line))


class Selection:
    """Styles from `sampled` games, and the lines worth showing.

    `needed` has the first fault of each kind by each entrant, then for each pair of `mapped`
    entrants a win for either side, then a game of each table. `spare` has more faults, then games
    from all through the log. `wins` has the first game in which one entrant finished above another.
    """

    def __init__(self, results: Results, mapped: Sequence[str]) -> None:
        self.styles = Styles()
        self.sampled = 0
        self.first_faults: dict[tuple[str, str], FirstFault] = {}
        self.wins: dict[tuple[str, str], int] = {}
        tally = results.tally
        self._wins_wanted = {
            pair for pair in permutations(mapped, 2) if tally.head_to_head(*pair)[0]
        }
        self._places = {name: place for place, name in enumerate(mapped)}
        self._log = results.logs[0]
        self._faults_wanted = Counter(
            {
                (name, kind): min(times, _FAULTS_EACH)
                for name, kinds in tally.faults.items()
                for kind, times in kinds.items()
            }
        )
        tables = list(tally.tables)
        self._tables_wanted = {tables[place] for place in spread(len(tables), _TABLES)}
        self._firsts, self._repeats, self._tables, self._others = (_Shelf() for _ in range(4))
        self._expected, self._upsets = _Shelf(), _Shelf()
        each = _STYLE_GAMES_EACH * len(tally.games_by_seat) // min(map(len, tables))
        sample = min(max(each, _STYLE_GAMES_LEAST), _STYLE_GAMES_MOST)
        self._scan(tally.games + results.repeats, sample)
        self.needed = [
            *self._firsts,
            *_scattered(self._expected),
            *_scattered(self._upsets),
            *_scattered(self._tables),
        ]
        self.spare = self._repeats + _scattered(self._others)

    def _scan(self, games: int, sample: int) -> None:
        styled, spare = set(spread(games, sample)), set(spread(games, _SPARE))
        lines, read = self._log.lines(), 0
        for place in sorted(styled | spare):
            # Once nothing is sought, the lines between samples are skipped without a look.
            sought = self._faults_wanted or self._wins_wanted or self._tables_wanted
            skipped = 0 if sought else place - read
            for number, line in islice(lines, skipped, place + 1 - read):
                self._search(number, line)
            read = place + 1
            if place in spare:
                self._others.keep(number, line)
            if place in styled:
                with self._log.blaming(number):
                    self.styles.add(self._log.parse(number, line))
                self.sampled += 1
        for number, line in islice(lines, games - read):
            self._search(number, line)

    def _search(self, number: int, line: bytes) -> None:
        if self._faults_wanted and b'"fault"' in line:
            self._take_faults(number, line, self._log.parse(number, line))
        if not (self._wins_wanted or self._tables_wanted):
            return
        seating = seating_of(line.removeprefix(BOM_UTF8))
        shelf = None
        if (table := tuple(sorted(seating.players))) in self._tables_wanted:
            self._tables_wanted.remove(table)
            shelf = self._tables
        for (a, above), (b, below) in permutations(
            zip(seating.players, seating.ranks, strict=True), 2
        ):
            if above < below and (a, b) in self._wins_wanted:
                self._wins_wanted.remove((a, b))
                self.wins[a, b] = number
                # Should room run out, the weaker side's loss is the one that it can learn from.
                if shelf is not self._expected:
                    shelf = self._expected if self._places[a] < self._places[b] else self._upsets
        if shelf is not None:
            shelf.keep(number, line)

    def _take_faults(self, number: int, line: bytes, game: Game) -> None:
        shelf = None
        for place, round in enumerate(game.rounds, 1):
            if not (round.moves and isinstance(fault := round.moves[-1], FaultMove)):
                continue
            if (key := (game.players[fault.seat], fault.kind)) not in self._faults_wanted:
                continue
            self._faults_wanted -= Counter([key])
            if key not in self.first_faults:
                note = dict(round.notes).get(len(round.moves) - 1, "")
                self.first_faults[key] = FirstFault(number, place, len(round.moves), note)
                shelf = self._firsts
            elif shelf is None:
                shelf = self._repeats
        if shelf is not None:
            shelf.keep(number, line)


def spread(size: int, wanted: int) -> Iterator[int]:
    """Up to `wanted` places in `range(size)`, one from each equal stretch of it.

    The offset wanders, since a fixed stride can fall in step with the seats or the tables.
    """
    wanted = min(size, wanted)
    for stretch in range(wanted):
        start, end = stretch * size // wanted, (stretch + 1) * size // wanted
        yield start + int(stretch * GOLDEN % 1 * (end - start))


def _scattered(lines: list[Line]) -> list[Line]:
    """The lines in an order that is still spread through the log when it is cut short."""
    return [lines[i] for i in sorted(range(len(lines)), key=lambda i: i * GOLDEN % 1)]
