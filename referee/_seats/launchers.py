"""Choosing how a bot's process is started, by its kind, its isolation and the system."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.kinds import Bot, FileBot, ModuleBot, PythonSource
from referee._seats.process.child import Launcher
from referee._seats.process.plan import HOST, LaunchPlan, python_command
from referee._seats.seat import Start

if TYPE_CHECKING:
    from referee._seats.sandbox.client import SandboxServers

# One thread each: the cores are shared out among workers, and thread pools eat the memory limit.
REPEATABLE_ENV = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


class Confinement(Struct, frozen=True):
    """`hidden` paths are kept from a sandbox, and `secrets` from any bot's environment.

    A sandboxed bot is started by one of `sandboxes`, and any other has none.
    """

    sandboxes: "SandboxServers | None"
    hidden: Collection[str]
    secrets: Collection[str]


def match_launcher(bot: Bot, start: Start, how: Confinement) -> Launcher:
    """A launcher for matches like the one in `start`."""
    plan = LaunchPlan(memory=start.limits.memory, rules=start.rules, seats=start.seats)
    if not isinstance(bot, PythonSource):
        return _launcher(replace(plan, command=bot.words), bot, how)
    # On macOS, system libraries that a bot's import may have used do not survive a fork.
    once = sys.platform == "linux" and not how.sandboxes
    preload = () if once else tuple(_worth_preloading(bot))
    return _launcher(replace(plan, bot=bot, import_once=once, preload=preload), bot, how)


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

    if not how.sandboxes:
        return PosixLauncher(plan, bot.cwd, env)
    from referee._seats.sandbox import bubblewrap
    from referee._seats.sandbox.system_calls import call_filter

    first = {"PYTHONPATH": bot.packages} if plan.extra_env else {}
    if not building and bubblewrap.can_nest():
        return _shared_launcher(plan, bot, how, ours, first)
    command = plan.command or python_command(HOST, plan.encode())
    needs = bubblewrap.runtime(command, bot, how.hidden, ours | first, building)
    # Bubblewrap's own environment can be read from inside.
    plan = LaunchPlan(
        memory=plan.memory,
        command=tuple(bubblewrap.confine(needs, bot, how.hidden, building)),
        no_env=True,
        call_filter=call_filter(),
    )
    # The launcher starts in /, where a relative PYTHONPATH cannot lead it to a bot's files.
    return PosixLauncher(plan, "/", env)


def _shared_launcher(
    plan: LaunchPlan, bot: Bot, how: Confinement, ours: dict[str, str], first: dict[str, str]
) -> Launcher:
    """A launcher that forks each match's sandbox from a process that other bots use too."""
    from referee._seats.sandbox import bubblewrap
    from referee._seats.sandbox.client import SandboxLauncher
    from referee._seats.sandbox.mounts import SCRATCH, scratch_folders
    from referee._seats.sandbox.requests import ServerPlan
    from referee._seats.sandbox.system_calls import call_filter

    assert how.sandboxes
    command, shown, env = bubblewrap.runtime(plan.command, bot, how.hidden, ours | first)
    copies = bubblewrap.copies_folder(bot, shown, how.hidden)
    prefix = bubblewrap.confine_launcher(bot, shown, how.hidden, ours, copies)
    common = ServerPlan(
        copies=copies,
        scratch=SCRATCH,
        call_filter=call_filter(),
        preload=plan.preload,
        rules=plan.rules,
        seats=plan.seats,
    )
    orders = LaunchPlan(
        memory=plan.memory,
        bot=plan.bot,
        command=command,
        extra_env=env | {"PWD": bot.cwd} if command else {},
        no_env=True,
        home=bot.own[0] if copies else "",
        cwd=bot.cwd,
        writable_cwd=bot.cwd in {*scratch_folders(bot, shown)} - {*SCRATCH},
    )
    return SandboxLauncher(how.sandboxes.get(prefix, common), orders)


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
