"""`_game.state` for many games at once. tests/training holds it to that engine."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee._encoding import checked_seats, layout
from referee._errors import RefereeError
from referee._game.rules import Rules
from referee.batch._lookups import Bools, Ints, Masks, Roller, Small, rows_of
from referee.batch._observations import Observer
from referee.batch._scoreboards import Endings, Scoreboards

_ACT, _SHOW, _OFFER = range(3)


class Step(NamedTuple):
    """What `reset` and `step` return. Each array has a row for each table.

    The arrays are new at each step, so the caller may keep or change them.
    """

    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    seat: NDArray[np.intp]  # who is asked, and sees the two arrays above
    change: NDArray[np.int8]  # by seat: the log's `change`, if the step ended a round
    reward: NDArray[np.float32]  # by seat, if the step ended a game
    done: NDArray[np.bool_]  # a game ended, and the observation is of the next one


class Tables:
    """`count` tables of `seats` players, stepped together. Each plays one game after another.

    The caller chooses every seat's actions. `seed` fixes the dice. Raises `RefereeError` if an
    argument is invalid.
    """

    def __init__(
        self,
        count: int,
        rules: Rules | str | Mapping[str, Any] = "standard",
        seats: int = 2,
        seed: int | None = None,
    ) -> None:
        from referee._config.rules import as_rules  # slow, and a bot needs only `observe`

        if not isinstance(count, int | np.integer) or count < 1:
            raise RefereeError(f"count must be a whole number of tables from 1, not {count!r}")
        self.count: int = int(count)
        self.rules: Rules = as_rules(rules)
        self.seats: int = checked_seats(seats)
        self._at = layout(self.rules, seats)
        self._rng = _generator(seed)
        self._masks, self._roller = Masks(self._at), Roller(self.rules.dice, self.rules.sides)
        self._asks_more = self.rules.show or self.rules.calza == "any"  # than to bid or call
        self._each = np.arange(self.count)
        self._first_rows = np.arange(seats)[:, None] * self.count  # of each seat
        self._mask_starts = self._each * self._at.actions
        self._mask: Small | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Start a game at every table. With a `seed`, the dice start again from that seed."""
        if seed is not None:
            self._rng = _generator(seed)
        self._scores = Scoreboards(self.rules, self.seats, self.count)
        # The number of each face, in row `seat * count + table`.
        self._cups = np.zeros((self.seats * self.count, self.rules.sides), np.int8)
        self._shown = np.zeros_like(self._cups)
        self._seat, self._bidder, self._prompt = np.zeros((3, self.count), np.intp)
        self._standing = np.zeros(self.count, np.intp)  # the bid's action plus one, or 0
        self._wild = np.full(self.count, self.rules.ones != "plain")
        self._observer = Observer(self._at, self.count)
        self._deal(self._each)
        return self._ask(*self._no_results())

    def step(self, actions: ArrayLike) -> Step:
        """Play one action at each table. An action that the mask forbids is a fault.

        Raises `RefereeError` before the first `reset`, or unless `actions` has one number from the
        action space for each table.
        """
        at, action = self._at, self._checked(actions)
        assert self._mask is not None
        faults = self._mask.take(self._mask_starts + action) == 0
        ends = faults | (action == at.liar) | (action == at.calza)
        [tables] = ends.nonzero()
        endings = self._endings(tables, action[tables], faults[tables])
        self._play_on(action, ends)

        change, reward, done = self._no_results()
        if len(tables):
            changes, over, rewards = self._scores.settle(endings)
            for seat in range(self.seats):
                change[:, seat][tables], reward[:, seat][over] = changes[seat], rewards[seat]
            done[over] = True
            self._deal(tables)
        return self._ask(change, reward, done)

    def _checked(self, actions: ArrayLike) -> Ints:
        if self._mask is None:
            raise RefereeError("call reset() before the first step()")
        action = np.asarray(actions)
        if action.shape != (self.count,) or action.dtype.kind not in "iu":
            raise RefereeError(
                f"step() takes one whole number for each table, in the shape ({self.count},), "
                f"not {action.dtype} in the shape {action.shape}"
            )
        if (outside := (action < 0) | (action >= self._at.actions)).any():
            raise self._at.no_such_action(action[outside][0])
        return action.astype(np.intp, copy=False)

    def _no_results(self) -> tuple[Small, NDArray[np.float32], Bools]:
        shape = self.count, self.seats
        return np.zeros(shape, np.int8), np.zeros(shape, np.float32), np.zeros(self.count, bool)

    def _deal(self, tables: Ints) -> None:
        scores = self._scores
        rows = self._first_rows + tables
        cups = self._roller.roll(scores.counts.take(rows), self._rng)
        rows_of(self._cups).put(rows, rows_of(cups))
        if self.rules.show:
            self._shown[rows] = 0
        self._seat[tables] = scores.opener[tables]
        self._standing[tables] = 0
        if self._asks_more:
            self._prompt[tables] = _ACT
        if self.rules.palifico or self.rules.ones == "until_bid":
            self._wild[tables] = (self.rules.ones != "plain") & ~scores.palifico[tables]

    def _endings(self, tables: Ints, action: Ints, fault: Bools) -> Endings:
        """Count the dice. After a fault the surplus means nothing."""
        sides, standing = self.rules.sides, self._standing[tables] - 1
        below = standing // sides  # the quantity less one
        face = standing - below * sides
        dice = self._cups + self._shown if self.rules.show else self._cups
        ones = (self._first_rows + tables) * sides
        found = dice.take(ones + face) + dice.take(ones) * (self._wild[tables] & (face > 0))
        surplus = found.sum(axis=0, dtype=np.intp) - below - 1
        calza = (action == self._at.calza) & ~fault
        return Endings(tables, self._seat[tables], self._bidder[tables], surplus, calza, fault)

    def _play_on(self, action: Ints, ends: Bools) -> None:
        """Bid, show or decline. Where the round `ends`, the next deal overwrites the result."""
        rules, seat, next_seat = self.rules, self._seat, self._scores.next_seat
        bids = (action < self._at.bids) & ~ends
        self._observer.hear(seat, action, bids, ends)
        if self._asks_more:
            self._bidder = np.where(bids, seat, self._bidder)
            self._standing = np.where(bids, action + 1, self._standing)
        else:
            self._bidder, self._standing = seat, action + 1
        if rules.ones == "until_bid":
            self._wild &= ~bids | (action % rules.sides > 0)

        self._seat = next_seat(self._bidder)
        if rules.calza == "any":
            offered = next_seat(np.where(action == self._at.decline, seat, self._seat))
            offers = offered != self._bidder
            self._seat, self._prompt = np.where(offers, offered, self._seat), offers * _OFFER
        elif rules.show:
            self._prompt[:] = _ACT
        if rules.show:
            rows = seat * self.count + self._each
            held = self._cups.take(rows, axis=0).sum(axis=1, dtype=np.intp)
            shows = np.flatnonzero((action >= self._at.show) & ~ends)
            self._shown[rows[shows], action[shows] - self._at.show] += 1
            self._cups[rows[shows]] = self._roller.roll(held[shows] - 1, self._rng)
            due = bids & (held > 0)
            self._seat[due], self._prompt[due] = seat[due], _SHOW

    def _ask(self, change: Small, reward: NDArray[np.float32], done: Bools) -> Step:
        at, scores = self._at, self._scores
        cups = self._cups.take(self._seat * self.count + self._each, axis=0)
        mask = self._masks.on_turn(self._standing, scores.palifico, scores.dice)
        if self._asks_more:
            mask[self._prompt != _ACT] = 0
            mask[self._prompt == _OFFER, at.calza : at.show] = 1
        if self.rules.show:
            mask[:, at.show :] = (cups > 0) & (self._prompt == _SHOW)[:, None]
        self._mask = mask
        mask, seat = mask.copy(), self._seat.copy()
        seen = self._observer.observe(seat, cups, self._shown, self._standing, self._wild, scores)
        return Step(seen, mask, seat, change, reward, done)


def _generator(seed: int | None) -> np.random.Generator:
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise RefereeError(f"seed must be a whole number from 0, not {seed!r}")
    return np.random.default_rng(seed)
