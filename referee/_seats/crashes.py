"""A Python bot's exception as its fault."""

import errno
import os
import sys
from types import FrameType
from typing import Any

from referee._bots.fault import Cause, Fault
from referee._text import excerpt

_UNPROMPTED = {"on_match_start": ""} | dict.fromkeys(
    ("on_round_end", "on_game_end"), ", and charged at its next move"
)


def describe_crash(error: BaseException) -> Fault:
    """The fault for an exception, with a traceback that starts and ends in the bot's code."""
    import traceback

    if isinstance(error, Fault):
        return error
    frames = error.__traceback__
    while frames and _is_plumbing(frames.tb_frame):
        frames = frames.tb_next
    stack = list(traceback.walk_tb(frames))
    depth = max((n for n, (at, _) in enumerate(stack, 1) if not _is_plumbing(at)), default=None)
    detail = "".join(traceback.format_exception(type(error), error, frames, depth))
    said = "".join(traceback.format_exception_only(error)).strip().splitlines()
    message = excerpt(said[-1] if isinstance(error, SyntaxError) else said[0], 300)
    fault = _typed(error, message, stack[-1][0] if stack else None)
    fault.detail = detail
    if stack:
        code = stack[0][0].f_code
        lines = [line for frame, line in stack if frame.f_code.co_filename == code.co_filename]
        fault.place = f"{os.path.basename(code.co_filename)}, line {lines[-1]}"
        if code.co_name in _UNPROMPTED:
            fault.message += f" (in {code.co_name}{_UNPROMPTED[code.co_name]})"
    return fault


def shown_value(value: Any) -> str:
    """Something that a bot made, as it can be quoted in a message."""
    try:
        return excerpt(repr(value))
    except Exception:  # a bot's own repr, or a number too long to print
        return f"a {type(value).__name__}"


def _typed(error: BaseException, message: str, raiser: FrameType | None) -> Fault:
    match error:
        case SyntaxError() if not _is_utf8(error):
            return Fault(Cause.SYNTAX, f"{message}; save the file as UTF-8")
        case SyntaxError():
            return Fault(Cause.SYNTAX, f"{message} (line {error.lineno})")
        case ModuleNotFoundError(name=str(name)) if not name.startswith("bot."):
            return Fault(Cause.MISSING_MODULE, message, subject=name.partition(".")[0])
        case ModuleNotFoundError(name=str()):  # as in "from bot.helper import x"
            return Fault(Cause.PACKAGE_IMPORT, message)
        case ImportError(name=None) if raiser and not raiser.f_globals.get("__package__"):
            return Fault(Cause.PACKAGE_IMPORT, message)  # as in "from . import helper"
        case FileNotFoundError():
            return Fault(Cause.MISSING_FILE, message, subject=str(error.filename or ""))
        case OSError(errno=errno.EROFS):
            return Fault(Cause.READ_ONLY, message)
        case MemoryError():
            return Fault(Cause.MEMORY, f"{message} (it went past limits.memory)")
        case RuntimeError(args=("can't start new thread",)):
            return Fault(Cause.MEMORY, f"{message} (a thread's stack counts towards limits.memory)")
        case SystemExit():
            return Fault(Cause.CRASH, f"called sys.exit({shown_value(error.code)})")
        case EOFError():
            return Fault(
                Cause.CRASH, f"{message} (a bot has no keyboard: take out any input() call)"
            )
        case _ if type(error).__name__ == "BdbQuit":
            remedy = (
                'to debug it, use "isolation: none" or --isolation none '
                "(among several Python bots, list this one first)"
            )
            return Fault(Cause.DEBUGGER, f"stopped at a breakpoint; {remedy}")
    return Fault(Cause.CRASH, message)


def _is_utf8(error: SyntaxError) -> bool:
    """Whether the file at fault is UTF-8. Python names no file for the null bytes of UTF-16."""
    from pathlib import Path  # every match would be slower for it

    try:
        return bool(error.filename) and "\0" not in Path(error.filename or "").read_text("utf-8")
    except UnicodeDecodeError:
        return False
    except OSError:
        return True


def _is_plumbing(frame: FrameType) -> bool:
    """Whether a frame is the referee's, or is in Python's standard library."""
    module = str(frame.f_globals.get("__name__", ""))
    return module.startswith("referee.") or (
        module.partition(".")[0] in sys.stdlib_module_names
        and frame.f_code.co_filename.startswith(("<frozen ", os.path.dirname(os.__file__)))
    )
