"""What a process of its own would give a bot, swapped in and out of the one process there is."""

import os
import sys
from itertools import islice
from types import ModuleType
from typing import Any, ClassVar

from referee._seats import global_rngs
from referee._seats.loader import FILE_MODULE


class Surroundings:
    """A working directory, an import path, the global generators, and the modules from `home`.

    So no global survives from another match, and two bots can each have a `helper.py`.
    """

    _in_place: ClassVar["Surroundings | None"] = None
    _callers: ClassVar["Surroundings"]

    def __init__(self, home: str = "") -> None:
        self._home = home
        self._saved: tuple[str, list[str], Any] | None = None
        self._modules: dict[str, ModuleType] = {}
        self._shared = 0  # how many modules there were before its own

    def enter(self) -> None:
        """Put these in place until others are. At first they are a copy of the caller's."""
        other = Surroundings._in_place
        if other is self:
            return
        if other is None:
            other = Surroundings._callers = Surroundings()
        other._put_away()
        self._saved = self._saved or Surroundings._callers._saved
        self._bring_back()
        Surroundings._in_place = self

    def leave(self) -> None:
        """Give the caller its own again, if these are in place."""
        if Surroundings._in_place is self:
            Surroundings._in_place = None
            self._put_away()
            Surroundings._callers._bring_back()

    def _put_away(self) -> None:
        self._saved = os.getcwd(), sys.path[:], global_rngs.save()
        if self._home:
            newest = islice(reversed(sys.modules), max(0, len(sys.modules) - self._shared))
            own = [name for name in list(newest) if name in self._modules or self._owns(name)]
            self._modules = {name: sys.modules.pop(name) for name in own}

    def _bring_back(self) -> None:
        assert self._saved
        cwd, sys.path[:], generators = self._saved
        os.chdir(cwd)
        global_rngs.restore(generators)
        self._shared = len(sys.modules)
        sys.modules.update(self._modules)

    def _owns(self, name: str) -> bool:
        top = name.partition(".")[0]
        stem = os.path.join(self._home, top)
        about = getattr(sys.modules[name], "__dict__", {})  # an attribute can wake a lazy module
        places = [about.get("__file__"), *(about.get("__path__") or ())]
        inside = any(f"{place}{os.sep}".startswith(stem + os.sep) for place in places)
        return top == FILE_MODULE or (top != "referee" and (inside or f"{stem}.py" in places))
