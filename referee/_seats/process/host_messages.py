"""What our own Python host is sent after `start`. It answers by the published protocol.

These are the engine's own values, with no names and no lists of legal bids, so they are quick to
write and read. Every answer has the id 0, so a move is always the same line and is converted once.
"""

from collections.abc import Iterable
from functools import lru_cache

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from referee._game.actions import LIAR, Answer, Bid
from referee._game.records import AnyMove, Cup, Game, Round
from referee._game.rng import seed_of
from referee._game.rules import Rules
from referee._game.talk import SaidMove, with_plain_moves, with_said_moves
from referee._game.view import View
from referee._seats.process import protocol
from referee._seats.seat import Start


class Prompt(Struct, array_like=True, tag=0, gc=False):
    prompt: str
    game: int
    round: int
    dice: Cup
    counts: tuple[int, ...]
    shown: tuple[Cup, ...]
    points: tuple[int, ...]
    palifico: bool
    moves: tuple[AnyMove | SaidMove, ...]
    bid: Bid | None
    seed: int


class RoundEnd(Struct, array_like=True, tag=1):
    plain: Round

    @property
    def round(self) -> Round:
        return with_said_moves(self.plain)


class GameEnd(Struct, array_like=True, tag=2):
    plain: Game

    @property
    def game(self) -> Game:
        return replace(self.plain, rounds=tuple(map(with_said_moves, self.plain.rounds)))


class _RawStart(Start, frozen=True):
    rules: Raw  # type: ignore[assignment]


_decode_start = msgspec.json.Decoder(_RawStart).decode
# Once for all of a launcher's matches, since checking rules takes longer than many moves.
_decode_rules = lru_cache(maxsize=1)(msgspec.json.Decoder(Rules).decode)
_encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Prompt | RoundEnd | GameEnd).decode
# Typed, since True is equal to 1.
reply_line = lru_cache(maxsize=4096, typed=True)(protocol.reply_line)
# The answers for the moves that views offer, by `id`: they need no checking and no hash.
move_lines: dict[int, bytes] = {}
_read_short_answer = lru_cache(maxsize=4096)(protocol.read_answer)


def prepare_move_lines(bids: Iterable[Bid]) -> None:
    """Fill `move_lines`. The bids must be a ladder's, which are never freed and so keep an id."""
    for move in (*bids, LIAR):
        move_lines[id(move)] = protocol.reply_line("act", 0, move, "")


def read_start(line: bytes) -> Start:
    m = _decode_start(line)
    rules = _decode_rules(bytes(m.rules))
    return Start(rules, m.seat, m.seats, m.games, m.seed, m.options, m.limits)


def read_answer(prompt: str, id: int, line: bytes) -> tuple[Answer, str]:
    return (_read_short_answer if len(line) < 64 else protocol.read_answer)(prompt, id, line)


def prompt_line(prompt: str, view: View) -> bytes:
    message = Prompt(
        prompt,
        view.game,
        view.round,
        view.dice,
        view.counts,
        view.shown,
        view.points,
        view.palifico,
        view.moves,  # type: ignore[arg-type]
        view.bid,
        seed_of(view.rng),
    )
    return _encode(message) + b"\n"


def news_line(about: Round | Game) -> bytes:
    if isinstance(about, Round):
        return _encode(RoundEnd(with_plain_moves(about))) + b"\n"
    rounds = tuple(map(with_plain_moves, about.rounds))
    return _encode(GameEnd(replace(about, rounds=rounds))) + b"\n"
