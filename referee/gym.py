"""Liar's Dice as a Gymnasium environment: one learner, and any entrants as its rivals."""

import warnings
import weakref
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, SupportsIndex

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from referee._arena import Terms, frozen, open_arena
from referee._bots.entrant import Entrant
from referee._bots.fault import Cause, Fault
from referee._config.entrants import entrants_for
from referee._config.rules import as_rules
from referee._encoding import layout, reward
from referee._episode import Episode
from referee._errors import RefereeError, missing_extra
from referee._game.actions import IllegalMove
from referee._game.records import Round
from referee._game.rng import Rng
from referee._game.rules import SEATS, Rules
from referee._game.state import ACT
from referee._match.loop import announce, ask_optional
from referee._seats.seat import Match, Seat

try:
    from gymnasium import Env, register, spaces
    from gymnasium.envs.registration import EnvSpec
except ImportError as error:
    raise ImportError(str(missing_extra("referee.gym", "rl"))) from error

__all__ = ["env"]

_ID = "referee/LiarsDice-v0"
_MOST_REDEALS = 1000


Observation = NDArray[np.float32]


def env(
    opponents: Sequence[object], rules: Rules | str | Mapping[str, Any] = "standard"
) -> "_SeatEnv":
    """Return a Gymnasium environment in which the learner plays against `opponents`.

    An episode is one game, and the seats are drawn afresh for each. An opponent is anything that
    `referee.play` takes. Close the environment to stop the opponents' processes. Raises
    `RefereeError` unless there are 1 to 9 valid opponents and the rules are valid.
    """
    if isinstance(opponents, str) or not (
        isinstance(opponents, Sequence) and len(opponents) + 1 in SEATS
    ):
        raise RefereeError(
            f'opponents must be a list of 1 to {SEATS[-1] - 1} bots, such as ["reader"]'
        )
    table = _SeatEnv(opponents, as_rules(rules))
    arguments = {"opponents": opponents, "rules": rules}
    table.spec = EnvSpec(_ID, "referee.gym:env", kwargs=arguments)
    return table


def _make(
    opponents: Sequence[object] = ("reader",),
    rules: Rules | str | Mapping[str, Any] = "standard",
    render_mode: str | None = None,
) -> "_SeatEnv":
    """What `gymnasium.make` calls."""
    if render_mode is not None:  # libraries that ask for a mode try again on a TypeError
        raise TypeError(f"{_ID} has no render modes")
    return env(opponents, rules)


register(_ID, "referee.gym:_make")


def _placed(rival: Entrant) -> Entrant:
    """The rival, to play in this process if it is one Python file of the user's own and no more."""
    is_one_file = rival.bot.runs == "hosted" and rival.snapshot and len(rival.snapshot.files) == 1
    has_terms = rival.bot.submitted or rival.isolation or rival.limits
    return replace(rival, isolation="none") if is_one_file and not has_terms else rival


def _end_match(match: ExitStack, turn: AbstractContextManager[None]) -> None:
    with turn:
        match.close()


class _SeatEnv(Env[Observation, SupportsIndex]):
    def __init__(self, opponents: Sequence[object], rules: Rules) -> None:
        self._at = at = layout(rules, len(opponents) + 1)
        self.observation_space = spaces.Box(0, 1, (at.size,), np.float32)
        self.action_space = spaces.Discrete(at.actions)
        entrants = entrants_for(opponents)
        self._names = [entrant.name for entrant in entrants]
        self._match = ExitStack()
        with ExitStack() as stack:
            terms = Terms(rules, at.seats)
            entrants = [*map(_placed, stack.enter_context(frozen(entrants, terms, ())))]
            self._arena = stack.enter_context(open_arena(entrants, terms))
            self._arena.require_all()
            rivals = self._arena.job.entrants.values()
            is_shared = any(rival.bot.in_hand or rival.isolation == "none" for rival in rivals)
            self._turn = self._arena.in_turns() if is_shared else nullcontext()
            stack.callback(_end_match, self._match, self._turn)
            self._close = weakref.finalize(self, stack.pop_all().close)
        self._mask = np.zeros(at.actions, np.int8)  # empty unless the learner is being asked
        self._warned: set[tuple[str, str]] = set()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if not self._close.alive:
            raise RefereeError("this environment is closed")
        super().reset(seed=seed)
        # An episode cannot be over at its reset, so a game with no move for the learner is skipped.
        for _ in range(_MOST_REDEALS):
            with self._turn:
                self._seat_rivals()
                over = self._play_rivals()
            if not over:
                return self._report(0)
        raise RefereeError(f"{_MOST_REDEALS} games in a row ended before the learner's first move")

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._mask.any():
            raise RefereeError("no game is in play; call reset() first")
        game = self._episode.game
        rounds, illegal = game.round, self._episode.play(action)
        with self._turn:
            over = self._play_rivals()
        observation, info = self._report(rounds)
        if illegal:
            info["illegal"] = illegal
        earned = reward(game.scoreboard.ranks, self._seat) if over else 0.0
        return observation, earned, over, False, info

    def action_masks(self) -> NDArray[np.int8]:
        """1 for each legal action."""
        return self._mask.copy()

    def close(self) -> None:
        self._mask[:] = 0
        self._close()

    def _seat_rivals(self) -> None:
        """Start a match of one game: a bot keeps its seat for a match."""
        self._match.close()
        self._mask[:] = 0
        self._seat, *places = self.np_random.permutation(self._at.seats).tolist()
        self._episode = Episode(self._at, self.np_random.bytes(16), 0)
        match = Match(self._at.rules, 1, self._episode.deal.match_seeds())
        self._name_at = dict(zip(places, self._names, strict=True))
        self._rivals: dict[int, Seat] = {}
        for place, name in self._name_at.items():
            self._rivals[place] = rival = self._arena.seat(name, match, place)
            self._match.callback(rival.close)
            rival.begin_game()
        self._revealed: list[Round] = []
        self._rngs = [*map(Rng, self._episode.roll())]

    def _play_rivals(self) -> bool:
        """Play on until the learner is asked, or has its rank. Returns whether it has."""
        game = self._episode.game
        while True:
            while game.prompt and game.seat != self._seat:
                self._ask(game.seat)
            if game.prompt:
                return False
            announce(game, [*self._rivals.values()], self._revealed)
            if game.ranks or not game.scoreboard.counts[self._seat]:
                self._match.close()
                return True
            self._rngs = [*map(Rng, self._episode.roll())]

    def _ask(self, place: int) -> None:
        game, rival, rng = self._episode.game, self._rivals[place], self._rngs[place]
        try:
            if game.prompt == ACT:
                game.act(rival.act(game.view(place, rng)), rival.note)
            else:
                ask_optional(game, self._episode.deal, rival, rng)
        except IllegalMove as error:
            self._charge(self._name_at[place], Fault(Cause.ILLEGAL, str(error)))
        except Fault as fault:
            self._charge(self._name_at[place], fault)

    def _charge(self, name: str, fault: Fault) -> None:
        """A rival's faults are wins that the learner did not earn, so each kind gets a warning."""
        self._episode.game.fault(fault.kind)
        if (name, fault.kind) not in self._warned:
            self._warned.add((name, fault.kind))
            message = f"{name}: {fault.kind}: {fault.message}\n{fault.detail}"
            warnings.warn(message.rstrip(), stacklevel=5)

    def _report(self, rounds_told: int) -> tuple[Observation, dict[str, Any]]:
        seen = self._episode.observe(self._seat)
        self._mask = seen["action_mask"]
        changes = [round.change for round in self._episode.game.rounds[rounds_told:]]
        change = tuple(map(sum, zip((0,) * self._at.seats, *changes, strict=True)))
        return seen["observation"], {"seat": self._seat, "change": change}
