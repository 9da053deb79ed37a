"""Rebuilds the champion's heads-up book: python -m scripts.champion.books [VOLUME]..."""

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
