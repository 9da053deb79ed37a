"""What `referee league` prints."""

from collections.abc import Iterator

from referee._league.grades import GRADES
from referee._league.job import Updated
from referee._league.similarity.copies import COPIES
from referee._llm.spending import usage_text
from referee._ratings.table import points_text
from referee._runs.results import ranked
from referee._text import counted, printable, table


def summary(updated: Updated) -> str:
    return "\n\n".join(_paragraphs(updated))


def _paragraphs(updated: Updated) -> Iterator[str]:
    played = []
    if updated.games:
        played.append(f"{counted(updated.games, 'game')} at {counted(updated.tables, 'table')}")
    if updated.grading_games:
        played.append(counted(updated.grading_games, "grading game"))
    news = f"Played {', and '.join(played)}." if played else "Nothing to play."
    if entered := "; ".join(f"{name} v{number}" for name, number in updated.entered.items()):
        news = f"New: {printable(entered)}\n{news}"
    yield news
    if rows := list(_rows(updated)):
        columns = [heading for heading, _ in rows[0]]
        yield table(columns, ([cell for _, cell in row] for row in rows), left=[1])
    if updated.gauntlet:
        yield f"Gauntlet: score against the field, with its 95% interval\n{_gauntlet(updated)}"
    if updated.usage:
        yield usage_text(updated.usage)
    if updated.notices:
        yield "\n".join(["To look at:", *(f"  {notice}" for notice in updated.notices)])
    places = {"Site": "site/index.html", "Feedback": "feedback", "Ratings": "ratings.csv"}
    places["Each file's fate"] = "intake.csv"
    if updated.grades:
        places["Grades"] = GRADES
    if updated.copies:
        places[f"Possible copies ({counted(updated.copies, 'group')})"] = COPIES
    lines = (f"{what}: {printable(str(updated.folder / path))}" for what, path in places.items())
    yield "\n".join(lines)


def _gauntlet(updated: Updated) -> str:
    field = [rating.name for rating in updated.ratings if rating.name not in updated.gauntlet]
    rows = []
    for name, met in sorted(updated.gauntlet.items(), key=lambda item: -item[1].field.score):
        each = (f"{met.rivals[rival].score:.0%}" if rival in met.rivals else "" for rival in field)
        overall = f"{met.field.score:.1%} ({met.field.low:.1%} to {met.field.high:.1%})"
        rows.append([name, overall, *each])
    return table(["Challenger", "All", *field], rows, left=[0])


def _rows(updated: Updated) -> Iterator[list[tuple[str, object]]]:
    """Each cell with its heading, which two may share."""
    for (rank, _), r in zip(ranked([*updated.ratings]), updated.ratings, strict=True):
        change, grade = updated.changes.get(r.name), updated.grades.get(r.name)
        row: list[tuple[str, object]] = [("#", rank), ("Entrant", r.name), ("Version", r.version)]
        if figures := [x for x in (r.score, r.score_low, r.score_high) if x is not None]:
            score, low, high = (points_text(x, updated.scoring) for x in figures)
            row += [("Score", score), ("95% interval", f"{low} to {high}")]
        row += [
            ("Elo", f"{r.elo:.0f}"),
            ("95% interval", f"{r.low:.0f} to {r.high:.0f}"),
            ("Change", "new" if change is None else f"{change:+}"),
            ("Games", f"{r.games:,}"),
            ("Faults", r.faults),
        ]
        if updated.grades:
            row.append(("Grade", "" if grade is None else f"{grade:g}"))
        yield row
