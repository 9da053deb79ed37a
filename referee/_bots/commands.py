"""A bot that is a program: its command's words, its own files, and whether it can run here."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from referee._bots.entrant import Entrant
from referee._bots.kinds import CommandBot
from referee._errors import suggest
from referee._text import excerpt
from referee._yaml import Node

_PYTHONS = ("python", "python3")
_WINDOWS = os.name == "nt"


def read_command(node: Node, base: Path) -> tuple[str, ...]:
    """A list of words, or a string split as a shell would split it. No shell runs it."""
    if node.is_list:
        words = [word.text() for word in node.items()]
    else:
        try:
            words = _split(node.text(), base)
        except ValueError as error:
            raise node.error(f"{node.key} cannot be split into words: {error}") from None
        if operator := next((w for w in words if w in ("&&", "||", "|", ";", ">", "<", "2>")), ""):
            raise node.error(f'{node.key} has "{operator}", but no shell runs it; use a script')
    if not words or not words[0]:
        raise node.error(f"{node.key} is empty")
    return tuple(w.replace("\\", "/") if _is_windows_path(w, base) else w for w in words)


def command_entrant(words: Sequence[str], base: Path) -> Entrant:
    """A program, whose own files are those that its words name."""
    words = list(words)
    if _is_path(words[0]) and (program := _program_file(base / words[0])):
        words[0] += program.name[len(Path(words[0]).name) :]  # the .exe that it may leave out
    own = []
    for word in words if _is_path(words[0]) else words[1:]:
        path = Path(os.path.abspath(base / word))
        runtime = word == sys.executable or (word == words[0] and _is_runtime(path, base))
        if (os.path.isfile(path) or os.path.isdir(path)) and not (
            runtime or base.is_relative_to(path)
        ):
            own.append(str(path))
    bot = CommandBot(command=tuple(words), cwd=str(base), own=tuple(own))
    return if_runnable(Entrant(Path(own[-1] if own else words[-1]).stem, bot))


def if_runnable(entrant: Entrant) -> Entrant:
    """The entrant, with a problem if the first program that it runs cannot run."""
    words = entrant.bot.build or entrant.bot.words
    problem = _unrunnable(words, Path(entrant.bot.cwd)) if words else ""
    return entrant.failing(problem) if problem else entrant


def program_for(word: str, cwd: Path, has_packages: bool = False) -> str:
    """What to run for a command's first word, from a copy of the folder `cwd`."""
    if word in _PYTHONS:
        # Packages are built for our own Python. And Windows has a stub that opens its Store.
        found = shutil.which(word)
        return sys.executable if has_packages or not found or "WindowsApps" in found else word
    path = Path(os.path.abspath(cwd / word))
    return str(path) if _is_path(word) and _in_virtual_environment(path) else word


def missing(path: Path) -> str:
    """The message for a path that does not exist, with a near miss if there is one."""
    neighbours = os.listdir(path.parent) if os.path.isdir(path.parent) else []
    near = suggest(path.name, neighbours)
    return f"{excerpt(str(path), 300)} does not exist{near if near.endswith('?') else ''}"


def _split(text: str, base: Path) -> list[str]:
    """A backslash escapes, as in a POSIX shell, except in a command with Windows paths."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        words = list(lexer)
    except ValueError:
        return shlex.split(text)
    return words if _WINDOWS or any(_is_windows_path(w, base) for w in words) else shlex.split(text)


def _is_windows_path(word: str, base: Path) -> bool:
    """Whether this word was typed on Windows, and names a file here once its slashes are turned."""
    if _WINDOWS or "\\" not in word.strip("\\") or os.path.exists(base / word):
        return False
    return os.path.exists(base / word.replace("\\", "/"))


def _is_path(word: str) -> bool:
    return bool(os.path.dirname(word))


def _is_runtime(program: Path, base: Path) -> bool:
    """Whether this is an interpreter or the like, which must stay where it is installed."""
    installed = program.parent.name == "bin"
    if _WINDOWS:  # which has no one place for programs
        known = program.stem.lower() in (*_PYTHONS, "py", "node", "java", "dotnet")
        installed = installed or known or bool(shutil.which(program.name))
    return _in_virtual_environment(program) or (installed and not program.is_relative_to(base))


def _in_virtual_environment(program: Path) -> bool:
    in_place = program.parent.name in ("bin", "Scripts")
    return in_place and os.path.isfile(program.parent.with_name("pyvenv.cfg"))


def _program_file(path: Path) -> Path | None:
    endings = ("", ".exe", ".bat", ".cmd") if _WINDOWS else ("",)
    return next((file for end in endings if os.path.isfile(file := Path(f"{path}{end}"))), None)


def _unrunnable(words: Sequence[str], base: Path) -> str:
    program = words[0]
    if _is_path(program):
        if not (file := _program_file(base / program)):
            return missing(base / program)
        if _WINDOWS and file.suffix.lower() in (".py", ".js", ".sh"):
            return f"Windows cannot run {excerpt(program)} by itself; name its interpreter first"
        if _has_windows_line_ends(file):
            return f"{excerpt(program)} has Windows (CRLF) line ends; save it with LF line ends"
        if not os.access(file, os.X_OK):
            return f"{excerpt(program)} is not executable; run chmod +x on it"
    elif not shutil.which(program_for(program, base)):
        if _program_file(base / program):
            return f'no program "{excerpt(program)}" is on the PATH; did you mean "./{program}"?'
        programs = [p.name for folder in os.get_exec_path() for p in Path(folder).glob("*")]
        return f'no program "{excerpt(program)}" is on the PATH{suggest(program, programs)}'
    script = base / words[1] if len(words) > 1 else None
    if script and script.suffix in (".py", ".js", ".java", ".jar") and not os.path.exists(script):
        return missing(script)
    return ""


def _has_windows_line_ends(script: Path) -> bool:
    """Whether its #! line ends in CRLF, so that the system looks for an interpreter named so."""
    if _WINDOWS or not os.access(script, os.R_OK):
        return False
    with script.open("rb") as file:
        first = file.readline(256)
    return first.startswith(b"#!") and first.endswith(b"\r\n")
