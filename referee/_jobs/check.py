"""Taking a bot through start-up, edge positions, timing and a repeat.

The positions are reached in real games, against rivals who steer towards them, so a bot that
keeps notes from move to move sees nothing that a tournament could not show it.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from typing import TypeVar

from msgspec import Struct

from referee._arena import Arena
from referee._bots.entrant import Entrant
from referee._bots.fault import Cause, Fault
from referee._bots.kinds import FileBot, relative
from referee._bots.limits import Limits
from referee._errors import suggest
from referee._game.actions import LIAR, Action
from referee._game.records import NOTE_LENGTH
from referee._game.rules import Rules
from referee._game.state import GameState
from referee._game.story import is_true
from referee._game.view import View
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._match.wrapped_seat import WrappedSeat
from referee._seats.python_bot import WRONG_ARGUMENTS
from referee._seats.seat import CUT_SHORT, OPTIONAL, Match, Seat, Thinking
from referee._text import excerpt, printable

T = TypeVar("T")
Rival = Callable[[GameState, View], Action]
Seating = Callable[[int], Seat]  # a started seat at this place

_GAMES = 4  # in each trial, unless the bot is slow
_ENOUGH = 2.0  # seconds of one trial
_KNOWN = (*OPTIONAL, "match_start")

_REMEDIES = {
    "illegal": "choose only from what the view offers",
    "malformed": "answer in the form that the message gives",
    "timeout": "look for a loop that never ends in this position, or think less for each move",
    "crash": "run the bot on this position and mend the error",
}
_START_UP_REMEDIES = {
    Cause.BAD_OPTIONS: "give each of the bot's parameters a default, or an option of its name",
    Cause.PACKAGE_IMPORT: "import each of the bot's files by its own name",
    Cause.MISSING_FILE: "name the bot's whole folder, and find the file from Path(__file__).parent",
    Cause.MISSING_MODULE: "do without the module, install it, or keep it in the bot's folder",
    Cause.NO_ACT: "define act(view) at the top of the file, or one class with that method",
    Cause.NO_BOT: "give a Python file, or a folder with a bot.py or a bot.yaml",
    Cause.SYNTAX: "mend the line that the message names",
    Cause.SLOW_START: "do less as the bot is imported, or raise limits.startup",
    Cause.BUILD: "run the build in the bot's folder, and mend what it reports",
}


class CheckResult(Struct, frozen=True):
    """One check. A failed one has a `remedy`, and the `view` where there is a position to blame.

    Checks that failed for one reason have the same `reason`.
    """

    name: str
    passed: bool
    message: str = ""
    detail: str = ""
    remedy: str = ""
    view: View | None = None
    reason: str = ""


_MODEL_STARTED = CheckResult(
    "start-up", True, "the model answered one call; positions would take hundreds, so none is tried"
)


def _peeks(state: GameState, view: View) -> Action:
    if view.bid and not (view.legal_bids and is_true(state, view.bid)):
        return LIAR
    return next(
        (bid for bid in reversed(view.legal_bids) if is_true(state, bid)), view.legal_bids[0]
    )


def _prefers_ones(state: GameState, view: View) -> Action:
    return next((bid for bid in view.legal_bids if bid.face == 1), view.legal_actions[0])


_TRIALS: dict[str, Rival] = {
    "opening, and being called at once": lambda _, view: LIAR if view.bid else view.legal_bids[0],
    "facing the highest bid": lambda _, view: (view.legal_bids or (LIAR,))[-1],
    "long rounds of small raises": lambda _, view: view.legal_actions[0],
    "facing bids on 1s": _prefers_ones,
    "losing, down to the last die": _peeks,
    "random play": lambda _, view: view.rng.choice(view.legal_actions),
}


def check_entrant(arena: Arena, name: str) -> list[CheckResult]:
    """The result of each check, for one of an arena's entrants."""
    if (entrant := arena.entrants[name]).is_model and name not in arena.failed:
        return [_MODEL_STARTED]
    results = [*run_checks(arena, name)]
    arena.release(name)
    return results if name in arena.failed else [*results, *_neighbours(entrant)]


def _neighbours(entrant: Entrant) -> Iterator[CheckResult]:
    """A note for the author of a lone file, which would be handed in without its helpers."""
    bot, snapshot = entrant.bot, entrant.snapshot
    if snapshot and isinstance(bot, FileBot) and bot.own == (bot.file,):
        for neighbour in [name for name in snapshot.hashes if name.endswith(".py")][1:2]:
            shown = relative(Path(bot.home, neighbour), bot.search)
            message = f"it imports {shown}, so for a contest, hand in its folder and not the file"
            yield CheckResult("files", True, message)


def run_checks(
    arena: Arena, name: str, wrap: Callable[[Seat], Seat] = lambda seat: seat
) -> Iterator[CheckResult]:
    """Each check's result, as it is reached. Every seat that is started goes through `wrap`."""
    rules, seats = arena.terms.rules, arena.terms.seats
    limits = arena.entrants[name].limits or arena.terms.limits

    def seating(place: int) -> Seat:
        return wrap(arena.started_seat(name, Match(rules, _GAMES, (0,) * seats), place))

    arena.release(name)  # so that the start-up that is timed includes the import
    started = perf_counter()
    try:
        (seat := seating(0)).close()
    except Fault as fault:
        yield _start_up_failure(fault)
        return
    yield CheckResult("start-up", True, f"{perf_counter() - started:.2f} s of {limits.startup:g} s")
    yield _optional(seat.handles)
    thinking = Thinking()
    trials = [_Trial(name, n % seats, rules, seats) for n, name in enumerate(_TRIALS)]
    for trial in trials:
        yield trial.play(seating, _GAMES, thinking)
    if thinking.moves:
        yield _timing(thinking, limits)
    if thinking.cut_short:
        yield CheckResult("exit", True, f"it {CUT_SHORT}")
    if clean := [trial for trial in trials if not trial.faulted]:
        yield _repeat(clean, seating)


def _start_up_failure(fault: Fault) -> CheckResult:
    usual = "a bot must load and be ready before it can play; mend this first"
    remedy = _START_UP_REMEDIES.get(fault.cause, usual)
    return CheckResult("start-up", False, fault.message, fault.detail, remedy)


# What rivals say under `talk`: a bot can count on no form, and no truth.
_REMARKS = ("I have three 4s", "", "99", '"},\n{\\ %s', "¡dudo! 🎲", "x" * NOTE_LENGTH)


class _Puppet(Seat):
    """A rival that may look at the whole table."""

    state: GameState

    def __init__(self, rival: Rival) -> None:
        self._rival = rival

    def act(self, view: View) -> Action:
        if view.rules.talk:
            self.note = _REMARKS[(view.game + view.round + len(view.moves)) % len(_REMARKS)]
        return self._rival(self.state, view)


class _Recorded(WrappedSeat):
    """A bot whose prompts are added to `answers`, each with its answer, or None after a fault."""

    def __init__(self, bot: Seat, answers: list[tuple[View, object]]) -> None:
        super().__init__(bot)
        self._answers = answers

    def ask(self, prompt: Callable[[View], T], view: View) -> T:
        self._answers.append((view, None))
        answer = super().ask(prompt, view)
        said = printable(self.note) if view.rules.talk else ""
        self._answers[-1] = view, f'{answer}, saying "{said}"' if said else answer
        return answer


class _Trial:
    """A short match against one kind of rival. `answers` has what the bot was asked and said."""

    def __init__(self, name: str, place: int, rules: Rules, seats: int) -> None:
        self.name, self.place, self.rules, self.seats = name, place, rules, seats
        self.answers: list[tuple[View, object]] = []
        self.games = 0
        self.faulted = False

    def play(self, seating: Seating, games: int, thinking: Thinking) -> CheckResult:
        try:
            bot = _Recorded(seating(self.place), self.answers)
        except Fault as failure:
            self.faulted = True
            return _start_up_failure(failure)
        puppet = _Puppet(_TRIALS[self.name])
        table: list[Seat] = [bot if s == self.place else puppet for s in range(self.seats)]
        started = perf_counter()
        try:
            while self.games < games and (not self.games or perf_counter() - started < _ENOUGH):
                puppet.state = GameState(self.rules, self.seats, self.games)
                deal = Deal(derive("check", self.name, self.games), self.rules, self.seats)
                self.games += 1
                for round, _, fault in play_game(puppet.state, deal, table)[:1]:
                    self.faulted = True
                    view = [v for v, _ in self.answers if v.round == round][-1]
                    message = f"{fault.kind}: {fault.message}"
                    remedy, reason = _REMEDIES[fault.kind], f"{fault.cause} {fault.place}"
                    return CheckResult(
                        self.name, False, message, fault.detail, remedy, view, reason
                    )
        finally:
            bot.close()
            thinking.merge(bot.thinking)
        return CheckResult(self.name, True, f"{len(self.answers)} positions")


def _optional(handles: frozenset[str]) -> CheckResult:
    name = "optional messages"
    if miswritten := sorted(hook for hook in handles if hook.endswith(WRONG_ARGUMENTS)):
        message = f"on_{excerpt(miswritten[0])} is never called"
        return CheckResult(name, False, message, remedy="have it take exactly one argument")
    if unknown := sorted(handles.difference(_KNOWN)):
        message = f'"{excerpt(unknown[0])}" is never sent{suggest(unknown[0], _KNOWN)}'
        return CheckResult(
            name, False, message, remedy="rename it; in Python, on_ names are reserved"
        )
    return CheckResult(name, True, ", ".join(sorted(handles)) or "none handled")


def _timing(thinking: Thinking, limits: Limits) -> CheckResult:
    message = (
        f"{1000 * thinking.seconds / thinking.moves:.2f} ms a move, "
        f"at most {1000 * thinking.longest:.1f} ms of {1000 * limits.move:g} ms"
    )
    if thinking.longest <= 0.8 * (limits.move + limits.bank):
        return CheckResult("timing", True, message)
    remedy = "stay under 80% of the limit, or a busier machine will time the bot out"
    return CheckResult("timing", False, message, remedy=remedy)


def _repeat(trials: list[_Trial], seating: Seating) -> CheckResult:
    name = "the same moves a second time"
    for first in trials:
        second = _Trial(first.name, first.place, first.rules, first.seats)
        second.play(seating, first.games, Thinking())
        for (view, before), (_, after) in zip(first.answers, second.answers, strict=False):
            if before != after:
                remedy = (
                    "take randomness from view.rng (in the protocol, from a seed), "
                    "not from the clock, the system or a generator of your own without a seed"
                )
                return CheckResult(
                    name, False, f"answered {before}, then {after}", "", remedy, view
                )
    return CheckResult(name, True)
