"""`league.json`: all that a league remembers. It is replaced whole, so a kill loses no step."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from referee._bots.fault import Cause
from referee._errors import RefereeError
from referee._formats.format import Table
from referee._league.intake.ledger import FileRecord
from referee._league.intake.matcher import KnownAuthor
from referee._league.intake.sender import Sender
from referee._migrate.league import FORMAT, migrate_league
from referee._output import write_state
from referee._text import excerpt, printable

STATE = "league.json"


class Version(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Code that has started. `bot` is its frozen copy, from the league's folder."""

    number: int
    digest: str
    date: str
    bot: str
    commit: str = ""
    late: bool = False
    serial: int = 0  # as its `Entry` had it
    chosen_from: tuple[str, ...] = ()  # likewise
    disowned: bool = False  # `overrides` has given its upload to someone else
    code: dict[str, str] = {}  # each source file's hash, with names and comments taken out
    shape: str = ""  # one hash of them all, with constants taken out too
    house: str = ""  # how it has a house bot in it, if it does
    moves: str = ""  # a hash of its answers in the common positions


class Failure(Struct, frozen=True):
    """Why some code cannot play, and since when."""

    digest: str
    message: str
    detail: str = ""
    date: str = ""
    cause: Cause = Cause.CRASH


class Member(Struct, kw_only=True, omit_defaults=True):
    """An entrant over the whole season. `senders` have handed it in; `stem` names its files.

    `refused` is about their latest upload, and `stalled` about a version that used to start.
    """

    name: str
    stem: str
    senders: list[Sender]
    team: str = ""  # the key of the team that it stands for, if it does
    ids: list[str] = []  # of the people in the roster whom it stood for at the last update
    submitted: bool = False
    real_name: bool = False  # the name came from an export or a roster, and is never public
    challenger: bool = False
    retired: bool = False  # its authors have all moved to other entrants
    versions: list[Version] = []
    pinned: int = 0  # the number of the version that plays in place of the last
    refused: Failure | None = None
    stalled: Failure | None = None

    @property
    def current(self) -> Version:
        """The version that plays and is graded."""
        own = (version for version in reversed(self.versions) if not version.disowned)
        return self.versions[self.pinned - 1] if self.pinned else next(own, self.versions[-1])

    @property
    def is_void(self) -> bool:
        """Whether it has versions, but all were made from other people's uploads."""
        return bool(self.versions) and not self.pinned and self.current.disowned

    @property
    def label(self) -> str:
        """What the current version is called in a run."""
        return f"{self.name}@{self.current.number}"


class PendingRun(Struct, frozen=True):
    """A run that has been decided on, and is not yet counted."""

    number: int
    seed: str  # hexadecimal, since it is too long for most JSON readers
    games: int
    tables: list[Table]
    challengers: tuple[str, ...]

    @property
    def labels(self) -> list[str]:
        return sorted({label for table in self.tables for label in table})


class Update(Struct, frozen=True):
    """The versions that were current after an update, and the runs that hold their tables."""

    date: str
    labels: list[str]
    runs: list[int]


class Place(Struct, frozen=True, array_like=True):
    """An entrant's standing after one update.

    `score` is mean points under `scoring`, or else a challenger's share against the field.
    """

    rank: int
    version: int
    elo: float
    low: float
    high: float
    games: int
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None


class Ranking(Struct, frozen=True):
    """The standings after an update. `tables` is a hash of the tables that they rest on."""

    date: str
    tables: str
    places: dict[str, Place]


class League(Struct, kw_only=True):
    """What a league keeps between updates.

    `history` is worked out from `updates`, and again whenever `history_basis` changes.
    `is_unfinished` is set while `ratings.json` may differ from the last update: from the time that
    an update is added, or a server starts, until the results have been written for good.
    """

    format: int = FORMAT
    salt: str
    terms: dict[str, Any]
    config: str = ""  # the path of the config that it belongs to, from its folder
    members: dict[str, Member] = {}
    accounts: list[KnownAuthor] = []
    files: list[FileRecord] = []
    last_run: int = 0
    live_runs: list[int] = []
    pending: list[PendingRun] = []
    updates: list[Update] = []
    history: list[Ranking] = []
    history_basis: str = ""
    is_unfinished: bool = False
    copy_leads: list[str] = []  # the strong ones in `copies.txt`, for the notices
    baselines: dict[str, str] = {}  # the `moves` of the starter and the house bots

    @property
    def playing(self) -> list[Member]:
        """The members who have a version and have not retired, withdrawn or not."""
        return [
            member for member in self.members.values() if member.versions and not member.retired
        ]

    def counts(self, table: Table) -> bool:
        """Whether a table's games count. In a gauntlet they do not once a bot has changed sides."""
        challengers = (self.members[split_label(label)[0]].challenger for label in table)
        return self.terms["format"] != "gauntlet" or sum(challengers) == 1


def split_label(label: str) -> tuple[str, int]:
    name, _, number = label.rpartition("@")
    return name, int(number)


def run_folder(folder: Path, number: int) -> Path:
    return folder / "runs" / f"{number:04}"


def read_league(folder: Path) -> League:
    path = folder / STATE
    try:
        saved = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        league = msgspec.convert(migrate_league(saved, folder), League)
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        msgspec.DecodeError,
    ) as error:
        raise RefereeError(
            f"{printable(str(path))}: cannot read the league: {excerpt(str(error), 200)}"
        ) from None
    return league


def save_league(league: League, folder: Path) -> None:
    write_state(folder / STATE, msgspec.json.encode(league) + b"\n")
