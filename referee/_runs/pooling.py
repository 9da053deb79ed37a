"""Opening several runs to be rated together, with two bots of one name kept apart."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import msgspec

from referee._runs.log import Log
from referee._runs.record import RecordedBot, read_record
from referee._text import printable


def pooled(given: Sequence[Log]) -> list[Log]:
    """The log of each run, and of each run of a league that has games which count.

    Where a name stands for different code or options, each of those bots is called `name@run`,
    after the first run that it played in.
    """
    if len(given) > 1:
        _name_apart(given)
    return [part for log in given for part in log.parts]


def _identity(bot: RecordedBot) -> bytes:
    """What makes two recorded bots the same one, wherever their files lay."""
    source = re.sub(r"[^\s]*[/\\]", "", bot.source)
    facts = source, sorted(bot.files.values()), bot.options, bot.packages
    return msgspec.json.encode(facts, order="sorted")


def _name_apart(given: Sequence[Log]) -> None:
    bots = [_bots_of(log) for log in given]
    first_runs: dict[str, dict[bytes, str]] = {}
    for tag, found in zip(_tags(given), bots, strict=True):
        for name, identity in found.values():
            first_runs.setdefault(name, {}).setdefault(identity, tag)
    taken, split = set(first_runs), {}
    for name, runs in first_runs.items():
        for identity, tag in runs.items() if len(runs) > 1 else ():
            new = f"{name}@{tag}"
            while new in taken:
                new += "'"
            taken.add(new)
            split[name, identity] = new
    for log, found in zip(given, bots, strict=True):
        renamed = {logged: split[bot] for logged, bot in found.items() if bot in split}
        for part in log.parts:
            part.names = part.names | renamed
    if split:
        names = printable(", ".join(split.values()))
        warnings.warn(f"code or options differ by run, so these are apart: {names}", stacklevel=1)


def _bots_of(log: Log) -> dict[str, tuple[str, bytes]]:
    """Each entrant's name and identity, by what the log calls it."""
    found: dict[str, tuple[str, bytes]] = {}
    for part in log.parts:
        for bot in read_record(part.folder).bots if part.folder else ():
            if not log.league or bot.name in part.names:
                found.setdefault(bot.name, (part.names.get(bot.name, bot.name), _identity(bot)))
    return found


def _tags(given: Sequence[Log]) -> list[str]:
    """A short word for each run: as many of its path's last parts as tell the runs apart."""
    paths = [Path(os.path.abspath(log.folder or log.given)).parts for log in given]
    length = 1
    while len({path[-length:] for path in paths}) < len(set(paths)):
        length += 1
    return ["/".join(path[-length:]) for path in paths]
