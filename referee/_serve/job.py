"""`serve`, from opening the league's folder until it is interrupted."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from referee._bots.registry import Registry
from referee._errors import RefereeError
from referee._league.config import read_league_config
from referee._league.gathering import GatheredConfig, gather
from referee._league.season import Season, open_season
from referee._seats.cores import usable_cores
from referee._serve.chores import write_files
from referee._serve.door import Door
from referee._serve.keeper import Keeper
from referee._serve.routes import make_app
from referee._serve.server import address_of, checked_url, listen, serving
from referee._serve.venue import Venue


def serve(
    config: Path,
    out: str | os.PathLike[str] | None,
    *,
    host: str,
    port: int,
    url: str | None,
    workers: int | None,
    on_ready: Callable[[Venue], object],
    say: Callable[[str], object],
) -> NoReturn:
    """Hold the contest. `on_ready` is called once it answers, and `say` is told of any trouble."""
    registry, wake, lanes = Registry(), threading.Event(), workers or usable_cores()
    given = url and checked_url(url)
    read = gather(read_league_config(config, registry), registry)
    sys.setswitchinterval(0.001)  # so that scheduling games keeps no request waiting
    with (
        closing(listen(host, port)) as listener,
        open_season(read, out, 1, None, registry, unpack=False) as season,
        ExitStack() as workers_running,
    ):
        door, address = Door(season.folder, wake.set), given or address_of(listener)

        def reopened(read: GatheredConfig) -> Season:
            return Season(read, season.launch, registry, unpack=False)

        def keeper_of(season: Season) -> Keeper:
            keeper = Keeper(season, door, wake, lanes, address, say)
            keeper.open_door()
            return keeper

        def work_under(read: GatheredConfig) -> None:
            workers_running.close()
            keeper = keeper_of(reopened(read))
            keeper.status = replace(keeper.status, board=venue.status.board)
            workers_running.enter_context(keeper.working())
            venue.keeper = keeper

        venue = Venue(door, keeper_of(season), address, is_proxied=bool(given))
        try:
            with serving(make_app(venue), listener):
                workers_running.enter_context(venue.keeper.working())
                on_ready(venue)
                while True:
                    while not venue.reread.is_set():
                        venue.keeper.step()
                    try:
                        work_under(again := gather(read_league_config(config, registry), registry))
                        read = again
                    except RefereeError as error:
                        venue.reread_error = f"The config was not taken: {error}"
                        work_under(read)
                    venue.reread.clear()
        except KeyboardInterrupt:
            workers_running.close()
            with suppress(RefereeError):
                _leave_results(reopened(read))  # from the disk, since a step may be half done
            raise


def _leave_results(season: Season) -> None:
    """Add the last standings to the history, and write them."""
    write_files(season)
    season.league.is_unfinished = False
    season.save()
