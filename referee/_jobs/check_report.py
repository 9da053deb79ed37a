"""Check results as text, for the terminal and for a failed assertion alike."""

from collections.abc import Iterable, Iterator

from referee._bots.fault import last_words
from referee._bots.registry import Registry
from referee._config.rules import describe_rules
from referee._game.view import View
from referee._game.words import position_text
from referee._jobs.check import CheckResult
from referee._text import printable


def result_lines(results: Iterable[CheckResult], registry: Registry, python: bool) -> Iterator[str]:
    """A line for each check, and under a failure its position and remedy, once for each cause."""
    told: set[str] = set()
    for result in results:
        message = f": {printable(result.message)}" if result.message else ""
        yield f"  {'pass' if result.passed else 'FAIL'}  {result.name}{message}"
        if result.passed or result.message in told:
            continue
        told.add(result.message)
        notes = [f"| {line}" for line in last_words(result.message, result.detail, 6)]
        if result.view:
            notes.append(f"position: {position_text(result.view)}")
            if python and result.view.legal_actions:
                notes.append(f"in a test: referee.testing.{_make_view(result.view, registry)}")
        yield from (f"        {note}" for note in [*notes, f"remedy: {result.remedy}"])


def _make_view(view: View, registry: Registry) -> str:
    arguments = [str(list(view.dice)), f"counts={list(view.counts)}"]
    optional = {
        "bid": view.bid and (view.bid.quantity, view.bid.face),
        "seat": view.seat,
        "game": view.game,
        "round": view.round,
        "palifico": view.palifico,
        "shown": any(view.shown) and [list(dice) for dice in view.shown],
        "rules": (rules := describe_rules(view.rules, registry)) != "standard" and rules,
    }
    arguments += [f"{name}={value!r}" for name, value in optional.items() if value]
    return f"make_view({', '.join(arguments)})"
