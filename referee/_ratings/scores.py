"""Mean scores with their intervals: points by place, and results against chosen rivals."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from referee._ratings.fit import Floats, by_block
from referee._ratings.means import Mean, TableSample
from referee._ratings.table import SURE, Rating, Score
from referee._ratings.tally import SHARES, Names, TableResults, Tally


def ordered_by_points(
    ratings: Sequence[Rating], tally: Tally, scoring: Sequence[float]
) -> list[Rating]:
    """One group's ratings, each with its score and in that order. Equal scores keep theirs."""
    means = _points(tally, [rating.name for rating in ratings], scoring)
    order = sorted(ratings, key=lambda rating: -round(means[rating.name].value, 10))
    scored = []
    for rating, below in zip(order, [*order[1:], None], strict=True):
        mean = means[rating.name]
        score = _score(mean, min(scoring), max(scoring))
        better = round(mean.chance_above(means[below.name]), 4) if below else None
        figures = {"score": score.score, "score_low": score.low, "score_high": score.high}
        scored.append(replace(rating, better_than_next=better, **figures))
    return scored


def points_of(tally: Tally, name: str, scoring: Sequence[float]) -> Score:
    """An entrant's mean points a game."""
    return _score(_points(tally, [name], scoring)[name], min(scoring), max(scoring))


def win_rate(tally: Tally, name: str) -> Score:
    """The share of its games that an entrant won. Those who tie for first share the win."""
    samples = []
    for table in tally.tables_of[name]:
        results = tally.tables[table]
        samples.append(_sample(table, results, _places(results)[:, table.index(name), 0]))
    return _score(Mean(samples))


def score_against(tally: Tally, name: str, rivals: Collection[str]) -> Score | None:
    """How often `name` finished above these rivals, a tie counting a half. None if it met none."""
    samples = []
    for table in tally.tables_of.get(name, ()):
        if met := [place for place, rival in enumerate(table) if rival in rivals and rival != name]:
            results = tally.tables[table]
            halves = _above(results)[:, table.index(name), met].sum(axis=1)
            samples.append(_sample(table, results, halves / 2, len(met)))
    return _score(Mean(samples)) if samples else None


def _points(tally: Tally, names: Sequence[str], scoring: Sequence[float]) -> dict[str, Mean]:
    """Each entrant's points, on a scale from 0 for the last place to 1 for the first."""
    worths = (np.array(scoring) - min(scoring)) / (max(scoring) - min(scoring))
    means = {}
    for name in names:
        samples = []
        for table in tally.tables_of[name]:
            results = tally.tables[table]
            places = _places(results)[:, table.index(name)]
            samples.append(_sample(table, results, places @ worths))
        means[name] = Mean(samples)
    return means


def _places(results: TableResults) -> Floats:
    """How often each entrant had each place, by block, entrant and place."""
    if (seats := len(results.halves)) > 2:
        return np.divide(results.places, SHARES, dtype=np.float64).reshape(-1, seats, seats)
    won = np.array(results.halves).T / 2
    return np.stack([won, won[:, ::-1]], axis=2)


def _above(results: TableResults) -> Floats:
    """Half-points, by block, entrant and rival. An entrant's against itself mean nothing."""
    if (seats := len(results.halves)) > 2:
        return np.asarray(results.above, float).reshape(-1, seats, seats)
    return np.array(results.halves, float).T[:, :, None].repeat(2, axis=2)


def _sample(table: Names, results: TableResults, sums: Floats, each_game: int = 1) -> TableSample:
    games, sums = by_block(results, np.array([results.games, sums], float))
    return TableSample(table, len(results.seatings), games * each_game, sums)


def _score(mean: Mean, least: float = 0, most: float = 1) -> Score:
    shares = mean.value, *mean.interval(SURE)
    return Score(*(round(least + share * (most - least), 4) for share in shares))
