"""Checking a run's log against its record: the games that its seed deals, and all of them."""

from collections import Counter

from msgspec import Struct

from referee._formats import FORMATS
from referee._game.records import Game
from referee._game.replay import Disagreement, opening
from referee._game.rules import first_opener
from referee._match.seeds import Deal
from referee._ratings.tally import Tally
from referee._runs.record import RunRecord
from referee._text import counted, printable


class _Latest(Struct):
    """A table's latest block, and how many games each seating has had in it."""

    number: int
    index: int
    key: bytes
    played: Counter[tuple[str, ...]]


class Audit:
    """Is shown each game in the log's order."""

    def __init__(self, record: RunRecord) -> None:
        self._settings = record.settings
        self._tally = Tally()
        self._schedule = FORMATS[self._settings.format](self._settings, self._tally)
        self._latest: dict[tuple[str, ...], _Latest] = {}

    def check(self, game: Game) -> None:
        """Raise `Disagreement` unless this is the game that was due."""
        if game.rules != self._settings.rules:
            raise Disagreement("its rules are not those of run.json")
        table = tuple(sorted(game.players))
        block = self._latest.get(table)
        if block is None or block.number != game.block:
            index = block.index + 1 if block else 0
            key, _ = self._schedule.key_and_seating(table, index)
            block = self._latest[table] = _Latest(game.block, index, key, Counter())
        seats, place = len(table), block.played[game.players]
        deals = (Deal.of_block(block.key, place, r, game.rules, seats).name for r in range(seats))
        if not any(deal == game.deal for deal in deals):
            raise Disagreement(
                "this is not the deal that the run's seed gives here: "
                "a game has been changed, moved or taken out"
            )
        if (opener := opening(game).opener) != (due := first_opener(game.rules, seats, place)):
            raise Disagreement(f"seat {opener} opens, but this game of the match is seat {due}'s")
        block.played[game.players] += 1
        self._tally.add(game.block, {(game.players, game.ranks): 1})

    def missing(self) -> str:
        """The first gap between the schedule and the games checked; empty if there is none."""
        for fixture in (fixture for phase in self._schedule.phases() for fixture in phase):
            _, games = self._tally.block(fixture.table, fixture.index) or (0, 0)
            if (short := fixture.games * len(fixture.table) - games) > 0:
                names = printable(" and ".join(fixture.table))
                return f"a block of {names} lacks {counted(short, 'game')}"
        return ""
