"""A fresh sandbox for one match, forked inside the read-only one that bubblewrap has built.

Starting Python takes far longer than a quick match. So bubblewrap confines a launcher that has
imported our host and none of any bot, and each match is one fork of it with new user, process,
mount, network and IPC namespaces, new scratch folders, and no capabilities. Run as a script, this
module tries that once, and exits with status 0 if the system allows it.
"""

import ctypes
import fcntl
import os
import resource
import signal
import socket
import stat
import struct
from collections.abc import Sequence
from contextlib import suppress

SCRATCH_SIZE = 16 * 2**20
LARGEST_FILE = 512 * 2**20
# Set inside, where the first counts this sandbox's threads and not all of the user's.
RESOURCE_LIMITS = {"nproc": 512, "nofile": 256, "fsize": LARGEST_FILE}
USER = 1000  # who runs inside bubblewrap: without capabilities, 0 cannot be mapped again

_COPIED_SIZE = 2 * 2**20
_SCRATCH_FILES = 8192  # an empty file takes the kernel's memory, but none of the folder's size
_NEW_USERS, _NEW_PROCESSES = 0x10000000, 0x20000000
_NEW_OTHERS = 0x20000 | 0x02000000 | 0x08000000 | 0x40000000  # mounts, cgroups, IPC and network
_SHARE_MEMORY_AND_FILES = 0x700
_INIT_STACK = 2**14
_READ_ONLY, _NO_SUID, _NO_DEV, _NO_EXEC, _RECURSIVE_BIND = 1, 2, 4, 8, 0x5000
_SET_PARENT_DEATH_SIGNAL, _SET_DUMPABLE, _SET_SECCOMP, _DROP_FROM_BOUNDING_SET = 1, 4, 22, 24
_FILTER_MODE, _INSTRUCTION_SIZE = 2, 8
_CAPABILITIES_VERSION = 0x20080522
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1

_libc = ctypes.CDLL(None, use_errno=True)
_libc.malloc.restype = ctypes.c_void_p


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Namespaces:
    """Makes this process the launcher, with the right to make namespaces for matches.

    The constructor returns in a fork. That is the first process of a namespace of its own, so
    every match ends when it does.
    """

    def __init__(self) -> None:
        self._proc = os.open("/proc", os.O_RDONLY | os.O_DIRECTORY)  # a match's own is read-only
        self._new_user(_NEW_PROCESSES)
        if launcher := os.fork():
            os.closerange(3, 4096)
            os._exit(os.waitpid(launcher, 0)[1] != 0)
        _check(_libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0))
        self._own_processes = os.open("/proc/self/ns/pid", os.O_RDONLY)
        _check(_libc.prctl(_SET_DUMPABLE, 0, 0, 0, 0))
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # an init process must run no handler
        self._limits = [(_number(name), (most, most)) for name, most in resource_limits().items()]
        self._stacks: dict[int, ctypes.c_void_p] = {}
        for name in ("mount", "capset"):  # ctypes looks each up on first use
            getattr(_libc, name)

    def fork(self) -> tuple[int, int]:
        """Fork into a new namespace of processes. Returns its init's id, and what `os.fork` did.

        Killing that init process kills all the others. It must be reaped after the fork.
        """
        _check(_libc.setns(self._own_processes, _NEW_PROCESSES))
        _check(_libc.unshare(_NEW_PROCESSES))
        init = self._start_init()
        try:
            return init, os.fork()
        except OSError:
            os.kill(init, signal.SIGKILL)
            self.reap(init)
            raise

    def reap(self, init: int) -> None:
        with suppress(ChildProcessError):
            os.waitpid(init, 0)
        _libc.free(self._stacks.pop(init))

    def lock(self, call_filter: bytes) -> None:
        """In a fork whose folders are ready: set its limits, and give up every privilege."""
        _check(_libc.prctl(_SET_DUMPABLE, 1, 0, 0, 0))
        self._new_user()  # so that the limit on threads counts this match's alone
        self._write("sys/user/max_user_namespaces", "0")  # or the bot could gain capabilities
        os.close(self._proc)
        os.close(self._own_processes)
        for limit, values in self._limits:
            resource.setrlimit(limit, values)
        capability = 0
        while _libc.prctl(_DROP_FROM_BOUNDING_SET, capability, 0, 0, 0) == 0:
            capability += 1
        if call_filter:
            program = _Filter(len(call_filter) // _INSTRUCTION_SIZE, call_filter)
            _check(_libc.prctl(_SET_SECCOMP, _FILTER_MODE, ctypes.byref(program), 0, 0))
        _check(_libc.capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24)))

    def _start_init(self) -> int:
        """Start a process that only sleeps, and has the kernel reap the orphans that it adopts.

        A fork of Python would take a millisecond. This one shares our memory and runs libc's
        `pause`. It keeps our capabilities, so the bot can neither trace it nor look into it.
        """
        stack = ctypes.c_void_p(_libc.malloc(_INIT_STACK))
        top, flags = (stack.value or 0) + _INIT_STACK, _SHARE_MEMORY_AND_FILES | signal.SIGCHLD
        _libc.signal(signal.SIGCHLD, ctypes.c_void_p(signal.SIG_IGN))
        init: int = _libc.clone(_libc.pause, ctypes.c_void_p(top), flags, None)
        _libc.signal(signal.SIGCHLD, None)
        _check(init < 0)
        self._stacks[init] = stack
        return init

    def _new_user(self, others: int = 0) -> None:
        user, group = os.getuid(), os.getgid()
        _check(_libc.unshare(_NEW_USERS | others))
        self._write("self/setgroups", "deny")
        self._write("self/uid_map", f"{user} {user} 1")
        self._write("self/gid_map", f"{group} {group} 1")

    def _write(self, path: str, text: str) -> None:
        file = os.open(path, os.O_WRONLY, dir_fd=self._proc)
        os.write(file, text.encode())
        os.close(file)


def enter(scratch: Sequence[str]) -> None:
    """In a fork: take a process group, a network, a /proc and scratch folders of its own."""
    os.setpgid(0, 0)  # a signal to a process group crosses namespaces
    _check(_libc.unshare(_NEW_OTHERS))
    any_socket = _libc.socket(socket.AF_INET, socket.SOCK_DGRAM, 0)
    fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    os.close(any_socket)
    _mount("proc", "/proc", "proc", _READ_ONLY | _NO_SUID | _NO_DEV | _NO_EXEC)
    for folder in scratch:
        make_writable(folder)


def show_only(home: str, copies: str) -> None:
    """Cover the folder `copies`, and put back nothing but the folder `home` that lies in it."""
    if not copies:
        return
    covered = os.open(home, os.O_RDONLY | os.O_DIRECTORY)
    _cover(copies, 4096)
    os.makedirs(home)
    _mount(f"/proc/self/fd/{covered}", home, "", _RECURSIVE_BIND)
    os.close(covered)


def resource_limits() -> dict[str, int]:
    """Each limit, lowered to any hard limit that we were started with."""
    hard = {name: resource.getrlimit(_number(name))[1] for name in RESOURCE_LIMITS}
    return {
        name: value if hard[name] == resource.RLIM_INFINITY else min(value, hard[name])
        for name, value in RESOURCE_LIMITS.items()
    }


def _number(limit: str) -> int:
    return int(getattr(resource, f"RLIMIT_{limit.upper()}"))


def make_writable(folder: str) -> None:
    """Cover a folder with an empty one in memory, and put back what it held.

    Small data files are copied, so that a bot can add to its log. The rest stays read-only.
    """
    room = _COPIED_SIZE
    covered = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    _cover(folder, SCRATCH_SIZE)
    with os.scandir(covered) as entries:
        for entry in sorted(entries, key=lambda e: (e.stat(follow_symlinks=False).st_size, e.name)):
            source, path = f"/proc/self/fd/{covered}/{entry.name}", f"{folder}/{entry.name}"
            if entry.is_symlink():
                os.symlink(os.readlink(source), path)
            elif _is_data(entry) and (size := entry.stat().st_size) <= room:
                with open(source, "rb") as original, open(path, "wb") as copy:
                    copy.write(original.read())
                room -= size
            else:
                (os.mkdir if entry.is_dir() else os.mknod)(path)
                _mount(source, path, "", _RECURSIVE_BIND)
    os.close(covered)


def _is_data(entry: os.DirEntry[str]) -> bool:
    mode = entry.stat().st_mode  # not `is_file`, which takes a pipe mounted on a file for that file
    return stat.S_ISREG(mode) and not (entry.name.endswith(".py") or mode & 0o111)


def _cover(folder: str, size: int) -> None:
    """Mount an empty folder in memory over this one."""
    _mount("tmpfs", folder, "tmpfs", _NO_SUID | _NO_DEV, f"size={size},nr_inodes={_SCRATCH_FILES}")


def _mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    source_, target_, kind_, options_ = map(os.fsencode, (source, target, kind, options))
    _check(_libc.mount(source_, target_, kind_, ctypes.c_ulong(flags), options_))


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


if __name__ == "__main__":
    namespaces = Namespaces()
    if trial := namespaces.fork()[1]:
        os._exit(os.waitpid(trial, 0)[1] != 0)
    enter(["/tmp"])
    namespaces.lock(b"")
    os.pidfd_open(os.getpid())  # which the referee will need, and Linux has had since 5.3
    os._exit(0)
