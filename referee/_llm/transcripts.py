"""Every call to a model, kept in the run folder as it is answered: one file for each game."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._game.records import Game
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._game.rules import Rules
from referee._game.view import View
from referee._llm.endpoint import Completion, Messages, Paused
from referee._llm.options import playing_options
from referee._text import printable

FOLDER = "transcripts"
START_UP = "start-up"  # in place of a game's name, for the call that tries the key and the model


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One call. `round` and `attempt` count from 1. `problem` is why the reply was not taken."""

    entrant: str
    base_url: str
    round: int = 0
    position: str = ""
    attempt: int
    messages: Messages
    reply: Completion
    problem: str = ""


class Usage(Struct):
    """What one entrant has spent. `asked_again` counts the calls that followed a bad answer."""

    calls: int = 0
    asked_again: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    def add(self, exchange: Exchange) -> None:
        self.calls += 1
        self.asked_again += exchange.attempt > 1
        self.tokens_in += exchange.reply.tokens_in
        self.tokens_out += exchange.reply.tokens_out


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
    path = run / FOLDER / f"{game}.jsonl"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
            torn = file.read(1) not in (b"", b"\n")  # by a kill in mid-line
            file.seek(0, os.SEEK_END)
            file.write(b"\n" * torn + msgspec.json.encode(exchange) + b"\n")
    except OSError as error:
        raise Paused(f"cannot write {printable(str(path))}: {error.strerror}") from None


def kept(run: Path, game: str) -> Iterator[Exchange]:
    """A game's exchanges, oldest first. A damaged line is passed over."""
    with suppress(FileNotFoundError), (run / FOLDER / f"{game}.jsonl").open("rb") as file:
        for line in file:
            with suppress(ValueError, msgspec.DecodeError):
                yield msgspec.json.decode(line, type=Exchange)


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
