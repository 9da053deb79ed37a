"""What anyone may know of an entrant."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from referee._league.pages.history import Change, Debut, Point, debuts, points_of
from referee._league.pages.replays import Replays
from referee._league.standings import RatedTables
from referee._league.state import League, Member, split_label
from referee._league.tables import STYLE, Bookmark, PlayedTable
from referee._ratings.table import Rating, Score
from referee._web.figures import boards

_RIVALS, _LOSSES, _WINS = 50, 3, 1


class Rival(Struct, frozen=True):
    """`loss` is the id of a game on the page that was lost to this rival, if there is one."""

    alias: str
    elo: float
    share: float
    games: int
    loss: str = ""
    score: Score | None = None  # the share with its interval, for a gauntlet's challenger


class Profile(Struct, frozen=True, kw_only=True):
    """The site is given nothing else, so it cannot show anything else."""

    alias: str
    entered: list[str]  # the date of each version
    points: list[Point]
    debuts: dict[int, Debut]
    rating: Rating | None = None
    rank: int = 0
    ties: list[str] = []
    moved: Change | None = None  # in the last update
    against_field: Score | None = None  # for a gauntlet's challenger
    met: int = 0  # how many rivals
    rivals: list[Rival] = []  # the hardest of them, hardest first
    losses: list[Bookmark] = []  # to the hardest
    wins: list[Bookmark] = []  # over the strongest

    @property
    def drift(self) -> Change | None:
        """The change since the current version was first rated."""
        first = self.debuts[self.points[-1].place.version].first
        return Change(first, self.points[-1]) if first != self.points[-1] else None


class Profiles:
    """The standings, by entrant and under aliases."""

    def __init__(
        self,
        league: League,
        standings: RatedTables,
        aliases: Mapping[str, str],
        replays: Replays,
        scoring: Sequence[float],
    ) -> None:
        self._league, self._tally = league, standings.tally
        self._aliases, self._replays = aliases, replays
        self._elo = {rating.name: rating.elo for rating in standings.ratings}
        self.ratings = [replace(rating, name=aliases[rating.name]) for rating in standings.ratings]
        self.boards = boards(self.ratings, scoring)
        self._rows = {r.name: (b, n) for b in self.boards for n, (_, r) in enumerate(b.rows)}
        self.tables: dict[str, list[PlayedTable]] = {name: [] for name in league.members}
        for table in standings.tables:
            for label in table.labels:
                self.tables[split_label(label)[0]].append(table)

    def of(self, member: Member) -> Profile:
        alias, points = self._aliases[member.name], points_of(self._league.history, member.name)
        entered = [version.date for version in member.versions]
        profile = Profile(alias=alias, entered=entered, points=points, debuts=debuts(points))
        if alias not in self._rows:
            return profile
        board, row = self._rows[alias]
        rivals, losses = self._rivals(member)
        won = [table for table in self.tables[member.name] if member.label in table.won]
        rated_last_time = len(points) > 1 and points[-2].update == points[-1].update - 1
        return replace(
            profile,
            rank=board.rows[row][0],
            rating=board.rows[row][1],
            ties=board.ties_of(row),
            moved=Change(*points[-2:]) if rated_last_time else None,
            against_field=self._score(member, self._elo),
            met=len(rivals),
            rivals=rivals[:_RIVALS],
            losses=losses,
            wins=[t.won[member.label] for t in sorted(won, key=self._strength)[-_WINS:]],
        )

    def _rivals(self, member: Member) -> tuple[list[Rival], list[Bookmark]]:
        tables = self.tables[member.name]
        labels = {label for table in tables for label in table.labels} - {member.label}
        met = []
        for label in labels:
            name = split_label(label)[0]
            score, games = self._tally.head_to_head(member.name, name)
            rival = Rival(self._aliases[name], self._elo[name], score / games, games)
            met.append((replace(rival, score=self._score(member, [name])), label))
        met.sort(key=lambda pair: (pair[0].share, -pair[0].elo, pair[0].alias))
        rivals, losses = [rival for rival, _ in met], []
        for place, (rival, label) in enumerate(met[:_LOSSES]):
            if mark := self._replays.loss(member.label, label, tables):
                rivals[place] = replace(rival, loss=self._replays.id(mark))
                losses.append(mark)
        return rivals, losses

    def _score(self, member: Member, rivals: Collection[str]) -> Score | None:
        if not (member.challenger and self._league.terms["format"] == "gauntlet"):
            return None
        from referee._ratings.scores import score_against  # it loads NumPy

        return score_against(self._tally, member.name, rivals)

    def _strength(self, table: PlayedTable) -> float:
        return sum(self._elo[split_label(label)[0]] for label in table.labels)


def style_of(counts: Iterable[list[int]]) -> Counter[str]:
    """The sums of tables' `styles`, by name."""
    style = Counter(dict(zip(STYLE, map(sum, zip(*counts, strict=True)), strict=False)))
    style["turns"] = style["bids"] + style["calls"]
    style["losses"] = style["lost_bidding"] + style["lost_calling"] + style["lost_otherwise"]
    return style
