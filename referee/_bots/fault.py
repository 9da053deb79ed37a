"""How a bot's failure is reported."""

from referee._game.records import FaultKind
from referee._text import printable_lines

OVERLOADED = "the machine may be overloaded"  # stored runs have these words too


class Fault(Exception):
    """A bot failed to answer. `detail` is its traceback or the end of its stderr."""

    def __init__(self, kind: FaultKind, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.message = message
        self.detail = detail


def last_words(message: str, detail: str, lines: int = 4) -> list[str]:
    """The end of a traceback or of stderr, less what the message says already."""
    said = [
        line.rstrip()[:200]
        for line in printable_lines(detail[-4000:]).splitlines()
        if line.strip(" ^~") and not line.startswith(("Traceback (most", "Picked up JAVA"))
    ]
    return (said[:-1] if said and said[-1] in message else said)[-lines:]
