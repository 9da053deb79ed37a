"""This checkout's `referee` command against another release's, each with its default workers.

    python -m benchmarks.baseline OTHER/bin/referee [ROW ...] [--scale 0.25] [--repeats 3]

Whole commands are timed by the clock, in turns, so run it on an idle machine. Where both releases
play the same tournament, their logs must be equal.
"""

import argparse
import compileall
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

import psutil

import referee
import referee_bots
from referee._seats.cores import usable_cores

OURS = str(Path(sys.executable).with_name("referee"))
RANDOM_BOT = "def act(view):\n    return view.rng.choice(view.legal_actions)\n"
STUDENT = """\
from referee import LIAR


def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < {doubt:.3f}):
        return LIAR
    return max(view.legal_bids, key=view.chance)
"""
CLASS = {"bots": [{"folder": "class"}], "isolation": "sandbox"}


class Comparison:
    """Each method named in `ROWS` measures one row, in an empty working directory."""

    def __init__(self, baseline: str, scale: float, repeats: int) -> None:
        self._commands = {"ours": OURS, "baseline": baseline}
        self._games = 40 * round(500 * scale)
        self._students = max(4, round(40 * scale**0.5))
        self._repeats = repeats

    def python(self) -> str:
        return self._tournament("two random Python bots", self._random_bots())

    def c(self) -> str:
        run(OURS, "new", "starter", "--lang", "c")
        bots = [{"name": name, "bot": "starter/bot"} for name in "ab"]
        return self._tournament("the C starter", {"bots": bots, "games": self._games})

    def sandbox(self) -> str:
        config = self._random_bots() | {"isolation": "sandbox"}
        return self._tournament("two random Python bots in the sandbox", config)

    def classroom(self) -> str:
        write_class(self._students)
        return self._tournament(f"{self._students} sandboxed bots", CLASS | {"games": 20})

    def league(self) -> str:
        write_class(self._students)
        write_config(CLASS | {"games": 20})

        def update(release: str) -> float:
            return run(self._commands[release], "league", "t.yaml", "--out", release)

        first = [*map(update, self._commands)]
        rounds = []
        for number in range(self._repeats):
            write_student(number, doubt=0.2 + number / 100)
            rounds.append([*map(update, self._commands)])
        return (
            f"a league of {self._students}, first update: {versus(*first)}\n"
            f"a league of {self._students}, one new version: {versus(*medians(rounds))}"
        )

    def together(self) -> str:
        write_config(self._random_bots() | {"games": self._games // 2})
        lines = []
        for flags in ([], ["--workers", "1"]):
            rounds = [[at_once(n, flags) for n in (1, 2)] for _ in range(self._repeats)]
            one, two = medians(rounds)
            how = " ".join(flags) or "default workers"
            lines.append(f"two referees at once, {how}: {two / one:.2f}× the {one:.1f} s of one")
        return "\n".join(lines)

    def memory(self) -> str:
        lines = []
        for students in (self._students // 4 + 1, self._students):
            write_class(students)
            write_config(CLASS | {"games": 2})
            ours, baseline = map(peak_megabytes, self._commands.values())
            lines.append(f"memory, {students} sandboxed bots: {ours:.0f} MB against {baseline:.0f}")
        return "\n".join(lines)

    def _random_bots(self) -> dict[str, Any]:
        for name in "ab":
            Path(f"{name}.py").write_text(RANDOM_BOT)
        return {"bots": ["a.py", "b.py"], "games": self._games}

    def _tournament(self, title: str, config: dict[str, Any]) -> str:
        write_config(config)
        rounds = [
            [run(*tournament(command, out)) for out, command in self._commands.items()]
            for _ in range(self._repeats)
        ]
        if len({Path(out, "games.jsonl").read_bytes() for out in self._commands}) > 1:
            sys.exit(f"{title}: the logs differ")
        ours, baseline = medians(rounds)
        games = [*referee.read_games("ours")]
        moves = sum(len(round.moves) for game in games for round in game.rounds)
        return (
            f"{title}, {len(games):,} games: {versus(ours, baseline)}, {moves / ours:,.0f} moves/s"
        )


ROWS = ("python", "c", "sandbox", "classroom", "league", "together", "memory")


def run(*command: str) -> float:
    """The seconds that a command takes."""
    started = perf_counter()
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return perf_counter() - started


def tournament(command: str, out: str) -> list[str]:
    shutil.rmtree(out, ignore_errors=True)
    return [command, "tournament", "t.yaml", "--out", out]


def start_quietly(command: list[str]) -> psutil.Popen:
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def at_once(referees: int, flags: list[str]) -> float:
    commands = [[*tournament(OURS, f"run{n}"), *flags] for n in range(referees)]
    started = perf_counter()
    if any([process.wait() for process in [*map(start_quietly, commands)]]):  # noqa: C419
        sys.exit("a referee failed")
    return perf_counter() - started


def peak_megabytes(command: str) -> float:
    """The most memory that a tournament's processes hold, with shared pages counted once."""
    top, peak = start_quietly(tournament(command, "run")), 0
    while top.poll() is None:
        total = 0
        for process in [top, *top.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        peak = max(peak, total)
        sleep(0.3)
    return peak / 2**20


def write_config(config: dict[str, Any]) -> None:
    Path("t.yaml").write_text(json.dumps({"seed": 2**100} | config))


def write_class(students: int) -> None:
    Path("class").mkdir(exist_ok=True)
    for number in range(students):
        write_student(number, doubt=0.3 + number / 200)


def write_student(number: int, doubt: float) -> None:
    Path(f"class/student{number:02}.py").write_text(STUDENT.format(doubt=doubt))


def medians(rounds: list[list[float]]) -> list[float]:
    return [median(times) for times in zip(*rounds, strict=True)]


def versus(ours: float, baseline: float) -> str:
    return f"{ours:.1f} s against {baseline:.1f} s, {baseline / ours:.2f}× as fast"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline", type=Path, help="the other release's referee command")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full work")
    parser.add_argument("--repeats", type=int, default=1, help="the median of so many is given")
    given = parser.parse_args()
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"no row {unknown.pop()!r}; choose from {', '.join(ROWS)}")
    if not (baseline := shutil.which(given.baseline.absolute())):
        parser.error(f"{given.baseline} is not a program")
    for package in (referee, referee_bots):  # as pip does on installing
        compileall.compile_dir(package.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {usable_cores()} cores, {platform.machine()}")
    comparison = Comparison(str(baseline), given.scale, given.repeats)
    for row in given.rows or ROWS:
        measure: Callable[[], str] = getattr(comparison, row)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            print(measure(), flush=True)


if __name__ == "__main__":
    main()
