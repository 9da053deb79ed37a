"""A view as arrays and an answer as a number: what all the ways to train an agent share."""

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from referee._errors import RefereeError
from referee._game.actions import CALZA, LIAR, Action, Answer, Bid, Call
from referee._game.records import BidMove, Cup
from referee._game.rules import SEATS, Rules
from referee._game.view import View

_MOST_MASKS = 4096


class Layout:
    """Where each action and each part of an observation is, for one table."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self.rules, self.seats = rules, seats
        self.bids = seats * rules.dice * rules.sides  # the actions that come first
        self.liar, self.calza, self.decline, self.show = range(self.bids, self.bids + 4)
        self.actions = self.show + rules.sides

        self.shown = rules.sides  # after the observer's own cup
        self.counts = self.shown + seats * rules.sides
        self.points = self.counts + seats
        self.palifico = self.points + seats
        self.wild = self.palifico + 1
        self.history = self.wild + (rules.ones == "until_bid")
        self.standing = self.history + seats * self.bids
        self.size = self.standing + self.bids

        self._every_bid = [Bid(n // rules.sides + 1, n % rules.sides + 1) for n in range(self.bids)]
        # By observer and bidder: where the history would have a bid of no dice on face 0.
        zero = self.history - rules.sides - 1
        self._rows = [
            [zero + (bidder - seat) % seats * self.bids for bidder in range(seats)]
            for seat in range(seats)
        ]
        self._offer = self.mask((True, False))
        self._masks: dict[int, tuple[NDArray[np.int8], object]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self.rules, self.seats)  # without the masks, whose keys are addresses

    def action(self, answer: Answer) -> int:
        """The number of an answer, legal or not."""
        sides = self.rules.sides
        if isinstance(answer, Bid):
            action = (answer.quantity - 1) * sides + answer.face - 1
            if 1 <= answer.face <= sides and 0 <= action < self.bids:
                return action
        elif answer is LIAR:
            return self.liar
        elif isinstance(answer, Call | bool | np.bool_):
            return self.calza if answer else self.decline
        elif isinstance(answer, int | np.integer) and 1 <= answer <= sides:
            return self.show + int(answer) - 1
        raise RefereeError(f"no action at this table stands for {answer!r}")

    def answer(self, action: SupportsIndex, offered: bool) -> Answer:
        """What an action says. `offered` is whether the question was an offer of calza."""
        number = operator.index(action)
        if 0 <= number < self.bids:
            return self._every_bid[number]
        if not 0 <= number < self.actions:
            raise self.no_such_action(number)
        if number >= self.show:
            return number - self.show + 1
        if number == self.calza:
            return True if offered else CALZA
        return LIAR if number == self.liar else False

    def no_such_action(self, action: object) -> RefereeError:
        return RefereeError(f"actions run from 0 to {self.actions - 1}, not {action}")

    def mask(self, legal: Sequence[Answer]) -> NDArray[np.int8]:
        mask = np.zeros(self.actions, np.int8)
        mask[[*map(self.action, legal)]] = 1
        return mask

    def observe(self, view: View) -> dict[str, NDArray[Any]]:
        rules, seat, sides = self.rules, view.seat, self.rules.sides
        seen = _blank(self, seat, view.counts, view.points, view.palifico).copy()
        seen[:sides] = _shares(self, view.dice)
        if (bid := view.bid) is not None:
            seen[self.standing + (bid.quantity - 1) * sides + bid.face - 1] = 1.0
            rows = self._rows[seat]
            for move in view.moves:
                if isinstance(move, BidMove):
                    seen[rows[move.seat] + move.quantity * sides + move.face] = 1.0
        if rules.ones == "until_bid":
            seen[self.wild] = view.ones_wild
        legal = view.legal_actions
        mask = (self._masks.get(id(legal)) or self._keep_mask(legal))[0].copy()
        if rules.show:
            piles = view.shown[seat:] + view.shown[:seat]
            seen[self.shown : self.counts] = np.concatenate([_shares(self, p) for p in piles])
            if view.moves and view.moves[-1].bid and view.moves[-1].seat == seat:
                mask[self.show :] = seen[:sides] > 0
        return {"observation": seen, "action_mask": mask}

    def _keep_mask(self, legal: tuple[Action, ...]) -> tuple[NDArray[np.int8], object]:
        """Views share their tuples of legal actions, which are slow to hash."""
        if legal == (CALZA,):
            return self._offer, legal
        if len(self._masks) == _MOST_MASKS:
            self._masks.clear()
        kept = self._masks[id(legal)] = self.mask(legal), legal  # held, so its id stays its own
        return kept


layout = lru_cache(maxsize=16)(Layout)


def checked_seats(seats: int) -> int:
    if type(seats) is not int or seats not in SEATS:
        raise RefereeError(f"seats must be from {SEATS[0]} to {SEATS[-1]}, not {seats!r}")
    return seats


def observe(view: View) -> dict[str, NDArray[Any]]:
    """Turn a bot's view into the `observation` and `action_mask` that an environment gives."""
    return layout(view.rules, len(view.counts)).observe(view)


def decode(view: View, action: SupportsIndex) -> Bid | Call | bool | int:
    """Turn an action's number into the answer that `act`, `on_calza_offer` or `on_show` returns.

    Raises `RefereeError` if the number is outside the action space.
    """
    return layout(view.rules, len(view.counts)).answer(action, view.legal_calls == (CALZA,))


def encode(view: View, answer: Bid | Call | bool | int) -> int:
    """Turn a bot's `answer` to `view` into its action's number. This is the inverse of `decode`."""
    return layout(view.rules, len(view.counts)).action(answer)


def reward(ranks: Sequence[int], seat: int) -> float:
    """+1 for first place and -1 for last. A table's rewards sum to zero."""
    own = ranks[seat]
    return sum([(rank > own) - (rank < own) for rank in ranks]) / (len(ranks) - 1)


@lru_cache(maxsize=512)
def _blank(
    at: Layout, seat: int, counts: tuple[int, ...], points: tuple[int, ...], palifico: bool
) -> NDArray[np.float32]:
    """An observation with only the parts that hold for a whole round."""
    seen, dice, limit = np.zeros(at.size, np.float32), at.rules.dice, at.rules.points or 1
    seen[at.counts : at.points] = [held / dice for held in counts[seat:] + counts[:seat]]
    seen[at.points : at.palifico] = [min(p / limit, 1) for p in points[seat:] + points[:seat]]
    seen[at.palifico] = palifico
    return seen


@lru_cache(maxsize=1024)
def _shares(at: Layout, cup: Cup) -> NDArray[np.float32]:
    faces = range(1, at.rules.sides + 1)
    return np.array([cup.count(face) / at.rules.dice for face in faces], np.float32)
