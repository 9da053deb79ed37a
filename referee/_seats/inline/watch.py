"""Seeing, as a bot's file runs, when it first gets hold of something that the process shares.

Code can get beyond its arguments only by an import or a builtin, so the file has builtins of its
own. This is no defence against a bot that hides what it does.
"""

import builtins
import sys
from collections.abc import Callable, Collection
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any

import referee
from referee._seats.inline.state import EVERYTHING, RANDOM

# What a module of the standard library gives a hold on. Any other module may reach everything.
_REACH = {"random": RANDOM, "statistics": RANDOM} | dict.fromkeys(
    (
        *("__future__", "abc", "array", "bisect", "collections", "copy", "dataclasses", "enum"),
        *("fractions", "functools", "hashlib", "heapq", "itertools", "json", "math", "numbers"),
        *("operator", "re", "string", "time", "typing"),
    ),
    0,
)


def watched_builtins(neighbours: Collection[str], report: Callable[[int], bool]) -> dict[str, Any]:
    """Builtins that first `report` what they are about to reach.

    It returns whether the bot's own streams are in place. `neighbours` are modules beside the file.
    """

    def reporting(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            report(EVERYTHING)
            return function(*arguments, **keywords)

        return call

    def from_referee(name: str) -> Any:
        value = getattr(referee, name)
        if isinstance(value, ModuleType):
            report(EVERYTHING)
        elif isinstance(value, FunctionType):  # it may open a file, or play games
            value = vars(ours)[name] = reporting(value)
        else:
            vars(ours)[name] = value
        return value

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if name == "referee":
            return ours
        package = name.partition(".")[0]
        report(EVERYTHING if package in neighbours else _REACH.get(package, EVERYTHING))
        return __import__(name, globals, locals, fromlist, level)

    def print_(*values: object, file: Any = None, **how: Any) -> None:
        print(*values, file=file or (sys.stdout if report(0) else sys.stderr), **how)

    ours = ModuleType("referee")
    vars(ours)["__getattr__"] = from_referee
    own = {function.__name__: reporting(function) for function in (breakpoint, input, open)}
    return vars(builtins) | own | {"__import__": import_, "print": print_}
