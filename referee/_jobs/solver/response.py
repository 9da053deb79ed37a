"""The best response to a bot in one seat, given the bot's chance of each move."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee._errors import RefereeError
from referee._jobs.solver.duel import Duel, Floats, History

MAX_REACHED = 200_000

# A move is a bid's place on the ladder, or one of these.
CALL, FAULT = -1, -2

Mix = Mapping[int, float]  # the chance of each move


class InfoSet(NamedTuple):
    """A decision of the bot's. `hand` is an index into the duel's hands for `seat`."""

    seat: int
    hand: int
    history: History


Losses = Counter[tuple[InfoSet, int]]  # the share of rounds lost, by the bot's last move


class Response:
    """Knows the bot's strategy but not its dice. `value` is what it wins a round.

    `mix` is asked about each position that the bot can get into, with the chance that the bot's
    own moves lead there. `reach` is the sum of those chances.
    """

    def __init__(self, duel: Duel, seat: int, mix: Callable[[InfoSet, float], Mix]) -> None:
        self._duel = duel
        self._seat = seat  # the bot's
        self._called = duel.called[1 - seat]
        self._hands = len(duel.hands[seat])
        self.reach = 0.0
        # By history and the bot's move: for each hand, the chance of its moves up to that one.
        self._flows: dict[History, dict[int, Floats]] = {}
        self._replies: dict[History, NDArray[np.intp]] = {}
        self._explore(mix)
        values = self._choose((), np.ones(self._hands)) if seat else self._await(())
        self.value = float(values.sum())

    def reply(self, hand: int, history: History) -> int:
        """The response's move. After a bid that the bot was never seen to make, it calls."""
        return int(self._replies[history][hand]) if history in self._replies else CALL

    def losses(self) -> Losses:
        """Where the bot loses to this response."""
        losses: Losses = Counter()
        deals = np.abs(self._called[0])

        def respond(history: History, rivals: NDArray[np.bool_]) -> None:
            replies = self._replies[history]
            for bid in set(replies[rivals].tolist()) - {CALL}:
                tally((*history, bid), rivals & (replies == bid))

        def tally(history: History, rivals: NDArray[np.bool_]) -> None:
            for move, flow in self._flows[history].items():
                if move == FAULT:
                    lost = rivals @ deals
                elif move == CALL:
                    lost = rivals @ np.maximum(self._called[history[-1]], 0)
                else:
                    callers = rivals & (self._replies[*history, move] == CALL)
                    lost = callers @ np.maximum(-self._called[move], 0)
                    respond((*history, move), rivals)
                for hand in np.flatnonzero(lost * flow).tolist():
                    losses[InfoSet(self._seat, hand, history), move] = lost[hand] * flow[hand]

        (respond if self._seat else tally)((), np.ones(len(deals), np.bool_))
        return losses

    def _explore(self, mix: Callable[[InfoSet, float], Mix]) -> None:
        # Breadth first, so that a tree that is too large shows it before the bot is asked about it.
        raises, certain = self._duel.raises, np.ones(self._hands)
        level: list[tuple[History, Floats]]
        level = [((bid,), certain) for bid in raises(())] if self._seat else [((), certain)]
        reached = len(level) * self._hands
        while level:
            following: list[tuple[History, Floats]] = []
            for history, reach in level:
                flows = self._flows[history] = defaultdict(lambda: np.zeros(self._hands))
                for hand in np.flatnonzero(reach).tolist():
                    chance = float(reach[hand])
                    self.reach += chance
                    for move, share in mix(InfoSet(self._seat, hand, history), chance).items():
                        flows[move][hand] = chance * share
                for move in sorted(flows.keys() - {CALL, FAULT}):
                    following += [((*history, move, bid), flows[move]) for bid in raises((move,))]
                    reached += len(raises((move,))) * int(np.count_nonzero(flows[move]))
                if reached > MAX_REACHED:
                    raise RefereeError(
                        "this round is too large for this bot: its play leads to more positions "
                        f"than the limit of {MAX_REACHED:,} a seat; use fewer dice or sides"
                    )
            level = following

    def _choose(self, history: History, reach: Floats) -> Floats:
        """The response's value by hand, where it is on turn."""
        moves = self._duel.raises(history)
        values = [self._await((*history, bid)) for bid in moves]
        if history:
            moves, values = [CALL, *moves], [-self._called[history[-1]] @ reach, *values]
        # Rounded, so that ties go to the call and then the lowest bid on every machine.
        self._replies[history] = np.take(moves, np.round(values, 13).argmax(axis=0))
        best: Floats = np.max(values, axis=0)
        return best

    def _await(self, history: History) -> Floats:
        """The response's value by hand, where the bot is on turn."""
        value = np.zeros(self._called.shape[1])
        for move, flow in self._flows[history].items():
            if move == FAULT:
                value += np.abs(self._called[0]) @ flow
            elif move == CALL:
                value += self._called[history[-1]] @ flow
            else:
                value += self._choose((*history, move), flow)
        return value
