"""The item `{league: DIR, top: 8}`."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.locate import located
from referee._bots.store import load_entrant
from referee._text import excerpt
from referee._yaml import Node


class _Row(Struct):
    name: str
    bot: str  # the frozen copy, from the league's folder


class _Ratings(Struct):
    ratings: list[_Row]


class _League(Struct):
    terms: dict[str, Any]


def read_leaders(node: Node, base: Path, top: int) -> list[Entrant]:
    """The versions that lead a league, best first. Submissions that were sandboxed stay so."""
    folder = located(node.text(), base)
    try:
        rows = msgspec.json.decode((folder / "ratings.json").read_bytes(), type=_Ratings).ratings
        terms = msgspec.json.decode((folder / "league.json").read_bytes(), type=_League).terms
    except (OSError, msgspec.DecodeError):
        raise node.error(
            f"{excerpt(str(folder), 200)} holds no league's standings; "
            'name the folder that "referee league" wrote, starting from this config\'s folder'
        ) from None
    leaders = [replace(load_entrant(folder / row.bot), name=row.name) for row in rows[:top]]
    return [replace(e, limits=None, isolation=_kept_isolation(e, terms)) for e in leaders]


def _kept_isolation(leader: Entrant, terms: dict[str, Any]) -> Isolation | None:
    sandboxed = leader.level(terms.get("isolation", "process")) == "sandbox"
    return "sandbox" if sandboxed and leader.bot.submitted else None
