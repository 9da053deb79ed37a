"""`intake.csv`: whose each file of the season is, how that was known, and what became of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from referee._league.directory import Directory
from referee._league.gathering import GatheredConfig
from referee._league.intake.entry import Entry
from referee._league.intake.latest import newest
from referee._league.intake.ledger import FileRecord, Ledger
from referee._league.intake.roster import Person
from referee._league.members import Intake
from referee._league.sheets import write_csv
from referee._league.state import League, Member

INTAKE = "intake.csv"
_COLUMNS = (
    *("folder", "export", "file", "source", "entrant", "id", "known_by", "outcome"),
    *("version", "received", "sha256"),
)
_PLAYS = "plays as version"


def mark_disowned(league: League, intake: Intake) -> None:
    """Mark each version that was made from a file which `overrides` now gives to someone else."""
    entries = ((name, entry) for name, own in intake.entries.items() for entry in own)
    ruled = {file: name for name, entry in entries if entry.ruling for file in entry.files.items()}
    marks = {
        (record.entrant, record.version): True
        for record in league.files
        if record.version and ruled.get((record.file, record.sha256)) not in (None, record.entrant)
    }
    for name, member in league.members.items():
        if name in intake.latest and not member.refused:  # its own upload is its last version
            marks[name, len(member.versions)] = False
        member.versions = [
            replace(version, disowned=marks.get((name, version.number), version.disowned))
            for version in member.versions
        ]


def record_files(
    league: League, config: GatheredConfig, intake: Intake, directory: Directory, date: str
) -> None:
    """Bring the league's record of files up to date with those that it has now been given."""
    ledger = Ledger(league.files)
    records = {(r.folder, r.export, r.file, r.sha256): r for r in league.files}
    versions = {(r.file, r.sha256, r.entrant): r.version for r in league.files if r.version}
    for record in records.values():
        record.outcome = record.outcome.replace(_PLAYS, "was entered as version")
    for new in _records(league, config, intake, directory):
        records.pop((new.folder, new.export, new.file, ""), None)
        first = ledger.first(new.file, new.sha256)
        new.received, new.arrival = (first.received, first.arrival) if first else (date, ledger.now)
        new.version = versions.get((new.file, new.sha256, new.entrant), new.version)
        records[new.folder, new.export, new.file, new.sha256] = new
    league.files = sorted(records.values(), key=lambda r: (r.folder, r.export, r.file, r.arrival))


def write_intake(league: League, folder: Path) -> None:
    rows = (asdict(record) | {"version": record.version or ""} for record in league.files)
    write_csv(folder / INTAKE, _COLUMNS, rows)


def _records(
    league: League, config: GatheredConfig, intake: Intake, directory: Directory
) -> Iterator[FileRecord]:
    yield from map(replace, config.unentered)
    for entry in intake.held:
        yield from _records_of(entry, outcome=f"not entered: {entry.doubt}; see notices.txt")
    for entry in config.references:
        yield from _records_of(entry, outcome="a reference: compared, and never played")
    for name, entries in intake.entries.items():
        member, last = league.members[name], newest(entries)
        people = intake.parties.people(intake.party(member))
        ids = " ".join(who.id for who in people if isinstance(who, Person))
        is_stored = name in intake.latest and not (member.refused or name in directory.withdrawn)
        for entry in entries:
            yield from _records_of(
                entry,
                entrant=name,
                id=ids,
                known_by=_known_by(entry, member, intake),
                outcome=_outcome(entry in last, member, intake, directory),
                version=len(member.versions) if is_stored and entry in last else 0,
            )


def _records_of(entry: Entry, **cells: Any) -> Iterator[FileRecord]:
    where: dict[str, Any] = {
        "folder": entry.folder,
        "export": entry.export,
        "source": entry.website or "plain",
    }
    for file, sha256 in entry.files.items():
        own: dict[str, Any] = (
            {"outcome": entry.unused[file], "version": 0} if file in entry.unused else {}
        )
        yield FileRecord(file=file, sha256=sha256, **(where | cells | own))


def _known_by(entry: Entry, member: Member, intake: Intake) -> str:
    if entry.ruling:
        return "overrides"
    matches = (intake.matcher[author].how for author in entry.sender.authors)
    if how := ", ".join(dict.fromkeys(filter(None, matches))):
        return how
    return (
        "team's name" if member.team else "the export alone" if entry.website else "its file's name"
    )


def _outcome(is_newest: bool, member: Member, intake: Intake, directory: Directory) -> str:
    latest, version = intake.latest.get(member.name), len(member.versions)
    if member.name in directory.withdrawn:
        return "withdrawn"
    if member.name in intake.tied:
        return "not entered: nothing says which upload is the latest; see notices.txt"
    if not latest:
        return f"replaced by version {version}"
    if not is_newest:
        return f"replaced by {latest.place}"
    if member.refused:
        return f"refused: {member.refused.message}"
    if member.retired:
        return "retired: its authors have a newer entrant"
    if not version or member.current.number != version:
        return f"not what plays: the organiser has chosen version {member.pinned}"
    return f"{_PLAYS} {version}"
