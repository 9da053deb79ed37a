"""How long teams wait at a live contest, and how quickly its pages are answered.

    python -m benchmarks.contest [--teams 40] [--uploads 30] [--gap 2] [--pages 200]

Every team hands in, and then three stages follow with games always in play: teams hand in again,
one every `gap` seconds; the same beside two bots that keep a core busy for 0.8 s a move; and the
same with `pages` pages open, each asking as often as the real one does. The clients share the
server's machine. With the defaults it takes about five minutes.
"""

import argparse
import json
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.served import Served, quick_bot, slow_bot, until

Waits = list[tuple[float, float]]  # seconds until the verdict, and until the first place


def hand_in(served: Served, link: str, source: str) -> tuple[float, float]:
    began = time.monotonic()
    verdict = served.hand_in(link, source).json
    judged = time.monotonic()
    assert verdict["accepted"], verdict

    def is_placed() -> bool:
        return bool((served.state(link)["place"] or {}).get("version") == verdict["version"])

    until(is_placed, 300, every=0.2)
    return judged - began, time.monotonic() - began


def stage(served: Served, links: list[str], gap: float, rng: random.Random) -> Waits:
    """Each of these teams hands in, at its own time and whether or not others still wait."""
    with ThreadPoolExecutor(len(links)) as threads:
        waits = []
        for link in links:
            source = quick_bot(round(rng.uniform(0.2, 0.6), 3), rng.random())
            waits.append(threads.submit(hand_in, served, link, source))
            time.sleep(gap)
        return [wait.result() for wait in waits]


@contextmanager
def pages_open(served: Served, links: list[str], count: int) -> Iterator[list[float]]:
    """Of every ten pages, six are teams', three the site, and one the screen. Yields the times."""
    times: list[float] = []
    closed = threading.Event()

    def browse(number: int) -> None:
        link, tags = links[number % len(links)], dict[str, str]()
        kinds = [(link, f"{link}/state", 2)] * 6 + [("/", "/ratings.json", 3)] * 3
        page, path, rest = [*kinds, ("/screen", "/screen.json", 1)][number % 10]
        with closing(HTTPConnection("127.0.0.1", served.port, timeout=60)) as connection:

            def has_changed(path: str) -> bool:
                headers = {"Accept-Encoding": "gzip", "If-None-Match": tags.get(path, '""')}
                began = time.monotonic()
                connection.request("GET", path, headers=headers)
                (response := connection.getresponse()).read()
                times.append(time.monotonic() - began)
                assert response.status in (200, 304), response.status
                tags[path] = response.getheader("ETag", "")
                return response.status == 200

            closed.wait(3 * number / count)
            has_changed(page)
            while not closed.wait(rest):
                if has_changed(path) and page == "/":
                    has_changed(page)

    with ThreadPoolExecutor(count) as threads:
        browsers = [threads.submit(browse, number) for number in range(count)]
        try:
            yield times
        finally:
            closed.set()
        for browser in browsers:
            browser.result()


def games_and_timeouts(folder: Path) -> tuple[int, Counter[str]]:
    games, timeouts = 0, Counter[str]()
    for path in folder.glob("runs/*/tables.json"):
        for table in json.loads(path.read_bytes()):
            games += table["games"]
            for label, kinds in table.get("faults", {}).items():
                timeouts[label] += kinds.get("timeout", 0)
    return games, +timeouts


def report(title: str, waits: Waits, served: Served) -> list[float]:
    middle, high = np.percentile(waits, [50, 95], axis=0)
    print(
        f"{title}: verdict {middle[0]:.2f} s, 95% within {high[0]:.2f} s; "
        f"first place {middle[1]:.2f} s, 95% within {high[1]:.2f} s; "
        f"{served.state(served.organiser)['games_to_play']:,} games still to play",
        flush=True,
    )
    return list(high)


def measure(served: Served, teams: int, uploads: int, gap: float, pages: int) -> None:
    rng, began = random.Random(1), time.monotonic()
    links = [served.join(f"team-{number}") for number in range(teams)]
    report(f"{teams} first uploads", stage(served, links, gap, rng), served)

    def again(gap: float = gap, uploads: int = uploads) -> Waits:
        return stage(served, rng.sample(links, min(uploads, teams)), gap, rng)

    alone = report("New versions", again(), served)
    with pages_open(served, links, pages) as times:
        report(f"With {pages} pages open", again(), served)
    middle, high = np.percentile(times, [50, 95]) * 1000
    print(f"  {len(times):,} requests: answered in {middle:.0f} ms, 95% within {high:.0f} ms")
    with ThreadPoolExecutor(2) as threads:
        slow = [served.join(name) for name in ("slow-a", "slow-b")]
        own = [threads.submit(hand_in, served, link, slow_bot(0.8, link[-4:])) for link in slow]
        beside = report("Beside two slow bots", again(), served)
        verdict, place = np.divide(beside, alone)
        print(f"  those waits are {verdict:.2f} and {place:.2f} times as long as without them")
        report("Ten at the same moment", again(0, 10), served)
        report("The slow bots themselves", [wait.result() for wait in own], served)
    games, timeouts = games_and_timeouts(served.folder)
    print(f"{games:,} games in {time.monotonic() - began:.0f} s; timeouts: {dict(timeouts) or 0}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name, default in (("teams", 40), ("uploads", 30), ("pages", 200)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--gap", type=float, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "contest.yaml").write_text("bots: [odds]\n")
        (served := Served(Path(home))).start()
        try:
            measure(served, given.teams, given.uploads, given.gap, given.pages)
        finally:
            served.stop()
            print(*served.log.read_text().splitlines()[5:-2], sep="\n")  # any warnings


if __name__ == "__main__":
    main()
