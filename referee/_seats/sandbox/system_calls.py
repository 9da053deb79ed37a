"""The system calls that a sandboxed bot, and its build, are denied.

The referee stops a bot between its turns by signalling its process group, and holds it to its
match's cores. So a bot must not leave the group, choose its cores, or have itself sent SIGCONT.
Nor may it keep things in the kernel, where they would outlast its match or escape its limits.
"""

import ctypes
import errno
import signal
import tempfile
from functools import cache
from typing import Any

from referee._errors import RefereeError

_SUCCESS = 0  # reported with nothing done, so that a program that does this on a laptop still works
_ALLOW, _RETURN_ERRNO, _MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7
_INT = 0xFFFFFFFF  # the kernel ignores the upper half of such an argument
_F_SETSIG, _SET_PARENT_DEATH_SIGNAL, _CLONE_PARENT, _EXIT_SIGNAL = 10, 1, 0x8000, 0xFF

Condition = tuple[int, int, int]  # the argument at this place, under this mask, has this value


def _denied() -> list[tuple[str, int, list[Condition]]]:
    """Each call's name, what it returns, and the conditions under which it is denied."""

    def wakes(place: int) -> Condition:
        return place, _INT, signal.SIGCONT

    always = {
        "setsid setpgid sched_setaffinity sched_setscheduler sched_setattr setpriority": _SUCCESS,
        # A filter cannot read their arguments, which can name a signal or a core.
        "timer_create mq_notify clone3 io_uring_setup": errno.ENOSYS,
        # No namespace hides the keyring of the user's login session.
        "add_key keyctl request_key": errno.ENOSYS,
        # They hold memory that belongs to no process, so no limit counts it.
        "memfd_create shmget msgget semget": errno.ENOSYS,
        "ptrace": errno.EPERM,
    }
    sometimes: dict[str, list[Condition]] = {
        "kill tkill rt_sigqueueinfo pidfd_send_signal": [wakes(1)],
        "tgkill rt_tgsigqueueinfo": [wakes(2)],
        "fcntl fcntl64": [(1, _INT, _F_SETSIG), wakes(2)],
        "prctl": [(0, _INT, _SET_PARENT_DEATH_SIGNAL), wakes(1)],
        "clone": [(0, _EXIT_SIGNAL, signal.SIGCONT)],
    }
    return [
        *((name, result, []) for names, result in always.items() for name in names.split()),
        *((name, errno.EPERM, when) for names, when in sometimes.items() for name in names.split()),
        # That would give the launcher a child that it does not know to wait for.
        ("clone", errno.EPERM, [(0, _CLONE_PARENT, _CLONE_PARENT)]),
    ]


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("place", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def call_filter() -> bytes:
    """The seccomp program for this machine, as libseccomp compiles it."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise RefereeError(
            "The sandbox needs libseccomp, which was not found. "
            "Install it (sudo apt install libseccomp2)"
        ) from None
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))
    try:
        for name, result, conditions in _denied():
            tests = [_Comparison(place, _MASKED_EQUAL, *rest) for place, *rest in conditions]
            number = library.seccomp_syscall_resolve_name(name.encode())
            array: Any = (_Comparison * len(tests))(*tests)
            action = _RETURN_ERRNO | result
            _check(library.seccomp_rule_add_array(rules, action, number, len(tests), array), name)
        with tempfile.TemporaryFile() as file:
            _check(library.seccomp_export_bpf(rules, file.fileno()), "anything")
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(rules)


def _check(result: int, name: str) -> None:
    if result:
        raise RefereeError(
            f"The sandbox needs libseccomp 2.5 or later, and this one cannot filter {name}. "
            "Upgrade it"
        )
