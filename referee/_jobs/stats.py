"""`stats` and `ratings --stats`: why each entrant wins or loses."""

import os
from collections.abc import Callable, Collection
from typing import Any

from msgspec.structs import asdict

from referee._ratings.deception import Rate
from referee._ratings.row import Row
from referee._ratings.style import Styles
from referee._runs.matches import GamesInMatch
from referee._runs.merged import MergedLogs
from referee._runs.results import Results, read_results


class Stats(Row, frozen=True, kw_only=True):
    """How one entrant played. A rate is None if the entrant never had the chance.

    Each `_low` and `_high` is an end of the 95% interval of the rate before it. `won_first` and
    `won_last` are the shares won of its matches' first games, and of those in their second halves.
    """

    name: str
    games: int
    wins: int
    faults: int
    win_rate: float
    win_low: float
    win_high: float
    bids: int
    bluffs: int
    calls: int
    calls_right: int
    lost_bidding: int
    lost_calling: int
    lost_otherwise: int
    rounds: int
    rounds_lost: int
    bluff_rate: float | None
    calls_right_rate: float | None
    calls_right_low: float | None
    calls_right_high: float | None
    unheld_rate: float | None
    unheld_low: float | None
    unheld_high: float | None
    unbacked_rate: float | None
    unbacked_low: float | None
    unbacked_high: float | None
    uncalled_rate: float | None
    uncalled_low: float | None
    uncalled_high: float | None
    calling_0_20: float | None
    calling_20_40: float | None
    calling_40_60: float | None
    calling_60_80: float | None
    calling_80_100: float | None
    won_first: float | None
    won_last: float | None
    seconds_per_move: float | None
    cpu_on_turn: float | None
    cpu_off_turn: float | None


def stats(*runs: str | os.PathLike[str], without: Collection[str] = ()) -> list[Stats]:
    """Return a row for each entrant, best first, with the figures of `referee ratings --stats`.

    Each of `runs` is a run folder, a league's folder or a log file. The games of the entrants in
    `without` are skipped. Raises `RefereeError` if a run cannot be read.
    """
    from referee._ratings.scores import win_rate

    results = read_results(runs, without=without)
    styles, rows = styles_of(results, lambda: None), []
    told = stats_json(results, styles)
    for rating in results.ratings:
        style, deception = styles[rating.name], styles.deception[rating.name]
        row = {
            key: value for key, value in told[rating.name].items() if key in Stats.__struct_fields__
        }
        row |= {"rounds": style.rounds.total(), "rounds_lost": style.rounds_lost.total()}
        won = win_rate(results.tally, rating.name)
        row |= {"win_rate": won.score, "win_low": won.low, "win_high": won.high}
        row["bluff_rate"] = round(style.bluffs / style.bids, 4) if style.bids else None
        for key in ("calls_right", "unheld", "unbacked", "uncalled"):
            rate: Rate = getattr(deception, key)
            row |= {f"{key}_{part}": rate.as_json()[part] for part in ("rate", "low", "high")}
        for band, rate in enumerate(deception.calling):
            row[f"calling_{20 * band}_{20 * band + 20}"] = rate.as_json()["rate"]
        ends = styles.trends[rating.name].ends()
        row["won_first"], row["won_last"] = (round(x, 4) for x in ends) if ends else (None, None)
        rows.append(Stats(name=rating.name, wins=rating.wins, faults=rating.faults, **row))
    return rows


def styles_of(results: Results, progress: Callable[[], object]) -> Styles:
    """The styles in the games that were rated. `progress` is called for each game."""
    merged, styles = MergedLogs(results.logs, results.without), Styles()
    for log in results.logs:
        in_match = GamesInMatch(log)
        for number, game in merged.games(log):
            with log.blaming(number):
                styles.add(game)
            styles.trends.add(in_match.next(game.block, game.players), game.players, game.ranks)
            progress()
    return styles


def stats_json(results: Results, styles: Styles) -> dict[str, dict[str, Any]]:
    """What `--stats --json` prints, by name."""
    found = {}
    for name in (rating.name for rating in results.ratings):
        time, trend = results.diagnostics.thinking.get(name), styles.trends[name]
        found[name] = asdict(styles[name]) | {
            "deception": styles.deception[name].as_json(),
            "games_by_seat": results.tally.games_by_seat[name],
            "wins_by_seat": results.tally.wins_by_seat[name],
            "games_by_game": {index + 1: games for index, games in trend.games.items()},
            "wins_by_game": {index + 1: wins for index, wins in trend.wins.items()},
            "seconds_per_move": time.seconds / time.moves if time and time.moves else None,
            "cpu_on_turn": time.cpu_on_turn if time else None,
            "cpu_off_turn": time.cpu_off_turn if time else None,
        }
    return found
