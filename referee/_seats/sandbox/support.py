"""Whether this machine can make a sandbox, and the remedy if it cannot."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from referee._errors import RefereeError
from referee._seats.sandbox.mounts import mounts
from referee._seats.sandbox.runtimes import system_paths
from referee._text import excerpt

PRLIMIT = "/usr/bin/prlimit"
# No "--new-session": the launcher has started one, and pauses a bot by that process group.
CONFINE = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--clearenv", "--hostname", "sandbox"),
    *("--proc", "/proc", "--dev", "/dev"),
)
_OTHERWISE = 'Or, if you trust every bot, write "isolation: process" or give --isolation process'
_CONTAINER = "--security-opt seccomp=unconfined --security-opt apparmor=unconfined"
_CONTAINER_PROC = "--security-opt systempaths=unconfined"


@cache
def require_bubblewrap() -> str:
    """The path of a bubblewrap that works here. Never falls back to running unconfined."""
    if sys.platform != "linux":
        raise RefereeError(
            "The sandbox needs Linux. Run referee under WSL 2 on Windows, or in a Linux "
            f"container or virtual machine. {_OTHERWISE}"
        )
    if (bwrap := shutil.which("bwrap")) is None:
        raise RefereeError(
            "The sandbox needs bubblewrap 0.8 or later, and bwrap was not found. "
            f"Install it (sudo apt install bubblewrap). {_OTHERWISE}"
        )
    trial = subprocess.run(
        [bwrap, *CONFINE, *mounts(system_paths(), [], [], [], 0), PRLIMIT, "--version"],
        capture_output=True,
        text=True,
    )
    if trial.returncode:
        said = excerpt(trial.stderr.strip(), 300)
        raise RefereeError(
            f"bubblewrap cannot make a sandbox here ({said}). {_remedy(said)}. {_OTHERWISE}"
        )
    from referee._seats.sandbox.system_calls import call_filter  # ctypes is slow to import

    try:
        call_filter()
    except RefereeError as error:
        raise RefereeError(f"{error}. {_OTHERWISE}") from None
    return bwrap


def can_sandbox() -> bool:
    try:
        return bool(require_bubblewrap())
    except RefereeError:
        return False


def _remedy(said: str) -> str:
    if "prlimit" in said:
        return f"It needs {PRLIMIT}: install util-linux (on Alpine, util-linux-misc)"
    if "Unknown option" in said:
        return "It must be version 0.8 or later: upgrade it"
    if "mount proc" in said:
        return f"A container is hiding parts of /proc: start it with {_CONTAINER_PROC}"
    if any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))):
        return f"This container must allow namespaces: start it with {_CONTAINER} {_CONTAINER_PROC}"
    if _setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor bars user namespaces. Allow them to bubblewrap alone: save "
            '"profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }" as '
            "/etc/apparmor.d/bwrap, then run: sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    for name in ("kernel/unprivileged_userns_clone", "user/max_user_namespaces"):
        if _setting(name) == "0":
            return f"User namespaces are switched off: raise the sysctl {name.replace('/', '.')}"
    return (
        "It must be allowed to create user namespaces; "
        f"in a container, that takes {_CONTAINER} {_CONTAINER_PROC}"
    )


def _setting(name: str) -> str:
    path = Path("/proc/sys", name)
    return path.read_text().strip() if os.access(path, os.R_OK) else ""
