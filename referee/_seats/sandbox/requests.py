"""What the referee and the sandbox's launcher process say to each other.

A request is `SPAWN`, `KILL` or `COUNT`, with the number of a sandbox. `SPAWN` carries a socket and
the bot's three pipes. The fork reads a `LaunchPlan` from that socket, and answers there with
`STARTED`, or with `UNFIT` or `FAILED` and the cause. The other two get a reply of a fixed size.
"""

import os
import struct

from referee._game.rules import Rules
from referee._seats.process.plan import Plan

COUNT = b"c"
STARTED, UNFIT, FAILED = b"s", b"u", b"f"  # the bot's files are to blame for the second
REQUEST = struct.Struct("cQ")
REPLY_SIZE, STATUS_AT = 256, 248


class ServerPlan(Plan, frozen=True, kw_only=True):
    """What all the matches of one launcher have in common."""

    copies: str  # the folder that holds its bots' copies; no bot may see another's
    scratch: tuple[str, ...]  # the folders that each match gets afresh
    call_filter: bytes
    preload: tuple[str, ...]
    rules: Rules
    seats: int


def read_ending(reply: bytes) -> tuple[int, float]:
    """The exit code and the processor seconds in the reply to `KILL`."""
    user, user_micro, system, system_micro = struct.unpack_from("4l", reply)
    [status] = struct.unpack_from("i", reply, STATUS_AT)
    return os.waitstatus_to_exitcode(status), user + system + (user_micro + system_micro) / 1e6


def read_count(reply: bytes) -> int:
    """The number of threads and processes ever started, in the reply to `COUNT`."""
    return int(reply.rstrip(b"\0").split()[-1])
