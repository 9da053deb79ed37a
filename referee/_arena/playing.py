"""Blocks in play: on which pool, how far they have got, and who has faulted."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from referee._match.block import Block, Played
from referee._pools.pool import Pool
from referee._progress import report
from referee._seats.seat import CUT_SHORT
from referee._text import counted, printable


class Playing:
    """`games` counts those handed back, from `done`. `note` is shown beside the count."""

    def __init__(self, pool: Pool, expected: int | None, done: int) -> None:
        self.games = self._shown = done
        self.note = ""
        self._pool, self._expected = pool, expected
        self._faults: Counter[str] = Counter()
        self._first_fault: dict[str, str] = {}
        self._cut_short: set[str] = set()
        pool.on_progress = self._report

    def play(self, blocks: Iterable[Block]) -> Iterator[Played]:
        for played in self._pool.play(blocks):
            for fault in played.faults:
                self._faults[fault.entrant] += 1
                self._first_fault.setdefault(fault.entrant, f"{fault.kind}: {fault.message}")
            for name, thinking in played.thinking.items():
                if thinking.cut_short and name not in self._cut_short:
                    self._cut_short.add(name)
                    warnings.warn(f"{printable(name)} {CUT_SHORT}", stacklevel=1)
            self.games += played.outcomes.total()
            self._report(0)
            yield played

    def warn_of_faults(self, but: Collection[str] = ()) -> None:
        """Warn of each bot that faulted, `but` those whose faults the job reports itself."""
        for name, times in self._faults.items():
            if name in but:
                continue
            said = f"{name} had {counted(times, 'fault')}; the first was {self._first_fault[name]}"
            warnings.warn(printable(said), stacklevel=1)

    def _report(self, ahead: int) -> None:
        self._shown = max(self._shown, self.games + ahead)
        report(self._shown, self._expected and max(self._expected, self._shown), self.note)
