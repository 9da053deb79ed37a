"""`referee compare`"""

import gzip
import sys
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import click

from referee._bots.entrant import Isolation, Limits
from referee._cli import options
from referee._cli.exits import FAILED, say
from referee._cli.interpreter import fix_hash_seed
from referee._cli.output import echo_json
from referee._cli.watched_pool import WatchedPool
from referee._errors import RefereeError
from referee._game.rules import Rules
from referee._jobs.compare import Comparison, Question
from referee._llm.account import keeping_answers
from referee._llm.endpoint import Paused
from referee._llm.spending import announce_calls, usage_of, usage_text
from referee._llm.transcripts import folder_for
from referee._pools.local import local_pool
from referee._runs.files import cannot_write
from referee._text import counted, printable
from referee._tournament.entry import lined_up

_RISK = click.FloatRange(0.0001, 0.25)


@click.command()
@click.argument("new")
@click.argument("old")
@click.option("--field", multiple=True, metavar="BOT", help="Play both against this. Repeatable.")
@click.option("--no-worse", is_flag=True, help="Pass NEW unless it is worse: a gate for CI.")
@options.rules_option
@options.seats_option
@click.option(
    "--margin",
    type=click.FloatRange(1, 200),
    default=20,
    show_default=True,
    metavar="ELO",
    help="The smallest gap worth finding. Half the margin takes four times the games.",
)
@click.option(
    "--alpha",
    type=_RISK,
    default=0.05,
    show_default=True,
    help="Risk of passing an equal bot; with --no-worse, one that is --margin behind.",
)
@click.option(
    "--beta",
    type=_RISK,
    default=0.05,
    show_default=True,
    help="Risk of failing a bot that is --margin ahead; with --no-worse, an equal one.",
)
@click.option(
    "--max-games",
    type=click.IntRange(1),
    default=20_000,
    show_default=True,
    help="Give up here, in whole blocks.",
)
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="Keep the games here.")
@options.seed_option
@options.workers_option
@options.isolation_option
@options.limits_option
@options.install_option
@options.json_option
def command(
    new: str,
    old: str,
    field: tuple[str, ...],
    rules: Rules,
    log: Path | None,
    seed: int | None,
    workers: int | None,
    isolation: Isolation,
    limits: Limits,
    install_requirements: bool,
    as_json: bool,
    **test: Any,
) -> None:
    """Play NEW against OLD until it is clear whether NEW is better. Exit status 0 if it is.

    Each is a bot, a command, or an entrant as a config would list it.

    \b
    Examples:
      referee compare v2.py v1.py
      referee compare bot.py git:HEAD:bot.py --no-worse
      referee compare 'node v2.js' '{bot: odds, options: {threshold: 0.3}}'
      referee compare v2.py v1.py --field reader --field bluffer
    """
    if any(value != value for value in test.values()):
        raise click.UsageError("nan is not a number that a test can use")
    if test["seats"] - 1 > max(1, len(field)):
        raise click.UsageError(f"{test['seats']} seats need --field {test['seats'] - 1} times")
    if log and log.exists():
        raise RefereeError(f"{printable(str(log))} exists already, and is never overwritten")
    entrants = options.entrants_from([new, old, *field], limits)
    fix_hash_seed(isolation, entrants)
    names = [entrant.name for entrant in entrants]
    seed = options.chosen_seed(seed, isolation, entrants)
    question = Question(new=names[0], old=names[1], field=tuple(names[2:]), seed=seed, **test)
    private = []
    if answers := folder_for("compare", entrants, rules, question.seats, seed):
        entrants, private = [*keeping_answers(entrants, answers)], [str(answers.absolute())]
    with ExitStack() as stack:
        seats = question.seats
        lineup = stack.enter_context(
            lined_up(entrants, rules, seats, isolation, limits, private, install_requirements)
        )
        lineup.require_all()
        ready, sides = lineup.job.entrants.values(), names[:2] if field else ()
        announce_calls(ready, rules, seats, question.most_games, sides, at_most=True)
        if answers:
            say(f"Answers are kept in {answers}. The same command with --seed {seed} reuses them.")
        kept = stack.enter_context(_new_log(log)) if log else None
        pool = stack.enter_context(local_pool(lineup.job, workers, lineup.factory))
        comparison = _decide(question, stack.enter_context(WatchedPool(pool, None)), kept)
        usage = usage_of(ready)
    if as_json:
        echo_json(_json(comparison) | ({"usage": usage} if usage else {}))
    else:
        click.echo("\n".join(map(printable, _sentences(comparison))))
        if usage:
            click.echo(usage_text(usage))
    sys.exit(0 if comparison.verdict in ("better", "no_worse") else FAILED)


def _decide(question: Question, pool: WatchedPool, log: BufferedIOBase | None) -> Comparison:
    comparison = Comparison(question)
    try:
        for played in pool.play(question.blocks()):
            comparison.add(played)
            if log:
                log.write(played.lines)
            pool.bar.set_postfix_str(f"LLR {comparison.llr:+.2f}", refresh=False)
            if comparison.verdict:
                break
    except Paused as pause:
        if comparison.games:  # they have been paid for
            pause.add_note(f"So far, {printable(question.new)} stands at {lead_text(comparison)}.")
        again = f"--seed {question.seed}" + (" and a new --log" if log else "")
        pause.add_note(f"To carry on, give the same command with {again}.")
        raise
    return comparison


def _json(comparison: Comparison) -> dict[str, object]:
    elo, low, high = (round(figure, 2) for figure in comparison.elo())
    return {
        "verdict": comparison.verdict,
        "elo": elo,
        "low": low,
        "high": high,
        "games": comparison.games,
        "games_saved": comparison.games_saved(),
        "llr": comparison.llr,
        "seed": comparison.question.seed,
    }


def _new_log(path: Path) -> BufferedIOBase:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return gzip.GzipFile(path, "xb") if path.suffix == ".gz" else path.open("xb")
    except OSError as error:
        raise cannot_write(path, error) from None


def lead_text(comparison: Comparison) -> str:
    """NEW's lead, with its interval and the games behind it."""
    elo, low, high = (f"{round(x):+d}" for x in comparison.elo())
    field = " against the field" if comparison.question.field else ""
    interval = f"{low} to {high}"
    if (elo == high) != (elo == low):  # a sweep puts no limit on the lead
        interval = f"{low} or more" if elo == high else f"{high} or less"
    return f"{elo} Elo{field} (95% interval {interval}) after {counted(comparison.games, 'game')}"


def _sentences(comparison: Comparison) -> list[str]:
    question, figures = comparison.question, lead_text(comparison)
    new, old, margin = question.new, question.old, f"{question.margin:g} Elo"
    same = f"they made the same moves in all {counted(comparison.games, 'game')}"
    if comparison.identical and comparison.verdict == "not_better":
        verdict = f"{new} is not better than {old}: {same}."
    elif comparison.verdict == "undecided":
        fewest = comparison.fewest_games()
        why = f": no verdict is given before {fewest:,}" if comparison.games < fewest else ""
        asked = "worse" if question.no_worse else "better"
        verdict = f"It is undecided whether {new} is {asked} than {old}: {figures}."
        verdict += f" Raise --max-games{why}."
    elif comparison.identical:
        verdict = f"{new} is no worse than {old}: {same}."
    elif comparison.verdict == "no_worse":
        verdict = f"{new} is no worse than {old}, to within {margin}: {figures}."
    elif comparison.verdict == "better":
        verdict = f"{new} is better than {old}: {figures}."
    elif comparison.verdict == "worse" or comparison.elo()[2] < 0:
        verdict = f"{new} is worse than {old}: {figures}."
    else:
        verdict = f"{new} is not better than {old} by {margin} or more: {figures}."
    saved = comparison.games_saved()
    pairing = f"about {counted(saved, 'game')}" if saved else "no games"
    return [verdict, f"Pairing the dice saved {pairing}. To repeat this: --seed {question.seed}"]
