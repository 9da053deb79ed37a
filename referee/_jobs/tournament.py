"""A tournament from start to finish: admit, schedule, play, commit, rate."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._arena import Playing, open_arena
from referee._bots.registry import Registry
from referee._config.read import Config
from referee._errors import RefereeError
from referee._formats import FORMATS
from referee._formats.format import Fixture, Format
from referee._game.records import Game
from referee._jobs.admission import as_begun, keep_copies, leave_out
from referee._llm.client import RequestCount
from referee._llm.spending import announce_calls
from referee._match.block import Block, Job
from referee._output import Output, json_text, write_state
from referee._progress import report
from referee._ratings.seatings import warn_if_few_seatings
from referee._ratings.tally import Tally
from referee._runs.diagnostics import Diagnostics
from referee._runs.fault_pages import PAGES, remove_fault_pages, write_fault_pages
from referee._runs.log import RECORD, Log
from referee._runs.record import (
    adds_games,
    check_resumable,
    make_record,
    read_record,
)
from referee._runs.results import Results, results_from, write_ratings
from referee._runs.shown_deals import salts_for
from referee._runs.store import RESULTS, Store, refuse_if_used
from referee._settings import Settings


class Launch(Struct, frozen=True, kw_only=True):
    """How and where a config is run."""

    folder: Path
    workers: int | None = None
    cluster: str | None = None
    resume: bool = False
    skip_broken: bool = False
    shown: bool = False  # a report will show its deals, as those of the runs beside it may have
    budgets: dict[str, RequestCount] = {}  # for the models whose budgets outlast this run


def run(config: Config, launch: Launch, registry: Registry) -> Results:
    """Play whatever the folder lacks, and write the ratings and the entrants' pages."""
    folder, absolute = launch.folder, launch.folder.absolute()
    resuming = launch.resume and os.path.isfile(folder / RECORD)
    if not resuming:
        refuse_if_used(folder)
    with ExitStack() as stack:
        store = stack.enter_context(Store(folder)) if resuming else None
        old = read_record(folder) if resuming else None
        if resuming:
            Output(folder).check(*RESULTS, f"{PAGES.as_posix()}/")
        private = (*config.private, os.path.abspath(folder))
        settings = config.settings
        if not old:
            settings = replace(settings, seed=_first_seed(settings))
        settings = as_begun(settings, old, private, folder) if old else settings
        where = folder, launch.workers, launch.cluster
        arena = stack.enter_context(
            open_arena(settings.entrants, settings.terms, private, *where, budgets=launch.budgets)
        )
        settings, left_out = leave_out(settings, arena, old, launch.skip_broken)
        if launch.shown:
            settings = replace(settings, salts=salts_for(settings, folder, old))
        record = make_record(settings, left_out)
        if old:
            check_resumable(old, record, folder)
            if adds_games(old, record):
                remedy = "This run can be finished, but not added to; start another, with no seed"
                settings.terms.refuse_guessable(old.seed, settings.entrants, remedy)
            remove_fault_pages(folder, (absent.name for absent in old.left_out))  # it may be gone
        if store is None:
            store = stack.enter_context(Store(folder))
            refuse_if_used(folder)  # again, now that no one else can start here
        tally = store.recover()
        keep_copies(settings, absolute)
        write_state(absolute / RECORD, json_text(record))
        expected = _announce(settings, arena.job, tally)
        report(tally.games, expected)
        blocks = -(-expected // (settings.seats * settings.games_per_match))
        with arena.playing(expected, tally.games, blocks) as playing:
            _play(settings, playing, store, tally, absolute, registry)
        results = results_from([Log(folder)], settings.rules, tally, record)
        write_ratings(results, folder)
        write_fault_pages(results, folder, arena.failed)
        return results


def _first_seed(settings: Settings) -> int:
    if settings.seed is None:
        return secrets.randbits(128)
    settings.terms.refuse_guessable(settings.seed, settings.entrants)
    settings.terms.warn_if_guessable(settings.seed, settings.entrants)
    return settings.seed


def _announce(settings: Settings, job: Job, tally: Tally) -> int:
    """Warn of a schedule that is too thin or calls a model, and return its number of games."""
    plan = FORMATS[settings.format](settings, tally)
    games, tables = plan.expected_games(), plan.expected_games() // plan.games_per_table
    among, sides = len(job.entrants), settings.challengers
    if settings.listed_tables:  # a league's run: rated with others, and its models at every table
        among, sides = settings.seats, ()
    else:
        warn_if_few_seatings(
            seats=settings.seats,
            entrants=len(settings.entrants),
            tables=tables,
            games=settings.games,
            games_per_match=settings.games_per_match,
        )
    per_match = settings.games_per_match
    models = job.models if tally.games < games else {}
    announce_calls(models, among, job.rules, settings.seats, games, sides, False, per_match)
    return games


def _play(
    settings: Settings,
    playing: Playing,
    store: Store,
    tally: Tally,
    folder: Path,
    registry: Registry,
) -> None:
    schedule = FORMATS[settings.format](settings, tally)
    diagnostics = Diagnostics(folder)
    diagnostics.forget_after(tally.games)
    watched = registry.listens_to("referee_game_finished")
    for name in RESULTS:  # they would be out of date if this run were stopped
        Output(folder).remove(name)
    try:
        for phase in schedule.phases():
            for played in playing.play(_missing(phase, schedule)):
                diagnostics.add(played, tally.games, settings.limits.stderr)
                store.append(played.lines)
                tally.add(played.number, played.outcomes)
                for fault in played.faults:
                    tally.faults[fault.entrant][fault.kind] += 1
                for line in played.lines.splitlines() if watched else ():
                    game = msgspec.json.decode(line, type=Game)
                    registry.notify("referee_game_finished", game=game)
    finally:
        with suppress(RefereeError):  # a full disk has a more telling error on its way
            diagnostics.save()


def _missing(fixtures: Iterable[Fixture], schedule: Format) -> Iterator[Block]:
    """The blocks that the log lacks, or holds only the start of since `games` was raised.

    Those are played again from the start, and only their new games are logged.
    """
    tally = schedule.tally
    numbers = count(tally.next_block)
    for fixture in fixtures:
        number, games = tally.block(fixture.table, fixture.index) or (next(numbers), 0)
        if (logged := games // len(fixture.table)) < fixture.games:
            key, seating = schedule.key_and_seating(fixture.table, fixture.index)
            yield Block(number, key, seating, fixture.games, fixture.duplicate, logged)
