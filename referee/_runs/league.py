"""What a reader of a league's logs must know: which games count, and under what names.

A league's runs call each version `name@number`. Its standings rest on the games between current
versions, and call each by its plain name.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from referee._errors import RefereeError
from referee._migrate.league import migrate_league
from referee._ratings.table import CENTRE
from referee._settings import Settings
from referee._text import excerpt, printable

LEAGUE = "league.json"
_DAMAGED = (OSError, ValueError, LookupError, TypeError, AttributeError, msgspec.MsgspecError)


class LeagueView(Struct, frozen=True, kw_only=True):
    """A league as its last update left it.

    `names` has the plain name of each version that is rated, and `runs` the folders that hold
    their games. `settings` has those names as its entrants.
    """

    names: dict[str, str]
    runs: frozenset[str]
    settings: Settings
    left_out: list[dict[str, str]]

    def counts(self, labels: Sequence[str]) -> bool:
        """Whether a game between these versions is part of the standings."""
        if not all(label in self.names for label in labels):
            return False
        challengers = sum(self.names[label] in self.settings.challengers for label in labels)
        return self.settings.format != "gauntlet" or challengers == 1


def view_league(folder: Path) -> LeagueView:
    """Read a league's folder. Raises `RefereeError` if its state is damaged."""
    path = folder / LEAGUE
    try:
        league = migrate_league(json.loads(path.read_bytes()), folder)
        path = folder / "ratings.json"
        results = json.loads(path.read_bytes()) if path.exists() else {}
        scoring, left_out = results.get("scoring", ()), results.get("left_out", [])
        path = folder / LEAGUE
        return _view(league, scoring, left_out)
    except _DAMAGED as error:
        reason = excerpt(str(error), 200)
        raise RefereeError(f"{printable(str(path))}: cannot read the league: {reason}") from None


def _view(league: dict[str, Any], scoring: Any, left_out: Any) -> LeagueView:
    # A place is its rank, its version, and its Elo with the two ends of the interval.
    places = league["history"][-1]["places"] if league.get("history") else {}
    anchors = [name for name, place in places.items() if place[2:5] == [CENTRE] * 3]
    settings = league["terms"] | {
        "entrants": [{"name": name} for name in sorted(places)],
        "challengers": [n for n in sorted(places) if league["members"][n].get("challenger")],
        "anchor": next(iter(anchors), None),
        "scoring": scoring,
    }
    return LeagueView(
        names={f"{name}@{place[1]}": name for name, place in places.items()},
        runs=frozenset(f"{run:04}" for run in (league["updates"][-1]["runs"] if places else ())),
        settings=msgspec.convert(settings, Settings),
        left_out=msgspec.convert(left_out, list[dict[str, str]]),
    )
