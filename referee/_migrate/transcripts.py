"""Calls to language models that were stored before a refused answer had a kind of fault."""

from typing import Any

# How the reasons for a reply with no move in it began. Every other reason was a rule of the game.
_UNREADABLE = ("the reply ", "the endpoint's content filter ")


def current_exchange(saved: Any) -> Any:
    """A line of a transcript, with a `fault` wherever it has a `problem`."""
    match saved:
        case {"problem": str(problem)} if problem and "fault" not in saved:
            return saved | {"fault": "malformed" if problem.startswith(_UNREADABLE) else "illegal"}
    return saved
