"""The pages of `site/`. They are given a `PublicLeague` and its games, and nothing else."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from referee._bots.terms import Terms
from referee._config.terms import TERMS, limits_as_yaml, terms_text
from referee._league.members import file_stem
from referee._league.pages.chart import entrant_chart, field_chart
from referee._league.pages.public import Profile, PublicLeague
from referee._runs.shell import command_line
from referee._web.pages import render
from referee._web.parts import TABLES, VIEWER
from referee._web.viewer import with_games

_HERE = Path(__file__).absolute().parent


class Hints(Struct, frozen=True):
    """The commands that pages suggest, each under the league's terms."""

    check: str
    compare: str
    play: str


class Site:
    """Renders the site's pages.

    `game` gives the JSON of a public game by its id. A server may add `parts`, such as a script
    that updates the page; pages may then call it back.
    """

    def __init__(
        self, public: PublicLeague, game: Callable[[str], bytes], parts: Sequence[Path] = ()
    ) -> None:
        self._public, self._game, self._parts = public, game, parts
        self._stems = _stems(public.profiles)
        self._links = {alias: quote(f"{stem}.html") for alias, stem in self._stems.items()}
        self.entrant_pages = {f"entrants/{stem}.html": a for a, stem in self._stems.items()}

    def files(self) -> Iterator[tuple[str, str]]:
        """Each file's path in the site, and its text."""
        for path, alias in self.entrant_pages.items():
            yield path, self.entrant(self._public.profiles[alias])
        yield "index.html", self.index()
        yield TERMS, terms_text(self._public.terms)
        yield ".nojekyll", ""  # or GitHub hides names that start with _

    def index(self) -> str:
        public = self._public
        lines = [profile.points for profile in public.ranked]
        return self.render(
            "index.html",
            [_HERE / "chart.js"] if lines and len(public.dates) > 1 else [],
            links={alias: f"entrants/{link}" for alias, link in self._links.items()},
            chart=field_chart(public.dates, public.measure, lines),
            limits=limits_as_yaml(public.terms.limits),
        )

    def entrant(self, profile: Profile) -> str:
        games = [*map(self._game, dict.fromkeys(profile.losses + profile.wins))]
        return self.about("entrant.html", profile, games, links=self._links)

    def about(self, template: str, profile: Profile, games: list[bytes], **values: object) -> str:
        """A page about one entrant. Feedback is one, with private `values` and `games` added."""
        page = self.render(
            template,
            VIEWER if games else (),
            names=[profile.alias, *(rival.alias for rival in profile.rivals)],
            profile=profile,
            chart=entrant_chart(self._public.dates, profile.measure, profile.points),
            has_games=bool(games),
            **values,
        )
        return with_games(page, games)

    def render(
        self,
        template: str,
        parts: Sequence[str | Path],
        names: Iterable[str] = (),
        **values: object,
    ) -> str:
        public = self._public
        return render(
            _HERE / "templates" / template,
            (*TABLES, *parts, _HERE / "league.css", *self._parts),
            public.terms.rules,
            names,
            "'self'" if self._parts else "'none'",
            league=public,
            updates=len(public.dates),
            date=public.dates[-1] if public.dates else "",
            hints=_hints(public.terms),
            **values,
        )


def _hints(terms: Terms) -> Hints:
    def command(*words: str) -> str:
        return command_line(*words, "--terms", TERMS)

    field = ["--field", "odds"] * (terms.seats - 1) if terms.seats > 2 else []
    return Hints(
        check=command("check", "YOUR_BOT"),
        compare=command("compare", "NEW_BOT", "OLD_BOT", *field),
        play=command("compare", "YOUR_BOT", "odds", *field),
    )


def _stems(aliases: Iterable[str]) -> Mapping[str, str]:
    stems, taken = {}, set[str]()
    for alias in sorted(aliases):
        stems[alias] = file_stem(alias, taken)
        taken.add(stems[alias].casefold())
    return stems
