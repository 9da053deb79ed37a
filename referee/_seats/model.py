"""A language model, asked through an OpenAI-compatible chat endpoint."""

from functools import partial
from time import perf_counter
from typing import Any

from msgspec.structs import replace

from referee._bots.fault import Cause, Fault
from referee._game.actions import Action, Answer, IllegalMove
from referee._game.records import NOTE_LENGTH, Game, Round
from referee._game.view import View
from referee._llm.answer import Unreadable, has_whole_answer, llm_answer, said_aloud
from referee._llm.client import ModelClient
from referee._llm.completion import Completion
from referee._llm.endpoint import Messages
from referee._llm.history import History
from referee._llm.prompt import messages_for
from referee._llm.structured import as_lines, instruction, move_schema
from referee._llm.transcripts import Exchange, GameId, game_name, position_name
from referee._seats.seat import Match, Seat, Thinking
from referee._text import counted


class ModelSeat(Seat):
    """A language model behind an OpenAI-compatible endpoint.

    This is the referee's own code, so unlike any bot it may raise `Paused`, which stops the run.
    """

    def __init__(self, client: ModelClient, match: Match) -> None:
        self.thinking = Thinking()
        remembers = ["round_end", "game_end"] * (client.options.memory != "round")
        self.handles = frozenset({"calza_offer", "show", *remembers})
        self._client = client
        self._games = (GameId(deal, match.players) for deal in match.deals)
        self._game: GameId | None = None
        self._file = ""
        self._kept: dict[tuple[str, int], Exchange] = {}
        self._history = History()

    def begin_game(self) -> None:
        self._game = game = next(self._games, None)
        self._file = game_name(game.deal, game.players) if game else ""
        self._kept = self._client.kept(self._file) if game else {}
        if self._client.options.memory == "game":
            self._history = History()

    def round_end(self, round: Round) -> None:
        self._history.add_round(round)

    def game_end(self, game: Game) -> None:
        self._history.add_result(game.ranks)

    def act(self, view: View) -> Action:
        action: Action = self._ask(view)
        return action

    def calza_offer(self, view: View) -> bool:
        return bool(self._ask(view))

    def show(self, view: View) -> int:
        return int(self._ask(view))

    def _ask(self, view: View) -> Any:
        options, started = self._client.options, perf_counter()
        reasons, quoting = "", True
        for attempt in range(1, options.attempts + 1):
            history = self._history.text(view, quoting)
            messages = messages_for(view, options.prompt, options.system, history, quoting)
            messages[-1]["content"] += instruction(view) if options.structured else ""
            # Not as a conversation: shown its own bad reply, a small model repeats it.
            messages[-1]["content"] += reasons
            exchange = self._exchange(view, attempt, messages)
            reply = self._readable(exchange.reply)
            if not exchange.problem:
                self.note = said_aloud(reply.text) if view.rules.talk else _ending(reply.text)
                self.thinking.add(perf_counter() - started)
                return _answer(view, reply)
            reasons += f"\n\nYour answer {attempt} was not taken: {exchange.problem}. Answer again."
            quoting &= not reply.filtered  # or a rival could win by tripping the filter
        raise Fault(
            Cause.ILLEGAL if exchange.fault == "illegal" else Cause.MALFORMED,
            f"no legal move in {counted(options.attempts, 'attempt')}; in the last, "
            + exchange.problem
            + " (or raise the option max_tokens)" * reply.cut_off,
            reply.text,
        )

    def _exchange(self, view: View, attempt: int, messages: Messages) -> Exchange:
        """The kept call for this question, or else a new one. A refusal that was made stands."""
        judge = partial(self._judged, view, attempt)
        kept = self._kept.get((position_name(view), attempt))
        # A position's name leaves out the earlier rounds, which a resume may play differently.
        if kept and (self._client.options.memory == "round" or kept.messages == messages):
            return kept if kept.problem else judge(kept)
        schema = move_schema(view) if self._client.options.structured else None
        return self._client.ask(self._file, messages, schema, judge)

    def _judged(self, view: View, attempt: int, exchange: Exchange) -> Exchange:
        """The call with its place in the game, and with the problem of its reply if it has one."""
        exchange = replace(
            exchange,
            game=self._game,
            round=view.round + 1,
            move=len(view.moves) + 1,
            position=position_name(view),
            attempt=attempt,
        )
        try:
            _answer(view, self._readable(exchange.reply))
        except IllegalMove as error:
            return replace(exchange, problem=str(error), fault="illegal")
        except Unreadable as error:
            return replace(exchange, problem=str(error), fault="malformed")
        return exchange

    def _readable(self, reply: Completion) -> Completion:
        return as_lines(reply) if self._client.options.structured else reply


def _answer(view: View, reply: Completion) -> Answer:
    if reply.filtered:
        raise Unreadable("the endpoint's content filter stopped the prompt or the reply")
    if reply.cut_off and not has_whole_answer(reply.text):
        raise Unreadable("the reply was cut off at its length limit; think less")
    if reply.reasoning.strip() and not reply.text.strip():
        raise Unreadable("the reply had nothing after its thinking")
    return llm_answer(view, reply.text)


def _ending(text: str) -> str:
    """As much of a reply as fits a note. The answer is at the end."""
    text = " ".join(text.split())
    return text if len(text) <= NOTE_LENGTH else "…" + text[1 - NOTE_LENGTH :]
