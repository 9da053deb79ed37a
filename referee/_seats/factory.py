"""The one place where a bot is seated."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Cause, Fault
from referee._bots.limits import Limits
from referee._seats.guarded import STRIKES, GuardedSeat
from referee._seats.hints import explain
from referee._seats.inline.borrowed import BorrowedProcess
from referee._seats.inline.choice import is_imported_inline
from referee._seats.inline.seat import InlineSeat
from referee._seats.inline.sources import InlineSource, inline_source
from referee._seats.launchers import Confinement, build_launcher, match_launcher
from referee._seats.process.child import Launcher
from referee._seats.process.seat import ProcessSeat
from referee._seats.sandbox.support import require_bubblewrap
from referee._seats.seat import Match, Seat, Start

if TYPE_CHECKING:
    from referee._llm.client import ModelClient
    from referee._seats.sandbox.client import SandboxServers

BUILD_SECONDS = 120
_BUILD_MEMORY = 2 * 2**30
_LAUNCHERS_KEPT = 64


class SeatFactory:
    """Seats entrants, each in one match at a time. An entrant's own isolation and limits win.

    `hidden` are the paths that a sandbox must not show, except to the bot that owns them.
    `secrets` are the environment variables that no bot's process may inherit. `models` are
    the clients of the language models, by name. `uninterrupted` promises that the caller opens
    no file and prints nothing in mid-match, which makes inline bots quicker to call.
    """

    def __init__(
        self,
        isolation: Isolation | None,
        limits: Limits,
        hidden: Iterable[str] = (),
        secrets: Iterable[str] = (),
        models: "Mapping[str, ModelClient] | None" = None,
        uninterrupted: bool = False,
    ) -> None:
        self.process = BorrowedProcess(uninterrupted)
        self._isolation = isolation
        self._limits = limits
        self._hidden, self._secrets = frozenset(hidden), frozenset(secrets)
        self._models = {} if models is None else models
        self._sources: dict[str, InlineSource] = {}
        self._launchers: dict[str, Launcher] = {}
        self._sandboxes: SandboxServers | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def seat(self, entrant: Entrant, match: Match, place: int, strikes: int = STRIKES) -> Seat:
        """A seat for one match. Its bot starts at `begin_game`."""
        bot, name, limits = entrant.bot, entrant.name, entrant.limits or self._limits
        seats, seed = len(match.seeds), match.seeds[place]
        start = Start(match.rules, place, seats, match.games, seed, entrant.options, limits)
        seat: GuardedSeat
        if entrant.is_model:
            from referee._seats.model import ModelSeat

            return ModelSeat(self._models[name], match)
        inline = is_imported_inline(entrant, self._isolation)
        if bot.runs == "inside" or (inline and self.process.can_take(bot.has_modules)):
            if name not in self._sources:
                self._sources[name] = inline_source(bot, self.process)
            seat = InlineSeat(self._sources[name], start, strikes)
        else:
            launcher = self._launchers.pop(name, None)
            self._keep(name, launcher or match_launcher(bot, start, self._confinement(entrant)))
            seat = ProcessSeat(self._launchers[name], start, strikes, bot)
        seat.explain = partial(self._explain, entrant)
        return seat

    def started_seat(self, entrant: Entrant, match: Match, place: int) -> Seat:
        """A seat whose bot is running. Raises the `Fault` of one that cannot start."""
        seat = self.seat(entrant, match, place)
        try:
            if isinstance(seat, GuardedSeat):
                seat.start()
        except BaseException:
            seat.close(gently=False)
            raise
        return seat

    def build(self, entrant: Entrant) -> Entrant:
        """The entrant after its build step, which runs in its working copy."""
        bot = entrant.bot
        if not bot.build:
            return entrant
        limits = entrant.limits or self._limits
        limits = replace(limits, memory=max(limits.memory, _BUILD_MEMORY))
        launcher = build_launcher(bot, bot.build, limits.memory, self._confinement(entrant))
        self._keep(entrant.name, launcher)  # so that an interruption finds it
        try:
            child = launcher.spawn(limits)
            ending = child.stop(BUILD_SECONDS)
        finally:
            self.release(entrant.name)
        if ending:
            said = child.stderr.decode(errors="replace")
            fault = Fault(
                Cause.BUILD, f"its build step, given {BUILD_SECONDS} s, {ending.words}", said
            )
            self._explain(entrant, fault)
            raise fault
        return replace(entrant, bot=replace(bot, build=()))

    def take_launchers(self, other: "SeatFactory") -> None:
        """Take over what another factory keeps running, so that no bot is imported again."""
        for name in list(other._launchers):
            self._keep(name, other._launchers.pop(name))

    def release(self, *names: str) -> None:
        """End what is kept running for these entrants between their matches."""
        for name in names:
            self._sources.pop(name, None)
            if launcher := self._launchers.pop(name, None):
                launcher.close()

    def close(self) -> None:
        """End every process."""
        self.release(*self._launchers)
        if self._sandboxes:
            self._sandboxes.close()

    def _keep(self, name: str, launcher: Launcher) -> None:
        """Keep a launcher as the latest used, and close the least lately used if there are many."""
        self._launchers[name] = launcher
        if len(self._launchers) > _LAUNCHERS_KEPT:
            self.release(next(iter(self._launchers)))

    def _confinement(self, entrant: Entrant) -> Confinement:
        if entrant.level(self._isolation) != "sandbox":
            return Confinement(None, self._hidden, self._secrets)
        require_bubblewrap()
        from referee._seats.sandbox.client import SandboxServers

        self._sandboxes = self._sandboxes or SandboxServers()
        return Confinement(self._sandboxes, self._hidden, self._secrets)

    def _explain(self, entrant: Entrant, fault: Fault) -> None:
        sandboxed = entrant.level(self._isolation) == "sandbox"
        explain(entrant, sandboxed, fault)
