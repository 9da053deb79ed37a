"""A log as the steps of an environment, in a NumPy archive."""

import shutil
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from msgspec.structs import replace
from numpy.lib.format import write_array_header_1_0
from numpy.typing import NDArray

from referee._encoding import Layout, layout, reward
from referee._errors import RefereeError, suggest
from referee._game.actions import Call
from referee._game.records import Game, Move
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._output import Output
from referee._progress import report
from referee._runs.log import Log
from referee._text import excerpt

_UNUSED = Rng()


def write_steps(log: Log, out: Path, entrant: str | None) -> int:
    """Write every step, or one entrant's, and say how many. Memory stays flat."""
    with Output(out.parent).writing(out.name) as file, ExitStack() as stack:
        # An array's header holds its length, so its rows wait in a file until that is known.
        spools = [
            stack.enter_context(TemporaryFile(buffering=2**18, dir=out.parent)) for _ in range(6)
        ]
        steps = _Steps(spools, entrant)
        for number, game in log.games():
            steps.add(log, number, game)
            report(number)
        steps.require_some(log)
        steps.write(file)
    return steps.count


class _Steps:
    def __init__(self, spools: Sequence[IO[bytes]], entrant: str | None) -> None:
        self.count = 0
        self._spools, self._entrant = spools, entrant
        self._names: dict[str, int] = {}
        self._first: tuple[int, Layout] | None = None

    def add(self, log: Log, number: int, game: Game) -> None:
        ids = [self._names.setdefault(name, len(self._names)) for name in game.players]
        wanted = [self._entrant in (None, name) for name in game.players]
        if not any(wanted):
            return
        if self._first and game.rules == self._first[1].rules:
            game = replace(game, rules=self._first[1].rules)  # its hash is known
        at = layout(game.rules, len(ids))
        line, first = self._first = self._first or (number, at)
        if (at.size, at.seats, at.rules.sides) != (first.size, first.seats, first.rules.sides):
            raise log.error(
                number,
                f"this game's rules or seats give arrays of other sizes than those of line {line}; "
                "export each kind of table from a log of its own",
            )
        with log.blaming(number):
            steps = _steps_of(game, at, wanted)
        if not steps:
            return
        seen, moves, seats = zip(*steps, strict=True)
        rewards = np.array([reward(game.ranks, seat) for seat in range(at.seats)], np.float32)
        columns: tuple[Any, ...] = (
            b"".join([each["observation"].tobytes() for each in seen]),
            b"".join([each["action_mask"].tobytes() for each in seen]),
            np.array([_action(at, move) for move in moves], np.int64),
            np.array(ids, np.int64).take(seats),
            np.full(len(steps), number, np.int64),
            rewards.take(seats),
        )
        for spool, column in zip(self._spools, columns, strict=True):
            spool.write(column)
        self.count += len(steps)

    def require_some(self, log: Log) -> None:
        if not self._names:
            raise log.no_games()
        if self._entrant is not None and self._entrant not in self._names:
            near = suggest(self._entrant, sorted(self._names))
            raise RefereeError(f'"{excerpt(self._entrant)}" played in none of these games{near}')

    def write(self, file: IO[bytes]) -> None:
        assert self._first
        at, names = self._first[1], np.array(list(self._names))
        arrays: dict[str, tuple[Any, ...]] = {
            "observation": (np.float32, at.size),
            "action_mask": (np.int8, at.actions),
            "action": (np.int64,),
            "entrant": (names.dtype,),
            "game": (np.int64,),
            "reward": (np.float32,),
        }
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for (name, (kind, *width)), spool in zip(arrays.items(), self._spools, strict=True):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    shape = self.count, *width
                    header = {"descr": np.dtype(kind).str, "fortran_order": False, "shape": shape}
                    write_array_header_1_0(member, header)
                    spool.seek(0)
                    if name == "entrant":
                        while ids := spool.read(2**16):
                            member.write(names[np.frombuffer(ids, np.int64)].tobytes())
                    else:
                        shutil.copyfileobj(spool, member)


def _steps_of(
    game: Game, at: Layout, wanted: list[bool]
) -> list[tuple[dict[str, NDArray[Any]], Move | None, int]]:
    """What the seat saw, its move, and the seat. A fault is no action, so it has no step."""
    return [
        (at.observe(state.view(state.seat, _UNUSED)), move, state.seat)
        for state, move in positions(game)
        if state.prompt and wanted[state.seat] and not (move and move.kind)
    ]


@lru_cache(maxsize=4096)
def _action(at: Layout, move: Move | None) -> int:
    return at.decline if move is None else at.action(move.bid or move.face or Call(move.type))
