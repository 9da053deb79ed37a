"""The rows of a sheet, however a spreadsheet or a website saved it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from referee._errors import RefereeError
from referee._text import decoded, excerpt, printable, size_text

MAX_BYTES = 5 * 2**20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods files start, and .xls ones


class SheetRow(NamedTuple):
    line: int
    cells: list[str]


def readings(path: Path) -> Iterator[list[SheetRow]]:
    """The rows of each sheet in a workbook, or of a text as each separator would split it."""
    where = printable(str(path))
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RefereeError(f"{where}: larger than the limit of {size_text(MAX_BYTES)}")
        saved = path.read_bytes()
    except OSError as error:
        raise RefereeError(f"{where}: cannot read the roster: {error.strerror}") from None
    if saved.startswith(_WORKBOOKS):
        yield from _sheets(saved, where)
        return
    text = decoded(saved)
    for delimiter in ",;\t":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            yield [SheetRow(reader.line_num, cells) for cells in reader]
        except csv.Error as error:
            raise RefereeError(f"{where}: not a CSV file ({error}); check its quotes") from None


def _sheets(saved: bytes, where: str) -> Iterator[list[SheetRow]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(saved))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            yield [SheetRow(n, [*map(_text, cells)]) for n, cells in enumerate(rows, 1)]
    except CalamineError as error:
        raise RefereeError(
            f"{where}: cannot read the workbook ({excerpt(str(error))}); "
            "save it again without a password, or as CSV"
        ) from None


def _text(cell: object) -> str:
    return re.sub(r"\.0$", "", str(cell)) if isinstance(cell, float) else str(cell)


def number_in(cell: str) -> float | None:
    """The number that a gradebook writes as 1,000.00 or 1.000,00, if the cell holds one."""
    parts = re.fullmatch(r"(\d+(?:[., ]\d{3})*?)(?:[.,](\d\d?|\d{4,}))?", cell.strip())
    return parts and float(f"{re.sub(r'[., ]', '', parts[1])}.{parts[2] or 0}")
