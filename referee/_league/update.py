"""One update, as a list of steps. Each step can be repeated after a kill."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee._bots.entrant import Isolation
from referee._bots.registry import Registry
from referee._config.limits import read_isolation
from referee._config.read import overridden
from referee._league.accounting import write_intake
from referee._league.admission import take_in_uploads
from referee._league.config import LeagueConfig, read_league_config
from referee._league.gathering import GatheredConfig
from referee._league.grading import grade
from referee._league.job import Updated
from referee._league.outputs import write_notices, write_results
from referee._league.refusals import Refusals
from referee._league.season import Season, open_season
from referee._league.standings import RatedTables, record_standings
from referee._yaml import read_value


def league_config(
    source: Path | Mapping[str, Any],
    isolation: Isolation | None,
    install_requirements: bool,
    registry: Registry,
) -> LeagueConfig:
    """The config, with what the flags have to say over it."""
    isolation = isolation and read_isolation(read_value(isolation, "isolation"))
    config = read_league_config(source, registry)
    return replace(config, settings=overridden(config.settings, isolation, install_requirements))


def update(
    config: GatheredConfig,
    out: str | os.PathLike[str] | None,
    workers: int | None,
    cluster: str | None,
    registry: Registry,
    tell: Callable[[str], object] = lambda line: None,
) -> Updated:
    """Take in what is new, play what is missing, and write whatever results have changed.

    `tell` is given a line for each upload as it is refused.
    """
    with open_season(config, out, workers, cluster, registry) as season:
        season.player.finish_pending(season.directory.withdrawn)
        take_in_uploads(season, on_refusal=(refusals := Refusals(season, tell)))
        if season.entered or refusals.lines:  # so that nobody need wait for the games to read these
            write_notices(season)
            write_intake(season.league, season.folder)
        season.player.play_missing(season.directory.withdrawn)
        standings = rate(season)
        return write_results(season, standings, grade(season))


def rate(season: Season) -> RatedTables:
    """Rate the games played so far, and add the standings to the league's history."""
    withdrawn, settings = season.directory.withdrawn, season.config.settings
    archive = season.player.archive
    standings = record_standings(season.league, archive, withdrawn, settings, season.date)
    season.save()
    if standings.ratings and not standings.anchor:
        remedy = 'set "anchor" to a house bot'
        season.notices.append(f"No anchor has played, so the scale moves with the field; {remedy}")
    return standings
