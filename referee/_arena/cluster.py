"""Workers on a Dask cluster. Nothing is assumed of them but Dask and this version of referee."""

import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from referee._arena.cluster_worker import RemoteJob
from referee._bots.entrant import Entrant
from referee._bots.registry import DISTRIBUTION
from referee._bots.terms import Terms
from referee._errors import RefereeError, missing_extra
from referee._match.block import Block, Played
from referee._pools.pool import ParallelPool
from referee._text import excerpt, printable

try:
    import distributed
except ImportError:
    raise missing_extra("--cluster", "cluster") from None

PATIENCE = 10.0  # seconds to wait for a scheduler, or for it to have a worker
_BATCH_SECONDS = 0.5  # a Dask task costs some milliseconds
_POLL = 0.5
_PARCEL_BYTES = 32 * 2**20
_LOG = logging.getLogger("distributed")
_FETCH = 60.0  # seconds for a finished answer to arrive, in case its worker has just died


# What workers run. It is sent as source, since a pickled function can be read only by the same
# version of Python, and one sent by name only by a scheduler that has referee.
_CALL = partial(
    eval,
    """(
    __import__("referee._arena.cluster_worker", fromlist=["call"]).call(function, arguments)
    if (found := next((
        "version " + each.version
        for each in __import__("importlib.metadata").metadata.distributions(name=distribution)
    ), "no version")) == "version " + wanted
    else f"it has {found} of {distribution}, and this run needs {wanted}"
    )""",
)


class ClusterPool(ParallelPool):
    """Connects, and has every worker start every entrant, before any block is played."""

    def __init__(
        self, address: str, entrants: list[Entrant], terms: Terms, private: tuple[str, ...]
    ) -> None:
        self._address = printable(address)
        self._version = version(DISTRIBUTION)
        self._stopped = threading.Event()
        self._joining = threading.Lock()
        self._run = uuid.uuid4().hex
        self._remote = RemoteJob(entrants, terms, private)
        self._contents = {
            digest: Path(entrant.snapshot.stored, name)
            for entrant in entrants
            if entrant.snapshot
            for name, digest in entrant.snapshot.files.items()
        }
        self._client: Any = None
        self._log_level = _LOG.level
        _LOG.setLevel(logging.CRITICAL)  # we give the message ourselves
        try:
            self._connect(address)
            threads = self._await_workers()
            self._prepare(list(threads))
        except BaseException:
            self._abandon()
            raise
        super().__init__(2 * sum(threads.values()), _BATCH_SECONDS)

    def _connect(self, address: str) -> None:
        try:
            self._client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise RefereeError(
                f"no Dask scheduler answers at {self._address} ({excerpt(str(error), 120)})"
            ) from None

    def _await_workers(self) -> dict[str, int]:
        deadline = monotonic() + PATIENCE
        while not (threads := self._dask(self._client.nthreads)):
            if monotonic() > deadline or self._stopped.is_set():
                raise RefereeError(
                    f"the cluster at {self._address} has had no workers for {PATIENCE:g} s; "
                    f"start one with: dask worker {self._address}"
                )
            sleep(_POLL)
        return dict(threads)

    def _prepare(self, workers: list[str]) -> None:
        """Send these workers the files that they lack, and have them try every entrant."""
        for worker, digests in self._on_each(workers, "lacking", list(self._contents)).items():
            for parcel in self._parcels(digests):
                self._send(worker, parcel)
        self._on_each(workers, "prepare", self._run, self._remote)

    def _on_each(self, workers: list[str], function: str, *arguments: Any) -> dict[str, Any]:
        payload = pickle.dumps(arguments)
        return self._answers({w: self._submit(function, payload, w) for w in workers})

    def _answers(self, futures: Mapping[str, Any]) -> dict[str, Any]:
        """The answer of each worker that is still there."""
        answers = {worker: self._result(future, worker) for worker, future in futures.items()}
        if failed := [f"  {w}: {a}" for w, a in answers.items() if isinstance(a, str)]:
            raise RefereeError("\n".join(["not every worker can play this run:", *failed]))
        return {w: pickle.loads(a) for w, a in answers.items() if isinstance(a, bytes)}

    def _parcels(self, digests: list[str]) -> Iterator[dict[str, bytes]]:
        parcel: dict[str, bytes] = {}
        size = 0
        for digest in digests:
            try:
                parcel[digest] = self._contents[digest].read_bytes()
            except OSError as error:
                raise RefereeError(f"cannot read {error.filename}: {error.strerror}") from None
            size += len(parcel[digest])
            if size > _PARCEL_BYTES or digest == digests[-1]:
                yield parcel
                parcel, size = {}, 0

    def _send(self, worker: str, parcel: dict[str, bytes]) -> None:
        """Files go as data that is placed on the worker, and so stay out of the task graph."""
        try:
            data = pickle.dumps((parcel,))
            placed = self._client.scatter(data, workers=[worker], hash=False, timeout=PATIENCE)
            self._answers({worker: self._submit("receive", placed, worker)})
        except Exception as error:  # Dask's failures come in many classes
            if worker in self._await_workers():
                raise error if isinstance(error, RefereeError) else self._failure(error) from None

    def _play_batch(self, batch: list[Block]) -> list[Played]:
        payload, worker = pickle.dumps((self._run, batch)), None
        while True:
            answer = self._result(self._submit("play", payload, worker), worker)
            if isinstance(answer, str):
                raise RefereeError(f"a worker cannot play this run: {answer}")
            outcome = pickle.loads(answer) if answer else None
            if isinstance(outcome, list):
                return outcome
            if worker := outcome:  # it joined late
                with self._joining:
                    self._prepare([worker])

    def _submit(self, function: str, arguments: Any, worker: str | None = None) -> Any:
        # Tasks write nothing that matters, so Dask may run one again when its worker dies.
        key, names = f"referee-{function}-{uuid.uuid4().hex}", self._names(function, arguments)
        return self._dask(self._client.submit, _CALL, names, key=key, workers=worker)

    def _names(self, function: str, arguments: Any) -> dict[str, Any]:
        """The variables of `_CALL`."""
        needed = {"distribution": DISTRIBUTION, "wanted": self._version}
        return needed | {"function": function, "arguments": arguments}

    def _result(self, future: Any, worker: str | None = None) -> bytes | str | None:
        """The task's answer; None if it was for one worker, and that worker has gone."""
        while not self._stopped.is_set():
            with suppress(TimeoutError):
                # Poll the task's state, not its result: a fetch that times out cancels the one
                # that Dask shares among all our threads.
                self._dask(future.exception, _POLL)
                answer: bytes | str = self._dask(future.result, _FETCH)
                return answer
            if worker not in self._await_workers() and worker:
                return None
        raise RefereeError("the run has been stopped")

    def _dask(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except TimeoutError:
            raise
        except Exception as error:  # Dask's failures come in many classes
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> RefereeError:
        said = excerpt(f"{type(error).__name__}: {error}", 300)
        return RefereeError(f"the cluster at {self._address} failed: {said}")

    def _abandon(self) -> None:
        self._stopped.set()
        with suppress(Exception):  # a worker that misses this ends the run's processes when idle
            goodbye = self._names("finish", pickle.dumps((self._run,)))
            self._client.run(_CALL, goodbye, on_error="ignore", callback_timeout=5)
        with suppress(Exception):
            self._client.close(timeout=2)
        _LOG.setLevel(self._log_level)
