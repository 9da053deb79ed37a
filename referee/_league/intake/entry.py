"""An upload as the league takes it: with its bot, and its place in the config."""

from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._league.intake.sender import Author, Id, Kind, Sender


class Entry(Struct, frozen=True, kw_only=True, eq=False):
    """`serial`, `late` and `sender` are as in an `Upload`. `clues` all tend to rise with time.

    `chosen_from` has the fingerprint of the latest of several entries, then those of the others.
    """

    entrant: Entrant
    sender: Sender
    source: str  # how a notice names it
    website: str = ""
    folder: str = ""  # as the config writes it
    export: str = ""  # its path inside that folder, if that holds several
    files: tuple[str, ...] = ()  # their paths inside the export
    unused: dict[str, str] = {}  # why each of some of them is no part of the bot
    idle: tuple[str, ...] = ()  # the names of those that could be a bot themselves
    item: int = 0
    serial: int = 0
    clues: dict[str, tuple[float, ...]] = {}
    late: bool = False
    commit: str = ""
    private: bool = False  # its name must not be published
    named: bool = False  # by the organiser, who so chose what is published
    from_roster: bool = False
    challenger: bool = False
    chosen_from: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return "/".join(filter(None, (self.folder, self.export, self.source)))


class Unentered(Struct, frozen=True):
    """A file of an export that is part of no entry."""

    folder: str
    export: str
    file: str
    outcome: str


def named_sender(name: str, kind: Kind = "any", endings: tuple[str, ...] = ()) -> Sender:
    """One who is known by a name alone, which may be an id or a team's."""
    ids = Id.of(kind, name), *(Id.of("github", ending) for ending in endings)
    return Sender((Author(name, ids),), "" if kind == "house" else name)
