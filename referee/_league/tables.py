"""`tables.json`: all that the league needs from a run, so that no update reads an old log."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._formats.format import Table
from referee._game.records import Game, faults_of
from referee._league.state import run_folder
from referee._match.block import FaultReport
from referee._output import write_state
from referee._ratings.style import Styles
from referee._ratings.tally import Tally
from referee._runs.diagnostics import Diagnostics
from referee._runs.log import MAX_LINE, Log
from referee._runs.record import read_record
from referee._web.selection import GOLDEN

STYLE = ("bids", "bluffs", "calls", "calls_right", "lost_bidding", "lost_calling", "lost_otherwise")
_STYLE_GAMES_EACH = 300  # of an entrant who meets the whole field
_STYLE_GAMES = 8000  # of a whole run, since a game takes as long to study as to play
_REPORTS_EACH = 5  # at one table

# Each outcome of a block: the seating as places in its table's `labels`, the ranks, and how often.
Outcomes = tuple[tuple[tuple[int, ...], tuple[int, ...], int], ...]


class Bookmark(Struct, frozen=True, array_like=True, gc=False):
    """Where a game is: its run, its number in that log, and the byte at which its line starts."""

    run: int
    game: int
    offset: int


class PlayedTable(Struct, omit_defaults=True):
    """One table of one run. Everything is by label."""

    labels: Table
    games: int = 0
    blocks: list[Outcomes] = []
    faults: dict[str, dict[str, int]] = {}
    reports: list[tuple[Bookmark, FaultReport]] = []  # the first of each message
    styles: dict[str, list[int]] = {}  # the counts in STYLE, if any of its games was sampled
    won: dict[str, Bookmark] = {}
    lost: dict[str, Bookmark] = {}


class PlayedTables:
    """The league's runs, each read at most once."""

    def __init__(self, folder: Path, counts: Callable[[Table], bool]) -> None:
        self._folder, self._counts = folder, counts
        self._runs: dict[int, list[PlayedTable]] = {}

    def tables(self, runs: Iterable[int], labels: Iterable[str]) -> list[PlayedTable]:
        """The tables of these runs that count, and at which only these versions sat."""
        among = set(labels)
        played = (table for run in runs for table in self._run(run))
        return [t for t in played if among.issuperset(t.labels) and self._counts(t.labels)]

    def game(self, mark: Bookmark) -> Game:
        log = Log(run_folder(self._folder, mark.run))
        with log.opened() as file:
            file.seek(mark.offset)
            return log.parse(mark.game, file.readline(MAX_LINE))

    def summarise(self, run: int, games: int) -> list[PlayedTable]:
        """Read a finished run, of `games` games a table, and write its `tables.json`."""
        folder = run_folder(self._folder, run)
        self._runs[run] = _summary(folder, run, games)
        write_state(folder / "tables.json", msgspec.json.encode(self._runs[run]))
        return self._runs[run]

    def _run(self, run: int) -> list[PlayedTable]:
        if run not in self._runs:
            path = run_folder(self._folder, run) / "tables.json"
            try:
                self._runs[run] = msgspec.json.decode(path.read_bytes(), type=list[PlayedTable])
            except (OSError, msgspec.DecodeError):
                self.summarise(run, read_record(path.parent).settings.games)
        return self._runs[run]


def tally_of(tables: Iterable[PlayedTable], names: Mapping[str, str]) -> Tally:
    """The tables' results, with each label replaced by its entry in `names`."""
    tally = Tally()
    for table in tables:
        seated = [names[label] for label in table.labels]
        for block in table.blocks:
            outcomes = {(tuple(seated[i] for i in order), ranks): n for order, ranks, n in block}
            tally.add(tally.next_block, outcomes)
        for label, kinds in table.faults.items():
            tally.faults[names[label]].update(kinds)
    return tally


def _summary(folder: Path, run: int, games: int) -> list[PlayedTable]:
    log = Log(folder)
    reports: dict[int, list[FaultReport]] = {}
    for report in Diagnostics(folder).faults:
        reports.setdefault(report.game, []).append(report)
    record = read_record(folder)
    names = {bot.name: bot.name for bot in record.bots}
    sat = Counter(label for table in record.settings.listed_tables for label in table)
    each = min(_STYLE_GAMES_EACH, 2 * _STYLE_GAMES / len(names))
    at_a_table = each / (len(names) - 1)
    # One who sits at few of this run's tables, as in a gauntlet, needs more from each.
    styled = {x: max(at_a_table, min(4, each / max(1, sat[x]))) / games for x in names}
    tables: dict[Table, PlayedTable] = {}
    # A large field has few kinds of block and many of each, so they and the labels are shared.
    alike: dict[Outcomes, Outcomes] = {}
    for _, block in groupby(_marked(log, run), lambda pair: pair[0].block):
        outcomes: Counter[tuple[tuple[int, ...], tuple[int, ...]]] = Counter()
        for game, mark in block:
            players = tuple(names[label] for label in game.players)
            if not (table := tables.get(labels := tuple(sorted(players)))):
                table = tables[labels] = PlayedTable(labels)
            if mark.game * GOLDEN % 1 < max(map(styled.__getitem__, labels)):
                with log.blaming(mark.game):
                    _note_style(table, game)
            outcomes[tuple(map(labels.index, players)), game.ranks] += 1
            _note_game(table, replace(game, players=players), mark, reports.get(mark.game, ()))
        counted = tuple((*outcome, times) for outcome, times in outcomes.items())
        tables[labels].blocks.append(alike.setdefault(counted, counted))
    return list(tables.values())


def _marked(log: Log, run: int) -> Iterator[tuple[Game, Bookmark]]:
    offset = 0
    for number, line in log.lines():
        yield log.parse(number, line), Bookmark(run, number, offset)
        offset += len(line)


def _note_style(table: PlayedTable, game: Game) -> None:
    (styles := Styles()).add(game)
    for label, style in styles.items():
        before = table.styles.get(label, [0] * len(STYLE))
        table.styles[label] = [
            n + getattr(style, key) for n, key in zip(before, STYLE, strict=True)
        ]


def _note_game(
    table: PlayedTable, game: Game, mark: Bookmark, reports: Iterable[FaultReport]
) -> None:
    table.games += 1
    for label, rank in zip(game.players, game.ranks, strict=True):
        (table.won if rank == 1 else table.lost).setdefault(label, mark)
    for fault in faults_of(game):
        kinds = table.faults.setdefault(game.players[fault.seat], {})
        kinds[fault.kind] = kinds.get(fault.kind, 0) + 1
    for report in reports:
        told = [r.message for _, r in table.reports if r.entrant == report.entrant]
        if len(told) < _REPORTS_EACH and report.message not in told:
            table.reports.append((mark, report))
