"""Noting the code that a Python bot really loads from beyond its own paths.

An audit hook sees every way of loading it, at any time in a match. The note goes to a file, which
works alike inline, in a bot's own process and in a worker.
"""

import json
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from referee._bots.kinds import Bot

_OURS = ("referee", "referee_bots")

_watched: dict[str, Bot] = {}  # by each file or folder whose code acts for that bot
_seen: dict[tuple[str, str], object] = {}  # the size and time of each file as a log last had it
_frozen: set[object] = set()  # loaded for every match, which a closer look would slow by half


def watch(bot: Bot) -> None:
    """From now on, add to the bot's `load_log` a line for each such file and its SHA-256."""
    if bot.load_log and _watched.get(bot.own[0]) is not bot:
        _watched.update(dict.fromkeys((os.path.dirname(bot.load_log), *bot.own), bot))
        file = getattr(bot, "file", "")
        if bot.is_copied and _within(os.path.realpath(file), bot.own):
            _frozen.add(file)
        _install()


@cache
def _install() -> None:
    sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "os.chdir":  # at every move of an inline bot
        return
    if event == "exec":
        _note(getattr(arguments[0], "co_filename", ""))
    elif event == "open" and str(arguments[0]).endswith(".py"):  # to be compiled, or given to exec
        _note(arguments[0], writing=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
    elif event == "import" and arguments[1]:  # a compiled module
        _note(arguments[1])
    elif event == "ctypes.dlopen" and arguments[0]:
        _note(arguments[0])


def _note(file: Any, writing: bool = False) -> None:
    if type(file) is str and file in _frozen:
        return
    with suppress(OSError, TypeError, ValueError):
        given = os.path.abspath(os.fsdecode(file))
        if given.endswith(">") or _is_library(given) or not (bot := _acting_bot()):
            return
        _watched.setdefault(given, bot)
        path = os.path.realpath(given)
        while not (writing or os.path.exists(path)):  # it is within a zip
            path = os.path.dirname(path)
        copies = (*(bot.own if bot.is_copied else ()), bot.packages)
        key = bot.load_log, path
        if writing:  # code that the bot makes for itself follows from the code that made it
            _seen[key] = None
        if _seen.get(key, ()) is None or _within(path, copies) or not os.path.isfile(path):
            return
        status = os.stat(path)
        if _seen.get(key) != (stamp := (status.st_size, status.st_mtime_ns)):
            _seen[key] = stamp
            from referee._bots.files import digest_of

            with open(bot.load_log, "a", encoding="ascii") as log:
                log.write(json.dumps([path, digest_of(Path(path))]) + "\n")


def _acting_bot() -> Bot | None:
    frame: FrameType | None = sys._getframe()
    while frame:
        path = frame.f_code.co_filename
        while path not in _watched and path != (path := os.path.dirname(path)):
            pass
        if path in _watched:
            return _watched[path]
        frame = frame.f_back
    return None


def _is_library(path: str) -> bool:
    """Whether this is part of the system, of Python, of an installed package or of referee."""
    ours = (os.path.dirname(str(sys.modules[n].__file__)) for n in _OURS if n in sys.modules)
    python = os.path.dirname(os.__file__), os.path.join(sys.base_prefix, "DLLs")
    installed = any(f"{os.sep}{kind}-packages{os.sep}" in path for kind in ("site", "dist"))
    return installed or _within(path, (*python, *ours, "/usr/lib", "/lib"))


def _within(path: str, places: tuple[str, ...]) -> bool:
    return any(place and (path + os.sep).startswith(os.path.join(place, "")) for place in places)
