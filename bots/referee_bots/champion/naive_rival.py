"""`habits`, tabulated for every hand and every bid of a heads-up round."""

from functools import lru_cache
from math import factorial, prod

import numpy as np

from referee import LIAR, Bid, Call
from referee_bots.champion.book import FACES, hands, ladder, openings
from referee_bots.champion.habits import Style, habits, holdings
from referee_bots.counting import backing

RAISES = 12  # how many of the lowest raises are weighed after a bid
# Chances become whole numbers of this many parts. Their sums are then exact in any order, so no
# move depends on the machine's BLAS.
PARTS = 1024


class NaiveRival:
    """A naive rival's play with `held` dice against `unseen`, worked out as it is needed."""

    def __init__(self, style: Style, ones: str, held: int, unseen: int) -> None:
        self.ladder = ladder(ones, held + unseen)
        self._legal: dict[Bid | None, list[Bid]] = {
            b: self.ladder[i + 1 :] for i, b in enumerate(self.ladder)
        }
        self._legal[None] = openings(ones, held + unseen)
        self._chances: dict[Bid | None, np.ndarray] = {}
        self._style = style
        self._unseen = unseen
        self.wild = ones != "plain"
        self.held = holdings(held, self.wild)
        repeats = (prod(factorial(hand.count(face)) for face in FACES) for hand in hands(held))
        self.prior = np.array([factorial(held) // repeat for repeat in repeats], float)

    def legal(self, standing: Bid | None) -> list[Bid]:
        return self._legal[standing]

    def raises(self, standing: Bid | None) -> list[Bid]:
        return self._legal[standing][: RAISES if standing else 2 * RAISES]

    def truth(self, cup: tuple[int, ...], bids: list[Bid]) -> np.ndarray:
        """1 where a bid is true, by bid and by the rival's hand, when the champion holds `cup`."""
        mine = [0, *(backing(cup, face, self.wild) for face in FACES)]
        needed = np.array([[bid.quantity - mine[bid.face]] for bid in bids])
        return np.asarray(self.held[[bid.face for bid in bids]] >= needed, float)

    def chances(self, standing: Bid | None) -> np.ndarray:
        """The parts for a call and for each of `raises`, by hand."""
        if standing not in self._chances:
            bids = [standing or Bid(0, 0), *self.raises(standing)]
            self._chances[standing] = np.round(
                habits(self._style, bids, self.held, self._unseen, self.wild) * PARTS
            )
        return self._chances[standing]

    def likelihood(self, standing: Bid | None, action: Bid | Call) -> np.ndarray:
        """The parts for one action, by hand. A jump past all of `raises` tells nothing."""
        actions = [LIAR, *self.raises(standing)]
        if action not in actions:
            return np.ones_like(self.prior)
        return np.asarray(self.chances(standing)[actions.index(action)])


naive_rival = lru_cache(maxsize=128)(NaiveRival)
