"""What the match loop knows of a bot, however it is run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from referee._bots.limits import Limits
from referee._game.actions import Action
from referee._game.hashing import stable_hash
from referee._game.records import FORMAT, Game, Round
from referee._game.rules import Rules
from referee._game.view import View, default_show

OPTIONAL = ("calza_offer", "show", "round_end", "game_end")
CUT_SHORT = (
    "was killed, since it was still running a move's time after its match ended; "
    "it must exit when its input ends, and if it needs longer to save its work, raise limits.move"
)


class Match(Struct, frozen=True):
    """A match that is about to be played.

    `seeds` has one for the bot in each seat. In a run, `players` and a deal identify a game.
    """

    rules: Rules
    games: int
    seeds: tuple[int, ...]
    players: tuple[str, ...] = ()
    deals: tuple[str, ...] = ()  # each game's, by name; never for a bot's eyes


class MatchInfo(Struct, frozen=True):
    """What `on_match_start` is told. A bot keeps its `seat` for all of the match's `games`."""

    rules: Rules
    seat: int
    seats: int
    games: int
    limits: Limits

    __hash__ = stable_hash


class Start(Struct, frozen=True):
    """The protocol's first message: all that is needed to start a bot for a match."""

    rules: Rules
    seat: int
    seats: int
    games: int
    seed: int
    options: Mapping[str, Any]
    limits: Limits


class Thinking(Struct):
    """The time that a bot took to answer, and the processor time that it used, in seconds."""

    moves: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    cpu_on_turn: float = 0.0  # start-up included
    cpu_off_turn: float = 0.0
    cut_short: int = 0  # matches after which it did not exit in time

    def add(self, seconds: float) -> None:
        self.moves += 1
        self.seconds += seconds
        if seconds > self.longest:
            self.longest = seconds

    def merge(self, other: "Thinking") -> None:
        self.moves += other.moves
        self.seconds += other.seconds
        self.longest = max(self.longest, other.longest)
        self.cpu_on_turn += other.cpu_on_turn
        self.cpu_off_turn += other.cpu_off_turn
        self.cut_short += other.cut_short


class Seat(ABC):
    """One bot for one match. A prompt returns a well-formed answer or raises `Fault`.

    Only the optional messages in `handles` may be sent. A prompt leaves any note in `note`.
    """

    handles: frozenset[str] = frozenset()
    note = ""
    stderr = ""  # the end of it, once the seat is closed
    thinking: Thinking

    def begin_game(self) -> None:  # noqa: B027
        """A new game of the match starts."""

    @abstractmethod
    def act(self, view: View) -> Action: ...

    def calza_offer(self, view: View) -> bool:
        return False

    def show(self, view: View) -> int:
        return default_show(view)

    def round_end(self, round: Round) -> None:  # noqa: B027
        """Never raises: a fault here is charged at the seat's next prompt."""

    def game_end(self, game: Game) -> None:  # noqa: B027
        """Never raises either."""

    def end_match(self) -> None:  # noqa: B027
        """Let the bot start to exit, so that all the seats do so at once. `close` must follow."""

    def close(self, gently: bool = True) -> None:  # noqa: B027
        """End the bot. `gently` gives it a move's time to read its last messages and exit."""


def game_as_seen(rules: Rules, rounds: Sequence[Round], ranks: tuple[int, ...]) -> Game:
    """A game as a bot is told it: no deal, and seat numbers in place of names."""
    players = tuple(map(str, range(len(ranks))))
    return Game(
        format=FORMAT, block=0, players=players, rules=rules, rounds=tuple(rounds), ranks=ranks
    )
