"""`ratings --stats`: why each entrant wins or loses."""

from collections.abc import Callable

from msgspec.structs import asdict

from referee._ratings.style import Styles
from referee._runs.merged import MergedLogs
from referee._runs.results import Results


def styles_of(results: Results, progress: Callable[[], object]) -> Styles:
    """The styles in the games that were rated. `progress` is called for each game."""
    merged, styles = MergedLogs(results.logs, results.without), Styles()
    for log in results.logs:
        for number, game in merged.games(log):
            with log.blaming(number):
                styles.add(game)
            progress()
    return styles


def stats_json(results: Results, styles: Styles) -> dict[str, object]:
    stats: dict[str, object] = {}
    for name in (rating.name for rating in results.ratings):
        time = results.diagnostics.thinking.get(name)
        stats[name] = asdict(styles[name]) | {
            "deception": styles.deception[name].as_json(),
            "games_by_seat": results.tally.games_by_seat[name],
            "wins_by_seat": results.tally.wins_by_seat[name],
            "seconds_per_move": time.seconds / time.moves if time and time.moves else None,
            "cpu_on_turn": time.cpu_on_turn if time else None,
            "cpu_off_turn": time.cpu_off_turn if time else None,
        }
    return stats
