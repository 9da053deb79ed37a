"""`contest.json`: the links that `serve` has given out, and what its organiser has decided."""

import secrets
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from referee._errors import RefereeError
from referee._league.intake.sender import Sender
from referee._output import json_text, write_durably
from referee._text import excerpt, printable

T = TypeVar("T")

CONTEST = "contest.json"
_CODE_LETTERS = "ACDEFHJKLMNPRTUVWXY3479"  # no two look alike from the back of a room
_CODE_LENGTH = 6


def new_token() -> str:
    """The secret part of a link: 128 random bits."""
    return secrets.token_hex(16)


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


class Team(Struct, frozen=True, kw_only=True):
    """The holder of a link: one person or several.

    `number` names its folder of uploads. `key` says whom it stands for in the roster or the league,
    and is empty for a team that joined by name.
    """

    number: int
    name: str
    sender: Sender
    key: str = ""
    token: str = field(default_factory=new_token)


class Final(Struct, frozen=True, kw_only=True):
    """A knockout that the organiser has asked for, and how many of its meetings have been shown."""

    number: int
    top: int
    games: int
    revealed: int = 0


class Contest(Struct, frozen=True, kw_only=True):
    """What a live contest keeps, apart from its league and its uploads.

    `organiser` is the token of their link. `withdrawn` has the number of each such team, with its
    member's name if it had one.
    """

    format: int = 1
    organiser: str = field(default_factory=new_token)
    code: str = field(default_factory=_new_code)
    teams: tuple[Team, ...] = ()
    withdrawn: dict[int, str] = {}
    closed: bool = False
    final: Final | None = None


def read_contest(folder: Path) -> Contest:
    """The contest that is stored in a league's folder, or a new one if none is."""
    path = folder / CONTEST
    contest = read_json(path, Contest) if path.exists() else Contest()
    if contest.format != 1:
        raise RefereeError(f"{printable(str(path))} is from a later release; upgrade referee")
    return contest


def save_contest(contest: Contest, folder: Path) -> None:
    write_durably(folder / CONTEST, json_text(contest), private=True)


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise RefereeError(
            f"cannot read {printable(str(path))}: {excerpt(str(error), 200)}"
        ) from None
