"""All that anyone may know of a league.

The site, a live screen and public JSON are made from these values alone. They hold aliases,
figures and the ids of finished games. They hold no real name, note, message, seed or path, so a
template cannot show one. `publish` is the only code that sees both sides.
"""

from typing import Any

import msgspec
from msgspec import Struct

from referee._bots.terms import Terms
from referee._league.pages.history import Debut, Movement, Point
from referee._ratings.table import Rating, Score
from referee._web.figures import Board
from referee._web.headline import Headline
from referee._web.ranking import Measure, figure_of


class Rival(Struct, frozen=True):
    """How an entrant has done against one rival.

    `loss` is the id of a game that was lost to this rival, if one is on the page.
    """

    alias: str
    elo: float
    share: float
    games: int
    loss: str = ""
    score: Score | None = None  # the share with its interval, for a gauntlet's challenger


class PublicVersion(Struct, frozen=True):
    """One version of an entrant.

    `same_code` is for one that differs from the version before only in limits or isolation.
    """

    number: int
    date: str
    same_code: bool


class Profile(Struct, frozen=True, kw_only=True):
    """One entrant. `rating` is None until it has played, and `rank` is 0 in a gauntlet's field.

    `measure` names the figure that `rating` and `points` rank it by.
    """

    alias: str
    version: int  # the one that plays, or 0
    versions: list[PublicVersion]
    measure: Measure
    points: list[Point]
    debuts: dict[int, Debut]
    own_terms: str = ""  # how its limits and isolation differ from the published ones
    rating: Rating | None = None
    rank: int = 0
    ties: list[str] = []
    moved: Movement | None = None  # in the last update
    met: int = 0  # how many rivals
    rivals: list[Rival] = []  # the hardest of them, hardest first
    losses: list[str] = []  # games lost to the hardest
    wins: list[str] = []  # games won against the strongest

    @property
    def figure(self) -> Score:
        """The figure that ranks it, once it has a rating."""
        assert self.rating
        return figure_of(self.rating)

    @property
    def drift(self) -> Movement | None:
        """The change since the current version was first rated."""
        first = self.debuts[self.points[-1].version].first
        return Movement(first, self.points[-1]) if first != self.points[-1] else None


class PublicLeague(Struct, frozen=True, kw_only=True):
    """A league as its site shows it.

    `profiles` are by alias: first those on the `boards`, in order, then a gauntlet's field.
    `Replays.game` gives the game that an id names.
    """

    terms: Terms  # as a submission meets them
    dates: list[str]  # of the updates
    games: int
    anchor: str | None
    measure: Measure
    headline: Headline | None  # None until a game has been played
    boards: list[Board]
    profiles: dict[str, Profile]
    recent: list[str]  # the ids of some of the latest games, the latest first

    @property
    def ranked(self) -> list[Profile]:
        return [profile for profile in self.profiles.values() if profile.rank]

    @property
    def field(self) -> list[Profile]:
        """In a gauntlet, the bots that the challengers meet."""
        return [profile for profile in self.profiles.values() if not profile.rank]

    @property
    def own_terms(self) -> dict[str, str]:
        return {alias: p.own_terms for alias, p in self.profiles.items() if p.own_terms}

    def ratings_json(self) -> dict[str, Any]:
        """The standings, for other programs. `rank` is null in a gauntlet's field."""
        rows = [
            {"rank": p.rank or None, "version": p.version} | msgspec.to_builtins(p.rating)
            for p in self.profiles.values()
        ]
        return {"format": 1, "ranked_by": self.measure.kind, "games": self.games, "ratings": rows}
