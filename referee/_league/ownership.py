"""A league belongs to one config, so that a second class can never replace the first's results."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from referee._errors import RefereeError
from referee._league.state import League
from referee._text import printable


def config_path(folder: Path, config: Path) -> str:
    """The config's path from the league's folder, so that the two can be moved together."""
    # The file itself may be a link, which stays the same config wherever it is made to point.
    path = os.path.join(os.path.realpath(config.parent), config.name)
    with suppress(ValueError):  # on Windows, no path leads to another drive
        path = os.path.relpath(path, os.path.realpath(folder))
    return Path(path).as_posix()


def refuse_another_config(league: League, folder: Path, config: Path, chosen: bool) -> None:
    """Raise if the league belongs to some other config.

    One whose config is no longer there can pass to this one, if the user has `chosen` its folder.
    """
    if league.config in ("", config_path(folder, config)):
        return
    shown = printable(str(folder))
    owner = os.path.normpath(os.path.join(os.path.realpath(folder), league.config))
    if not os.path.isfile(owner):
        if not chosen:
            raise _in_doubt(folder)
    elif not (config.is_file() and config.samefile(owner)):
        raise RefereeError(
            f"{shown} is the league of another config, {printable(owner)}. For a new league, "
            "choose another --out. To carry this one on, rename that file and give "
            f'"--out {shown}".'
        )


def refuse_another_class(league: League, folder: Path, present: Collection[str]) -> None:
    """Raise if a league that names no config has submissions, and only other ones are `present`."""
    submitted = {name for name in present if league.members[name].submitted}
    known = {member.name for member in league.playing if member.submitted}
    if not league.config and submitted and known and known.isdisjoint(submitted):
        raise _in_doubt(folder)


def _in_doubt(folder: Path) -> RefereeError:
    shown = printable(str(folder))
    return RefereeError(
        f"{shown} seems to be the league of another config. For a new league, choose another "
        f'--out. If it is this config\'s league, add "--out {shown}" once.'
    )
