"""The item `{league: DIR, top: 8}`, and what a final takes from its league."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.locate import located
from referee._bots.registry import Registry
from referee._bots.store import load_entrant
from referee._bots.terms import Terms
from referee._config.terms import read_terms, recorded_terms
from referee._formats.format import Challenge
from referee._text import excerpt
from referee._yaml import Node

T = TypeVar("T")


class _Row(Struct):
    name: str
    bot: str  # the frozen copy, from the league's folder
    alias: str


class _LeagueRatings(Struct):
    ratings: list[_Row]
    scoring: tuple[float, ...] = ()
    gauntlet: dict[str, Challenge] = {}


class _Matches(Struct):
    games_per_match: int
    duplicate: bool


class _LeagueState(Struct):
    terms: _Matches


class Inherited(Struct, frozen=True):
    """What a final has from its league, unless its config says otherwise."""

    terms: Terms
    games_per_match: int
    duplicate: bool
    scoring: tuple[float, ...]


def read_leaders(node: Node, base: Path, top: int) -> list[Entrant]:
    """The versions that lead a league, best first, under their real names. None is a house bot."""
    folder = located(node.text(), base)
    leaders = list(
        islice(_in_order(_read(node, folder, "ratings.json", _LeagueRatings), folder), top)
    )
    if not leaders:
        raise node.error(f"{excerpt(str(folder), 200)} has rated nobody but house bots")
    isolation = recorded_terms(folder).isolation
    # A sandbox that was asked for in the league stays, whatever the final says for the rest.
    return [
        replace(
            leader,
            limits=None,
            isolation="sandbox"
            if leader.bot.submitted and (leader.isolation or isolation) == "sandbox"
            else None,
        )
        for leader in leaders
    ]


def league_key(item: Node) -> Node | None:
    """The `league` key of this item of `bots`, if it has one."""
    return item.mapping().get("league") if item.is_mapping else None


def under_aliases(leaders: list[Entrant], node: Node, base: Path) -> list[Entrant]:
    """The leaders under the names that their league's site gives them."""
    rows = _read(node, located(node.text(), base), "ratings.json", _LeagueRatings).ratings
    aliases = {row.name: row.alias for row in rows}
    return [replace(leader, name=aliases[leader.name]) for leader in leaders]


def inherited(keys: dict[str, Node], base: Path, registry: Registry) -> Inherited | None:
    """From the first league that the config's `bots` names, or None if it names none."""
    nodes = [node for item in keys["bots"].items() if (node := league_key(item))]
    found = [_inherited(node, base, registry) for node in nodes]
    for node, other in zip(nodes, found, strict=True):
        if other.terms != found[0].terms and "terms" not in keys:
            raise node.error(
                "this league played on other terms than the first; say which hold, as in "
                f'"terms: {excerpt(node.text())}"'
            )
    return found[0] if found else None


def _inherited(node: Node, base: Path, registry: Registry) -> Inherited:
    folder = located(node.text(), base)
    matches = _read(node, folder, "league.json", _LeagueState).terms
    # The trust that one folder of submissions was given must not pass to another's.
    terms = replace(read_terms(folder, registry), isolation=recorded_terms(folder).isolation)
    scoring = _read(node, folder, "ratings.json", _LeagueRatings).scoring
    return Inherited(terms, matches.games_per_match, matches.duplicate, scoring)


def _in_order(standings: _LeagueRatings, folder: Path) -> Iterator[Entrant]:
    rows, challengers = standings.ratings, standings.gauntlet
    if challengers:  # the field did not compete
        rows = [row for row in rows if row.name in challengers]
        if not standings.scoring:
            rows.sort(key=lambda row: -challengers[row.name].field.score)
    for row in rows:
        entrant = load_entrant(folder / row.bot)
        if entrant.is_model or not entrant.bot.is_ours:
            yield replace(entrant, name=row.name)


def _read(node: Node, folder: Path, name: str, type: type[T]) -> T:
    try:
        return msgspec.json.decode((folder / name).read_bytes(), type=type)
    except (OSError, msgspec.DecodeError):
        raise node.error(
            f"{excerpt(str(folder), 200)} holds no league's standings; "
            'name the folder that "referee league" wrote, starting from this config\'s folder'
        ) from None
