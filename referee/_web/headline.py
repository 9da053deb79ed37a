"""A run's result in one line, which claims no more than the games show."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from referee._formats.format import Standings
from referee._ratings.table import Rating, is_tied, points_text, standing
from referee._runs.results import Results

_MOST_NAMED = 3


class Headline(Struct, frozen=True):
    """`words` follow the `names`, if there are any."""

    names: list[str]
    words: str


def headline(results: Results) -> Headline:
    format = results.record.settings.format if results.record else ""
    if (standings := results.standings) and standings.rows:
        if format == "knockout" and "Final" in standings.rounds:
            return Headline([str(standings.rows[0][1])], "wins the knockout")
        if format == "swiss" and standings.rounds:
            return _swiss(standings)
        if format == "gauntlet":
            return _gauntlet(standings, results)
    return by_rating(results.ratings, results.scoring)


def _swiss(standings: Standings) -> Headline:
    scores = slice(2, standings.columns.index("Byes"))
    level = [str(row[1]) for row in standings.rows if row[scores] == standings.rows[0][scores]]
    if len(level) == 1:
        return Headline(level, "tops the standings")
    return _several(level, "entrants", "are level on every tie-break")


def _gauntlet(standings: Standings, results: Results) -> Headline:
    points = {rating.name: rating.score for rating in results.ratings}
    scores = {
        name: points[name] if results.scoring else challenge.field.score
        for name, challenge in standings.challengers.items()
    }
    leader, best, *_ = map(str, standings.rows[0])
    level = [name for name, score in scores.items() if score == scores[leader]]
    against = f"{best}{' points a game' * bool(results.scoring)} against the field"
    if len(level) > 1:
        return _several(level, "challengers", f"are level, with {against}")
    verb = "scores" if len(scores) == 1 else "leads the challengers, with"
    return Headline(level, f"{verb} {against}")


def by_rating(ratings: list[Rating], scoring: Sequence[float]) -> Headline:
    if (groups := ratings[-1].group) > 1:
        return Headline([], f"{groups} groups that never met")
    first, second, *_ = ratings
    chain = 1 + len(list(takewhile(is_tied, ratings)))
    if chain == 1 and scoring:
        lead = points_text(standing(first) - standing(second), scoring)
        return Headline([first.name], f"leads by {lead} points a game")
    if chain == 1:
        return Headline([first.name], f"leads by {round(first.elo) - round(second.elo)} Elo")
    if chain == 2:
        return Headline([first.name, second.name], "are too close to call")
    # Neighbours are tied, which does not make the ends of the chain so.
    return Headline([], f"The top {chain} places are a chain of statistical ties")


def _several(names: list[str], noun: str, words: str) -> Headline:
    if len(names) <= _MOST_NAMED:
        return Headline(names, words)
    return Headline([], f"The top {len(names)} {noun} {words}")
