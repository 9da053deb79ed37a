"""Checking the results that are stored beside a log against those that the log gives."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from referee._migrate.output import outdated_figures
from referee._output import Output
from referee._runs.record import read_record
from referee._runs.results import Results, ratings_csv, ratings_json
from referee._text import decoded, excerpt, printable

_ELO = ("elo", "low", "high")

Difference = tuple[str, Any, Any]  # a place in a file, what it has, and what the log gives


def contradictions(folder: Path, results: Results) -> Iterator[str]:
    """Each way in which the folder's files differ from `results`, starting with the file's path."""
    last = results.logs[-1].folder
    outdated = outdated_figures(read_record(last).versions) if last else ()
    checks = {"ratings.json": _in_json, "ratings.csv": _in_csv}
    for name, differences in checks.items():
        where = printable(str(folder / name))
        try:
            text = decoded((folder / name).read_bytes())
            for place, found, due in differences(text, results):
                if place.rpartition(".")[2] not in outdated:
                    told = f"is {_shown(found)}, but the log gives {_shown(due)}"
                    yield f"{where}: {excerpt(place)} {told}"
        except FileNotFoundError:
            continue
        except (OSError, ValueError, LookupError, TypeError, RecursionError, csv.Error):
            yield f"{where}: it cannot be read as the results of these games"
    for name in Output(folder).changed():
        if name not in checks:
            yield f"{printable(str(folder / name))}: it was changed after referee wrote it"


def _in_json(text: str, results: Results) -> Iterator[Difference]:
    stored, true = json.loads(text), json.loads(msgspec.json.encode(ratings_json(results)))
    order = [[row["name"] for row in each["ratings"]] for each in (stored, true)]
    for each in stored, true:
        each["ratings"] = {row["name"]: row for row in each["ratings"]}
    for key in ("ratings", "head_to_head", "places", "gauntlet", "scoring"):
        if key in stored:
            yield from _differences(key, stored[key], true.get(key, {}))
    if order[0] != order[1]:
        yield "the order", order[0], order[1]


def _in_csv(text: str, results: Results) -> Iterator[Difference]:
    true = {row["name"]: row for row in csv.DictReader(io.StringIO(ratings_csv(results)))}
    stored = [*csv.DictReader(io.StringIO(text))]
    for row in stored:
        if row["rank"] or int(row["games"]):  # else someone who was left out
            for column, value in true.get(row["name"], {"games": "0", "rank": ""}).items():
                if column not in ("name", "status", "page") and column in row:
                    found, due = (float(cell) if cell else None for cell in (row[column], value))
                    yield from _differences(f"{row['name']}.{column}", found, due, elo_within=1)
    listed = {row["name"] for row in stored if row["rank"]}
    for name in (name for name, row in true.items() if row["rank"] and name not in listed):
        yield f"{name}.rank", None, int(true[name]["rank"])


def _differences(
    place: str, stored: Any, true: Any, elo_within: float = 0.02
) -> Iterator[Difference]:
    """Where two JSON values differ. A row may have keys that the other lacks; a table may not."""
    if isinstance(stored, dict) and isinstance(true, dict):
        is_row = isinstance(true.get("name"), str)
        for key in sorted(stored.keys() & true if is_row else stored.keys() | true):
            yield from _differences(f"{place}.{key}", stored.get(key), true.get(key))
    elif isinstance(stored, float) and isinstance(true, float):
        # Another machine's arithmetic may round the last digit the other way.
        if not abs(stored - true) <= (elo_within if place.rpartition(".")[2] in _ELO else 2e-4):
            yield place, stored, true
    elif stored != true:
        yield place, stored, true


def _shown(value: Any) -> str:
    text = "nothing" if value is None else json.dumps(value, ensure_ascii=False)
    return excerpt(text.removesuffix(".0"), 40)
