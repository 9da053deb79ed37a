"""`serve`, from opening the league's folder until it is interrupted."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from referee._bots.registry import Registry
from referee._errors import RefereeError
from referee._league.config import read_league_config
from referee._league.gathering import gather
from referee._league.season import Season, open_season
from referee._seats.cores import usable_cores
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
    ):
        door, address = Door(season.folder, wake.set), given or address_of(listener)

        def keeper_of(season: Season) -> Keeper:
            keeper = Keeper(season, door, wake, lanes, address, say)
            keeper.open_door()
            return keeper

        venue = Venue(door, keeper_of(season), address, is_proxied=bool(given))
        with serving(make_app(venue), listener):
            while True:
                keeper = venue.keeper
                try:
                    with keeper.working():
                        venue.reread.clear()
                        on_ready(venue)
                        on_ready = lambda _: None  # noqa: E731
                        while not venue.reread.is_set():
                            keeper.step()
                except KeyboardInterrupt:
                    keeper.leave_files_current()
                    raise
                try:
                    again = Season(
                        gather(read_league_config(config, registry), registry),
                        season.launch,
                        registry,
                        unpack=False,
                    )
                    venue.keeper = keeper_of(again)
                except RefereeError as error:
                    venue.reread_error = f"The config was not taken: {error}"
