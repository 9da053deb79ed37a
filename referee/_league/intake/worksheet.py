"""Moodle's grading worksheet, whose headings are translated but whose columns keep their order.

Each row starts with a participant's number. The grade comes just before the maximum or the scale,
which is the same in every row and is followed by a column of words. The last date is the grade's.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from referee._league.intake.sender import squashed
from referee._league.intake.sheet import number_in

PARTICIPANT = re.compile(r"(\D{2,})(\d+)")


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
    modified = max((n for n, cells in enumerate(columns) if all(map(_is_date, cells))), default=0)
    maxima = [n for n in range(3, modified) if _is_maximum(columns[n], columns[n + 1])]
    if not maxima:
        return None
    grade = maxima[-1] - 1
    # With no names, the second column is the status, which many rows share.
    name = places[1] if 2 * len(set(columns[1])) >= len(rows) else None
    maximum = number_in(columns[grade + 1][0])
    return Worksheet(places[0], name, places[grade], places[modified], maximum)


def _is_date(cell: str) -> bool:
    """Whether it is Moodle's dash for never, or has a year, a day and a time in any order."""
    numbers = re.findall(r"\d+", cell)
    return cell == "-" or (4 <= len(numbers) <= 7 and any(len(number) == 4 for number in numbers))


def _is_maximum(cells: list[str], following: list[str]) -> bool:
    """A scale stands in the maximum's place, with each of its grades on a line."""
    is_stated = len(set(cells)) == 1 and (number_in(cells[0]) is not None or "\n" in cells[0])
    return is_stated and all(squashed(cell).isalpha() for cell in following)
