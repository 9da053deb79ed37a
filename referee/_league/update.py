"""One update, from the config to the pages. Each step can be repeated after a kill."""

import os
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from referee._arena import check_workers
from referee._bots.entrant import Isolation
from referee._bots.registry import Registry
from referee._config.limits import read_isolation
from referee._config.read import overridden
from referee._errors import RefereeError, suggest
from referee._jobs.tournament import Launch
from referee._league.accounting import write_intake
from referee._league.advice import study_versions
from referee._league.config import LeagueConfig, read_league_config
from referee._league.directory import directory_of
from referee._league.grades import graded, write_grades
from referee._league.job import Updated
from referee._league.members import Intake
from referee._league.models import Models
from referee._league.notices import NOTICES, Notices, faulty
from referee._league.pages.site import Pages
from referee._league.placement import remember
from referee._league.play import RunPlayer
from referee._league.sheets import as_results, standings_json, write_sheets
from referee._league.similarity.copies import write_copies
from referee._league.standings import movement, record_standings
from referee._league.state import STATE, League, read_league, save_league, write_if_changed
from referee._league.summary import summary
from referee._league.versions import take_in
from referee._llm.transcripts import read_usage
from referee._match.seeds import derive
from referee._runs.log import LOG
from referee._runs.record import changed_settings
from referee._runs.store import locked
from referee._settings import Settings
from referee._text import excerpt, printable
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
    config: LeagueConfig,
    out: str | os.PathLike[str] | None,
    workers: int | None,
    cluster: str | None,
    registry: Registry,
) -> Updated:
    """Take in what is new, play what is missing, and write whatever results have changed."""
    check_workers(workers, cluster)
    folder, settings = Path(out or Path("runs", config.name)), config.settings
    config = replace(config, private=(*config.private, os.path.abspath(folder)))
    date, entrants = datetime.now(UTC).date().isoformat(), [e.entrant for e in config.entries]
    if settings.seed is not None:
        settings.terms.warn_if_guessable(settings.seed, entrants)
    _refuse_other_folder(folder)
    with locked(folder):
        league = _opened(folder, config)
        intake = Intake(league, config)
        withdrawn = directory_of(league, config, intake).withdrawn
        _check_anchor_and_scale(league, config, withdrawn)
        save_league(league, folder)
        launch = Launch(folder=folder, workers=workers, cluster=cluster)
        models = Models(league, intake.latest, folder)
        player = RunPlayer(league, config, launch, registry, models)
        player.finish_pending(withdrawn)
        latest = {name: entry for name, entry in intake.latest.items() if name not in withdrawn}
        entered = take_in(league, latest, config, folder, date, models)
        # Again, since a person moves to a new team only once its upload has started.
        directory = directory_of(league, config, intake)
        remember(league, intake, directory.placement)
        save_league(league, folder)
        player.play_missing(directory.withdrawn)
        standings = record_standings(league, player.archive, directory.withdrawn, settings, date)
        save_league(league, folder)
        notices = [*Notices(league, config, intake, directory, folder), *faulty(standings.tally)]
        if standings.ratings and not standings.anchor:
            remedy = 'set "anchor" to a house bot'
            notices.append(f"No anchor has played, so the scale moves with the field; {remedy}")
        grades = {}
        if config.grading:
            grades = graded(config.grading, standings.ratings, directory, notices)
            write_grades(league, config.grading, config.roster, directory, grades, folder)
        notices = [printable(notice) for notice in dict.fromkeys(notices)]
        write_if_changed(folder / NOTICES, "".join(f"{notice}\n" for notice in notices))
        write_intake(league, config, intake, directory, folder)
        write_sheets(league, directory, results := as_results(league, standings, settings), folder)
        study_versions(league, standings, directory.withdrawn, folder, workers)
        Pages(league, directory, standings, player.archive, config, grades, folder).write()
        # Last, so that the memory which the house bots keep is not added to the peak.
        copies = write_copies(league, config, directory.placement.ever, registry, folder)
        save_league(league, folder)
    moves = {rating.name: movement(league.history, rating.name) for rating in standings.ratings}
    updated = Updated(
        **standings_json(league, directory, results),
        folder=folder,
        entered={member.name: len(member.versions) for member in entered},
        changes={name: moved[1] for name, moved in moves.items() if moved},
        grades={name: grade.score for name, grade in grades.items()},
        games=player.games,
        tables=player.tables,
        notices=notices,
        copies=copies,
        usage=read_usage(*player.paid_runs),
    )
    return updated._told_as(summary(updated))


def _refuse_other_folder(folder: Path) -> None:
    """A league replaces and deletes files, so it starts only where none of them is in the way."""
    ours = ("run.json", "ratings.json", "ratings.csv", "history.csv", "site", "feedback", "runs")
    if not (folder / STATE).exists() and (found := [n for n in ours if (folder / n).exists()]):
        raise RefereeError(
            f"{printable(str(folder))} holds {found[0]} but no {STATE}, so it is no league's "
            "folder; choose another --out"
        )


def _opened(folder: Path, config: LeagueConfig) -> League:
    if not (folder / STATE).exists():
        seed = config.settings.seed
        salt = secrets.token_hex(16) if seed is None else derive("aliases", seed).hex()
        return League(salt=salt, terms=config.terms)
    league = read_league(folder)
    played = league.live_runs or any(log.stat().st_size for log in folder.glob(f"runs/*/{LOG}*"))
    if not played and msgspec.json.encode(league.terms) != msgspec.json.encode(config.terms):
        league.terms, league.pending = config.terms, None
    # Read as settings, so that a key which a later release adds has its default.
    was = msgspec.convert(league.terms | {"entrants": []}, Settings)
    if changes := list(changed_settings(was, config.settings, config.terms)):
        raise RefereeError(
            f"{printable(str(folder))} cannot go on with this config: {'; '.join(changes)}\n"
            "Games under different terms cannot be rated together. Undo that, or start a new "
            "league with another --out."
        )
    return league


def _check_anchor_and_scale(league: League, config: LeagueConfig, withdrawn: set[str]) -> None:
    """Raise unless the anchor and the entrants of the grades' scale are all in the league."""
    needed = {}
    if config.grading:
        steps = config.keys["grades"].mapping()["scale"].mapping()
        needed = {name: ("the scale's", node) for name, node in steps.items()}
    if (anchor := config.settings.anchor) is not None:
        needed[anchor] = "the anchor", config.keys["anchor"]
    for name, (what, node) in needed.items():
        if name not in league.members:
            raise node.error(
                f'{what} "{excerpt(name)}" is no entrant{suggest(name, league.members)}'
            )
        if name in withdrawn:
            raise node.error(f'{what} "{excerpt(name)}" is withdrawn; choose another')
