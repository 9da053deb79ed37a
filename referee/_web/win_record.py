"""A person's wins and losses in the browser, which the server keeps between sittings."""

from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct

from referee._errors import RefereeError
from referee._output import json_text, write_state
from referee._text import excerpt, printable

RECORDS = "play-records.json"


class WinsAndLosses(Struct, frozen=True):
    won: int = 0
    lost: int = 0


class WinRecord:
    """One name's entry in a file that holds everyone's. Any thread may use it."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name, self._lock = path.absolute(), name, Lock()
        self.now = self._read().get(name, WinsAndLosses())

    def add(self, won: int, lost: int) -> None:
        with self._lock:
            everyone = self._read()  # another server may have written it since
            before = everyone.get(self._name, WinsAndLosses())
            self._write(everyone, WinsAndLosses(before.won + won, before.lost + lost))

    def reset(self) -> None:
        with self._lock:
            self._write(self._read(), WinsAndLosses())

    def _write(self, everyone: dict[str, WinsAndLosses], own: WinsAndLosses) -> None:
        write_state(self._path, json_text(everyone | {self._name: own}))
        self.now = own

    def _read(self) -> dict[str, WinsAndLosses]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, WinsAndLosses])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise RefereeError(
                f"{printable(str(self._path))}: cannot read the wins and losses: "
                f"{excerpt(str(error), 200)}; mend the file, or delete it to start again"
            ) from None
