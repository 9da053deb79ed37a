"""The rating table: Elo, its interval, and how sure the order is."""

from collections.abc import Sequence
from math import floor, log10

from referee._errors import RefereeError, suggest
from referee._ratings.row import Row
from referee._ratings.tally import Tally
from referee._text import excerpt

CENTRE = 1500.0
SURE = 0.975  # a gap is a statistical tie unless its 95% interval leaves out zero


class Rating(Row, frozen=True, kw_only=True, omit_defaults=True):
    """One entrant's result. `low` and `high` bound a 95% interval for `elo`.

    `better_than_next` is the chance that it is stronger than the entrant listed after it, and is
    None for the last of a `group`. No games connect different groups, so their ratings cannot be
    compared.

    With `scoring`, `score` is the mean points a game, between `score_low` and `score_high`. The
    order and `better_than_next` then go by it. Without `scoring`, all three are None.
    """

    name: str
    elo: float
    low: float
    high: float
    games: int
    wins: int
    faults: int
    better_than_next: float | None
    group: int
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None


class Score(Row, frozen=True):
    """A mean, and the ends of its 95% interval."""

    score: float
    low: float
    high: float


def standing(rating: Rating) -> float:
    """The figure that a table is ordered by."""
    return rating.elo if rating.score is None else rating.score


def points_text(points: float, scoring: Sequence[float]) -> str:
    """A score to three figures or so of the span from last place to first."""
    decimals = max(0, 2 - floor(log10(max(scoring) - min(scoring))))
    return f"{points:z.{decimals}f}"


def is_tied(rating: Rating) -> bool:
    """Whether the games cannot tell this entrant from the next."""
    return rating.better_than_next is not None and rating.better_than_next < SURE


def vaguest(ratings: list[Rating]) -> Rating | None:
    """The entrant, if any, whose pull on the mean makes up most of every other's interval."""
    *others, last = sorted(ratings, key=lambda rating: rating.high - rating.low)
    pull = (last.high - last.low) / len(others)
    return last if len(others) > 1 and pull > 0.7 * (others[-1].high - others[-1].low) else None


def rating_table(
    tally: Tally, anchor: str | None = None, scoring: Sequence[float] = ()
) -> list[Rating]:
    """Ratings, best first within each group. The mean is 1500, or else the anchor is."""
    if anchor is not None and anchor not in tally.games_by_seat:
        near = suggest(anchor, tally.games_by_seat)
        raise RefereeError(f'the anchor "{excerpt(anchor)}" played in none of these games{near}')
    groups = [_rate(tally, names, anchor, n) for n, names in enumerate(_groups(tally), 1)]
    if scoring:
        from referee._ratings.scores import ordered_by_points

        if any(len(table) != len(scoring) for table in tally.tables):
            raise RefereeError(f"the scoring is for {len(scoring)} seats, and these games are not")
        groups = [ordered_by_points(group, tally, scoring) for group in groups]
    return [rating for group in groups for rating in group]


def _rate(tally: Tally, names: list[str], anchor: str | None, group: int) -> list[Rating]:
    import numpy as np

    from referee._ratings.fit import ELO, Fit

    fit = Fit(tally, names)
    order = sorted(range(len(names)), key=lambda i: -round(float(fit.strengths[i]), 8))
    each = np.eye(len(names))
    origin = each[names.index(anchor)] if anchor in names else 1 / len(names)
    contrasts = np.vstack([each[order] - origin, each[order[:-1]] - each[order[1:]]])
    values = contrasts @ fit.strengths
    errors = fit.errors(contrasts)
    bend = 2 if anchor in names else 2 - 2 / len(names)  # an entrant pulls the mean along
    ratings = []
    for place, name in enumerate(names[i] for i in order):
        elo = CENTRE + ELO * float(values[place])
        below, above = (ELO * margin for margin in errors.margins(place, SURE, bend))
        gap, better = len(names) + place, None
        if gap < len(values):
            better = errors.chance_above_zero(gap, float(values[gap]))
        ratings.append(
            Rating(
                name=name,
                elo=round(elo, 2),
                low=round(elo - below, 2),
                high=round(elo + above, 2),
                games=tally.games_by_seat[name].total(),
                wins=tally.wins_by_seat[name].total(),
                faults=tally.faults[name].total(),
                better_than_next=None if better is None else round(better, 4),
                group=group,
            )
        )
    return ratings


def _groups(tally: Tally) -> list[list[str]]:
    """The sets of entrants that games link, largest first."""
    group_of = {name: {name} for name in tally.games_by_seat}
    for a, b in tally.pairs:
        if group_of[a] is not group_of[b]:
            joined = group_of[a] | group_of[b]
            group_of |= dict.fromkeys(joined, joined)
    groups = {id(group): sorted(group) for group in group_of.values()}
    return sorted(groups.values(), key=lambda names: (-len(names), names))
