"""One update, from the config to the pages. Each step can be repeated after a kill."""

import os
import secrets
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.registry import Registry
from referee._bots.store import load_entrant
from referee._errors import RefereeError, suggest
from referee._jobs.tournament import Launch
from referee._league.config import LeagueConfig
from referee._league.directory import Directory, directory_of
from referee._league.intake.upload import Upload
from referee._league.members import latest_uploads
from referee._league.pages.site import write_pages
from referee._league.play import RunPlayer
from referee._league.sheets import as_results, write_sheets
from referee._league.similarity.pairs import write_copies
from referee._league.standings import record_standings
from referee._league.state import STATE, League, Member, read_league, save_league, write_if_changed
from referee._league.versions import take_in
from referee._match.seeds import derive
from referee._runs.log import LOG
from referee._runs.results import Results
from referee._runs.store import locked
from referee._settings import Settings
from referee._text import excerpt, printable

NOTICES = "notices.txt"


class UpdateResult(Struct, frozen=True, kw_only=True):
    """What an update did, and the league after it."""

    league: League
    directory: Directory
    results: Results
    entered: list[Member]
    tables: int
    games: int
    notices: list[str]
    copies: int


def update_league(
    config: LeagueConfig,
    launch: Launch,
    registry: Registry,
) -> UpdateResult:
    """Take in what is new, play what is missing, and write whatever results have changed."""
    folder, settings = launch.folder, config.settings
    config = replace(config, private=(*config.private, os.path.abspath(folder)))
    date, notices = datetime.now(UTC).date().isoformat(), list(config.notices)
    if settings.seed is not None:
        settings.terms.warn_if_guessable(settings.seed, (u.entrant for u in config.uploads))
    _refuse_other_folder(folder)
    with locked(folder):
        league = _opened(folder, config)
        uploads = latest_uploads(league, config, notices)
        directory = directory_of(league, config, notices)
        withdrawn = directory.withdrawn
        _check_anchor(league, config, directory)
        save_league(league, folder)
        player = RunPlayer(league, config, launch, registry)
        player.finish_pending(withdrawn)
        uploads = {name: upload for name, upload in uploads.items() if name not in withdrawn}
        entered = take_in(league, uploads, config, folder, date)
        save_league(league, folder)
        player.play_missing(withdrawn)
        standings = record_standings(league, player.archive, withdrawn, settings.anchor, date)
        members = [member for member in league.members.values() if member.name not in withdrawn]
        copies = write_copies(league, list(league.members.values()), config, registry, folder)
        save_league(league, folder)
        results = as_results(standings, settings.rules)
        notices += _notices(members, uploads, directory, results, folder)
        notices = [printable(notice) for notice in dict.fromkeys(notices)]
        write_if_changed(folder / NOTICES, "".join(f"{notice}\n" for notice in notices))
        write_sheets(league, directory, results, folder)
        write_pages(league, directory, standings, player.archive, config, folder)
    return UpdateResult(
        league=league,
        directory=directory,
        results=results,
        entered=entered,
        tables=player.tables,
        games=player.games,
        notices=notices,
        copies=copies,
    )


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
    before, now = replace(config, settings=was).terms, config.terms
    if changes := [change for key in now for change in _changes(key, before[key], now[key])]:
        raise RefereeError(
            f"{printable(str(folder))} cannot go on with this config: {'; '.join(changes)}\n"
            "Games under different terms cannot be rated together. Undo that, or start a new "
            "league with another --out."
        )
    return league


def _changes(key: str, before: object, now: object) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        yield from (f"{key}.{k} was {value}" for k, value in before.items() if now[k] != value)
    elif before != now:
        yield f"{key} was {before}"


def _check_anchor(league: League, config: LeagueConfig, directory: Directory) -> None:
    if (anchor := config.settings.anchor) is None:
        return
    node = config.keys["anchor"]
    if anchor not in league.members:
        near = suggest(anchor, league.members)
        raise node.error(f'the anchor "{excerpt(anchor)}" is no entrant{near}')
    if anchor in directory.withdrawn:
        raise node.error(f'the anchor "{excerpt(anchor)}" is withdrawn; choose another')


def _notices(
    members: list[Member],
    uploads: Mapping[str, Upload],
    directory: Directory,
    results: Results,
    folder: Path,
) -> Iterator[str]:
    for member in members:
        name, version = member.name, len(member.versions)
        if member.refused:
            outcome = f"version {version} plays on" if version else "not entered"
            yield f"{name}: {outcome}, as the latest upload cannot start: {member.refused.message}"
        if member.refused and version and name in uploads:
            old, new = load_entrant(folder / member.versions[-1].bot), uploads[name].entrant
            if (old.limits, old.isolation) != (new.limits, new.isolation):
                yield (
                    f"{name}: version {version} keeps the limits and isolation that it entered "
                    "with, not the config's; withdraw them if it must not play so"
                )
        if member.stalled:
            yield f"{name}: version {version} no longer starts: {member.stalled.message}"
    if gone := [member.name for member in members if member.name not in uploads]:
        yield f"Not among the submissions now, so their last versions play on: {'; '.join(gone)}"
    if directory.absent:
        yield f"Nothing handed in by: {'; '.join(map(str, directory.absent))}"
    if results.ratings and not results.anchor:
        yield 'No anchor has played, so the scale moves with the field; set "anchor" to a house bot'
