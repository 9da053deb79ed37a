"""The installed programs that a sandboxed bot may see: the system, our Python, and its own."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path

import referee
from referee._bots.kinds import Bot
from referee._seats.loader import site_folders

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib*", "/etc/alternatives", "/etc/ld.so.cache", "/etc/java*")
_LIBRARIES = ("lib", "lib64", "libexec")
# Around a program that has no installation to itself, only these are shown.
_RUNTIME_PARTS = ("bin", *_LIBRARIES, "conf", "include", "pyvenv.cfg")
_VERSION_MANAGERS = ("asdf", "goenv", "jenv", "mise", "nodenv", "pyenv", "rbenv")


@cache
def system_paths() -> list[str]:
    return [path for pattern in _SYSTEM for path in sorted(glob(pattern))]


@cache
def python_paths() -> list[str]:
    roots = (sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix))
    parts = [os.path.join(root, part) for root in roots for part in _RUNTIME_PARTS]
    return [*parts, *paths_of(sys.executable), *site_folders(), *referee.__path__]


def installed_program(name: str, bot: Bot) -> str | None:
    """The installed program that `name` means; None for the bot's own file, or a barred one."""
    if name == sys.executable:
        return name
    if os.sep in name:
        path = os.path.abspath(os.path.join(bot.cwd, name))
        installed = has_own_packages(path) or (os.path.isabs(name) and name not in bot.own)
        return path if installed and not bot.submitted else None
    found = shutil.which(name)
    if name in ("python", "python3") and (found is None or Path(found).parent.name == "shims"):
        return sys.executable
    return found and _behind_shim(found)


def has_own_packages(program: str) -> bool:
    """Whether a program is in a virtual environment."""
    return (
        Path(program).parent.with_name("pyvenv.cfg").exists() if program.count("/") > 1 else False
    )


def paths_of(program: str, hidden: Collection[str] | None = None) -> list[str]:
    """What a program needs, found by following its links one at a time.

    That includes its whole installation only if it is known what is `hidden`.
    """
    paths: list[str] = []
    home = os.path.realpath(os.path.expanduser("~"))
    files = [Path(program)]
    while files[-1].is_symlink() and len(files) < 10:
        files.append(Path(os.path.abspath(files[-1].parent / files[-1].readlink())))
    for file in (*files, Path(program).resolve()):
        root = file.parents[1] if file.parent.name == "bin" else None
        if not root:
            paths.append(str(file))
        elif os.path.realpath(root) == home != "/":
            # The rest of ~/bin is the user's own scripts, which may hold passwords.
            paths += [str(file), *(str(root / part) for part in _LIBRARIES)]
        elif root != Path("/"):
            paths += [str(root / part) for part in _RUNTIME_PARTS]
        if hidden is not None:
            paths += installation(file.parent, hidden)
    return paths


def installation(programs: Path, hidden: Collection[str]) -> list[str]:
    """The parts of the toolchain whose programs are in this folder, whatever they are called.

    There are none unless it has a `lib`, and a root that is no place for anyone's own files.
    Even then, dot files and what other users may not read are left out.
    """
    root, home = programs.parent if programs.name == "bin" else programs, os.path.expanduser("~")
    real = Path(os.path.realpath(root))
    personal = (os.path.realpath(path) for path in (home, f"{home}/.local", *hidden))
    if len(real.parts) < 3 or real.is_relative_to("/usr"):
        return []
    with suppress(OSError):
        is_project = (root / "pyvenv.cfg").exists() or (root / ".git").exists()
        is_personal = is_project or any(Path(path).is_relative_to(real) for path in personal)
        if (root / "lib").is_dir() and not is_personal:
            parts = (part for part in root.glob("[!.]*") if not part.is_symlink())
            return [str(part) for part in parts if part.stat().st_mode & stat.S_IROTH]
    return []


@cache
def _behind_shim(program: str) -> str:
    """The real program, where this is a version manager's stand-in that needs the user's home."""
    path = Path(program)
    manager = path.parent.parent.name.lstrip(".") if path.parent.name == "shims" else ""
    if (rustup := path.with_name("rustup")).exists() and rustup.samefile(path):
        manager = str(rustup)
    elif manager not in _VERSION_MANAGERS:
        return program
    with suppress(OSError, subprocess.SubprocessError):
        # From the root, so that no file of a bot's chooses the version.
        said = subprocess.run(
            [manager, "which", path.name], cwd="/", capture_output=True, timeout=30, check=True
        )
        return os.fsdecode(said.stdout.strip())
    return program
