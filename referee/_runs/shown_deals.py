"""Keeping a submission away from deals that were played, and so shown, before it was written.

Deals follow from the seed and the names at a table, and a gauntlet's challengers all share theirs.
So a late challenger, or new code under an old name, would meet deals that a report has shown.
Such an entrant gets a salt, which changes the deals of its own tables and of no others.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from referee._errors import RefereeError
from referee._match.seeds import derive
from referee._runs.log import RECORD, Log
from referee._runs.record import RecordedBot, RunRecord, make_record, read_record
from referee._settings import Settings
from referee._text import printable


def salts_for(settings: Settings, folder: Path, old: RunRecord | None) -> dict[str, str]:
    """The salt of each entrant that needs one. `old` is the record of a run that is resumed.

    Earlier games are looked for in `folder`, in the folders beside it and under `runs/`.
    """
    salts = dict(old.settings.salts if old else settings.salts)
    settled = {*salts, *(old.settings.names if old else ())}
    arriving = {e.name for e in settings.entrants if e.bot.submitted} - settled
    if not arriving:
        return salts
    earlier = [(path, run, run.settings) for path, run in _played_with(settings.seed, folder)]
    exposed: dict[str, list[str]] = {}
    shown_in = folder
    for bot in (bot for bot in make_record(settings, []).bots if bot.name in arriving):
        challenges = bot.name in settings.challengers
        seen = []
        for path, run, was in earlier:
            alike = (bot.name in was.challengers) == challenges
            if alike and any(_same_code(bot, other) for other in run.bots):
                # This code is older than the deals that it met there, so it may meet them again.
                salts |= {bot.name: was.salts[bot.name]} if bot.name in was.salts else {}
                break
            if was.challengers if challenges else bot.name in was.names:
                seen.append(path)
        else:
            if seen:
                exposed[bot.name], shown_in = sorted(bot.files.values()), seen[0]
    if exposed:
        warnings.warn(
            f"{printable(str(shown_in))} has shown deals of this seed, so these submissions get "
            f"new ones: {printable(', '.join(exposed))}",
            stacklevel=1,
        )
    # Those who arrive together share a salt, so that challengers are still compared on like dice.
    # Their code is part of it, so no code can be written to suit its own deals.
    return salts | dict.fromkeys(exposed, derive("salt", exposed).hex())


def _same_code(bot: RecordedBot, other: RecordedBot) -> bool:
    return bot.name == other.name and sorted(bot.files.values()) == sorted(other.files.values())


def _played_with(seed: int | None, folder: Path) -> Iterator[tuple[Path, RunRecord]]:
    """The runs at hand that have this seed and at least one game."""
    beside = Path(os.path.abspath(folder)).parent if folder.name in ("", "..") else folder.parent
    others = [*beside.glob(f"*/{RECORD}"), *Path("runs").glob(f"*/{RECORD}")]
    for path in dict.fromkeys([folder / RECORD, *sorted(others)]):
        with suppress(OSError, RefereeError):  # a folder that cannot be read is no run of ours
            played = (
                str(seed).encode() in path.read_bytes() and Log(path.parent).path.stat().st_size
            )
            if played and (record := read_record(path.parent)).seed == seed:
                yield path.parent, record
