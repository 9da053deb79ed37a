"""Users' text: read from its bytes, and made safe for the place where it is shown."""

import unicodedata
from collections.abc import Iterable, Sequence

# Joiners, direction marks and the tags of a flag: part of the spelling, outside ASCII.
_SPELLING = frozenset("\u200b\u200c\u200d\u200e\u200f\u061c").union(
    map(chr, range(0xE0020, 0xE0080))
)
_WIDE_SPACE = "\u3000"
# What editors, Excel and PowerShell save. Other one-byte code pages are left out: in a short file
# they cannot be told from cp1252, and would be chosen in its place.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030", "cp932", "cp949"),
)


def decoded(data: bytes) -> str:
    """The text of a file that a person saved, without any byte-order mark. It never raises."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    if text.isprintable():
        return text
    return "".join(
        c if _is_writing(c, before) else _escaped(c)
        for before, c in zip(" " + text, text, strict=False)
    )


def _is_writing(character: str, before: str) -> bool:
    if character in _SPELLING:
        return not before.isascii()  # after a Latin letter it could only disguise a name
    return character.isprintable() or unicodedata.category(character) == "Zs"


def _escaped(character: str) -> str:
    return ascii(character)[1:-1]


def isolated(name: str) -> str:
    """A printable name for use in a sentence, which a right-to-left name would reorder."""
    backwards = any(unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in name)
    return f"\u2068{name}\u2069" if backwards else name


def aligned(names: Sequence[str]) -> list[str]:
    """Printable names, padded to take up the same room in a terminal."""
    from wcwidth import wcswidth

    widths = [wcswidth(name) for name in names]
    return [isolated(n) + " " * (max(widths) - w) for n, w in zip(names, widths, strict=True)]


def printable_lines(text: str) -> str:
    """As `printable`, keeping line breaks."""
    return "\n".join(printable(line.expandtabs(4)) for line in text.splitlines())


def excerpt(text: str, length: int = 80) -> str:
    """The start of the text, fit to be quoted in a message.

    A space that only looks like the usual one is spelled out, since it may be the mistake.
    """
    shown = printable(text[:length])
    start = "".join(_escaped(c) if c.isspace() and c != _WIDE_SPACE else c for c in shown)
    return start + ("…" if len(text) > length else "")


def counted(number: int, one: str, many: str = "") -> str:
    """`1 game`, `1,200 games`, `2 dice`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def size_text(size: int) -> str:
    """A size as a config would give it."""
    for unit, factor in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if size >= factor:
            return f"{size / factor:.4g}{unit}"
    return f"{size} bytes"


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int]) -> str:
    """A table with the `left` columns set left. Cells stay text: a bot named 007 is not 7."""
    from tabulate import tabulate  # it measures wide characters with wcwidth

    cells = [[f"{x:g}" if isinstance(x, float) else printable(str(x)) for x in r] for r in rows]
    return tabulate(
        cells,
        [printable(column) for column in columns],
        disable_numparse=True,
        colalign=["left" if i in left else "right" for i in range(len(columns))] if cells else None,
    )
