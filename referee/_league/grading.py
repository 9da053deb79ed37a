"""The step of an update that gives each entrant a grade."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from referee._league.config import Grading
from referee._league.directory import Directory
from referee._league.season import Season
from referee._league.standings import RatedTables
from referee._ratings.table import Rating


class Grade(Struct, frozen=True):
    """`how` is a sentence for the entrant's authors."""

    score: float
    how: str


def grade(season: Season, standings: RatedTables) -> dict[str, Grade]:
    """Each member's grade, by name. There are none unless the config has `grades`."""
    grading = season.config.grading
    return graded(grading, standings.ratings, season.directory, season.notices) if grading else {}


def graded(
    grading: Grading, ratings: Sequence[Rating], directory: Directory, notices: list[str]
) -> dict[str, Grade]:
    """By member. Elo decides even beside `scoring`, since mean points depend on the rivals met."""
    rated = {rating.name: rating for rating in ratings}
    if unrated := [name for name in grading.scale if name not in rated]:
        notices.append(f"Nobody is graded: the scale's {' and '.join(unrated)} has played no game")
        return {}
    steps = sorted((worth, rated[name].elo, name) for name, worth in grading.scale.items())
    for (_, below, lower), (_, above, upper) in pairwise(steps):
        if above <= below or rated[lower].group != rated[upper].group:
            notices.append(
                f"Nobody is graded: the scale puts {upper} above {lower}, but they are rated "
                f'{above:.0f} and {below:.0f}; raise "games", or choose bots that differ more'
            )
            return {}
    group = rated[steps[0][2]].group
    steps = [(worth, elo, directory.aliases[name]) for worth, elo, name in steps]
    return {
        rating.name: _grade(rating, steps)
        for rating in ratings
        if rating.group == group
        and (directory.people[rating.name] or rating.name not in grading.scale)
    }


def _grade(rating: Rating, steps: list[tuple[float, float, str]]) -> Grade:
    told = [f"{name} ({elo:.0f}, worth {worth:g})" for worth, elo, name in steps]
    above = sum(elo <= rating.elo for _, elo, _ in steps)
    if above == 0:
        score, where = steps[0][0], f"is below that of {told[0]}, the bottom of the scale"
    elif above == len(steps):
        score, where = steps[-1][0], f"reaches that of {told[-1]}, the top of the scale"
    else:
        (least, low, _), (most, high, _) = steps[above - 1 : above + 1]
        share = (rating.elo - low) / (high - low)
        score = least + share * (most - least)
        where = f"is {share:.0%} of the way from {told[above - 1]} to {told[above]}"
    points = "" if rating.score is None else " Points by place set the ranking, and not the grade."
    digits = 1 if steps[-1][0] > 20 else 2
    return Grade(round(score, digits), f"Your Elo of {rating.elo:.0f} {where}.{points}")
