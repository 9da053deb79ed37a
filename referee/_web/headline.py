"""A result in plain words: who leads by the figure that ranks, and then how sure that is."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from referee._formats.format import Standings
from referee._game.words import percent
from referee._ratings.table import Rating, is_tied, standing
from referee._runs.results import Results
from referee._text import counted, isolated, printable
from referee._web.ranking import Measure, figure_of, measure_of, rank_challengers

_MOST_NAMED = 3


class Headline(Struct, frozen=True):
    """The sentence at the top of a page that says who leads.

    `words` follow the `names`, if there are any. `certainty` says how sure the result is.
    """

    names: list[str]
    words: str
    certainty: str = ""


def headline(results: Results) -> Headline:
    format = results.record.settings.format if results.record else ""
    if (standings := results.standings) and standings.rows:
        if format == "knockout":
            return _knockout(standings, results)
        if format == "swiss" and standings.rounds:
            return _swiss(standings, results.ratings)
        if format == "gauntlet":
            shares = {name: challenge.field for name, challenge in standings.challengers.items()}
            challengers = rank_challengers(results.ratings, shares)
            return by_figure(challengers, measure_of(results.scoring, gauntlet=True))
    return by_figure(results.ratings, measure_of(results.scoring))


def by_figure(ratings: Sequence[Rating], measure: Measure) -> Headline:
    """The headline of a leaderboard, whose `ratings` are in order."""
    if (groups := ratings[-1].group) > 1:
        leaders = {rating.group: rating.name for rating in reversed(ratings)}
        names = [leaders[group] for group in sorted(leaders)]
        apart = f"The {groups} groups never met, so they cannot be compared."
        return _named(names, "lead their groups", apart)
    first, *rest = ratings
    figure = measure.phrase(standing(first))
    if not rest:
        interval = measure.interval(figure_of(first)) + "%" * (measure.kind == "share")
        likely = f"Allowing for luck, the true figure is probably from {interval}."
        return Headline([first.name], f"scores {figure}", likely)
    level = [rating.name for rating in ratings if standing(rating) == standing(first)]
    if len(level) > 1:
        return _named(level, f"share the lead, with {figure}", "These games cannot part them.")
    return Headline([first.name], f"leads, with {figure}", _lead(first, rest[0], measure))


def _lead(first: Rating, second: Rating, measure: Measure) -> str:
    gap, rival = measure.change(standing(second), standing(first)), _in_text(second.name)
    ahead = "just" if gap.startswith("±") else f"{gap[1:]} {measure.unit}"
    if not is_tied(first):
        return f"That is {ahead} ahead of {rival}, a lead too large to put down to luck."
    return (
        f"That is {ahead} ahead of {rival}, a lead that may be luck: the chance that it is really "
        f"the stronger of the two is {percent(first.better_than_next or 0)}."
    )


def _knockout(standings: Standings, results: Results) -> Headline:
    from referee._ratings.scores import score_against  # it loads NumPy

    if "Final" not in standings.rounds:
        still_in = [name for name, place in standings.places.items() if place == 1]
        return _named(still_in, "are still in", "The knockout is not over.")
    (final,) = standings.rounds["Final"]
    winner = str(final.winner)
    (loser,) = (name for name in final.names if name != winner)
    fewer, more = sorted(final.scores)
    if fewer == more:
        how = f"Its final against {_in_text(loser)} was tied, so it won as the higher seed."
    else:
        share = score_against(results.tally, winner, [loser])
        luck = "too large to put down to luck" if share and share.low > 0.5 else "that may be luck"
        how = (
            f"It won the final against {_in_text(loser)} by {more:.10g} games to {fewer:.10g}, "
            f"a margin {luck}."
        )
    return Headline([winner], "wins the knockout", how)


def _swiss(standings: Standings, ratings: Sequence[Rating]) -> Headline:
    scores = slice(2, standings.columns.index("Byes"))
    top = standings.rows[0]
    level = [str(row[1]) for row in takewhile(lambda r: r[scores] == top[scores], standings.rows)]
    if len(level) > 1:
        return _named(level, "share the lead", "They are level on every tie-break.")
    best = ratings[0]
    if best.name != level[0]:
        elo = f"That may be luck: over all the games, {_in_text(best.name)} has the best Elo."
    elif is_tied(best):
        elo = "It has the best Elo too, but by a margin that may be luck."
    else:
        elo = "It has the best Elo too, by a margin too large to put down to luck."
    points = f"{top[2]:g} point{'s' * (top[2] != 1)}"
    return Headline(
        level, f"leads, with {points} from {counted(len(standings.rounds), 'round')}", elo
    )


def _named(names: list[str], words: str, certainty: str) -> Headline:
    if len(names) <= _MOST_NAMED:
        return Headline(names, words, certainty)
    return Headline([], f"{len(names)} entrants {words}", certainty)


def _in_text(name: str) -> str:
    return isolated(printable(name))
