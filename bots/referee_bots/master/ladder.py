"""Which bids may follow which, for positions that the search imagines."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from referee import Bid, Rules
from referee_bots.master.arithmetic import Ints
from referee_bots.master.cups import at_least

Said = tuple[tuple[int, Bid], ...]  # a round's bids so far, each with its seat

STEPS = 5  # how many quantities of one face a rival's raises are sorted into


class Raises:
    """The legal raises of one standing bid. Faces count from 0 in every array."""

    def __init__(self, ladder: "Ladder", legal: NDArray[np.bool_]) -> None:
        self.legal = legal  # by face and quantity
        self.bids = [bid for bid in ladder.bids if legal[bid.face - 1, bid.quantity]]
        self.open_faces = np.asarray(legal.any(axis=1))
        self.cheapest: Ints = np.where(self.open_faces, legal.argmax(axis=1), ladder.dice + 1)
        # Far below the expected count, the later steps skip ahead to where jumps land.
        skipped = np.maximum((ladder.blind > 0.5).sum(axis=1) - self.cheapest - STEPS, 0)
        steps = np.arange(STEPS)
        self.quantities: Ints = np.minimum(
            self.cheapest[:, None] + steps + skipped[:, None] * (steps > 1), ladder.dice + 1
        )
        self.allowed = np.take_along_axis(legal, self.quantities, axis=1)  # by face and step

    def step_of(self, bid: Bid) -> int:
        """The step nearest to a legal raise."""
        return int(np.abs(self.quantities[bid.face - 1] - bid.quantity).argmin())


class Ladder:
    """The bids of a round, at a moment when 1s are or are not `wild`."""

    def __init__(self, rules: Rules, dice: int, palifico: bool, wild: bool) -> None:
        self.rules, self.dice, self.palifico, self.wild = rules, dice, palifico, wild
        self.sides = rules.sides
        self.blind = at_least(dice, rules.sides, wild)  # each bid's chance before any cup is seen
        self._ones = "plain" if palifico else rules.ones
        self._faces, self._quantities = np.indices((rules.sides, dice + 2))
        one = self._faces == 0
        self._ranks = np.where(one & (self._ones in ("high", "double")), rules.sides, self._faces)
        if rules.raises == "face_first":
            self._heights = self._ranks * (dice + 2) + self._quantities
        else:
            doubled = one & (self._ones in ("double", "star"))
            self._heights = self._quantities * (1 + doubled) * (rules.sides + 1) + self._ranks
        in_range = (self._quantities > 0) & (self._quantities <= dice)
        self._exists = in_range & ~(one & (self._ones == "joker"))
        order = np.argsort(self._heights[self._exists], kind="stable")
        self.bids = [Bid(q, f + 1) for f, q in np.argwhere(self._exists)[order].tolist()]
        self._raises: dict[Bid | None, Raises] = {}

    def raises(self, standing: Bid | None) -> Raises:
        if standing not in self._raises:
            self._raises[standing] = Raises(self, self._exists & self._may_follow(standing))
        return self._raises[standing]

    def after(self, bid: Bid) -> "Ladder":
        """The ladder once `bid` is made, which differs only if it stops 1s being wild."""
        if bid.face == 1 and self.ones_can_turn_plain:
            return ladder_for(self.rules, self.dice, self.palifico, False)
        return self

    @property
    def ones_can_turn_plain(self) -> bool:
        return self.wild and self._ones == "until_bid"

    def _may_follow(self, standing: Bid | None) -> NDArray[np.bool_]:
        if standing is None:
            on_ones = None if self.palifico else self.rules.open_on_ones
            return np.asarray(
                (self._faces > 0) | (self._ones != "double" if on_ones is None else on_ones)
            )
        place = standing.face - 1, standing.quantity
        legal = self._heights > self._heights[place]
        if self.palifico:
            legal &= self._faces == place[0]
        elif self.rules.raises == "one_step":
            legal &= (self._faces == place[0]) | (self._quantities == standing.quantity)
        elif self.rules.raises == "never_lower":
            legal &= self._ranks >= self._ranks[place]
        elif self.rules.raises == "quantity_only":
            legal &= self._quantities > standing.quantity
        return np.asarray(legal)


ladder_for = lru_cache(maxsize=128)(Ladder)


def ladder_after(rules: Rules, dice: int, palifico: bool, said: Said) -> Ladder:
    ladder = ladder_for(rules, dice, palifico, rules.ones != "plain" and not palifico)
    for _, bid in said:
        ladder = ladder.after(bid)
    return ladder


def standing_bid(said: Said) -> Bid | None:
    return said[-1][1] if said else None
