"""Playing many blocks at once, and handing them back in schedule order."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from time import monotonic
from typing import Self

from referee._match.block import Block, BlockPlayer, Job, Played
from referee._seats.factory import SeatFactory

_BATCH_SECONDS = 0.1  # long enough to hide a hand-over, short enough to lose little
_HELD_PER_SLOT = 32  # finished batches that may wait behind a slow one
_TICK = 0.2  # seconds; on Windows, Ctrl-C cannot interrupt a longer wait either

Ahead = Callable[[int], object]  # is told how many games are over but not yet handed back


class Pool(ABC):
    """Somewhere to play. It is closed by leaving a `with` block, whatever is still in play."""

    def __init__(self) -> None:
        self.on_progress: Ahead = lambda games: None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def play(self, blocks: Iterable[Block]) -> Iterator[Played]:
        """The blocks played, in the order given. Only a bounded number is read ahead."""

    @abstractmethod
    def close(self) -> None: ...


class InProcessPool(Pool):
    """One block at a time, right here."""

    def __init__(self, job: Job, warm: SeatFactory) -> None:
        super().__init__()
        self._player = BlockPlayer(job, self._game_over, warm)
        self._games = 0
        self._next_tick = 0.0

    def play(self, blocks: Iterable[Block]) -> Iterator[Played]:
        for block in blocks:
            self._games, self._next_tick = 0, monotonic() + _TICK
            yield self._player.play(block)

    def _game_over(self) -> None:
        self._games += 1
        if monotonic() > self._next_tick:
            self.on_progress(self._games)

    def close(self) -> None:
        self._player.close()


class ParallelPool(Pool):
    """Keeps `slots` batches in play, each waited for by a thread."""

    def __init__(self, slots: int, batch_seconds: float = _BATCH_SECONDS) -> None:
        super().__init__()
        self._slots = slots
        self._batch_seconds = batch_seconds
        self._threads = ThreadPoolExecutor(slots)

    @abstractmethod
    def _play_batch(self, batch: list[Block]) -> list[Played]: ...

    @abstractmethod
    def _abandon(self) -> None:
        """Make every `_play_batch` return or raise soon."""

    def _games_in_play(self) -> int:
        """How many games are over in the batches still being played, where that is known."""
        return 0

    def play(self, blocks: Iterable[Block]) -> Iterator[Played]:
        upcoming = iter(blocks)
        batches: deque[Future[list[Played]]] = deque()
        slowest = self._batch_seconds  # of recent blocks, so that slow ones go out singly
        while True:
            busy = [future for future in batches if not future.done()]
            while len(busy) < 2 * self._slots and len(batches) < _HELD_PER_SLOT * self._slots:
                size = max(1, int(self._batch_seconds / slowest))
                if not (batch := list(islice(upcoming, size))):
                    break
                batches.append(self._threads.submit(self._play_batch, batch))
                busy.append(batches[-1])
            if not batches:
                return
            if not batches[0].done():
                if not wait(busy, _TICK, FIRST_COMPLETED).done:
                    done = [f.result() for f in batches if f.done() and not f.exception()]
                    held = sum(played.outcomes.total() for batch in done for played in batch)
                    self.on_progress(held + self._games_in_play())
                continue
            results = batches.popleft().result()
            slowest = max(0.5 * slowest, sum(played.seconds for played in results) / len(results))
            yield from results

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._abandon()
        self._threads.shutdown()
