"""Cutting a league's missing games into runs of a few seconds, for standings that are watched.

A run counts only once it is whole, so its tables should all be about as quick as each other.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from referee._formats.format import Table
from referee._league.state import run_folder
from referee._league.tables import PlayedTable, PlayedTables
from referee._match.seeds import shuffled
from referee._runs.diagnostics import Diagnostics
from referee._settings import Settings

# All in seconds.
_RUN = 2.5  # the length to aim for
_FIRST_RUN = 1.0
SLOW_BLOCK = 20.0  # a bot that needs longer than this for one block is slow
_START = 0.15  # getting an entrant ready, apart from any build
_GAME = 0.003  # the referee's own work


class Pace(Struct, frozen=True):
    """The seconds that a version adds to each `game`, and that its `build` adds to each run."""

    game: float = 0.0
    build: float = 0.0


class SmallRun(Struct, frozen=True):
    tables: list[Table]
    games: int  # at each table


def seconds_a_game(folder: Path, archive: PlayedTables, run: int) -> dict[str, float]:
    """How long each version of a finished run thought, by label."""
    thinking = Diagnostics(run_folder(folder, run)).thinking
    games = games_by_label(archive.tables([run], thinking))
    return {
        label: max(own.seconds, own.cpu_on_turn) / games[label]
        for label, own in thinking.items()
        if games[label]
    }


def games_by_label(played: Iterable[PlayedTable]) -> Counter[str]:
    games: Counter[str] = Counter()
    for table in played:
        games.update(dict.fromkeys(table.labels, table.games))
    return games


class RunCutter:
    """Chooses among the `missing` games of tables.

    The entrants of `settings` are the current versions. One with no pace has yet to be timed.
    """

    def __init__(self, settings: Settings, paces: Mapping[str, Pace]) -> None:
        self._paces, self._seats = paces, settings.seats
        self._trusted = {entrant.name for entrant in settings.entrants if not entrant.bot.submitted}
        self._block = settings.seats * settings.games_per_match

    def is_slow(self, label: str) -> bool:
        pace = self._paces.get(label, Pace())
        return pace.build + self._block * pace.game > SLOW_BLOCK

    def seconds(self, tables: Sequence[Table], games: int) -> float:
        """About how long a run will take."""
        paces = {label: self._paces.get(label, Pace()) for table in tables for label in table}
        each = sum(_GAME + sum(paces[label].game for label in table) for table in tables)
        return games * each + sum(_START + pace.build for pace in paces.values())

    def first_run(
        self, label: str, missing: Mapping[Table, int], games: Mapping[str, int]
    ) -> SmallRun | None:
        """The least that puts a version on the board, or times it. `games` are those played.

        It meets the organiser's own bots if it can, since a submission might stall the run.
        """

        def order(table: Table) -> tuple[int, int, int, float]:
            rivals = {*table} - {label}
            untimed, unrated = rivals - self._paces.keys(), [r for r in rivals if not games.get(r)]
            # To the second, so that the draw decides among the quick ones.
            seconds = round(self.seconds([table], self._block))
            return len(untimed), len(rivals - self._trusted), len(unrated), seconds

        if not (tables := sorted(self._tables_of(label, missing), key=order)):
            return None
        if self.seconds(tables[:1], self._block) - self.seconds(tables[:1], 0) > 4 * _FIRST_RUN:
            return SmallRun(tables[:1], self._seats)
        each = min(self._block, missing[tables[0]])
        safe = [t for t in tables[1:] if {*t} - {label} <= self._trusted and missing[t] >= each]
        return SmallRun(self._as_many_as_fit([tables[0], *safe], each, _FIRST_RUN), each)

    def next_run(self, label: str, missing: Mapping[Table, int], wide: bool) -> SmallRun | None:
        """A run for this version, at its emptiest tables. A `wide` one meets more rivals."""
        own = [table for table in self._tables_of(label, missing) if self._is_timed(table)]
        if not own:
            return None
        own.sort(key=lambda table: -missing[table])
        length = max(_RUN, 3 * self.seconds(own[:1], 0))  # so that builds are a small part
        block = self.seconds(own[:1], self._block) - self.seconds(own[:1], 0)
        blocks = max(1, int(length / 2 / block))
        each = min(missing[own[0]], self._block * (min(blocks, 2) if wide else blocks))
        tables = self._as_many_as_fit([t for t in own if missing[t] >= each], each, length)
        # Its rivals have been started anyway, so their tables with each other come cheap.
        seated = {other for table in tables for other in table} - {label}
        among = [t for t, lacking in missing.items() if lacking >= each and seated.issuperset(t)]
        return SmallRun(self._as_many_as_fit(tables + among, each, 1.5 * length), each)

    def _tables_of(self, label: str, missing: Mapping[Table, int]) -> list[Table]:
        return shuffled([table for table in missing if label in table], "small run", label)

    def _is_timed(self, table: Table) -> bool:
        return all(label in self._paces for label in table)

    def _as_many_as_fit(self, tables: list[Table], games: int, seconds: float) -> list[Table]:
        """The first table, and each later one that there is time for."""
        chosen = tables[:1]
        for table in tables[1:]:
            if self.seconds([*chosen, table], games) <= seconds:
                chosen.append(table)
        return chosen
