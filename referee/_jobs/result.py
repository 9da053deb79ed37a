"""What a job returns."""

from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct

from referee._text import printable


class Result(Struct, frozen=True, kw_only=True, dict=True):
    """Its attributes are the command's `--json` keys, and `str` gives the command's text."""

    def __str__(self) -> str:
        return str(vars(self).get("text", repr(self)))

    def _told_as(self, text: str) -> Self:
        vars(self)["text"] = text
        return self


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int]) -> str:
    """A table with the `left` columns set left. Cells stay text: a bot named 007 is not 7."""
    from tabulate import tabulate

    cells = [[f"{x:g}" if isinstance(x, float) else printable(str(x)) for x in r] for r in rows]
    return tabulate(
        cells,
        [printable(column) for column in columns],
        disable_numparse=True,
        colalign=["left" if i in left else "right" for i in range(len(columns))] if cells else None,
    )
