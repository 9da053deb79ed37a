"""What a launcher's fork does to become the bot."""

import os
import select
import signal
from typing import Any, NoReturn

from referee._seats.process import host
from referee._seats.process.plan import FILTER_DESCRIPTOR, LaunchPlan
from referee._seats.process.posix import kernel

NOT_IMPORTED = object()


def become_bot(plan: LaunchPlan, pipes: list[int], loaded: Any = NOT_IMPORTED) -> NoReturn:
    """Host the plan's Python bot, which may be `loaded` already, or run its command."""
    stdin, stdout, stderr = pipes
    try:
        os.dup2(stderr, 2)
        if plan.bot:
            os.dup2(stderr, 1)
            os.close(stderr)
            # Opened anew: an open file that every match shared could carry a lock to the next.
            os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
            os.close(nothing)
            if loaded is NOT_IMPORTED:
                select.select([stdin], [], [])  # none of the bot runs before its clock does
                os.chdir(plan.bot.cwd)
                kernel.limit_memory(plan.memory)
                loaded = host.import_bot(plan.bot)
            host.serve(loaded, stdin, stdout)
        os.dup2(stdin, 0)
        os.dup2(stdout, 1)
        close_all(pipes)
        if plan.call_filter:
            _offer_filter(plan.call_filter)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these; programs do not
            signal.signal(number, signal.SIG_DFL)
        kernel.limit_memory(plan.memory)
        env = plan.extra_env if plan.no_env else os.environ | plan.extra_env
        os.execvpe(plan.command[0], plan.command, env)
    except OSError as error:
        what = plan.command[0] if plan.command else error.filename
        os.write(2, f"cannot run {what}: {error.strerror}\n".encode(errors="replace"))
    finally:
        os._exit(127)


def close_all(descriptors: list[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def _offer_filter(call_filter: bytes) -> None:
    """Put the filter where the command, which is bubblewrap, has been told to read it."""
    read_from, write_to = os.pipe()
    os.write(write_to, call_filter)
    os.close(write_to)
    os.set_inheritable(os.dup2(read_from, FILTER_DESCRIPTOR), True)
