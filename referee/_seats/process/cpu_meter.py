"""Telling a bot's processor time on its turn from what it uses while others think."""

from time import monotonic
from typing import TYPE_CHECKING

from referee._seats.process.child import Child

if TYPE_CHECKING:
    from psutil import Process

READ_EVERY = 0.1  # seconds
# Finding a bot's processes means listing all of the machine's, which a quick match is spared.
_FIRST_READING = 0.5
_LOOK_FOR_PROCESSES_EVERY = 1.0
_CLOCK_TICK = 0.02  # systems count processor time in steps nearly this large


class CpuMeter:
    """Whatever a bot used between two readings, beyond the time it was waited for, is off its turn.

    A reading costs more than a quick move, so the next is not `due` for a while.
    """

    def __init__(self, child: Child) -> None:
        self.due = monotonic() + _FIRST_READING
        self.off_turn = 0.0
        self._child = child
        self._cpu = self._waited = self._look_again = 0.0
        self._processes: list[Process] = []

    def before_turn(self) -> None:
        self._count(self._read())

    def after_long_turn(self) -> float:
        """Returns the processor time since the last reading. All of it counts as on the turn."""
        cpu, before = self._read(), self._cpu
        self._cpu, self._waited = cpu, self._child.waited
        return cpu - before

    def finish(self) -> tuple[float, float]:
        """The seconds on and off its turn, once the child is stopped."""
        self._count(max(self._cpu, self._child.cpu))
        return self._cpu - self.off_turn, self.off_turn

    def wants_a_core(self) -> bool:
        from referee._seats.process import process_tree

        return process_tree.wants_a_core(self._processes)

    def _count(self, cpu: float) -> None:
        unasked = (cpu - self._cpu) - (self._child.waited - self._waited)
        if unasked > _CLOCK_TICK:
            self.off_turn += unasked
        self._cpu, self._waited = cpu, self._child.waited

    def _read(self) -> float:
        from referee._seats.process import process_tree  # psutil, which a quick run never needs

        now = monotonic()
        if now > self._look_again:
            self._processes = self._child.processes()
            self._look_again = now + _LOOK_FOR_PROCESSES_EVERY
        self.due = now + READ_EVERY
        return max(self._cpu, process_tree.cpu_seconds(self._processes))
