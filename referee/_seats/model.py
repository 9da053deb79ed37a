"""A language model, asked through an OpenAI-compatible chat endpoint."""

from functools import partial
from time import perf_counter
from typing import Any

from msgspec.structs import replace

from referee._bots.fault import Fault
from referee._game.actions import Action, Answer, IllegalMove
from referee._game.records import NOTE_LENGTH
from referee._game.view import View
from referee._llm.account import Account
from referee._llm.answer import Unreadable, has_whole_answer, llm_answer, said_aloud
from referee._llm.completion import Completion
from referee._llm.prompt import llm_prompt
from referee._llm.transcripts import Exchange, game_name, position_name
from referee._seats.seat import Match, Seat, Thinking
from referee._text import counted


class ModelSeat(Seat):
    """A language model behind an OpenAI-compatible endpoint.

    This is the referee's own code, so unlike any bot it may raise `Paused`, which stops the run.
    """

    handles = frozenset({"calza_offer", "show"})

    def __init__(self, account: Account, match: Match) -> None:
        self.thinking = Thinking()
        self._account = account
        self._games = (game_name(deal, match.players) for deal in match.deals)
        self._game = ""
        self._kept: dict[tuple[str, int], Completion] = {}

    def begin_game(self) -> None:
        self._game = next(self._games, "")
        self._kept = self._account.kept(self._game) if self._game else {}

    def act(self, view: View) -> Action:
        action: Action = self._ask(view)
        return action

    def calza_offer(self, view: View) -> bool:
        return bool(self._ask(view))

    def show(self, view: View) -> int:
        return int(self._ask(view))

    def _ask(self, view: View) -> Any:
        options, position, started = self._account.options, position_name(view), perf_counter()
        prompt = llm_prompt(view, options.prompt)
        for attempt in range(1, options.attempts + 1):
            reply = self._kept.get((position, attempt)) or self._account.ask(
                self._game, [{"role": "user", "content": prompt}], partial(_judged, view, attempt)
            )
            try:
                answer = _answer(view, reply)
            except (IllegalMove, Unreadable) as error:
                problem = error
                # Not as a conversation: shown its own bad reply, a small model repeats it.
                prompt += f"\n\nYour answer {attempt} was not taken: {error}. Answer again."
            else:
                self.note = said_aloud(reply.text) if view.rules.talk else _ending(reply.text)
                self.thinking.add(perf_counter() - started)
                return answer
        remedy = " (or raise the option max_tokens)" if reply.cut_off else ""
        raise Fault(
            "illegal" if isinstance(problem, IllegalMove) else "malformed",
            f"no legal move in {counted(options.attempts, 'attempt')}; in the last, {problem}"
            + remedy,
            reply.text,
        )


def _answer(view: View, reply: Completion) -> Answer:
    if reply.filtered:
        raise Unreadable("the endpoint's content filter withheld the reply")
    if reply.cut_off and not has_whole_answer(reply.text):
        raise Unreadable("the reply was cut off before its answer; think less")
    return llm_answer(view, reply.text)


def _judged(view: View, attempt: int, exchange: Exchange) -> Exchange:
    exchange = replace(
        exchange, round=view.round + 1, position=position_name(view), attempt=attempt
    )
    try:
        _answer(view, exchange.reply)
    except (IllegalMove, Unreadable) as error:
        return replace(exchange, problem=str(error))
    return exchange


def _ending(text: str) -> str:
    """As much of a reply as fits a note. The answer is at the end."""
    text = " ".join(text.split())
    return text if len(text) <= NOTE_LENGTH else "…" + text[1 - NOTE_LENGTH :]
