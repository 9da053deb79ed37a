"""`update_league`, and what it returns."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import field

from referee._bots.entrant import Isolation
from referee._bots.registry import Registry
from referee._jobs.result import Result
from referee._ratings.table import Rating

if TYPE_CHECKING:
    from referee._formats.format import Challenge
    from referee._llm.transcripts import Usage


class Standing(Rating, frozen=True, kw_only=True):
    """A league entrant's rating. `bot` is the path of its frozen copy, from the league's folder."""

    version: int
    id: str
    alias: str
    commit: str
    bot: str


class Updated(Result, frozen=True, kw_only=True):
    """A league after an update. Up to `scoring`, these are the keys of its `ratings.json`.

    `entered` has the number of each new version, `changes` the Elo that each entrant gained when
    the standings last moved, and `grades` its score. `games`, `tables` and `grading_games` were
    played this time.
    """

    format: int
    ratings: list[Standing]
    head_to_head: dict[str, dict[str, Any]]
    places: dict[str, int]
    left_out: list[dict[str, str]]
    gauntlet: dict[str, "Challenge"] = field(default_factory=dict)
    scoring: tuple[float, ...] = ()
    folder: Path
    entered: dict[str, int]
    changes: dict[str, int]
    grades: dict[str, float]
    games: int
    tables: int
    grading_games: int
    notices: list[str]
    copies: int  # groups in copies.txt
    usage: dict[str, "Usage"]  # by each version of a model, in the runs finished this time

    def __repr__(self) -> str:
        return f"<League {self.folder}: {len(self.ratings)} rated, {len(self.notices)} notices>"


def update_league(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    isolation: Isolation | None = None,
    install_requirements: bool = False,
) -> Updated:
    """Bring a league up to date, and return its standings and what this update changed.

    It takes in new submissions, plays the missing games, and writes the results and pages. `config`
    is the path of a config file, or a mapping with the same keys. `out` is the league's folder. The
    other keywords are the flags of `referee league`.

    Raises `RefereeError` if the config is invalid or the update cannot go on. A broken submission
    does not raise: it is reported in the result's `notices`.
    """
    from referee._league.gathering import gather  # `from referee import *` stays quick
    from referee._league.update import league_config, update

    source = config if isinstance(config, Mapping) else Path(config)
    read = league_config(source, isolation, install_requirements, registry := Registry())
    return update(gather(read, registry), out, workers, cluster, registry)
