"""What a change would have done: logged rounds, played on from the first move that it alters."""

from collections.abc import Hashable
from random import Random
from typing import NamedTuple

from referee._game.actions import LIAR, Action, Bid, Call
from referee._game.records import Game, Round
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._game.scoreboard import Scoreboard
from referee._game.state import ACT, SHOW, GameState
from referee._game.story import is_true
from referee._game.view import View, default_show
from referee._jobs.advice.imitation import Imitation, outlook
from referee._match.advised import Rule

_BIDS_PER_STEP = 50  # looking at this many legal bids takes about as long as the rest of a move


class Seated(NamedTuple):
    """A game with its `number` in the log, the entrant's `seat`, and its place in its match."""

    number: int
    game: Game
    seat: int
    in_match: int = 0


class Turn(NamedTuple):
    view: View
    played: Action
    state: GameState


class Answer(NamedTuple):
    """Whether a rival `called` a bid of the entrant's, and whether that bid was `false`."""

    rival: str | None
    position: Hashable
    called: bool
    false: bool


class StudiedRound(NamedTuple):
    """A round in which the entrant moved. In `players`, it is None."""

    game: int
    lost_game: bool
    players: tuple[str | None, ...]
    turns: list[Turn]
    answers: list[Answer]
    loss: float


class Outcome(NamedTuple):
    """What a change would have done in one round.

    `saved` is how much less the round would have cost, with `better` played at `turn`.
    """

    round: StudiedRound
    turn: Turn
    better: Action
    saved: float


class Trial:
    """The entrant's rounds, and an imitation of everyone who played in them.

    `steps` counts the work done. Unlike a clock, it stops a search at the same place every time.
    """

    def __init__(self) -> None:
        self.rounds: list[StudiedRound] = []
        self.steps = 0.0
        self._imitation = Imitation()

    def study(self, seated: Seated, until: float) -> None:
        """Take in a game, or as much of it as there are steps left for."""
        number, game, seat, in_match = seated
        players = tuple(None if s == seat else name for s, name in enumerate(game.players))
        turns: list[Turn] = []
        answers: list[Answer] = []
        rng, bidder = Rng(number), None
        for state, move in positions(game, in_match):
            if state.prompt == ACT and move is not None and move.type != "fault":
                self.steps += 1 + len(state.rung.legal_bids) / _BIDS_PER_STEP / 10
                played = move.bid or Call(move.type)
                self._imitation.learn(players[move.seat], state, played)
                if move.seat == seat:
                    turns.append(Turn(state.view(seat, rng), played, state.copy()))
                elif bidder == seat and (bid := state.rung.bid) and state.rung.legal_bids:
                    answer = outlook(state).exact, played is LIAR, not is_true(state, bid)
                    answers.append(Answer(players[move.seat], *answer))
                bidder = move.seat
            elif state.prompt is None:
                if turns and state.rounds[-1].count is not None:
                    loss = net_loss(turns[0].state.scoreboard, state.rounds[-1], seat)
                    lost = game.ranks[seat] > 1
                    self.rounds.append(StudiedRound(number, lost, players, turns, answers, loss))
                turns, answers = [], []
            if self.steps > until:
                return

    def outcome(self, rule: Rule, round: StudiedRound, times: int) -> Outcome | None:
        """What the rule is worth in a round, or None if it leaves every move as it was.

        By the performance difference lemma, that is the sum over the logged turns of what its
        move gains on the logged one, when both are played on under the rule. So the rule is held
        against the bot's real choices, and not those of an imitation that knows less.
        """
        saved, changed = 0.0, None
        for turn in round.turns:
            self.steps += len(turn.view.legal_bids) / _BIDS_PER_STEP / 2
            if (better := rule(turn.view, turn.played)) != turn.played:
                changed = turn, better
                saved -= self._mean_loss(round, turn, better, rule, times)
                if better is LIAR:  # the log has what came of playing on
                    saved += round.loss
                    break
                saved += self._mean_loss(round, turn, turn.played, rule, times)
        return changed and Outcome(round, *changed, saved)

    def _mean_loss(
        self, round: StudiedRound, turn: Turn, action: Action, rule: Rule, times: int
    ) -> float:
        draws = range(times if isinstance(action, Bid) else 1)
        return sum(self._loss(round, turn, action, rule, draw) for draw in draws) / len(draws)

    def _loss(
        self, round: StudiedRound, turn: Turn, action: Action, rule: Rule, draw: int
    ) -> float:
        state, seat = turn.state.copy(), turn.view.seat
        rng = Rng(((round.game * 101 + state.round) * 31 + len(state.moves)) * 7 + draw)
        self.steps += 1
        state.act(action)
        while state.prompt:
            if state.prompt == ACT:
                self.steps += 1 + len(state.rung.legal_bids) / _BIDS_PER_STEP
                action = self._imitation.act(round.players[state.seat], state, rng)
                state.act(rule(state.view(seat, rng), action) if state.seat == seat else action)
            elif state.prompt == SHOW:
                self.steps += 1 + len(state.rung.legal_bids) / _BIDS_PER_STEP
                view = state.view(state.seat, rng)
                state.show(default_show(view), _roll(len(view.dice) - 1, view.rules.sides, rng))
            else:
                self.steps += 0.05
                state.answer_offer(False)
        return net_loss(turn.state.scoreboard, state.rounds[-1], seat)


def net_loss(before: Scoreboard, round: Round, seat: int) -> float:
    """What the round cost the seat, less what it cost the average seat that was in."""
    losses = before.losses(round)
    return losses[seat] - sum(losses) / (len(losses) - before.counts.count(0))


def _roll(dice: int, sides: int, rng: Random) -> tuple[int, ...]:
    return tuple(sorted(int(rng.random() * sides) + 1 for _ in range(dice)))
