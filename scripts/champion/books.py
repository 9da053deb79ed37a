"""Rebuilds the champion's heads-up book: python -m scripts.champion.books [VOLUME]...

It needs `cc`, and about 15 CPU-minutes. Each page is solved by discounted CFR+ over all hands at
once, and tells apart about 2,400 histories. The rival is taken to be a naive player up to 22% of
the time (a restricted Nash response), but never with one die each.

It prints each page's exploitability: what a best response with perfect recall wins a round, from -1
to 1. With one die each that is exact. Otherwise it is a little low, since the response leaves out
lines that the book takes less than 0.3% of the time. The shipped book has:

    dice each   1       2       3       4       5
    double      0.0002  0.0188  0.0536  0.0978  0.1014
    plain       0.0000  0.0077  0.0315  0.0379  0.0518
    wild        0.0016  0.0123  0.0380  0.0769  0.0923
    joker       0.0013  0.0071  0.0297  0.0594  0.0736
    star        0.0017  0.0197  0.0559
    high        0.0017  0.0183  0.0367
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from msgspec import msgpack

from referee import Rules
from referee_bots.champion.book import SHELF, page_name
from scripts.champion.page import best_response, rounded
from scripts.champion.position import Position
from scripts.champion.solver import solve

# Each volume's most dice in a cup. The four common settings take most of the 5 MB.
VOLUMES = {"double": 5, "plain": 5, "wild": 5, "joker": 5, "star": 3, "high": 3, "palifico": 5}
MEMORIES = 2400
# How often the rival is taken to be naive, by dice in play. Small rounds stay nearest equilibrium,
# since that is where a rival can work out a best response.
NAIVE = {2: 0.0, 3: 0.05, 4: 0.1, 5: 0.15}
MOST_NAIVE = 0.22


def build_page(volume: str, counts: tuple[int, int], hero: int) -> tuple[bytes, float]:
    """A page as it is stored, and what a best response wins from it."""
    palifico = volume == "palifico"
    rules = Rules(ones="plain" if palifico else volume)  # type: ignore[arg-type]
    position = Position(rules, counts, hero, palifico, NAIVE.get(sum(counts), MOST_NAIVE))
    if counts == (1, 1):  # small enough to solve and to measure almost exactly
        graph, grain, floor = solve(position, size=5000, steps=800, slip=0.001), 1e5, 0.0
    else:
        graph = solve(position, size=MEMORIES, steps=150, slip=0.01)
        grain, floor = 700, 0.003
    page, chances = rounded(graph, grain)
    return msgpack.encode(page), best_response(graph, chances, floor)


def build_volume(volume: str, shelf: Path) -> Iterator[tuple[tuple[int, int], float]]:
    """Write a volume, yielding the exploitability of each round as it is solved."""
    held = range(1, VOLUMES[volume] + 1)
    pages = {}
    # A palifico round is opened by a player with one die.
    for counts in product([1] if volume == "palifico" else held, held):
        responses = []
        for hero in 0, 1:
            pages[page_name(counts, hero)], response = build_page(volume, counts, hero)
            responses.append(response)
        yield counts, fmean(responses)
    with ZipFile(shelf / f"{volume}.zip", "w") as archive:
        for name, page in pages.items():
            archive.writestr(ZipInfo(name), page, ZIP_DEFLATED, compresslevel=9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volumes", nargs="*", metavar="VOLUME", help=", ".join(VOLUMES))
    parser.add_argument("--out", type=Path, default=SHELF, help="the folder to write to")
    arguments = parser.parse_args()
    if unknown := [volume for volume in arguments.volumes if volume not in VOLUMES]:
        parser.error(f"no volume {unknown[0]!r}; choose from {', '.join(VOLUMES)}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for volume in arguments.volumes or VOLUMES:
        for (opener, other), exploitability in build_volume(volume, arguments.out):
            print(f"{volume} {opener},{other}: exploitability {exploitability:.4f}", flush=True)


if __name__ == "__main__":
    main()
