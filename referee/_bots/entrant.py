"""Who plays, and within what limits. Plain data, so that it can be sent to a worker."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from referee._bots.kinds import Bot
from referee._game.hashing import stable_hash

Isolation = Literal["process", "sandbox", "none"]


class Limits(Struct, frozen=True, kw_only=True):
    """Times in seconds, sizes in bytes."""

    move: float = 1.0
    startup: float = 10.0
    bank: float = 0.0
    memory: int = 512 * 2**20
    line: int = 64 * 2**10
    stderr: int = 64 * 2**10

    __hash__ = stable_hash


class Entrant(Struct, frozen=True):
    """A name, a bot and its options. `origin` is the `file:line` that entered it.

    `limits` and `isolation` are its own, whole; where they are None, the run's apply.
    """

    name: str
    bot: Bot
    options: dict[str, Any] = {}
    origin: str = ""
    limits: Limits | None = None
    isolation: Isolation | None = None

    def level(self, run: Isolation) -> Isolation:
        """Its isolation in a run whose own is `run`."""
        return self.isolation or run


def any_sandboxed(entrants: Iterable[Entrant], run: Isolation) -> bool:
    return run == "sandbox" or any(entrant.isolation == "sandbox" for entrant in entrants)
