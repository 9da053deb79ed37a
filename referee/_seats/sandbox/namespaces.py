"""A fresh sandbox for one match, forked inside the read-only one that bubblewrap has built.

Starting Python takes far longer than a quick match. So bubblewrap confines a launcher that has
imported our host and none of the bot, and each match is a fork of it with new user, process, mount,
network and IPC namespaces, new scratch folders, and no capabilities. Run as a script, this module
tries that once, and exits with status 0 if the system allows it.
"""

import ctypes
import fcntl
import os
import resource
import shutil
import signal
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

SCRATCH_SIZE = 16 * 2**20
LARGEST_FILE = 512 * 2**20
# Set inside, where the first counts this sandbox's threads and not all of the user's.
RESOURCE_LIMITS = {"nproc": 512, "nofile": 256, "fsize": LARGEST_FILE}
USER = 1000  # who runs inside bubblewrap: without capabilities, 0 cannot be mapped again

_COPIED_SIZE = 2 * 2**20
_NEW_MOUNTS = 0x20000
_NEW_OTHERS = 0x02000000 | 0x08000000 | 0x10000000 | 0x20000000 | 0x40000000
_READ_ONLY, _NO_SUID, _NO_DEV, _NO_EXEC, _RECURSIVE_BIND = 1, 2, 4, 8, 0x5000
_SET_PARENT_DEATH_SIGNAL, _SET_DUMPABLE, _DROP_FROM_BOUNDING_SET = 1, 4, 24
_CAPABILITIES_VERSION = 0x20080522
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1

_libc = ctypes.CDLL(None, use_errno=True)


def fork(scratch: Sequence[str]) -> int:
    """As `os.fork`, but the child is in a new sandbox. The caller must exit after one use.

    The parent gets the id of the sandbox's init process, whose death ends all the others.
    """
    _unshare()
    trouble, on_trouble = os.pipe()
    if pid := os.fork():
        os.close(on_trouble)
        with open(trouble, "rb") as pipe:
            if said := pipe.read():
                os.waitpid(pid, 0)
                raise OSError(said.decode())
        return pid
    try:
        os.close(trouble)
        _confine(scratch)
        bot = os.fork()
    except BaseException as error:
        os.write(on_trouble, ascii(error).encode())
        os._exit(1)
    os.close(on_trouble)
    if bot:
        _be_init(bot)
    _libc.prctl(_SET_DUMPABLE, 1, 0, 0, 0)
    return 0


def resource_limits() -> dict[str, int]:
    """Each limit, lowered to any hard limit that we were started with."""
    hard = {name: resource.getrlimit(_number(name))[1] for name in RESOURCE_LIMITS}
    return {
        name: value if hard[name] == resource.RLIM_INFINITY else min(value, hard[name])
        for name, value in RESOURCE_LIMITS.items()
    }


def _number(limit: str) -> int:
    return int(getattr(resource, f"RLIMIT_{limit.upper()}"))


def _unshare() -> None:
    user, group = os.getuid(), os.getgid()
    _check(_libc.unshare(_NEW_OTHERS))
    _write("/proc/self/setgroups", "deny")
    _write("/proc/self/uid_map", f"{user} {user} 1")
    _write("/proc/self/gid_map", f"{group} {group} 1")
    _write("/proc/sys/user/max_user_namespaces", "0")  # or the bot could gain capabilities in one
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _confine(scratch: Sequence[str]) -> None:
    os.setsid()  # a signal to a process group crosses namespaces
    _check(_libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0))
    _check(_libc.unshare(_NEW_MOUNTS))
    _mount("proc", "/proc", "proc", _READ_ONLY | _NO_SUID | _NO_DEV | _NO_EXEC)
    for folder in scratch:
        _make_writable(folder)
    for name, value in resource_limits().items():
        resource.setrlimit(_number(name), (value, value))
    capability = 0
    while _libc.prctl(_DROP_FROM_BOUNDING_SET, capability, 0, 0, 0) == 0:
        capability += 1
    _check(_libc.capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24)))
    _check(_libc.prctl(_SET_DUMPABLE, 0, 0, 0, 0))  # so that the bot cannot trace init


def _make_writable(folder: str) -> None:
    """Cover a folder with an empty one in memory, and put back what it held.

    Small data files are copied, so that a bot can add to its log. The rest stays read-only.
    """
    room = _COPIED_SIZE
    covered = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    _mount("tmpfs", folder, "tmpfs", _NO_SUID | _NO_DEV, f"size={SCRATCH_SIZE}")
    with os.scandir(covered) as entries:
        for entry in sorted(entries, key=lambda e: (e.stat(follow_symlinks=False).st_size, e.name)):
            source, path = f"/proc/self/fd/{covered}/{entry.name}", f"{folder}/{entry.name}"
            if entry.is_symlink():
                os.symlink(os.readlink(source), path)
            elif _is_data(entry) and (size := entry.stat().st_size) <= room:
                shutil.copyfile(source, path)
                room -= size
            else:
                (os.mkdir if entry.is_dir() else os.mknod)(path)
                _mount(source, path, "", _RECURSIVE_BIND)
    os.close(covered)


def _is_data(entry: os.DirEntry[str]) -> bool:
    is_code = entry.name.endswith(".py") or entry.stat().st_mode & 0o111
    return entry.is_file() and not is_code


def _be_init(bot: int) -> NoReturn:
    """Reap orphans until the bot exits, then pass on its status as a shell would."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.closerange(0, 4096)
        while (ended := os.wait())[0] != bot:
            pass
        with suppress(OSError):  # reap the rest, so that their processor time is counted
            os.kill(-1, signal.SIGKILL)
            while True:
                os.wait()
        code = os.waitstatus_to_exitcode(ended[1])
        os._exit(code if code >= 0 else 128 - code)
    finally:
        os._exit(1)


def _mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    source_, target_, kind_, options_ = map(os.fsencode, (source, target, kind, options))
    _check(_libc.mount(source_, target_, kind_, ctypes.c_ulong(flags), options_))


def _write(path: str, text: str) -> None:
    with open(path, "wb", buffering=0) as file:
        file.write(text.encode())


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


if __name__ == "__main__":
    init = fork(["/tmp"])
    os._exit(init and os.waitstatus_to_exitcode(os.waitpid(init, 0)[1]))
