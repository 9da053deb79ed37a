"""Every call to a model, kept in the run folder as it is answered: one file for each game."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._game.records import Game
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._game.rules import Rules
from referee._game.view import View
from referee._llm.completion import Completion
from referee._llm.endpoint import Messages, Paused
from referee._llm.options import playing_options
from referee._migrate.transcripts import current_exchange
from referee._text import excerpt, printable

FOLDER = "transcripts"
REQUESTS = "requests.jsonl"
START_UP = "start-up"  # in place of a game's name, for the calls that give no move

_Line = TypeVar("_Line")


class GameId(Struct, frozen=True):
    """The keys that pick out one line of the run's log."""

    deal: str
    players: tuple[str, ...]


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One call. `round`, `move` and `attempt` count from 1.

    `problem` is why the reply was not taken, and `fault` is what that comes to in the last attempt.
    """

    entrant: str
    base_url: str
    time: str = ""
    seconds: float = 0.0
    game: GameId | None = None
    round: int = 0
    move: int = 0
    position: str = ""
    attempt: int
    messages: Messages
    reply: Completion
    cost: float | None = None
    problem: str = ""
    fault: Literal["illegal", "malformed"] | None = None


class _RequestTotal(Struct):
    entrant: str
    requests: int


class Usage(Struct):
    """`asked_again` counts calls that followed a bad answer. `cost` is of the `priced` calls."""

    calls: int = 0
    asked_again: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None
    priced: int = 0
    served: list[str] = []  # the endpoint's own names for the model
    fingerprints: list[str] = []

    def add(self, exchange: Exchange) -> None:
        reply = exchange.reply
        self.calls += 1
        self.asked_again += exchange.attempt > 1
        self.tokens_in += reply.tokens_in
        self.tokens_out += reply.tokens_out
        if exchange.cost is not None:
            self.cost = round((self.cost or 0) + exchange.cost, 12)  # the same in any order
            self.priced += 1
        self.served = sorted({*self.served, reply.model} - {""})
        self.fingerprints = sorted({*self.fingerprints, reply.fingerprint} - {""})

    def merge(self, other: "Usage") -> None:
        """Add what the same model spent in another run."""
        for count in ("calls", "asked_again", "tokens_in", "tokens_out", "priced"):
            setattr(self, count, getattr(self, count) + getattr(other, count))
        if other.cost is not None:
            self.cost = round((self.cost or 0) + other.cost, 12)
        self.served = sorted({*self.served, *other.served})
        self.fingerprints = sorted({*self.fingerprints, *other.fingerprints})

    @property
    def cost_text(self) -> str:
        if self.cost is None:
            return ""
        share = f" for {self.priced:,} of the calls" * (self.priced < self.calls)
        return money(self.cost) + share

    @property
    def change(self) -> str:
        """How what was served changed part-way. Empty if it did not."""
        for what, names in (("model", self.served), ("fingerprint", self.fingerprints)):
            if len(names) > 1:
                return f"the served {what} changed part-way: {excerpt(', '.join(names), 200)}"
        return ""


def money(amount: float) -> str:
    """In whatever currency the prices are."""
    places = next((n for n in range(2, 8) if amount >= 10 ** (1 - n)), 2)
    return f"{amount:,.{places}f}"


def game_name(deal: str, players: Sequence[str]) -> str:
    """A name for one game of a run. The players are part of it, since a deal is played often."""
    return _digest(deal, players)


def folder_for(
    command: str, entrants: Sequence[Entrant], rules: Rules, seats: int, seed: int
) -> Path | None:
    """Where a command without a run folder keeps its answers, if a model plays.

    The name follows from who plays on what terms, so only a repeat shares its answers and budget.
    """
    models = {e.name: playing_options(e) for e in entrants if e.is_model}
    names = [entrant.name for entrant in entrants]
    terms = msgspec.json.encode(models, order="sorted"), names, rules, seats, str(seed)
    return Path("runs", f"{command}-{_digest(*terms)}") if models else None


def position_name(view: View) -> str:
    """Tells apart the questions of one game, even if a rival plays differently after a resume."""
    return _digest(
        view.seat, view.round, view.dice, view.counts, view.points, view.moves, view.legal_calls
    )


def keep(run: Path, game: str, exchange: Exchange) -> None:
    """Add a call to a game's transcript. Raises `Paused` if it cannot be written."""
    _append(run / FOLDER / f"{game}.jsonl", exchange)


def kept(run: Path, game: str) -> Iterator[Exchange]:
    """A game's exchanges, oldest first."""
    return _read(run / FOLDER / f"{game}.jsonl", Exchange, current_exchange)


def keep_request_count(run: Path, entrant: str, requests: int) -> None:
    """Record how many requests an entrant has sent in this run, answered or not."""
    _append(run / REQUESTS, _RequestTotal(entrant, requests))


def requests_sent(run: Path | None, entrant: str) -> int:
    """The latest count that was recorded for this entrant."""
    totals = _read(run / REQUESTS, _RequestTotal) if run else ()
    return {total.entrant: total.requests for total in totals}.get(entrant, 0)


def _append(path: Path, line: Struct) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
            unfinished = file.read(1) not in (b"", b"\n")  # after a kill in mid-line
            file.seek(0, os.SEEK_END)
            file.write(b"\n" * unfinished + msgspec.json.encode(line) + b"\n")
    except OSError as error:
        raise Paused(f"cannot write {printable(str(path))}: {error.strerror}") from None


def _read(
    path: Path, kind: type[_Line], migrate: Callable[[Any], Any] = lambda saved: saved
) -> Iterator[_Line]:
    """Each line of a file that may not exist. A damaged line is passed over."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError, msgspec.DecodeError):
                yield msgspec.convert(migrate(msgspec.json.decode(line)), kind)


def read_usage(*runs: Path | None) -> dict[str, Usage]:
    """What each model has spent in these run folders, on unfinished blocks too."""
    usage: defaultdict[str, Usage] = defaultdict(Usage)
    for run in filter(None, runs):
        for path in (run / FOLDER).glob("*.jsonl"):
            for exchange in kept(run, path.stem):
                usage[exchange.entrant].add(exchange)
    return dict(sorted(usage.items()))


def reasoning(run: Path | None, game: Game) -> dict[tuple[int, int], str]:
    """All that a model said on its way to each move, by the index of the round and of the move."""
    return {(r, m): text for r, m, _, moved, text in _said(run, game) if moved}


def declined_offers(run: Path | None, game: Game) -> list[tuple[int, int, int, str]]:
    """Each calza that a model passed up: the round's index, the moves made, its seat and words."""
    return [(r, m, seat, text) for r, m, seat, moved, text in _said(run, game) if not moved]


def _said(run: Path | None, game: Game) -> Iterator[tuple[int, int, int, bool, str]]:
    said: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for exchange in kept(run, game_name(game.deal, game.players)) if run and game.deal else ():
        refusal = exchange.problem and f"[Not taken: {exchange.problem}]"
        parts = exchange.reply.reasoning.strip(), exchange.reply.text.strip(), refusal
        said[exchange.position][exchange.attempt] = "\n\n".join(filter(None, parts))
    for state, move in positions(game) if said else ():
        if state.prompt and (attempts := said.get(position_name(state.view(state.seat, Rng())))):
            text = "\n\n".join(attempts.values())
            yield state.round, len(state.moves), state.seat, move is not None, text


def _digest(*values: object) -> str:
    return blake2b(msgspec.json.encode(values), digest_size=10).hexdigest()
