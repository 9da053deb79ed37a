"""A simulated six-week season of 40 entrants, and what an update costs.

    python -m benchmarks.league [--games 10] [--keep DIR]
    python -m benchmarks.league --first 400 --games 2
    python -m benchmarks.league --defaults --games 20

Each week's uploads come as a Canvas export. Costs are processor time, with bots run inline by one
worker, so they are the referee's own work and the games of very cheap bots. Feedback's advice is
left out. With `--first`, it only makes the first update of a round robin of that many, pages and
all, and gives its peak memory too.

With `--defaults`, it times whole commands by the clock instead, as an organiser would run them: in
the sandbox, on every core, with advice. A tournament of the same class is the yardstick.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

import yaml

from referee import run_tournament
from referee._league.job import Updated, update_league

ENTRANTS, WEEKS, CHANGES_A_WEEK, TIMED = 40, 6, 6, 5
LATE = {2: (37, 38), 4: (39, 40)}  # by the week of their first upload
BROKEN, ORIGINAL, COPIER = 5, 7, 8
BOT = """\
from referee import LIAR


def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < {doubt:.4f}):
        return LIAR
    if view.rng.random() < {noise:.4f}:
        return view.rng.choice(view.legal_bids[:8])
    return max(view.legal_bids[:12], key=view.chance)
"""


def processor_time() -> float:
    """Of this process and its children."""
    return sum(os.times()[:4])


class Season:
    def __init__(self, folder: Path, games: int, entrants: int) -> None:
        self.folder, self.games = folder, games
        self.rng = random.Random(1)
        self.uploads: dict[int, tuple[str, str]] = {}  # by student: the name in Canvas, and code
        self.withdrawn: list[str] = []
        self.serial = 5000
        rows = (f"{100 + n},student{n:02},Table {n}\n" for n in range(1, entrants + 1))
        (folder / "roster.csv").write_text("id,name,alias\n" + "".join(rows), "utf-8")

    def hand_in(self, student: int, code: str = "", late: bool = False) -> None:
        self.serial += 1
        file = "bot-1.py" if student in self.uploads else "bot.py"
        name = f"student{student:02}_{'LATE_' * late}{100 + student}_{self.serial}_{file}"
        fresh = BOT.format(doubt=self.rng.uniform(0.1, 0.6), noise=self.rng.uniform(0, 0.7))
        self.uploads[student] = name, code or fresh

    def update(self) -> tuple[Updated, float]:
        with zipfile.ZipFile(self.folder / "submissions.zip", "w") as export:
            for name, code in self.uploads.values():
                export.writestr(name, code)
        config = self.terms() | {"roster": "roster.csv", "withdrawn": self.withdrawn}
        config["bots"] = [{"folder": "submissions.zip"}, "odds"]
        (path := self.folder / "league.yaml").write_text(yaml.safe_dump(config), "utf-8")
        started = processor_time()
        with patch("referee._league.outputs.study_versions"):
            outcome = update_league(path, out=self.folder / "league", workers=1)
        return outcome, processor_time() - started

    def terms(self) -> dict[str, object]:
        return {"isolation": "none", "seed": 1, "games": self.games, "anchor": "odds"}

    def one_new_version(self) -> tuple[int, float]:
        """The games and the median seconds of an update with one new version."""
        costs = []
        for _ in range(TIMED):
            self.hand_in(self.rng.randint(10, 36))
            outcome, seconds = self.update()
            costs.append(seconds)
        return outcome.games, median(costs)


def play_weeks(season: Season) -> Updated:
    print("week  entrants  new versions  tables  refused  possible copies  seconds")
    for week in range(1, WEEKS + 1):
        for student in (
            range(1, 37) if week == 1 else season.rng.sample(range(9, 37), CHANGES_A_WEEK)
        ):
            season.hand_in(student)
        for student in LATE.get(week, ()):
            season.hand_in(student, late=True)
        if week == 2:
            season.hand_in(BROKEN, "def act(view)\n")
        if week == 3:
            season.hand_in(
                COPIER, "# All mine.\n" + season.uploads[ORIGINAL][1].replace("view", "v")
            )
        if week == 4:
            season.hand_in(BROKEN)
        if week == 5:
            season.withdrawn.append(f"student{COPIER:02}")
        outcome, seconds = season.update()
        refused = sum("was refused" in notice for notice in outcome.notices)
        print(
            f"{week:4}{len(outcome.ratings):10}{len(outcome.entered):14}{outcome.tables:8}"
            f"{refused:9}{outcome.copies:17}{seconds:9.1f}",
            flush=True,
        )
    return outcome


def compare_with_fresh(season: Season, outcome: Updated) -> tuple[int, float]:
    """Play the current versions afresh, and print how far the two sets of ratings are apart."""
    config = season.terms() | {
        "aliases": False,
        "bots": [{"league": str(season.folder / "league")}, "odds"],
    }
    started = processor_time()
    fresh = run_tournament(config, out=season.folder / "fresh", workers=1).ratings
    seconds = processor_time() - started
    league = {rating.name: rating for rating in outcome.ratings}
    pairs = [(league[rating.name], rating) for rating in fresh if rating.name != "odds"]
    close = sum(
        abs(a.elo - b.elo) <= ((a.high - a.low) ** 2 + (b.high - b.low) ** 2) ** 0.5 / 2
        for a, b in pairs
    )
    print(f"\n{close} of {len(pairs)} ratings agree with a fresh round robin's, at 95%")
    return sum(rating.games for rating in fresh) // 2, seconds


def first_update(season: Season, entrants: int) -> None:
    for student in range(1, entrants + 1):
        season.hand_in(student)
    outcome, seconds = season.update()
    print(f"a first update of {entrants}: {outcome.games:,} games, {seconds:.1f} s")
    if sys.platform == "linux":
        import resource

        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def time_commands(season: Season) -> None:
    def timed(what: str, command: str) -> float:
        (uploads := season.folder / "in").mkdir(exist_ok=True)
        for student, (_, code) in season.uploads.items():
            (uploads / f"student{student:02}.py").write_text(code, "utf-8")
        words, started = [sys.executable, "-m", "referee", command, "class.yaml"], perf_counter()
        subprocess.run(
            [*words, "--out", command], cwd=season.folder, check=True, capture_output=True
        )
        print(f"{what}: {(seconds := perf_counter() - started):.1f} s", flush=True)
        return seconds

    config = {"games": season.games, "anchor": "odds", "bots": [{"folder": "in"}, "odds"]}
    (season.folder / "class.yaml").write_text(yaml.safe_dump(config), "utf-8")
    for student in range(1, ENTRANTS + 1):
        season.hand_in(student)
    tournament = timed("a tournament", "tournament")
    print(f"  {timed('a first update', 'league') / tournament:.2f} of the tournament's time")
    timed("nothing new", "league")
    season.hand_in(1)
    timed("one new version", "league")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10, help="at each table")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the season")
    parser.add_argument("--first", type=int, metavar="ENTRANTS", help="time one large update")
    parser.add_argument("--defaults", action="store_true", help="time commands in the sandbox")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        folder = (arguments.keep or Path(scratch, "season")).absolute()
        folder.mkdir(parents=True)
        season = Season(folder, arguments.games, arguments.first or ENTRANTS)
        if arguments.defaults:
            time_commands(season)
            return
        if arguments.first:
            first_update(season, arguments.first)
            return
        fresh_games, fresh = compare_with_fresh(season, play_weeks(season))
        print(f"a fresh round robin: {fresh_games:,} games, {fresh:.1f} s")
        print(f"nothing new: {season.update()[1]:.1f} s")
        games, early = season.one_new_version()
        print(f"one new version after {WEEKS} updates: {games:,} games, {early:.1f} s", flush=True)
        print(f"  {early / fresh:.2f} of the fresh round robin's time", flush=True)
        for _ in range(9 * WEEKS - TIMED):
            season.hand_in(season.rng.randint(10, 36))
            season.update()
        games, late = season.one_new_version()
        print(f"one new version after {10 * WEEKS} updates: {games:,} games, {late:.1f} s")
        print(f"  {late / early:.2f} of the time after {WEEKS}")


if __name__ == "__main__":
    main()
