"""A bot that is a program: its command's words, its own files, and whether it can run here."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from referee._bots.entrant import Entrant
from referee._bots.kinds import Bot, CommandBot
from referee._errors import suggest
from referee._text import excerpt
from referee._yaml import Node

_PYTHONS = ("python", "python3")
# Each kind of source file, and the program that runs one, if any does.
_SOURCES = {".py": "python", ".js": "node", ".mjs": "node", ".rb": "ruby", ".jar": "java -jar"}
_SOURCES |= dict.fromkeys((".c", ".cpp", ".go", ".java", ".rs"), "") | {".sh": "sh"}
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
    return if_runnable(Entrant(project_name(Path(own[-1] if own else words[-1]), base), bot))


def project_name(path: Path, base: Path) -> str:
    """The name for the bot at this path. One called `bot` takes its project's name."""
    name = path.name if path.is_dir() else path.stem
    while name == "bot" and path.is_absolute() and not base.is_relative_to(path.parent):
        path = path.parent
        name = path.name
    return name


def if_runnable(entrant: Entrant) -> Entrant:
    """The entrant, with a problem if the first program that it runs cannot run."""
    words = entrant.bot.build or entrant.bot.words
    problem = _unrunnable(words, Path(entrant.bot.cwd)) if words else ""
    return entrant.failing(problem) if problem else entrant


def program_for(word: str, has_packages: bool = False) -> str:
    """What to run for a command's first word."""
    if word not in _PYTHONS:
        return word
    # Packages are built for our own Python. And Windows has a stub that opens its Store.
    found = shutil.which(word)
    return sys.executable if has_packages or not found or "WindowsApps" in found else word


def environment_program(bot: Bot) -> str:
    """The absolute path of the installed program that a command names by a relative one, if any."""
    word = bot.words[0] if bot.words else ""
    path = Path(os.path.abspath(Path(bot.cwd, word)))
    is_installed = _in_virtual_environment(path) or not any(map(path.is_relative_to, bot.own))
    return str(path) if _is_path(word) and not os.path.isabs(word) and is_installed else ""


def missing(path: Path, shown: str = "") -> str:
    """The message that a path, as `shown`, does not exist, with a near miss if there is one."""
    neighbours = os.listdir(path.parent) if os.path.isdir(path.parent) else []
    near = suggest(path.name, neighbours)
    return f"{excerpt(shown or str(path), 300)} does not exist{near if near.endswith('?') else ''}"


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
            return _missing_word(program, base)
        first = _first_line(file)
        if file.suffix.lower() in _SOURCES and (_WINDOWS or not first.startswith(b"#!")):
            return _not_a_program(program, file)
        if not _WINDOWS and first.startswith(b"#!") and first.endswith(b"\r\n"):
            # The system would look for an interpreter whose name ends in a carriage return.
            return f"{excerpt(program)} has Windows (CRLF) line ends; save it with LF line ends"
        if not os.access(file, os.X_OK):
            return f"{excerpt(program)} is not executable; run chmod +x on it"
    elif not shutil.which(program_for(program)):
        if _program_file(base / program):
            return f'no program "{excerpt(program)}" is on the PATH; did you mean "./{program}"?'
        programs = [p.name for folder in os.get_exec_path() for p in Path(folder).glob("*")]
        return f'no program "{excerpt(program)}" is on the PATH{suggest(program, programs)}'
    script = base / words[1] if len(words) > 1 else None
    if script and script.suffix in (".py", ".js", ".java", ".jar") and not os.path.exists(script):
        return _missing_word(words[1], base)
    return ""


def _missing_word(word: str, base: Path) -> str:
    """As `missing`, but it names no file outside `base`: a submission's author may be told this."""
    if Path(os.path.realpath(base / word)).is_relative_to(os.path.realpath(base)):
        return missing(base / word, word)
    return f"{excerpt(word, 300)} does not exist"


def _not_a_program(word: str, file: Path) -> str:
    problem, runner = (
        f"{excerpt(word)} is source code, and no program",
        _SOURCES[file.suffix.lower()],
    )
    if (
        file.with_name("bot.yaml").is_file()
        and (folder := os.path.normpath(os.path.dirname(word))) != "."
    ):
        return f"{problem}; give its folder, {excerpt(folder)}, whose bot.yaml says how to run it"
    if runner:
        return f'{problem}; give a command, as in "{runner} {excerpt(os.path.normpath(word))}"'
    return f"{problem}; give a folder whose bot.yaml says how to build it"


def _first_line(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        # A file of the kernel's has the size 0, and reading one can block for ever.
        return opened.readline(min(256, file.stat().st_size))
    return b""
