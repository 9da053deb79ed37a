"""What inline bots borrow from the referee's process for a match, and give back after it."""

import os
import random
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any, TextIO

from referee._seats import global_rngs
from referee._seats.inline import streams
from referee._seats.loader import FILE_MODULE

_ONE_THREAD = threading.RLock()  # a process has only one working directory to lend
_borrowers: list["BorrowedProcess"] = []  # all in the thread that has the lock


class BotContext:
    """What differs between inline bots: the working directory, and the module `FILE_MODULE`."""

    __slots__ = ("cwd", "module")

    def __init__(self, cwd: str | int, module: ModuleType | None = None) -> None:
        self.cwd, self.module = cwd, module


class BotsTurn:
    """A context in which the global generators, import path and `sys.argv` are the bots' own."""

    def __init__(self) -> None:
        import numpy

        self._numpy: Any = numpy.random
        self._aside = random.getstate(), numpy.random.MT19937(), sys.path[:], sys.argv

    def __enter__(self) -> None:
        _ONE_THREAD.acquire()
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()
        _ONE_THREAD.release()

    def _swap(self) -> None:
        state, bits, path, argv = self._aside
        self._aside = random.getstate(), self._numpy.get_bit_generator(), sys.path, sys.argv
        random.setstate(state)
        self._numpy.set_bit_generator(bits)
        sys.path, sys.argv = path, argv


class BorrowedProcess:
    """The state that one table's inline bots share, from the first one's start to the last's end.

    That is the global generators, the import path and stdout, which leads to stderr. The caller
    has its own directory and stdout between calls, unless its matches are `uninterrupted`.
    """

    def __init__(self, uninterrupted: bool) -> None:
        self._in_turns = False
        self._uninterrupted = uninterrupted
        self._bots = self._thread = 0
        self._has_modules = False
        self._current: BotContext | None = None  # None while the caller's own is in place

    def can_take(self, has_modules: bool) -> bool:
        """Whether a bot would stay apart from those of another table that is in play.

        That happens when a bot plays games of its own, or a trainer has several environments.
        """
        thread = threading.get_ident()
        others = [each for each in _borrowers[:] if each is not self and each._thread == thread]
        return not any(has_modules or each._has_modules for each in others)

    def in_turns(self) -> "BotsTurn":
        """Lend the process only inside the returned context, and not for whole matches.

        This is for a caller that works in the middle of a match, as a trainer does. Every call to
        its seats must then be made in that context.
        """
        self._in_turns = True
        return BotsTurn()

    def join(self, has_modules: bool) -> None:
        """A bot is about to start."""
        if not self._bots:
            if not self._in_turns:
                _ONE_THREAD.acquire()
            self._thread, self._has_modules = threading.get_ident(), False
            _borrowers.append(self)
            self._generators = None if self._in_turns else global_rngs.state()
            self._settings = sys.path[:], sys.argv, sys.getrecursionlimit()
            self._stdouts: list[TextIO] = []
        # Each bot starts with a stream that none has wrapped. The earlier ones must stay open.
        self._stdouts.append(streams.stream_to(sys.stderr))
        self._bots += 1
        self._has_modules |= has_modules

    def leave(self) -> None:
        """A bot has stopped."""
        self._bots -= 1
        try:
            self.give_back()
        finally:
            if not self._bots:
                if self._generators:
                    global_rngs.restore(self._generators)
                sys.path[:], sys.argv, depth = self._settings
                sys.setrecursionlimit(depth)
                for stream in self._stdouts:
                    streams.finish(stream)
                _borrowers.remove(self)
                if not self._in_turns:
                    _ONE_THREAD.release()

    def in_context(
        self, context: BotContext, function: Callable[[Any], Any]
    ) -> Callable[[Any], Any]:
        """The function, made to run with this bot's working directory and module in place."""

        def call(argument: object) -> Any:
            if self._current is not context:
                if self._current is None:
                    self._take()
                self._current = context
                os.chdir(context.cwd)
                modules[FILE_MODULE] = context.module
            return function(argument)

        def call_and_give_back(argument: object) -> Any:
            try:
                return call(argument)
            finally:
                self.give_back()

        modules: dict[str, Any] = sys.modules
        return call if self._uninterrupted else call_and_give_back

    def give_back(self) -> None:
        """Put the caller's own directory, module and stdout in place again."""
        if self._current is None:
            return
        self._current = None
        if sys.stdout is not self._stdouts[-1]:
            self._stdouts.append(sys.stdout)
        vars(sys).update(self._streams)
        sys.modules.pop(FILE_MODULE, None)
        if self._callers.module:
            sys.modules[FILE_MODULE] = self._callers.module
        os.chdir(self._callers.cwd)

    def _take(self) -> None:
        self._callers = BotContext(os.getcwd(), sys.modules.get(FILE_MODULE))
        self._streams = {"stdout": sys.stdout, "__stdout__": sys.__stdout__, "stderr": sys.stderr}
        vars(sys).update(stdout=self._stdouts[-1], __stdout__=self._stdouts[-1])
