"""Starting a Python bot inside the referee."""

import sys
from abc import ABC, abstractmethod
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

from referee._bots.fault import Cause, Fault
from referee._bots.kinds import Bot, FileBot, HouseBot, ObjectBot, PythonSource
from referee._seats.global_rngs import IMPORT_SEED
from referee._seats.inline.state import EVERYTHING, IMPORTS, InlineState
from referee._seats.inline.watch import watched_builtins
from referee._seats.loader import FILE_MODULE, code_of, find_bot, load, run_code
from referee._seats.python_bot import PythonBot
from referee._seats.seat import Start

_load_once = cache(load)


class InlineSource(ABC):
    """Starts one entrant's bot afresh, for one match at a time."""

    @abstractmethod
    def start(self, start: Start) -> PythonBot:
        """The bot's own exceptions pass through. `stop` must follow either way."""

    def stop(self) -> None:  # noqa: B027
        """Undo whatever `start` did to this process."""


def inline_source(bot: Bot) -> InlineSource:
    if isinstance(bot, HouseBot):
        return _House(bot)
    assert isinstance(bot, PythonSource | ObjectBot)
    return _Guest(bot)


class _House(InlineSource):
    """One of our own bots, which keep nothing between matches and touch nothing shared."""

    def __init__(self, bot: HouseBot) -> None:
        self._bot = bot

    def start(self, start: Start) -> PythonBot:
        try:
            return PythonBot(_load_once(self._bot), start)
        except (ValueError, TypeError) as error:  # about its options
            raise Fault(Cause.BAD_OPTIONS, str(error)) from None


class _StartOver(BaseException):
    """Ends a watched import, before it has done anything that lasts."""


class _Guest(InlineSource):
    """A user's bot, called with its own `InlineState` in place.

    A file's state is swapped in only as far as it has been seen to reach. If its import reaches
    everything there is no more to see, so it is imported again with Python's own builtins.
    """

    def __init__(self, bot: PythonSource | ObjectBot) -> None:
        self._bot = bot
        self._home = bot.search if bot.is_copied else ""
        beside = Path(self._home).glob("[!_]*") if self._home else ()
        self._names = {path.name.removesuffix(".py") for path in beside}
        self._watched = watched_builtins(self._names, self._saw) if isinstance(bot, FileBot) else {}
        self._importing = False
        self._again: tuple[CodeType, list[str], list[str]] | None = None  # with its path and argv

    def start(self, start: Start) -> PythonBot:
        state = self._state = InlineState(self._bot.cwd, self._home, self._names)
        if self._watched:
            state.reset(IMPORT_SEED, 0 if self._again else IMPORTS)
            self._importing = True
            try:
                loaded = state.around(self._load)(self._watched)
            except BaseException as error:
                if self._watched or isinstance(error, KeyboardInterrupt):
                    raise
            finally:
                self._importing = False
        if not self._watched:
            state.reset(IMPORT_SEED, EVERYTHING)
            loaded = state.around(self._load)(None)
        state.reset(start.seed, state.reach & ~IMPORTS if self._watched else EVERYTHING)
        bot: PythonBot = state.around(partial(PythonBot, loaded))(start)
        for name, method in bot.methods.items():
            bot.methods[name] = state.around(method)
        return bot

    def stop(self) -> None:
        self._state.close()

    def _load(self, builtins: dict[str, Any] | None) -> Any:
        bot, state = self._bot, self._state
        if isinstance(bot, ObjectBot):
            return bot.value
        if builtins and self._again:  # it imported no file, so it needs no path until it does
            code, path, argv = self._again
            state.set_path(path[:], argv[:])
            loaded = find_bot(run_code(code, builtins), bot)
        else:
            loaded = load(bot, builtins)
            if builtins and isinstance(bot, FileBot):
                self._again = code_of(bot.file), sys.path[:], sys.argv[:]
        state.module = sys.modules.get(FILE_MODULE)
        return loaded

    def _saw(self, reach: int) -> bool:
        if self._importing and reach == EVERYTHING:
            self._watched = {}
            raise _StartOver
        return self._state.widen(reach)
