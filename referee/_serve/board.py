"""The standings as the room sees them. A worker makes them, from the league's public values."""

import gzip
import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from referee._league.pages.publish import Publisher
from referee._league.pages.site import Site
from referee._league.season import Season
from referee._league.update import rate

LIVE = Path(__file__).absolute().with_name("static") / "live.js"
_GAMES = 6


class Document(Struct, frozen=True):
    """A response that is made once, and sent to many."""

    kind: str
    body: bytes
    zipped: bytes
    tag: str

    @classmethod
    def of(cls, body: str | bytes, kind: str) -> Self:
        data = body if isinstance(body, bytes) else body.encode(errors="backslashreplace")
        return cls(
            kind, data, gzip.compress(data, 4, mtime=0), hashlib.sha256(data).hexdigest()[:20]
        )

    @classmethod
    def of_json(cls, value: object) -> Self:
        return cls.of(msgspec.json.encode(value), "application/json")


class BoardRow(Struct, frozen=True, kw_only=True):
    """One place. `figure` and `interval` are as they are written."""

    rank: int
    name: str
    version: int
    figure: str
    interval: str
    games: int
    provisional: bool


class LiveBoard(Struct, frozen=True, kw_only=True):
    """The standings and pages that the server hands to the room.

    `pages` are the paths of the entrants' pages in the site, and `recent` some games by id.
    """

    measure: str
    games: int
    rows: dict[str, BoardRow]
    ratings: Document
    index: Document
    pages: frozenset[str]
    recent: dict[str, Document]


def make_board(season: Season, provisional: Collection[str]) -> LiveBoard:
    """The board now. `provisional` has the labels of the versions with few games so far."""
    publisher = Publisher(season, rate(season))
    public, aliases = publisher.public, season.directory.aliases
    early = {aliases[m.name] for m in season.league.playing if m.label in provisional}
    ratings = public.ratings_json()
    for row in ratings["ratings"]:
        row["provisional"] = row["name"] in early
    rows = {
        profile.alias: BoardRow(
            rank=profile.rank,
            name=profile.alias,
            version=profile.version,
            figure=public.measure.text(profile.figure.score),
            interval=public.measure.interval(profile.figure),
            games=profile.rating.games,
            provisional=profile.alias in early,
        )
        for profile in public.ranked
        if profile.rating
    }
    site = Site(public, publisher.replays.game, [LIVE])
    games = {id: publisher.replays.game(id) for id in public.recent[:_GAMES]}
    return LiveBoard(
        measure=public.measure.title,
        games=public.games,
        rows=rows,
        ratings=Document.of_json(ratings),
        index=Document.of(site.index(), "text/html"),
        pages=frozenset(site.entrant_pages),
        recent={id: Document.of(game, "application/json") for id, game in games.items()},
    )
