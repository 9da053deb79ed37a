"""How a changed bot did in a run, against the last time that the same config was played."""

import re
from collections.abc import Iterator
from math import sqrt
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec import Struct

from referee._bots.terms import Terms
from referee._errors import RefereeError
from referee._runs.entrant_files import copy_path
from referee._runs.recent import runs_in
from referee._runs.record import RecordedBot, RunRecord, read_record
from referee._runs.results import Results
from referee._runs.shell import command_line
from referee._text import counted, printable

_RUNS_SEARCHED = 20
_MOST_BOTS = 3  # that are reported on
_MOST_RIVALS = 6  # in a suggested command


class _Meeting(Struct):
    score: float
    games: int


class _Ratings(Struct):
    head_to_head: dict[str, dict[str, _Meeting]]


def against_last_time(results: Results, folder: Path) -> Iterator[str]:
    """A paragraph for each bot that has changed since the last run of this config."""
    if not (results.record and (last := _last_time(results.record, folder))):
        return
    run, record, ratings = last
    before = {bot.name: bot for bot in record.bots}
    shared = [bot for bot in results.record.bots if bot.name in before]
    changed = [bot for bot in shared if _version(bot) != _version(before[bot.name])]
    for bot in changed[:_MOST_BOTS]:
        then = ratings.head_to_head.get(bot.name, {})
        met = [
            r for r in shared if r.name in then and results.tally.head_to_head(bot.name, r.name)[1]
        ]
        rivals = [rival for rival in met if rival not in changed]
        lines = [f"{printable(bot.name)} has changed since {printable(str(run))}."]
        if rivals:
            now = [_Meeting(*results.tally.head_to_head(bot.name, r.name)) for r in rivals]
            lines[0] += " " + _verdict(now, [then[rival.name] for rival in rivals])
        if copy_path(run, bot.name).is_file():
            command = _compare_command(results.record, bot.name, rivals, folder, run)
            lines.append(f"Test the change: {command}")
        yield "\n".join(lines)
    if rest := changed[_MOST_BOTS:]:
        yield f"{counted(len(rest), 'more bot has', 'more bots have')} changed too."


def _last_time(record: RunRecord, folder: Path) -> tuple[Path, RunRecord, _Ratings] | None:
    """The latest finished run beside this one, of the same game, with its entrants or its name."""
    now = record.settings
    others = [run for run in runs_in(folder.parent) if run.name != folder.name]
    for run in others[:_RUNS_SEARCHED]:
        try:
            old = read_record(run)
            then = old.settings
            alike = set(then.names) == set(now.names) or _series(run) == _series(folder)
            if alike and (then.rules, then.seats) == (now.rules, now.seats):
                return (
                    run,
                    old,
                    msgspec.json.decode((run / "ratings.json").read_bytes(), type=_Ratings),
                )
        except (RefereeError, OSError, msgspec.DecodeError):
            continue  # it is a league, or unfinished, or someone else's
    return None


def _series(run: Path) -> str:
    """The config's name, for the folders NAME, NAME-2 and so on."""
    return re.sub(r"-\d+$", "", run.name)


def _version(bot: RecordedBot) -> object:
    """What it plays by, wherever its files lie."""
    return sorted(bot.files.values()) or bot.source, bot.options


def _verdict(now: list[_Meeting], then: list[_Meeting]) -> str:
    """Each rival counts equally, however many games it had in either run."""
    new, old = (fmean(met.score / met.games for met in side) for side in (now, then))
    level = (new + old) / 2
    error = sqrt(level * (1 - level) * sum(1 / met.games for met in now + then)) / len(now)
    if abs(new - old) > 1.96 * error:
        verdict = "That is better." if new > old else "That is worse."
    else:
        verdict = "That difference may be luck." if new != old else "That is the same."
    return (
        f"It finished above the same rivals {new:.1%} of the time, "
        f"against {old:.1%} last time. {verdict}"
    )


def _compare_command(
    record: RunRecord, name: str, rivals: list[RecordedBot], folder: Path, last: Path
) -> str:
    settings = record.settings
    words: list[object] = ["compare", copy_path(folder, name), copy_path(last, name)]
    field = (
        rivals if len(rivals) >= settings.seats - 1 else [b for b in record.bots if b.name != name]
    )
    for rival in field[: max(_MOST_RIVALS, settings.seats - 1)]:
        words += [
            "--field",
            rival.name if _is_plain_house_bot(rival) else copy_path(folder, rival.name),
        ]
    if settings.terms != Terms():
        words += ["--terms", folder]
    return command_line(*words)


def _is_plain_house_bot(bot: RecordedBot) -> bool:
    """Whether its name alone stands for it on a command line."""
    return not bot.options and bot.source.startswith(f"referee_bots.{bot.name}:")
