"""The sequential test behind `compare`: duplicate blocks, until the evidence decides."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, islice
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._errors import RefereeError
from referee._formats.round_robin import DEFAULT_TABLES, balanced_tables
from referee._game.records import Game
from referee._jobs.fault_counts import FaultCounts
from referee._match.block import Block, Played
from referee._match.seeds import key_and_seating
from referee._ratings.sprt import Sample, bounds, elo_of, score_of
from referee._ratings.table import SURE

Verdict = Literal["better", "not_better", "no_worse", "worse", "undecided", "faulty"]

GAMES_PER_MATCH = 10
RANGES = {
    "margin": (1, 200),
    "alpha": (0.0001, 0.25),
    "beta": (0.0001, 0.25),
    "max_games": (1, 10**18),
}
_FEWEST_STEPS = 10  # before which the variance is too rough to decide on
_PLAINLY_FAULTY = 10  # faults of a new kind, after which there is no need to play on
_CLEARLY_MORE = 2.5  # standard errors, between the two sides' numbers of games with a fault
_decode_lines = msgspec.json.Decoder(Game).decode_lines


class Question(Struct, frozen=True, kw_only=True):
    """Is `new` level with `old`, or ahead by `margin` Elo? With no `field` they meet each other.

    Under `no_worse` the question is whether it is behind by `margin`, or level.
    """

    new: str
    old: str
    field: tuple[str, ...] = ()
    seats: int = 2
    seed: int = 0
    margin: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05
    max_games: int = 20_000
    duplicate: bool = True
    no_worse: bool = False

    def __post_init__(self) -> None:
        for key, (low, high) in RANGES.items():
            if not low <= getattr(self, key) <= high:
                raise RefereeError(
                    f"{key} must be from {low} to {high:,}, not {getattr(self, key)}"
                )

    @property
    def most_games(self) -> int:
        """`max_games` in whole steps, of which there is at least one."""
        step = (2 if self.field else 1) * self.seats * GAMES_PER_MATCH
        return max(1, self.max_games // step) * step

    def blocks(self) -> Iterator[Block]:
        """Against a field, each step is two blocks: `new`, then `old` in its seats on its dice."""
        return islice(self._endless_blocks(), self.most_games // (self.seats * GAMES_PER_MATCH))

    def _endless_blocks(self) -> Iterator[Block]:
        if not self.field:
            for index in count():
                key, _ = key_and_seating(self.seed, ("new", "old"), index)
                yield Block(index, key, (self.new, self.old), GAMES_PER_MATCH, self.duplicate)
        sides = (field_blocks(n, self.field, self.seats, self.seed) for n in (self.new, self.old))
        for number, block in enumerate(chain.from_iterable(zip(*sides, strict=True))):
            yield replace(block, number=number)


def field_blocks(name: str, field: Sequence[str], seats: int, seed: int) -> Iterator[Block]:
    """Endless blocks against a field. The rivals, seats and dice are the same for any `name`."""
    tables = islice(balanced_tables(field, seats - 1, seed), DEFAULT_TABLES)
    for index, rivals in enumerate(cycle(tables)):
        key, seating = key_and_seating(seed, (name, *rivals), index, name)
        yield Block(index, key, seating, GAMES_PER_MATCH)


class Comparison:
    """The evidence so far. One observation is NEW's score less OLD's, over a step of blocks."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.games = 0
        self.identical = True  # every move so far
        self.llr = 0.0
        self.verdict: Verdict | None = None
        self.faults = FaultCounts()
        self._extra_faults = self._extra_faults_squared = 0  # NEW's less OLD's, step by step
        self._lead = Sample()
        self._scores = Sample(), Sample()  # of NEW and of OLD, in games on the same deal and seat
        self._gaps = Sample()  # between those two
        self._waiting: list[Game] = []

    def add(self, played: Played) -> None:
        """Take in the next of the question's blocks."""
        question, games = self.question, _decode_lines(played.lines)
        self.faults.add(played)
        if question.field and not self._waiting:
            self._waiting = games
            return
        games, self._waiting = self._waiting + games, []
        half = len(games) // 2
        pairs = list(zip(games[:half], games[half:], strict=True))
        self.identical &= all(_moves(a) == _moves(b) for a, b in pairs)
        self.add_scores(
            [
                (
                    share_beaten(a.players, a.ranks, question.new),
                    share_beaten(b.players, b.ranks, question.old),
                )
                for a, b in pairs
            ]
        )
        self._weigh_faults()

    def _weigh_faults(self) -> None:
        """Overrule the scores if NEW has begun to fault, which it may do only in lost games."""
        new, old, faults = self.question.new, self.question.old, self.faults
        extra = faults.faulty_games[new] - faults.faulty_games[old]
        self._extra_faults_squared += (extra - self._extra_faults) ** 2
        self._extra_faults = extra
        more_often = extra > _CLEARLY_MORE * self._extra_faults_squared**0.5
        of_new_kinds = faults.new_kinds(new, old).total()
        if of_new_kinds >= _PLAINLY_FAULTY or (self.verdict and (of_new_kinds or more_often)):
            self.verdict = "faulty"

    def add_scores(self, pairs: Sequence[tuple[float, float]]) -> None:
        """Take in one step: what NEW and OLD each scored from the same seat and dice."""
        for new, old in pairs:
            self._scores[0].add(new)
            self._scores[1].add(old)
            self._gaps.add(new - old)
        self._lead.add(sum(new - old for new, old in pairs) / len(pairs))
        self.games += 2 * len(pairs)
        self.llr = self._llr(self._lead)
        lower, upper = bounds(self.question.alpha, self.question.beta)
        if self._lead.size >= _FEWEST_STEPS and not lower < self.llr < upper:
            if self.question.no_worse:
                self.verdict = "no_worse" if self.llr > 0 else "worse"
            else:
                self.verdict = "better" if self.llr > 0 else "not_better"
        elif self.games + 2 * len(pairs) > self.question.max_games:
            self.verdict = "undecided"

    def fewest_games(self) -> int:
        """How many games any verdict but "undecided" takes."""
        return round(_FEWEST_STEPS * self.games / self._lead.size)

    def elo(self) -> tuple[float, float, float]:
        """NEW's lead, and the ends of a 95% interval."""
        from referee._ratings.fit import t_quantile  # and with it NumPy

        lead = self._lead
        error = ((lead.squares + self._prior()) / lead.size**2) ** 0.5
        margin = error * t_quantile(SURE, max(3, lead.size))
        return self._elo(lead.mean), self._elo(lead.mean - margin), self._elo(lead.mean + margin)

    def games_saved(self) -> int:
        """How many more games independent dice would have needed for evidence this strong."""
        apart = self._scores[0].squares + self._scores[1].squares
        gain = apart - self._gaps.squares  # twice the covariance, times the pairs
        if gain <= 2 * apart / self._gaps.size**0.5:  # within what chance would give
            return 0
        lead = self._lead
        variance = lead.squares / lead.size + gain * lead.size / self._gaps.size**2
        for steps in range(int(lead.size), 1000 * int(lead.size)):
            if abs(self._llr(Sample(steps, lead.mean, variance * steps))) >= abs(self.llr):
                break
        return round(self.games * (steps / lead.size - 1))

    def _prior(self) -> float:
        """The variance of one step of independent, even games."""
        return 0.5 * self._lead.size / self._gaps.size

    def _level(self) -> float:
        """The two sides' mean score, kept off 0 and 1."""
        return ((self._scores[0].mean + self._scores[1].mean) * self.games / 2 + 1) / (
            self.games + 2
        )

    def _llr(self, lead: Sample) -> float:
        # Head to head, NEW's gain is OLD's loss. Against a field, they part by the margin.
        half = self.question.margin / (2 if self.question.field else 1)
        level = elo_of(self._level())
        margin = score_of(level + half) - score_of(level - half)
        fails, passes = (-margin, 0.0) if self.question.no_worse else (0.0, margin)
        return lead.llr(fails, passes, self._prior())

    def _elo(self, lead: float) -> float:
        # Head to head, `_level` is the first seat's score, and ratings make no allowance for seats.
        edge, level = 0.5 / self.games, self._level() if self.question.field else 0.5
        new, old = (min(max(level + x, edge), 1 - edge) for x in (lead / 2, -lead / 2))
        return (elo_of(new) - elo_of(old)) / (1 if self.question.field else 2)


def share_beaten(players: Sequence[str], ranks: Sequence[int], name: str) -> float:
    """The share of its rivals that `name` finished above."""
    rank = ranks[players.index(name)]
    above = sum((rank < other) + (rank == other) / 2 for other in ranks) - 0.5
    return above / (len(ranks) - 1)


def _moves(game: Game) -> list[object]:
    return [round.moves for round in game.rounds]
