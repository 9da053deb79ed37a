"""Where a game stands between rounds, and what each way of ending a round does to that."""

from collections.abc import Sequence
from functools import lru_cache

from referee._game.ladder import ladder
from referee._game.records import Round
from referee._game.rules import Rules

Change = tuple[int, ...]


class Scoreboard:
    """Dice, points and who opens. Never changed once made, so games can share one."""

    __slots__ = (
        "_dropped",
        "_finished",
        "counts",
        "decided",
        "dice",
        "ladder",
        "next_seat",
        "nothing_shown",
        "opener",
        "palifico",
        "points",
        "ranks",
        "rules",
    )

    def __init__(
        self,
        rules: Rules,
        counts: tuple[int, ...],
        points: tuple[int, ...],
        opener: int = 0,
        palifico: bool = False,
        dropped: frozenset[int] = frozenset(),
        ranks_out: tuple[int, ...] = (),
        finished: int = 0,
    ) -> None:
        seats = len(counts)
        living = [seat for seat in range(seats) if counts[seat]]
        self.rules = rules
        self.counts = counts
        self.points = points
        self.dice = sum(counts)
        self.palifico = palifico
        self.ladder = ladder(rules, self.dice, palifico)
        self.nothing_shown: tuple[tuple[int, ...], ...] = ((),) * seats
        self.next_seat = [next((s for s in living if s > seat), living[0]) for seat in range(seats)]
        self.opener: int = opener if counts[opener] else self.next_seat[opener]
        self.decided = len(living) == 1 or (
            rules.points is not None and any(points[seat] >= rules.points for seat in living)
        )
        scores = [-p for p in points] if rules.points else counts
        if rules.loss == "shed":
            scores = [-held for held in counts]
        # The ranks if the game ended here. Those of the seats that are out are final.
        self.ranks = tuple(
            finished + 1 + sum(scores[rival] > scores[seat] for rival in living)
            if counts[seat]
            else (ranks_out and ranks_out[seat]) or finished + len(living) + 1
            for seat in range(seats)
        )
        self._dropped = dropped  # seats that have been down to one die
        self._finished = finished  # how many seats have shed all their dice

    def after_liar(self, bidder: int, caller: int, surplus: int) -> tuple[Change, "Scoreboard"]:
        """Settle a call of liar. `surplus` is the count minus the quantity bid."""
        winner, loser = (bidder, caller) if surplus >= 0 else (caller, bidder)
        if self.rules.loss != "difference":
            lost = {loser: 1}
        elif surplus:
            lost = {loser: min(abs(surplus), self.counts[loser])}
        else:
            lost = {seat: 1 for seat, held in enumerate(self.counts) if held and seat != bidder}
        return self._settle(lost, self._opener(winner if self.rules.opener == "winner" else loser))

    def after_calza(self, caller: int, exact: bool) -> tuple[Change, "Scoreboard"]:
        """Settle a call of calza."""
        opener = self._opener(caller)
        if self.rules.loss == "shed" and exact:
            return self._shed([caller], opener)
        room = self.points[caller] if self.rules.points else self.rules.dice - self.counts[caller]
        return self._settle({caller: -min(1, room) if exact else 1}, opener)

    def after_fault(self, seat: int) -> tuple[Change, "Scoreboard"]:
        """Apply the penalty for a fault."""
        opener = self._opener(self.next_seat[seat])
        if self.rules.penalty == "die":
            return self._settle({seat: 1}, opener, challenge=False)
        counts = tuple(0 if s == seat else held for s, held in enumerate(self.counts))
        lost = 0 if self.rules.points else self.counts[seat]
        change = tuple(-lost if s == seat else 0 for s in range(len(counts)))
        return change, self._then(counts, self.points, opener, False, self._dropped)

    def losses(self, round: Round) -> Change:
        """What `round`, played from this scoreboard, cost each seat: dice or points, or 0.

        Under `loss: shed` the cost is 1 for a fault, and for keeping a die that others put aside.
        """
        if self.rules.loss != "shed":
            return tuple(max(0, c if self.rules.points else -c) for c in round.change)
        if round.count is None:
            return tuple(int(seat == round.moves[-1].seat) for seat in range(len(self.counts)))
        return tuple(int(n > 0 and c == 0) for n, c in zip(self.counts, round.change, strict=True))

    def _opener(self, by_outcome: int) -> int:
        """Who opens the next round, but for a palifico. If that seat is out, the next one does."""
        return self.next_seat[self.opener] if self.rules.opener == "next" else by_outcome

    def _shed(self, shedders: list[int], opener: int) -> tuple[Change, "Scoreboard"]:
        """Take a die from each of `shedders`. Those left with none share the best open rank."""
        change = tuple(-(seat in shedders) for seat in range(len(self.counts)))
        counts = tuple(held + c for held, c in zip(self.counts, change, strict=True))
        finishers = [seat for seat in shedders if not counts[seat]]
        return change, self._then(counts, self.points, opener, False, self._dropped, finishers)

    def _settle(
        self, lost: dict[int, int], opener: int, challenge: bool = True
    ) -> tuple[Change, "Scoreboard"]:
        seats = range(len(self.counts))
        if self.rules.loss == "shed":
            return self._shed([s for s in seats if self.counts[s] and s not in lost], opener)
        if self.rules.points:
            change = tuple(lost.get(seat, 0) for seat in seats)
            points = tuple(self.points[seat] + change[seat] for seat in seats)
            return change, self._then(self.counts, points, opener, False, self._dropped)
        change = tuple(-lost.get(seat, 0) for seat in seats)
        counts = tuple(self.counts[seat] + change[seat] for seat in seats)
        dropped, palifico = self._dropped, False
        for seat in lost if self.rules.palifico else ():
            if counts[seat] == 1 and change[seat] < 0 and seat not in dropped:
                dropped |= {seat}
                heads_up = len(counts) - counts.count(0) == 2
                if challenge and (self.rules.palifico_heads_up or not heads_up):
                    opener, palifico = seat, True
        return change, self._then(counts, self.points, opener, palifico, dropped)

    def _then(
        self,
        counts: tuple[int, ...],
        points: tuple[int, ...],
        opener: int,
        palifico: bool,
        dropped: frozenset[int],
        finishers: Sequence[int] = (),
    ) -> "Scoreboard":
        out = [0 if held else rank for held, rank in zip(self.counts, self.ranks, strict=True)]
        for seat in finishers:
            out[seat] = self._finished + 1
        finished = self._finished + len(finishers)
        return shared_scoreboard(
            self.rules, counts, points, opener, palifico, dropped, tuple(out), finished
        )


shared_scoreboard = lru_cache(maxsize=2048)(Scoreboard)


@lru_cache(maxsize=64)
def opening_scoreboard(rules: Rules, seats: int, opener: int = 0) -> Scoreboard:
    """The scoreboard before the first roll."""
    return Scoreboard(rules, (rules.dice,) * seats, (0,) * seats, opener)
