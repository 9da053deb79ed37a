"""What every format has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from msgspec import Struct

from referee._errors import RefereeError
from referee._match.seeds import key_and_seating, salted
from referee._ratings.table import Score
from referee._ratings.tally import Tally
from referee._settings import Settings

Table = tuple[str, ...]


class Unplayable(RefereeError):
    """Settings that cannot be played. `key` is the one to mend."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key


class Fixture(Struct, frozen=True, gc=False):
    """A table's `index`th block, of `games` games a match."""

    table: Table
    index: int
    games: int
    duplicate: bool


class Pairing(Struct, frozen=True):
    """A meeting in a round of a Swiss or a knockout. One name alone is a bye."""

    names: Table
    scores: tuple[float, ...]  # games won, a draw counting a half
    winner: str | None
    remark: str = ""


class Challenge(Struct, frozen=True):
    """How often a gauntlet's challenger finished above the field, and above each rival in it."""

    field: Score
    rivals: dict[str, Score]


class Standings(Struct, frozen=True):
    """A format's own result, best first, and its rounds by title."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str | int | float, ...]]
    rounds: dict[str, list[Pairing]] = {}
    challengers: dict[str, Challenge] = {}

    @property
    def places(self) -> dict[str, int]:
        """Each entrant's place, where the rows start with one."""
        return {str(row[1]): int(row[0]) for row in self.rows if self.columns[0] == "#"}


class Format(ABC):
    """A schedule. It reads results from `tally`, so a resumed run retraces the same path."""

    keys: ClassVar[tuple[str, ...]] = ()  # those of the format-specific keys that it takes
    heads_up_only: ClassVar[bool] = False

    def __init__(self, settings: Settings, tally: Tally) -> None:
        self.settings = settings
        self.tally = tally
        self._per_seat = -(-settings.games // settings.seats)
        self.games_per_table = self._per_seat * settings.seats
        self.blocks_per_table = -(-self._per_seat // settings.games_per_match)

    @classmethod
    def check(cls, settings: Settings) -> None:
        """Raise `Unplayable` for settings that this format cannot play."""
        for key in ("swiss_rounds", "tables"):
            if getattr(settings, key) is not None and key not in cls.keys:
                raise Unplayable(f'"{key}" has no meaning in the {settings.format} format', key)
        if cls.heads_up_only and settings.seats != 2:
            raise Unplayable(f"the {settings.format} format pairs entrants: use 2 seats", "seats")
        if cls.heads_up_only and settings.scoring:
            raise Unplayable(
                f"in the {settings.format} format winners meet stronger rivals, so mean scores "
                'cannot be compared; leave out "scoring", or play a round_robin',
                "scoring",
            )

    @abstractmethod
    def phases(self) -> Iterator[Iterable[Fixture]]:
        """The fixtures. A phase must be in the tally before the next one is asked for."""

    @abstractmethod
    def expected_games(self) -> int:
        """How many games there will be, play-offs aside."""

    def standings(self) -> Standings | None:
        """The result so far, where the format has one beside Elo."""
        return None

    def why_not_grown_from(self, old: Settings) -> str:
        """Why a run of `old` cannot go on with these `games` and entrants; empty if it can."""
        if old.games != self.settings.games or old.names != self.settings.names:
            return "its pairings depend on the games and entrants that it started with"
        return ""

    def key_and_seating(self, table: Table, index: int) -> tuple[bytes, Table]:
        """The key of a table's block, and who sits where in its first match."""
        assert self.settings.seed is not None
        challenger = next((name for name in table if name in self.settings.challengers), None)
        salts = [self.settings.salts[name] for name in table if name in self.settings.salts]
        return key_and_seating(salted(self.settings.seed, salts), table, index, challenger)

    def fixtures(self, table: Table, indexes: Iterable[int], first: int = 0) -> Iterator[Fixture]:
        """Some blocks of a meeting that starts at the table's `first` block."""
        per_match = self.settings.games_per_match
        for index in indexes:
            games = min(per_match, self._per_seat - index * per_match)
            yield Fixture(table, first + index, games, self.settings.duplicate)

    def retrace(self) -> None:
        """Go through the phases that the tally already holds."""
        for phase in self.phases():
            if any(self.tally.block(f.table, f.index) is None for f in phase):
                return
