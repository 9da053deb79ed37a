"""Which game of its match a logged game is. A line of the log does not say."""

from collections.abc import Hashable
from itertools import takewhile

import msgspec
from msgspec import Struct

from referee._game.records import Game
from referee._ratings.trend import Trends
from referee._runs.log import Log
from referee._runs.record import read_record


class _GameResult(Struct, gc=False):
    block: int
    players: tuple[str, ...]
    ranks: tuple[int, ...]


_decode_result = msgspec.json.Decoder(_GameResult).decode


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


def place_in_match(log: Log, wanted: int) -> int:
    """Which game of its match, from 0, is on this line of the log."""
    in_match, index = GamesInMatch(log), 0
    for number, line in takewhile(lambda item: item[0] <= wanted, log.lines(every=True)):
        result = _result_on(log, number, line)
        index = in_match.next(result.block, result.players)
    return index


def trends_in(log: Log) -> Trends:
    """Every entrant's wins by game of the match. It is quick, since it skips the moves."""
    in_match, trends = GamesInMatch(log), Trends()
    for number, line in log.lines():
        result = _result_on(log, number, line)
        names = [log.names.get(name, name) for name in result.players]
        trends.add(in_match.next(result.block, result.players), names, result.ranks)
    return trends


def _result_on(log: Log, number: int, line: bytes) -> _GameResult | Game:
    try:
        return _decode_result(line)
    except (ValueError, msgspec.DecodeError):
        return log.parse(number, line)  # which says what is wrong
