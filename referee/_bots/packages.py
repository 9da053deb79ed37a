"""Folders of installed packages: built with uv, and cached by the versions that they hold."""

import hashlib
import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from referee._bots.fault import Cause, Fault
from referee._bots.scratch import remove_tree
from referee._errors import RefereeError, missing_extra
from referee._output import write_state
from referee._text import excerpt, printable

INSTALL_SECONDS = 1800

# uv does not read pip's variables, which is where many organisers have named their index.
_FROM_PIP = {
    "PIP_INDEX_URL": ("UV_INDEX_URL", " "),
    "PIP_EXTRA_INDEX_URL": ("UV_EXTRA_INDEX_URL", " "),
    "PIP_FIND_LINKS": ("UV_FIND_LINKS", ","),
    "PIP_CERT": ("SSL_CERT_FILE", " "),
}
_TRUE = ("y", "yes", "t", "true", "on", "1")  # as pip reads a switch
_CONTROL = "packaging"  # small, and chosen by no bot
_NO_SOLUTION = re.compile(r"\W*(error: )?No solution found")
_NO_DOWNLOAD = re.compile(r"\W*(error: )?Failed to (fetch|download)")
_SOURCES = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS")


def resolve(requirements: Sequence[str]) -> dict[str, str]:
    """Install these unless they are cached, and return the version of each package that it took."""
    note = _cache() / f"{_key(requirements)}.json"
    with suppress(OSError, ValueError):
        pins: dict[str, str] = json.loads(note.read_bytes())
        if _folder(pins).is_dir():
            return pins
    pins = _install(requirements)
    with suppress(RefereeError):  # it only saves time
        write_state(note, json.dumps(pins))
    return pins


def environment(pins: Mapping[str, str]) -> str:
    """The folder that holds exactly these versions, installed now if need be. Raises `Fault`."""
    if not pins:
        return ""
    if not _folder(pins).is_dir():
        _install(_exactly(pins), pins)
    return str(_folder(pins))


def _install(requirements: Sequence[str], pins: Mapping[str, str] | None = None) -> dict[str, str]:
    from packaging.utils import canonicalize_name

    try:
        _cache().mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=_cache(), prefix="."))
    except OSError as error:
        raise RefereeError(
            f"cannot keep packages in {printable(str(_cache()))}: {error.strerror}; "
            "make that folder writable or, except on Windows, set XDG_CACHE_HOME to another"
        ) from None
    try:
        target = draft / "packages"
        target.mkdir()
        if sys.stderr and sys.stderr.isatty():  # this can take minutes
            print(f"Installing {excerpt(', '.join(requirements))}", file=sys.stderr)
        if said := _run_uv(requirements, target, ["--no-deps"] if pins else []):
            remove_tree(target)
            raise _blame(said, target)
        found: dict[str, str] = {
            canonicalize_name(d.name): d.version for d in distributions(path=[str(target)])
        }
        folder = _folder(pins or found)
        try:
            target.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another referee has just built the same
                raise
        return dict(sorted(found.items()))
    finally:
        remove_tree(draft)


def _blame(said: str, target: Path) -> Exception:
    """Whose failure an installation was, found by trying one in which no bot has a say.

    uv quotes requirements and packages' metadata, so only the first words of `said` are its own.
    """
    control = _run_uv([_CONTROL], target, ["--no-deps", "--refresh"])
    # An index of approved packages may lack it. uv gives an address only if that let it down, and
    # finds "no versions" on a page that is no index, such as one to log in.
    is_absent = _NO_SOLUTION.match(control) and not re.search("://|no versions", control)
    if not control or (is_absent and not _NO_DOWNLOAD.match(said)):
        return Fault(Cause.REQUIREMENTS, f"its requirements cannot be met: {excerpt(said, 600)}")
    cause = excerpt(said if is_absent else control, 600)
    return RefereeError(f"packages cannot be installed here, and no bot is blamed: {cause}")


def _run_uv(requirements: Sequence[str], target: Path, flags: list[str]) -> str:
    """Install into `target`. Returns why that failed; empty if it did not."""
    try:
        from uv import find_uv_bin
    except ImportError:
        raise missing_extra("install_requirements", "packages") from None
    env = _uv_environment()
    if any(env.get(f"{tool}_NO_INDEX", "").lower() in _TRUE for tool in ("UV", "PIP")):
        flags = [*flags, "--no-index"]
    command = [
        *(find_uv_bin(), "pip", "install", "--quiet", "--color=never", "--python", sys.executable),
        *("--only-binary", ":all:"),  # a source distribution would run its own code as it builds
        *("--link-mode=copy", "--compile-bytecode", "--target", str(target), *flags, "-r", "-"),
    ]
    try:
        done = subprocess.run(
            command,
            input="\n".join(requirements),
            cwd=target.parent,  # where no bot's uv.toml or wheel can lie
            env=env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Fault(
            Cause.REQUIREMENTS, f"its requirements took over {INSTALL_SECONDS} s to install"
        ) from None
    said = " ".join(word for word in done.stderr.split() if word.strip("×│├╰─▶"))
    return (said or f"uv exited with status {done.returncode}") if done.returncode else ""


def _uv_environment() -> dict[str, str]:
    env = dict(os.environ)
    for pip_name, (name, separator) in _FROM_PIP.items():
        if value := env.get(pip_name):
            env.setdefault(name, value if os.path.exists(value) else separator.join(value.split()))
    if links := env.get("UV_FIND_LINKS"):
        places = (os.path.abspath(p) if os.path.exists(p) else p for p in links.split(","))
        env["UV_FIND_LINKS"] = ",".join(places)
    return env


def _exactly(pins: Mapping[str, str]) -> list[str]:
    return [f"{name}=={version}" for name, version in sorted(pins.items())]


def _folder(pins: Mapping[str, str]) -> Path:
    return _cache() / _key(_exactly(pins), by_source=False)


def _key(requirements: Sequence[str], by_source: bool = True) -> str:
    """What a requirement resolves to depends on the index. What a version holds does not."""
    sources = [_uv_environment().get(name) for name in _SOURCES] if by_source else []
    python = sys.implementation.cache_tag, sysconfig.get_platform()
    return hashlib.sha256(json.dumps([requirements, python, sources]).encode()).hexdigest()[:20]


def _cache() -> Path:
    from platformdirs import user_cache_path

    return (user_cache_path("referee", appauthor=False) / "packages").resolve()
