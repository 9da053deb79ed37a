"""How far a job has got. Jobs report it here, and stay silent unless someone listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, int | None, str], object]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(done: int, expected: int | None = None, note: str = "") -> None:
    if listener := _listener.get():
        listener(done, expected, note)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
