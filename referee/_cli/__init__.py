"""The `referee` command. Each subcommand is a module, imported only when it is run."""

import atexit
import gc
import os
import signal
import sys
import threading
from importlib import import_module

import click

_SECTIONS = {
    "Write a bot": {
        "new": "Write a working bot to start from.",
        "check": "Check that bots start, move legally and keep to time.",
        "compare": "Find out whether one bot is better than another.",
        "tune": "Search for a bot's best options.",
        "replay": "Show, find, review or verify the games in a log.",
        "submit": "Hand a bot in to a live contest.",
        "play": "Play against bots yourself.",
    },
    "Run a competition": {
        "tournament": "Play the tournament in a config.",
        "league": "Bring a season's league up to date.",
        "serve": "Hold a league live, with uploads and a screen.",
        "kit": "Write the starter and the autograder for a class.",
        "ratings": "Rate one run from its log, or pool several.",
        "report": "Write a run's report and replay viewer.",
        "list": "Show the installed bots, presets and plugins.",
    },
    "Do research": {
        "export": "Write a run's moves or games as CSV.",
        "odds": "Print the chances of bids.",
        "solve": "Find the value of a small round under perfect play.",
        "exploit": "Measure how far a bot is from perfect play.",
    },
}
COMMANDS = {name: job for section in _SECTIONS.values() for name, job in section.items()}
OWN_PROCESS = object()  # the context's `obj` when this process is the command and nothing else
_MODULES = {"list": "listing"}  # a submodule named list would hide the built-in here


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(
            f"referee._cli.{_MODULES.get(cmd_name, cmd_name)}"
        ).command
        command.name, command.short_help = cmd_name, COMMANDS[cmd_name]
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from referee._errors import suggest

            ctx.fail(f"no command {args[0]!r}{suggest(args[0], COMMANDS)}")
        resolved = super().resolve_command(ctx, args)
        if threading.current_thread() is threading.main_thread():
            # Only now that its imports are done: an interrupted one can fail in any way.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.default_int_handler)
        return resolved

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), job) for name, job in commands.items()])

    def invoke(self, ctx: click.Context) -> object:
        from referee._cli.exits import tidy_exits

        with tidy_exits():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="liars-dice-referee")
def referee() -> None:
    """Run tournaments between Liar's Dice bots.

    \b
    Example:
      referee new mybot
      referee tournament mybot/tournament.yaml
      referee replay runs/tournament --game 1
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a terminal that lacks × must not end a run
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # a block is thousands of tuples, and none is in a cycle
    try:
        referee(prog_name="referee", obj=OWN_PROCESS)
    except SystemExit as ending:
        if any(not thread.daemon for thread in threading.enumerate()[1:]):
            _leave_threads_behind(ending.code if isinstance(ending.code, int) else 0)
        raise


def _leave_threads_behind(status: int) -> None:
    """Exit as usual, but without waiting for a thread that an inline bot never ends."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
