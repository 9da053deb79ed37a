"""The step of an update that grades each entrant against the yardstick."""

from collections.abc import Iterable
from contextvars import copy_context
from itertools import pairwise

import numpy as np
from msgspec import Struct

from referee._errors import RefereeError
from referee._league.scale import scale_member
from referee._league.season import Season
from referee._league.state import Member
from referee._league.versions import failure, start
from referee._league.yardstick import Shares, Yardstick
from referee._progress import listening, report
from referee._ratings.fit import Floats, t_quantile
from referee._ratings.table import SURE
from referee._text import counted

_FINENESS = 200  # marks that are tried for an interval, between two steps of the scale


class BrokenScale(RefereeError):
    """A bot of the scale cannot start, so no grading game can be played."""


class Grade(Struct, frozen=True):
    """A mark. `how` explains it to the entrant's authors, interval included.

    `low` and `high` bound what other deals would give, 19 times in 20. `run` is the folder of the
    grading games, from the league's folder.
    """

    score: float
    how: str
    low: float = 0
    high: float = 0
    run: str = ""


class ScaleStep(Struct, frozen=True):
    """A bot of the scale, under its public name, and how it did in its own grading games."""

    name: str
    worth: float
    shares: Shares


def grade(season: Season) -> dict[str, Grade]:
    """Play the grading games that are missing, and return each member's grade by name."""
    if not (yardstick := yardstick_of(season)):
        return {}
    try:
        # The scale plays first, since nobody else need play if it is out of order.
        play_grading_games(season, yardstick, yardstick.names)
        if not any(map(_disorder, pairwise(_steps(season, yardstick)))):
            play_grading_games(season, yardstick, [m for m in gradable(season) if not m.stalled])
    except BrokenScale as error:
        season.notices.append(str(error))
    return grades_so_far(season, yardstick)


def yardstick_of(season: Season) -> Yardstick | None:
    """None if the config has no `grades`, or with a notice if a bot of the scale cannot play."""
    if not (grading := season.config.grading):
        return None
    for name in grading.scale:
        if (member := scale_member(name, season.league, season.registry)) and not member.versions:
            season.notices.append(f"Nobody is graded: the scale's {name} cannot start")
            return None
    return Yardstick(season)


def gradable(season: Season) -> list[Member]:
    """The members who get a grade: those with an author, unless they only mark the scale."""
    assert season.config.grading
    league, directory, scale = season.league, season.directory, season.config.grading.scale

    def has_author(member: Member) -> bool:
        if directory.people[member.name]:
            return True
        marks_scale = member.name in scale and scale_member(member.name, league, season.registry)
        return bool(member.submitted or member.current.code) and not marks_scale

    active = (member for member in league.playing if member.name not in directory.withdrawn)
    return [m for m in active if has_author(m) and not season.models.among([m.label])]


def grades_so_far(season: Season, yardstick: Yardstick) -> dict[str, Grade]:
    """The grades of the members whose grading games have been played. Nothing is played."""
    steps = _steps(season, yardstick)
    if problem := next(filter(None, map(_disorder, pairwise(steps))), ""):
        season.notices.append(f"Nobody is graded: {problem}")
    if problem or not steps:
        return {}
    grades, seats = {}, season.config.settings.seats
    for member in gradable(season):
        if shares := yardstick.shares_of(member):
            run = yardstick.folder_of(member).relative_to(season.folder).as_posix()
            grades[member.name] = grade_of(shares, steps, seats, run)
    return grades


def grade_of(shares: Shares, steps: list[ScaleStep], seats: int = 2, run: str = "") -> Grade:
    """The grade for these results. The `steps` are in rising order of worth and of share."""
    worths = [step.worth for step in steps]
    exact = float(np.interp(shares.share, [step.shares.share for step in steps], worths))
    low, high = _interval(shares, steps)
    digits = 1 if worths[-1] > 20 else 2
    score, low, high = (round(x, digits) for x in (exact, min(low, exact), max(high, exact)))
    games = counted(shares.total, "grading game")
    result = f"won {shares.share:.1%} of {games}"
    if seats > 2:
        result = f"finished above {shares.share:.1%} of its rivals in {games}"
    scale = "; ".join(f"{s.name} {s.shares.share:.1%}, worth {s.worth:g}" for s in steps)
    how = f"Your bot {result}. On the same deals, the scale's bots got: {scale}."
    if shares.faults:
        how += f" It made {counted(shares.faults, 'fault')} in those games."
    return Grade(score, f"{how} The grade's 95% interval is {low:g} to {high:g}.", low, high, run)


def _interval(shares: Shares, steps: list[ScaleStep]) -> tuple[float, float]:
    """The lowest mark that the bot is not clearly better than, and the highest not clearly worse.

    A mark between two steps stands for a blend of their results. The bot is compared with that
    blend block by block, so luck that both had on the same deals cancels out.
    """
    games = np.array(shares.games, float)  # by rival and block
    rivals, blocks = games.shape
    if blocks < 2:  # one block shows no scatter
        return steps[0].worth, steps[-1].worth
    places = np.linspace(0, len(steps) - 1, _FINENESS * (len(steps) - 1) + 1)
    weights = np.maximum(0, 1 - abs(places[:, None] - np.arange(len(steps))))
    marks: Floats = weights @ [step.worth for step in steps]
    gaps = shares.won - np.tensordot(weights, [step.shares.won for step in steps], 1)
    parts = games / games.sum(axis=1, keepdims=True)
    residuals = gaps - parts * gaps.sum(axis=2, keepdims=True)
    error = np.sqrt((residuals**2 / (1 - parts)).sum(axis=(1, 2)))
    lead, reach = gaps.sum(axis=(1, 2)), t_quantile(SURE, rivals * (blocks - 1)) * error
    low = marks[lead <= reach].min(initial=marks[-1])
    return float(low), float(marks[lead >= -reach].max(initial=marks[0]))


def _steps(season: Season, yardstick: Yardstick) -> list[ScaleStep]:
    """The scale in order of worth, or nothing while any of its bots lacks games."""
    assert season.config.grading
    steps = []
    for name, worth in season.config.grading.scale.items():
        if not (shares := yardstick.shares_of(name)):
            return []
        is_member = scale_member(name, season.league, season.registry)
        steps.append(
            ScaleStep(season.directory.aliases[name] if is_member else name, worth, shares)
        )
    return sorted(steps, key=lambda step: (step.worth, step.shares.share))


def _disorder(pair: tuple[ScaleStep, ScaleStep]) -> str:
    lower, upper = pair
    if upper.shares.share > lower.shares.share:
        return ""
    return (
        f"the scale puts {upper.name} above {lower.name}, but in the grading games they got "
        f"{upper.shares.share:.1%} and {lower.shares.share:.1%}; choose bots that differ more"
    )


def play_grading_games(season: Season, yardstick: Yardstick, among: Iterable[Member | str]) -> None:
    """Play the games that these members, or names in the scale, lack.

    A member that no longer starts is marked as stalled. Raises `BrokenScale`.
    """
    caller, each, unplayed = copy_context(), yardstick.games, yardstick.unplayed(among)

    def show(done: int, expected: int | None, note: str) -> None:
        caller.run(report, number * each + min(done, each), len(unplayed) * each, "grading")

    for number, who in enumerate(unplayed):  # noqa: B007
        run = yardstick.run_of(who)
        try:
            with listening(show):
                season.grading_games += run.play(season.registry).total
        except RefereeError:
            # A bot that no longer starts must not hold up the rest. Any other error must.
            with start([*run.config.settings.entrants], season.config) as arena:
                failed = dict(arena.failed)
            if not failed:
                raise
            if isinstance(who, Member) and (fault := failed.get(who.label)):
                who.stalled = failure(who.stalled, who.label, fault)
                continue
            name, fault = next(iter(failed.items()))
            raise BrokenScale(
                f"Grading has stopped: {name} cannot start: {fault.message}"
            ) from None
