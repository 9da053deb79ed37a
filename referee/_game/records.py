"""What happened in a game. These values are the log's lines, field for field."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from referee._game.actions import Bid
from referee._game.hashing import stable_hash
from referee._game.rules import Rules

FORMAT = 1
NOTE_LENGTH = 200

Cup = tuple[int, ...]
Notes = tuple[tuple[int, str], ...]  # (index into moves, text)
FaultKind = Literal["illegal", "malformed", "timeout", "crash"]


class Move(Struct, frozen=True, array_like=True, forbid_unknown_fields=True, gc=False):
    """One thing that a seat did. `type` is "bid", "liar", "calza", "show" or "fault"."""

    type: ClassVar[str]
    seat: int

    def __hash__(self) -> int:
        return hash((self.seat, self.face or 0, len(self.type)))

    @property
    def bid(self) -> Bid | None:
        """The bid, if this move is one."""
        return None

    @property
    def face(self) -> int | None:
        """The face that was bid or shown."""
        return None

    @property
    def cup(self) -> Cup | None:
        """The cup as rerolled after a show. Empty in what a bot is handed."""
        return None

    @property
    def kind(self) -> FaultKind | None:
        """The kind of a fault."""
        return None

    @property
    def note(self) -> str:
        """What the seat said with this move, under `talk`. A log has it in `Round.notes`."""
        return ""


class BidMove(Move, frozen=True, tag="bid"):
    type = "bid"
    quantity: int
    face: int

    @property
    def bid(self) -> Bid:
        return Bid(self.quantity, self.face)

    def __hash__(self) -> int:
        return hash((self.seat, self.quantity, self.face))


class LiarMove(Move, frozen=True, tag="liar"):
    type = "liar"


class CalzaMove(Move, frozen=True, tag="calza"):
    type = "calza"


class ShowMove(Move, frozen=True, tag="show"):
    type = "show"
    face: int
    cup: Cup


class FaultMove(Move, frozen=True, tag="fault"):
    type = "fault"
    kind: FaultKind


AnyMove = BidMove | LiarMove | CalzaMove | ShowMove | FaultMove


class Round(Struct, frozen=True, omit_defaults=True, gc=False):
    """A finished round: each seat's `dice`, the `moves`, and the result.

    `count` is how many dice met the bid, or None if a fault made the round void. `change` is the
    change in each seat's dice, or in its penalty points under `points`.
    """

    dice: tuple[Cup, ...]
    moves: tuple[AnyMove, ...]
    count: int | None
    change: tuple[int, ...]
    notes: Notes = ()

    __hash__ = stable_hash


class Game(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One whole game. `players` and `ranks` are in seat order."""

    format: int
    block: Annotated[int, Meta(ge=0, lt=2**31)]
    deal: str | None = None
    players: tuple[str, ...]
    rules: Rules
    rounds: tuple[Round, ...]
    ranks: tuple[int, ...]

    __hash__ = stable_hash


def faults_of(game: Game) -> list[FaultMove]:
    """The game's faults, in order. A fault always ends its round."""
    return [move for r in game.rounds for move in r.moves[-1:] if isinstance(move, FaultMove)]
