"""The modules that a bot imports from its folder, so that two can each have a `helper.py`."""

import os
import sys
from collections.abc import Collection
from itertools import islice
from types import ModuleType

from referee._seats.loader import FILE_MODULE, site_folders

_OURS = ("referee", "referee_bots")


class Neighbours:
    """One bot's own modules: those from `home`, and from any folder that it adds to the path.

    `names` are what it could import from `home`. Modules are looked through only when their
    number has changed, which is seldom.
    """

    def __init__(self, home: str, names: Collection[str]) -> None:
        self._home, self._names = home, names
        self._path = sys.path[:]
        self._own: dict[str, ModuleType] = {}
        self._displaced: dict[str, ModuleType] = {}
        self.count = -1  # of all modules, while there is nothing to swap until that changes
        self._others = self._all = 0  # how many there are without its own, and with them

    def bring_back(self) -> None:
        modules = sys.modules
        if len(modules) != self._others:
            taken = {name for name in self._names if name in modules and _local_place(name)}
            namesakes = [n for n in list(modules) if n.partition(".")[0] in taken] if taken else []
            self._displaced = {n: modules[n] for n in (*namesakes, *self._own) if n in modules}
            self._others = len(modules)
        for name in self._displaced:
            self._displaced[name] = modules.pop(name, self._displaced[name])
        modules.update(self._own)
        self._all = len(modules)
        self.count = -1 if self._displaced or self._own else self._all

    def put_away(self) -> None:
        modules, own = sys.modules, self._own
        if len(modules) != self._all:
            added = [entry for entry in sys.path if entry not in self._path]
            homes = tuple(os.path.join(os.path.abspath(p), "") for p in (self._home, *added))
            for name in list(islice(reversed(modules), max(0, len(modules) - self._all))):
                if name != FILE_MODULE and _local_place(name).startswith(homes):
                    own[name] = modules[name]
            self.count = -1
        for name in own:
            own[name] = modules.pop(name, own[name])
        modules.update(self._displaced)


def _local_place(name: str) -> str:
    """Where a module is from; empty if it is ours, Python's or an installed package's."""
    about = getattr(sys.modules[name], "__dict__", {})  # an attribute can wake a lazy module
    place = about.get("__file__") or next(iter(about.get("__path__") or ()), "")
    # A virtual environment, or Python itself, can lie inside a bot's folder.
    libraries = os.path.dirname(os.__file__), *site_folders()
    shared = name.partition(".")[0] in _OURS or str(place).startswith(libraries)
    return os.path.abspath(place) if place and not shared else ""
