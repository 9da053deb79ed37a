"""The heads-up book: solved rounds, looked up by the hand held and the latest bids.

A round in which one of two players loses one die is simply won or lost, so its solution does not
depend on who opens next or on what the die is worth. There is one volume for each `ones` setting
and one for palifico, with a page for each pair of dice counts and each seat.
"""

from collections.abc import Sequence
from functools import cache
from io import BytesIO
from itertools import combinations_with_replacement
from pathlib import Path
from zipfile import ZipFile

from msgspec import Struct, msgpack

from referee import LIAR, Bid, Call, View

SHELF = Path(__file__).with_name("data")
FACES = range(1, 7)
MOST_DICE = 5
OPENING = 0  # in a memory, stands before the first bid

# What a hand does at a memory. Above CALL come the legal bids, lowest first.
ABSENT, CALL, MIXED = 0, 1, 255


class Page(Struct, frozen=True, array_like=True):
    """The strategy of one seat in one round."""

    memories: list[bytes]  # the latest bids, as far back as they are told apart
    choices: bytes  # by memory and hand
    mixes: list[bytes]  # for each choice that is MIXED: some actions, then the weight of each


def code(bid: Bid) -> int:
    """The byte that stands for a bid."""
    return (bid.quantity - 1) * len(FACES) + bid.face


@cache
def hands(held: int) -> dict[tuple[int, ...], int]:
    """Every sorted cup of this many dice, with its row in a page."""
    return {hand: row for row, hand in enumerate(combinations_with_replacement(FACES, held))}


def page_name(counts: tuple[int, int], hero: int) -> str:
    """The page for `counts`, the opener's first, when the champion opens (0) or replies (1)."""
    return f"{counts[0]}-{counts[1]}-{'replies' if hero else 'opens'}"


def rival_of(view: View) -> int | None:
    """The one other seat, if this round is of a kind that the book was solved for."""
    rules = view.rules
    if rules.sides != len(FACES) or rules.raises != "quantity_first" or rules.show:
        return None
    if rules.ones == "until_bid":
        return None
    rivals = [seat for seat, held in enumerate(view.counts) if held and seat != view.seat]
    return rivals[0] if len(rivals) == 1 and max(view.counts) <= MOST_DICE else None


@cache
def openings(ones: str, dice: int) -> list[Bid]:
    """The bids that may open in a volume, lowest first. The book knows no `open_on_ones`."""
    return [bid for bid in ladder(ones, dice) if bid.face != 1 or ones != "double"]


def ladder(ones: str, dice: int) -> list[Bid]:
    """Every bid of a volume, lowest first. A view lists only those that are legal now."""

    def height(bid: Bid) -> tuple[int, int]:
        doubled = bid.face == 1 and ones in ("double", "star")
        on_top = bid.face == 1 and ones in ("double", "high")
        return bid.quantity * (2 if doubled else 1), len(FACES) + 1 if on_top else bid.face

    faces = FACES[1:] if ones == "joker" else FACES
    return sorted((Bid(q, f) for q in range(1, dice + 1) for f in faces), key=height)


def look_up(
    view: View, cup: tuple[int, ...], unseen: int, said: Sequence[Bid], legal: Sequence[Bid]
) -> dict[Bid | Call, int]:
    """The weight of each action for a player in this round with `cup`, after the bids `said`.

    Empty if the book has no such page.
    """
    hero = len(said) % 2
    counts = (unseen, len(cup)) if hero else (len(cup), unseen)
    page, places = _page("palifico" if view.palifico else view.rules.ones, page_name(counts, hero))
    if not (said or view.palifico):
        legal = openings(view.rules.ones, sum(counts))
    memory = bytes([OPENING, *map(code, said)])
    rows = hands(len(cup))
    for forgotten in range(len(memory)):
        if (place := places.get(memory[forgotten:])) is None:
            continue
        cell = place * len(rows) + rows[cup]
        if (choice := page.choices[cell]) == ABSENT:
            continue
        mix = page.mixes[page.choices.count(MIXED, 0, cell)] if choice == MIXED else (choice, 1)
        half = len(mix) // 2
        return {
            LIAR if action == CALL else legal[action - CALL - 1]: weight
            for action, weight in zip(mix[:half], mix[half:], strict=True)
        }
    return {}


@cache
def _page(volume: str, name: str) -> tuple[Page, dict[bytes, int]]:
    pages = _volume(volume)
    if name not in pages.namelist():
        return Page([], b"", []), {}
    page = msgpack.decode(pages.read(name), type=Page)
    return page, {memory: place for place, memory in enumerate(page.memories)}


@cache
def _volume(volume: str) -> ZipFile:
    # In memory, since forked processes would share an open file's offset.
    return ZipFile(BytesIO((SHELF / f"{volume}.zip").read_bytes()))
