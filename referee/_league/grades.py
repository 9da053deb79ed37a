"""A score for each person, and `grades.csv` in the form that their gradebook imports."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from referee._league.config import Grading
from referee._league.directory import Directory
from referee._league.intake.roster import WHO, Roster
from referee._league.intake.sender import Author, squashed
from referee._league.state import League, write_if_changed
from referee._ratings.table import Rating
from referee._runs.results import spreadsheet_text

GRADES = "grades.csv"
# Canvas takes any other column for an assignment, and refuses a file without these in their order.
_CANVAS = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid"),
    *("integrationid", "rootaccount", "section"),
)
_LAST = "endoflineindicator"  # Brightspace's


class Grade(Struct, frozen=True):
    """`how` is a sentence for the entrant's authors."""

    score: float
    how: str


def graded(
    grading: Grading, ratings: Sequence[Rating], directory: Directory, notices: list[str]
) -> dict[str, Grade]:
    """By member. Elo decides even beside `scoring`, since mean points depend on the rivals met."""
    rated = {rating.name: rating for rating in ratings}
    if unrated := [name for name in grading.scale if name not in rated]:
        notices.append(f"Nobody is graded: the scale's {' and '.join(unrated)} has played no game")
        return {}
    steps = sorted((worth, rated[name].elo, name) for name, worth in grading.scale.items())
    for (_, below, lower), (_, above, upper) in pairwise(steps):
        if above <= below or rated[lower].group != rated[upper].group:
            notices.append(
                f"Nobody is graded: the scale puts {upper} above {lower}, but they are rated "
                f'{above:.0f} and {below:.0f}; raise "games", or choose bots that differ more'
            )
            return {}
    group = rated[steps[0][2]].group
    steps = [(worth, elo, directory.aliases[name]) for worth, elo, name in steps]
    return {
        rating.name: _grade(rating, steps)
        for rating in ratings
        if rating.group == group
        and (directory.people[rating.name] or rating.name not in grading.scale)
    }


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
    csv.writer(text := io.StringIO()).writerows(rows)
    marked = not roster or roster.marked
    write_if_changed(folder / GRADES, text.getvalue(), "utf-8-sig" if marked else "utf-8")


def _grade(rating: Rating, steps: list[tuple[float, float, str]]) -> Grade:
    told = [f"{name} ({elo:.0f}, worth {worth:g})" for worth, elo, name in steps]
    above = sum(elo <= rating.elo for _, elo, _ in steps)
    if above == 0:
        score, where = steps[0][0], f"is below that of {told[0]}, the bottom of the scale"
    elif above == len(steps):
        score, where = steps[-1][0], f"reaches that of {told[-1]}, the top of the scale"
    else:
        (least, low, _), (most, high, _) = steps[above - 1 : above + 1]
        share = (rating.elo - low) / (high - low)
        score = least + share * (most - least)
        where = f"is {share:.0%} of the way from {told[above - 1]} to {told[above]}"
    points = "" if rating.score is None else " Points by place set the ranking, and not the grade."
    digits = 1 if steps[-1][0] > 20 else 2
    return Grade(round(score, digits), f"Your Elo of {rating.elo:.0f} {where}.{points}")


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
    yield ["name", "id", spreadsheet_text(grading.column)]
    for who, name in sorted(directory.placement.member_of.items(), key=lambda pair: pair[1]):
        assert isinstance(who, Author)
        member = league.members[name]
        if name not in grading.scale and (member.submitted or any(v.code for v in member.versions)):
            yield [*map(spreadsheet_text, (who.name or name, who.id)), scores.get(name, "")]
    for name, people in directory.placement.ever.items():
        if not people and not league.members[name].retired:  # a team, of whom nothing is known
            yield [spreadsheet_text(name), "", scores.get(name, "")]
