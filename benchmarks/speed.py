"""The speed of the real `referee` command, each figure beside its yardstick from the same run.

Name parts to run only those: `python -m benchmarks.speed inline workers`.
"""

import compileall
import json
import pickle
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

import referee
import referee_bots
from benchmarks import floors
from referee._arena import open_arena
from referee._bots.registry import installed
from referee._config.read import gather_entrants, read_config
from referee._match.block import Block, BlockPlayer
from referee._match.seeds import derive, key_and_seating
from referee._ratings.tally import Tally
from referee._runs.store import Store
from referee._seats.cores import usable_cores

REFEREE = str(Path(sys.executable).with_name("referee"))
RANDOM_FILE = "def act(view):\n    return view.rng.choice(view.legal_actions)\n"
ROOT = Path(__file__).absolute().parents[1]
REPEATS = 3

Rows = Iterator[tuple[str, str]]  # what was measured, and its target


# A child's peak memory starts from its parent's, so the parent must be smaller than we are.
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, out, os.devnull, os.O_WRONLY, 0) for out in (1, 2)]
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    said = subprocess.check_output([sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)])
    seconds, memory = map(float, said.split())
    return seconds, memory


def tournament(workers: int, *bots: Any, **config: Any) -> tuple[float, float]:
    """Time a run. With 0 workers, the command chooses."""
    shutil.rmtree("run", ignore_errors=True)
    Path("t.yaml").write_text(json.dumps({"seed": 2**100, "bots": bots} | config))
    flags = ["--workers", workers] if workers else []
    return timed(REFEREE, "tournament", "t.yaml", "--out", "run", *flags)


def twins(bot: str) -> list[dict[str, str]]:
    return [{"name": name, "bot": bot} for name in "ab"]


def decisions() -> int:
    return sum(len(round.moves) for game in referee.read_games("run") for round in game.rounds)


def side_by_side(*measures: Callable[[], float]) -> list[float]:
    """The median of each, taken in turns so that a drift in the machine's speed hits all alike."""
    rounds = [[measure() for measure in measures] for _ in range(REPEATS)]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def in_own_folders(source: str) -> list[str]:
    """Two entrants, each a folder with this `bot.py`."""
    for name in "ab":
        Path(name).mkdir(exist_ok=True)
        Path(name, "bot.py").write_text(source)
    return ["./a", "./b"]


def pace(source: str, **config: Any) -> Callable[[], float]:
    """Decisions a second between two copies of a user's bot, with one worker."""

    def measure() -> float:
        seconds, _ = tournament(1, *in_own_folders(source), **config)
        return decisions() / seconds

    return measure


def inline() -> Rows:
    readme = re.findall(r'title="mine.py"\n(.*?)```', (ROOT / "README.md").read_text("utf-8"), re.S)
    draws = "def act(view):\n    return view.legal_actions[int({}() * len(view.legal_actions))]\n"
    bots = {  # its source, rules, games and target
        "a random bot": (RANDOM_FILE, "basic", 150_000, "1×"),
        "the README's bot": (readme[0], "standard", 15_000, "0.3×"),
        "a bot that imports NumPy and os": (
            "import numpy, os\n" + RANDOM_FILE,
            "basic",
            60_000,
            "0.4×",
        ),
    } | {
        f"a bot that draws from {module}": (
            f"import {module}\n" + draws.format(f"{module}.random"),
            "basic",
            60_000,
            "none",
        )
        for module in ("random", "numpy.random")
    }
    paces = (
        pace(bot, rules=rules, games=n, isolation="none") for bot, rules, n, _ in bots.values()
    )
    spiel, *ours = side_by_side(floors.open_spiel, *paces)
    for (bot, (*_, target)), rate in zip(bots.items(), ours, strict=True):
        ratio = f"{rate / spiel:.2f}× OpenSpiel's {spiel:,.0f}"
        yield f"inline, {bot}: {rate:,.0f} decisions/s, {ratio}", target


def process() -> Rows:
    ours, bare = side_by_side(pace(RANDOM_FILE, rules="basic", games=10_000), floors.round_trips)
    yield f"process: {ours:,.0f} decisions/s, {ours / bare:.2f}× a bare trip's {bare:,.0f}", "0.5×"


def match_start(source: str, isolation: str) -> Callable[[], float]:
    """The seconds that one more match of one short game takes."""

    def measure() -> float:
        bots = in_own_folders(source)[0], "random"
        few, many = (
            tournament(1, *bots, rules="pirates", games=n, games_per_match=1, isolation=isolation)
            for n in (100, 700)
        )
        return (many[0] - few[0]) / 600

    return measure


def sandbox() -> Rows:
    ours, bare = side_by_side(match_start(RANDOM_FILE, "sandbox"), floors.bubblewrap_start)
    figure = (
        f"{1000 * ours:.1f} ms, {ours / bare:.2f}× bubblewrap and Python's {1000 * bare:.1f} ms"
    )
    yield f"a match in a sandbox: {figure}", "1.5×"


def fork() -> Rows:
    with_numpy = match_start("import numpy\n" + RANDOM_FILE, "process")
    ours, cold = side_by_side(with_numpy, lambda: timed(sys.executable, "-c", "import numpy")[0])
    figure = f"{1000 * ours:.1f} ms, {ours / cold:.3f}× {1000 * cold:.0f} ms"
    yield f"a match with NumPy: {figure}", "0.1×"


def workers() -> Rows:
    bots = in_own_folders(RANDOM_FILE)

    def seconds(count: int) -> Callable[[], float]:
        return lambda: tournament(count, *bots, rules="basic", games=200_000, isolation="none")[0]

    one, two = side_by_side(seconds(1), seconds(2))
    yield f"two workers: {one / two:.2f}× one ({one:.1f} s, {two:.1f} s)", "1.7×"


def scale() -> Rows:
    def commands(games: int) -> list[tuple[float, float]]:
        return [
            tournament(usable_cores(), *twins("random"), rules="basic", games=games),
            timed(REFEREE, "ratings", "run"),
            timed(REFEREE, "replay", "run", "--verify"),
        ]

    rounds = [[commands(games) for games in (100_000, 1_000_000)] for _ in range(REPEATS)]
    for name, (t0, m0), (t1, m1) in zip(
        ("tournament", "ratings", "verify"), *np.median(rounds, axis=0), strict=True
    ):
        time, memory = f"{t1 / t0:.1f}× ({t0:.1f} s, {t1:.1f} s)", f"{m1 / m0:.2f}× ({m0:.0f} MB)"
        yield f"{name}, ten times the games: time {time}, memory {memory}", "11×, 1.2×"
    yield f"the report on a million games: {Path('run/report.html').stat().st_size:,} bytes", "5 MB"


def size() -> Rows:
    tournament(1, *twins("odds"), games=2000)
    yield f"a game in the log: {Path('run/games.jsonl').stat().st_size / 2000:,.0f} bytes", "2 kB"


def start() -> Rows:
    commands = (REFEREE, "--help"), (sys.executable, "-c", "import click")
    pairs = [[timed(*command)[0] for command in commands] for _ in range(30)]
    ours, click = map(median, zip(*pairs, strict=True))
    yield f"--help: {1000 * ours:.0f} ms, {ours / click:.2f}× importing click", "2×"


def writer() -> Rows:
    """What the referee's own process must do for each block, with the playing taken out."""
    s = gather_entrants(read_config({"bots": twins("odds")}, installed()), installed()).settings
    with open_arena(s.entrants, s.terms) as arena:
        player = BlockPlayer(arena.job)
        blocks = [player.play(Block(n, derive(n), ("a", "b"), 10)) for n in range(100)]
    batch, tally = pickle.dumps(blocks), Tally()
    started = perf_counter()
    with Store(Path("written")) as store:
        for _ in range(100):
            for played in pickle.loads(batch):
                key_and_seating(0, ("a", "b"), tally.next_block)
                store.append(played.lines)
                tally.add(tally.next_block, played.outcomes)
    ceiling = tally.games / (perf_counter() - started)
    each = 2000 / sum(played.seconds for played in blocks)
    fed = f"{ceiling / each:.0f} workers of odds bots at {each:,.0f} games/s"
    yield f"the writer: {ceiling:,.0f} games/s, which feeds {fed}", "none"


PARTS = [inline, process, sandbox, fork, workers, size, start, writer, scale]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"no part {unknown.pop()!r}; choose from {', '.join(parts)}")
    for package in (referee, referee_bots):  # as pip does on installing
        compileall.compile_dir(package.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {usable_cores()} cores, {platform.machine()}")
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for figure, target in parts[name]():
                print(f"{figure}  [target: {target}]", flush=True)


if __name__ == "__main__":
    main()
