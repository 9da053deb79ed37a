"""Which game of its match a logged game is. A line of the log does not say."""

from collections.abc import Hashable

from referee._runs.log import Log
from referee._runs.record import read_record


class GamesInMatch:
    """Numbers the games of each match in one log from 0, when it is given them in order.

    In a run, a match may lie in several stretches of the log, as it does after a resume with more
    games. A lone log may be several runs end to end, so there each stretch is taken for a match.
    """

    def __init__(self, log: Log) -> None:
        self._length = read_record(log.folder).settings.games_per_match if log.folder else None
        self._unfinished: dict[Hashable, int] = {}

    def next(self, block: int, players: tuple[str, ...]) -> int:
        index = self._unfinished.pop((block, players), 0)
        if self._length is None:
            self._unfinished.clear()
        if index + 1 != self._length:
            self._unfinished[block, players] = index + 1
        return index
