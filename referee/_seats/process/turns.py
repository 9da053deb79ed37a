"""How the bots of one match take turns on its cores.

Waking a process on another core costs more than a quick move, and so does stopping a sandboxed bot
for each rival's turn. So a match is in one of two modes:

- Ordinarily, its bots have all of its cores, and a sandboxed bot is stopped when it has answered.
- After a run of quick moves, the referee and the bots move to one core, and nobody is stopped.
  The first slow move ends that, within milliseconds.
"""

from collections.abc import Sequence

from referee._bots.limits import Limits
from referee._seats import cores
from referee._seats.process.child import SHORTEST_STEP, Child, Late

_QUICK_RUN = 20  # moves
# For each of these that a slow move took, one more quick move is needed.
_SECONDS_A_MOVE = 50e-6


class Turns:
    """Asks the bots of one match for their moves. `children` are those that are running.

    `limits` are those of the bots that have a process. With none, the match is never quick.
    `unwatched` says that some seat has no process, so that its slow moves would go unseen.
    """

    def __init__(self, limits: Sequence[Limits] = (), unwatched: bool = True) -> None:
        self.children: list[Child] = []
        self._unwatched = unwatched
        self._patience = min(SHORTEST_STEP, min((each.move for each in limits), default=0) / 100)
        self._quick_move = self._patience / 5
        self._quick = False
        self._moves_needed = _QUICK_RUN
        self._all_cores: cores.Cores = frozenset()  # to go back to, while the match is on one

    def exchange(self, child: Child, line: bytes, seconds: float) -> bytes:
        """As `Child.exchange`, with no other sandboxed bot running for long meanwhile."""
        before = child.waited
        if not self._quick:
            return self._ordinary_exchange(child, line, seconds)
        try:
            reply = child.exchange(line, self._patience)
        except Late:
            # A rival may have had the core for some of that time, so it is not all counted.
            taken, child.waited = child.waited - before, before + self._patience
            self._slow_move(taken)
            return self._ordinary_exchange(child, b"", seconds - self._patience)
        if self._unwatched:
            child.pause()
        if (taken := child.waited - before) > self._quick_move:
            self._slow_move(taken)
        return reply

    def slow_down(self) -> None:
        """Go back to the ordinary mode, as is needed before a bot starts or ends."""
        if not self._quick:
            return
        self._quick, self._moves_needed = False, _QUICK_RUN
        for child in self.children:
            child.pause()
        if self._all_cores:
            self._hold_to(self._all_cores)
            self._all_cores = frozenset()

    def _ordinary_exchange(self, child: Child, line: bytes, seconds: float) -> bytes:
        before, seconds, child.owed = child.waited, seconds - child.owed, 0.0
        reply = child.exchange(line, seconds)
        child.pause()
        if child.waited - before >= self._quick_move:
            self._moves_needed = max(self._moves_needed, _QUICK_RUN)
        elif self._moves_needed:
            self._moves_needed -= 1
        elif not any(each.owed for each in self.children):
            self._speed_up()
        return reply

    def _speed_up(self) -> None:
        self._quick = True
        if len(allowed := cores.allowed()) > 1:
            self._all_cores = allowed
            # The system put us on this core, and so spreads several referees over the machine.
            self._hold_to(cores.current())

    def _slow_move(self, seconds: float) -> None:
        self.slow_down()
        self._moves_needed += int(seconds / _SECONDS_A_MOVE)
        if seconds > 2 * SHORTEST_STEP:  # something kept even the referee from the core
            for child in self.children:
                child.owed += child.unasked_time(seconds)

    def _hold_to(self, chosen: cores.Cores) -> None:
        cores.hold_to(chosen)
        for child in self.children:
            if pid := child.pid:
                cores.hold_tree_to(chosen, pid)
