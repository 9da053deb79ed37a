"""A run's results, which follow from its log, and the files that hold them."""

import os
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from referee._errors import RefereeError, suggest
from referee._formats import FORMATS
from referee._formats.format import Standings
from referee._game.rules import Rules
from referee._llm.transcripts import Usage, read_usage
from referee._output import Output, json_text, sheet_text
from referee._ratings.table import Rating, rating_table, standing
from referee._ratings.tally import Tally
from referee._runs.diagnostics import Diagnostics, file_name
from referee._runs.league import LeagueView
from referee._runs.log import Log
from referee._runs.merged import MergedLogs
from referee._runs.pooling import pooled
from referee._runs.record import RunRecord, read_record
from referee._seats.seat import Thinking
from referee._text import excerpt, printable

SCORE_COLUMNS = ("score", "score_low", "score_high")


class Results(Struct, frozen=True, kw_only=True):
    """`record` and `standings` are for one run folder, not for a lone log or a pool."""

    logs: Sequence[Log]
    rules: Rules
    tally: Tally
    ratings: list[Rating]
    anchor: str | None
    record: RunRecord | None
    standings: Standings | None
    diagnostics: Diagnostics
    repeats: int = 0  # games that were in the logs more than once
    without: Collection[str] = ()  # entrants whose games are not counted
    usage: dict[str, Usage] = {}  # of each language model
    scoring: Sequence[float] = ()  # points by place, if the ratings have scores
    league: LeagueView | None = None  # if these are all the games of one league, and no others

    @property
    def left_out(self) -> dict[str, str]:
        """Why each entrant that has no games was left out."""
        if self.league:
            return {absent["name"]: absent["reason"] for absent in self.league.left_out}
        return {x.name: x.reason for x in self.record.left_out} if self.record else {}


def results_from(
    logs: Sequence[Log],
    rules: Rules,
    tally: Tally,
    record: RunRecord | None,
    anchor: str | None = None,
    repeats: int = 0,
    without: Collection[str] = (),
    scoring: Sequence[float] = (),
    league: LeagueView | None = None,
) -> Results:
    """The results of games that have already been counted. A `record` has its own `scoring`."""
    settings = record.settings if record else league.settings if league else None
    scoring = settings.scoring if settings else scoring
    if anchor is None and settings and settings.anchor in tally.games_by_seat:
        anchor = settings.anchor
    # A format's own result cannot be retraced once some of its games are missing.
    schedule = FORMATS[settings.format](settings, tally) if settings and not without else None
    diagnostics = Diagnostics(logs[0].folder)
    diagnostics.thinking, usage = _thinking(logs), _usage(logs)
    return Results(
        logs=logs,
        rules=rules,
        tally=tally,
        ratings=rating_table(tally, anchor, scoring),
        anchor=anchor,
        record=record,
        standings=schedule.standings() if schedule else None,
        diagnostics=diagnostics,
        repeats=repeats,
        without=without,
        usage=usage,
        league=league,
        scoring=scoring,
    )


def _thinking(logs: Sequence[Log]) -> dict[str, Thinking]:
    """Each entrant's time, summed over the runs."""
    found: dict[str, Thinking] = {}
    for log in logs:
        for name, thinking in Diagnostics(log.folder).thinking.items():
            found.setdefault(log.names.get(name, name), Thinking()).merge(thinking)
    return found


def _usage(logs: Sequence[Log]) -> dict[str, Usage]:
    """What each model has spent, summed over the runs."""
    found: dict[str, Usage] = {}
    for log in {log.folder: log for log in logs}.values():
        for name, usage in read_usage(log.folder).items():
            found.setdefault(log.names.get(name, name), Usage()).merge(usage)
    return dict(sorted(found.items()))


def read_results(
    runs: Sequence[str | os.PathLike[str]], anchor: str | None = None, without: Collection[str] = ()
) -> Results:
    """The results of one run, or of several pooled, less the games of anyone in `without`."""
    if not runs or not all(isinstance(run, str | os.PathLike) for run in runs):
        raise RefereeError("give the path of each run, league or log as an argument of its own")
    without = [without] if isinstance(without, str) else without
    given = [Log(run) for run in runs]
    logs = pooled(given)
    merged = MergedLogs(logs, without)
    tally = merged.tally()
    if merged.rules is None:
        raise given[0].no_games()
    for name in without:
        if name not in merged.skipped:
            near = suggest(name, sorted(merged.skipped.union(tally.games_by_seat)))
            raise RefereeError(f'--without: "{excerpt(name)}" played in none of these games{near}')
    if not tally.games:
        names = printable(" or ".join(without))
        raise RefereeError(f"--without leaves nothing to rate: {names} played in every game")
    if anchor in without:
        raise RefereeError(f'"{excerpt(anchor or "")}" cannot be both the anchor and left out')
    league = given[0].league if len(given) == 1 else None
    record = read_record(given[0].folder) if len(given) == 1 and given[0].folder else None
    scoring = _shared_scoring(given)
    return results_from(
        logs, merged.rules, tally, record, anchor, merged.repeats, without, scoring, league
    )


def _shared_scoring(given: Sequence[Log]) -> tuple[float, ...]:
    """The scoring of runs that are pooled, if they agree on one. A lone log has none."""
    described = (log.league or (read_record(log.folder) if log.folder else None) for log in given)
    scorings = {each.settings.scoring if each else () for each in described}
    if len(scorings) > 1:
        warnings.warn("these runs differ in scoring, so they are ranked by Elo alone", stacklevel=1)
        return ()
    return scorings.pop()


def ratings_json(results: Results) -> dict[str, Any]:
    """What `ratings.json` holds."""
    met = [pair for a, b in sorted(results.tally.pairs) for pair in ((a, b), (b, a))]
    head_to_head: dict[str, dict[str, Any]] = {rating.name: {} for rating in results.ratings}
    for name, rival in met:
        score, games = results.tally.head_to_head(name, rival)
        head_to_head[name][rival] = {"score": score, "games": games}
    if_any = {
        "usage": results.usage,
        "scoring": results.scoring,
        "gauntlet": results.standings.challengers if results.standings else {},
    }
    return {
        "format": 1,
        "ratings": results.ratings,
        "head_to_head": head_to_head,
        "places": results.standings.places if results.standings else {},
        "left_out": [{"name": name, "reason": why} for name, why in results.left_out.items()],
    } | {key: value for key, value in if_any.items() if value}


def ratings_csv(results: Results) -> str:
    """What `ratings.csv` holds. Elo is whole, so that it survives any decimal separator."""
    columns = ["rank", "name", "elo", "low", "high", "games", "wins", "faults", "group"]
    columns += ["status", "page", *(SCORE_COLUMNS if results.scoring else ())]
    rows: dict[str, dict[str, object]] = {}
    for rank, r in ranked(results.ratings):
        figures = {"elo": round(r.elo), "low": round(r.low), "high": round(r.high)}
        rows[r.name] = asdict(r) | figures | {"rank": rank, "status": "played"}
    for name, reason in results.left_out.items():
        rows[name] = {"games": 0, "wins": 0, "faults": 0, "status": f"left out: {reason}"}
    places = results.standings.places if results.standings else {}
    if places:
        columns.append("place")
    for name, row in rows.items():
        row |= {"name": name, "page": file_name(name), "place": places.get(name)}
    return sheet_text([columns, *(map(row.get, columns) for row in rows.values())])


def write_ratings(results: Results, folder: Path) -> None:
    """Write a run's `ratings.json` and `ratings.csv`."""
    output = Output(folder)
    output.write("ratings.json", json_text(ratings_json(results)))
    output.write("ratings.csv", "\ufeff" + ratings_csv(results))  # marked as UTF-8, for Excel


def ranked(ratings: Sequence[Rating]) -> list[tuple[int, Rating]]:
    """Each rating with its place in its group, shared where the Elo, or the score, is equal."""
    figures = [(rating.group, standing(rating)) for rating in ratings]
    return [
        (1 + sum(group == r.group and figure > own for group, figure in figures), r)
        for r, (_, own) in zip(ratings, figures, strict=True)
    ]
