"""`referee ratings`"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from referee._cli.exits import say
from referee._cli.options import json_option, run_or_latest
from referee._cli.output import echo_json, progress_bar
from referee._cli.standings import head_to_head_text, standings_text, style_text
from referee._jobs.stats import stats_json, styles_of
from referee._ratings.deception import BANDS, Rate
from referee._ratings.style import Styles
from referee._runs.results import Results, ratings_csv, ratings_json, read_results
from referee._text import counted, table

if TYPE_CHECKING:  # it needs NumPy, which is slow to load
    from referee._jobs.luck.scores import Luck


@click.command()
@click.argument("runs", nargs=-1, type=click.Path(path_type=Path), metavar="[RUN]...")
@click.option("--anchor", metavar="NAME", help="Put this entrant at 1500, instead of the mean.")
@click.option("--stats", is_flag=True, help="Also show why each entrant wins or loses.")
@click.option(
    "--luck", is_flag=True, help="Also show scores against house bots with the luck taken out."
)
@click.option(
    "--without", multiple=True, metavar="NAME", help="Skip this entrant's games. Repeatable."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead of text.")
@json_option
def command(
    runs: tuple[Path, ...],
    anchor: str | None,
    stats: bool,
    luck: bool,
    without: tuple[str, ...],
    as_csv: bool,
    as_json: bool,
) -> None:
    """Rate the games in each RUN, a run folder or a log file. Several are rated together.

    With no RUN, it takes the latest under runs/.

    \b
    Examples:
      referee ratings runs/demo --stats
      referee ratings runs/week1 runs/week2 --anchor odds
      referee ratings runs/demo --without random --csv > ratings.csv
    """
    if as_csv and (as_json or stats or luck):
        other = "json" if as_json else "stats" if stats else "luck"
        raise click.UsageError(f"--csv cannot be combined with --{other}")
    if luck:
        # Before NumPy loads. A policy is many small products, on which a pool of threads spins.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    results = read_results(runs or [run_or_latest(None)], anchor, without)
    if results.repeats:
        say(f"Passed over {counted(results.repeats, 'game')} that had been counted already.")
    if as_csv:
        click.echo(ratings_csv(results).encode(), nl=False)  # UTF-8, whatever the locale
        return
    styles = None
    if stats:
        with progress_bar(results.tally.games) as bar:
            styles = styles_of(results, bar.update)
    scores = _luck(results) if luck else []
    if as_json:
        extras = {"stats": stats_json(results, styles)} if styles else {}
        echo_json(ratings_json(results) | extras | ({"luck": scores} if luck else {}))
        return
    paragraphs = [*standings_text(results), head_to_head_text(results)]
    if scores:
        paragraphs.append(_luck_text(scores))
    if styles:
        paragraphs += [*style_text(results, styles), *_deception_text(results, styles)]
    else:
        paragraphs.append("Add --stats to see why.")
    click.echo("\n\n".join(paragraphs))


def _luck(results: Results) -> list["Luck"]:
    from referee._jobs.luck.scores import luck_scores, why_not

    if reason := why_not(results):
        say(f"--luck does not apply: {reason}.")
        return []
    with progress_bar(results.tally.games) as bar:
        scores = luck_scores(results, bar.update)
    met = {frozenset((row.name, row.rival)) for row in scores}
    if rest := len(results.tally.pairs) - len(met):
        say(
            f"--luck does not apply to {counted(rest, 'pair')} in which no house bot offers policy."
        )
    return scores


def _luck_text(scores: list["Luck"]) -> str:
    rows = [
        [
            s.name,
            s.rival,
            f"{s.games:,}",
            f"{s.won:.1%}",
            f"{s.adjusted:.1%}",
            f"{s.low:.1%} to {s.high:.1%}",
        ]
        for s in scores
    ]
    columns = ["Entrant", "Against", "Games", "Won", "Without luck", "95% interval"]
    return f"Scores against house bots, with luck taken out\n{table(columns, rows, left=[0, 1])}"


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
