"""`referee ratings`"""

from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import asdict

from referee._cli.exits import say
from referee._cli.options import json_option
from referee._cli.output import echo_json, progress_bar, table
from referee._cli.standings import head_to_head_text, standings_text, style_text
from referee._ratings.deception import BANDS, Rate
from referee._ratings.style import Styles
from referee._runs.merged import MergedLogs
from referee._runs.results import Results, ratings_csv, ratings_json, read_results
from referee._text import counted


@click.command()
@click.argument("runs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="RUN...")
@click.option("--anchor", metavar="NAME", help="Put this entrant at 1500, instead of the mean.")
@click.option("--stats", is_flag=True, help="Also show why each entrant wins or loses.")
@click.option(
    "--without", multiple=True, metavar="NAME", help="Skip this entrant's games. Repeatable."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead of text.")
@json_option
def command(
    runs: tuple[Path, ...],
    anchor: str | None,
    stats: bool,
    without: tuple[str, ...],
    as_csv: bool,
    as_json: bool,
) -> None:
    """Rate the games in each RUN, a run folder or a log file. Several are rated together.

    \b
    Examples:
      referee ratings runs/demo --stats
      referee ratings runs/week1 runs/week2 --anchor odds
      referee ratings runs/demo --without random --csv > grades.csv
    """
    if as_csv and (as_json or stats):
        raise click.UsageError(f"--csv cannot be combined with --{'json' if as_json else 'stats'}")
    results = read_results(runs, anchor, without)
    if results.repeats:
        say(f"Passed over {counted(results.repeats, 'game')} that had been counted already.")
    if as_csv:
        click.echo(ratings_csv(results).encode(), nl=False)  # UTF-8, whatever the locale
        return
    styles = _styles(results) if stats else None
    if as_json:
        echo_json(ratings_json(results) | ({"stats": _stats(results, styles)} if styles else {}))
        return
    paragraphs = [*standings_text(results), head_to_head_text(results)]
    if styles:
        paragraphs += [*style_text(results, styles), *_deception_text(results, styles)]
    else:
        paragraphs.append("Add --stats to see why.")
    click.echo("\n\n".join(paragraphs))


def _styles(results: Results) -> Styles:
    merged, styles = MergedLogs(results.logs, results.without), Styles()
    with progress_bar(results.tally.games) as bar:
        for log in results.logs:
            for number, game in merged.games(log):
                with log.blaming(number):
                    styles.add(game)
                bar.update()
    return styles


def _stats(results: Results, styles: Styles) -> dict[str, object]:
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


def _deception_text(results: Results, styles: Styles) -> Iterator[str]:
    measured = {rating.name: styles.deception[rating.name] for rating in results.ratings}
    rows = [
        [name, *map(_rate, (found.unheld, found.unbacked, found.uncalled, found.calls_right))]
        for name, found in measured.items()
    ]
    columns = ["Bids on a face it lacks", "with no wild either", "of those, uncalled"]
    yield "Deception, with 95% intervals\n" + table(
        ["Entrant", *columns, "Calls right"], rows, left=[0]
    )
    rows = [[name, *map(_rate, found.calling)] for name, found in measured.items()]
    yield "Calls of liar when it could have raised, by the bid's chance from its seat\n" + table(
        ["Entrant", *BANDS], rows, left=[0]
    )


def _rate(rate: Rate) -> str:
    low, high = rate.interval
    return "" if rate.rate is None else f"{rate.rate:.0%} ({100 * low:.0f}–{100 * high:.0f})"
