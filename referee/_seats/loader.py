"""Importing a Python bot and finding it in its module."""

import os
import sys
from functools import lru_cache, reduce
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

from referee._bots.fault import Cause, Fault
from referee._bots.kinds import (
    FileBot,
    HouseBot,
    ModuleBot,
    PythonSource,
)
from referee._errors import suggest

FILE_MODULE = "__bot__"  # not the file's own name, which may be a real module's, as in random.py
# Holds a module named FILE_MODULE, for the processes that `multiprocessing` starts afresh.
_FOR_SPAWNED = os.path.join(os.path.dirname(__file__), "spawned")


def load(bot: PythonSource | HouseBot) -> Any:
    """Import the bot's code and return its function or class."""
    if isinstance(bot, HouseBot):
        return find_bot(import_module(bot.module), bot)
    # A lone file's folder goes last, or its name could hide a real module, as random.py would.
    sys.path.insert(0 if bot.has_modules else len(sys.path), bot.search)
    if isinstance(bot, ModuleBot):
        sys.argv = [bot.module]
        return find_bot(import_module(bot.module), bot)
    sys.argv = [bot.file]
    sys.path.append(_FOR_SPAWNED)
    return find_bot(run_file(bot.file), bot)


def find_bot(module: ModuleType, bot: PythonSource | HouseBot) -> Any:
    """The function or class that `bot` means, in its imported module."""
    where = os.path.basename(bot.file) if isinstance(bot, FileBot) else bot.module
    if not bot.attr:
        return _only_bot(module, where)
    try:
        return reduce(getattr, bot.attr.split("."), module)
    except AttributeError:
        public = [name for name in vars(module) if not name.startswith("_")]
        raise Fault(
            Cause.NO_ACT, f'{where} has no "{bot.attr}"{suggest(bot.attr, public)}'
        ) from None


def site_folders() -> list[str]:
    """Where packages are installed."""
    return [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]


def run_file(path: str) -> ModuleType:
    """Import a bot's file as FILE_MODULE."""
    with open(path, "rb") as file:
        code = _compiled(file.read(), path)
    module = sys.modules[FILE_MODULE] = ModuleType(FILE_MODULE)
    module.__file__ = path
    exec(code, vars(module))
    return module


@lru_cache(maxsize=64)
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def _only_bot(module: ModuleType, where: str) -> Any:
    if hasattr(module, "act"):
        return module.act
    found = [v for v in vars(module).values() if isinstance(v, type) and hasattr(v, "act")]
    classes = list(dict.fromkeys([c for c in found if c.__module__ == module.__name__] or found))
    if len(classes) == 1:
        return classes[0]
    if not classes:
        raise Fault(
            Cause.NO_ACT, f"{where} has no function act(view) and no class with act(self, view)"
        )
    names = [c.__name__ for c in classes]
    raise Fault(
        Cause.NO_ACT,
        f"{where} has several classes with act ({', '.join(names)}); "
        f'keep one, add the line "act = {names[-1]}", or name it as {where}:{names[-1]}',
    )
