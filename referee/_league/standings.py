"""The ratings of the current versions, and of those that were current at each update."""

from collections.abc import Collection

from msgspec import Struct

from referee._league.state import League, Place, Ranking, Update, split_label
from referee._league.tables import PlayedTable, PlayedTables, tally_of
from referee._match.seeds import derive
from referee._ratings.table import Rating, Score, rating_table
from referee._ratings.tally import Tally
from referee._runs.results import ranked
from referee._settings import Settings


class RatedTables(Struct, frozen=True):
    """The tables that count, and the ratings that they give.

    `tally` and `ratings` go by members' names. `anchor` is None if it has played no game.
    """

    tables: list[PlayedTable]
    tally: Tally
    ratings: list[Rating]
    anchor: str | None


def record_standings(
    league: League, archive: PlayedTables, withdrawn: Collection[str], settings: Settings, date: str
) -> RatedTables:
    """The standings now. The league's updates and history are brought into line with them."""
    now = Update(date, [member.label for member in league.playing], list(league.live_runs))
    last = league.updates[-1] if league.updates else Update("", [], [])
    is_new = (now.labels, now.runs) != (last.labels, last.runs)
    # What the history's scores rest on: the points, and which entrants are a gauntlet's field.
    field = sorted(name for name, member in league.members.items() if not member.challenger)
    scored = [repr(settings.scoring), "intervals"] if settings.scoring else []
    scored += field if settings.format == "gauntlet" else []
    basis = derive(sorted(withdrawn), settings.anchor, *scored).hex()
    league.is_unfinished |= is_new or basis != league.history_basis
    if basis != league.history_basis:
        league.history, league.history_basis = [], basis
        for update in league.updates:
            _extend(league, update, _standings(update, archive, withdrawn, settings))
    standings = _standings(now, archive, withdrawn, settings)
    if is_new:
        league.updates.append(now)
        _extend(league, now, standings)
    return standings


def standings_now(
    league: League, archive: PlayedTables, withdrawn: Collection[str], settings: Settings
) -> RatedTables:
    """The standings from the games played so far. The league's history is left alone."""
    now = Update("", [member.label for member in league.playing], league.live_runs)
    return _standings(now, archive, withdrawn, settings)


def movement(history: list[Ranking], name: str) -> tuple[int, int] | None:
    """The places climbed and the Elo gained in the last update; None for a new entrant."""
    if len(history) < 2 or any(name not in ranking.places for ranking in history[-2:]):
        return None
    before, now = (ranking.places[name] for ranking in history[-2:])
    return before.rank - now.rank, round(now.elo) - round(before.elo)


def _standings(
    update: Update, archive: PlayedTables, withdrawn: Collection[str], settings: Settings
) -> RatedTables:
    names = {label: split_label(label)[0] for label in update.labels}
    names = {label: name for label, name in names.items() if name not in withdrawn}
    tables = archive.tables(update.runs, names)
    tally = tally_of(tables, names)
    anchor = settings.anchor if settings.anchor in tally.games_by_seat else None
    return RatedTables(tables, tally, rating_table(tally, anchor, settings.scoring), anchor)


def shares_against_field(league: League, standings: RatedTables) -> dict[str, Score]:
    """How often each challenger finished above its rivals. Empty unless it is a gauntlet."""
    if league.terms["format"] != "gauntlet":
        return {}
    from referee._ratings.scores import score_against  # it loads NumPy

    names = {rating.name for rating in standings.ratings}
    challengers = [name for name in sorted(names) if league.members[name].challenger]
    shares = {name: score_against(standings.tally, name, names) for name in challengers}
    return {name: share for name, share in shares.items() if share}


def _extend(league: League, update: Update, standings: RatedTables) -> None:
    """Add the update, unless all that it changed concerns entrants who have withdrawn."""
    tables = derive([(table.labels, table.games) for table in standings.tables]).hex()
    if not standings.ratings or (league.history and league.history[-1].tables == tables):
        return
    versions, shares = (
        dict(map(split_label, update.labels)),
        shares_against_field(league, standings),
    )
    places = {}
    for rank, r in ranked(standings.ratings):
        score = r.score, r.score_low, r.score_high
        if r.score is None and (share := shares.get(r.name)):
            score = share.score, share.low, share.high
        places[r.name] = Place(rank, versions[r.name], r.elo, r.low, r.high, r.games, *score)
    league.history.append(Ranking(update.date, tables, places))
