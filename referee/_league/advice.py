"""`advice.json`: the top advice for each current version, worked out once and then kept."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._game.records import Game
from referee._jobs.advice.advise import MOST_GAMES, Advice, advise
from referee._jobs.advice.trial import Seated
from referee._league.standings import RatedTables
from referee._league.state import League, Member, run_folder, split_label
from referee._league.tables import Bookmark, PlayedTables
from referee._output import write_state
from referee._pools.calls import map_in_processes
from referee._progress import report
from referee._runs.log import Log
from referee._seats.cores import usable_cores
from referee._web.selection import seating_of, spread

ADVICE = "advice.json"
_FEWEST_GAMES = 30
_GAMES_A_FAULT = 20  # with faults any commoner, mending them is all the advice that is needed
_GROWTH = 4  # a study that found nothing is repeated once there are this many times the games
_WORTH_A_PROCESS = 200  # games


class Study(Struct, frozen=True, omit_defaults=True):
    """What a version's `games` showed. The advice's example is in `game`, between `players`."""

    games: int
    advice: Advice | None = None
    why_none: str = ""
    game: Bookmark | None = None
    players: tuple[str, ...] = ()


def study_versions(
    league: League,
    standings: RatedTables,
    withdrawn: Collection[str],
    folder: Path,
    workers: int | None,
    first_of: Collection[str] | None = None,
) -> int:
    """Study each version whose author needs advice and has not been given it. Returns how many.

    With `first_of`, only one is studied, of those that have these labels.
    """
    current = {member.label for member in league.playing}
    studies = {
        label: study
        for label, study in read_studies(folder).items()
        if label in current and not any(split_label(p)[0] in withdrawn for p in study.players)
    }
    wanted = [m.label for m in league.playing if _is_due(m, standings, studies.get(m.label))]
    if first_of is not None:
        wanted = [label for label in wanted if label in first_of][:1]
    games = _games_of(wanted, standings, folder)
    samples = [(label, _sample(games[label])) for label in wanted]
    done, total = 0, sum(len(marks) for _, marks in samples)
    workers = min(workers or usable_cores(), 1 + total // _WORTH_A_PROCESS)
    try:
        made = map_in_processes(partial(_study, folder.absolute()), samples, workers)
        for label, study in zip(wanted, made, strict=True):
            studies[label] = study
            report(done := done + study.games, total, "studying them for advice")
    finally:
        write_state(folder / ADVICE, msgspec.json.encode(studies, order="sorted"))
    return len(wanted)


def read_studies(folder: Path) -> dict[str, Study]:
    """By label. A file that is lost or damaged only costs the time to study them again."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / ADVICE).read_bytes(), type=dict[str, Study])
    return {}


def _is_due(member: Member, standings: RatedTables, study: Study | None) -> bool:
    games = standings.tally.games_by_seat.get(member.name, Counter()).total()
    faults = standings.tally.faults.get(member.name, Counter()).total()
    has_author = member.submitted or member.current.code
    if not has_author or games < max(_FEWEST_GAMES, faults * _GAMES_A_FAULT):
        return False
    return not study or not (study.advice or min(games, MOST_GAMES) < _GROWTH * study.games)


def _games_of(
    labels: Iterable[str], standings: RatedTables, folder: Path
) -> Mapping[str, list[Bookmark]]:
    """Where these versions' games are. Only the logs that hold some are read."""
    games: dict[str, list[Bookmark]] = {label: [] for label in labels}
    tables = [table for table in standings.tables if not games.keys().isdisjoint(table.labels)]
    counted = {frozenset(table.labels) for table in tables}
    for run in sorted({mark.run for table in tables for mark in table.won.values()}):
        offset = 0
        for number, line in Log(run_folder(folder, run)).lines():
            if (players := frozenset(seating_of(line).players)) in counted:
                for label in players & games.keys():
                    games[label].append(Bookmark(run, number, offset))
            offset += len(line)
    return games


def _sample(marks: list[Bookmark]) -> list[Bookmark]:
    return [marks[place] for place in spread(len(marks), MOST_GAMES)]


def _study(folder: Path, sample: tuple[str, list[Bookmark]]) -> Study:
    label, marks = sample
    games = [*map(_silent, map(PlayedTables(folder, lambda table: True).game, marks))]
    seated = [Seated(n, game, game.players.index(label)) for n, game in enumerate(games)]
    advised = advise(seated, most=1)
    if not advised.advice:
        return Study(len(marks), why_none=advised.why_none)
    shown = advised.advice[0].example.game
    return Study(len(marks), advised.advice[0], game=marks[shown], players=games[shown].players)


def _silent(game: Game) -> Game:
    """Advice describes a position with its talk, and no page may show a rival's words."""
    return replace(game, rounds=tuple(replace(round, notes=()) for round in game.rounds))
