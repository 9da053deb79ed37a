"""The terms on which bots play."""

import secrets
import warnings
from collections.abc import Iterable

from msgspec import Struct

from referee._bots.entrant import Entrant, Isolation
from referee._bots.limits import Limits
from referee._errors import RefereeError
from referee._game.rules import Rules

_LEAST_SAFE_SEED = 2**64


class Terms(Struct, frozen=True):
    """All that a bot's author must know of a contest. An entrant's own limits and isolation win.

    `isolation` is None unless the user gave one. See `Entrant.level`.
    """

    rules: Rules = Rules()
    seats: int = 2
    isolation: Isolation | None = None
    limits: Limits = Limits()
    install_requirements: bool = False

    def sandboxed(self, entrants: Iterable[Entrant]) -> list[Entrant]:
        """Those of these entrants that play in a sandbox."""
        outside = (entrant for entrant in entrants if not entrant.bot.is_ours)
        return [entrant for entrant in outside if entrant.level(self.isolation) == "sandbox"]

    def seed(self, given: int | None, entrants: Iterable[Entrant]) -> int:
        """The seed given, or a new one that is short to type unless a bot must not guess it."""
        if given is None:
            return secrets.randbits(128 if self.sandboxed(entrants) else 32)
        self.refuse_guessable(given, entrants)
        return given

    def refuse_guessable(self, seed: int, entrants: Iterable[Entrant], remedy: str = "") -> None:
        """Raise if a sandboxed submission could work out this seed, and so its rivals' dice."""
        submissions = [entrant for entrant in self.sandboxed(entrants) if entrant.bot.submitted]
        if seed < _LEAST_SAFE_SEED and submissions:
            usual = f"Remove the seed, or use a long one, such as {secrets.randbits(128)}"
            if not (self.isolation or any(entrant.isolation for entrant in submissions)):
                usual += ". If you trust every bot, keep the seed and give --isolation process"
            raise RefereeError(f"{_guessable(seed, 'a submission')}. {remedy or usual}")

    def warn_if_guessable(self, seed: int, entrants: Iterable[Entrant]) -> None:
        """For the user's own bots in a sandbox, which may be a rehearsal and need a short seed."""
        if seed < _LEAST_SAFE_SEED and self.sandboxed(entrants):
            warnings.warn(
                f"{_guessable(seed, 'a bot')}; for a run that counts, leave the seed out",
                stacklevel=1,
            )


def _guessable(seed: int, who: str) -> str:
    return f"{who} can guess the seed {seed} from its own dice, and then knows its rivals' dice"
