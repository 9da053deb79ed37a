"""The jobs of the command line, as functions."""

import os
import secrets
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from referee._errors import RefereeError
from referee._game.records import Game
from referee._game.rules import SEATS, Rules
from referee._game.state import GameState
from referee._ratings.table import Rating, rating_table
from referee._ratings.tally import Tally
from referee._seats.entrant import Entrant, Limits
from referee._seats.inline import InlineSeat
from referee._seats.seat import Fault, Seat, Start
from referee._seats.stage import Stage
from referee._tournament import runner
from referee._tournament.block import record
from referee._tournament.config.entrants import entrant_from_argument, numbered, read_entrants
from referee._tournament.config.nodes import read_value
from referee._tournament.config.read import MAX_SEED, Config, read_config
from referee._tournament.config.rules import as_rules
from referee._tournament.match import play_game
from referee._tournament.registry import Registry, installed
from referee._tournament.run_folder.log import Log, unlike_rules
from referee._tournament.run_folder.results import Results, read_results
from referee._tournament.run_folder.store import default_folder
from referee._tournament.seeds import Deal, derive


class Run(Struct, frozen=True, kw_only=True):
    """A finished tournament: its folder, and its ratings, best first."""

    folder: Path
    ratings: list[Rating]


def play(
    bots: Sequence[object],
    *,
    rules: Rules | str | Mapping[str, Any] = "standard",
    seed: int | None = None,
) -> Game:
    """Play one game in this process, seating the bots in the order given.

    A bot is a function, a class, an object with `act`, or anything that a config's `bots` can
    list. A fault is penalised as usual, and its message is raised as a warning.
    """
    if isinstance(bots, str) or len(bots) not in SEATS:
        raise RefereeError(f"a game needs a list of {SEATS[0]} to {SEATS[-1]} bots")
    chosen = as_rules(rules)
    key = derive("play", secrets.randbits(128) if seed is None else _seed(seed))
    deal, state = Deal(key, chosen, len(bots)), GameState(chosen, len(bots))
    entrants = [entrant_for(bot) for bot in bots]
    names = numbered(
        entrant.name if entrant else getattr(bot, "__name__", type(bot).__name__)
        for bot, entrant in zip(bots, entrants, strict=True)
    )
    with ExitStack() as stack:
        stage = stack.enter_context(Stage("none", Limits()))
        seats = []
        for place, (bot, entrant) in enumerate(zip(bots, entrants, strict=True)):
            start = Start(chosen, place, len(bots), 1, deal.match_seed(place), {})
            try:
                entrant = entrant and stage.build(replace(entrant, name=names[place]))
                seats.append(started_seat(stage, entrant or bot, start))
            except Fault as fault:
                raise RefereeError(f"{names[place]} cannot start: {fault.message}") from fault
            stack.callback(seats[-1].close)
        faults = play_game(state, deal, seats)
    for _, place, failure in faults:
        message = f"{names[place]}: {failure.kind}: {failure.message}\n{failure.detail}"
        warnings.warn(message.rstrip(), stacklevel=2)
    return record(state, deal, tuple(names), 0)


def run_tournament(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    resume: bool = False,
    seed: int | None = None,
    cluster: str | None = None,
    skip_broken: bool = False,
) -> Run:
    """Do what `referee tournament` does, for a YAML file or a mapping with the same keys."""
    if workers is not None and workers < 1:
        raise RefereeError(f"workers must be at least 1, not {workers}")
    registry = Registry()
    read = seeded(read_config(config, registry), seed)
    folder = default_folder(read.name, resume) if out is None else Path(out)
    launch = runner.Launch(
        folder=folder, workers=workers, cluster=cluster, resume=resume, skip_broken=skip_broken
    )
    return Run(folder=folder, ratings=hold_tournament(read, launch, registry).ratings)


def read_games(run: str | os.PathLike[str]) -> Iterator[Game]:
    """The games of a run folder or a log file, read one at a time."""
    return (game for _, game in Log(run).games())


def rate(*runs: str | os.PathLike[str] | Iterable[Game], anchor: str | None = None) -> list[Rating]:
    """Ratings, best first, from run folders and log files, or else from iterables of games."""
    paths = [run for run in runs if isinstance(run, str | os.PathLike)]
    if paths and len(paths) == len(runs):
        return read_results(paths, anchor).ratings
    tally, rules = Tally(), []

    def alike(games: Iterable[Game]) -> Iterator[Game]:
        for game in games:
            if not isinstance(game, Game):
                raise RefereeError("rate takes paths as separate arguments, or iterables of games")
            if game.rules not in rules:
                rules.append(game.rules)
            if len(rules) > 1:
                raise RefereeError(unlike_rules(game.rules, rules[0]))
            yield game

    for run in runs:
        tally.add_games(alike(read_games(run) if isinstance(run, str | os.PathLike) else run))
    return rating_table(tally, anchor)


def hold_tournament(
    config: Config,
    launch: runner.Launch,
    registry: Registry,
    progress: runner.Progress = lambda done, expected: None,
) -> Results:
    """Play, write every file of the run folder, and tell the plugins."""
    from referee._web.report import write_report  # `play` and `rate` need no templates

    results = runner.run(config, launch, registry, progress)
    write_report(results, launch.folder / "report.html")
    run = Run(folder=launch.folder, ratings=results.ratings)
    registry.notify("referee_tournament_finished", run=run)
    return results


def seeded(config: Config, seed: int | None) -> Config:
    """The config with its seed overridden, if there is one to override it with."""
    if seed is None:
        return config
    return replace(config, settings=replace(config.settings, seed=_seed(seed)))


def entrant_for(bot: object) -> Entrant | None:
    """The entrant that a library caller names. None for a bot that is already in hand."""
    if isinstance(bot, str | os.PathLike):
        return entrant_from_argument(os.fspath(bot), installed())
    if isinstance(bot, Mapping):
        return read_entrants(read_value(bot, "bot"), Path.cwd(), installed())[0]
    return None


def started_seat(stage: Stage, bot: object, start: Start) -> Seat:
    """A running seat for an entrant, or for a bot that is already in hand."""
    if isinstance(bot, Entrant):
        return stage.started_seat(bot, replace(start, options=bot.options))
    seat = InlineSeat(bot, start)
    seat.start()
    return seat


def _seed(seed: int) -> int:
    return read_value(seed, "seed").whole(0, MAX_SEED)
