"""Choosing how a bot's process is started, by its kind, its isolation and the system."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.kinds import Bot, FileBot, ModuleBot, PythonSource
from referee._seats.process.child import Launcher
from referee._seats.process.plan import HOST, LaunchPlan, python_command
from referee._seats.seat import Start

# One thread each: the cores are shared out among workers, and thread pools eat the memory limit.
REPEATABLE_ENV = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


class Confinement(Struct, frozen=True):
    """`hidden` paths are kept from a sandbox, and `secrets` from any bot's environment."""

    sandboxed: bool
    hidden: Collection[str]
    secrets: Collection[str]


def match_launcher(bot: Bot, start: Start, how: Confinement) -> Launcher:
    """A launcher for matches like the one in `start`."""
    plan = LaunchPlan(memory=start.limits.memory)
    if not isinstance(bot, PythonSource):
        return _launcher(replace(plan, command=bot.words), bot, how)
    # On macOS, system libraries that a bot's import may have used do not survive a fork.
    once = sys.platform == "linux" and not how.sandboxed
    preload = ["inspect", *(() if once else _worth_preloading(bot))]
    plan = replace(plan, bot=bot, import_once=once, rules=start.rules, seats=start.seats)
    return _launcher(replace(plan, preload=tuple(preload)), bot, how)


def build_launcher(bot: Bot, command: tuple[str, ...], memory: int, how: Confinement) -> Launcher:
    """A launcher for a build step, which may write to the bot's folder."""
    return _launcher(LaunchPlan(memory=memory, command=command), bot, how, building=True)


def _launcher(plan: LaunchPlan, bot: Bot, how: Confinement, building: bool = False) -> Launcher:
    # Java sizes its heap by the machine, which can be past the limit before main runs.
    ours = REPEATABLE_ENV | {"JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={plan.memory}"}
    # A bot that forgets to flush should fail on every machine, not only on the instructor's.
    withheld = {"PYTHONUNBUFFERED", *how.secrets}
    env = {key: value for key, value in os.environ.items() if key not in withheld} | ours
    # Our host adds a bot's packages itself, once it has imported its own.
    if plan.command and bot.packages:
        path = os.pathsep.join(filter(None, [bot.packages, env.get("PYTHONPATH")]))
        plan = replace(plan, extra_env={"PYTHONPATH": path})
    if sys.platform == "win32":
        from referee._seats.process.windows.launcher import WindowsLauncher

        return WindowsLauncher(plan, bot.cwd, env | plan.extra_env)
    from referee._seats.process.posix.client import PosixLauncher

    if not how.sandboxed:
        return PosixLauncher(plan, bot.cwd, env)
    from referee._seats.sandbox import bubblewrap

    # The launcher starts in /, where a relative PYTHONPATH cannot lead it to a bot's files.
    if plan.bot and bubblewrap.can_nest():
        prefix, scratch = bubblewrap.confine_launcher(bot, how.hidden, ours)
        return PosixLauncher(replace(plan, scratch=scratch), "/", {}, prefix)
    first = {"PYTHONPATH": bot.packages} if plan.extra_env else {}
    command = plan.command or python_command(HOST, plan.encode())
    confined = bubblewrap.confine(command, bot, how.hidden, ours | first, building)
    # Bubblewrap's own environment can be read from inside.
    return PosixLauncher(
        LaunchPlan(memory=plan.memory, command=tuple(confined), no_env=True), "/", env
    )


def _worth_preloading(bot: FileBot | ModuleBot) -> Iterator[str]:
    """Our NumPy, for a bot that is imported in each match and seems to want it."""
    if sys.platform != "linux" or bot.packages or not isinstance(bot, FileBot):
        return
    with suppress(OSError):
        sources = [
            Path(bot.file),
            *(Path(bot.search).glob("*.py") if bot.search in bot.own else ()),
        ]
        for source in filter(Path.is_file, sources[:20]):  # a build can leave a pipe
            with source.open("rb") as file:
                if b"import numpy" in file.read(2**16):
                    yield "numpy.random"
                    return
