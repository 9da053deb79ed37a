"""Who handed something in, as far as an export or a file's name tells."""

import re
import unicodedata
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal[
    "canvas",
    "brightspace",
    "anonymous",  # Canvas's, while an assignment is graded anonymously
    "moodle",  # a participant's number in one assignment, or else a group's
    "student",  # the school's own number
    "email",
    "login",
    "github",  # the end of a folder's name, where GitHub Classroom puts a login or a team
    "any",  # a submission's file name, or a roster's column that does not say what it holds
    "config",  # the name of a bot that the config lists
    "house",
    "row",  # the id in the roster's row that gave a repository
]


class Id(NamedTuple):
    kind: Kind
    value: str

    @classmethod
    def of(cls, kind: Kind, text: str) -> "Id":
        """The id as it is compared. A spreadsheet drops leading zeros."""
        return cls(kind, (text.lstrip("0") or "0") if text.isdigit() else text.casefold())

    @property
    def lasts(self) -> bool:
        """Whether it means one sender all season, whatever name comes with it."""
        return self.kind not in ("moodle", "github", "row")

    def could_be(self, other: "Id") -> bool:
        """Whether these may be one lasting id, in two rosters."""
        alike = self.kind == other.kind or "any" in (self.kind, other.kind)
        return self.value == other.value and alike and self.lasts and other.lasts


class Author(Struct, frozen=True, omit_defaults=True):
    """One account on a website. An anonymous one has no name. `id` is for a gradebook."""

    name: str = ""
    ids: tuple[Id, ...] = ()
    id: str = ""

    def __str__(self) -> str:
        return self.name or self.id or (self.ids[0].value if self.ids else "")

    def differs_from(self, other: "Author") -> bool:
        """Whether their ids show these to be two accounts on one website."""
        mine, theirs = ({id for id in author.ids if id.lasts} for author in (self, other))
        return not mine & theirs and bool({id.kind for id in mine} & {id.kind for id in theirs})


class Sender(Struct, frozen=True, omit_defaults=True):
    """`team` is a name that may be a team's: most websites write a group just as a person."""

    authors: tuple[Author, ...]
    team: str = ""
    is_team: bool = False  # for certain


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.encode(errors="replace").decode()).split())


@cache
def words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return tuple(
        re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    )


def squashed(text: str) -> str:
    return "".join(words(text))
