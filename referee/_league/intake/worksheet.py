"""Moodle's grading worksheet, whose headings are translated but whose columns keep their order.

Each row starts with a participant's number. The grade comes just before the maximum, which is the
same in every row. Whether the grade can be changed comes next, and the last two dates are those of
the submission and of the grade.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from referee._league.intake.sender import squashed
from referee._league.intake.sheet import number_in

PARTICIPANT = re.compile(r"(\D{2,})(\d+)")
_DATE = re.compile(r"-|(?=.*\d{4})(?=.*\d\D{1,2}\d\d\b).{10,80}|.{0,30}\d{4}年.{5,40}")


class Worksheet(NamedTuple):
    """The places of its columns. `name` is None where marking is blind."""

    name: int | None
    grade: int
    modified: int
    maximum: float | None


def worksheet_in(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Worksheet | None:
    """None unless these rows have the shape of a worksheet."""
    if not rows or not all(PARTICIPANT.fullmatch(row[0].strip()) for row in rows):
        return None
    columns = [
        [row[n].strip() if n < len(row) else "" for row in rows] for n in range(len(headings))
    ]
    dates = [n for n, cells in enumerate(columns) if n and all(map(_DATE.fullmatch, cells))]
    if not dates:
        return None
    # With no names, the second column is the status, which many rows share.
    name = 1 if 2 * len(set(columns[1])) >= len(rows) else None
    for n in reversed(range(3, dates[-2] - 1 if len(dates) > 1 else 0)):
        if len(set(columns[n])) == 1 and (maximum := number_in(columns[n][0])):
            return Worksheet(name, n - 1, dates[-1], maximum)
    # A worksheet that has lost columns may still have "Grade" and "Last modified (grade)".
    keys = [*map(squashed, headings)]
    inner = re.search(r"\((.+)\)\s*$", headings[dates[-1]])
    if inner and squashed(inner[1]) in keys[1 : dates[-1]]:
        return Worksheet(name, keys.index(squashed(inner[1])), dates[-1], None)
    return None
