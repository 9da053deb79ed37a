"""An upload as the league takes it: with its bot, and its place in the config."""

from pathlib import Path

from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._league.intake.sender import Author, Id, Kind, Sender


class Entry(Struct, frozen=True, kw_only=True, eq=False):
    """`serial` and `late` are as in an `Upload`. The last three fields are set by `Intake`."""

    entrant: Entrant
    sender: Sender
    source: str  # how a notice names it
    website: str = ""
    folder: str = ""  # as the config writes it
    export: str = ""  # its path inside that folder, if that holds several
    files: dict[str, str] = {}  # the SHA-256 of each, by its path inside the export
    paths: tuple[Path, ...] = ()  # its files, if only their names say that they are a website's
    unused: dict[str, str] = {}  # why each of some of them is no part of the bot
    idle: tuple[str, ...] = ()  # the names of those that could be a bot themselves
    doubt: str = ""  # why it is held until the organiser says whose it is
    likely: str = ""  # a name that the notice about it can offer
    item: int = 0  # its place in the config's `bots`
    serial: int = 0
    late: bool = False
    commit: str = ""
    private: bool = False  # its name must not be published
    named: bool = False  # by the organiser, who so chose what is published
    from_roster: bool = False
    challenger: bool = False
    arrival: int = 0  # higher for files that the league first saw in a later update
    ruling: int = 0  # its place, from 1, among the uploads that `overrides` names
    chosen_from: tuple[str, ...] = ()  # its own fingerprint, then those of the uploads it replaced

    @property
    def place(self) -> str:
        return "/".join(filter(None, (self.folder, self.export, self.source)))


def named_sender(name: str, kind: Kind = "any", endings: tuple[str, ...] = ()) -> Sender:
    """One who is known by a name alone, which may be an id or a team's."""
    ids = Id.of(kind, name), *(Id.of("github", ending) for ending in endings)
    return Sender((Author(name, ids),), "" if kind == "house" else name)
