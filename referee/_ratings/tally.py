"""All that ratings need from a log, in a few bytes a block."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations

from referee._game.records import Game, faults_of

Names = tuple[str, ...]
Outcome = tuple[Names, tuple[int, ...]]  # players and ranks

SHARES = 2520  # parts of a place, so that a tie of up to ten divides it
_HELD = 1000  # distinct outcomes gathered before they are added


class TableResults:
    """The results of one set of entrants, as columns with an item for each block.

    `halves` has a column of half-points for each entrant, in order of name. `seatings` counts the
    games for each order around the table, whoever moved first.

    From three seats up, each block also has a square in `above`, of each entrant's half-points
    against each, and one in `places`, of its `SHARES` of each place. Heads-up, `halves` says both.
    """

    __slots__ = ("above", "blocks", "games", "halves", "places", "seatings")

    def __init__(self, seats: int) -> None:
        self.blocks = array("i")
        self.games = array("i")
        self.halves = tuple(array("i") for _ in range(seats))
        self.seatings: dict[Names, int] = {}
        if seats > 2:
            self.above, self.places = array("i"), array("q")

    def add(self, block: int, seating: Names, games: int, halves: Iterable[int]) -> None:
        if not self.blocks or self.blocks[-1] != block:
            self.blocks.append(block)
            for column in (self.games, *self.halves):
                column.append(0)
        self.games[-1] += games
        for column, scored in zip(self.halves, halves, strict=True):
            column[-1] += scored
        self.seatings[seating] = self.seatings.get(seating, 0) + games

    def add_order(self, ranks: Sequence[int], games: int) -> None:
        """Count a finishing order, by name, in the squares of the block last added to."""
        seats = len(ranks)
        start = (len(self.blocks) - 1) * seats**2
        if len(self.above) == start:
            self.above.extend([0] * seats**2)
            self.places.extend([0] * seats**2)
        for entrant, rank in enumerate(ranks):
            row, tied = start + entrant * seats, ranks.count(rank)
            for rival, other in enumerate(ranks):
                self.above[row + rival] += games * (1 + (rank < other) - (rank > other))
            for place in range(rank - 1, rank - 1 + tied):
                self.places[row + place] += games * SHARES // tied


class Tally:
    """Results so far. A finishing order counts as one result for each pair of its players."""

    def __init__(self) -> None:
        self.tables: dict[Names, TableResults] = {}  # by sorted names
        self.tables_of: dict[str, list[Names]] = {}
        self.pairs: dict[tuple[str, str], list[int]] = {}  # sorted: [games, first's half-points]
        self.games_by_seat: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.wins_by_seat: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.faults: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.games = 0
        self.next_block = 0

    def add(self, block: int, outcomes: Mapping[Outcome, int]) -> None:
        """Count some or all of a block's games."""
        for (players, ranks), times in outcomes.items():
            names, seating = _table_and_seating(players)
            rank = dict(zip(players, ranks, strict=True))
            scored = dict.fromkeys(names, 0)
            for a, b in combinations(names, 2):
                halves = times * (1 + (rank[a] < rank[b]) - (rank[a] > rank[b]))
                scored[a] += halves
                scored[b] += 2 * times - halves
                pair = self.pairs.setdefault((a, b), [0, 0])
                pair[0] += times
                pair[1] += halves
            if names not in self.tables:
                self.tables[names] = TableResults(len(names))
                for name in names:
                    self.tables_of.setdefault(name, []).append(names)
            self.tables[names].add(block, seating, times, scored.values())
            if len(names) > 2:
                self.tables[names].add_order([rank[name] for name in names], times)
            for seat, name in enumerate(players):
                self.games_by_seat[name][seat] += times
                if ranks[seat] == 1:
                    self.wins_by_seat[name][seat] += times
            self.games += times
        self.next_block = max(self.next_block, block + 1)

    def add_games(self, games: Iterable[Game]) -> None:
        """Count a run's games. Its blocks are kept apart from those already counted."""
        offset, block = self.next_block, 0
        outcomes: Counter[Outcome] = Counter()
        for game in games:
            if outcomes and (game.block != block or len(outcomes) > _HELD):
                self.add((offset + block) % 2**31, outcomes)
                outcomes.clear()
            block = game.block
            outcomes[game.players, game.ranks] += 1
            for fault in faults_of(game):
                self.faults[game.players[fault.seat]][fault.kind] += 1
        if outcomes:
            self.add((offset + block) % 2**31, outcomes)

    def block(self, table: Iterable[str], index: int) -> tuple[int, int] | None:
        """The number of a table's `index`th block, and how many of its games are counted."""
        results = self.tables.get(tuple(sorted(table)))
        if results is None or index >= len(results.blocks):
            return None
        return results.blocks[index], results.games[index]

    def scores(self, table: Names, first: int, blocks: int) -> tuple[float, ...]:
        """Each name's score over some of a table's blocks."""
        names = tuple(sorted(table))
        columns = dict(zip(names, self.tables[names].halves, strict=True))
        return tuple(sum(columns[name][first : first + blocks]) / 2 for name in table)

    def head_to_head(self, name: str, rival: str) -> tuple[float, int]:
        """How often `name` finished above `rival`, a tie counting a half, and out of how many."""
        games, halves = self.pairs.get((min(name, rival), max(name, rival)), (0, 0))
        return (halves / 2 if name < rival else games - halves / 2), games


@lru_cache(maxsize=256)
def _table_and_seating(players: Names) -> tuple[Names, Names]:
    """The players by name, and in playing order from the first of those."""
    first = players.index(min(players))
    return tuple(sorted(players)), players[first:] + players[:first]
