"""The bubblewrap command lines that confine one bot."""

import os
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import referee
from referee._bots.kinds import Bot
from referee._seats.loader import site_folders
from referee._seats.process.plan import FILTER_DESCRIPTOR
from referee._seats.sandbox import namespaces, runtimes
from referee._seats.sandbox.mounts import SCRATCH, mounts, scratch_folders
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
# Only our own launcher runs here. It needs the real /proc to be allowed to mount another.
# `namespaces` takes away the rest before any of a bot runs.
_FOR_LAUNCHER = (
    *("--unshare-user", "--unshare-ipc", "--unshare-net", "--unshare-uts", "--cap-drop", "ALL"),
    *("--clearenv", "--hostname", "sandbox", "--bind", "/proc", "/proc", "--dev", "/dev"),
)


class Runtime(NamedTuple):
    """A command as it is run in a sandbox, with the installed paths that it needs to see."""

    command: tuple[str, ...]
    shown: list[str]
    env: dict[str, str]


def runtime(
    command: Sequence[str],
    bot: Bot,
    hidden: Iterable[str],
    env: Mapping[str, str],
    building: bool = False,
) -> Runtime:
    """What a command needs, or with no command, what our host for a Python bot does."""
    first, shown, env = env.get("PYTHONPATH"), _shown(bot), _environment(env)
    hidden = _hidden(hidden)
    if command and (program := runtimes.installed_program(command[0], bot)):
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
    return Runtime(tuple(command), shown, env)


def confine(needs: Runtime, bot: Bot, hidden: Iterable[str], building: bool) -> list[str]:
    """The command in a sandbox of its own, seeing the bot's files but nothing in `hidden`."""
    (command, shown, env), hidden = needs, _hidden(hidden)
    scratch, size = scratch_folders(bot, shown), namespaces.SCRATCH_SIZE
    if building:
        scratch, size = tuple(set(scratch) - {bot.cwd}), namespaces.LARGEST_FILE
    return [
        require_bubblewrap(),
        *CONFINE,
        *("--seccomp", str(FILTER_DESCRIPTOR)),
        *_IDENTITY,
        *mounts(shown, bot.own, hidden, scratch, size, building),
        *_set(env),
        *("--dir", bot.cwd, *_SEAL, "--chdir", bot.cwd),
        PRLIMIT,
        *(f"--{name}={value}" for name, value in namespaces.resource_limits().items()),
        "--",
        *command,
    ]


def copies_folder(bot: Bot, shown: Iterable[str], hidden: Collection[str]) -> str:
    """The hidden folder that holds this bot's copy and others', if they can share a launcher.

    Each match covers that folder, so it must hold nothing else that a bot needs.
    """
    if len(bot.own) != 1 or not Path(bot.cwd).is_relative_to(bot.own[0]):
        return ""
    copies = next((str(p) for p in Path(bot.own[0]).parents if str(p) in hidden), "/")
    needed = (*shown, *SCRATCH, "/proc", "/etc/passwd")
    return "" if any(_is_in(path, copies) for path in needed) else copies


def confine_launcher(
    bot: Bot, shown: list[str], hidden: Iterable[str], env: Mapping[str, str], copies: str
) -> list[str]:
    """The command to run a launcher under. It is the same for all the bots in `copies`."""
    own, scratch, hidden = bot.own, scratch_folders(bot, shown), _hidden(hidden)
    if copies:
        own, scratch = (copies,), SCRATCH
        hidden = {
            path
            for path in hidden
            if not _is_in(path, copies) or (path != bot.own[0] and _is_in(path, bot.own[0]))
        }
    return [
        require_bubblewrap(),
        *_FOR_LAUNCHER,
        *_IDENTITY,
        *mounts(shown, own, hidden, scratch, 0),
        *_set(_environment(env)),
        *(*_SEAL, "--chdir", "/"),
    ]


@cache
def can_nest() -> bool:
    """Whether `confine_launcher` works here. Some AppArmor profiles bar a sandbox in a sandbox."""
    nobody = Bot(cwd="/")
    prefix = confine_launcher(nobody, _shown(nobody), [], {}, "")
    trial = [*prefix, sys.executable, "-I", "-S", namespaces.__file__]
    return subprocess.run(trial, capture_output=True, env={}).returncode == 0


def _is_in(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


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
