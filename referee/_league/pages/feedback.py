"""What only an entrant's author is told: its faults, and what to do next."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from referee._bots.store import load_entrant
from referee._bots.terms import Terms
from referee._config.terms import TERMS
from referee._league.advice import Study
from referee._league.pages.replays import Replays
from referee._league.state import Member
from referee._league.tables import Bookmark, PlayedTable
from referee._match.block import FaultReport
from referee._runs.shell import command_line
from referee._text import printable_lines
from referee._web.pages import without_folders

_FAULTS = 5


class Hints(Struct, frozen=True):
    """The commands that feedback suggests, each under the league's terms."""

    check: str
    compare: str
    play: str


class OwnFault(Struct, frozen=True):
    kind: str
    message: str
    detail: str
    link: str


class Feedback(Struct, frozen=True):
    """`example` links to a move that the advice would change. `marks` are those of the `games`."""

    faults: list[OwnFault]
    study: Study | None
    example: str
    marks: list[Bookmark]
    games: list[bytes]


def hints(terms: Terms) -> Hints:
    def command(*words: str) -> str:
        return command_line(*words, "--terms", TERMS)

    field = ["--field", "odds"] * (terms.seats - 1) if terms.seats > 2 else []
    return Hints(
        check=command("check", "YOUR_BOT"),
        compare=command("compare", "NEW_BOT", "OLD_BOT", *field),
        play=command("compare", "YOUR_BOT", "odds", *field),
    )


def feedback_of(
    member: Member,
    losses: list[Bookmark],
    tables: Iterable[PlayedTable],
    kinds: Counter[str],
    study: Study | None,
    replays: Replays,
    folder: Path,
) -> Feedback:
    reports = [pair for t in tables for pair in t.reports if pair[1].entrant == member.label]
    faults, marks, example = [], [*losses], ""
    snapshot = load_entrant(folder / member.current.bot).snapshot if reports else None
    source = snapshot.text() if snapshot else ""
    for mark, report in _worth_telling(reports, kinds):
        message = without_folders(report.message, source)
        detail = without_folders(printable_lines(report.detail), source)
        faults.append(OwnFault(report.kind, message, detail, replays.link(mark, report.round)))
        marks.append(mark)
    if study and study.advice and study.game:
        example = replays.link(study.game, study.advice.example.round, study.advice.example.move)
        marks.insert(0, study.game)
    marks = [*dict.fromkeys(marks)]
    games = [
        replays.own(mark, member.label, {r.round: r for m, r in reports if m == mark})
        for mark in marks
    ]
    return Feedback(faults, study, example, marks, games)


def _worth_telling(
    reports: Iterable[tuple[Bookmark, FaultReport]], kinds: Counter[str]
) -> list[tuple[Bookmark, FaultReport]]:
    """A few different faults: the commonest kind first, and one of each before a second of any."""
    firsts: dict[tuple[str, str], tuple[Bookmark, FaultReport]] = {}
    for mark, report in sorted(reports, key=lambda pair: not pair[1].detail):
        firsts.setdefault((report.kind, report.message), (mark, report))
    seen: Counter[str] = Counter()
    order = {}
    for kind, message in firsts:
        order[kind, message] = seen[kind], -kinds[kind]
        seen[kind] += 1
    return [firsts[key] for key in sorted(firsts, key=order.__getitem__)[:_FAULTS]]
