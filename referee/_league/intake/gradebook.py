"""The columns that a roster's own website needs in order to import grades."""

import re
import unicodedata
from typing import NamedTuple

from referee._league.intake.roster import WHO, Person, Roster
from referee._league.intake.sender import squashed
from referee._league.intake.sheet import number_in

# Canvas takes any other column for an assignment, and refuses a file without these in their order.
_CANVAS = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid"),
    *("integrationid", "rootaccount", "section"),
)
_BRIGHTSPACE = ("orgdefinedid", "username")  # its manual says to import no other detail
_END_OF_LINE = "End-of-Line Indicator"
_MAXIMUM = re.compile(r"(?:\[Total Pts|<Numeric MaxPoints): ?(\d+(?:[.,]\d+)*)")
_ASSIGNMENT = re.compile(r"(.+?)(?: \(\d+\)| \[Total Pts.*| Points Grade.*)")
_EXCUSED = ("ex", "excused", "exempt")


class Column(NamedTuple):
    """Each cell is copied from the roster's `place`, or is `fixed`, or else is the score."""

    heading: str
    place: int | None = None
    fixed: str = ""


class Gradebook:
    """A roster as the gradebook of the assignment that is called `assignment`.

    `maximum` is the most that the assignment is worth, if the roster says. `assignments` are the
    names of all those that the roster has a website's column for.
    """

    def __init__(self, roster: Roster, assignment: str) -> None:
        headings, keys = roster.headings, [*map(squashed, roster.headings)]
        # Canvas heads it "Dice (123)", Blackboard "Dice [Total…", Brightspace "Dice Points Grade".
        named = re.compile(
            rf"{re.escape(_plain(assignment))}( \(\d+\)| \[.*| Points Grade.*)?", re.I
        )
        own = [n for n, heading in enumerate(headings) if named.fullmatch(_plain(heading))]
        self.alike = [headings[n] for n in own]
        self.assignments = [m[1] for h in headings if (m := _ASSIGNMENT.fullmatch(_plain(h)))]
        self._marks = own[:1]
        self.maximum = number_in(roster.possible[own[0]]) if own else None
        added = [] if own else [Column(assignment)]
        kept = [n for n, key in enumerate(keys) if key in WHO]
        if sheet := roster.worksheet:  # Moodle needs these three, and ignores any other
            kept = [*kept, sheet.id, sheet.name or sheet.id, sheet.modified]
            self._marks, self.maximum = [sheet.grade, *own[:1]], sheet.maximum
        elif roster.is_from_canvas:
            kept = [n for n, key in enumerate(keys) if key in _CANVAS]
        elif squashed(_END_OF_LINE) in keys or "orgdefinedid" in keys:
            kept = [n for n, key in enumerate(keys) if key in _BRIGHTSPACE] or kept
            added = [Column(f"{assignment} Points Grade")] * len(added)
            added.append(Column(_END_OF_LINE, fixed="#"))
        if own and (stated := _MAXIMUM.search(headings[own[0]])):
            self.maximum = number_in(stated[1])
        places = [*sorted(set(kept) - set(self._marks)), *self._marks]
        places = sorted(set(places)) if roster.worksheet else places
        self.columns = [
            Column(headings[n], None if n in self._marks else n) for n in places
        ] + added

    def row(self, person: Person, score: str) -> list[str]:
        return [
            c.fixed or score if c.place is None else person.cells[c.place] for c in self.columns
        ]

    def excuses(self, person: Person) -> bool:
        """Whether the gradebook says that they need not do the assignment."""
        return any(person.cells[n].strip().casefold() in _EXCUSED for n in self._marks)


def _plain(heading: str) -> str:
    """With ordinary spaces and brackets in place of wide ones."""
    return unicodedata.normalize("NFKC", heading).strip()
