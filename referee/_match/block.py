"""Playing one block: a match for each rotation of the seats, on the same deals."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from time import perf_counter
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Cause, Fault
from referee._bots.limits import Limits
from referee._game.records import FORMAT, FaultKind, Game
from referee._game.rules import Rules
from referee._game.state import GameState
from referee._match.advised import AdvisedSeat, rule_in
from referee._match.loop import play_game
from referee._match.seeds import Deal
from referee._ratings.tally import Outcome
from referee._seats.factory import SeatFactory
from referee._seats.guarded import STRIKES
from referee._seats.process.seat import take_turns
from referee._seats.seat import Match, Seat, Thinking

if TYPE_CHECKING:
    from referee._llm.client import ModelClient

DETAIL_LENGTH = 4000  # characters of traceback or stderr kept with one fault

encode_lines = msgspec.json.Encoder().encode_lines


class Job(Struct, frozen=True):
    """All that a worker must know to play any block of a run."""

    rules: Rules
    isolation: Isolation | None
    limits: Limits
    entrants: dict[str, Entrant]
    hidden: tuple[str, ...]  # paths that no sandbox shows, except to the bot that owns them
    secrets: tuple[str, ...] = ()  # environment variables that no bot's process inherits
    models: "dict[str, ModelClient]" = {}  # a job that has any stays in this process

    def factory(self, uninterrupted: bool = False) -> SeatFactory:
        terms = self.isolation, self.limits
        return SeatFactory(*terms, self.hidden, self.secrets, self.models, uninterrupted)


class Block(Struct, frozen=True):
    """`games` is for each match. The first `logged` of those are in the log already."""

    number: int
    key: bytes
    seating: tuple[str, ...]
    games: int
    duplicate: bool = True
    logged: int = 0
    options: dict[str, dict[str, Any]] = {}  # for these entrants, in place of their own
    advice: dict[str, str] = {}  # the code of a review's advice, for the entrants that follow some


class FaultReport(Struct, frozen=True):
    """What the log leaves out about a `Fault`. `game` counts from 1, in a block or in the log."""

    game: int
    round: int
    entrant: str
    cause: Cause
    message: str
    detail: str
    place: str = ""

    @property
    def kind(self) -> FaultKind:
        return self.cause.kind


class Played(Struct):
    """A whole block, ready to be committed."""

    number: int
    lines: bytes = b""
    outcomes: Counter[Outcome] = msgspec.field(default_factory=Counter)
    faults: list[FaultReport] = []
    thinking: dict[str, Thinking] = {}
    stderr: dict[str, str] = {}
    seconds: float = 0.0


class BlockPlayer:
    """Plays blocks one after another, keeping each entrant's launcher warm between them.

    `on_game` is called as each game ends. Any launchers of the factory `warm` are taken over.
    """

    def __init__(
        self,
        job: Job,
        on_game: Callable[[], object] = lambda: None,
        warm: SeatFactory | None = None,
    ) -> None:
        self._job = job
        self._on_game = on_game
        self._factory = job.factory(uninterrupted=True)
        if warm:
            self._factory.take_launchers(warm)
        self._silent: set[str] = set()  # timed out for a whole block without one answer
        self._dealt: tuple[Block | None, list[Deal]] = None, []

    def play(self, block: Block) -> Played:
        played = whole_block([self.play_match(block, r) for r in range(len(block.seating))])
        timed_out = {fault.entrant for fault in played.faults if fault.kind == "timeout"}
        self._silent -= set(block.seating)
        self._silent |= {name for name in timed_out if not played.thinking[name].moves}
        return played

    def play_match(self, block: Block, rotation: int) -> Played:
        """One rotation of a block. It must reach the log only through `whole_block`."""
        started = perf_counter()
        players = block.seating[rotation:] + block.seating[:rotation]
        rules, deals = self._job.rules, self._deals(block, rotation)
        names = tuple([deal.name for deal in deals])
        match = Match(rules, block.games, deals[0].match_seeds(), players, names)
        played = Played(block.number)
        games: list[Game] = []
        seats: list[Seat] = []
        finished = False
        try:
            for place, name in enumerate(players):
                strikes = 1 if name in self._silent else STRIKES
                entrant = self._job.entrants[name]
                if name in block.options:
                    entrant = replace(entrant, options=block.options[name])
                seats.append(self._factory.seat(entrant, match, place, strikes))
            take_turns(seats, [self._job.entrants[name].bot.is_ours for name in players])
            table = [_advised(seats[n], block, name, rotation) for n, name in enumerate(players)]
            for number, deal in enumerate(deals):
                state = GameState(rules, len(players), number)
                faults = play_game(state, deal, table)
                if number < block.logged:
                    continue  # played again only so that the bots remember what they did before
                games.append(finished_game(state, deal, players, block.number))
                if faults:
                    played.faults += fault_reports(faults, len(games), players)
                self._on_game()
            for seat in seats:
                seat.end_match()
            finished = True
        finally:
            for seat in seats:
                seat.close(gently=finished)
        for name, seat in zip(players, seats, strict=True):
            played.thinking[name] = seat.thinking
            if seat.stderr:
                played.stderr[name] = seat.stderr
        played.lines = encode_lines(games)
        played.outcomes.update([(players, game.ranks) for game in games])
        played.seconds = perf_counter() - started
        return played

    def close(self) -> None:
        self._factory.close()

    def _deals(self, block: Block, rotation: int) -> list[Deal]:
        """On duplicate dice the rotations share their deals, and so hash each roll only once."""
        if not (block.duplicate and self._dealt[0] is block):
            where = (0 if block.duplicate else rotation), self._job.rules, len(block.seating)
            self._dealt = block, [Deal.of_block(block.key, g, *where) for g in range(block.games)]
        return self._dealt[1]


def _advised(seat: Seat, block: Block, name: str, rotation: int) -> Seat:
    if name not in block.advice:
        return seat
    return AdvisedSeat(seat, rule_in(block.advice[name]), Random(block.key + bytes([rotation])))


def whole_block(matches: Sequence[Played]) -> Played:
    """A block's matches, in order of rotation, joined into the first of them."""
    whole, *others = matches
    for match in others:
        before = whole.outcomes.total()
        whole.faults += [replace(fault, game=before + fault.game) for fault in match.faults]
        whole.lines += match.lines
        whole.outcomes.update(match.outcomes)
        whole.seconds += match.seconds
        for name, thinking in match.thinking.items():
            whole.thinking[name].merge(thinking)
        for name, said in match.stderr.items():
            whole.stderr[name] = whole.stderr.get(name, "") + said
    return whole


def fault_reports(
    faults: Sequence[tuple[int, int, Fault]], game: int, players: Sequence[str]
) -> list[FaultReport]:
    """The reports of the faults that `play_game` returned."""
    return [
        FaultReport(
            game, round + 1, players[seat], f.cause, f.message, f.detail[-DETAIL_LENGTH:], f.place
        )
        for round, seat, f in faults
    ]


def finished_game(state: GameState, deal: Deal, players: tuple[str, ...], block: int) -> Game:
    """A finished game as the log holds it."""
    assert state.ranks is not None
    return Game(
        format=FORMAT,
        block=block,
        deal=deal.name,
        players=players,
        rules=state.rules,
        rounds=tuple(state.rounds),
        ranks=state.ranks,
    )
