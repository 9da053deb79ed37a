"""Table talk: moves that carry their notes, as the seats hear them under `talk`.

The log has plain moves under all rules, and keeps the notes beside them in `Round.notes`. So a
plain move cannot have a `note` field: it is logged as an array, and msgspec writes every field of
an array, even one that has its default.
"""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import astuple, replace

from referee._game.records import (
    AnyMove,
    BidMove,
    CalzaMove,
    LiarMove,
    Move,
    Notes,
    Round,
    ShowMove,
)


class SaidBid(BidMove, frozen=True, tag="said bid"):
    note: str


class SaidLiar(LiarMove, frozen=True, tag="said liar"):
    note: str


class SaidCalza(CalzaMove, frozen=True, tag="said calza"):
    note: str


class SaidShow(ShowMove, frozen=True, tag="said show"):
    note: str


SaidMove = SaidBid | SaidLiar | SaidCalza | SaidShow

_SAID: dict[type, Any] = {
    BidMove: SaidBid,
    LiarMove: SaidLiar,
    CalzaMove: SaidCalza,
    ShowMove: SaidShow,
}
_PLAIN: dict[type, Any] = {spoken: plain for plain, spoken in _SAID.items()}


def said(move: AnyMove, note: str) -> AnyMove:
    """The move with its note. A fault's note is the referee's, may name dice, and is not heard."""
    kind = _SAID.get(type(move))
    return kind(*astuple(move), note) if kind and note else move


def notes_of(moves: Iterable[Move]) -> Notes:
    """What was said with these moves, as `Round.notes` holds it."""
    return tuple([(place, move.note) for place, move in enumerate(moves) if move.note])


def with_said_moves(round: Round) -> Round:
    """The round with each of its notes in its move as well."""
    if not (notes := dict(round.notes)):
        return round
    moves = [said(move, notes.get(place, "")) for place, move in enumerate(round.moves)]
    return replace(round, moves=tuple(moves))


def with_plain_moves(round: Round) -> Round:
    """The round with its notes in `notes` alone."""
    if not round.notes:
        return round
    moves = [_PLAIN[type(m)](*astuple(m)[:-1]) if m.note else m for m in round.moves]
    return replace(round, moves=tuple(moves))
