"""Workers on this machine."""

from referee._match.block import Block, Job, Played
from referee._pools.pool import InProcessPool, ParallelPool, Pool
from referee._pools.worker import Workers
from referee._seats.cores import usable_cores
from referee._seats.factory import SeatFactory
from referee._seats.inline.choice import is_imported_inline


class LocalPool(ParallelPool):
    def __init__(self, job: Job, workers: int) -> None:
        super().__init__(workers)
        self._workers = Workers(job, workers)

    def _play_batch(self, batch: list[Block]) -> list[Played]:
        return self._workers.play(batch)

    def _games_in_play(self) -> int:
        return self._workers.games

    def _abandon(self) -> None:
        self._workers.close()


def local_pool(job: Job, workers: int | None, warm: SeatFactory, blocks: int | None) -> Pool:
    """By default a worker for each core, but none where a debugger may want to stop in a bot.

    Where a language model plays, `workers` is the number of matches in play at once. `warm` is a
    factory with launchers to use up or end, and `blocks` is how many will be played, if known.
    """
    inline = any(is_imported_inline(entrant, job.isolation) for entrant in job.entrants.values())
    cores = 1 if inline else usable_cores()
    if not job.models and (workers or min(cores, blocks or cores)) == 1:
        return InProcessPool(job, warm)
    warm.release(*job.entrants)
    if not job.models:
        return LocalPool(job, workers or min(cores, blocks or cores))
    from referee._pools.threads import MATCHES_AT_ONCE, ThreadPool

    return ThreadPool(job, workers or MATCHES_AT_ONCE, cores)
