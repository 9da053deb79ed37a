"""`grades.csv`: the marks that referee gives, in the form that the roster's website imports."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from referee._league.config import Grading
from referee._league.directory import Directory
from referee._league.grading import Grade
from referee._league.intake.gradebook import Gradebook
from referee._league.intake.parties import Identity
from referee._league.intake.roster import Person, Roster
from referee._league.state import League
from referee._output import Output

GRADES = "grades.csv"


def set_grade(score: float, earned: Grade | None) -> Grade:
    """A grade that `overrides` gives, in place of the one that the bot `earned`."""
    how = "The organiser has set this grade."
    if earned:
        how += f" Without that ruling it would be {earned.score:g}."
    return Grade(score, how, score, score, earned.run if earned else "")


def with_set_grades(grades: Mapping[str, Grade], directory: Directory) -> dict[str, Grade]:
    """The members' grades, with those that `overrides` gives to all of a member's people."""
    names = directory.placement.ever if directory.set_grades else ()
    scores = {name: directory.grade_set_for(name) for name in names}
    ruled = {n: set_grade(score, grades.get(n)) for n, score in scores.items() if score is not None}
    return {**grades, **ruled}


def write_grades(
    league: League,
    grading: Grading,
    roster: Roster | None,
    directory: Directory,
    grades: Mapping[str, Grade],
    folder: Path,
) -> None:
    """Someone with no grade has no row, since an empty cell would erase the mark that they have."""
    scores = {name: grade.score for name, grade in grades.items()}
    marks = {
        who: scores[name]
        for who, name in directory.placement.member_of.items()
        if name in scores and who not in directory.left
    }
    marks |= directory.set_grades
    if roster:
        book = Gradebook(roster, grading.column)
        graded = (p for p in roster.people if p in marks)
        kept = (p for p in graded if p in directory.set_grades or not book.excuses(p))
        rows = [[c.heading for c in book.columns], *(book.row(p, _text(marks[p])) for p in kept)]
    else:
        rows = [["name", "id", grading.column], *_author_rows(league, directory, marks, scores)]
    # Canvas does not know its own first heading after a byte-order mark, which only Excel needs.
    is_plain = not roster or not (roster.is_from_canvas or all(map(_is_ascii, rows)))
    Output(folder).write_sheet(GRADES, rows, marked=is_plain)


def _author_rows(
    league: League,
    directory: Directory,
    marks: Mapping[Identity, float],
    scores: Mapping[str, float],
) -> Iterator[list[str]]:
    for who, name in sorted(directory.placement.member_of.items(), key=lambda pair: pair[1]):
        assert not isinstance(who, Person)
        member = league.members[name]
        if who in marks and (member.submitted or any(v.code for v in member.versions)):
            yield [who.name or name, who.id, _text(marks[who])]
    for name, people in directory.placement.ever.items():
        if not people and name in scores:  # a team, of whom nothing is known
            yield [name, "", _text(scores[name])]


def _text(score: float) -> str:
    return f"{score:.10g}"


def _is_ascii(row: list[str]) -> bool:
    return "".join(row).isascii()
