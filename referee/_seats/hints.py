"""What to add to a fault's message when its likely cause is how the bot was run."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from glob import escape
from pathlib import Path
from typing import Any

from referee._bots.entrant import Entrant
from referee._bots.fault import Cause, Fault
from referee._bots.kinds import Bot, ModuleBot, relative
from referee._errors import RefereeError
from referee._text import excerpt, printable

_NO_PACKAGE = '; a bot\'s folder is not a package, so import its helper.py as "import helper"'
_UNEXPLAINED = (Cause.CRASH, Cause.MISSING_FILE, Cause.BUILD)


def explain(entrant: Entrant, sandboxed: bool, fault: Fault) -> None:
    """Add a hint to a fault's message, and take this machine's folders out of its texts."""
    bot = entrant.bot
    if not bot.is_copied:
        return
    left_behind = fault.kind == "crash" and _left_behind(entrant, fault)
    if fault.kind == "crash" and not left_behind:
        fault.message += _hint(entrant, sandboxed or bot.imitates == "sandbox", fault)
    fault.message, fault.detail = short_paths(fault.message, bot), short_paths(fault.detail, bot)
    if not left_behind:
        return
    name = excerpt(left_behind, 200)
    fault.cause, remedy = Cause.MISSING_FILE, f'add "files: [{name}]" to its entry'
    if entrant.snapshot and entrant.snapshot.incomplete:  # it did have the file in earlier games
        raise RefereeError(
            f"{printable(entrant.name)} needs {name}, which is not in its stored copy; "
            f"{remedy} in the config and carry on from that config, or name the stored copy as "
            f'"{{bot: ITS.json, files: [{name}]}}"'
        )
    fault.message += (
        f"; {name} lies beside the bot, but is not in the copy that plays: "
        f"{_folder_remedy(entrant, left_behind)}, or {remedy}"
    )


def _folder_remedy(entrant: Entrant, missed: str) -> str:
    """How to make the bot a folder that holds the `missed` file. It may lie in one already."""
    from referee._bots.locate import folder_bot

    snapshot, bot = entrant.snapshot, entrant.bot
    assert snapshot
    is_registered = isinstance(bot, ModuleBot) and bot.installed
    name = relative(bot.search, bot.home)
    folder = Path(os.path.abspath(Path(snapshot.home, name)))
    holds_it = Path(os.path.abspath(Path(snapshot.home, missed))).is_relative_to(folder)
    script = f"{bot.module}.py" if isinstance(bot, ModuleBot) else Path(bot.reference).name
    with suppress(RefereeError, OSError):
        if holds_it and (is_registered or name != ".") and folder_bot(folder).reference == script:
            if is_registered:
                return "give the path of the bot's folder in place of its registered name"
            return f"name the bot's whole folder, {excerpt(name, 200)}/, in place of its file"
    return "put the bot and its files in a folder of their own"


def short_paths(text: str, bot: Bot) -> str:
    """The text without the folders of the bot's copy, of Python and of installed packages."""
    if not text:
        return text
    installed = bot.packages, str(Path(__file__).parents[2]), sys.prefix, sys.base_prefix
    shorter = dict.fromkeys((bot.cwd, *bot.own), "")
    shorter |= {folder: "…/" for folder in installed if len(Path(folder).parts) > 2}
    for folder, short in shorter.items():
        start = os.path.join(folder, "")
        for spelling in (start, start.replace("\\", "\\\\")):  # an exception quotes with repr
            text = text.replace(spelling, short)
    return text


def _left_behind(entrant: Entrant, fault: Fault) -> str:
    """The path, from the bot's home, of a file that the bot missed and that its original has."""
    snapshot, bot = entrant.snapshot, entrant.bot
    if not (snapshot and snapshot.home):
        return ""
    scripts = (os.path.dirname(os.path.join(bot.cwd, word)) for word in bot.words[1:])
    for folder in dict.fromkeys(filter(os.path.isdir, (bot.cwd, bot.search, *scripts))):
        original = Path(os.path.abspath(Path(snapshot.home, relative(folder, bot.home))))
        for pattern in _sought(bot, fault, folder):
            with suppress(OSError, ValueError, NotImplementedError):
                for path in original.glob(pattern):
                    if not os.path.exists(Path(folder, relative(path, original))):
                        return relative(path, snapshot.home)
    return ""


def _sought(bot: Bot, fault: Fault, folder: str) -> Iterator[str]:
    """Glob patterns, from a folder of the copy, for what the bot may have been looking for."""
    if fault.cause is Cause.MISSING_MODULE:
        module = escape(fault.subject)
        yield from (f"{module}.py", module, f"[!.]*/{module}.py")
        return
    # Other languages, and many libraries, name a missing file only in words of their own.
    said = f"{fault.message}\n{fault.detail[-2000:]}"
    quoted = re.findall(r"""['"]([^'"\n]+)['"]""", said) if bot.words else []
    dotted = re.findall(r"[\w./\\-]+\.\w+", said) if fault.cause in _UNEXPLAINED else []
    for name in [fault.subject] if fault.subject else [*dotted, *quoted]:
        path = escape(relative(os.path.join(folder, name), folder))
        if not os.path.isabs(name) or Path(name).is_relative_to(os.path.dirname(bot.own[0])):
            yield from (path, f"{path}.*", f"node_modules/{path}") if name in quoted else [path]


def _hint(entrant: Entrant, sandboxed: bool, fault: Fault) -> str:
    bot = entrant.bot
    if fault.cause is Cause.PACKAGE_IMPORT:
        return _NO_PACKAGE
    if fault.cause is Cause.MISSING_MODULE:
        return _missing_module(bot, fault.subject, sandboxed)
    is_missing = fault.cause is Cause.MISSING_FILE
    if is_missing and (meant := _own_file_meant(entrant, fault.subject)):
        return f'; the bot\'s folder has "{excerpt(meant)}", so open it by that path from there'
    for path in _texts(entrant.options) if sandboxed else ():
        if os.path.isabs(path) and os.path.exists(path):
            return f'; the sandbox hides "{excerpt(path)}", so move it into the bot\'s own folder'
    if sandboxed and fault.cause is Cause.READ_ONLY:
        return (
            "; in a sandbox that is read-only, so write a new file in the working directory or /tmp"
        )
    if is_missing and bot.submitted:
        return "; a submission has only the files that were handed in, so hand in a whole folder"
    if is_missing and sandboxed:
        return "; a sandbox hides everything but the bot's own files, /usr and the program it names"
    if is_missing and not os.path.isabs(fault.subject):
        return (
            '; a bot plays in a copy, so keep its files in its own folder, or list them in "files"'
        )
    return ""


def _missing_module(bot: Bot, module: str, sandboxed: bool) -> str:
    if sandboxed and module == "referee_bots":
        return "; a sandbox hides the house bots, so a bot must bring its own play"
    if bot.packages:
        return "; it is neither among the bot's requirements nor among its files"
    if bot.imitates or bot.submitted:
        return (
            "; the terms promise only Python's own modules, NumPy and referee. A bot of several "
            "files needs a folder of its own, handed in whole. Another package needs a "
            "requirements.txt, and terms with install_requirements: true"
        )
    return (
        "; it is neither installed beside referee nor among the bot's files. List it in the bot's "
        "requirements, which are installed under install_requirements: true"
    )


def _own_file_meant(entrant: Entrant, sought: str) -> str:
    """The file in a bot's copy that it sought by another path, or in another case."""
    bot, names = entrant.bot, entrant.snapshot.files if entrant.snapshot else ()
    alike = (name for name in names if Path(name).name.lower() == Path(sought).name.lower())
    return next((relative(Path(bot.own[0], name), bot.cwd) for name in alike), "")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
