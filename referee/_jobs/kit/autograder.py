"""What runs on Gradescope: check the upload, play a few games, and write `results.json`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from referee._arena import Arena
from referee._bots.entrant import Entrant
from referee._bots.locate import folder_bot, found
from referee._bots.registry import installed
from referee._config.entrants import entrants_for
from referee._config.terms import TERMS, read_terms
from referee._errors import RefereeError
from referee._jobs.check import CheckResult, check_entrant
from referee._jobs.check_report import result_lines
from referee._jobs.kit.writing import RIVALS
from referee._jobs.rehearsal import IMITATED, is_imitated, rehearsal
from referee._match.block import Block
from referee._match.seeds import key_and_seating
from referee._output import (
    json_text,
    write_state,
)
from referee._text import counted

_NAME = "your bot"
_GAMES = 10  # against each rival, at least
_NOTICE = (
    "This is instant feedback, not your grade. A score of 1 means only that your bot passed every "
    "check. Your grade comes from the class's own games."
)
_UNFINISHED = CheckResult(
    "finishing in time",
    False,
    "the checks were stopped before their end",
    remedy="think less for each move, and end no process that you did not start",
)


def main() -> None:
    """The arguments are the kit's folder, the upload's folder, and the file to write."""
    source, upload, results = (Path(argument).absolute() for argument in sys.argv[1:])
    checks: list[CheckResult] = []
    _write(results, [_UNFINISHED])
    try:
        for check in _checks(source, upload):
            checks.append(check)
            _write(results, [*checks, _UNFINISHED])  # in case this is the last
    except RefereeError as error:
        checks.append(CheckResult("the autograder", False, str(error), remedy="tell your teacher"))
    _write(results, checks)


def _checks(source: Path, upload: Path) -> Iterator[CheckResult]:
    terms = read_terms(source / TERMS, installed())
    if terms.isolation == "none":  # or a bot that hangs would leave nothing to show
        terms = replace(terms, isolation="process")
    entrant = found(_NAME, folder_bot, upload)
    entrant = replace(entrant, bot=replace(entrant.bot, submitted=True))
    rivals = json.loads((source / RIVALS).read_bytes())
    # Each rival fills the table with copies of itself.
    field = entrants_for([entrant, *(rival for rival in rivals for _ in range(terms.seats - 1))])
    with rehearsal(field, terms, workers=1) as arena:
        yield from check_entrant(arena, _NAME)
        if _NAME not in arena.failed:
            yield from [IMITATED] * is_imitated(terms)
            yield from _games(arena, field[1:])


def _games(arena: Arena, rivals: list[Entrant]) -> Iterator[CheckResult]:
    seats = arena.terms.seats
    with arena.playing() as playing:
        for first in range(0, len(rivals), seats - 1):
            table = _NAME, *(rival.name for rival in rivals[first : first + seats - 1])
            block = Block(0, *key_and_seating(0, table, 0), -(-_GAMES // seats))
            [played] = playing.play([block])
            outcomes = played.outcomes
            won = sum(n for (names, ranks), n in outcomes.items() if ranks[names.index(_NAME)] == 1)
            name, said = f"games against {table[1]}", f"won {won} of {outcomes.total()}"
            if faults := [fault for fault in played.faults if fault.entrant == _NAME]:
                said += f", with {counted(len(faults), 'fault')}; the first: {faults[0].message}"
                yield CheckResult(name, False, said, faults[0].detail, "mend that fault")
            else:
                yield CheckResult(name, True, f"{said}: too few games to tell its strength")


def _write(path: Path, checks: list[CheckResult]) -> None:
    tests = [
        {
            "name": check.name,
            "status": "passed" if check.passed else "failed",
            "output": "\n".join(line.strip() for line in result_lines([check], installed(), True)),
        }
        for check in checks
    ]
    score = int(all(check.passed for check in checks))
    write_state(path, json_text({"score": score, "output": _NOTICE, "tests": tests}))
