"""Whether a live contest loses an upload when its server is killed, or its disk fills up.

    python -m benchmarks.contest_crashes [--kills 50] [--fills 5] [--seed 1]

Teams hand in without pause. Afterwards each acknowledged upload must be a version exactly once,
every link must work, and `replay --verify` must pass, as it must after each kill. The disk is a
small file system in memory, which only this benchmark sees. With the defaults it takes about four
minutes.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from itertools import count
from pathlib import Path

from benchmarks.served import REFEREE, Served, quick_bot, until
from referee._bots.store import load_entrant
from referee._league.state import read_league

_DISK = 64 * 2**20


class Teams:
    """Teams that hand in new code whenever the server will take it, and note what it did take."""

    def __init__(self, served: Served, teams: int) -> None:
        self._served, self._marks = served, count()
        self.links = {f"team-{n}": served.join(f"team-{n}") for n in range(teams)}
        self.acknowledged: dict[str, list[str]] = {name: [] for name in self.links}
        self.turned_away = 0  # for want of room

    def hand_in(self) -> None:
        for name, link in self.links.items():
            source = quick_bot(0.4, next(self._marks))
            with suppress(OSError, HTTPException):
                status = self._served.hand_in(link, source, wait=False).status
                self.acknowledged[name] += [source] * (status in (200, 202))
                self.turned_away += status == 507

    @contextmanager
    def busy(self) -> Iterator[None]:
        def keep_on() -> None:
            while not done.wait(0.1):
                self.hand_in()

        done = threading.Event()
        (thread := threading.Thread(target=keep_on)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def verify(self) -> str:
        """Let the server catch up, stop it, and check its folder."""
        served = self._served
        served.settle()
        for name, link in self.links.items():
            assert served.state(link)["name"] == name
        served.stop()
        members = read_league(served.folder).members
        for number, (name, sources) in enumerate(self.acknowledged.items(), 1):
            bots = [load_entrant(served.folder / version.bot) for version in members[name].versions]
            stored = [
                Path(bot.snapshot.stored, "bot.py").read_text() for bot in bots if bot.snapshot
            ]
            assert [source for source in stored if source in sources] == sources, name
            receipts = (served.folder / "uploads" / str(number)).glob("*.json")
            versions = (json.loads(path.read_bytes())["verdict"]["version"] for path in receipts)
            assert sorted(versions) == list(range(1, len(stored) + 1)), name
        verified = replay_verify(served)
        assert "standings are those that the logs give" in verified, verified
        _, traceback, rest = served.log.read_text().partition("Traceback")
        assert not traceback, rest[:3000]
        total = sum(map(len, self.acknowledged.values()))
        return f"{total} acknowledged uploads are each one version; {verified.splitlines()[0]}"


def replay_verify(served: Served) -> str:
    command = [*REFEREE, "replay", str(served.folder), "--verify"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def contest(home: Path, teams: int) -> Iterator[tuple[Served, Teams]]:
    (home / "contest.yaml").write_text("bots: [odds]\ngames: 4\n")
    (served := Served(home)).start()
    try:
        yield served, Teams(served, teams)
    finally:
        served.stop(signal.SIGKILL)


def kill(home: Path, kills: int, rng: random.Random, teams: int = 4, longest: float = 5) -> str:
    """Kill the server at random moments of its life, start-up included."""
    with contest(home, teams) as (served, everyone):
        everyone.hand_in()
        served.settle()  # so that there are games to verify after the first kill
        with everyone.busy():
            for left in reversed(range(kills)):
                time.sleep(rng.uniform(0, longest))
                served.stop(signal.SIGKILL)
                replay_verify(served)
                served.start(wait=not left)
        return f"After {kills} kills, {everyone.verify()}"


def fill(home: Path, fills: int, rng: random.Random, teams: int = 4) -> str:
    """Fill the small disk at `home/out` at random moments. The last time, kill the server too."""
    with contest(home, teams) as (served, everyone):
        ballast = served.folder / "ballast"
        everyone.hand_in()
        with everyone.busy():
            for left in reversed(range(fills)):
                time.sleep(rng.uniform(0, 2))
                with ballast.open("wb", buffering=0) as file:
                    _write_until_full(file.fileno())
                    file.truncate(file.tell() - 4096 * rng.randrange(8))  # so some writes succeed
                    time.sleep(rng.uniform(0, 1))
                    before = everyone.turned_away

                    def has_shown(before: int = before) -> bool:
                        _write_until_full(file.fileno())
                        troubles = served.state(served.organiser)["troubles"]
                        return bool(troubles or everyone.turned_away > before)

                    until(has_shown)
                if not left:
                    served.stop(signal.SIGKILL)
                ballast.unlink()
            served.start()
        return f"After {fills} full disks, {everyone.verify()}"


def _write_until_full(descriptor: int) -> None:
    with suppress(OSError):
        for _ in range(_DISK // 2**16 + 1):
            os.write(descriptor, bytes(2**16))


def on_small_disk(home: Path, fills: int, seed: int, teams: int = 4) -> str:
    """Do `fill` in a process that sees a small disk at `home/out`."""
    (home / "out").mkdir()
    mount = ["bwrap", "--dev-bind", "/", "/", "--size", str(_DISK), "--tmpfs", str(home / "out")]
    call = f"print(fill(Path({str(home)!r}), {fills}, random.Random({seed}), {teams}))"
    code = f"from benchmarks.contest_crashes import Path, fill, random; {call}"
    root = Path(__file__).parents[1]
    done = subprocess.run(
        [*mount, sys.executable, "-c", code], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name, default in (("kills", 50), ("fills", 5), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    if given.kills:
        with tempfile.TemporaryDirectory() as home:
            print(kill(Path(home), given.kills, random.Random(given.seed)), flush=True)
    if given.fills:
        with tempfile.TemporaryDirectory() as home:
            print(on_small_disk(Path(home), given.fills, given.seed))


if __name__ == "__main__":
    main()
