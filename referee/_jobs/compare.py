"""`compare`: is NEW better than OLD, or no worse?"""

import gzip
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from referee._arena import Playing, open_arena
from referee._bots.entrant import Isolation
from referee._config.entrants import entrants_for
from referee._config.keywords import LimitsLike, TermsFile, as_terms, on_this_machine
from referee._config.read import checked_seed
from referee._config.rules import RulesLike
from referee._errors import RefereeError
from referee._jobs.fault_counts import MEND_THE_RIVAL
from referee._jobs.result import Result
from referee._jobs.sequential import Comparison, Question, Verdict
from referee._llm.endpoint import Paused
from referee._llm.spending import announce_calls, usage_of, usage_text
from referee._llm.transcripts import Usage, folder_for
from referee._output import creating
from referee._text import counted, printable


class Compared(Result, frozen=True, kw_only=True):
    """What `compare` returns: the verdict, and the figures behind it.

    `elo` is NEW's lead, with a 95% interval. `faults` counts each bot's faults, and `usage` is that
    of each language model.
    """

    verdict: Verdict
    elo: float
    low: float
    high: float
    games: int
    games_saved: int
    llr: float
    faults: dict[str, int]
    seed: int
    usage: dict[str, Usage]


def compare(
    new: object,
    old: object,
    *,
    field: Sequence[object] = (),
    no_worse: bool = False,
    terms: TermsFile | None = None,
    rules: RulesLike | None = None,
    seats: int | None = None,
    margin: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_games: int = 20_000,
    log: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    isolation: Isolation | None = None,
    limits: LimitsLike | None = None,
    install_requirements: bool = False,
) -> Compared:
    """Play two bots until it is clear whether `new` is better than `old`, and return the verdict.

    A bot is anything that `play` takes. With `field`, both play those rivals instead of each other.
    With `no_worse`, the question is whether `new` has kept its strength. `margin` is the smallest
    gap in Elo that matters. `alpha` is the risk of a wrong pass, and `beta` of a wrong failure.
    The other keywords are the flags of `referee compare`, and the result has its `--json` keys.

    Raises `RefereeError` if an argument is invalid, a bot cannot start, `log` already exists, or
    `old` or a rival makes a fault in nearly every game.
    """
    chosen = as_terms(terms, rules, seats, isolation, limits, install_requirements)
    entrants = entrants_for([new, old, *rivals(field, chosen.seats)], chosen.limits)
    chosen = on_this_machine(chosen, isolation, entrants)
    names = [entrant.name for entrant in entrants]
    seed = chosen.seed(checked_seed(seed), entrants)
    question = Question(
        new=names[0],
        old=names[1],
        field=tuple(names[2:]),
        seats=chosen.seats,
        seed=seed,
        margin=margin,
        alpha=alpha,
        beta=beta,
        max_games=max_games,
        no_worse=no_worse,
    )
    if log and os.path.exists(log):
        raise RefereeError(f"{printable(str(log))} exists already, and is never overwritten")
    answers = folder_for("compare", entrants, chosen.rules, chosen.seats, seed)
    with ExitStack() as stack:
        arena = stack.enter_context(open_arena(entrants, chosen, (), answers, workers, cluster))
        arena.require_all()
        models, sides = arena.job.models, names[:2] if question.field else ()
        most = question.most_games
        announce_calls(models, len(names), chosen.rules, chosen.seats, most, sides, at_most=True)
        if answers:
            again = f"The same command with --seed {seed} reuses them."
            warnings.warn(f"Answers are kept in {answers}. {again}", stacklevel=2)
        kept = stack.enter_context(_new_log(Path(log))) if log else None
        playing = stack.enter_context(arena.playing())
        comparison = _decide(question, playing, kept)
        playing.warn_of_faults(but=names[:1] if comparison.verdict == "faulty" else ())
    assert comparison.verdict
    elo, low, high = (round(figure, 2) for figure in comparison.elo())
    result = Compared(
        verdict=comparison.verdict,
        elo=elo,
        low=low,
        high=high,
        games=comparison.games,
        games_saved=comparison.games_saved(),
        llr=comparison.llr,
        faults={name: comparison.faults.kinds[name].total() for name in names},
        seed=seed,
        usage=usage_of(models),
    )
    lines = [*map(printable, _sentences(comparison)), usage_text(result.usage)]
    return result._told_as("\n".join(filter(None, lines)))


def rivals(field: Sequence[object], seats: int) -> Sequence[object]:
    """The field as a list that can fill the other seats. A lone bot is a field of one."""
    field = field if isinstance(field, list | tuple) else [field]
    if seats - 1 > max(1, len(field)):
        raise RefereeError(f"{seats} seats need --field {seats - 1} times")
    return field


def _decide(
    question: Question, playing: Playing, log: IO[bytes] | gzip.GzipFile | None
) -> Comparison:
    comparison = Comparison(question)
    try:
        for played in playing.play(question.blocks()):
            comparison.add(played)
            if log:
                log.write(played.lines)
            comparison.faults.require_working([question.old, *question.field], MEND_THE_RIVAL)
            playing.note = f"LLR {comparison.llr:+.2f}"
            if comparison.verdict:
                break
    except Paused as pause:
        playing.warn_of_faults()
        if comparison.games:  # they have been paid for
            pause.add_note(f"So far, {printable(question.new)} stands at {lead_text(comparison)}.")
        again = f"--seed {question.seed}" + (" and a new --log" if log else "")
        pause.add_note(f"To carry on, give the same command with {again}.")
        raise
    return comparison


@contextmanager
def _new_log(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """The log appears at the end. A comparison that is stopped keeps the games that it played."""
    stop = None
    with (
        creating(path) as file,
        gzip.GzipFile("", "wb", fileobj=file) if path.suffix == ".gz" else nullcontext(file) as log,
    ):
        try:
            yield log
        except (RefereeError, KeyboardInterrupt) as error:
            if not log.tell():
                raise
            stop = error
    if stop:
        raise stop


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
    subject = new
    if old == f"{new}#2":  # two versions of one bot
        subject, new, old = f"The new {new}", f"the new {new}", f"the old {new}"
    repeat = f"To repeat this: --seed {question.seed}"
    if comparison.verdict == "faulty":
        faults = comparison.faults
        return [
            f"{subject} is faulty: in {counted(comparison.games, 'game')} it made "
            f"{faults.text(question.new)}, and {old} made {faults.text(question.old)}.",
            *faults.first_fault(question.new, question.old),
            repeat,
        ]
    same = f"they made the same moves in all {counted(comparison.games, 'game')}"
    if comparison.identical and comparison.verdict == "not_better":
        verdict = f"{subject} is not better than {old}: {same}."
    elif comparison.verdict == "undecided":
        fewest = comparison.fewest_games()
        why = f": no verdict is given before {fewest:,}" if comparison.games < fewest else ""
        asked = "worse" if question.no_worse else "better"
        verdict = f"It is undecided whether {new} is {asked} than {old}: {figures}."
        verdict += f" Raise --max-games{why}."
    elif comparison.identical:
        verdict = f"{subject} is no worse than {old}: {same}."
    elif comparison.verdict == "no_worse":
        verdict = f"{subject} is no worse than {old}, to within {margin}: {figures}."
    elif comparison.verdict == "better":
        verdict = f"{subject} is better than {old}: {figures}."
    elif comparison.verdict == "worse" or comparison.elo()[2] < 0:
        verdict = f"{subject} is worse than {old}: {figures}."
    else:
        verdict = f"{subject} is not better than {old} by {margin} or more: {figures}."
    saved = comparison.games_saved()
    pairing = f"Pairing the dice saved about {counted(saved, 'game')}. "
    telling = saved and not comparison.identical
    return [verdict, f"{pairing if telling else ''}{repeat}"]
