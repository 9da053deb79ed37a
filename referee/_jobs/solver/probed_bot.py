"""The bot under study: its moves or its policy, in any position of a duel."""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from numbers import Real
from random import Random
from typing import Any

from msgspec.structs import replace

from referee._arena import Arena, cannot_start
from referee._bots.fault import Cause, Fault
from referee._errors import RefereeError
from referee._game.actions import LIAR, Action, Bid, Call, IllegalMove
from referee._game.rng import Rng
from referee._game.view import View
from referee._game.words import dice_text
from referee._jobs.solver.duel import Duel
from referee._jobs.solver.response import CALL, FAULT, InfoSet, Mix
from referee._progress import report
from referee._seats.inline.choice import is_imported_inline
from referee._seats.inline.seat import InlineSeat
from referee._seats.seat import Match
from referee._text import excerpt

MAX_TIMEOUTS = 30
_GAMES = 1_000_000
# A restart is slow, so a position is given up on once its first few answers have all needed one.
_TRIES = 3


class ProbedBot:
    """An entrant that is known to start, in one seat of a duel.

    `seen` counts its moves in each position, and `faults` has its first fault there.
    """

    def __init__(self, arena: Arena, name: str, duel: Duel, seat: int) -> None:
        self.duel = duel
        self.seat = seat
        self.seen: defaultdict[InfoSet, Counter[int]] = defaultdict(Counter)
        self.faults: dict[InfoSet, Fault] = {}
        self._asked = 0
        self._seeds = Rng(seat)
        self._game = 0
        self._timeouts = 0
        match = Match(duel.rules, _GAMES, (0, 1))
        self._bot = arena.seat(name, match, seat, strikes=sys.maxsize)
        try:
            self._inline = _with_policy(arena, name, match, seat)
        except Fault as fault:
            raise RefereeError(cannot_start({name: fault}, arena.entrants)) from None

    @property
    def has_policy(self) -> bool:
        return self._inline is not None

    def close(self) -> None:
        if self._inline:
            self._inline.close()
        self._bot.close()

    def new_round(self) -> Random:
        """Number the next views as another game, and return the bot's generator for it."""
        self._game = (self._game + 1) % _GAMES
        return Rng(self._seeds.getrandbits(31))

    def move(self, position: InfoSet, rng: Random) -> int:
        """What the bot does here, this time."""
        seen = self.seen[position]
        hopeless = (
            len(seen) == 1 and seen[FAULT] >= _TRIES and self.faults[position].kind != "illegal"
        )
        move = FAULT if hopeless else self._ask(position, rng)
        seen[move] += 1
        return move

    def policy(self, position: InfoSet) -> Mix:
        """What the bot says that it does here."""
        assert self._inline
        try:
            policy = self._inline.policy(self._view(position, self.new_round()))
        except Fault as fault:
            return {self._charge(position, fault): 1.0}
        if problem := _problem_with(policy):
            raise RefereeError(
                f"{describe(self.duel, position)}, policy(view) {problem}; it must return a "
                "mapping from actions to probabilities that add up to 1, "
                "such as {Bid(2, 3): 0.25, LIAR: 0.75}"
            )
        total = float(sum(policy.values()))
        mix: dict[int, float] = {}
        for action, share in policy.items():
            if share:
                move = self._judge(position, action)
                mix[move] = mix.get(move, 0) + float(share) / total
        return mix

    def _ask(self, position: InfoSet, rng: Random) -> int:
        try:
            return self._judge(position, self._bot.act(self._view(position, rng)))
        except Fault as fault:
            self._timeouts += fault.kind == "timeout"
            if self._timeouts == MAX_TIMEOUTS:
                raise RefereeError(
                    f"stopped after {MAX_TIMEOUTS} timeouts. {describe(self.duel, position)}, "
                    f"the bot {fault.message}"
                ) from None
            return self._charge(position, fault)

    def _view(self, position: InfoSet, rng: Random) -> View:
        self._asked += 1
        if self._asked % 100 == 0:
            report(self._asked, None, f"asked the bot {self._asked:,} times in seat {self.seat}")
        seat, hand, history = position
        return self.duel.position(seat, hand, 0, history, self._game).view(seat, rng)

    def _judge(self, position: InfoSet, action: Action) -> int:
        seat, hand, history = position
        if action is LIAR and history:
            return CALL
        if isinstance(action, Bid) and self.duel.place.get(action) in self.duel.raises(history):
            return self.duel.place[action]
        try:
            self.duel.position(seat, hand, 0, history, 0).act(action)
        except IllegalMove as error:
            return self._charge(position, Fault(Cause.ILLEGAL, str(error)))
        raise AssertionError(f"the engine accepts {action}, which its ladder does not offer")

    def _charge(self, position: InfoSet, fault: Fault) -> int:
        self.faults.setdefault(position, fault)
        return FAULT


def _with_policy(arena: Arena, name: str, match: Match, place: int) -> InlineSeat | None:
    """The bot in our own process, if it has a policy. The protocol has no message for one."""
    entrant = arena.job.entrants[name]
    inline = replace(entrant, isolation="none")
    trusted = entrant.level(arena.terms.isolation) != "sandbox" and is_imported_inline(
        inline, "none"
    )
    if not (trusted or entrant.bot.runs == "inside"):
        return None
    seat = arena.job.factory().started_seat(inline, match, place)
    if isinstance(seat, InlineSeat) and seat.has_policy:
        return seat
    seat.close()
    return None


def describe(duel: Duel, position: InfoSet) -> str:
    """A position as the start of a sentence about the bot."""
    seat, hand, history = position
    holding = f"Holding {dice_text(duel.hands[seat][hand])}"
    if not history:
        return f"{holding}, as opener"
    whose = "the rival's", "its own"
    said = [f"{whose[turn % 2 == seat]} {duel.bids[bid]}" for turn, bid in enumerate(history)]
    return f"{holding}, after {', then '.join(said)}"


def _problem_with(policy: Any) -> str:
    if not isinstance(policy, Mapping):
        return f"returned {excerpt(repr(policy))}"
    for action, share in policy.items():
        whole = isinstance(action, Bid) and all(
            hasattr(n, "__index__") and type(n) is not bool for n in (action.quantity, action.face)
        )
        if not (whole or isinstance(action, Call)):
            return f"returned the key {excerpt(repr(action))}, which is no action"
        if not isinstance(share, float | Real) or not float(share) >= 0:
            return f"gave {action} the probability {excerpt(repr(share))}"
    total = float(sum(policy.values()))
    # Loose enough for a network's single-precision softmax.
    return "" if abs(total - 1) < 1e-4 else f"returned probabilities that add up to {total:.6g}"
