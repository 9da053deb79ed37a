"""What runs inside a Dask worker: it unpacks the bots, and plays through workers of our own.

Those are separate processes, so isolation, limits and the hash seed are as on one machine.
"""

import os
import pickle
import shutil
import tempfile
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from referee._arena.arena import open_arena
from referee._bots.entrant import Entrant
from referee._bots.scratch import keep_scratch_in
from referee._bots.terms import Terms
from referee._errors import RefereeError
from referee._match.block import Block, Played
from referee._pools.worker import Workers
from referee._seats.inline.choice import kept_apart

_IDLE = 120.0  # seconds after which a run is taken to have lost its referee


class RemoteJob(Struct, frozen=True):
    """A job whose entrants are frozen, as the referee's machine has them."""

    entrants: list[Entrant]
    terms: Terms
    private: tuple[str, ...]


class _WorkerRun:
    """One run's bots on this worker, with a process and a share of the cores for each thread."""

    def __init__(self, remote: RemoteJob, threads: int) -> None:
        self._used = monotonic()
        keep_scratch_in(_folder())
        with ExitStack() as stack:
            home = os.path.realpath(stack.enter_context(tempfile.TemporaryDirectory(dir=_folder())))
            terms, private = remote.terms, (str(_folder()), *remote.private)
            entrants = [_unpacked(e, Path(home, str(n))) for n, e in enumerate(remote.entrants)]
            # Inline bots are tried in processes, to keep them out of Dask's own.
            tried = [
                replace(e, isolation="process") if e.level(terms.isolation) == "none" else e
                for e in entrants
            ]
            arena = stack.enter_context(open_arena(tried, terms, private))
            arena.require_all()
            built = [replace(arena.job.entrants[e.name], isolation=e.isolation) for e in entrants]
            seated = {entrant.name: entrant for entrant in kept_apart(built, terms.isolation)}
            job = replace(arena.job, entrants=seated)
            self._held = stack.pop_all()
        self._workers = Workers(job, threads)

    def play(self, batch: list[Block]) -> list[Played]:
        self._used = monotonic()
        try:
            return self._workers.play(batch)
        finally:
            self._used = monotonic()

    def is_forgotten(self) -> bool:
        return self._workers.are_idle and monotonic() - self._used > _IDLE

    def close(self) -> None:
        self._workers.close()
        self._held.close()


_runs: dict[str, _WorkerRun] = {}
_preparing = threading.Lock()


def call(function: str, arguments: bytes) -> bytes | str:
    """One of the functions below, on pickled arguments. Returns a pickle, or an error's text."""
    functions: dict[str, Any] = {f.__name__: f for f in (lacking, receive, prepare, play, finish)}
    try:
        return pickle.dumps(functions[function](*pickle.loads(arguments)))
    except (RefereeError, OSError) as error:
        return str(error).replace("\n", "\n  ")


def lacking(digests: list[str]) -> list[str]:
    """The contents that this worker has not been sent yet, for this run or an earlier one."""
    return [digest for digest in digests if not (_folder() / digest).exists()]


def receive(contents: dict[str, bytes]) -> None:
    """Keep these files, each under its hash."""
    for digest, content in contents.items():
        with tempfile.NamedTemporaryFile(dir=_folder(), delete=False) as draft:
            draft.write(content)
        os.replace(draft.name, _folder() / digest)


def prepare(run: str, remote: RemoteJob) -> None:
    from distributed import get_worker

    with _preparing:
        if run not in _runs:
            _runs[run] = _WorkerRun(remote, get_worker().state.nthreads)
            threading.Thread(target=_finish_when_forgotten, args=(run,), daemon=True).start()


def play(run: str, batch: list[Block]) -> list[Played] | str:
    """The blocks played, or this worker's address if it has not been prepared for the run."""
    from distributed import get_worker

    prepared = _runs.get(run)
    return prepared.play(batch) if prepared else str(get_worker().address)


def finish(run: str) -> None:
    if prepared := _runs.pop(run, None):
        prepared.close()


def _finish_when_forgotten(run: str) -> None:
    while (prepared := _runs.get(run)) and not prepared.is_forgotten():
        sleep(5)
    finish(run)


@cache
def _folder() -> Path:
    """In the worker's scratch space, which Dask clears when the worker is gone."""
    from distributed import get_worker

    return Path(tempfile.mkdtemp(prefix="referee-", dir=get_worker().local_directory)).resolve()


def _unpacked(entrant: Entrant, stored: Path) -> Entrant:
    """The entrant with its snapshot on this machine, in the folder `stored`."""
    snapshot = entrant.snapshot
    assert snapshot
    stored.mkdir()
    for name, digest in snapshot.files.items():
        (stored / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_folder() / digest, stored / name)
    return replace(entrant, snapshot=replace(snapshot, stored=snapshot.stored and str(stored)))
