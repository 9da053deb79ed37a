"""What to add to a fault's message when its likely cause is how the bot was run."""

import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from referee._bots.entrant import Entrant
from referee._bots.fault import Cause, Fault
from referee._bots.kinds import Bot
from referee._text import excerpt

_NO_PACKAGE = '; a bot\'s folder is not a package, so import its helper.py as "import helper"'


def explain(entrant: Entrant, sandboxed: bool, hidden: Collection[str], fault: Fault) -> None:
    """Add a hint to a fault's message, and take this machine's folders out of its texts."""
    bot = entrant.bot
    if bot.in_hand:
        return
    if fault.kind == "crash":
        fault.message += _hint(entrant, sandboxed or bot.fence == "sandbox", hidden, fault)
    if bot.is_copied:
        fault.shorten_paths(bot.search)
    for folder in (bot.packages, str(Path(__file__).parents[2]), sys.prefix, sys.base_prefix):
        if len(Path(folder).parts) > 2:
            fault.shorten_paths(folder, "…/")


def _hint(entrant: Entrant, sandboxed: bool, hidden: Collection[str], fault: Fault) -> str:
    bot = entrant.bot
    if fault.cause is Cause.PACKAGE_IMPORT:
        return _NO_PACKAGE
    if fault.cause is Cause.MISSING_MODULE:
        return _missing_module(bot, fault.subject, sandboxed, hidden)
    is_missing = fault.cause is Cause.MISSING_FILE
    if is_missing and (meant := _own_file_meant(bot, fault.subject, hidden)):
        return f'; the bot\'s folder has "{excerpt(meant)}", so open it by that path from there'
    if not sandboxed:
        return ""
    for path in _texts(entrant.options):
        if _is_hidden(path, bot):
            return f'; the sandbox hides "{excerpt(path)}", so move it into the bot\'s own folder'
    if fault.cause is Cause.READ_ONLY:
        return (
            "; in a sandbox that is read-only, so write a new file in the working directory or /tmp"
        )
    if is_missing:
        return "; a sandbox hides everything but the bot's own files, /usr and the program it names"
    return ""


def _missing_module(bot: Bot, module: str, sandboxed: bool, hidden: Collection[str]) -> str:
    if sandboxed and module == "referee_bots":
        return "; a sandbox hides the house bots, so a bot must bring its own play"
    search = bot.search
    beside = {str(path) for folder in (search, bot.cwd) for path in Path(folder).glob(f"{module}*")}
    if sandboxed and beside:
        if search not in bot.own:
            return (
                "; a sandboxed file cannot see its neighbours, so a bot of several files "
                "needs a folder of its own, with a bot.py"
            )
        if beside & set(hidden):
            return "; that is another entrant, which a sandbox hides, so enter a copy of it"
    if (bot.fence or bot.submitted) and not bot.packages:
        return (
            "; the terms promise only Python's own modules, NumPy and referee. A bot of several "
            "files needs a folder of its own, handed in whole. Another package needs a "
            "requirements.txt, and terms with install_requirements: true"
        )
    if bot.packages:
        return "; it is neither among the bot's requirements nor among its files"
    return (
        "; it is neither installed beside referee nor among the bot's files. List it in the bot's "
        "requirements, which are installed under install_requirements: true"
    )


def _own_file_meant(bot: Bot, sought: str, hidden: Collection[str]) -> str:
    """The file in a bot's folder that it sought by another path, or in another case."""
    if not sought or bot.cwd not in bot.own:
        return ""
    others = {*map(Path, hidden)} - {Path(bot.cwd)}
    for path in [*Path(bot.cwd).glob("*"), *Path(bot.cwd).glob("*/*")]:
        is_own = not path.parent.is_symlink() and others.isdisjoint([path, path.parent])
        if path.name.lower() == Path(sought).name.lower() and is_own:
            return path.relative_to(bot.cwd).as_posix()
    return ""


def _is_hidden(text: str, bot: Bot) -> bool:
    path = os.path.abspath(os.path.join(bot.cwd, text))
    ours = path == bot.cwd or any(Path(path).is_relative_to(own) for own in bot.own)
    return os.path.exists(path) and not ours


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
