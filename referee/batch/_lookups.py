"""What is worked out once, so that a step only has to look it up."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from referee._encoding import Layout
from referee._game.ladder import ladder

Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Small = NDArray[np.int8]

_MOST_ROLLS = 10_000
_LARGEST = 2**23  # bytes of masks


class Masks:
    """The legal actions of a seat on turn. They come from the first engine's ladder."""

    def __init__(self, at: Layout) -> None:
        rules, dice = at.rules, at.seats * at.rules.dice
        # By palifico and standing bid, with every die in play.
        raises = np.zeros((2, at.bids + 1, at.actions), np.int8)
        for palifico in range(1 + rules.palifico):
            bids = ladder(rules, dice, bool(palifico))
            raises[palifico, 0] = at.mask(bids.opening.legal_actions)
            for bid in bids.bids:
                raises[palifico, 1 + at.action(bid)] = at.mask(bids.rung(bid).legal_actions)
        self._in_reach = np.ones((dice + 1, at.actions), np.int8)
        for in_play in range(dice):
            self._in_reach[in_play, in_play * rules.sides : at.bids] = 0
        self._rungs, self._by_dice = at.bids + 1, raises.size * dice < _LARGEST
        if self._by_dice:
            raises = raises & self._in_reach[:, None, None]
        self._raises = raises.reshape(-1, at.actions)

    def on_turn(self, standing: Ints, palifico: Bools, dice: Ints) -> Small:
        if self._by_dice:
            return self._raises.take((2 * dice + palifico) * self._rungs + standing, axis=0)
        mask: Small = self._raises.take(palifico * self._rungs + standing, axis=0)
        mask &= self._in_reach.take(dice, axis=0)
        return mask


class Roller:
    """Rolls cups as their number of each face, with one draw for as many dice as a table holds."""

    def __init__(self, dice: int, sides: int) -> None:
        self._dice = dice
        self._at_once = max(n for n in range(1, dice + 1) if sides**n <= _MOST_ROLLS)
        self._rolls = sides**self._at_once
        faces = np.arange(self._rolls) // sides ** np.arange(self._at_once)[:, None] % sides
        cups = np.zeros((self._at_once + 1, self._rolls, sides), np.int8)  # by dice, then roll
        cups[1:] = (faces[..., None] == np.arange(sides)).cumsum(axis=0)
        self._cups: Small = cups.reshape(-1, sides)

    def roll(self, held: Ints, rng: np.random.Generator) -> Small:
        cups = self._handful(held, rng)
        for rolled in range(self._at_once, self._dice, self._at_once):
            cups += self._handful(np.maximum(held - rolled, 0), rng)
        return cups

    def _handful(self, held: Ints, rng: np.random.Generator) -> Small:
        rolls = (rng.random(held.shape) * self._rolls).astype(np.intp)
        rows: Ints = np.minimum(held, self._at_once) * self._rolls + rolls
        return self._cups.take(rows, axis=0)


def rows_of(array: NDArray[Any]) -> NDArray[np.void]:
    """A view with each row as one item, which NumPy copies several times faster."""
    return array.view(f"V{array.shape[-1] * array.itemsize}")


@cache
def first_in(seats: int) -> Ints:
    """The first living seat from a seat on, in a row for each set of living seats, as bits."""
    order = [[seat % seats for seat in range(start, start + seats)] for start in range(seats + 1)]
    living = np.arange(2**seats)[:, None, None] >> order & 1
    found: Ints = (living.argmax(axis=2) + np.arange(seats + 1)) % seats
    return found
