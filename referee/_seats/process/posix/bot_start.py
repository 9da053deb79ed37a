"""What a launcher's fork does to become the bot."""

import os
import select
import signal
from typing import Any, NoReturn

from referee._seats.process import host
from referee._seats.process.plan import LaunchPlan
from referee._seats.process.posix import kernel

NOT_IMPORTED = object()
IGNORED_BY_PYTHON = signal.SIGPIPE, signal.SIGXFSZ  # and not by other programs


def host_bot(plan: LaunchPlan, pipes: list[int], loaded: Any = NOT_IMPORTED) -> NoReturn:
    """Play the plan's Python bot, which may be `loaded` already, for one match."""
    assert plan.bot
    stdin, stdout, stderr = pipes
    os.dup2(stderr, 1)
    os.dup2(stderr, 2)
    os.close(stderr)
    # Opened anew: an open file that every match shared could carry a lock to the next.
    os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(nothing)
    if loaded is NOT_IMPORTED:
        select.select([stdin], [], [])  # none of the bot runs before its clock does
        kernel.limit_memory(plan.memory)
        loaded = host.import_bot(plan.bot)
    host.serve(loaded, stdin, stdout)


def run_program(plan: LaunchPlan, pipes: list[int]) -> NoReturn:
    """Replace this process with the plan's command."""
    for standard, pipe in enumerate(pipes):
        os.dup2(pipe, standard)
    close_all(pipes)
    for number in IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    kernel.limit_memory(plan.memory)
    try:
        os.execvpe(plan.command[0], plan.command, plan.extra_env)
    except OSError as error:
        say_cannot_run(plan.command[0], error, 2)
    os._exit(127)


def say_cannot_run(program: str, error: OSError, stderr: int) -> None:
    os.write(stderr, f"cannot run {program[:300]}: {error.strerror}\n".encode(errors="replace"))


def close_all(descriptors: list[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
