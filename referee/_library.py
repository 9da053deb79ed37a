"""The jobs of the command line, as functions."""

import os
import secrets
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from referee._arena import Terms, open_arena
from referee._bots.fault import Fault
from referee._bots.registry import Registry
from referee._config.entrants import entrants_for
from referee._config.read import (
    Config,
    checked_seed,
    gather_entrants,
    overridden,
    read_config,
    seeded,
)
from referee._config.rules import as_rules
from referee._errors import RefereeError
from referee._game.records import Game
from referee._game.rules import SEATS, Rules
from referee._game.state import GameState
from referee._jobs import tournament
from referee._jobs.admission import config_of_run
from referee._match.block import finished_game
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._ratings.table import Rating, rating_table
from referee._runs.fault_pages import PAGES
from referee._runs.log import RECORD, Log
from referee._runs.merged import MergedLogs, Source
from referee._runs.pooling import pooled
from referee._runs.results import Results, read_results
from referee._runs.store import default_folder, refuse_foreign_copies
from referee._seats.seat import Match
from referee._text import printable

if TYPE_CHECKING:
    from referee._jobs.luck.scores import Luck


class Run(Struct, frozen=True, kw_only=True):
    """A finished tournament: its `folder`, and its `ratings`, best first.

    A `Run` can be used wherever the path of its folder can.
    """

    folder: Path
    ratings: list[Rating]

    def __fspath__(self) -> str:
        return str(self.folder)


def play(
    bots: Sequence[object],
    *,
    rules: Rules | str | Mapping[str, Any] = "standard",
    seed: int | None = None,
) -> Game:
    """Play one game in this process and return it. The bots are seated in the order given.

    A bot is a function, a class, an object with `act`, or anything that a config's `bots` can
    list. A submission still plays in a sandbox. `rules` is a `Rules`, a preset's name or a mapping
    of fields. `seed` fixes the dice.

    A bot's fault is penalised as the rules say, and reported as a warning. Raises `RefereeError`
    if an argument is invalid or a bot cannot start.
    """
    if isinstance(bots, str) or len(bots) not in SEATS:
        raise RefereeError(f"a game needs a list of {SEATS[0]} to {SEATS[-1]} bots")
    chosen = as_rules(rules)
    key = derive("play", secrets.randbits(128) if seed is None else checked_seed(seed))
    deal, state = Deal(key, chosen, len(bots)), GameState(chosen, len(bots))
    terms = Terms(chosen, len(bots))
    entrants = [
        e if e.bot.submitted or e.isolation else replace(e, isolation="none")
        for e in entrants_for(bots)
    ]
    names = [entrant.name for entrant in entrants]
    with ExitStack() as stack:
        arena = stack.enter_context(open_arena(entrants, terms, one_game=True))
        match, seats = Match(chosen, 1, deal.match_seeds()), []
        for place, name in enumerate(names):
            try:
                seats.append(arena.started_seat(name, match, place))
            except Fault as fault:
                raise RefereeError(f"{name} cannot start: {fault.message}") from fault
            stack.callback(seats[-1].close)
        faults = play_game(state, deal, seats)
    for _, place, failure in faults:
        message = f"{names[place]}: {failure.kind}: {failure.message}\n{failure.detail}"
        warnings.warn(message.rstrip(), stacklevel=2)
    return finished_game(state, deal, tuple(names), 0)


def run_tournament(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    resume: bool = False,
    seed: int | None = None,
    cluster: str | None = None,
    skip_broken: bool = False,
    install_requirements: bool = False,
) -> Run:
    """Play a tournament, write its run folder, and return the `Run`.

    `config` is the path of a config file, a mapping with the same keys, or a run folder to resume
    or play again. The keywords are the flags of `referee tournament`.

    Warns if any bot made a fault. Raises `RefereeError` if the config is invalid, if the run cannot
    go on, or if an entrant cannot start and `skip_broken` is not set.
    """
    registry = Registry()
    read, folder = config_and_folder(config, out, resume, registry)
    read = replace(read, settings=overridden(read.settings, None, install_requirements))
    read = seeded(read, seed)
    launch = tournament.Launch(
        folder=folder, workers=workers, cluster=cluster, resume=resume, skip_broken=skip_broken
    )
    ratings = hold_tournament(read, launch, registry).ratings
    if faulty := ", ".join(
        f"{rating.name} ({rating.faults})" for rating in ratings if rating.faults
    ):
        warnings.warn(f"faults by {faulty}: see {folder / PAGES}", stacklevel=2)
    return Run(folder=folder, ratings=ratings)


def read_games(run: str | os.PathLike[str]) -> Iterator[Game]:
    """Iterate over the games of a run folder, a league's folder or a log file, one at a time.

    Raises `RefereeError` if there is no log, or on reaching a line that is not a game.
    """
    return (game for _, game in Log(run).games())


def rate(*runs: str | os.PathLike[str] | Iterable[Game], anchor: str | None = None) -> list[Rating]:
    """Rate the games of all the `runs` together, and return each entrant's `Rating`, best first.

    Each of `runs` is a run folder, a league's folder, a log file or an iterable of games. `anchor`
    names the entrant to put at 1500. Raises `RefereeError` if a run cannot be read, the games have
    different rules, or `anchor` did not play.
    """
    paths = [run for run in runs if isinstance(run, str | os.PathLike)]
    if paths and len(paths) == len(runs):
        return read_results(paths, anchor).ratings
    games = [run for run in runs if not isinstance(run, str | os.PathLike)]
    sources: list[Source] = [*pooled([Log(path) for path in paths]), *games]
    return rating_table(MergedLogs(sources).tally(), anchor)


def luck(*runs: str | os.PathLike[str], without: Collection[str] = ()) -> list["Luck"]:
    """Return heads-up scores against house bots with the luck taken out, as `ratings --luck` does.

    There is a row for each entrant and house bot that met. The games of the entrants in `without`
    are skipped. If the method applies to no game, it warns with the reason and returns no rows.
    Raises `RefereeError` if a run cannot be read.
    """
    from referee._jobs.luck.scores import luck_scores, why_not  # it loads NumPy

    results = read_results(runs, without=without)
    if reason := why_not(results):
        warnings.warn(f"luck does not apply: {reason}", stacklevel=2)
    return luck_scores(results)


def config_and_folder(
    source: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None,
    resume: bool,
    registry: Registry,
) -> tuple[Config, Path]:
    """What to play and where. A run folder stands for the config that it was played by."""
    if isinstance(source, Mapping) or not os.path.isfile(Path(source, RECORD)):
        config = gather_entrants(read_config(source, registry), registry)
        return config, default_folder(config.name, resume) if out is None else Path(out)
    if out is None and not resume:
        raise RefereeError(
            f"{printable(str(Path(source)))} is a run; carry it on with --resume, "
            "or play it again into another folder with --out"
        )
    return config_of_run(Path(source)), Path(source if out is None else out)


def hold_tournament(
    config: Config,
    launch: tournament.Launch,
    registry: Registry,
) -> Results:
    """Play, write every file of the run folder, and tell the plugins."""
    from referee._web.report import write_report  # `play` and `rate` need no templates

    refuse_foreign_copies(launch.folder, config.settings.names)
    results = tournament.run(config, replace(launch, shown=True), registry)
    write_report(results, launch.folder / "report.html")
    run = Run(folder=launch.folder, ratings=results.ratings)
    registry.notify("referee_tournament_finished", run=run)
    return results
