"""`grades.csv`: a score for each person, in the form that their gradebook imports."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from referee._league.config import Grading
from referee._league.directory import Directory
from referee._league.grading import Grade
from referee._league.intake.roster import WHO, Roster
from referee._league.intake.sender import Author, squashed
from referee._league.state import League
from referee._output import Output

GRADES = "grades.csv"
# Canvas takes any other column for an assignment, and refuses a file without these in their order.
_CANVAS = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid"),
    *("integrationid", "rootaccount", "section"),
)
_LAST = "endoflineindicator"  # Brightspace's


def write_grades(
    league: League,
    grading: Grading,
    roster: Roster | None,
    directory: Directory,
    grades: Mapping[str, Grade],
    folder: Path,
) -> None:
    scores = {name: f"{grade.score:g}" for name, grade in grades.items()}
    if roster:
        rows = _roster_rows(roster, grading.column, directory, scores)
    else:
        rows = _author_rows(league, grading, directory, scores)
    Output(folder).write_sheet(GRADES, rows, marked=not roster or roster.marked)


def _roster_rows(
    roster: Roster, column: str, directory: Directory, scores: Mapping[str, str]
) -> Iterator[list[str]]:
    keys = [*map(squashed, roster.headings)]
    # Canvas heads it "Dice (123)", Blackboard "Dice [Total…" and Brightspace "Dice Points Grade".
    named = re.compile(rf"{re.escape(column)}( \(\d+\)| \[.*| Points Grade.*)?", re.IGNORECASE)
    scored = [n for n, heading in enumerate(roster.headings) if named.fullmatch(heading.strip())][
        :1
    ]
    kept = [n for n, key in enumerate(keys) if key in (_CANVAS if roster.is_from_canvas else WHO)]
    if worksheet := roster.moodle_columns:  # Moodle needs all three, and ignores any other
        kept, scored = sorted({0, *kept, worksheet[1]}), [*scored, worksheet[0]]
    places: list[int | None] = [*sorted({*kept, *scored})]
    if not any(named.fullmatch(roster.headings[n].strip()) for n in scored):
        places.append(None)
    places += [n for n, key in enumerate(keys) if key == _LAST]
    yield [column if n is None else roster.headings[n] for n in places]
    for person in roster.people:
        score = scores.get(directory.placement.member_of.get(person, ""), "")
        yield [score if n is None or n in scored else person.cells[n] for n in places]


def _author_rows(
    league: League, grading: Grading, directory: Directory, scores: Mapping[str, str]
) -> Iterator[list[str]]:
    yield ["name", "id", grading.column]
    for who, name in sorted(directory.placement.member_of.items(), key=lambda pair: pair[1]):
        assert isinstance(who, Author)
        member = league.members[name]
        if name not in grading.scale and (member.submitted or any(v.code for v in member.versions)):
            yield [who.name or name, who.id, scores.get(name, "")]
    for name, people in directory.placement.ever.items():
        if not people and not league.members[name].retired:  # a team, of whom nothing is known
            yield [name, "", scores.get(name, "")]
