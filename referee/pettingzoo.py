"""Liar's Dice as a PettingZoo environment, and functions that make a bot of a trained policy."""

import secrets
from collections.abc import Iterator, Mapping
from operator import add
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from referee._config.rules import as_rules
from referee._encoding import checked_seats, decode, encode, layout, observe, reward
from referee._episode import Episode
from referee._errors import RefereeError, missing_extra
from referee._game.rules import Rules
from referee._match.seeds import derive

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import OrderEnforcingWrapper
    from pettingzoo.utils.env import AECIterable
except ImportError as error:
    raise ImportError(str(missing_extra("referee.pettingzoo", "rl"))) from error

__all__ = ["decode", "encode", "env", "observe"]


def env(
    rules: Rules | str | Mapping[str, Any] = "standard",
    seats: int = 2,
    render_mode: str | None = None,
    *,
    end_together: bool = False,
) -> "AECEnv[str, dict[str, NDArray[Any]], int]":
    """Return an AEC environment in which an episode is one game, and `player_0` has seat 0.

    An agent terminates as soon as it is out. With `end_together`, it waits for its reward and its
    termination until the game is over. `render_mode` is None or "ansi". Raises `RefereeError` if
    an argument is invalid.
    """
    if render_mode not in (None, "ansi"):
        raise RefereeError(f'render_mode must be None or "ansi", not {render_mode!r}')
    return _InOrder(_Table(as_rules(rules), checked_seats(seats), render_mode, end_together))


class _Turns(AECIterable):  # type: ignore[misc]
    def __iter__(self) -> Iterator[str]:
        wrapper, table, turns = self.env, self.env.env, self.max_iter
        while table.agents and turns > 0:
            assert wrapper._has_updated, "call step() or reset() in a loop over agent_iter()"
            wrapper._has_updated, turns = False, turns - 1
            yield table.agent_selection


class _InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    """PettingZoo's wrapper, with short cuts: its forwarding takes longer than the game does."""

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def step(self, action: int | None) -> None:
        if self._has_reset and self.env.agents:
            self._has_updated = True
            self.env.step(action)
        else:
            super().step(action)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        return _Turns(self, max_iter) if self._has_reset else super().agent_iter(max_iter)

    def __str__(self) -> str:
        return str(self.env)


class _Table(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "liars_dice_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(
        self, rules: Rules, seats: int, render_mode: str | None, end_together: bool
    ) -> None:
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        self._at = at = layout(rules, seats)
        self._end_together = end_together
        self._no_change = (0,) * seats
        self._seed, self._episodes = secrets.randbits(128), 0
        self.reset()
        # A space each, since a space holds the generator that samples from it.
        self.action_spaces = {agent: spaces.Discrete(at.actions) for agent in self.agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (at.size,), np.float32),
                action_mask=spaces.Box(0, 1, (at.actions,), np.int8),
            )
            for agent in self.agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seed, self._episodes = int(seed), 0
        self.agents = self.possible_agents[:]
        self._episode = Episode(self._at, derive("env", self._seed, self._episodes), self._episodes)
        self._episodes += 1
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {
            agent: {"change": self._no_change} for agent in self.agents
        }
        self._episode.roll()
        self.agent_selection = self.agents[self._episode.game.seat]

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        return self._episode.observe(self.possible_agents.index(agent))

    def step(self, action: int | None) -> None:
        agent, episode = self.agent_selection, self._episode
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise RefereeError(f"{agent} is still in the game, so its action cannot be None")
        illegal = episode.play(action)
        self.infos[agent] = {"change": self._no_change}
        if illegal:
            self.infos[agent]["illegal"] = illegal
        if episode.game.prompt:
            self.agent_selection = self.possible_agents[episode.game.seat]
        else:
            self._end_round()

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        game = self._episode.game
        lines = [
            f"{agent}: {' '.join(map(str, cup))}" + "".join(f" [{face}]" for face in shown)
            for agent, cup, shown in zip(self.possible_agents, game.cups, game.shown, strict=True)
        ]
        said = (str(move.bid or move.type) for move in game.moves)
        return "\n".join([*lines, f"moves: {', '.join(said)}"])

    def close(self) -> None:
        """There is nothing to release, but PettingZoo wants `close` wherever there is `render`."""

    def _end_round(self) -> None:
        game = self._episode.game
        change = game.rounds[-1].change
        for agent, info in self.infos.items():
            earlier = info["change"]
            total = change if earlier is self._no_change else tuple(map(add, earlier, change))
            self.infos[agent] = {**info, "change": total}
        if not game.ranks:
            self._episode.roll()
        self.agent_selection = self.possible_agents[game.seat]
        if game.ranks or (0 in game.scoreboard.counts and not self._end_together):
            self._reward_finishers()

    def _reward_finishers(self) -> None:
        """A seat's only reward comes with its rank."""
        game = self._episode.game
        for agent in self.agents:
            seat = self.possible_agents.index(agent)
            if game.ranks or not game.scoreboard.counts[seat]:
                self.rewards[agent] = reward(game.scoreboard.ranks, seat)
                self.terminations[agent] = True
        self._accumulate_rewards()
        self._deads_step_first()
