"""The packages that a bot asks for. Only names and versions are taken from it."""

import re
import tomllib
from pathlib import Path

from referee._bots.fault import Cause, Fault
from referee._bots.kinds import FileBot
from referee._bots.registry import DISTRIBUTION
from referee._bots.snapshot import Snapshot
from referee._text import decoded, excerpt, size_text

LIST = "requirements.txt"
_MAX_SIZE = 2**20
_MAX_LINE = 1000
# uv reads more into a line than PEP 508 does: options after a space, and ${VARIABLES}.
_UNSAFE = re.compile(r"\s-|[$\\#]|[^ -~]")
# Where a line that is no name and version says which package it is: NAME @ URL, or #egg=NAME.
_NAMED = re.compile(r"([\w.-]+)\s*(?:\[[\w\s,.-]*\]\s*)?@|.*[#&]egg=([\w.-]+)")
# pip freeze gives an editable install that has no URL by its path, under a comment with its name.
_EDITABLE = re.compile(r"^# Editable [^(\n]*\(([\w.-]+)==.*\n(?:#.*\n)?-e ", re.MULTILINE)
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)$", re.IGNORECASE)


def requirements_of(bot: Snapshot) -> list[str]:
    """What its `requirements.txt` lists, or else its script's PEP 723 block. Raises `Fault`."""
    start = bot.start
    scripts = [start.file] if isinstance(start, FileBot) else list(bot.words.values())
    scripts += [word.removeprefix("./") for word in start.words]
    homes = [*start.own, *(script.rpartition("/")[0] for script in scripts[:1])]
    for name in (Path(home, LIST).as_posix() for home in homes):
        if name in bot.files:
            text = _EDITABLE.sub(r"\1 @ ", re.sub(r"\\\r?\n", " ", _read(bot, name)))
            lines = [re.sub(r"(^|\s)#.*|--hash[= ]\S+", "", line) for line in text.splitlines()]
            return _checked(lines, LIST)
    for name in scripts:
        if name.lower().endswith(".py") and name in bot.files:
            return _checked(_script_block(bot, name), f"the script block of {excerpt(name)}")
    return []


def _read(bot: Snapshot, name: str) -> str:
    with Path(bot.stored, name).open("rb") as file:
        data = file.read(_MAX_SIZE + 1)
    if len(data) > _MAX_SIZE and name.endswith(LIST):
        raise Fault(
            Cause.REQUIREMENTS, f"its {LIST} is larger than the limit of {size_text(_MAX_SIZE)}"
        )
    return decoded(data)


def _script_block(bot: Snapshot, name: str) -> list[str]:
    lines = [line.rstrip() for line in _read(bot, name).splitlines()]
    if "# /// script" not in lines:
        return []
    lines = lines[lines.index("# /// script") + 1 :]
    try:
        if "# ///" not in lines:
            raise ValueError('it has no closing "# ///"')
        block = tomllib.loads("\n".join(line[1:] for line in lines[: lines.index("# ///")]))
        wanted = block.get("dependencies", [])
        if not (isinstance(wanted, list) and all(isinstance(item, str) for item in wanted)):
            raise ValueError("dependencies must be a list of strings")
    except (ValueError, RecursionError) as error:
        problem = f"the script block of {excerpt(name)} cannot be read: {excerpt(str(error))}"
        raise Fault(Cause.REQUIREMENTS, problem) from None
    return wanted


def _checked(lines: list[str], where: str) -> list[str]:
    from packaging.utils import canonicalize_name

    wanted = set()
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        name = _plain_name(line)
        named = _NAMED.match(line[:_MAX_LINE])
        if (
            canonicalize_name(name or (named[named.lastindex or 1] if named else ""))
            == DISTRIBUTION
        ):
            continue  # every bot has the referee that runs it
        if not name:
            raise Fault(
                Cause.REQUIREMENTS,
                f'{where} has "{excerpt(line)}"; a bot may ask only for names and versions, '
                'as in "scipy>=1.11", and not for a URL, a path or an option. '
                "If that line is referee itself, delete it",
            )
        wanted.add(canonicalize_name(name) + line.removeprefix(name))
    return sorted(wanted)


def _plain_name(line: str) -> str:
    """The package that a line asks an index for. Empty if the line does anything else."""
    from packaging.requirements import InvalidRequirement, Requirement

    if len(line) >= _MAX_LINE or _UNSAFE.search(line):
        return ""
    try:
        requirement = Requirement(line)
    except (InvalidRequirement, RecursionError):
        return ""
    return "" if requirement.url or _ARCHIVE.search(requirement.name) else requirement.name
