"""Which tables the current versions still have to play."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, permutations, takewhile
from math import ceil, comb

from msgspec.structs import replace

from referee._formats import FORMATS
from referee._formats.format import Table
from referee._formats.round_robin import DEFAULT_TABLES
from referee._league.tables import PlayedTable, tally_of
from referee._match.seeds import shuffled
from referee._ratings.sprt import score_of
from referee._ratings.table import CENTRE, rating_table
from referee._ratings.tally import Tally
from referee._settings import Settings

_LEADERS = 3


def next_run(
    settings: Settings,
    played: Sequence[PlayedTable],
    newcomers: Collection[str],
    stalled: Collection[str],
) -> tuple[list[Table], int]:
    """The tables that lack the most games, and how many. No tables once nothing is missing."""
    short = missing_games(settings, played, newcomers, stalled)
    largest = max(short.values(), default=0)
    return [table for table, lacking in short.items() if lacking == largest], largest


def missing_games(
    settings: Settings,
    played: Sequence[PlayedTable],
    newcomers: Collection[str],
    stalled: Collection[str],
) -> dict[Table, int]:
    """How many games each table lacks, of the tables that can be chosen so far.

    The entrants of `settings` are the current versions. The `stalled` cannot be seated.
    """
    if len(settings.entrants) < settings.seats:
        return {}
    # The seed only orders a sample of tables, which in a gauntlet must be the same every week.
    plan = FORMATS[settings.format](replace(settings, seed=0), Tally())
    games: Counter[Table] = Counter()
    for table in played:
        games[table.labels] += table.games
    most = settings.tables or (DEFAULT_TABLES if settings.seats > 2 else 0)
    sampled = settings.format == "round_robin" and 0 < most < comb(
        len(settings.names), settings.seats
    )
    if sampled and played:
        wanted = _Draw(settings, played, stalled, most).tables(newcomers)
    else:
        fixtures = (fixture for phase in plan.phases() for fixture in phase)
        wanted = [tuple(sorted(f.table)) for f in takewhile(lambda f: f.index == 0, fixtures)]
    return {
        table: plan.games_per_table - games[table]
        for table in (*wanted, *games)
        if games[table] < plan.games_per_table and not any(label in stalled for label in table)
    }


class _Draw:
    """Chooses tables when there are too many to play them all.

    Each version is due an equal share of `most` tables. The first half of its share is spread over
    the field, which finds its level. A newcomer plays the second half against its neighbours in
    the ratings, since an even game tells the most. Whoever has lost so many tables to rivals' new
    versions that less than half a share is left is brought back up to half. Last, the leaders meet.

    Under `scoring` a newcomer's whole share is spread, since strong rivals would cost it points.
    """

    def __init__(
        self, settings: Settings, played: Sequence[PlayedTable], stalled: Collection[str], most: int
    ) -> None:
        self._seats = settings.seats
        self._share = max(1, most * settings.seats // len(settings.names))
        self._pool = [label for label in settings.names if label not in stalled]
        self._submitted = {entrant.name for entrant in settings.entrants if entrant.bot.submitted}
        self._by_points = bool(settings.scoring)
        tally = tally_of(played, {label: label for label in settings.names})
        self._ratings = rating_table(tally, scoring=settings.scoring)
        self._elo = {rating.name: rating.elo for rating in self._ratings}
        self._used: set[Table] = set()
        self._tables: Counter[str] = Counter()
        self._met: Counter[tuple[str, ...]] = Counter()
        for labels in {table.labels for table in played}:
            self._use(labels)

    def tables(self, newcomers: Collection[str]) -> list[Table]:
        """The next stage. It must be played before the one after it can be chosen."""
        new = [label for label in self._pool if label in newcomers]
        return (
            list(self._up_to(ceil(self._share / 2), self._pool, near=False))
            or list(self._up_to(self._share, new, near=not self._by_points))
            or list(self._links())
            or list(self._leaders())
        )

    def _up_to(self, wanted: int, labels: list[str], near: bool) -> Iterator[Table]:
        for step in range(wanted):
            for label in labels:
                if self._tables[label] <= step:
                    rivals = self._neighbours(label) if near else self._strangers(label, step)
                    yield from self._first_unused((label,), rivals)

    def _strangers(self, label: str, step: int) -> list[str]:
        """Rivals whom it has met least, and of those the ones who are shortest of tables."""
        rivals = shuffled([other for other in self._pool if other != label], "rivals", label, step)
        return sorted(rivals, key=lambda other: (self._met[label, other], self._tables[other]))

    def _neighbours(self, label: str) -> list[str]:
        """Rivals by what a game would tell: its variance, less for each table already shared."""

        def worth(other: str) -> float:
            chance = score_of(self._elo.get(label, CENTRE) - self._elo.get(other, CENTRE))
            return chance * (1 - chance) / (1 + self._met[label, other])

        return sorted((other for other in self._pool if other != label), key=worth, reverse=True)

    def _links(self) -> Iterator[Table]:
        """A table for each group that no game connects to the largest."""
        groups: dict[int, list[str]] = {}
        for rating in self._ratings:
            if rating.name in self._pool:
                groups.setdefault(rating.group, []).append(rating.name)
        largest, *others = [*groups.values()] or [[]]
        for group in others:
            pair = (largest[len(largest) // 2], group[len(group) // 2])
            yield from self._first_unused(pair, [x for x in self._pool if x not in pair])

    def _leaders(self) -> Iterator[Table]:
        """A table for each two leaders who have not met. House bots may lead the class."""
        order = [rating.name for rating in self._ratings if rating.name in self._pool]
        submitted = [label for label in order if label in self._submitted]
        for pair in (*combinations(order[:_LEADERS], 2), *combinations(submitted[:2], 2)):
            if not self._met[pair]:
                rivals = [x for x in self._strangers(pair[0], 0) if x not in pair]
                yield from self._first_unused(pair, rivals)

    def _first_unused(self, seated: Table, rivals: list[str]) -> Iterator[Table]:
        for rest in combinations(rivals, self._seats - len(seated)):
            if (table := tuple(sorted(seated + rest))) not in self._used:
                self._use(table)
                yield table
                return

    def _use(self, table: Table) -> None:
        self._used.add(table)
        self._tables.update(table)
        self._met.update(permutations(table, 2))
