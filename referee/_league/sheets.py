"""The organiser's files: `ratings.json`, `ratings.csv` and `history.csv`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, astuple, replace

from referee._bots.entrant import Entrant
from referee._formats import FORMATS
from referee._league.directory import Directory
from referee._league.grading import Grade
from referee._league.intake.roster import Person
from referee._league.job import Standing
from referee._league.standings import RatedTables
from referee._league.state import League, Member
from referee._output import Output, json_text
from referee._runs.diagnostics import Diagnostics
from referee._runs.results import SCORE_COLUMNS, Results, ranked, ratings_json
from referee._settings import Settings

_RUN_COLUMNS = ("rank", "name", "elo", "low", "high", "games", "wins", "faults", "group", "status")
_RATINGS = (*_RUN_COLUMNS, "page", "version", "id", "alias", "late", "commit")
_GRADE = ("grade", "grade_low", "grade_high", "graded_in")
_HISTORY = (
    "update",
    "date",
    "rank",
    "name",
    "id",
    "version",
    "elo",
    "low",
    "high",
    "games",
    "late",
)


def as_results(league: League, standings: RatedTables, settings: Settings) -> Results:
    """The standings as those of a run."""
    names = sorted(rating.name for rating in standings.ratings)
    challengers = tuple(name for name in names if league.members[name].challenger)
    whole = replace(settings, entrants=tuple(map(Entrant, names)), challengers=challengers)
    return Results(
        logs=[],
        rules=settings.rules,
        tally=standings.tally,
        ratings=standings.ratings,
        anchor=standings.anchor,
        record=None,
        standings=FORMATS[settings.format](whole, standings.tally).standings(),
        diagnostics=Diagnostics(None),
        scoring=settings.scoring,
    )


def standings_json(league: League, directory: Directory, results: Results) -> dict[str, Any]:
    """What `ratings.json` holds."""
    rows = []
    for rating in results.ratings:
        version = league.members[rating.name].current
        standing = Standing(
            **asdict(rating),
            version=version.number,
            id=_ids(directory.people[rating.name]),
            alias=directory.aliases[rating.name],
            commit=version.commit,
            bot=version.bot,
        )
        rows.append(standing)
    unrated = _unrated(league, directory, results)
    left_out = [{"name": member.name, "reason": _why_unrated(member)} for member in unrated]
    return ratings_json(results) | {"ratings": rows, "left_out": left_out}


def write_sheets(
    league: League,
    directory: Directory,
    results: Results,
    grades: Mapping[str, Grade],
    folder: Path,
) -> None:
    Output(folder).write("ratings.json", json_text(standings_json(league, directory, results)))
    scores = SCORE_COLUMNS if results.scoring or _field_scores(results) else ()
    ratings = _rating_rows(league, directory, results, grades)
    columns = (*_RATINGS, *scores)
    write_csv(
        folder / "ratings.csv",
        (*columns, *(_GRADE if grades or directory.set_grades else ())),
        ratings,
    )
    write_csv(folder / "history.csv", (*_HISTORY, *scores[:1]), _history_rows(league, directory))


def _rating_rows(
    league: League, directory: Directory, results: Results, grades: Mapping[str, Grade]
) -> Iterator[dict[str, object]]:
    nothing = {"games": 0, "wins": 0, "faults": 0}
    rows: list[tuple[Member, dict[str, object]]] = []
    scores = _field_scores(results)
    for rank, r in ranked(results.ratings):
        member = league.members[r.name]
        version, status = member.current, "played"
        if member.stalled:
            status += f"; it no longer starts, so it may lack games: {member.stalled.message}"
        if member.refused:
            status += f"; a later upload was refused: {member.refused.message}"
        row = {"rank": rank, "elo": round(r.elo), "low": round(r.low), "high": round(r.high)}
        about = {"version": version.number, "late": "late" * version.late, "commit": version.commit}
        rows.append((member, asdict(r) | row | scores.get(r.name, {}) | about | {"status": status}))
    for member in _unrated(league, directory, results):
        rows.append((member, {**nothing, "status": f"left out: {_why_unrated(member)}"}))
    for member, cells in rows:
        page, alias = f"{member.stem}.html", directory.aliases[member.name]
        if grade := grades.get(member.name):
            marks = (f"{mark:g}" for mark in (grade.score, grade.low, grade.high))
            cells |= dict(zip(_GRADE, (*marks, grade.run), strict=True))
        cells |= {"name": member.name, "page": page, "id": "", "alias": alias}
        people = directory.people[member.name]
        yield from [cells | {"id": p.id} | _own_grade(p, directory) for p in people] or [cells]
    for person in directory.absent:
        who = {"name": person.name or person.id, "id": person.id, "alias": person.alias}
        unsure = "left out: it is not clear which upload is theirs; see notices.txt"
        yield {
            **nothing,
            **who,
            **_own_grade(person, directory),
            "status": unsure if person in directory.unsure else "nothing handed in",
        }


def _own_grade(person: Person, directory: Directory) -> dict[str, object]:
    """The cells that differ for someone whom the organiser has given a grade of their own."""
    if person not in directory.own_pages:
        return {}
    marks = dict.fromkeys(_GRADE[:3], f"{directory.set_grades[person]:g}")
    return {**marks, "page": f"{directory.own_pages[person]}.html"}


def _field_scores(results: Results) -> dict[str, dict[str, float]]:
    """Each challenger's score against the field, unless `scoring` has those columns."""
    met = results.standings.challengers if results.standings and not results.scoring else {}
    return {name: dict(zip(SCORE_COLUMNS, astuple(met[name].field), strict=True)) for name in met}


def _history_rows(league: League, directory: Directory) -> Iterator[dict[str, object]]:
    # An entrant that has retired keeps the ids of those who were in it.
    ids = {n: _ids(directory.people[n] or who) for n, who in directory.placement.ever.items()}
    for number, ranking in enumerate(league.history, 1):
        for name, place in ranking.places.items():
            figures = {key: round(getattr(place, key)) for key in ("elo", "low", "high")}
            late = "late" * league.members[name].versions[place.version - 1].late
            when = {"update": number, "date": ranking.date, "late": late}
            yield asdict(place) | figures | when | {"name": name, "id": ids[name]}


def _unrated(league: League, directory: Directory, results: Results) -> list[Member]:
    counted = directory.withdrawn.union(rating.name for rating in results.ratings)
    return [
        member
        for member in league.members.values()
        if not (member.name in counted or member.retired)
    ]


def _why_unrated(member: Member) -> str:
    failure = member.stalled or member.refused
    return failure.message if failure else "there is no one for it to play yet"


def _ids(people: Iterable[object]) -> str:
    return " ".join(person.id for person in people if isinstance(person, Person))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write a sheet of the league's folder. A row's missing columns are left empty."""
    Output(path.parent).write_sheet(path.name, [columns, *(map(row.get, columns) for row in rows)])
