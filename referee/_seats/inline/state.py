"""The process-wide state that an inline bot may use, swapped in as far as the bot reaches.

Swapping costs as much as a quick move, so a bot's state stays in place until another is needed.
"""

import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from sys import getrecursionlimit, setrecursionlimit
from typing import Any

from referee._seats.inline import streams
from referee._seats.inline.generators import swap_numpy, swap_random
from referee._seats.inline.neighbours import Neighbours
from referee._seats.loader import FILE_MODULE

# A reach is a sum of these.
RANDOM = 1  # the generator of `random`
IMPORTS = 2  # the working directory, the import path, `sys.argv` and the bot's own modules
EVERYTHING = 7  # also NumPy's generator, the streams and the recursion limit

_ONE_THREAD = threading.RLock()  # there is only one process to swap into
_thread = threading.local()
_sys, _modules = vars(sys), sys.modules  # quicker to reach than through the module
_finders = 0  # how many places Python had looked in for modules, when last seen
# As an audit hook, `pop` takes out its event, which is far quicker than asking where we are.
_unmoved: dict[str, object] = {}
_listen = cache(lambda: sys.addaudithook(_unmoved.pop))


class _Saved:
    """The state of a bot, or of its caller, while it is out of place."""

    def __init__(self, cwd: str | int = "", modules: Neighbours | None = None) -> None:
        self.cwd, self.modules = cwd, modules
        self.random: Any = None
        self.numpy: Any = None
        self.sys = sys.path[:], sys.argv, sys.__stdout__, sys.__stderr__


class _Table:
    """The bots that one caller has seated. A bot that plays games of its own is such a caller."""

    def __init__(self, outer: "_Table | None") -> None:
        _listen()
        self.outer = outer
        self.seated = 0
        self.in_place = self.callers = _Saved()
        self.reach = 0  # of what is in place
        self.calling: InlineState | None = None

    def swap_in(self, new: _Saved, reach: int) -> None:
        """This runs at every move, so it calls as little as it can."""
        global _finders
        if reach != self.reach and self.in_place is not self.callers:
            self.put_back()
        old, self.in_place, self.reach = self.in_place, new, reach
        if reach & RANDOM:
            old.random = swap_random(new.random)
        if reach == EVERYTHING:
            old.numpy = swap_numpy(new.numpy)
        if reach & IMPORTS:
            if old.modules and old.modules.count != len(_modules):
                old.modules.put_away()
            old.sys = _sys["path"], _sys["argv"], _sys["__stdout__"], _sys["__stderr__"]
            _sys["path"], _sys["argv"], _sys["__stdout__"], _sys["__stderr__"] = new.sys
            if new.modules and new.modules.count != len(_modules):
                new.modules.bring_back()
            if len(finders := _sys["path_importer_cache"]) != _finders:
                for entry in [entry for entry in finders if not os.path.isabs(entry)]:
                    del finders[entry]  # or another bot's "lib" would mean this one's
                _finders = len(finders)
            if old is self.callers or not _unmoved:
                try:
                    old.cwd = os.getcwd()
                except OSError:  # it has been deleted
                    old.cwd = ""
            if (cwd := new.cwd or self.callers.cwd) != old.cwd and cwd:
                os.chdir(cwd)
            if new is self.callers:  # who may be a bot that has moved
                _unmoved.clear()
            else:
                new.cwd, _unmoved["os.chdir"] = cwd, True

    def put_back(self) -> None:
        """Give the caller its own state again."""
        if self.in_place is not self.callers:
            self.swap_in(self.callers, self.reach)

    def take_process(self) -> None:
        _ONE_THREAD.acquire()
        self.module = sys.modules.get(FILE_MODULE)

    def give_up_process(self) -> None:
        try:
            self.put_back()
        finally:
            if self.module:
                sys.modules[FILE_MODULE] = self.module
            else:
                sys.modules.pop(FILE_MODULE, None)
            _ONE_THREAD.release()


def put_back() -> None:
    """Give the caller its own state, when its code is to run in the middle of a match."""
    if (table := getattr(_thread, "table", None)) and not table.calling:
        table.put_back()


@contextmanager
def set_aside() -> Iterator[None]:
    """Let other threads' bots have the process meanwhile. Otherwise they wait for `close`."""
    if table := getattr(_thread, "table", None):
        table.give_up_process()
    try:
        yield
    finally:
        if table:
            table.take_process()


class InlineState:
    """One bot's share of the process, for one match. It starts as a copy of the caller's."""

    def __init__(self, cwd: str, home: str, names: Collection[str]) -> None:
        table: _Table | None = getattr(_thread, "table", None)
        if table is None or table.calling:
            table = _Table(table)
            table.take_process()
            _thread.table = table
        table.seated += 1
        table.put_back()
        self._table, self._saved = table, _Saved(cwd, Neighbours(home, names) if home else None)
        self._descriptors: list[int] = []
        self.module = table.module  # what FILE_MODULE means, as to a dataclass
        self.reach = 0
        self._own: Any = None  # its stdout, stderr and recursion limit
        self._callers: Any = None  # the same, during a call

    def reset(self, seed: int, reach: int) -> None:
        """Between calls, seed its generators and set its reach."""
        if self._table.in_place is self._saved:
            self._table.put_back()
        self._saved.random = self._saved.numpy = seed
        self.reach = reach

    def set_path(self, path: list[str], argv: list[str]) -> None:
        """Give it these for when its imports are first swapped in."""
        self._saved.sys = path, argv, *self._saved.sys[2:]

    def widen(self, reach: int) -> bool:
        """In a call, swap in more from here on. Returns whether its own streams are in place."""
        if reach & ~self.reach and self._table.calling is self:
            self._table.put_back()
            self.reach |= reach
            self._enter()
        return self._callers is not None

    def around(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """The function, called with this state in place."""
        table = self._table

        def call(argument: object) -> Any:
            table.calling = self
            try:
                if self.reach:
                    self._enter()
                if self.module is not None:
                    _modules[FILE_MODULE] = self.module
                return function(argument)
            finally:
                table.calling = None
                if self._callers is not None:
                    self._leave()

        return call

    def close(self) -> None:
        table = self._table
        try:
            if table.in_place is self._saved:
                table.put_back()
            for stream in self._own[:2] if self._own else ():
                if stream not in (sys.stdout, sys.stderr):
                    streams.finish(stream)
        finally:
            for descriptor in self._descriptors:
                os.close(descriptor)
            table.seated -= 1
            if not table.seated:
                _thread.table = table.outer
                table.give_up_process()

    def _enter(self) -> None:
        if self._table.in_place is not self._saved:
            self._table.swap_in(self._saved, self.reach)
        if self.reach == EVERYTHING:  # for this call only, since the referee prints and recurses
            if not self._own:
                self._own = streams.stream_to(sys.stderr), streams.stream_to(sys.stderr), 0
                _sys["__stdout__"], _sys["__stderr__"], _ = self._own
                if os.chdir in os.supports_fd and os.access(".", os.R_OK):  # quicker than by name
                    self._saved.cwd = os.open(".", os.O_RDONLY)
                    self._descriptors.append(self._saved.cwd)
            self._callers = _sys["stdout"], _sys["stderr"], (depth := getrecursionlimit())
            _sys["stdout"], _sys["stderr"], own_depth = self._own
            if own_depth > depth:
                setrecursionlimit(own_depth)

    def _leave(self) -> None:
        self._own = _sys["stdout"], _sys["stderr"], (own_depth := getrecursionlimit())
        _sys["stdout"], _sys["stderr"], depth = self._callers
        if own_depth != depth:
            setrecursionlimit(depth)
        self._callers = None
