"""The JSON-lines protocol: its messages, and how views and answers map to them."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from referee._bots.fault import Cause, Fault
from referee._game.actions import CALZA, LIAR, Answer, Bid, Call
from referee._game.ladder import Rung, ladder
from referee._game.records import (
    NOTE_LENGTH,
    Cup,
    FaultKind,
    Game,
    Move,
    Round,
)
from referee._game.rng import seed_of
from referee._game.view import View
from referee._seats.python_bot import LARGEST_NUMBER
from referee._seats.seat import Start
from referee._text import excerpt

VERSION = 1

_EXPECTED = {
    "start": '{"type":"ready"}',
    "act": '{"id":ID,"type":"bid","quantity":2,"face":3}, or the type "liar" or "calza"',
    "calza_offer": '{"id":ID,"type":"calza"} or {"id":ID,"type":"pass"}',
    "show": '{"id":ID,"type":"show","face":3}',
}


class WireMove(Struct, frozen=True, omit_defaults=True, gc=False):
    type: str
    seat: int
    quantity: int = 0
    face: int = 0
    kind: FaultKind | None = None
    note: str = ""


class WireView(Struct, gc=False):
    game: int
    round: int
    seat: int
    dice: Cup
    counts: tuple[int, ...]
    shown: tuple[Cup, ...]
    points: tuple[int, ...]
    palifico: bool
    ones_wild: bool
    moves: list[WireMove]
    bid: Bid | None
    seed: int
    legal: Raw


class WireRound(Struct):
    dice: tuple[Cup, ...]
    moves: list[WireMove]
    count: int | None
    change: tuple[int, ...]


class WireGame(Struct):
    rounds: list[WireRound]
    ranks: tuple[int, ...]


class Message(Struct, omit_defaults=True, gc=False):
    """Anything that the referee sends after `start`."""

    type: str
    id: int = 0
    view: WireView | None = None
    round: WireRound | None = None
    game: WireGame | None = None


class Reply(Struct, omit_defaults=True, gc=False):
    """Anything that a bot sends. `python_fault` is how our own host reports its bot's fault."""

    type: str
    id: int | None = None
    quantity: int | None = None
    face: int | None = None
    note: str | None = None
    handles: list[str] | None = None
    python_fault: tuple[Cause, str, str, str] | None = None  # with its subject and place


_encode = msgspec.json.Encoder().encode
_decode_reply = msgspec.json.Decoder(Reply).decode


def start_line(start: Start) -> bytes:
    head = {"type": "start", "protocol": VERSION}
    return _encode(head | msgspec.structs.asdict(start)) + b"\n"


def prompt_line(prompt: str, id: int, view: View) -> bytes:
    if prompt == "act":
        legal = _legal_at(ladder(view.rules, sum(view.counts), view.palifico).rung(view.bid))
    else:
        legal = _legal(view.rules.sides, (), view.legal_calls)
    wire = WireView(
        view.game,
        view.round,
        view.seat,
        view.dice,
        view.counts,
        view.shown,
        view.points,
        view.palifico,
        view.ones_wild,
        [*map(_to_wire, view.moves)],
        view.bid,
        seed_of(view.rng),
        legal,
    )
    return _encode(Message(prompt, id, wire)) + b"\n"


def news_line(about: Round | Game) -> bytes:
    """The message that a round or a game is over."""
    if isinstance(about, Round):
        return _encode(Message("round_end", round=_round_to_wire(about))) + b"\n"
    game = WireGame([*map(_round_to_wire, about.rounds)], about.ranks)
    return _encode(Message("game_end", game=game)) + b"\n"


def ready_line(handles: Iterable[str]) -> bytes:
    return _encode(Reply("ready", handles=sorted(handles))) + b"\n"


def reply_line(prompt: str, id: int, answer: Any, note: str) -> bytes:
    if isinstance(answer, Bid):
        reply = Reply("bid", id, answer.quantity, answer.face, note or None)
    elif prompt == "show":
        reply = Reply("show", id, None, answer, note or None)
    else:
        kind = "liar" if answer is LIAR else "calza" if answer else "pass"
        reply = Reply(kind, id, note=note or None)
    return _encode(reply) + b"\n"


def read_ready(line: bytes) -> frozenset[str]:
    """The optional messages that the bot asks for."""
    reply = _read_reply("start", 0, line)
    if reply.type != "ready":
        raise malformed("start", 0, line, "has the wrong type")
    return frozenset(reply.handles or ())


def read_answer(prompt: str, id: int, line: bytes) -> tuple[Answer, str]:
    """The answer in a bot's line, and its note."""
    reply = _read_reply(prompt, id, line)
    if reply.id != id:
        why = (
            "has no id (and round_end takes no reply)"
            if reply.id is None
            else "answers another prompt"
        )
        raise malformed(prompt, id, line, why)
    note = reply.note[:NOTE_LENGTH] if reply.note else ""
    kind, quantity, face = reply.type, reply.quantity, reply.face
    if kind == "bid" and prompt == "act":
        if quantity is None or face is None or abs(quantity) + abs(face) > 2 * LARGEST_NUMBER:
            raise malformed(prompt, id, line, "needs a quantity and a face")
        return Bid(quantity, face), note
    if prompt == "act" and kind in ("liar", "calza"):
        return LIAR if kind == "liar" else CALZA, note
    if prompt == "calza_offer" and kind in ("calza", "pass"):
        return kind == "calza", note
    if prompt == "show" == kind:
        if face is None or abs(face) > LARGEST_NUMBER:
            raise malformed(prompt, id, line, "needs a face")
        return face, note
    raise malformed(prompt, id, line, "has the wrong type")


def malformed(prompt: str, id: int, line: bytes, why: str, cause: Cause = Cause.MALFORMED) -> Fault:
    """The fault for a line that is no answer to `prompt`."""
    sent = excerpt(line[:400].decode(errors="replace"))
    expected = _EXPECTED[prompt].replace("ID", str(id))
    return Fault(cause, f"sent `{sent}`, which {why}; expected one line like {expected}")


def _read_reply(prompt: str, id: int, line: bytes) -> Reply:
    try:
        reply = _decode_reply(line)
    except msgspec.ValidationError as error:
        raise malformed(prompt, id, line, f"is no reply ({excerpt(str(error))})") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        why = "is not JSON (other output belongs on stderr)"
        if line.decode(errors="replace").encode() != line or json.detect_encoding(line) != "utf-8":
            why = "is not plain UTF-8 (write it in that encoding, with no byte order mark)"
        raise malformed(prompt, id, line, why) from None
    if reply.python_fault:
        cause, *texts = reply.python_fault
        message, subject, place = (excerpt(text, 500) for text in texts)
        # Any bot can send this, and none may blame the machine's load.
        cause = cause if cause.kind in ("crash", "malformed") else Cause.CRASH
        raise Fault(cause, message, "", subject, place)
    return reply


@lru_cache(maxsize=4096)
def _legal_at(rung: Rung) -> Raw:
    return _legal(rung.ladder.rules.sides, rung.legal_bids, rung.legal_calls)


def _legal(sides: int, bids: tuple[Bid, ...], calls: tuple[Call, ...]) -> Raw:
    # Under every raise rule the legal quantities of one face are an unbroken run.
    highest = {bid.face: bid.quantity for bid in bids}
    lowest = {bid.face: bid.quantity for bid in reversed(bids)}
    faces = range(1, sides + 1)
    legal = {
        "min_quantity": [lowest.get(face) for face in faces],
        "max_quantity": [highest.get(face) for face in faces],
        "calls": calls,
    }
    return Raw(_encode(legal))


@lru_cache(maxsize=4096)
def _to_wire(move: Move) -> WireMove:
    quantity = move.bid.quantity if move.bid else 0
    return WireMove(move.type, move.seat, quantity, move.face or 0, move.kind, move.note)


def _round_to_wire(round: Round) -> WireRound:
    return WireRound(round.dice, [*map(_to_wire, round.moves)], round.count, round.change)
