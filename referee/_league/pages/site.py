"""Writing `site/` and `feedback/`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from referee._config.terms import TERMS, for_submissions, limits_as_yaml, terms_text
from referee._league.advice import read_studies
from referee._league.config import LeagueConfig
from referee._league.directory import Directory
from referee._league.grading import Grade
from referee._league.members import file_stem
from referee._league.pages.chart import entrant_chart, field_chart
from referee._league.pages.feedback import feedback_of, hints
from referee._league.pages.profile import Profile, Profiles, style_of
from referee._league.pages.replays import Replays
from referee._league.standings import RatedTables
from referee._league.state import League, Member
from referee._league.tables import PlayedTables
from referee._output import (
    Output,
)
from referee._runs.fault_pages import by_kind, fault_cost
from referee._web.headline import by_rating
from referee._web.pages import render
from referee._web.viewer import VIEWER, with_games

T = TypeVar("T")

_HERE = Path(__file__).absolute().parent
_STYLES = ("report.css", _HERE / "league.css")
_CHART = ("dice.js", _HERE / "chart.js")


class Pages:
    def __init__(
        self,
        league: League,
        directory: Directory,
        standings: RatedTables,
        archive: PlayedTables,
        config: LeagueConfig,
        grades: Mapping[str, Grade],
        folder: Path,
    ) -> None:
        self.members = [m for m in league.members.values() if m.name not in directory.withdrawn]
        self._terms = for_submissions(config.settings.terms, config.keys["bots"])
        self.terms_text = terms_text(self._terms)
        self._history, self._tally = league.history, standings.tally
        self._anchor = directory.aliases[standings.anchor] if standings.anchor else None
        self._scoring = config.settings.scoring
        self._replays = Replays(archive, directory.aliases, league.salt)
        self._field = Profiles(league, standings, directory.aliases, self._replays, self._scoring)
        self._profiles = {member.name: self._field.of(member) for member in self.members}
        self.rated = {p.alias: p for p in self._profiles.values() if p.rating}
        self.stems = _stems(self.rated)
        self._links = {alias: quote(f"{stem}.html") for alias, stem in self.stems.items()}
        self._field_style = style_of(c for t in standings.tables for c in t.styles.values())
        self._folder, self._grades, self._remarks = folder, grades, directory.remarks
        self._hints, self._studies = hints(self._terms), read_studies(folder)

    def write(self) -> None:
        output = Output(self._folder)
        entrants = {stem: self.rated[alias] for alias, stem in self.stems.items()}
        _replace_pages(output, "site/entrants", entrants, self.entrant)
        output.write("site/index.html", self.index())
        output.write(f"site/{TERMS}", self.terms_text)
        output.write("site/.nojekyll", "")  # or GitHub hides names that start with _
        _replace_pages(output, "feedback", {m.stem: m for m in self.members}, self.feedback)

    def index(self) -> str:
        ratings = self._field.ratings
        return self._render(
            "index.html",
            ("base.css", *_STYLES, *(_CHART if ratings and len(self._history) > 1 else ())),
            headline=by_rating(ratings, self._scoring) if ratings else None,
            boards=self._field.boards,
            profiles={rating.name: self.rated[rating.name] for rating in ratings},
            games=self._tally.games,
            links={alias: f"entrants/{link}" for alias, link in self._links.items()},
            chart=field_chart(self._history),
            terms=self._terms,
            hints=self._hints,
            limits=limits_as_yaml(self._terms.limits),
            previous=self._history[-2].date if len(self._history) > 1 else "",
        )

    def entrant(self, profile: Profile) -> str:
        games = [*map(self._replays.public, dict.fromkeys(profile.losses + profile.wins))]
        return self._about("entrant.html", profile, games, links=self._links)

    def feedback(self, member: Member) -> str:
        profile, tables = self._profiles[member.name], self._field.tables[member.name]
        study = self._studies.get(member.label) if profile.rating else None
        kinds = self._tally.faults[member.name]
        own = feedback_of(member, profile.losses, tables, kinds, study, self._replays, self._folder)
        return self._about(
            "feedback.html",
            profile,
            own.games,
            links={},
            member=member,
            own=own,
            grade=self._grades.get(member.name),
            remarks=self._remarks[member.name],
            hints=self._hints,
            terms_text=self.terms_text,
            style_of=style_of(t.styles[member.label] for t in tables if member.label in t.styles),
            field_style=self._field_style,
            fault_kinds=by_kind(kinds),
            fault_cost=fault_cost(self._terms.rules),
        )

    def _about(self, template: str, profile: Profile, games: list[bytes], **values: object) -> str:
        page = self._render(
            template,
            (*(VIEWER if games else ["base.css"]), *_STYLES),
            names=[profile.alias, *(rival.alias for rival in profile.rivals)],
            profile=profile,
            chart=entrant_chart(self._history, profile.points),
            scoring=self._scoring,
            has_games=bool(games),
            **values,
        )
        return with_games(page, games)

    def _render(
        self,
        template: str,
        parts: Sequence[str | Path],
        names: Iterable[str] = (),
        **values: object,
    ) -> str:
        return render(
            _HERE / "templates" / template,
            parts,
            self._terms.rules,
            names,
            "'none'",
            updates=len(self._history),
            date=self._history[-1].date if self._history else "",
            entrants=len(self.rated),
            anchor=self._anchor,
            **values,
        )


def _stems(aliases: Iterable[str]) -> Mapping[str, str]:
    stems, taken = {}, set[str]()
    for alias in sorted(aliases):
        stems[alias] = file_stem(alias, taken)
        taken.add(stems[alias].casefold())
    return stems


def _replace_pages(
    output: Output, folder: str, pages: Mapping[str, T], draw: Callable[[T], str]
) -> None:
    """Make these our only pages there: an old one may show a name that is no longer public."""
    files = {f"{folder}/{stem}.html": subject for stem, subject in pages.items()}
    output.prune(folder, keep=files)
    for name, subject in files.items():
        output.write(name, draw(subject))
