"""Hiding from a Python bot what it could not count on in a league, so that a check shows it.

It catches accidents, and is no defence: only a sandbox is.
"""

import errno
import os
import sys
import tempfile
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from referee._bots.kinds import Bot

# What referee's base install brings, by the names that are imported.
_EVERYWHERE = {
    *("referee", "numpy", "click", "filelock", "flask", "jinja2", "msgspec", "pluggy", "psutil"),
    *("yaml", "tabulate", "tqdm", "blinker", "colorama", "itsdangerous", "markupsafe", "werkzeug"),
    *("chardet", "packaging", "platformdirs", "python_calamine", "waitress", "wcwidth"),
}
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/dev", "/proc", "/etc/alternatives")


def imitate_contest(bot: Bot) -> None:
    """Hide other packages, and at the level "sandbox" the house bots, files and network too."""
    sys.meta_path.insert(0, _Packages(bot))
    if bot.imitates == "sandbox":
        sys.addaudithook(_Files(bot))


class _Packages:
    def __init__(self, bot: Bot) -> None:
        self._allowed = _EVERYWHERE | (set() if bot.imitates == "sandbox" else {"referee_bots"})
        self._own = [*bot.own, *filter(None, [bot.packages])]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None or name in self._allowed or name in sys.stdlib_module_names:
            return None
        specs = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
        paths = [Path(place) for place in places if os.path.isabs(place)]
        is_own = any(path.is_relative_to(own) for path in paths for own in self._own)
        is_installed = any(part.endswith("-packages") for path in paths for part in path.parts)
        if not is_own and (is_installed or name == "referee_bots"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec


class _Files:
    def __init__(self, bot: Bot) -> None:
        # A sandbox has an empty folder for temporary files, whatever ours holds.
        tempfile.tempdir = tempfile.mkdtemp(dir=os.path.dirname(bot.own[0]))
        ours = os.path.dirname(str(sys.modules["referee"].__file__))
        shown = (tempfile.tempdir, *bot.own, bot.packages, ours, *_SYSTEM)
        python = [sys.base_prefix, *(path for path in sys.path if path.endswith("-packages"))]
        self._shown = [os.path.realpath(path) for path in (*shown, *python) if path]

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir") and not isinstance(arguments[0], int):
            path = Path(os.path.realpath(os.fsdecode(arguments[0] or ".")))
            is_new = event == "open" and arguments[2] & os.O_CREAT and path.parent == Path("/tmp")
            if is_new:
                self._shown.append(str(path))
            elif not any(map(path.is_relative_to, self._shown)):
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), arguments[0])
        elif event == "socket.getaddrinfo" and arguments[0] not in (None, "localhost", "127.0.0.1"):
            raise OSError(errno.ENETUNREACH, "a sandbox has no network")
