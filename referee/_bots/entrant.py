"""Who plays, and within what limits. Plain data, so that it can be sent to a worker."""

from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.fault import Cause
from referee._bots.kinds import Bot
from referee._bots.limits import Limits
from referee._bots.snapshot import Snapshot

Isolation = Literal["process", "sandbox", "none"]


class Problem(Struct, frozen=True):
    """Why an entrant plainly cannot start."""

    reason: str
    excused: bool = False  # it is left out of a run without --skip-broken
    stray: bool = False  # a file in a `folder` that looks handed in, but is no bot
    cause: Cause = Cause.NO_BOT


class Entrant(Struct, frozen=True):
    """A name, a bot and its options. `origin` is the `file:line` that entered it.

    `limits` and `isolation` are its own, whole; where they are None, the run's apply.
    It gains a `snapshot` when it is frozen, or a `problem` at whichever step fails.
    """

    name: str
    bot: Bot = Bot()
    options: dict[str, Any] = {}
    origin: str = ""
    limits: Limits | None = None
    isolation: Isolation | None = None
    snapshot: Snapshot | None = None
    problem: Problem | None = None

    @property
    def is_model(self) -> bool:
        return self.bot.runs == "endpoint"

    def level(self, run: Isolation | None) -> Isolation:
        """The entrant's isolation, or else the run's. If neither is given, its trust decides."""
        return self.isolation or run or ("sandbox" if self.bot.submitted else "process")

    def as_submission(self) -> Self:
        """The same entrant, no longer trusted."""
        snapshot = self.snapshot and replace(
            self.snapshot, start=replace(self.snapshot.start, submitted=True)
        )
        return replace(self, bot=replace(self.bot, submitted=True), snapshot=snapshot)

    def failing(
        self, reason: str, excused: bool = False, stray: bool = False, cause: Cause = Cause.NO_BOT
    ) -> Self:
        return replace(self, problem=Problem(reason, excused or stray, stray, cause))
