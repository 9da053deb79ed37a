"""Moodle's grading worksheet, whose headings are translated but whose columns keep their order.

Each row starts with a participant's number. The grade comes just before the maximum, which is the
same in every row. Whether the grade can be changed comes next, and the last two dates are those of
the submission and of the grade.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from referee._league.intake.sender import squashed
from referee._league.intake.sheet import number_in

PARTICIPANT = re.compile(r"(\D{2,})(\d+)")
_DATE = re.compile(r"-|(?=.*\d{4})(?=.*\d\D{1,2}\d\d\b).{10,80}|.{0,30}\d{4}年.{5,40}")


class Worksheet(NamedTuple):
    """The places of its columns. `name` is None where marking is blind."""

    id: int
    name: int | None
    grade: int
    modified: int
    maximum: float | None


def worksheet_in(
    headings: Sequence[str], rows: Sequence[Sequence[str]], added: Collection[str]
) -> Worksheet | None:
    """None unless these rows have a worksheet's shape, apart from the `added` columns."""
    places = [n for n, heading in enumerate(headings) if squashed(heading) not in added]
    rows = [row for row in rows if sum(map(bool, row)) > 1]  # not a remark below the table
    columns = [[row[n].strip() if n < len(row) else "" for row in rows] for n in places]
    if not (rows and columns and all(map(PARTICIPANT.fullmatch, columns[0]))):
        return None
    found = _by_headings([headings[n] for n in places]) or _by_cells(columns)
    if not found:
        return None
    grade, modified = found
    # With no names, the second column is the status, which many rows share.
    name = places[1] if 2 * len(set(columns[1])) >= len(rows) else None
    maximum = _constant(columns[grade + 1])
    return Worksheet(places[0], name, places[grade], places[modified], maximum)


def _by_headings(headings: list[str]) -> tuple[int, int] | None:
    """In some languages, as in English, they are "Grade" and "Last modified (grade)"."""
    keys = [*map(squashed, headings)]
    for place, heading in enumerate(headings):
        if (inner := re.search(r"\((.+)\)\s*$", heading)) and squashed(inner[1]) in keys[2:place]:
            return keys.index(squashed(inner[1]), 2), place
    return None


def _by_cells(columns: list[list[str]]) -> tuple[int, int] | None:
    dates = [n for n, cells in enumerate(columns) if all(map(_DATE.fullmatch, cells))]
    before = range(3, dates[-2] - 1 if len(dates) > 1 else 0)
    return next(((n - 1, dates[-1]) for n in reversed(before) if _constant(columns[n])), None)


def _constant(cells: list[str]) -> float | None:
    return number_in(cells[0]) if len(set(cells)) == 1 else None
