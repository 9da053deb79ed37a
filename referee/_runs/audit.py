"""Checking a run's log against its record: the schedule, the seating and the deals."""

from collections.abc import Iterator

from msgspec import Struct

from referee._formats import FORMATS
from referee._formats.format import Fixture, Table
from referee._game.records import Game, faults_of
from referee._game.replay import Disagreement, opening
from referee._game.rules import first_opener
from referee._match.seeds import Deal
from referee._ratings.tally import Tally
from referee._runs.record import RunRecord
from referee._text import counted, printable


class _OpenBlock(Struct):
    """A block that still lacks games. `played` counts them for each rotation of the seats."""

    fixture: Fixture
    number: int
    key: bytes
    seating: Table
    played: list[int]
    rotation: int = 0  # of its latest game

    def due(self) -> list[int]:
        """The rotations that may come next.

        Matches are logged in order of rotation. If `games` was raised, each is later carried on.
        """
        now, most = self.rotation, self.fixture.games
        if now and self.played[now] < self.played[0]:
            return [now]
        if now:
            return [(now + 1) % len(self.played)]
        return [0] * (self.played[0] < most) + [1] * (self.played[0] > self.played[1])


class Audit:
    """Is shown each game in the log's order, and counts them in `tally`."""

    def __init__(self, record: RunRecord) -> None:
        self._settings = record.settings
        self._names = set(self._settings.names)
        self.tally = Tally()
        self._schedule = FORMATS[self._settings.format](self._settings, self.tally)
        self._phases = self._schedule.phases()
        self._coming: Iterator[Fixture] = iter(())
        # Fixtures that were passed over: an entrant who joined late plays after all the others.
        self._waiting: dict[tuple[Table, int], Fixture] = {}
        self._open: dict[Table, _OpenBlock] = {}

    def check(self, game: Game) -> None:
        """Raise `Disagreement` unless this is a game that was due."""
        if game.rules != self._settings.rules:
            raise Disagreement("its rules are not those of run.json")
        if strangers := sorted(set(game.players) - self._names):
            raise Disagreement(f"run.json has no entrant {printable(strangers[0])}")
        table = tuple(sorted(game.players))
        block = self._open.get(table) or self._begin(table)
        if game.block != block.number:
            raise Disagreement(
                f"it is in block {game.block}, but block {block.number} is due: "
                "a game has been changed, moved or taken out"
            )
        seatings = {block.seating[r:] + block.seating[:r]: r for r in block.due()}
        if (rotation := seatings.get(game.players)) is None:
            due = " or ".join(printable(", ".join(seating)) for seating in seatings)
            raise Disagreement(
                f"it seats {printable(', '.join(game.players))}, but the schedule seats {due} "
                "here: a game has been changed, moved or taken out"
            )
        seats, place = len(table), block.played[rotation]
        dealt = 0 if block.fixture.duplicate else rotation
        if game.deal != Deal.of_block(block.key, place, dealt, game.rules, seats).name:
            raise Disagreement(
                "this is not the deal that the run's seed gives here: "
                "a game has been changed, moved or taken out"
            )
        if (opener := opening(game).opener) != (first := first_opener(game.rules, seats, place)):
            raise Disagreement(f"seat {opener} opens, but this game of the match is seat {first}'s")
        block.rotation = rotation
        block.played[rotation] += 1
        if block.played[-1] == block.fixture.games:
            del self._open[table]
        self.tally.add(game.block, {(game.players, game.ranks): 1})
        for fault in faults_of(game):
            self.tally.faults[game.players[fault.seat]][fault.kind] += 1

    def missing(self) -> str:
        """The first gap between the schedule and the games checked; empty if there is none."""
        for block in self._open.values():
            return _lacks(block.fixture, sum(block.played))
        fixture = next(iter(self._waiting.values()), None) or self._next_fixture()
        return _lacks(fixture, 0) if fixture else ""

    def _begin(self, table: Table) -> _OpenBlock:
        """Open the table's next block."""
        wanted = table, len(self.tally.tables[table].blocks) if table in self.tally.tables else 0
        while wanted not in self._waiting:
            if (fixture := self._next_fixture()) is None:
                names = printable(" and ".join(table))
                raise Disagreement(f"the schedule has no game of {names} here")
            self._waiting[tuple(sorted(fixture.table)), fixture.index] = fixture
        fixture = self._waiting.pop(wanted)
        key, seating = self._schedule.key_and_seating(fixture.table, fixture.index)
        block = _OpenBlock(fixture, self.tally.next_block, key, seating, [0] * len(table))
        self._open[table] = block
        return block

    def _next_fixture(self) -> Fixture | None:
        """The next one in the schedule. A phase begins only once the one before it is whole."""
        while (fixture := next(self._coming, None)) is None:
            if self._waiting or self._open or (phase := next(self._phases, None)) is None:
                return None
            self._coming = iter(phase)
        return fixture


def _lacks(fixture: Fixture, games: int) -> str:
    short = counted(fixture.games * len(fixture.table) - games, "game")
    return f"a block of {printable(' and '.join(fixture.table))} lacks {short}"
