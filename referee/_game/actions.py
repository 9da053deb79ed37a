"""What a player can say on their turn."""

from enum import Enum

from msgspec import Struct

from referee._errors import RefereeError
from referee._game.hashing import stable_hash


class Bid(Struct, frozen=True, gc=False):
    """At least `quantity` dice on the table show `face`. Which bid is higher is up to the rules."""

    quantity: int
    face: int

    def __str__(self) -> str:
        return f"{self.quantity}×{self.face}"

    def __hash__(self) -> int:
        return hash((self.quantity, self.face))  # as `stable_hash` would, but quicker


class Call(Enum):
    """A challenge to the standing bid: `LIAR` says it is too high, `CALZA` that it is exact."""

    LIAR = "liar"
    CALZA = "calza"

    def __repr__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.value

    def __hash__(self) -> int:
        return stable_hash(self._value_)  # Enum's own differs from process to process


LIAR = Call.LIAR
CALZA = Call.CALZA

Action = Bid | Call
Answer = Action | bool | int  # to any prompt: a move, a yes or no to calza, or a face to show


class IllegalMove(RefereeError):
    """A well-formed move that the rules do not allow here."""
