"""What runs on Gradescope: check the upload, play a few games, and write `results.json`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic
from typing import TypeVar

from msgspec.structs import replace

from referee._arena import Arena
from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.locate import folder_bot, found
from referee._bots.registry import installed
from referee._config.entrants import entrants_for
from referee._config.terms import TERMS, read_terms
from referee._errors import RefereeError
from referee._game.state import GameState
from referee._game.view import View
from referee._jobs.check import CheckResult, run_checks
from referee._jobs.check_report import result_lines
from referee._jobs.kit.writing import RIVALS
from referee._jobs.rehearsal import IMITATED, is_imitated, rehearsal
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._match.wrapped_seat import WrappedSeat
from referee._output import json_text, write_state
from referee._seats.seat import Match, Seat
from referee._text import counted

T = TypeVar("T")

_NAME = "your bot"
_GAMES = 10  # against each rival, if there is time
_NOTICE = (
    "This is instant feedback, not your grade. A score of 1 means only that your bot passed every "
    "check. Your grade comes from the class's own games."
)
_UNFINISHED = CheckResult(
    "finishing in time",
    False,
    "the checks were stopped before their end",
    remedy="end no process that you did not start; if you end none, tell your teacher",
)


class _TimeUp(Exception):
    """The time for this part of the autograder's work has run out."""


class _Timed(WrappedSeat):
    """A bot that is asked for no move after the deadline. Its faults are added to `faults`."""

    def __init__(self, bot: Seat, deadline: float, faults: list[Fault] | None = None) -> None:
        super().__init__(bot)
        self._deadline, self._faults = deadline, [] if faults is None else faults

    def ask(self, prompt: Callable[[View], T], view: View) -> T:
        if monotonic() > self._deadline:
            raise _TimeUp
        try:
            return super().ask(prompt, view)
        except Fault as fault:  # noted now, in case its game is not finished
            self._faults.append(fault)
            raise


def main() -> None:
    """The arguments are the kit's folder, the upload's, the file to write, and seconds to spend."""
    source, upload, results = (Path(argument).absolute() for argument in sys.argv[1:4])
    deadline = monotonic() + float(sys.argv[4])
    checks: list[CheckResult] = []
    _write(results, [_UNFINISHED])
    try:
        for check in _checks(source, upload, deadline):
            checks.append(check)
            _write(results, [*checks, _UNFINISHED])  # in case this is the last
    except RefereeError as error:
        checks.append(CheckResult("the autograder", False, str(error), remedy="tell your teacher"))
    _write(results, checks)


def _checks(source: Path, upload: Path, deadline: float) -> Iterator[CheckResult]:
    terms = read_terms(source / TERMS, installed())
    if terms.isolation == "none":  # or a bot that hangs would leave nothing to show
        terms = replace(terms, isolation="process")
    entrant = found(_NAME, folder_bot, upload)
    entrant = replace(entrant, bot=replace(entrant.bot, submitted=True))
    rivals = json.loads((source / RIVALS).read_bytes())
    # Each rival fills the table with copies of itself.
    field = entrants_for([entrant, *(rival for rival in rivals for _ in range(terms.seats - 1))])
    with rehearsal(field, terms, workers=1) as arena:
        yield from _positions(arena, (monotonic() + deadline) / 2)
        if _NAME in arena.failed:
            return
        yield from [IMITATED] * is_imitated(terms)
        tables = [field[n : n + terms.seats - 1] for n in range(1, len(field), terms.seats - 1)]
        for left, table in zip(range(len(tables), 0, -1), tables, strict=True):
            yield _games(arena, table, monotonic() + (deadline - monotonic()) / left)


def _positions(arena: Arena, deadline: float) -> Iterator[CheckResult]:
    """As many of `check`'s results as there is time for."""
    try:
        yield from run_checks(arena, _NAME, lambda seat: _Timed(seat, deadline))
    except _TimeUp:
        message = "there was no time for them here; referee check on your own machine tries them"
        yield CheckResult("the other checks", True, message)


def _games(arena: Arena, rivals: list[Entrant], deadline: float) -> CheckResult:
    """Play one table, from each seat in turn, until there are enough games or the time is up."""
    rules, seats = arena.terms.rules, arena.terms.seats
    names, each = [_NAME, *(rival.name for rival in rivals)], -(-_GAMES // seats)
    deals = [Deal(derive("autograder", number), rules, seats) for number in range(each)]
    ranks: list[int] = []
    faults: list[Fault] = []
    with suppress(_TimeUp):
        for place in range(seats):
            match = Match(rules, each, deals[0].match_seeds())
            table = [arena.seat(names[seat - place], match, seat) for seat in range(seats)]
            table[place] = _Timed(table[place], deadline, faults)
            with ExitStack() as stack:
                for seat in table:
                    stack.callback(seat.close)
                for number, deal in enumerate(deals):
                    played = play_game(state := GameState(rules, seats, number), deal, table)
                    faults += [f for _, seat, f in played if seat == place and f not in faults]
                    ranks += state.ranks[place : place + 1] if state.ranks else ()
    name, said = f"games against {names[1]}", f"won {ranks.count(1)} of {len(ranks)}"
    if faults:
        said += f", with {counted(len(faults), 'fault')}; the first: {faults[0].message}"
        return CheckResult(name, False, said, faults[0].detail, "mend that fault")
    if not ranks:
        return CheckResult(name, True, "no fault, but there was no time to finish a game")
    return CheckResult(name, True, f"{said}: too few games to tell its strength")


def _write(path: Path, checks: list[CheckResult]) -> None:
    tests = [
        {
            "name": check.name,
            "status": "passed" if check.passed else "failed",
            "output": "\n".join(line.strip() for line in result_lines([check], True)),
        }
        for check in checks
    ]
    score = int(all(check.passed for check in checks))
    write_state(path, json_text({"score": score, "output": _NOTICE, "tests": tests}))
