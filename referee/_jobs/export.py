"""A log as flat tables. Yes and no are 1 and 0, and a cell that does not apply is None."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from referee._errors import RefereeError, suggest
from referee._game.records import Cup, Game, faults_of
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._game.scoreboard import opening_scoreboard
from referee._game.story import is_true
from referee._llm.transcripts import reasoning
from referee._runs.log import Log
from referee._runs.shell import command_line
from referee._text import excerpt

_UNUSED = Rng()

Said = dict[tuple[int, int], str]  # a model's words, by the index of the round and of the move


class MoveRow(NamedTuple):
    """`quantity`, `face`, `chance` and `bid_true` describe the bid that was made or called."""

    game: int
    round: int
    turn: int
    entrant: str
    seat: int
    hand: str
    shown: str
    dice_in_play: int
    move: str
    quantity: int | None
    face: int | None
    chance: float | None
    bid_true: int | None
    fault: str | None
    round_count: int | None
    round_change: int
    round_lost: int
    note: str
    reasoning: str


class GameRow(NamedTuple):
    game: int
    block: int
    deal: str | None
    entrant: str
    seat: int
    seats: int
    rank: int
    won: int
    rounds: int
    faults: int


def move_rows(number: int, game: Game, said: Said) -> Iterator[MoveRow]:
    """A row for each move. Raises `Disagreement` where the log breaks the rules."""
    before, turn = opening_scoreboard(game.rules, len(game.players)), 0
    for state, move in positions(game):
        if state.prompt is None:
            before, turn = state.scoreboard, 0
        elif move is not None:
            logged, seat = game.rounds[state.round], move.seat
            if len(logged.change) != len(game.players):
                continue  # the replay refuses this round once it reaches the end
            if not turn:
                notes, losses, dice = dict(logged.notes), before.losses(logged), before.dice
            bid = state.rung.bid if move.type in ("liar", "calza") else move.bid
            yield MoveRow(
                game=number,
                round=state.round + 1,
                turn=turn + 1,
                entrant=game.players[seat],
                seat=seat,
                hand=_dice(state.cups[seat]),
                shown=_dice(state.shown[seat]),
                dice_in_play=dice,
                move=move.type,
                quantity=bid.quantity if bid else None,
                face=bid.face if bid else move.face,
                chance=round(state.view(seat, _UNUSED).chance(bid), 6) if bid else None,
                bid_true=int(is_true(state, bid)) if bid else None,
                fault=move.kind,
                round_count=logged.count,
                round_change=logged.change[seat],
                round_lost=int(losses[seat] > 0),
                note=notes.get(turn, ""),
                reasoning=said.get((state.round, turn), ""),
            )
            turn += 1


def game_rows(number: int, game: Game, said: Said) -> Iterator[GameRow]:
    """A row for each seat."""
    faulted = [fault.seat for fault in faults_of(game)]
    for seat, (name, rank) in enumerate(zip(game.players, game.ranks, strict=True)):
        yield GameRow(
            game=number,
            block=game.block,
            deal=game.deal,
            entrant=name,
            seat=seat,
            seats=len(game.players),
            rank=rank,
            won=int(rank == 1),
            rounds=len(game.rounds),
            faults=faulted.count(seat),
        )


class FlatTable(NamedTuple):
    columns: tuple[str, ...]
    rows: Callable[[int, Game, Said], Iterable[tuple[object, ...]]]

    def rows_by_game(self, log: Log) -> Iterator[list[tuple[object, ...]]]:
        """The rows of one game at a time, so that memory stays flat."""
        folders = (run.folder for run in log.runs or [log])
        with_models = {run for run in folders if run and (run / "transcripts").is_dir()}
        for number, game in log.games():
            run = log.source(number)[0].folder
            with log.blaming(number):
                said = reasoning(run, log.as_logged(game)) if run in with_models else {}
                rows = list(self.rows(number, game, said))
            yield rows


TABLES = {
    "moves": FlatTable(MoveRow._fields, move_rows),
    "games": FlatTable(GameRow._fields, game_rows),
}


def export(run: str | os.PathLike[str], table: str = "moves") -> list[Any]:
    """Return the rows that `referee export` prints, as named tuples with their text unescaped.

    `run` is a run folder, a league's folder or a log file. `table` is "moves", for a row for each
    move, or "games", for a row for each seat of each game. Raises `RefereeError` for any other
    table, or if the run cannot be read or has no games.
    """
    if table == "steps":
        command = command_line("export", os.fspath(run), "--table", "steps", "--out", "steps.npz")
        raise RefereeError(f"steps are arrays, not rows; save them with: {command}")
    if table not in TABLES:
        raise RefereeError(
            f'there is no table "{excerpt(str(table))}"{suggest(str(table), TABLES)}'
        )
    log = Log(run)
    if not (rows := [row for rows in TABLES[table].rows_by_game(log) for row in rows]):
        raise log.no_games()
    return rows


@lru_cache(maxsize=4096)
def _dice(cup: Cup) -> str:
    # In brackets, or a reader that guesses types takes one die for a number and three for a date.
    return str(list(cup))
