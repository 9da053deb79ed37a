"""The roster: who is in the class, with their ids, teams and public aliases."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from referee._errors import RefereeError
from referee._league.intake.sender import Id, Kind, squashed, tidy
from referee._text import excerpt, printable, size_text

MAX_BYTES = 5 * 2**20
_HEADER_WITHIN = 20  # rows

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
_TEAMS = ("team", "teamname", "groupname", "group", "gruppe", "groupe", "grupo", "groep")
WHO = (*_IDS, *_NAMES, *_HALVES)
_ADDED = (*_TEAMS, "alias", "git")  # to a gradebook, wherever the organiser likes
_KNOWN = (*WHO, *_ADDED)
_PARTICIPANT = re.compile(r"(\D{3,})(\d+)")  # as Moodle writes it, in any language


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
    ids: tuple[Id, ...] = ()
    blind: str = ""
    cells: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


class Roster(Struct, frozen=True):
    """`headings` are as they were saved, and `marked` is whether a byte-order mark came first."""

    people: tuple[Person, ...] = ()
    headings: tuple[str, ...] = ()
    marked: bool = False

    @property
    def not_understood(self) -> list[str]:
        return [h for h in self.headings if squashed(h) and squashed(h) not in _KNOWN]

    @property
    def is_from_canvas(self) -> bool:
        """Whether it is a gradebook that Canvas exported."""
        keys = [key for key in map(squashed, self.headings) if key not in _ADDED]
        starts = keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]
        return starts and "section" in keys

    @property
    def moodle_columns(self) -> tuple[int, int] | None:
        """In a grading worksheet of any language, the places of Grade and Last modified (grade)."""
        keys = [*map(squashed, self.headings)]
        for place, heading in enumerate(self.headings):
            inner = re.search(r"\((.+)\)\s*$", heading)
            if inner and squashed(inner[1]) in keys[1:place]:
                return keys.index(squashed(inner[1])), place
        return None


def read_roster(path: Path) -> Roster:
    where = printable(str(path))
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RefereeError(f"{where}: larger than the limit of {size_text(MAX_BYTES)}")
        saved = path.read_bytes().decode("utf-8")
        text = saved.removeprefix("\ufeff")
        delimiter, start, headings = _header(text, where)
        people = tuple(_people(text, delimiter, start, Roster(headings=headings), where))
    except OSError as error:
        raise RefereeError(f"{where}: cannot read the roster: {error.strerror}") from None
    except UnicodeDecodeError:
        raise RefereeError(f'{where}: not UTF-8 text; save the roster as "CSV UTF-8"') from None
    except csv.Error as error:
        raise RefereeError(f"{where}: not a CSV file ({error}); check its quotes") from None
    for column in ("id", "alias"):
        lines: dict[str, int] = {}
        for person in people:
            value = getattr(person, column)
            if value and lines.setdefault(value.casefold(), person.line) != person.line:
                raise RefereeError(
                    f'{where}:{person.line}: the {column} "{excerpt(value)}" is on line '
                    f"{lines[value.casefold()]} too; each person needs their own"
                )
    return Roster(people, headings, marked=saved != text)


def _people(text: str, delimiter: str, start: int, form: Roster, where: str) -> Iterator[Person]:
    keys = [*map(squashed, form.headings)]
    kinds: dict[str, Kind] = _IDS | {"id": "canvas"} if form.is_from_canvas else _IDS
    has_essays = bool(form.moodle_columns)  # what students typed in, and comments on it
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for place, row in enumerate(reader):
        cells = [tidy(cell) for cell in row]
        if place <= start or not any(cells) or [*map(squashed, cells)] == keys:
            continue
        at = f"{where}:{reader.line_num}"
        if any(cells[len(keys) :]):
            raise RefereeError(f"{at}: more cells than headings; quote a name that holds a comma")
        if not has_essays and any(delimiter in c and re.search("[\r\n]", c) for c in row):
            raise RefereeError(f"{at}: a cell runs over several rows; close its quote")
        # A column of numbers with a gap in it is often saved as 1001.0.
        whole = (re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in cells)
        found = dict(zip(keys, whole, strict=False))
        given = {key: found[key] for key in _IDS if found.get(key)}
        halves = " ".join(found[key] for key in _HALVES if found.get(key))
        name = next((found[key] for key in _NAMES if found.get(key)), halves)
        # A Canvas gradebook has such rows under its headings.
        if not given and name in ("", "Points Possible"):
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", first := next(iter(given.values()), ""), re.IGNORECASE):
            raise RefereeError(
                f'{at}: the spreadsheet has rounded the id to "{first}"; format the column as text'
            )
        ids = [id for key, cell in given.items() for id in _ids(kinds[key], cell)]
        untyped = (_PARTICIPANT.fullmatch(cell) for k, cell in given.items() if kinds[k] == "any")
        participants = [*filter(None, untyped)]
        yield Person(
            line=reader.line_num,
            id=next((found.get(key, "") for key in _IDS if key in keys), ""),
            name=name,
            alias=found.get("alias", ""),
            git=found.get("git", ""),
            team=next((found[key] for key in _TEAMS if found.get(key)), ""),
            ids=(*ids, *(Id.of("moodle", match[2]) for match in participants)),
            blind=squashed(participants[-1][1]) if participants else "",
            cells=(*row, *[""] * (len(keys) - len(row))),
        )


def _ids(kind: Kind, cell: str) -> Iterator[Id]:
    yield Id.of(kind, cell.removeprefix("#"))  # Brightspace puts this mark before its ids
    if "@" in cell:
        yield from (Id.of("email", cell), Id.of("login", cell.partition("@")[0]))


def _header(text: str, where: str) -> tuple[str, int, tuple[str, ...]]:
    """The delimiter and the row that give the most known headings, and those headings."""
    options = []
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for place, row in zip(range(_HEADER_WITHIN), reader, strict=False):
            if known := [key for key in map(squashed, row) if key in (*WHO, "alias", "git")]:
                options += [(known, delimiter, place, row)] * any(key in WHO for key in known)
    if not options:
        first = excerpt(text.strip().partition("\n")[0].strip(), 200)
        raise RefereeError(
            f'{where}: the roster needs a row of headings, such as "id,name,alias"; '
            f'none of "{first}" was understood'
        )
    known, delimiter, place, headings = max(options, key=lambda option: len(option[0]))
    if twice := [heading for heading in known if known.count(heading) > 1]:
        raise RefereeError(f'{where}:{place + 1}: two columns are headed "{twice[0]}"; keep one')
    return delimiter, place, tuple(headings)
