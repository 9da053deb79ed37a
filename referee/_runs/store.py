"""The one writer of a run's log. It commits whole blocks, in order, and only ever appends."""

import errno
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Self

from referee._errors import RefereeError
from referee._game.records import Game
from referee._output import LEDGER, Output, cannot_write
from referee._ratings.tally import Tally
from referee._runs.entrant_files import copy_path
from referee._runs.log import LOG, MAX_LINE, RECORD, Log
from referee._text import printable

RESULTS = ("ratings.json", "ratings.csv", "report.html")
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


def default_folder(name: str, resume: bool) -> Path:
    """`runs/NAME`, then `runs/NAME-2` and so on: the first that is free, or the last to resume."""
    folders = (Path("runs", name if n == 1 else f"{name}-{n}") for n in count(1))
    last = None
    while (folder := next(folders)).exists():
        last = folder
    return last if resume and last else folder


def refuse_if_used(folder: Path) -> None:
    """An existing run is never overwritten."""
    log = folder / LOG
    if os.path.exists(folder / RECORD) or (os.path.isfile(log) and log.stat().st_size):
        raise RefereeError(
            f"{printable(str(folder))} already holds a run; "
            "carry it on with --resume, or choose another --out"
        )
    for name in (*RESULTS, "diagnostics", "league.json"):
        if os.path.lexists(folder / name):
            raise RefereeError(
                f"{printable(str(folder))} already holds {name}, which is no part of a run "
                "there; move it, or choose another --out"
            )


def refuse_foreign_copies(folder: Path, entrants: Iterable[str]) -> None:
    """Refuse a folder that referee has never used, if an entrant's copy would replace a file."""
    if not any(os.path.exists(folder / name) for name in (RECORD, LEDGER)):
        for path in filter(os.path.lexists, (copy_path(folder, name) for name in entrants)):
            raise RefereeError(
                f"{printable(str(path))} is in the way of a run; move it, or choose another --out"
            )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, keep any other referee out of it, and begin its ledger of output."""
    from filelock import FileLock, SoftFileLock, Timeout  # slow to import; only a writer needs it

    remedy = ""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder.absolute() / ".lock", blocking=False))
            except (OSError, NotImplementedError) as error:
                if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                    raise
                # Some shares have no locks. There, a file's being present is the lock.
                remedy = "; if none is, delete .in-use from that folder"
                stack.enter_context(SoftFileLock(folder.absolute() / ".in-use", blocking=False))
        except Timeout:
            where = printable(str(folder))
            raise RefereeError(f"another referee is writing to {where}{remedy}") from None
        except OSError as error:
            raise cannot_write(folder, error) from None
        Output(folder).begin()
        yield


class Store:
    """Holds the folder's lock from entry to exit."""

    def __init__(self, folder: Path) -> None:
        self._shown = folder
        self._path = folder.absolute() / LOG
        self._size = 0

    def __enter__(self) -> Self:
        if (packed := Log(self._shown).path).suffix == ".gz":
            raise RefereeError(f"{printable(str(packed))} is gzipped; gunzip it to play on")
        with ExitStack() as stack:
            stack.enter_context(locked(self._shown))
            try:
                self._file = stack.enter_context(self._path.open("ab", buffering=0))
            except OSError as error:
                raise cannot_write(self._shown, error) from None
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def recover(self) -> Tally:
        """Count the whole blocks, and cut off what an interruption left after them."""
        tally = Tally()
        tally.add_games(self._committed(Log(self._shown)))
        self._file.truncate(self._size)
        return tally

    def append(self, lines: bytes) -> None:
        if len(lines) > MAX_LINE and max(map(len, lines.split(b"\n"))) >= MAX_LINE:
            raise RefereeError("a game is too long for one line of the log; lower rules.max_rounds")
        try:
            unwritten = memoryview(lines)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except BaseException as error:
            with suppress(OSError):
                self._file.truncate(self._size)
            if isinstance(error, OSError):
                raise cannot_write(self._shown / LOG, error) from None
            raise
        self._size += len(lines)

    def _committed(self, log: Log) -> Iterator[Game]:
        """A block is whole once each rotation has played as often as the others."""
        block: list[Game] = []
        rotations: Counter[tuple[str, ...]] = Counter()
        size = 0
        for expected, (number, line) in enumerate(log.lines(), 1):
            if not line.endswith(b"\n"):
                return
            game = log.parse(number, line)
            if (
                number != expected
                or line.endswith(b"\r\n")
                or (block and game.block != block[0].block)
            ):
                raise log.error(expected, "the log has been edited here, so it cannot be resumed")
            size += len(line)
            block.append(game)
            rotations[game.players] += 1
            if len(rotations) == len(game.players) and len(set(rotations.values())) == 1:
                yield from block
                self._size, block = size, []
                rotations.clear()
