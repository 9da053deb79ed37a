"""The forward model: the real engine, started from a view and a guess at the hidden dice."""

from collections.abc import Sequence
from random import Random
from typing import Any

from referee._errors import RefereeError
from referee._game.actions import CALZA, Answer, Bid, Call, IllegalMove
from referee._game.records import NOTE_LENGTH, Cup, Round
from referee._game.state import ACT, SHOW, GameState, Prompt
from referee._game.view import View
from referee._text import counted


class Position:
    """A round to play forward from `view`, with `cups` as a guess at each seat's hidden dice.

    Where `cups` or an entry in it is None, the view's own seat keeps its real dice and a rival gets
    random ones. Random dice and rerolls come from `rng`, or else from `view.rng`. Raises
    `RefereeError` if `cups` does not fit the view.
    """

    __slots__ = ("_before", "_rng", "_state")

    def __init__(
        self,
        view: View,
        cups: Sequence[Sequence[int] | None] | None = None,
        *,
        rng: Random | None = None,
    ) -> None:
        self._rng = rng or view.rng
        seats = len(view.counts)
        if cups is not None and len(cups) != seats:
            raise RefereeError(f"cups needs one entry for each of {seats} seats, not {len(cups)}")
        guesses = enumerate([None] * seats if cups is None else cups)
        dice = tuple([self._cup(view, seat, guess) for seat, guess in guesses])
        self._state = GameState.from_view(view, dice)
        self._before = self._state.scoreboard

    @property
    def seat(self) -> int:
        """The seat that is being asked or, once the round is over, the one that ended it."""
        return self._state.seat

    @property
    def prompt(self) -> Prompt | None:
        """What `seat` is asked: "act", "show" or "calza_offer". None once the round is over."""
        return self._state.prompt

    @property
    def legal_actions(self) -> tuple[Answer, ...]:
        """Every action that `play` accepts: bids and calls, faces to show, or False and True."""
        state = self._state
        if state.prompt == ACT:
            return state.rung.legal_actions
        if state.prompt == SHOW:
            return tuple(dict.fromkeys(state.cups[state.seat]))
        return (False, True) if state.prompt else ()

    @property
    def result(self) -> Round | None:
        """The round as `on_round_end` would get it. None until it is over."""
        return None if self._state.prompt else self._state.reveal()

    @property
    def losses(self) -> tuple[int, ...] | None:
        """What the round cost each seat, so that less is better under all rules.

        A right calza that wins something back is -1. None until the round is over.
        """
        if (round := self.result) is None:
            return None
        if self._state.rules.loss == "shed":
            return self._before.losses(round)
        return round.change if self._state.rules.points else tuple([-c for c in round.change])

    def view(self) -> View:
        """The `View` that `seat` would get here. Raises `RefereeError` once the round is over."""
        if self._state.prompt is None:
            raise RefereeError("the round is over, so no seat has a view; read `result` instead")
        return self._state.view(self._state.seat, self._rng)

    def play(self, action: Answer | tuple[Answer, str]) -> None:
        """Answer `prompt` as a bot would.

        An illegal action raises `RefereeError` and changes nothing.
        """
        state, note = self._state, ""
        if isinstance(action, tuple) and len(action) == 2 and isinstance(action[1], str):
            note = action[1][:NOTE_LENGTH]
            action = action[0]
        if state.prompt == ACT:
            if not isinstance(action, (Bid, Call)):
                raise IllegalMove(f"seat {state.seat} must bid or call, not play {action!r}")
            state.act(action, note)
        elif state.prompt == SHOW:
            cup = state.cups[state.seat]
            if not isinstance(action, int) or isinstance(action, bool) or action not in cup:
                raise IllegalMove(f"seat {state.seat} must show one of {cup}, not {action!r}")
            state.show(action, self._roll(len(cup) - 1, state.rules.sides), note)
        elif state.prompt is None:
            raise IllegalMove("the round is over")
        elif isinstance(action, bool) or action is CALZA:
            state.answer_offer(bool(action), note)
        else:
            raise IllegalMove(f"seat {state.seat} is offered calza: play True or False")

    def copy(self) -> "Position":
        """A copy that can be played on without changing this position. The two share `rng`."""
        twin = object.__new__(Position)
        twin._before, twin._rng, twin._state = self._before, self._rng, self._state.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> "Position":
        return self.copy()  # the default would copy every cached ladder

    def _cup(self, view: View, seat: int, guess: Sequence[int] | None) -> Cup:
        hidden, sides = view.counts[seat] - len(view.shown[seat]), view.rules.sides
        if guess is None:
            return view.dice if seat == view.seat else self._roll(hidden, sides)
        if len(guess) != hidden:
            has = counted(hidden, "hidden die", "hidden dice")
            raise RefereeError(f"seat {seat} has {has}, but its cup is given as {list(guess)}")
        if not all(die in range(1, sides + 1) for die in guess):
            raise RefereeError(f"{list(guess)} are not all faces from 1 to {sides}")
        return tuple(sorted(map(int, guess)))

    def _roll(self, dice: int, sides: int) -> Cup:
        random = self._rng.random
        return tuple(sorted([int(random() * sides) + 1 for _ in range(dice)]))
