"""The option `structured`: a JSON schema that lets a model answer only with a legal move."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from referee._game.actions import Bid
from referee._game.records import NOTE_LENGTH
from referee._game.state import CALZA_OFFER, SHOW
from referee._game.view import View
from referee._llm.completion import Completion
from referee._llm.history import bid_text
from referee._llm.markup import without_thinking
from referee._llm.prompt import asked_in


def move_schema(view: View) -> dict[str, Any]:
    """The schema of a reply to this view. Its moves are in the words that the prompt uses."""
    asked = asked_in(view)
    if asked == SHOW:
        moves = [f"show {face}" for face in sorted(set(view.dice))]
    elif asked == CALZA_OFFER:
        moves = ["calza", "pass"]
    else:
        moves = [f"bid {bid_text(a)}" if isinstance(a, Bid) else str(a) for a in view.legal_actions]
    return choice_schema(moves, view.rules.talk)


def choice_schema(answers: Iterable[str], talk: bool = False) -> dict[str, Any]:
    """The schema of an object with one of these answers and, with `talk`, words for the table."""
    fields: dict[str, Any] = {"answer": {"type": "string", "enum": list(answers)}}
    if talk:
        fields["say"] = {"type": "string", "maxLength": NOTE_LENGTH}
    # OpenAI's strict mode wants every field required, and no others allowed.
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def instruction(view: View) -> str:
    """What is added to the prompt, since most endpoints never show the schema to the model."""
    say = ', "say": "YOUR WORDS"' * view.rules.talk
    return f'\nIn place of that, reply with only a JSON object: {{"answer": "YOUR MOVE"{say}}}'


def as_lines(reply: Completion) -> Completion:
    """The reply as `Say:` and `Answer:` lines if it has the schema's shape, or else unchanged."""
    try:
        fields = json.loads(without_thinking(reply.text))
    except (ValueError, RecursionError):
        return reply
    if not (isinstance(fields, dict) and isinstance(fields.get("answer"), str)):
        return reply
    words = " ".join(str(fields.get("say") or "").split())
    text = f"Say: {words}\n" * bool(words) + f"Answer: {fields['answer']}"
    text = text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
    return replace(reply, text=text, cut_off=False)
