"""What a launcher is to start, as plain data."""

import json
import sys
from typing import Self

import msgspec
from msgspec import Struct

from referee._bots.kinds import FileBot, ModuleBot
from referee._game.rules import Rules

HOST = "referee._seats.process.host"
SPAWN, KILL = b"s", b"k"  # requests to a launcher
FILTER_DESCRIPTOR = 9


def python_command(module: str, *arguments: str) -> list[str]:
    """Run one of our modules' `main`, without the working directory on the import path."""
    return [sys.executable, "-P", "-B", "-c", f"from {module} import main; main()", *arguments]


class Plan(Struct, frozen=True, omit_defaults=True):
    """Data that is handed to one of our processes as text."""

    def encode(self) -> str:
        # Not msgspec's JSON, which refuses a path that is not valid Unicode.
        return json.dumps(msgspec.to_builtins(self))

    @classmethod
    def decode(cls, text: str | bytes) -> Self:
        return msgspec.convert(json.loads(text), cls)


class LaunchPlan(Plan, frozen=True, kw_only=True):
    """Either a Python `bot`, which our host runs, or a `command`."""

    memory: int
    bot: FileBot | ModuleBot | None = None
    command: tuple[str, ...] = ()
    extra_env: dict[str, str] = {}  # for the command, on top of the launcher's own
    no_env: bool = False  # the command gets nothing of the launcher's environment
    call_filter: bytes = b""  # for a command that is bubblewrap to read at FILTER_DESCRIPTOR

    # For an entrant's own launcher:
    import_once: bool = False  # import the bot in the launcher, and fork it for each match
    preload: tuple[str, ...] = ()  # trusted modules that every match would import
    rules: Rules = Rules()  # with `seats`, which caches are worth filling before the first fork
    seats: int = 2

    # For the sandbox's launcher:
    home: str = ""  # the folder that holds all of the bot's files
    cwd: str = ""
    writable_cwd: bool = False
