"""The bubblewrap command lines that confine one bot."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import referee
from referee._bots.kinds import Bot
from referee._seats.loader import site_folders
from referee._seats.sandbox import namespaces, runtimes
from referee._seats.sandbox.mounts import mounts, scratch_folders
from referee._seats.sandbox.support import CONFINE, PRLIMIT, require_bubblewrap

_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_SEAL = ("--remount-ro", "/dev/pts", "--remount-ro", "/dev", "--remount-ro", "/")
# A user and a host that programs can look up, in files that tell nothing of the real ones.
_IDENTITY = (
    *("--uid", str(namespaces.USER), "--gid", str(namespaces.USER)),
    *(
        word
        for name in ("passwd", "group", "hosts")
        for word in ("--ro-bind", str(Path(__file__).with_name("etc") / name), f"/etc/{name}")
    ),
)
# Only our own launcher runs here. It needs the real /proc, to watch each match from outside it and
# to be allowed to mount another. `namespaces` takes away the rest before any of the bot runs.
_FOR_LAUNCHER = (
    *("--unshare-user", "--unshare-ipc", "--unshare-net", "--unshare-uts", "--cap-drop", "ALL"),
    *("--clearenv", "--hostname", "sandbox", "--bind", "/proc", "/proc", "--dev", "/dev"),
)


def confine(
    command: Sequence[str],
    bot: Bot,
    hidden: Iterable[str],
    env: Mapping[str, str],
    building: bool = False,
) -> list[str]:
    """`command`, seeing the bot's own files and its runtime but nothing in `hidden`."""
    first, shown, env = env.get("PYTHONPATH"), _shown(bot), _environment(env)
    hidden = _hidden(hidden)
    if program := runtimes.installed_program(command[0], bot):
        command = [program, *command[1:]]
        shown += runtimes.paths_of(program, hidden)
        env["PATH"] = os.pathsep.join([os.path.dirname(program), *_PATH])
        if runtimes.has_own_packages(program) and program != sys.executable:
            env["PYTHONPATH"] = ""
    for folder in filter(os.path.isabs, os.get_exec_path() if building else ()):
        # A script or a Makefile may call any toolchain that the build could have named itself.
        if parts := runtimes.installation(Path(folder), hidden):
            shown += parts
            env["PATH"] += os.pathsep + folder
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [first, env["PYTHONPATH"]]))
    scratch, size = scratch_folders(bot, shown), namespaces.SCRATCH_SIZE
    if building:
        scratch, size = tuple(set(scratch) - {bot.cwd}), namespaces.LARGEST_FILE
    return [
        require_bubblewrap(),
        *CONFINE,
        *_IDENTITY,
        *mounts(shown, bot.own, hidden, scratch, size, building),
        *_set(env),
        *("--dir", bot.cwd, *_SEAL, "--chdir", bot.cwd),
        PRLIMIT,
        *(f"--{name}={value}" for name, value in namespaces.resource_limits().items()),
        "--",
        *command,
    ]


def confine_launcher(
    bot: Bot, hidden: Iterable[str], env: Mapping[str, str]
) -> tuple[list[str], tuple[str, ...]]:
    """The command to run a Python bot's launcher under, and the scratch folders of each match."""
    shown = _shown(bot)
    scratch = scratch_folders(bot, shown)
    prefix = [
        require_bubblewrap(),
        *_FOR_LAUNCHER,
        *_IDENTITY,
        *mounts(shown, bot.own, _hidden(hidden), scratch, 0),
        *_set(_environment(env)),
        *(*_SEAL, "--chdir", "/"),
    ]
    return prefix, scratch


def empty_launcher() -> tuple[list[str], tuple[str, ...]]:
    """The same for no bot at all, to try the machine with."""
    return confine_launcher(Bot(cwd="/"), [], {})


@cache
def can_nest() -> bool:
    """Whether `confine_launcher` works here. Some AppArmor profiles bar a sandbox in a sandbox."""
    prefix, _ = empty_launcher()
    trial = [*prefix, sys.executable, "-I", "-S", namespaces.__file__]
    return subprocess.run(trial, capture_output=True, env={}).returncode == 0


def _shown(bot: Bot) -> list[str]:
    return [*runtimes.system_paths(), *runtimes.python_paths(), *filter(None, [bot.packages])]


def _hidden(paths: Iterable[str]) -> set[str]:
    house = find_spec("referee_bots")
    return {*paths, *(house.submodule_search_locations or () if house else ())}


def _environment(env: Mapping[str, str]) -> dict[str, str]:
    return {
        **env,
        "PATH": os.pathsep.join(_PATH),
        "PYTHONPATH": os.pathsep.join([*site_folders(), str(Path(referee.__file__).parents[1])]),
        "HOME": "/tmp",
        "USER": "bot",
        "LANG": "C.UTF-8",
    }


def _set(env: Mapping[str, str]) -> list[str]:
    return [word for name, value in env.items() for word in ("--setenv", name, value)]
