"""What the log leaves out because it differs between runs: messages, stderr and timings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from referee._bots.fault import Cause
from referee._match.block import FaultReport, Played
from referee._match.seeds import derive
from referee._migrate.faults import current_fault
from referee._output import cannot_write, json_text, write_state
from referee._runs.log import Log
from referee._seats.seat import Thinking
from referee._text import printable_lines

T = TypeVar("T")

FAULTS_KEPT = 200  # of each kind for each entrant; the log has them all
_DETAILS_KEPT = 20
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # Windows takes no file by these names


class Diagnostics:
    """The `diagnostics` folder of a run. Whatever is missing or damaged reads as empty."""

    def __init__(self, run: Path | None) -> None:
        self._folder = run.absolute() / "diagnostics" if run else None
        lines = self._read("faults.jsonl").splitlines()
        self.faults = [fault for line in lines if (fault := _stored_fault(line))]
        self.thinking = _decoded(self._read("timings.json"), dict[str, Thinking]) or {}
        self._kept = Counter((fault.entrant, fault.kind) for fault in self.faults)
        self._stderr: dict[str, str] = {}

    def path(self, *parts: str) -> Path:
        assert self._folder
        return self._folder.joinpath(*parts)

    def forget_after(self, games: int) -> None:
        """Drop the faults of games that never reached the log."""
        self.faults = [fault for fault in self.faults if fault.game <= games]
        self._kept = Counter((fault.entrant, fault.kind) for fault in self.faults)
        lines = msgspec.json.Encoder().encode_lines(self.faults)
        write_state(self.path("faults.jsonl"), lines)

    def add(self, played: Played, games_before: int, stderr_limit: int) -> None:
        """Take in a block. Its faults are written at once, ahead of the block itself."""
        for name, thinking in played.thinking.items():
            self.thinking.setdefault(name, Thinking()).merge(thinking)
        for name, said in played.stderr.items():
            self._stderr[name] = (self._stderr.get(name, "") + said)[-stderr_limit:]
        new = []
        for fault in played.faults:
            self._kept[fault.entrant, fault.kind] += 1
            if (kept := self._kept[fault.entrant, fault.kind]) <= FAULTS_KEPT:
                detail = fault.detail if kept <= _DETAILS_KEPT else ""
                new.append(replace(fault, game=games_before + fault.game, detail=detail))
        if new:
            self.faults += new
            try:
                with self.path("faults.jsonl").open("ab") as file:
                    file.write(msgspec.json.Encoder().encode_lines(new))
            except OSError as error:
                raise cannot_write(self.path("faults.jsonl"), error) from None

    def save(self) -> None:
        write_state(self.path("timings.json"), json_text(self.thinking))
        for name, said in self._stderr.items():
            write_state(self.path("stderr", file_name(name)), printable_lines(said) + "\n")

    def messages(self, game: int) -> Mapping[int, FaultReport]:
        """What is known of a game's faults, by round from 1."""
        return {fault.round: fault for fault in self.faults if fault.game == game}

    def overloads(self) -> int:
        """How many timeouts may be the machine's doing."""
        return sum(fault.cause is Cause.OVERLOADED for fault in self.faults)

    def hit_a_limit(self) -> bool:
        return any(fault.cause.is_limit for fault in self.faults)

    def _read(self, name: str) -> bytes:
        with suppress(OSError):
            return self.path(name).read_bytes() if self._folder else b""
        return b""


def diagnostics_of(log: Log) -> Diagnostics:
    """Those beside a log: a tournament's, or those of a person's games, which have no record."""
    return Diagnostics(log.path.parent if log.owns_folder else None)


def with_line(fault: FaultReport) -> str:
    """A fault's private text, with the line of the bot's own code that raised, if one did."""
    return f"{fault.message} ({fault.place})" if fault.place else fault.message


def file_name(entrant: str) -> str:
    """A file name for an entrant that is safe, and its own even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,40}", entrant) and not _DEVICES.fullmatch(entrant):
        return f"{entrant}.txt"
    unaccented = unicodedata.normalize("NFKD", entrant).encode("ascii", "ignore").decode()
    readable = re.sub(r"\W+", "_", unaccented)[:40].strip("_") or "entrant"
    readable += "_" * bool(_DEVICES.fullmatch(readable.lower()))
    return f"{readable}.{derive(entrant).hex()[:8]}.txt"


def _stored_fault(line: bytes) -> FaultReport | None:
    with suppress(ValueError, LookupError, TypeError, AttributeError, msgspec.DecodeError):
        return msgspec.convert(current_fault(msgspec.json.decode(line)), FaultReport)
    return None


def _decoded(data: bytes, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(data, type=kind)
    except (ValueError, msgspec.DecodeError):
        return None
