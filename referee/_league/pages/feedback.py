"""What only an entrant's author is told: its faults, and what to do next."""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct

from referee._config.terms import terms_text
from referee._league.advice import Study, read_studies
from referee._league.grading import Grade, gradable
from referee._league.pages.publish import Publisher
from referee._league.pages.site import Site
from referee._league.season import Season
from referee._league.standings import RatedTables
from referee._league.state import Member
from referee._league.tables import STYLE, Bookmark
from referee._match.block import FaultReport
from referee._runs.fault_pages import by_kind, fault_cost
from referee._text import printable_lines

_FAULTS = 5


class OwnFault(Struct, frozen=True):
    kind: str
    message: str
    detail: str
    link: str


class Feedback(Struct, frozen=True):
    """The private part of an entrant's page.

    `example` links to a move that the advice would change. `marks` are those of the `games`.
    """

    faults: list[OwnFault]
    study: Study | None
    example: str
    marks: list[Bookmark]
    games: list[bytes]


class FeedbackPages:
    """Each page is an entrant's public one, with what only its authors may read added to it."""

    def __init__(
        self,
        season: Season,
        standings: RatedTables,
        publisher: Publisher,
        site: Site,
        grades: Mapping[str, Grade],
    ) -> None:
        self._season, self._publisher, self._site, self._grades = season, publisher, site, grades
        self._faults, self._studies = standings.tally.faults, read_studies(season.folder)
        self._field_style = _style(c for t in standings.tables for c in t.styles.values())
        self._gradable = {m.name for m in gradable(season)} if season.config.grading else set()
        self._terms_text = terms_text(publisher.public.terms)

    def page(self, member: Member, grade: Grade | None = None) -> str:
        """The member's page, or with `grade`, a copy for the one person who has that grade."""
        own, tables = self._feedback(member), self._publisher.tables[member.name]
        return self._site.about(
            "feedback.html",
            self._publisher.profiles[member.name],
            own.games,
            links={},
            member=member,
            own=own,
            grade=grade or self._grades.get(member.name),
            rulings=self._season.directory.rulings[member.name],
            why_no_grade=self._why_no_grade(member),
            remarks=self._season.directory.remarks[member.name],
            terms_text=self._terms_text,
            style_of=_style(t.styles[member.label] for t in tables if member.label in t.styles),
            field_style=self._field_style,
            fault_kinds=by_kind(self._faults[member.name]),
            fault_cost=fault_cost(self._publisher.public.terms.rules),
        )

    def _feedback(self, member: Member) -> Feedback:
        profile, replays = self._publisher.profiles[member.name], self._publisher.replays
        tables = self._publisher.tables[member.name]
        reports = [pair for t in tables for pair in t.reports if pair[1].entrant == member.label]
        faults, marks, example = [], [replays.marks[id] for id in profile.losses], ""
        for mark, report in _worth_telling(reports, self._faults[member.name]):
            detail, link = printable_lines(report.detail), replays.link(mark, report.round)
            faults.append(OwnFault(report.kind, report.message, detail, link))
            marks.append(mark)
        study = self._studies.get(member.label) if profile.rating else None
        if study and study.advice and study.game:
            move = study.advice.example
            example = replays.link(study.game, move.round, move.move)
            marks.insert(0, study.game)
        marks = [*dict.fromkeys(marks)]
        games = [
            replays.own_game(mark, member.label, {r.round: r for m, r in reports if m == mark})
            for mark in marks
        ]
        return Feedback(faults, study, example, marks, games)

    def _why_no_grade(self, member: Member) -> str:
        """Empty if the member has a grade, or the league gives none."""
        if not self._season.config.grading or member.name in self._grades:
            return ""
        if member.retired:
            return "This bot has retired. Its authors are graded by the bots that they have now."
        if not member.versions:
            return "None of your uploads has been accepted, so there is no bot to grade yet."
        if member.name not in self._gradable:
            return "House bots, language models and the bots of the scale are not graded."
        if member.stalled:
            return "Your bot no longer starts, so it could not play its grading games."
        return (
            "Your bot has not played its grading games yet, through no fault of yours. Either "
            "they are still to come, or the organiser has first to mend the scale."
        )


def _style(counts: Iterable[list[int]]) -> Counter[str]:
    """The sums of tables' `styles`, by name."""
    style = Counter(dict(zip(STYLE, map(sum, zip(*counts, strict=True)), strict=False)))
    style["turns"] = style["bids"] + style["calls"]
    style["losses"] = style["lost_bidding"] + style["lost_calling"] + style["lost_otherwise"]
    return style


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
