"""The kinds of bot: what a user can name. All but `ObjectBot` are plain data.

A kind says here how it is named, copied and run, so that no other code need ask which it is.
"""

import os
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

# Called inside the referee; imported by our Python host; started as a program; asked over HTTP.
Runs = Literal["inside", "hosted", "program", "endpoint"]


def kind_name(class_name: str) -> str:
    return class_name.removesuffix("Bot").lower()


class Bot(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=kind_name, tag_field="kind"):
    """What every kind has. Paths are absolute, except in a snapshot."""

    runs: ClassVar[Runs] = "inside"
    in_hand: ClassVar[bool] = False  # it exists only in this process

    cwd: str = ""  # the folder that its paths start from, and whose copy it plays in
    own: tuple[str, ...] = ()  # the files and folders that are this bot; in play, its whole copy
    files: tuple[str, ...] = ()  # more files and folders for its copy
    submitted: bool = False  # handed in by someone else, so it is not trusted
    build: tuple[str, ...] = ()  # a command that is run once beforehand, in `cwd`
    has_modules: bool = False  # in play: whether its copy holds anything that it imports by name
    packages: str = ""  # a folder of installed packages, which it imports ahead of referee's
    imitates: Literal["", "packages", "sandbox"] = (
        ""  # which of a contest's bounds a check imitates
    )

    @property
    def is_ours(self) -> bool:
        """Whether referee's own code plays it, as for a house bot or a model."""
        return self.runs in ("inside", "endpoint") and not self.in_hand

    @property
    def reference(self) -> str:
        """The file, `module:attr` or command that starts it."""
        return ""

    @property
    def search(self) -> str:
        """The folder in which its own imports are looked for."""
        return self.cwd

    @property
    def home(self) -> str:
        """The folder from which its files are named in a record."""
        return self.cwd

    @property
    def is_copied(self) -> bool:
        """Whether it has files, and so plays from a copy of them."""
        return self.runs in ("hosted", "program")

    @property
    def words(self) -> tuple[str, ...]:
        """The command that starts it, if it has one."""
        return ()

    @property
    def scripts(self) -> tuple[str, ...]:
        """The Python files and packages that it starts from."""
        return ()

    def at(self, place: Callable[[str], str]) -> Self:
        """The same bot with each of its paths moved."""
        return replace(self, cwd=place(self.cwd), own=tuple(map(place, self.own)))


class FileBot(Bot, frozen=True, kw_only=True):
    """A Python file. `attr` names the function or class, where the file does not make it plain."""

    runs = "hosted"

    file: str
    attr: str = ""

    @property
    def reference(self) -> str:
        return _with_attr(relative(self.file, self.cwd), self.attr)

    @property
    def search(self) -> str:
        return os.path.dirname(self.file)

    @property
    def scripts(self) -> tuple[str, ...]:
        return (self.file,)

    def at(self, place: Callable[[str], str]) -> Self:
        return replace(super().at(place), file=place(self.file))


class ModuleBot(Bot, frozen=True, kw_only=True):
    """A function or class in an importable module."""

    runs = "hosted"

    module: str
    attr: str
    installed: bool = False  # found on the Python path, and not beside the config
    folder: str = ""  # the one that holds its top-level module or package

    @property
    def reference(self) -> str:
        return _with_attr(self.module, self.attr)

    @property
    def search(self) -> str:
        return self.folder

    @property
    def home(self) -> str:
        return self.search if self.installed else self.cwd

    @property
    def scripts(self) -> tuple[str, ...]:
        # Beside a package that pip has installed lie other packages, which are no part of it.
        return () if self.folder.endswith("-packages") else self.own

    def at(self, place: Callable[[str], str]) -> Self:
        return replace(super().at(place), folder=place(self.folder))


class CommandBot(Bot, frozen=True, kw_only=True):
    """A program that speaks the protocol."""

    runs = "program"

    command: tuple[str, ...]

    @property
    def reference(self) -> str:
        from shlex import join  # a bot's process imports this module, and must start quickly

        return join(self.command)

    @property
    def words(self) -> tuple[str, ...]:
        return self.command

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(path for path in self.own if path.endswith(".py"))


class HouseBot(Bot, frozen=True, kw_only=True):
    """One of our own, which is trusted. Its play never changes, so it has no files to record."""

    module: str
    attr: str

    @property
    def reference(self) -> str:
        return _with_attr(self.module, self.attr)


class ModelBot(Bot, frozen=True, kw_only=True):
    """A language model. Its options say which."""

    runs = "endpoint"

    @property
    def reference(self) -> str:
        return "llm"


class ObjectBot(Bot, frozen=True, kw_only=True):
    """A function, class or object that a caller of the library has in hand."""

    in_hand = True

    value: Any


PythonSource = FileBot | ModuleBot
StorableBot = FileBot | ModuleBot | CommandBot | HouseBot | ModelBot


def relative(path: str | os.PathLike[str], start: str | os.PathLike[str]) -> str:
    """A path as it is recorded: from `start` where it can be, and with forward slashes."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:  # on another drive
        path = os.fspath(path)
    return path.replace(os.sep, "/")


def _with_attr(where: str, attr: str) -> str:
    return f"{where}:{attr}" if attr else where
