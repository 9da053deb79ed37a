"""One heads-up round as arrays: the hands, the bids and who wins each call."""

from collections import Counter
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from referee._errors import RefereeError
from referee._game.ladder import ladder
from referee._game.odds import count
from referee._game.records import Cup
from referee._game.rules import Rules, ones_are_wild
from referee._game.scoreboard import Scoreboard
from referee._game.state import GameState

Floats = NDArray[np.float64]
History = tuple[int, ...]  # the bids of a round so far, as places on the ladder


class Duel:
    """A round between seat 0, which opens, and seat 1. The winner gets +1 and the loser -1.

    Whatever grows with the hands is built on first use, so that a huge round can be measured.
    """

    def __init__(self, rules: Rules, dice: tuple[int, int]) -> None:
        if rules.calza != "none":
            raise RefereeError(
                "a round that ends in a right calza has no loser, so it has no value on its own; "
                'use rules with "calza: none"'
            )
        if rules.show:
            raise RefereeError(
                'only rounds without rerolls can be analysed; use rules with "show: false"'
            )
        if rules.ones == "until_bid":
            raise RefereeError(
                'only rounds in which 1s stay wild or stay plain can be analysed, so not "ones: '
                'until_bid"; "ones: wild" is the nearest'
            )
        self.rules = replace(rules, dice=max(rules.dice, *dice))
        self.dice = dice
        self._scoreboard = Scoreboard(self.rules, dice, (0, 0))
        rungs = ladder(self.rules, sum(dice), False)
        self.bids = rungs.bids
        self.place = {bid: place for place, bid in enumerate(self.bids)}
        self._raises = [
            [self.place[bid] for bid in rungs.rung(standing).legal_bids]
            for standing in (*self.bids, None)
        ]

    def raises(self, history: History) -> list[int]:
        """The bids that may come next."""
        return self._raises[history[-1] if history else -1]

    def count_positions(self) -> int:
        """How many decisions there are: each history, with each hand of the seat on turn."""
        ending = [[0] * len(self.bids), [0] * len(self.bids)]  # by seat on turn, then last bid
        for bid in self.raises(()):
            ending[1][bid] = 1
        for last in range(len(self.bids)):
            for bid in self.raises((last,)):
                ending[0][bid] += ending[1][last]
                ending[1][bid] += ending[0][last]
        opener, second = (comb(held + self.rules.sides - 1, held) for held in self.dice)
        return (1 + sum(ending[0])) * opener + sum(ending[1]) * second

    @cached_property
    def hands(self) -> list[list[Cup]]:
        """Every cup that each seat can hold."""
        faces = range(1, self.rules.sides + 1)
        return [list(combinations_with_replacement(faces, held)) for held in self.dice]

    @cached_property
    def chances(self) -> list[Floats]:
        """The chance of each of `hands`."""
        return [
            np.array([_orders(hand) / self.rules.sides ** len(hand) for hand in hands])
            for hands in self.hands
        ]

    @cached_property
    def called(self) -> list[Floats]:
        """What a seat wins if its bid is called, times the chance of the deal.

        By seat, bid, the seat's hand and the rival's.
        """
        wild = ones_are_wild(self.rules, False)
        true = [
            np.add.outer(*([count([h], bid.face, wild) for h in hands] for hands in self.hands))
            >= bid.quantity
            for bid in self.bids
        ]
        called = np.where(true, 1.0, -1.0) * np.outer(*self.chances)
        return [called, called.transpose(0, 2, 1).copy()]

    def position(self, seat: int, hand: int, rival: int, history: History, game: int) -> GameState:
        """The real engine after these bids, with `hand` in `seat` and `rival` in the other."""
        state = GameState(self.rules, 2, game, self._scoreboard)
        first, second = (rival, hand) if seat else (hand, rival)
        state.deal((self.hands[0][first], self.hands[1][second]))
        for place in history:
            state.act(self.bids[place])
        return state


def _orders(hand: Cup) -> int:
    return factorial(len(hand)) // prod(map(factorial, Counter(hand).values()))
