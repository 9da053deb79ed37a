"""Starting a Python bot inside the referee."""

import os
import sys
from abc import ABC, abstractmethod
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from referee._bots.fault import Cause, Fault
from referee._bots.kinds import Bot, HouseBot, ObjectBot, PythonSource
from referee._seats.global_rngs import IMPORT_SEED, seed
from referee._seats.inline.borrowed import BorrowedProcess, BotContext
from referee._seats.loader import FILE_MODULE, load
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


def inline_source(bot: Bot, process: BorrowedProcess) -> InlineSource:
    if isinstance(bot, HouseBot):
        return _HouseSource(bot)
    assert isinstance(bot, PythonSource | ObjectBot)
    return _UserSource(bot, process)


class _HouseSource(InlineSource):
    """One of our own bots, which keep nothing between matches and touch nothing shared."""

    def __init__(self, bot: HouseBot) -> None:
        self._bot = bot

    def start(self, start: Start) -> PythonBot:
        try:
            return PythonBot(_load_once(self._bot), start)
        except (ValueError, TypeError) as error:  # about its options
            raise Fault(Cause.BAD_OPTIONS, str(error)) from None


class _UserSource(InlineSource):
    """A user's bot, which is imported afresh for each match and called in its own copy."""

    def __init__(self, bot: PythonSource | ObjectBot, process: BorrowedProcess) -> None:
        self._bot, self._process = bot, process
        self._modules = _OwnModules(bot) if bot.has_modules else None

    def start(self, start: Start) -> PythonBot:
        process = self._process
        process.give_back()  # for a bot in hand, which works where its caller does
        context = self._context = BotContext(self._bot.cwd or os.getcwd())
        process.join(self._bot.has_modules)
        if self._modules:
            self._modules.make_room()
        bot: PythonBot = process.in_context(context, partial(self._started, context))(start)
        bot.methods = {
            name: process.in_context(context, method) for name, method in bot.methods.items()
        }
        return bot

    def stop(self) -> None:
        try:
            if self._modules:
                self._modules.forget()
        finally:
            self._process.leave()
        if isinstance(self._context.cwd, int):
            os.close(self._context.cwd)

    def _started(self, context: BotContext, start: Start) -> PythonBot:
        loaded: Any
        if isinstance(self._bot, ObjectBot):
            loaded = self._bot.value
        else:
            seed(IMPORT_SEED)
            loaded = load(self._bot)
        seed(start.seed)
        bot = PythonBot(loaded, start)
        context.module = sys.modules.get(FILE_MODULE)
        # It may have changed directory as it started. A descriptor is quicker than a name.
        by_descriptor = os.chdir in os.supports_fd and os.access(".", os.R_OK)
        context.cwd = os.open(".", os.O_RDONLY) if by_descriptor else os.getcwd()
        return bot


class _OwnModules:
    """The modules in a bot's copy. They are in `sys.modules` for one match only."""

    def __init__(self, bot: Bot) -> None:
        self._copy = os.path.join(bot.own[0], "")
        names = {path.name.partition(".")[0] for path in Path(bot.search).iterdir()}
        self._names = names - sys.stdlib_module_names - {"referee"}
        self._namesakes: dict[str, ModuleType] = {}
        self._compiled: dict[str, ModuleType] = {}  # which Python cannot import twice

    def make_room(self) -> None:
        taken = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        self._namesakes = {name: sys.modules.pop(name) for name in taken}
        sys.modules.update(self._compiled)
        self._before = sys.modules.keys() - self._compiled.keys()

    def forget(self) -> None:
        places = {name: _place(sys.modules[name]) for name in sys.modules.keys() - self._before}
        for name, place in places.items():
            if name != FILE_MODULE and place.startswith(self._copy):
                module = sys.modules.pop(name)
                if place.endswith((".so", ".pyd")):
                    self._compiled[name] = module
        sys.modules.update(self._namesakes)
        for entry in list(sys.path_importer_cache):
            if not os.path.isabs(entry) or entry.startswith(self._copy):
                del sys.path_importer_cache[entry]  # or another bot's "lib" would mean this one's


def _place(module: ModuleType) -> str:
    about = getattr(module, "__dict__", {})  # asking for an attribute can wake a lazy module
    place = about.get("__file__") or next(iter(about.get("__path__") or ()), "")
    return os.path.abspath(place) if place else ""
