"""How a naive player acts: a blend of the ways in which people and simple bots count.

Nothing here adds floats along an axis, where the order, and so the result, is up to NumPy's build.
"""

from functools import cache
from itertools import accumulate

import numpy as np
from msgspec import Struct

from referee import Bid
from referee_bots.champion.book import FACES, hands
from referee_bots.counting import backing
from referee_bots.reading import meant_spread, rolled_spread

_ERRATIC = 0.03


class Style(Struct, frozen=True, cache_hash=True):
    """A kind of naive player. The shares of counters and of readers add up to 1."""

    # Counters call below a chance: (that chance, their share).
    counters: tuple[tuple[float, float], ...] = ((0.1, 0.1), (0.2, 0.15), (0.3, 0.25), (0.4, 0.1))
    # Readers believe the standing bid, and take whichever action then looks safest.
    readers: float = 0.4
    bluff: float = 0.12
    lowest_of_equals: float = 0.25  # how often, of equally likely raises, they make the lowest


TYPICAL = Style()
_QUICK_TO_CALL = ((0.4, 0.15), (0.5, 0.3), (0.6, 0.3), (0.75, 0.15), (0.95, 0.1))
STYLES = (
    TYPICAL,
    Style(counters=_QUICK_TO_CALL, readers=0),
    Style(counters=_QUICK_TO_CALL, readers=0, lowest_of_equals=1),
    Style(lowest_of_equals=1),
)


@cache
def holdings(held: int, wild: bool) -> np.ndarray:
    """How many dice back each face, by face and hand. Row 0 is spare."""
    return np.array([[backing(hand, face, wild) for hand in hands(held)] for face in (0, *FACES)])


def habits(style: Style, bids: list[Bid], held: np.ndarray, unseen: int, wild: bool) -> np.ndarray:
    """The chance of a call of `bids[0]`, and of a raise to each of the others, for each hand.

    `held` is as from `holdings`. A quantity of 0 means that nobody has bid.
    """
    chances = np.zeros((len(bids), held.shape[1]))
    if len(bids) == 1:
        return chances + 1
    faces = [bid.face for bid in bids]
    cheapest = np.array([[i > 0 and face not in faces[1:i]] for i, face in enumerate(faces)])
    needed = (np.array([[bid.quantity] for bid in bids]) - held[faces]).clip(0, unseen + 1)

    def judged(believed: int) -> np.ndarray:
        tails = [_tail(unseen, 2 if wild and face != 1 else 1, face == believed) for face in faces]
        return np.take_along_axis(np.array(tails), needed, axis=1)

    truth = judged(0)
    hopeless = ((truth * cheapest).max(axis=0) == 0) & (truth[0] < 1)
    calls = np.zeros(held.shape[1])
    raises = np.zeros(held.shape[1])
    for threshold, share in style.counters:
        calling = (truth[0] < threshold) | hopeless
        calls += share * calling
        raises += share * ~calling
    chances += raises * _raises(style, truth, cheapest)

    truth = judged(faces[0])
    calling = 1 - truth[0] >= 0.15 + 0.85 * (truth * cheapest).max(axis=0)
    chances += style.readers * ~calling * _raises(style, truth, cheapest)
    chances[0] = calls + style.readers * calling

    first = 0 if bids[0].quantity else 1
    chances *= 1 - _ERRATIC
    chances[first:] += _ERRATIC / (len(bids) - first)
    return chances


def _raises(style: Style, truth: np.ndarray, cheapest: np.ndarray) -> np.ndarray:
    """Mostly the likeliest of the cheapest raises, and now and then any that could be true."""
    truth = np.where(cheapest, truth, -1)
    likeliest = truth == truth.max(axis=0)
    lowest = likeliest & (likeliest.cumsum(axis=0) == 1)
    highest = likeliest & (likeliest[::-1].cumsum(axis=0)[::-1] == 1)
    honest = style.lowest_of_equals * lowest + (1 - style.lowest_of_equals) * highest
    possible = likeliest | (truth > 0)
    return np.asarray((1 - style.bluff) * honest + style.bluff * possible / possible.sum(axis=0))


@cache
def _tail(unseen: int, hits: int, believed: bool) -> list[float]:
    """The chance that at least 0, 1, 2... of the other player's dice back a face."""
    trust = 0.7 if believed else 0
    rolled, meant = (spread(unseen, len(FACES), hits) for spread in (rolled_spread, meant_spread))
    spread = [(1 - trust) * blind + trust * read for blind, read in zip(rolled, meant, strict=True)]
    return [1.0, *list(accumulate(reversed(spread[1:])))[::-1], 0.0]
