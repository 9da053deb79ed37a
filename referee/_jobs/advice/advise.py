"""The changes that would have saved an entrant most rounds, where its games can show it.

The changes are narrowed down on some of its rounds and measured on the rest, so that the gain
which is reported owes nothing to the luck of the choice.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from heapq import nsmallest
from itertools import islice
from math import sqrt
from random import Random
from statistics import fmean

from msgspec import Struct

from referee._game.actions import LIAR, Bid
from referee._game.records import Game
from referee._game.words import position_text
from referee._jobs.advice.changes import CALLS, CHANGES, Change
from referee._jobs.advice.trial import Outcome, StudiedRound, Trial
from referee._ratings.row import Row
from referee._ratings.sprt import Sample
from referee._text import counted

# The steps for each part of the work. A hundred thousand take about a second.
_STUDYING, _SCREENING, _CHOOSING, _MEASURING = 28_000, 40_000, 40_000, 90_000
MOST_GAMES = 1000  # that a unit of effort can use
_SHORTLIST = 9
_MOST_PLAYOUTS = 4  # of one round
_FEWEST_CHANGED = 20  # rounds, below which an interval cannot be trusted
_DOUBT = 0.005  # a gain must be surely above this, since the imitation errs too


class Example(Row, frozen=True):
    """A move that the advice would have changed. `round` and `move` count from 1."""

    game: int
    round: int
    move: int
    position: str
    played: str
    better: str


class Advice(Row, frozen=True, kw_only=True):
    """One change, in words and as `code` that defines `advised(view, move)`.

    `gain` is the dice or points that it saves in 100 rounds; `low` to `high` is a 95% interval.
    """

    kind: str
    change: str
    habit: str
    evidence: str
    code: str
    gain: float
    low: float
    high: float
    example: Example


class Advised(Struct, frozen=True):
    """At most three changes, best first, from a study of `games`; or why there are none."""

    advice: tuple[Advice, ...]
    why_none: str
    games: int


class _Record:
    """What a change has saved in the rounds that it was tried on."""

    def __init__(self, change: Change) -> None:
        self.change, self.rule = change, change.rule()
        self.saved = Sample()
        self.changed: list[Outcome] = []

    def add(self, outcome: Outcome | None) -> None:
        self.saved.add(outcome.saved if outcome else 0)
        if outcome:
            self.changed.append(outcome)

    @property
    def margin(self) -> float:
        return 1.96 * sqrt(self.saved.squares) / self.saved.size

    @property
    def proven(self) -> bool:
        return len(self.changed) >= _FEWEST_CHANGED and self.saved.mean - self.margin > _DOUBT


def advise(
    games: Iterable[tuple[int, Game, int]],
    effort: int = 1,
    blaming: Callable[[int], AbstractContextManager[object]] = nullcontext,
) -> Advised:
    """Advice from a sample of games, each with its number and the entrant's seat.

    The games must not be picked by their result. Each unit of `effort` takes about two seconds.
    A wrong log raises `Disagreement`, inside `blaming` for that game.
    """
    trial, rng, studied, steps = Trial(), Random(0), 0, effort * _STUDYING
    for number, game, seat in nsmallest(effort * MOST_GAMES, games, key=lambda _: rng.random()):
        if trial.steps <= steps:
            with blaming(number):
                trial.study(number, game, seat, until=steps)
            studied += 1
    rounds = sorted(trial.rounds, key=lambda _: rng.random())
    room = trial.steps <= steps and studied < effort * MOST_GAMES
    advice, decided = [], set[str]()
    for record in _measured(trial, rounds, effort):
        if record.proven and not decided & record.change.kind.decides:
            decided |= record.change.kind.decides
            advice.append(_advice(record, rounds))
    why_none = f"No simple change was sure to gain in the {counted(studied, 'game')} studied."
    why_none += " More games may show one." * room
    return Advised(tuple(advice), "" if advice else why_none, studied)


def _measured(trial: Trial, rounds: list[StudiedRound], effort: int) -> list[_Record]:
    """The best change to each decision, with its record on fresh rounds; the best first."""
    times = int(min(_MOST_PLAYOUTS, max(1, effort * _STUDYING / (trial.steps + 1))))
    left, share = iter(rounds), len(rounds) // 6

    def tried(records: list[_Record], most: int, steps: int, times: int) -> list[_Record]:
        until = trial.steps + effort * steps
        for round in islice(left, most):
            for record in records:
                record.add(trial.outcome(record.rule, round, times))
            if trial.steps > until:
                break
        return sorted(records, key=lambda record: -record.saved.mean)

    records = tried([*map(_Record, CHANGES)], share, _SCREENING, times)
    records = tried(records[:_SHORTLIST], share, _CHOOSING, times)
    best = {record.change.kind.decides: record.change for record in reversed(records)}
    return tried([*map(_Record, best.values())], len(rounds), _MEASURING, times)


def _advice(record: _Record, rounds: list[StudiedRound]) -> Advice:
    change, changed = record.change, record.changed
    gain, margin = 100 * record.saved.mean, 100 * record.margin
    low, high = gain - margin, gain + margin
    rules = rounds[0].turns[0].view.rules
    what = "points" if rules.points else "dice"
    unit = f"{what} in 100 rounds" if rules.loss == "difference" else "rounds in 100"
    usual = _calling(rounds) if change.kind.decides == CALLS else _bidding(rounds)
    return Advice(
        kind=change.kind.name,
        change=change.text(change.kind.change),
        habit=f"{usual}In {len(changed) / record.saved.size:.0%} of rounds you "
        f"{change.text(change.kind.habit)}, and you lose "
        f"{fmean(outcome.round.loss > 0 for outcome in changed):.0%} of those.",
        evidence=f"Against these rivals, the change would have lost about {gain:.1f} fewer {unit} "
        f"({low:.1f} to {high:.1f}).",
        code=change.code,
        gain=round(gain, 2),
        low=round(low, 2),
        high=round(high, 2),
        example=_example(changed),
    )


def _calling(rounds: list[StudiedRound]) -> str:
    """The chance up to which the entrant calls, if one accounts for nearly all of its choices."""
    choices = Counter(
        (view.chance(view.bid), played is LIAR)
        for round in rounds
        for view, played, _ in round.turns
        if view.bid and view.legal_bids
    )
    fitting, limit = max(
        (sum(n for (chance, called), n in choices.items() if (chance < limit) == called), limit)
        for limit in (step / 20 for step in range(1, 20))
    )
    # With few dice there are few chances, and any limit between two of them fits as well.
    calls = [chance for chance, called in choices if called and chance < limit]
    if fitting < 0.9 * choices.total() or not calls:
        return ""
    mostly = "" if fitting == choices.total() else "mostly "
    return f"You {mostly}call bids whose chance is up to {max(calls):.2f}. "


def _bidding(rounds: list[StudiedRound]) -> str:
    turns = (turn for round in rounds for turn in round.turns)
    mean = fmean(view.chance(played) for view, played, _ in turns if isinstance(played, Bid))
    return f"Your bids have a mean chance of {mean:.2f}. "


def _example(changed: list[Outcome]) -> Example:
    """The plainest case: a last move that lost a round of a lost game, and that need not have."""

    def plainness(outcome: Outcome) -> tuple[bool, bool, bool, float]:
        round = outcome.round
        mended = round.loss > 0 and outcome.saved > 0
        return mended, round.lost_game, outcome.turn is round.turns[-1], outcome.saved

    round, (view, played, _), better, _ = max(changed, key=plainness)
    place = round.game, view.round + 1, len(view.moves) + 1
    return Example(*place, position_text(view), str(played), str(better))
