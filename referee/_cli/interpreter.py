"""Setting up the command's own process for the bots and plugins that will run inside it."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from typing import NoReturn

import click

from referee._bots.entrant import Entrant, Isolation
from referee._bots.scratch import clear_scratch
from referee._cli import OWN_PROCESS
from referee._cli.stdout import keep_stdout_for_results, restore_stdout
from referee._seats.inline.choice import is_imported_inline

_AS_IN_A_BOTS_PROCESS = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def fix_hash_seed(isolation: Isolation | None, entrants: Iterable[Entrant]) -> None:
    """Where users' bots will run inline, give them the hash seed and encoding of a process.

    Both are fixed as Python starts, so the command may start over. It must have done nothing yet.
    """
    inline = any(is_imported_inline(entrant, isolation) for entrant in entrants)
    if inline and click.get_current_context().obj is OWN_PROCESS:
        if sys.flags.hash_randomization and os.environ.get("PYTHONHASHSEED") != "0":
            _start_over()
        keep_stdout_for_results()


def _start_over() -> NoReturn:
    command, env = [sys.executable, *sys.orig_argv[1:]], os.environ | _AS_IN_A_BOTS_PROCESS
    restore_stdout()
    clear_scratch()
    if sys.platform == "win32":  # its exec returns to the shell at once
        signal.signal(signal.SIGINT, lambda *_: None)  # the new process gets Ctrl-C too
        os._exit(subprocess.call(command, env=env, stdout=1))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.execve(sys.executable, command, env)
