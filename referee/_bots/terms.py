"""The terms on which bots play."""

import secrets
import warnings
from collections.abc import Iterable

from msgspec import Struct

from referee._bots.entrant import Entrant, Isolation, Limits
from referee._game.rules import Rules


class Terms(Struct, frozen=True):
    """All that a bot's author must know of a contest. An entrant's own limits and isolation win."""

    rules: Rules = Rules()
    seats: int = 2
    isolation: Isolation = "process"
    limits: Limits = Limits()
    install_requirements: bool = False

    def sandboxes(self, entrants: Iterable[Entrant]) -> bool:
        """Whether there is a bot that is not trusted."""
        return "sandbox" in (self.isolation, *(entrant.isolation for entrant in entrants))

    def seed(self, given: int | None, entrants: Iterable[Entrant]) -> int:
        """The seed given, or a new one that is short to type unless a bot must not guess it."""
        if given is None:
            return secrets.randbits(128 if self.sandboxes(entrants) else 32)
        self.warn_if_guessable(given, entrants)
        return given

    def warn_if_guessable(self, seed: int, entrants: Iterable[Entrant]) -> None:
        if self.sandboxes(entrants) and seed < 2**64:
            warnings.warn(
                f"a bot can guess the seed {seed} from its own dice, and then knows its "
                "rivals'; for a run that counts, leave the seed out",
                stacklevel=1,
            )
