"""The exact cost of each move in a small round, against the perfect play that `solve` finds."""

from functools import cache

import numpy as np

from referee import Bid, Call, Rules, View
from referee._jobs.solver import equilibrium
from referee._jobs.solver.duel import Duel, Floats, History


class PerfectPlay:
    """A bot that plays an equilibrium with one die each, and knows what every move is worth."""

    def __init__(self, rules: Rules, steps: int = 600) -> None:
        self._duel = duel = Duel(rules, (1, 1))
        self._turns = turns = equilibrium._lay_out(duel)
        opener, second = self._players = [equilibrium._Player(duel, seat, turns) for seat in (0, 1)]
        for step in range(1, steps + 1):
            opener.learn(second.plan, step)
            second.learn(opener.plan, step)
        self._column = cache(self._find_column)
        self._best = cache(self._find_best)

    def act(self, view: View) -> Bid | Call:
        history, hand = self._history(view), view.dice[0] - 1
        weights = [self._reach((*history, bid))[hand] for bid in self._duel.raises(history)]
        calling = [self._calls(history)[hand] + 1e-30] if history else []
        return view.rng.choices(view.legal_actions, weights + calling)[0]

    def costs(self, view: View) -> dict[Bid | Call, float]:
        """The chance of winning that each action gives up, if the best play follows it."""
        history, hand = self._history(view), view.dice[0] - 1
        actions: list[Bid | Call] = [*view.legal_bids, *view.legal_calls]
        values = self._values(history)[:, hand]
        deals = self._reach(history).sum() / self._duel.rules.sides**2
        return dict(zip(actions, ((values.max() - values) / deals / 2).tolist(), strict=True))

    def _history(self, view: View) -> History:
        return tuple(self._duel.place[move.bid] for move in view.moves if move.bid)

    def _values(self, history: History) -> Floats:
        """What the seat on turn wins by each action, times the chance of getting here."""
        called = self._duel.called[len(history) % 2]
        values = []
        for bid in self._duel.raises(history):
            after = (*history, bid)
            answers = sum(self._best((*after, answer)) for answer in self._duel.raises(after))
            values.append(called[bid] @ self._calls(after) + answers)
        if history:
            values.append(-called[history[-1]] @ self._reach(history))
        return np.array(values)

    def _find_best(self, history: History) -> Floats:
        return np.asarray(self._values(history).max(axis=0))

    def _reach(self, history: History) -> Floats:
        """By hand, the chance that the last bidder makes all of its bids in `history`."""
        if not history:
            return np.ones(self._duel.rules.sides)
        bidder = self._players[1 - len(history) % 2]
        return bidder.halves(bidder.average)[1][:, self._column(history)].astype(float)

    def _calls(self, history: History) -> Floats:
        caller = self._players[len(history) % 2]
        return caller.halves(caller.average)[0][:, self._column(history)].astype(float)

    def _find_column(self, history: History) -> int:
        """Where the solver keeps this history, among those that leave the same seat on turn."""
        if not history:
            return 0
        seat, last = len(history) % 2, history[-1]
        before = self._turns[1 - seat][last].before
        earlier = np.arange(before.start, before.stop) if isinstance(before, slice) else before
        return int(
            self._turns[seat][last].facing.start + earlier.searchsorted(self._column(history[:-1]))
        )
