"""One function, called on many items in other processes. See `worker` for why they are our own."""

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from referee._errors import RefereeError
from referee._text import excerpt

T = TypeVar("T")
R = TypeVar("R")

# Items for one process: enough to hide its start, and soon over if the referee is killed.
_BATCH = 10


def map_in_processes(function: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    """As `map`, for a function that can be imported and values that can be pickled."""
    if min(workers, len(items)) <= 1:
        yield from map(function, items)
        return
    size = max(1, min(_BATCH, len(items) // workers))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with ThreadPoolExecutor(workers) as threads:
        for results in threads.map(partial(_in_process, function), batches):
            yield from results


def _in_process(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
    done = subprocess.run(command, input=pickle.dumps((function, batch)), capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RefereeError(f"a worker died: {excerpt(said, 200) or f'status {done.returncode}'}")
    if isinstance(results := pickle.loads(done.stdout), RefereeError):
        raise results
    return list(results)


def main() -> None:
    gc.disable()  # the process ends with its batch, so looking for cycles only costs time
    function, batch = pickle.load(sys.stdin.buffer)
    try:
        pickle.dump([*map(function, batch)], sys.stdout.buffer)
    except RefereeError as error:
        pickle.dump(RefereeError(str(error)), sys.stdout.buffer)
