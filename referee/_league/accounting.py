"""`intake.csv`: whose each file of each export is, how that was known, and what became of it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict

from referee._league.config import LeagueConfig
from referee._league.directory import Directory
from referee._league.intake.entry import Entry
from referee._league.intake.latest import newest
from referee._league.intake.roster import Person
from referee._league.members import Intake
from referee._league.notices import doubt
from referee._league.sheets import write_csv
from referee._league.state import League, Member

_COLUMNS = ("folder", "export", "file", "source", "entrant", "id", "known_by", "outcome")


def write_intake(
    league: League, config: LeagueConfig, intake: Intake, directory: Directory, folder: Path
) -> None:
    rows: list[dict[str, object]] = [asdict(file) for file in config.unentered]
    for entry, author in intake.held.items():
        rows += _rows(entry, outcome=f"not entered: {doubt(intake, author)}")
    for entry in config.references:
        rows += _rows(entry, outcome="a reference: compared, and never played")
    for name, entries in intake.entries.items():
        for entry in entries:
            party = intake.parties.of(entry.sender)
            ids = (who.id for who in intake.parties.people(party) if isinstance(who, Person))
            matches = (intake.matcher[author].how for author in entry.sender.authors)
            how = ", ".join(dict.fromkeys(filter(None, matches)))
            how = "team's name" if isinstance(party, str) else how
            how = how or ("the export alone" if entry.website else "its file's name")
            outcome = _outcome(entry, league.members[name], intake, directory)
            rows += _rows(entry, entrant=name, id=" ".join(ids), known_by=how, outcome=outcome)
    rows.sort(key=lambda row: (row["folder"], row["export"], row["file"]))
    write_csv(folder / "intake.csv", _COLUMNS, rows)


def _rows(entry: Entry, **cells: str) -> Iterator[dict[str, object]]:
    where = {"folder": entry.folder, "export": entry.export, "source": entry.website or "plain"}
    for file in entry.files:
        own = {"outcome": entry.unused[file]} if file in entry.unused else {}
        yield {"file": file, **where, **cells, **own}


def _outcome(entry: Entry, member: Member, intake: Intake, directory: Directory) -> str:
    latest, version = intake.latest.get(member.name), len(member.versions)
    if member.name in directory.withdrawn:
        return "withdrawn"
    if not latest:
        return f"replaced by version {version}"
    if entry not in newest(intake.entries[member.name]):
        return f"replaced by {latest.place}"
    if member.refused:
        return f"refused: {member.refused.message}"
    return (
        "retired: its authors have a newer entrant"
        if member.retired
        else f"plays as version {version}"
    )
