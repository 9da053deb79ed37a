"""Every file of the season, which stays on record when its export is replaced."""

from msgspec import Struct

from referee._league.intake.entry import Entry


class FileRecord(Struct, kw_only=True, omit_defaults=True):
    """A row of `intake.csv`. `version` is the first of `entrant`'s that was made from the file."""

    folder: str = ""
    export: str = ""
    file: str
    source: str = ""
    entrant: str = ""
    id: str = ""
    known_by: str = ""
    outcome: str = ""
    version: int = 0
    received: str = ""  # the date of the update that first saw it
    sha256: str = ""
    arrival: int = 0  # rises with each update that brings a new file


class Ledger:
    """Looks up what the league knows of an entry's files, in whichever export they came."""

    def __init__(self, records: list[FileRecord]) -> None:
        self._first = {(record.file, record.sha256): record for record in records}
        self._entrants = {(r.file, r.sha256): r.entrant for r in records if r.entrant}
        self.now = 1 + max((record.arrival for record in records), default=0)

    def first(self, file: str, sha256: str) -> FileRecord | None:
        """A record of this file, which says when it was first seen."""
        return self._first.get((file, sha256))

    def arrival(self, entry: Entry) -> int:
        """When the last of its files arrived."""
        found = (self._first.get(file) for file in entry.files.items())
        return max((record.arrival if record else self.now for record in found), default=0)

    def entrant(self, entry: Entry) -> str:
        """The member that it was last entered for. Empty if any of its files is new."""
        found = {self._entrants.get(file, "") for file in entry.files.items()}
        return found.pop() if len(found) == 1 else ""
