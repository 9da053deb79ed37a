"""The changes that would gain an entrant most, offered only where the gain can be known.

Against rivals that an imitation can stand in for, a gain is estimated from the log. Against rivals
that learn, it is proved by real play, or the change is not offered.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from heapq import nsmallest
from itertools import islice
from random import Random
from statistics import fmean

from msgspec import Struct

from referee._game.actions import Bid
from referee._game.words import position_text
from referee._jobs.advice.changes import CALLS, DISGUISES, Change
from referee._jobs.advice.estimate import FEWEST_CHANGED, estimates
from referee._jobs.advice.proof import CannotPlay, StoredBots
from referee._jobs.advice.readers import calling_limit, readers, reads, tells
from referee._jobs.advice.trial import Outcome, Seated, StudiedRound, Trial
from referee._jobs.view_line import view_line
from referee._ratings.row import Row
from referee._text import counted

_STUDYING = 18_000  # steps for each unit of effort
MOST_GAMES = 1000  # that a unit of effort can use
_ROUNDS_DESCRIBED = 200  # from which a habit's figures and its example come
_FEWEST_ROUNDS = 200  # studied, below which a review starts no bots

# Advice that leaves some rivals out must be worth what it might cost against them. The worst cost
# seen against master was about this many dice a round.
_BACKFIRE = 0.06
_MOST_LEFT_OUT = 1 / 3  # of the rounds


class Example(Row, frozen=True):
    """A move that the advice would have changed. `round` and `move` count from 1."""

    game: int
    round: int
    move: int
    position: str
    played: str
    better: str
    view: str


class Advice(Row, frozen=True, kw_only=True):
    """One change, in words and as `code` that defines `advised(view, move)`.

    `gain` is the dice or points that it saves in 100 rounds; `low` to `high` is a 95% interval.
    `proved_in` is the number of real games that showed this, or 0 for an estimate from the log.
    """

    kind: str
    change: str
    habit: str
    evidence: str
    code: str
    gain: float
    low: float
    high: float
    proved_in: int
    example: Example


class Advised(Struct, frozen=True):
    """Some changes, best first, from a study of `games`; or why there are none.

    `read_by` are the rivals whose calls show that they read the entrant, and `tells` its habits
    that a rival could read.
    """

    advice: tuple[Advice, ...]
    why_none: str
    games: int
    read_by: tuple[str, ...] = ()
    tells: tuple[str, ...] = ()


def advise(
    games: Iterable[Seated],
    effort: int = 1,
    blaming: Callable[[int], AbstractContextManager[object]] = nullcontext,
    stored: Callable[[], StoredBots | None] = lambda: None,
    most: int = 3,
) -> Advised:
    """The `most` best changes, from a sample of games, as the entrant played them.

    The games must not be picked by their result. Each unit of `effort` takes up to half a second.
    A wrong log raises `Disagreement`, inside `blaming` for that game. `stored` is called once the
    games have been read, and gives the bots that can prove a change by playing again.
    """
    trial, rng, studied, steps = Trial(), Random(0), 0, effort * _STUDYING
    for seated in nsmallest(effort * MOST_GAMES, games, key=lambda _: rng.random()):
        if trial.steps <= steps:
            with blaming(seated.number):
                trial.study(seated, until=steps)
            studied += 1
    room = trial.steps <= steps and studied < effort * MOST_GAMES
    rounds = sorted(trial.rounds, key=lambda _: rng.random())
    reading = readers(rounds)
    read_by = tuple(sorted(name for name in reading if reads(_against(rounds, name), [name])))
    advice, why_none = _Study(trial, rounds, effort, most, reading).advice(stored())
    if not (advice or why_none):
        why_none = f"No simple change was sure to gain in the {counted(studied, 'game')} studied."
        why_none += " More games may show one." * room
    habits = tuple(tells(rounds[:_ROUNDS_DESCRIBED]))
    return Advised(tuple(advice), why_none, studied, read_by, habits)


class _Study(Struct, frozen=True):
    """The search for advice among the rounds that were studied.

    `reading` are the rivals that no imitation can stand in for.
    """

    trial: Trial
    rounds: list[StudiedRound]
    effort: int
    most: int
    reading: set[str]

    def advice(self, stored: StoredBots | None) -> tuple[list[Advice], str]:
        """The advice, or else the reason for none, unless that is just that no change gains."""
        obstacle = "only a review of a run's folder can play its bots again"
        learners = {*self.reading, *(stored.learners() if stored else ())}
        if stored and self.rounds and learners:
            try:
                return self._proved(stored)
            except CannotPlay as error:
                obstacle = str(error)
        others = [round for round in self.rounds if learners.isdisjoint(round.players)]
        left_out = 1 - len(others) / len(self.rounds) if self.rounds else 0
        advice = self._estimated(others, left_out) if left_out <= _MOST_LEFT_OUT else []
        if advice or not left_out:
            return advice, ""
        return [], (
            f"No change was sure to gain. {left_out:.0%} of the rounds were against rivals that "
            f"learn. Against those a gain must be proved by real play, and {obstacle}."
        )

    def _estimated(self, rounds: list[StudiedRound], left_out: float) -> list[Advice]:
        rivals = "the rivals that do not learn" if left_out else "these rivals"
        evidence = f"Against {rivals}, the change would have lost about {{gain}}."
        sure = [
            each
            for each in estimates(self.trial, rounds, self.effort, self.most)
            if each.sure and (1 - left_out) * (each.saved.mean - each.margin) > left_out * _BACKFIRE
        ]
        return [
            self._advice(each.change, rounds, evidence, each.saved.mean, each.margin)
            for each in sure[: self.most]
        ]

    def _proved(self, stored: StoredBots) -> tuple[list[Advice], str]:
        # Against a reader, an estimate only suggests what to try, and needs little effort.
        found = estimates(self.trial, self.rounds, 1 if self.reading else self.effort, self.most)
        changes = [each.change for each in found if self.reading or each.sure]
        changes += [change for change in DISGUISES if self.reading and change not in changes]
        changes = [change for change in changes if _alters(change, self.rounds)]
        if not changes or len(self.rounds) < _FEWEST_ROUNDS:
            return [], ""
        advice = []
        with stored.playing() as prover:
            for change in prover.best(changes, 2) if self.reading else changes[: self.most]:
                if proof := prover.proof(change):
                    evidence = (
                        f"In {counted(proof.games, 'new game')} against these rivals, your bot won "
                        f"{proof.won:.0%} with this change and {proof.won_before:.0%} without it. "
                        "It lost about {gain}."
                    )
                    figures = proof.saved, proof.margin, proof.games
                    advice.append(self._advice(change, self.rounds, evidence, *figures))
                    if self.reading:  # what it will answer best is a new question after a change
                        break
        return advice, "" if advice else "No simple change was sure to gain when it was played."

    def _advice(
        self,
        change: Change,
        rounds: list[StudiedRound],
        evidence: str,
        saved: float,
        margin: float,
        proved_in: int = 0,
    ) -> Advice:
        """`evidence` is a template, in which `gain` stands for the gain with its unit."""
        gain, low, high = (100 * (saved + way * margin) for way in (0, -1, 1))
        rules = rounds[0].turns[0].view.rules
        what = "points" if rules.points else "dice"
        unit = f"{what} in 100 rounds" if rules.loss == "difference" else "rounds in 100"
        altered = _altered(self.trial, change, rounds)
        return Advice(
            kind=change.kind.name,
            change=change.text(change.kind.change),
            habit=_habit(change, rounds, altered),
            evidence=evidence.format(gain=f"{gain:.1f} fewer {unit} ({low:.1f} to {high:.1f})"),
            code=change.code,
            gain=round(gain, 2),
            low=round(low, 2),
            high=round(high, 2),
            proved_in=proved_in,
            example=_example(altered),
        )


def _alters(change: Change, rounds: Sequence[StudiedRound]) -> bool:
    """Whether the change would alter enough of the logged moves to be worth playing."""
    rule, turns = change.rule(), (turn for round in rounds for turn in round.turns)
    altered = (view for view, played, _ in turns if rule(view, played) != played)
    return next(islice(altered, FEWEST_CHANGED, None), None) is not None


def _altered(trial: Trial, change: Change, rounds: Sequence[StudiedRound]) -> list[Outcome]:
    """What comes of the first rounds in which the change alters a move."""
    rule = change.rule()
    outcomes = (trial.outcome(rule, round, 1) for round in rounds)
    return [*islice(filter(None, outcomes), _ROUNDS_DESCRIBED)]


def _habit(change: Change, rounds: list[StudiedRound], altered: list[Outcome]) -> str:
    """What the bot does now, in its own figures."""
    turns = [turn for round in rounds for turn in round.turns]
    if change.kind.decides == CALLS:
        usual = calling_limit(turns)
    else:
        mean = fmean(view.chance(played) for view, played, _ in turns if isinstance(played, Bid))
        usual = f"Your bids have a mean chance of {mean:.2f}."
    searched = len(rounds)
    if len(altered) == _ROUNDS_DESCRIBED:
        searched = 1 + next(n for n, round in enumerate(rounds) if round is altered[-1].round)
    return (
        f"{usual} In {len(altered) / searched:.0%} of rounds you {change.text(change.kind.habit)}, "
        f"and you lose {fmean(outcome.round.loss > 0 for outcome in altered):.0%} of those."
    ).lstrip()


def _example(altered: list[Outcome]) -> Example:
    """The plainest case: a last move that lost a round of a lost game, and that need not have."""

    def plainness(outcome: Outcome) -> tuple[bool, bool, bool, float]:
        round = outcome.round
        mended = round.loss > 0 and outcome.saved > 0
        return mended, round.lost_game, outcome.turn is round.turns[-1], outcome.saved

    round, (view, played, _), better, _ = max(altered, key=plainness)
    place = round.game, view.round + 1, len(view.moves) + 1
    return Example(*place, position_text(view), str(played), str(better), view_line(view))


def _against(rounds: Sequence[StudiedRound], rival: str) -> list[StudiedRound]:
    return [round for round in rounds if rival in round.players]
