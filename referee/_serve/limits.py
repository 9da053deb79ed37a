"""What the server takes from one team or one address, and how it says no."""

import math
import threading
from collections import deque
from collections.abc import Hashable
from time import monotonic

from referee._league.uploads import CheckLine, UploadVerdict
from referee._text import size_text

MAX_UPLOAD = 10 * 2**20
MAX_STORED = 200 * 2**20  # of one team's uploads together
LEAST_STORED = 100 * 2**10  # what an upload counts for, since its games take room too
UPLOADS_A_MINUTE = 10
MAX_TEAMS = 200  # that join by name
MAX_TEAM_NAME = 40
GUESSES_A_MINUTE = 10  # of the join code, from one address
_MINUTE = 60.0


class Refusal(Exception):
    """A request that is turned down, with its HTTP status. `wait` is in seconds."""

    def __init__(self, status: int, reason: str, remedy: str, wait: int = 0) -> None:
        super().__init__(f"{reason[0].upper()}{reason[1:]}; {remedy}.")
        self.status, self.reason, self.remedy, self.wait = status, reason, remedy, wait

    @property
    def verdict(self) -> UploadVerdict:
        """The refusal in the form of any other verdict on an upload."""
        check = CheckLine("upload", False, self.reason, remedy=self.remedy)
        return UploadVerdict(accepted=False, message=str(self), checks=(check,))


def too_large() -> Refusal:
    reason = f"the upload is larger than the limit of {size_text(MAX_UPLOAD)}"
    return Refusal(413, reason, "leave out what the bot does not need")


class RateLimit:
    """Allows so many events a minute for each key."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._events: deque[tuple[float, Hashable]] = deque()
        self._times: dict[Hashable, deque[float]] = {}
        self._lock = threading.Lock()

    def wait(self, key: Hashable) -> int:
        """The seconds until this key may have another event; 0 if it may now."""
        with self._lock:
            now = monotonic()
            while self._events and self._events[0][0] <= now - _MINUTE:
                _, old = self._events.popleft()
                self._times[old].popleft()
                if not self._times[old]:
                    del self._times[old]
            times = self._times.get(key, deque())
            return math.ceil(times[0] + _MINUTE - now) if len(times) >= self._most else 0

    def count(self, key: Hashable) -> None:
        with self._lock:
            self._events.append((now := monotonic(), key))
            self._times.setdefault(key, deque()).append(now)
