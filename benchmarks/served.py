"""A real `referee serve` on this machine's loopback, and its users' requests. Tests share it."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

T = TypeVar("T")

REFEREE = (sys.executable, "-P", "-m", "referee")


def quick_bot(doubt: float, mark: object = "") -> str:
    """A bot's source. `mark` makes it a new version without changing its play."""
    return (
        f"from referee import LIAR  # {mark}\n\n\n"
        "def act(view):\n"
        f"    if view.bid and (not view.legal_bids or view.chance(view.bid) < {doubt}):\n"
        "        return LIAR\n"
        "    return max(view.legal_bids, key=view.chance)\n"
    )


def slow_bot(seconds: float, mark: object = "") -> str:
    """A bot that keeps a core busy for so long at every move."""
    think = f"    end = time.time() + {seconds}\n    while time.time() < end:\n        pass\n"
    return "import time\n" + quick_bot(0.4, mark).replace("(view):\n", f"(view):\n{think}")


def until(condition: Callable[[], T | None], seconds: float = 60, every: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(every)
    return value


class Answer(NamedTuple):
    status: int
    body: bytes
    headers: dict[str, str]

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Served:
    """Serves `home/contest.yaml` from `home/out`. Links are given as paths, such as `/team/…`."""

    def __init__(self, home: Path, *flags: str) -> None:
        self.home, self.folder, self._flags, self.port = home, home / "out", flags, 0
        self.log = home / "serve.log"

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self, wait: bool = True) -> None:
        """Start it, or start it again on the same port."""
        before = self.log.stat().st_size if self.log.exists() else 0
        command = [*REFEREE, "serve", "contest.yaml", "--out", "out", "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*command, *self._flags],
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def has_greeted() -> bool:
            said = self.log.read_bytes()[before:].decode()
            if self.process.poll() is not None:
                raise RuntimeError(said)
            return "Your own page" in said

        if wait:
            until(has_greeted)
            link = (self.folder / "organiser-link.txt").read_text().strip()
            self.organiser = link[link.index("/organiser/") :]
            self.port = self.port or self._listening_port()

    def stop(self, how: signal.Signals = signal.SIGINT) -> int:
        self.process.send_signal(how)
        return self.process.wait(60)

    def ask(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Answer:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body or None, dict(headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.read(), dict(response.getheaders()))
        finally:
            connection.close()

    def get(self, path: str) -> Answer:
        return self.ask("GET", path)

    def post(self, path: str, **fields: object) -> Answer:
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.ask("POST", path, urlencode(fields).encode(), form)

    def join(self, name: str) -> str:
        answer = self.post("/join", name=name, code=self.get("/screen.json").json["code"])
        return f"/{answer.json['path']}"

    def hand_in(
        self, link: str, content: str | bytes, name: str = "bot.py", wait: bool = True
    ) -> Answer:
        head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        data = content if isinstance(content, bytes) else content.encode()
        headers = {"Content-Type": "multipart/form-data; boundary=cut"}
        headers |= {} if wait else {"Prefer": "respond-async"}
        return self.ask("POST", link, head.encode() + data + b"\r\n--cut--\r\n", headers)

    def state(self, link: str) -> Any:
        return self.get(f"{link}/state").json

    def settle(self) -> None:
        """Wait until every upload has its verdict, and every game is played and on the board."""

        def is_settled() -> bool:
            desk = self.state(self.organiser)
            teams = [team for team in desk["teams"] if team["version"] and not team["barred"]]
            places = [(team["place"] or {}).get("version") == team["version"] for team in teams]
            return not (desk["queue"] or desk["games_to_play"]) and all(places)

        until(is_settled, 120)

    def _listening_port(self) -> int:
        import psutil

        sockets = psutil.Process(self.process.pid).net_connections()
        return next(found.laddr[1] for found in sockets if found.laddr and not found.raddr)
