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
from referee._runs.log import Log
from referee._runs.merged import MergedLogs
from referee._runs.record import RunRecord, read_record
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


def results_from(
    logs: Sequence[Log],
    rules: Rules,
    tally: Tally,
    record: RunRecord | None,
    anchor: str | None = None,
    repeats: int = 0,
    without: Collection[str] = (),
    scoring: Sequence[float] = (),
) -> Results:
    """The results of games that have already been counted. A `record` has its own `scoring`."""
    settings = record.settings if record else None
    scoring = settings.scoring if settings else scoring
    if anchor is None and settings and settings.anchor in tally.games_by_seat:
        anchor = settings.anchor
    # A format's own result cannot be retraced once some of its games are missing.
    schedule = FORMATS[settings.format](settings, tally) if settings and not without else None
    diagnostics = Diagnostics(logs[0].folder)
    for log in logs[1:]:
        for name, thinking in Diagnostics(log.folder).thinking.items():
            if diagnostics.thinking.setdefault(name, thinking) is not thinking:
                diagnostics.thinking[name].merge(thinking)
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
        usage=read_usage(*dict.fromkeys(log.folder for log in logs)),
        scoring=scoring,
    )


def read_results(
    runs: Sequence[str | os.PathLike[str]], anchor: str | None = None, without: Collection[str] = ()
) -> Results:
    """The results of one run, or of several pooled, less the games of anyone in `without`."""
    logs = [part for log in map(Log, runs) for part in log.runs or [log]]
    merged = MergedLogs(logs, without)
    tally = merged.tally()
    if merged.rules is None:
        raise logs[0].no_games()
    for name in without:
        if name not in merged.skipped:
            near = suggest(name, sorted(merged.skipped.union(tally.games_by_seat)))
            raise RefereeError(f'--without: "{excerpt(name)}" played in none of these games{near}')
    if not tally.games:
        names = printable(" or ".join(without))
        raise RefereeError(f"--without leaves nothing to rate: {names} played in every game")
    if anchor in without:
        raise RefereeError(f'"{excerpt(anchor or "")}" cannot be both the anchor and left out')
    records = [read_record(log.folder) for log in logs if log.folder]
    _warn_of_namesakes(records)
    record = records[0] if len(logs) == 1 and records else None
    scoring = _shared_scoring(records, len(logs))
    return results_from(logs, merged.rules, tally, record, anchor, merged.repeats, without, scoring)


def _shared_scoring(records: Sequence[RunRecord], logs: int) -> tuple[float, ...]:
    """The scoring of runs that are pooled, if they agree on one. A lone log has none."""
    scorings = {record.settings.scoring for record in records}
    if len(records) < logs:
        scorings.add(())
    if len(scorings) > 1:
        warnings.warn("these runs differ in scoring, so they are ranked by Elo alone", stacklevel=1)
        return ()
    return scorings.pop()


def _warn_of_namesakes(records: Sequence[RunRecord]) -> None:
    bots = [(b.name, (b.source, b.options, b.files)) for record in records for b in record.bots]
    last = dict(bots)
    unlike = {name for name, version in bots if version != last[name]}
    if unlike:
        names = printable(", ".join(sorted(unlike)))
        warnings.warn(f"rated as one, though code or options differ by run: {names}", stacklevel=1)


def ratings_json(results: Results) -> dict[str, Any]:
    """What `ratings.json` holds."""
    met = [pair for a, b in sorted(results.tally.pairs) for pair in ((a, b), (b, a))]
    head_to_head: dict[str, dict[str, Any]] = {rating.name: {} for rating in results.ratings}
    for name, rival in met:
        score, games = results.tally.head_to_head(name, rival)
        head_to_head[name][rival] = {"score": score, "games": games}
    left_out = results.record.left_out if results.record else []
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
        "left_out": [{"name": absent.name, "reason": absent.reason} for absent in left_out],
    } | {key: value for key, value in if_any.items() if value}


def ratings_csv(results: Results) -> str:
    """What `ratings.csv` holds. Elo is whole, so that it survives any decimal separator."""
    columns = ["rank", "name", "elo", "low", "high", "games", "wins", "faults", "group"]
    columns += ["status", "page", *(SCORE_COLUMNS if results.scoring else ())]
    rows: dict[str, dict[str, object]] = {}
    for rank, r in ranked(results.ratings):
        figures = {"elo": round(r.elo), "low": round(r.low), "high": round(r.high)}
        rows[r.name] = asdict(r) | figures | {"rank": rank, "status": "played"}
    for absent in results.record.left_out if results.record else ():
        status = f"left out: {absent.reason}"
        rows[absent.name] = {"games": 0, "wins": 0, "faults": 0, "status": status}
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
