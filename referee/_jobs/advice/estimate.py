"""What each change would save against imitations of the rivals.

The changes are narrowed down on some of the entrant's rounds and measured on the rest, so that the
gain which is reported owes nothing to the luck of the choice.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import sqrt

from referee._game.actions import Bid
from referee._jobs.advice.changes import CALLS, CHANGES, Change, Kind
from referee._jobs.advice.trial import StudiedRound, Trial
from referee._ratings.sprt import Sample

# The steps for each part of the work. A hundred thousand take about half a second.
_SCREENING, _CHOOSING, _MEASURING = 18_000, 14_000, 45_000
_SHORTLIST = 8
_MOST_PLAYOUTS = 4  # of one round
_STEPS_A_PLAYOUT = 12  # roughly, for one change
FEWEST_CHANGED = 20  # rounds, below which an interval cannot be trusted
_DOUBT = 0.005  # a gain must be surely above this, since the imitation errs too
_LOOK_EVERY = 100  # rounds
_SETTLED = 2.5  # margins above zero, at which more rounds would only narrow the interval
_MOST_BIDS_CHANGED = 0.5
_BIDS_SAMPLED = 200
_GENERAL = 0.5  # what a general rule's gain counts for, against that of mending an own habit


class Estimate:
    """What a change has saved in the rounds that it was tried on."""

    def __init__(self, change: Change) -> None:
        self.change, self.rule = change, change.rule()
        self.saved = Sample()
        self.changed = 0

    @property
    def margin(self) -> float:
        return 1.96 * sqrt(self.saved.squares) / self.saved.size

    @property
    def worth(self) -> float:
        """What changes are ranked by."""
        return self.saved.mean * (_GENERAL if self.change.kind.is_general else 1)

    @property
    def sure(self) -> bool:
        return self.changed >= FEWEST_CHANGED and self.saved.mean - self.margin > _DOUBT

    @property
    def settled(self) -> bool:
        """Whether more rounds would be unlikely to alter what is said of it."""
        if self.sure:
            return self.saved.mean > _SETTLED * self.margin
        return self.saved.mean + self.margin < _DOUBT


def estimates(
    trial: Trial, rounds: Sequence[StudiedRound], effort: int, wanted: int
) -> list[Estimate]:
    """The `wanted` best changes and one more, each measured on fresh rounds; the best first."""
    left, share = iter(rounds), len(rounds) // 6

    def tried(some: list[Estimate], most: int, steps: int, playouts: int) -> list[Estimate]:
        _try(trial, some, islice(left, most), effort * steps, playouts)
        return sorted(some, key=lambda estimate: -estimate.worth)

    def playouts(steps: int, changes: int, most: int) -> int:
        affordable = effort * steps // (_STEPS_A_PLAYOUT * changes * max(1, most))
        return min(_MOST_PLAYOUTS, max(1, affordable))

    found = [Estimate(change) for change in CHANGES if _keeps_most_bids(change, rounds)]
    found = tried(found, share, _SCREENING, playouts(_SCREENING, len(CHANGES), share))
    found = tried(found[:_SHORTLIST], share, _CHOOSING, playouts(_CHOOSING, _SHORTLIST, share))
    best: dict[Kind | frozenset[str], Change] = {}
    for estimate in found:  # the best of each kind, and one way of calling
        kind = estimate.change.kind
        best.setdefault(CALLS if kind.decides == CALLS else kind, estimate.change)
    found = [*map(Estimate, islice(best.values(), wanted + 1))]
    return tried(found, len(rounds), _MEASURING, playouts(_MEASURING, wanted + 1, 4 * share))


def _try(
    trial: Trial, some: list[Estimate], rounds: Iterator[StudiedRound], steps: int, playouts: int
) -> None:
    until = trial.steps + steps
    for done, round in enumerate(rounds, 1):
        for estimate in some:
            outcome = trial.outcome(estimate.rule, round, playouts)
            estimate.saved.add(outcome.saved if outcome else 0)
            estimate.changed += outcome is not None
        if done % _LOOK_EVERY == 0 and done > _LOOK_EVERY:
            some = [estimate for estimate in some if not estimate.settled]
        if trial.steps > until or not some:
            break


def _keeps_most_bids(change: Change, rounds: Sequence[StudiedRound]) -> bool:
    """Whether the bot would still be its author's. Otherwise a class would become one bot."""
    turns = (turn for round in rounds for turn in round.turns if isinstance(turn.played, Bid))
    bids, rule = [*islice(turns, _BIDS_SAMPLED)], change.rule()
    changed = sum(rule(view, played) != played for view, played, _ in bids)
    return changed <= _MOST_BIDS_CHANGED * len(bids)
