"""The commands that messages and pages suggest, quoted for the user's shell."""

import os
import re
import shlex
from pathlib import Path

from referee._text import printable


def command_line(*words: object) -> str:
    """A `referee` command that can be pasted into a shell."""
    texts = [f"./{w}" if isinstance(w, Path) and str(w)[0] == "-" else str(w) for w in words]
    quoted = windows_quoted if os.name == "nt" else shlex.quote
    return printable(" ".join(map(quoted, ["referee", *texts])))


def windows_quoted(word: str) -> str:
    """A word as both PowerShell and cmd take it, where there is such a form.

    Both read double quotes, but each expands something inside them. Such a word is quoted for
    PowerShell, unless cmd would then run part of it, in which case it is left for the user to type.
    """
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    if not re.search('[$`%"“”„]', word):
        return f'"{word}"'
    return "..." if re.search("[&|<>'‘’‚‛]", word) else f"'{word}'"  # noqa: RUF001
