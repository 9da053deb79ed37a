"""One heads-up round as the solver sees it: the hands, the bids and the raises worth weighing."""

from math import factorial, prod

import numpy as np
from numpy.typing import NDArray

from referee import Bid, Rules
from referee._game.ladder import ladder
from referee._game.odds import at_least
from referee._game.rules import ones_are_wild
from referee_bots.champion.book import FACES, OPENING, code, hands
from referee_bots.champion.habits import TYPICAL, habits, holdings

Floats = NDArray[np.float32]

LANES = 8  # as in cfr.c
CODES = 61
RAISES = 12
# With many dice, the champion skips bids that are this likely before anyone looks at a cup. They
# cost it little, and a round that starts low has more histories than any book can hold.
IDLE_CHANCE = 0.85
IDLE_FROM_DICE = 6


class Position:
    """A round that seat 0 opens, to be solved for the champion in the seat `hero`.

    With chance `naive`, its rival is a player of fixed habits. An equilibrium barely beats a player
    who always bids their best face; this (Johanson, Zinkevich and Bowling's restricted Nash
    response) buys an edge over such players for a small weakness.
    """

    def __init__(
        self, rules: Rules, counts: tuple[int, int], hero: int, palifico: bool, naive: float
    ) -> None:
        dice, wild = sum(counts), ones_are_wild(rules, palifico)
        rungs = ladder(rules, dice, palifico)
        self.hero = hero
        self.bids = {OPENING: Bid(0, 0)} | {code(bid): bid for bid in rungs.bids}
        self.height = {bid: height for height, bid in enumerate(self.bids)}
        self.legal = {OPENING: [code(bid) for bid in rungs.opening.legal_bids]}
        self.legal |= {code(b): [code(up) for up in rungs.raises_of(b)] for b in rungs.bids}
        self.blind_chance = np.zeros(CODES)
        for bid in rungs.bids:
            hits = 2 if wild and bid.face != 1 else 1
            self.blind_chance[code(bid)] = at_least(bid.quantity, dice, len(FACES), hits)

        idle = IDLE_CHANCE if dice >= IDLE_FROM_DICE else 1
        self.raises: dict[tuple[int, int], list[int]] = {}  # by seat and standing bid
        for standing, legal in self.legal.items():
            self.raises[hero, standing] = [b for b in legal if self.blind_chance[b] < idle][:RAISES]
            self.raises[1 - hero, standing] = legal if standing == OPENING else legal[:RAISES]

        self.hands = [len(hands(held)) for held in counts]
        self.sizes = [-(-count // LANES) * LANES for count in self.hands]
        self.priors = np.zeros((3, max(self.sizes)), np.float32)
        self.backing = np.zeros((2, 1 + len(FACES), max(self.sizes)), np.int32)
        for seat, held in enumerate(counts):
            self.backing[seat, :, : self.hands[seat]] = holdings(held, wild)
            for hand, i in hands(held).items():
                orders = factorial(held) // prod(factorial(hand.count(face)) for face in FACES)
                self.priors[seat, i] = orders / len(FACES) ** held
        self.priors[2] = self.priors[1 - hero] * naive
        self.priors[1 - hero] *= 1 - naive

        tables = []
        for (seat, standing), raises in self.raises.items():
            bids = [self.bids[bid] for bid in (standing, *raises)]
            padded = self.backing[seat, :, : self.sizes[seat]]
            table = habits(TYPICAL, bids, padded, counts[1 - seat], wild)
            tables.append(table.astype(np.float32).ravel())
        starts = np.cumsum([0, *(table.size // LANES for table in tables[:-1])])
        self.first_habit = dict(zip(self.raises, starts.tolist(), strict=True))
        self.habits = np.concatenate(tables)
