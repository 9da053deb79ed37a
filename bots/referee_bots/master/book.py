"""`champion`'s book of near-equilibrium play heads-up, read for every cup at once."""

from functools import lru_cache
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
from msgspec import msgpack

from referee import Bid
from referee_bots.champion import book
from referee_bots.champion.book import CALL, FACES, MIXED, MOST_DICE, OPENING, SHELF, code
from referee_bots.master.arithmetic import Floats, Ints
from referee_bots.master.ladder import Ladder, Said


class Strategy(NamedTuple):
    """What the book does at one point of a round."""

    bids: list[Bid]  # those that some cup makes
    faces: Ints  # of those bids, from 0
    quantities: Ints
    raises: Floats  # by bid and cup
    calls: Floats  # by cup

    def chances(self, bid: Bid | None) -> Floats:
        """The chance of `bid`, or of a call if that is None, by cup."""
        if bid is None:
            return self.calls
        return self.raises[self.bids.index(bid)] if bid in self.bids else 0 * self.calls


class Page:
    """One seat's strategy in one round, kept as a list of (cup, action, weight) for each memory."""

    def __init__(self, page: book.Page, held: int) -> None:
        self._cups = len(book.hands(held))
        choices = np.frombuffer(page.choices, np.uint8)
        pure, mixed = (
            np.flatnonzero((choices > 0) & (choices != MIXED)),
            np.flatnonzero(choices == MIXED),
        )
        # A mix is some actions, and then as many weights.
        halves = np.array([len(mix) // 2 for mix in page.mixes], np.intp)
        mixes = np.frombuffer(b"".join(page.mixes), np.uint8)
        is_action = np.repeat(np.tile([True, False], len(halves)), np.repeat(halves, 2))
        cells = np.concatenate([pure, np.repeat(mixed, halves)])
        order = np.argsort(cells, kind="stable")
        self._actions = np.concatenate([choices[pure], mixes[is_action]])[order] - CALL
        self._weights = np.concatenate([np.ones(len(pure), np.uint8), mixes[~is_action]])[order]
        places, entry_cups = np.divmod(cells[order], self._cups)
        self._entry_cups = entry_cups.astype(np.uint8)  # five dice make 252 cups
        self._starts = places.searchsorted(np.arange(len(page.memories) + 1)).astype(np.int32)
        self._places = {said: place for place, said in enumerate(page.memories)}

    def strategy(self, ladder: Ladder, memory: bytes) -> Strategy:
        """The strategy after the bids in `memory`, as `memory_of` writes them."""
        while len(memory) > 1 and memory not in self._places:
            memory = memory[1:]
        return _unpacked(self, ladder, memory)

    def unpack(self, ladder: Ladder, memory: bytes) -> Strategy:
        quantity, face = divmod(memory[-1] - 1, len(FACES))
        if memory[-1] == OPENING:
            legal = book.openings("plain" if ladder.palifico else ladder.rules.ones, ladder.dice)
        else:
            legal = ladder.raises(Bid(quantity + 1, face + 1)).bids
        weights = np.zeros((1 + len(legal), self._cups))
        weights[0] = 1  # the book has nothing to say after the top bid
        # The longest memory that lists a cup decides for it.
        for forgotten in reversed(range(len(memory))):
            if (place := self._places.get(memory[forgotten:])) is not None:
                stretch = slice(*self._starts[place : place + 2].tolist())
                cups = self._entry_cups[stretch].astype(np.intp)
                weights[:, cups] = 0
                weights[self._actions[stretch], cups] = self._weights[stretch]
        if memory[-1] == OPENING and ladder.rules.open_on_ones is False and not ladder.palifico:
            # A cup that would open only on 1s opens as the others do on average.
            weights[1:][[bid.face == 1 for bid in legal]] = 0
            weights[:, ~weights.any(axis=0)] = weights.sum(axis=1, keepdims=True)
        used = np.flatnonzero(weights[1:].any(axis=1))
        bids, totals = [legal[place] for place in used.tolist()], weights.sum(axis=0)
        faces = np.array([bid.face - 1 for bid in bids], np.intp)
        quantities = np.array([bid.quantity for bid in bids], np.intp)
        return Strategy(bids, faces, quantities, weights[used + 1] / totals, weights[0] / totals)


_unpacked = lru_cache(maxsize=8192)(Page.unpack)


def memory_of(said: Said) -> bytes:
    return bytes([OPENING, *(code(bid) for _, bid in said)])


def page_for(ladder: Ladder, held: int, opens: bool) -> Page | None:
    """The page for a seat with `held` dice, heads-up, if the book has one."""
    rules, unseen = ladder.rules, ladder.dice - held
    if rules.sides != len(FACES) or rules.raises != "quantity_first":
        return None
    if max(held, unseen) > MOST_DICE:
        return None
    volume = "palifico" if ladder.palifico else rules.ones
    if volume == "until_bid":  # its ladder is that of both volumes
        volume = "wild" if ladder.wild else "plain"
    counts = (held, unseen) if opens else (unseen, held)
    return _read_page(volume, book.page_name(counts, not opens), held)


def book_strategy(ladder: Ladder, held: int, said: Said) -> Strategy | None:
    """What the book does heads-up with `held` dice after `said`, if it has a page for that."""
    page = page_for(ladder, held, opens=len(said) % 2 == 0)
    return page.strategy(ladder, memory_of(said)) if page else None


@lru_cache(maxsize=64)
def _read_page(volume: str, name: str, held: int) -> Page | None:
    with ZipFile(SHELF / f"{volume}.zip") as pages:
        if name not in pages.namelist():
            return None
        return Page(msgpack.decode(pages.read(name), type=book.Page), held)
