"""The item `{league: DIR, top: 8}`."""

import warnings
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.locate import located
from referee._bots.registry import Registry
from referee._bots.store import load_entrant
from referee._bots.terms import Terms
from referee._config.terms import read_terms, terms_as_yaml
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


def warn_of_other_terms(bots: Node, base: Path, terms: Terms, registry: Registry) -> None:
    """Say so if a league's leaders are to play on other terms than they were written for."""
    items = (item.mapping() for item in bots.items() if item.is_mapping)
    for node in (keys["league"] for keys in items if "league" in keys):
        theirs = read_terms(located(node.text(), base), registry)
        # A leader keeps its packages, and a sandbox if it had one.
        ours = terms_as_yaml(replace(terms, install_requirements=theirs.install_requirements))
        differences = [
            f"{key}: {value}"
            for key, value in terms_as_yaml(theirs).items()
            if value not in (ours[key], "sandbox")
        ]
        if differences:
            warnings.warn(
                f"{node.where}: the league played on other terms ({'; '.join(differences)}); "
                f'to take them, add "terms: {excerpt(node.text())}" to this config',
                stacklevel=1,
            )


def _kept_isolation(leader: Entrant, terms: dict[str, Any]) -> Isolation | None:
    sandboxed = leader.level(terms.get("isolation", "process")) == "sandbox"
    return "sandbox" if sandboxed and leader.bot.submitted else None
