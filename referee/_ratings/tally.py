"""All that ratings need from a log, in a few bytes a block."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

from referee._game.records import Game, faults_of

Outcome = tuple[tuple[str, ...], tuple[int, ...]]  # players and ranks

_HELD = 1000  # distinct outcomes gathered before they are added


class Tally:
    """Results so far. A finishing order counts as one result for each pair of its players.

    `tables` maps sorted names to rows of (block, games, each name's half-points), laid end to end.
    """

    def __init__(self) -> None:
        self.tables: dict[tuple[str, ...], array[int]] = {}
        self.pairs: dict[tuple[str, str], list[int]] = {}  # sorted: [games, first's half-points]
        self.games_by_seat: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.wins_by_seat: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.faults: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.games = 0
        self.next_block = 0

    def add(self, block: int, outcomes: Mapping[Outcome, int]) -> None:
        """Count some or all of a block's games."""
        for (players, ranks), times in outcomes.items():
            names = tuple(sorted(players))
            width = len(names) + 2
            rows = self.tables.setdefault(names, array("i"))
            if not rows or rows[-width] != block:
                rows.extend([block] + [0] * (width - 1))
            rows[1 - width] += times
            rank = dict(zip(players, ranks, strict=True))
            for (i, a), (j, b) in combinations(enumerate(names, -len(names)), 2):
                halves = times * (1 + (rank[a] < rank[b]) - (rank[a] > rank[b]))
                rows[i] += halves
                rows[j] += 2 * times - halves
                pair = self.pairs.setdefault((a, b), [0, 0])
                pair[0] += times
                pair[1] += halves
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
        names = tuple(sorted(table))
        rows, start = self.tables.get(names, array("i")), index * (len(names) + 2)
        return (rows[start], rows[start + 1]) if start < len(rows) else None

    def scores(self, table: tuple[str, ...], first: int, blocks: int) -> tuple[float, ...]:
        """Each name's score over some of a table's blocks."""
        names = tuple(sorted(table))
        width = len(names) + 2
        rows = self.tables[names][first * width : (first + blocks) * width]
        return tuple(sum(rows[2 + names.index(name) :: width]) / 2 for name in table)

    def head_to_head(self, name: str, rival: str) -> tuple[float, int]:
        """How often `name` finished above `rival`, a tie counting a half, and out of how many."""
        games, halves = self.pairs.get((min(name, rival), max(name, rival)), (0, 0))
        return (halves / 2 if name < rival else games - halves / 2), games
