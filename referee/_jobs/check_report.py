"""Check results as text, for the terminal and for a failed assertion alike."""

from collections.abc import Iterable, Iterator

from referee._bots.fault import last_words
from referee._game.words import position_text
from referee._jobs.check import CheckResult
from referee._jobs.view_line import is_a_turn, view_line
from referee._text import printable


def result_lines(results: Iterable[CheckResult], python: bool) -> Iterator[str]:
    """A line for each check that passed, and for each cause of failure, its position and remedy."""
    groups: dict[str | int, list[CheckResult]] = {}
    for place, result in enumerate(results):
        groups.setdefault(place if result.passed else result.reason or result.message, []).append(
            result
        )
    for first, *others in groups.values():
        message = f": {printable(first.message)}" if first.message else ""
        if names := dict.fromkeys(other.name for other in others if other.name != first.name):
            message += f" (also in: {'; '.join(names)})"
        yield f"  {'pass' if first.passed else 'FAIL'}  {first.name}{message}"
        if not first.passed:
            yield from (f"        {note}" for note in _notes(first, python))


def _notes(failed: CheckResult, python: bool) -> Iterator[str]:
    yield from (f"| {line}" for line in last_words(failed.message, failed.detail, 6))
    if failed.view:
        yield f"position: {position_text(failed.view)}"
        if python and is_a_turn(failed.view):
            yield f"in a test: referee.testing.{view_line(failed.view)}"
    yield f"remedy: {failed.remedy}"
