"""The roster: who is in the class, with their ids, teams and public aliases."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._errors import RefereeError
from referee._league.intake.sender import Author, Id, Kind, Sender, squashed, tidy
from referee._league.intake.sheet import SheetRow, readings
from referee._league.intake.worksheet import PARTICIPANT, Worksheet, worksheet_in
from referee._text import excerpt, printable

_HEADER_WITHIN = 20  # rows
_POSSIBLE = "Points Possible"
_RUNS_ON = re.compile(r"[\r\n][^\r\n]*[,;\t]")  # a quote that was left open swallows the next rows

# Headings without their case, spaces and punctuation. The first id that is there is the one shown.
_IDS: dict[str, Kind] = {
    "id": "any",
    **dict.fromkeys(("sid", "studentid", "idnumber", "studentnumber", "sisuserid"), "student"),
    "identifier": "any",
    "canvasid": "canvas",
    **dict.fromkeys(("sisloginid", "username", "login"), "login"),
    **dict.fromkeys(("email", "emailaddress", "emailadresse"), "email"),
    "orgdefinedid": "student",
    "canvasuserid": "canvas",
    **dict.fromkeys(("loginid", "githubusername", "github"), "login"),
    "brightspaceid": "brightspace",
    "anonymousid": "anonymous",
    **dict.fromkeys(("identifiant", "identificador"), "any"),
}
_NAMES = (
    *("name", "fullname", "student", "studentname"),
    *("vollstandigername", "nomcomplet", "nombrecompleto", "nomecompleto", "volledigenaam"),
)
_HALVES = ("firstname", "givenname", "lastname", "surname", "familyname")
_TEAMS = (
    *("team", "teamname", "groupname", "group"),
    *("gruppe", "groupe", "grupo", "groep", "gruppo", "grupp", "grupa", "группа"),
)
_SECTIONS = ("section", "sections", "sectionname")
WHO = (*_IDS, *_NAMES, *_HALVES)
_ADDED = (*_TEAMS, "alias", "git")  # to a gradebook, wherever the organiser likes
_KNOWN = (*WHO, *_ADDED, *_SECTIONS)


class Person(Struct, frozen=True, kw_only=True, cache_hash=True):
    """`ids` are all that an export may know them by, and `id` is the one for the gradebook.

    `blind` is what Moodle calls them when it hides names. `cells` is their row as it was saved.
    """

    line: int
    id: str
    name: str
    alias: str = ""
    git: str = ""
    team: str = ""
    section: str = ""
    ids: tuple[Id, ...] = ()
    blind: str = ""
    cells: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id

    @property
    def sender(self) -> Sender:
        """The sender of an upload that is known for certain to be theirs."""
        ids = tuple(Id("any", id.value) for id in self.ids[:1])
        return Sender((Author(self.name, ids, self.id),))


class Roster(Struct, frozen=True):
    """`headings` are as they were saved, and so is `possible`, Canvas's row of Points Possible."""

    people: tuple[Person, ...] = ()
    headings: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()
    worksheet: Worksheet | None = None

    @property
    def not_understood(self) -> list[str]:
        return [h for h in self.headings if squashed(h) and squashed(h) not in _KNOWN]

    @property
    def is_from_canvas(self) -> bool:
        """Whether it is a gradebook that Canvas exported."""
        keys = [key for key in map(squashed, self.headings) if key not in _ADDED]
        starts = keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]
        return starts and "section" in keys


def read_roster(path: Path) -> Roster:
    """Read a roster, a gradebook or a grading worksheet. Raises if it cannot be trusted."""
    where = printable(str(path))
    form, rows = _table(list(readings(path)), where)
    people = tuple(_people(rows, form, where))
    for column in ("id", "alias"):
        lines: dict[str, int] = {}
        for person in people:
            value = getattr(person, column)
            if value and lines.setdefault(value.casefold(), person.line) != person.line:
                raise RefereeError(
                    f'{where}:{person.line}: the {column} "{excerpt(value)}" is on line '
                    f"{lines[value.casefold()]} too; each person needs their own"
                )
    return replace(form, people=people)


def _people(rows: list[SheetRow], form: Roster, where: str) -> Iterator[Person]:
    keys = [*map(squashed, form.headings)]
    kinds: dict[str, Kind] = _IDS | {"id": "canvas"} if form.is_from_canvas else _IDS
    if sheet := form.worksheet:
        keys[sheet.id] = keys[sheet.id] if keys[sheet.id] in _IDS else "id"
        if sheet.name and keys[sheet.name] not in (*_KNOWN, "status"):
            keys[sheet.name] = "name"
    for line, row in rows:
        cells, at = [tidy(cell) for cell in row], f"{where}:{line}"
        if any(cells[len(keys) :]):
            raise RefereeError(f"{at}: more cells than headings; quote a name that holds a comma")
        if not sheet and any(map(_RUNS_ON.search, row)):
            raise RefereeError(f"{at}: a cell runs over several rows; close its quote")
        # A column of numbers with a gap in it is often saved as 1001.0.
        whole = (re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in cells)
        found = dict(zip(keys, whole, strict=False))
        given = {key: found[key] for key in _IDS if found.get(key)}
        halves = " ".join(found[key] for key in _HALVES if found.get(key))
        name = next((found[key] for key in _NAMES if found.get(key)), halves)
        # A Canvas gradebook has such rows under its headings.
        if not given and name in ("", _POSSIBLE):
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", first := next(iter(given.values()), ""), re.IGNORECASE):
            raise RefereeError(
                f'{at}: the spreadsheet has rounded the id to "{first}"; format the column as text'
            )
        ids = [id for key, cell in given.items() for id in _ids(kinds[key], cell)]
        untyped = (PARTICIPANT.fullmatch(cell) for k, cell in given.items() if kinds[k] == "any")
        participants = [*filter(None, untyped)]
        yield Person(
            line=line,
            id=next((found.get(key, "") for key in _IDS if key in keys), ""),
            name=name,
            alias=found.get("alias", ""),
            git=found.get("git", ""),
            team=next((found[key] for key in _TEAMS if found.get(key)), ""),
            section=next((found[key] for key in _SECTIONS if found.get(key)), ""),
            ids=(*ids, *(Id.of("moodle", match[2]) for match in participants)),
            blind=squashed(participants[-1][1]) if participants else "",
            cells=(*row, *[""] * (len(keys) - len(row))),
        )


def _ids(kind: Kind, cell: str) -> Iterator[Id]:
    yield Id.of(kind, cell.removeprefix("#"))  # Brightspace puts this mark before its ids
    if "@" in cell:
        yield from (Id.of("email", cell), Id.of("login", cell.partition("@")[0]))


def _table(options: list[list[SheetRow]], where: str) -> tuple[Roster, list[SheetRow]]:
    """A roster without its people, and their rows: those under the most headings that we know."""
    found: list[tuple[int, Roster, int, list[SheetRow]]] = []
    for rows in options:
        rows = [row for row in rows if squashed("".join(row.cells))]  # no blank, rule or fence
        for place, (line, headings) in enumerate(rows[:_HEADER_WITHIN]):
            keys = [*map(squashed, headings)]
            is_header = not set(keys).isdisjoint(WHO)
            if is_header or not PARTICIPANT.fullmatch(headings[0].strip()):
                below = [row for row in rows[place + 1 :] if row.cells != headings]
                sheet = worksheet_in(headings, [row.cells for row in below], _ADDED)
                if is_header or sheet:
                    form = Roster(headings=tuple(headings), worksheet=sheet)
                    found.append((sum(key in _KNOWN for key in keys), form, line, below))
    if not found:
        first = next((",".join(row.cells) for row in options[0] if any(row.cells)), "")
        raise RefereeError(
            f'{where}: the roster needs a row of headings, such as "id,name,alias"; '
            f'none of "{excerpt(first, 200)}" was understood'
        )
    _, form, line, rows = max(found, key=lambda option: option[0])
    known = [key for key in map(squashed, form.headings) if key in (*WHO, "team", "alias", "git")]
    if twice := [heading for heading in known if known.count(heading) > 1]:
        raise RefereeError(f'{where}:{line}: two columns are headed "{twice[0]}"; keep one')
    possible = next((row.cells for row in rows if _POSSIBLE in map(tidy, row.cells)), [])
    return replace(form, possible=(*possible, *[""] * len(form.headings))), rows
