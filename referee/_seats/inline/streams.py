"""An inline bot's stdout and stderr. Both lead to our stderr, since stdout is for results."""

import io
import os
from contextlib import suppress
from typing import Any, TextIO


def stream_to(target: TextIO) -> TextIO:
    """A stream that a bot may re-encode, wrap or close without harm to `target`."""
    return io.TextIOWrapper(_Forward(target), "utf-8", "backslashreplace", "", write_through=True)


def finish(stream: TextIO) -> None:
    """Flush what a bot left as its stream. If it reopened our descriptor, take that back."""
    with suppress(Exception):  # it can be any object
        stream.flush()
        is_ours = isinstance(getattr(stream, "buffer", None), _Forward)
        if not is_ours and (descriptor := stream.fileno()) in (1, 2):
            spare = os.dup(descriptor)
            with suppress(Exception):
                stream.close()
            os.dup2(spare, descriptor)
            os.close(spare)


class _Forward(io.RawIOBase):
    name = "<stderr>"

    def __init__(self, target: TextIO) -> None:
        self._target = target

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        self._target.write(bytes(data).decode(errors="replace"))
        self._target.flush()
        return len(data)

    def close(self) -> None:
        """Every wrapper calls this as it is dropped, though another may still be in use."""
