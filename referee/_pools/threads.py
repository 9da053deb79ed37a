"""Playing with language models: many matches at once, since each mostly waits for the network."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle

from referee._llm.endpoint import Paused
from referee._llm.spending import calls_per_game, usage_of, usage_text
from referee._match.block import Block, BlockPlayer, Job, Played, whole_block
from referee._pools.pool import Pool
from referee._seats.cores import hold_to, shares

MATCHES_AT_ONCE = 32
_HELD = 2  # times as many matches may be started and not yet handed back, behind a slow one
_TICK = 0.2  # seconds
_GRACE = 3.0  # seconds for which Ctrl-C waits for calls that have been paid for


class ThreadPool(Pool):
    """Plays up to `matches` at once, each in a thread of the referee's own process.

    Each keeps to one of `cores` shares of the machine, on which one match computes at a time.
    """

    def __init__(self, job: Job, matches: int, cores: int) -> None:
        super().__init__()
        self._job = job
        self._matches = matches
        self._models = job.models
        self._shares = cycle([(share, threading.Lock()) for share in shares(cores)])
        self._own = threading.local()  # `turn` is the lock of this thread's share
        self._running: list[Future[Played]] = []
        self._players: set[BlockPlayer] = set()
        self._warm: list[BlockPlayer] = []  # idle, for the blocks in which no model sits
        self._lock = threading.Lock()
        self._games = 0  # over, and not yet handed back
        self._stopped = False
        for model in self._models.values():
            model.waiting = self._off_core

    def play(self, blocks: Iterable[Block]) -> Iterator[Played]:
        started: deque[list[Future[Played]]] = deque()  # the parts of each block, in order
        upcoming = (
            (block, part, n == 0) for block in blocks for n, part in enumerate(self._parts(block))
        )
        waiting = next(upcoming, None)
        while started or waiting:
            self._running = [future for future in self._running if not future.done()]
            failed = any(f.done() and f.exception() for parts in started for f in parts)
            while waiting and len(self._running) < self._matches:
                block, part, first = waiting
                if first and started and (failed or len(started) >= self._blocks_ahead(block)):
                    break
                if first:
                    started.append([])
                self._running.append(self._start(part))
                started[-1].append(self._running[-1])
                waiting = next(upcoming, None)
            all_started = len(started) > 1 or not waiting or waiting[2]
            if all_started and all(future.done() for future in started[0]):
                yield self._whole(started.popleft())
            else:
                wait(self._running, _TICK, FIRST_COMPLETED)
                self.on_progress(self._games)

    def close(self) -> None:
        self._stop()
        wait(self._running, _GRACE)
        for model in self._models.values():
            model.close()
        for player in list(self._players):
            player.close()

    def _parts(self, block: Block) -> list[Callable[[], Played]]:
        if self._models.keys().isdisjoint(block.seating):
            return [partial(self._play_block, block)]
        return [partial(self._play_match, block, n) for n in range(len(block.seating))]

    def _blocks_ahead(self, block: Block) -> int:
        """How many may be unfinished. A small budget should finish a few, and not start many."""
        seats = len(block.seating)
        limit = max(1, _HELD * self._matches // seats)
        for name in self._models.keys() & block.seating:
            if budget := self._models[name].options.budget:
                calls = seats * block.games * calls_per_game(self._job.rules, seats)
                limit = min(limit, max(1, int(budget / calls / 2)))
        return limit

    def _start(self, part: Callable[[], Played]) -> Future[Played]:
        future: Future[Played] = Future()
        share, turn = next(self._shares)

        def run() -> None:
            hold_to(share)
            self._own.turn = turn
            try:
                with turn:
                    self._check_stopped()
                    future.set_result(part())
            except BaseException as error:
                future.set_exception(error)

        # Not an executor's threads, which would hold up the exit until a stalled call ended.
        threading.Thread(target=run, daemon=True).start()
        return future

    def _play_match(self, block: Block, rotation: int) -> Played:
        # Closed each time: a launcher for every entrant in every thread would be too many.
        with closing(player := self._new_player()):
            played = player.play_match(block, rotation)
        self._players.discard(player)
        return played

    def _play_block(self, block: Block) -> Played:
        with self._lock:
            player = self._warm.pop() if self._warm else self._new_player()
        played = player.play(block)
        self._warm.append(player)
        return played

    def _new_player(self) -> BlockPlayer:
        self._players.add(player := BlockPlayer(self._job, self._game_over))
        return player

    def _whole(self, parts: list[Future[Played]]) -> Played:
        if error := next(filter(None, (future.exception() for future in parts)), None):
            self._stop()
            # Calls under way are paid for, so they get the time of one try to arrive and be kept.
            patience = max(model.options.timeout for model in self._models.values())
            for _ in range(int(patience / _TICK) + 1):
                if not wait(self._running, _TICK).not_done:
                    break
            error.add_note(usage_text(usage_of(self._models)))
            raise error
        played = whole_block([future.result() for future in parts])
        with self._lock:
            self._games -= played.outcomes.total()
        return played

    def _stop(self) -> None:
        self._stopped = True
        for model in self._models.values():
            model.stop("the run has been stopped")

    def _check_stopped(self) -> None:
        if self._stopped:
            raise Paused("the run has been stopped")

    def _game_over(self) -> None:
        self._check_stopped()
        with self._lock:
            self._games += 1

    @contextmanager
    def _off_core(self) -> Iterator[None]:
        self._own.turn.release()
        try:
            yield
        finally:
            self._own.turn.acquire()
