"""Reading a log, one game at a time."""

import gzip
import io
import os
import re
import zlib
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._errors import RefereeError
from referee._game.records import FORMAT, AnyMove, Game, Round, faults_of
from referee._game.replay import Disagreement
from referee._game.rules import SEATS, Rules
from referee._runs.league import LEAGUE, LeagueView, view_league
from referee._text import counted, excerpt, printable, size_text

LOG = "games.jsonl"
RECORD = "run.json"
MAX_LINE = 64 * 2**20

_MOVES = {move.type: move for move in get_args(AnyMove)}
_GZIP = b"\x1f\x8b"
_decode = msgspec.json.Decoder(Game).decode


class _Seated(Struct):
    players: tuple[str, ...]


_decode_players = msgspec.json.Decoder(_Seated).decode


class Log:
    """A run folder's log, or a log file, gzipped or not. `folder` is None for a lone log.

    A league's folder reads as the games that its standings rest on, under its members' names. A
    game's number is its line in the logs of all the league's `runs`, end to end. If `entrant`
    names one version, as `mine@2` does, every game is read, under the names of the versions.

    `names` renames the players of each game that is read.
    """

    def __init__(self, run: str | os.PathLike[str], entrant: str | None = None) -> None:
        self.given = Path(run)
        self.path = self.given / LOG if os.path.isdir(run) else self.given
        if self.path != self.given and not os.path.exists(self.path):
            packed = self.given / f"{LOG}.gz"
            self.path = packed if os.path.exists(packed) else self.path
        in_run = self.owns_folder and os.path.isfile(self.path.with_name(RECORD))
        self.folder = self.path.parent if in_run else None
        self.runs = _runs_of(self.given) if os.path.isfile(self.given / LEAGUE) else []
        self._before: list[int] = []  # the lines ahead of each of `runs`, as far as they were read
        self.names: dict[str, str] = {}
        self._counts: Callable[[Sequence[str]], bool] | None = None
        self.league: LeagueView | None = None
        if self.runs:
            league = view_league(self.given)
            if not re.search(r"@[0-9]+$", entrant or "") or entrant in league.names.values():
                self._follow(league)

    def _follow(self, league: LeagueView) -> None:
        self.league, self.names = league, league.names
        for run in self.runs:
            run.names = league.names
            run._counts = league.counts if run.given.name in league.runs else lambda _: False

    @property
    def parts(self) -> list["Log"]:
        """The log files that hold its games: its own, or some of a league's."""
        runs = [run for run in self.runs if not self.league or run.given.name in self.league.runs]
        return runs if self.runs else [self]

    def as_logged(self, game: Game) -> Game:
        """The game under the names that the file has, by which a model's answers are kept."""
        logged = {name: label for label, name in self.names.items()}
        return replace(game, players=tuple(logged.get(name, name) for name in game.players))

    @property
    def owns_folder(self) -> bool:
        """Whether it has the name of a folder's one log, so that what lies beside it is its own."""
        return self.path.name in (LOG, f"{LOG}.gz")

    def beside(self, name: str) -> Path:
        """A file next to the log, named for it unless the folder is that log's own."""
        stem = Path(self.path.name.removesuffix(".gz")).stem
        return self.path.with_name(name if self.owns_folder else f"{stem}-{name}")

    def source(self, number: int) -> tuple["Log", int]:
        """The one log that holds a line which has been read, and the line's number there."""
        if not self._before:
            return self, number
        run = bisect_left(self._before, number, 1) - 1
        return self.runs[run], number - self._before[run]

    def refuse_league(self, job: str) -> None:
        if self.runs:
            league, last = printable(str(self.given)), printable(str(self.runs[-1].given))
            raise RefereeError(f"{league} is a league, and {job} is for one run, such as {last}")

    @contextmanager
    def opened(self) -> Iterator[io.BufferedIOBase]:
        """The log's bytes, unpacked if need be."""
        with io.BufferedReader(io.FileIO(self.path), 2**16) as raw:
            yield gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == _GZIP else raw

    def lines(self, every: bool = False) -> Iterator[tuple[int, bytes]]:
        """The lines that are not blank, from 1. `every` adds those that a league does not count."""
        if self.runs:
            return self._league_lines(every)
        return (item for item in self._file_lines() if every or self._is_counted(item[1]))

    def _league_lines(self, every: bool) -> Iterator[tuple[int, bytes]]:
        last = 0
        for place, run in enumerate(self.runs):
            before = last
            self._before[place : place + 1] = [before]
            for number, line in run._file_lines():
                last = before + number
                if every or run._is_counted(line):
                    yield last, line

    def _is_counted(self, line: bytes) -> bool:
        if not self._counts:
            return True
        try:
            return self._counts(_decode_players(line).players)
        except (ValueError, msgspec.DecodeError, RecursionError):
            return True  # `parse` will say what is wrong with it

    def _file_lines(self) -> Iterator[tuple[int, bytes]]:
        number = 0
        try:
            with self.opened() as file:
                for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), b""), 1):
                    if len(line) > MAX_LINE:
                        raise self.error(number, f"longer than the limit of {size_text(MAX_LINE)}")
                    if not line.isspace():
                        yield number, line
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise self.error(number + 1, "the gzip file is damaged or cut short") from None
        except OSError as error:
            where = printable(str(self.path))
            league = os.path.isfile(self.given / LEAGUE)
            why = "this league has played no games" if league else ""
            meant = Path("runs", self.given.name)
            if self.given.name and os.path.isdir(meant) and not os.path.exists(self.given):
                why = f"{error.strerror}; did you mean {printable(str(meant))}?"
            raise RefereeError(f"{where}: cannot read the log: {why or error.strerror}") from None

    def games(self) -> Iterator[tuple[int, Game]]:
        """Each game with its line number."""
        return ((number, self.parse(number, line)) for number, line in self.lines())

    def game(self, wanted: int) -> Game:
        number = 0
        for number, line in self.lines(every=True):
            if number == wanted:
                return self.parse(number, line)
            if number > wanted:
                raise self.error(wanted, "this line is blank")
        where = printable(str(self.given if self.runs else self.path))
        raise RefereeError(f"{where}: no game {wanted}; the log has {counted(number, 'game')}")

    def parse(self, number: int, line: bytes) -> Game:
        """The game on a line. Its shape is checked here, and its moves only by a replay."""
        try:
            game = _decode(line.removeprefix(BOM_UTF8))
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise self.error(number, _unreadable(line.removeprefix(BOM_UTF8), error)) from None
        if game.format != FORMAT:
            raise self.error(number, _unknown_format(game.format))
        if problem := _bad_result(game.players, game.ranks):
            raise self.error(number, problem)
        if any(not 0 <= fault.seat < len(game.players) for fault in faults_of(game)):
            raise self.error(number, "a fault is charged to a seat that is not at the table")
        if self.names:
            return replace(game, players=tuple([self.names.get(n, n) for n in game.players]))
        return game

    @contextmanager
    def blaming(self, number: int) -> Iterator[None]:
        """Put the file and line on a disagreement found while replaying this game."""
        try:
            yield
        except Disagreement as error:
            raise self.error(number, str(error)) from None

    def no_games(self) -> RefereeError:
        if self.runs:
            return RefereeError(f"{printable(str(self.given))}: this league has no rated games yet")
        return RefereeError(f"{printable(str(self.path))}: the log holds no games")

    def error(self, number: int, message: str) -> RefereeError:
        log, line = self.source(number)
        return RefereeError(f"{printable(str(log.path))}:{line}: {message}")


def _runs_of(league: Path) -> list[Log]:
    logs = (Log(record.parent) for record in sorted(league.glob(f"runs/*/{RECORD}")))
    return [log for log in logs if os.path.exists(log.path)]


@lru_cache(maxsize=4096)
def _bad_result(players: tuple[str, ...], ranks: tuple[int, ...]) -> str:
    if len(players) not in SEATS or len(set(players)) != len(players):
        return f"a game needs {SEATS[0]} to {SEATS[-1]} players, each with a name of its own"
    if len(ranks) != len(players) or any(r != 1 + sum(o < r for o in ranks) for r in ranks):
        return f"{excerpt(str(list(ranks)))} is no finishing order of {len(players)} players"
    return ""


def _unknown_format(format: object) -> str:
    return f"format {excerpt(repr(format))} is unknown: this referee reads format {FORMAT}"


def _unreadable(line: bytes, error: Exception) -> str:
    try:
        value = msgspec.json.decode(line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        if b"\0" in line[:8] or isinstance(error, UnicodeDecodeError):
            return "this is not UTF-8 text; save the log as UTF-8"
        if line.startswith(b'{"format"') and not re.search(b"[\r\n]", line):
            return "the last line is cut short; if its run was stopped, finish it with --resume"
        return "this is not a whole JSON object; a log has one game on each line"
    if isinstance(value, dict) and value.get("format", FORMAT) != FORMAT:
        return _unknown_format(value["format"])
    return _misfit(value) or f"not a game: {excerpt(str(error), 300)}"


def _misfit(game: Any) -> str:
    """The first rule, move or round of a decoded line that is not one; empty if all are."""
    if not isinstance(game, dict):
        return ""
    for key in rules if isinstance(rules := game.get("rules"), dict) else ():
        if key not in Rules.__struct_fields__:
            return f"unknown rule `{excerpt(key)}`"
    for number, round in enumerate(_items(game, "rounds"), 1):
        for place, move in enumerate(_items(round, "moves"), 1):
            if problem := _bad_move(move):
                return f"round {number}, move {place}: {problem}"
        if problem := _mismatch(round, Round):
            return f"round {number}: {problem}"
    return ""


def _bad_move(move: Any) -> str:
    if isinstance(move, list) and move and isinstance(move[0], str):
        if move[0] not in _MOVES:
            return f"unknown move '{excerpt(move[0])}'"
        if len(move) > 1 + len(_MOVES[move[0]].__struct_fields__):
            return "a move has too many items"
    return _mismatch(move, AnyMove)


def _items(value: Any, key: str) -> list[Any]:
    items = value.get(key) if isinstance(value, dict) else None
    return items if isinstance(items, list) else []


def _mismatch(value: Any, kind: Any) -> str:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        return excerpt(str(error), 300)
    return ""
