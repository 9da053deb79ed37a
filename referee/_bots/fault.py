"""How a bot's failure is reported: a typed cause, a public text and a private text."""

from enum import StrEnum, auto

from referee._game.records import FaultKind
from referee._text import printable_lines


class Cause(StrEnum):
    """Why a bot failed. Code decides by this, and never by the words of a message."""

    ILLEGAL = auto()
    MALFORMED = auto()
    LONG_LINE = auto()
    SLOW_MOVE = auto()
    SLOW_START = auto()
    OVERLOADED = auto()
    CRASH = auto()
    MEMORY = auto()
    PROCESSES = auto()
    SYNTAX = auto()
    DEBUGGER = auto()
    MISSING_FILE = auto()
    MISSING_MODULE = auto()
    PACKAGE_IMPORT = auto()
    READ_ONLY = auto()
    NO_ACT = auto()
    BAD_OPTIONS = auto()
    BUILD = auto()
    REQUIREMENTS = auto()
    NO_BOT = auto()
    ENDPOINT = auto()

    @property
    def kind(self) -> FaultKind:
        """What the log records."""
        return _KINDS.get(self, "crash")

    @property
    def public(self) -> str:
        """What anyone may be told. It holds nothing that came from the bot or from the machine."""
        return _PUBLIC[self]

    @property
    def is_limit(self) -> bool:
        """Whether the bot went past a limit, which it might not do in a rerun."""
        return self.kind == "timeout" or self in (Cause.LONG_LINE, Cause.MEMORY, Cause.PROCESSES)


_KINDS: dict[Cause, FaultKind] = {
    Cause.ILLEGAL: "illegal",
    Cause.MALFORMED: "malformed",
    Cause.LONG_LINE: "malformed",
    Cause.SLOW_MOVE: "timeout",
    Cause.SLOW_START: "timeout",
    Cause.OVERLOADED: "timeout",
}
_PUBLIC = {
    Cause.ILLEGAL: "made an illegal move",
    Cause.MALFORMED: "gave an answer that is no move",
    Cause.LONG_LINE: "gave an answer that is too long",
    Cause.SLOW_MOVE: "ran out of time",
    Cause.SLOW_START: "took too long to start",
    Cause.OVERLOADED: "ran out of time on a busy machine",
    Cause.CRASH: "crashed",
    Cause.MEMORY: "used too much memory",
    Cause.PROCESSES: "started too many processes",
    Cause.SYNTAX: "has a syntax error",
    Cause.DEBUGGER: "stopped at a breakpoint",
    Cause.MISSING_FILE: "could not find a file",
    Cause.MISSING_MODULE: "could not find a module",
    Cause.PACKAGE_IMPORT: "could not import one of its files",
    Cause.READ_ONLY: "wrote to a read-only file",
    Cause.NO_ACT: "has no act function",
    Cause.BAD_OPTIONS: "does not fit its options",
    Cause.BUILD: "could not be built",
    Cause.REQUIREMENTS: "needs packages that could not be installed",
    Cause.NO_BOT: "has no files that can be run",
    Cause.ENDPOINT: "could not be called",
}


class Fault(Exception):
    """A bot failed to answer. `cause.public` is for anyone. The rest is for the bot's author.

    `detail` is its traceback or the end of its stderr. `subject` is the file or module that it
    could not find. `place` is the line of its own code that raised, as in "bot.py, line 3".
    """

    def __init__(
        self, cause: Cause, message: str, detail: str = "", subject: str = "", place: str = ""
    ) -> None:
        super().__init__(message)
        self.cause, self.message, self.detail = cause, message, detail
        self.subject, self.place = subject, place

    @property
    def kind(self) -> FaultKind:
        return self.cause.kind


def last_words(message: str, detail: str, lines: int = 4) -> list[str]:
    """The end of a traceback or of stderr, less what the message says already."""
    said = [
        line.rstrip()[:200]
        for line in printable_lines(detail[-4000:]).splitlines()
        if line.strip(" ^~") and not line.startswith(("Traceback (most", "Picked up JAVA"))
    ]
    return (said[:-1] if said and said[-1] in message else said)[-lines:]
