"""Hashes of source code that stay the same when names, comments and layout change."""

import ast
import re
import warnings
from collections.abc import Collection
from pathlib import Path

from referee._bots.snapshot import Snapshot
from referee._match.seeds import derive
from referee._text import printable

_MAX_SOURCE = 2**20
_C_LIKE = {
    ".c",
    ".h",
    ".cc",
    ".cpp",
    ".hpp",
    ".cs",
    ".go",
    ".java",
    ".js",
    ".mjs",
    ".kt",
    ".rs",
    ".ts",
}
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
    r"|\d[\w.]*|(?P<name>\w+)|\S",
    re.DOTALL,
)
_NAMING = ("id", "arg", "name", "asname", "attr", "module")
_BUILT_IN = {"abs", "all", "any", "len", "max", "min", "range", "round", "sorted", "sum"}


def code_hashes(bot: Snapshot | None) -> dict[str, str]:
    """A hash of each of the bot's source files that holds any code."""
    if not bot:
        return {}
    paths = {name: Path(bot.stored, name) for name in bot.files}
    return source_hashes(
        {
            name: path.read_bytes()
            for name, path in paths.items()
            if path.suffix in {".py", *_C_LIKE} and path.stat().st_size <= _MAX_SOURCE
        }
    )


def source_hashes(sources: dict[str, bytes]) -> dict[str, str]:
    trees = {name: _parsed(source) for name, source in sources.items() if name.endswith(".py")}
    own = {part for name in trees for part in Path(name).with_suffix("").parts}
    own.update(name for tree in trees.values() for name in _defined(tree))
    tokens = {
        name: _python_tokens(trees[name], own) if name in trees else _c_tokens(source)
        for name, source in sources.items()
    }
    return {printable(name): derive(found).hex()[:16] for name, found in tokens.items() if found}


def _parsed(source: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _defined(tree: ast.Module) -> set[str]:
    """The names that the author chose. The rest, such as `view.dice`, are part of the code."""
    names = set()
    for node in ast.walk(tree):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Attribute) and is_stored:
            names.add(node.attr)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Module):
            for statement in (s for s in node.body if isinstance(s, ast.Assign | ast.AnnAssign)):
                names.update(n.id for n in ast.walk(statement) if isinstance(n, ast.Name))
    return names


def _python_tokens(tree: ast.Module, own: Collection[str]) -> list[object]:
    """The tree in order, without docstrings or annotations, and with its own names numbered."""
    numbers: dict[tuple[bool, str], int] = {}
    tokens: list[object] = []
    waiting: list[ast.AST] = list(reversed(tree.body))
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        tokens.append(type(node).__name__)
        if isinstance(node, ast.Constant):
            # Python refuses to write a very long number in decimal.
            tokens.append(hex(node.value) if isinstance(node.value, int) else ascii(node.value))
        children: list[ast.AST] = []
        for key, value in ast.iter_fields(node):
            if key in _NAMING and isinstance(value, str):
                foreign = key in ("attr", "module") or (
                    isinstance(node, ast.alias) and key == "name"
                )
                if value not in own and (foreign or (key == "id" and value in _BUILT_IN)):
                    tokens.append(value)
                else:
                    tokens.append(numbers.setdefault((key == "attr", value), len(numbers)))
            elif key not in ("annotation", "returns"):
                items = value if isinstance(value, list) else [value]
                children += [item for item in items if isinstance(item, ast.AST)]
        waiting += reversed(children)
    return tokens


def _c_tokens(source: bytes) -> list[object]:
    numbers: dict[str, int] = {}
    return [
        numbers.setdefault(token[0], len(numbers)) if token["name"] else token[0]
        for token in _TOKEN.finditer(source.decode(errors="replace"))
        if not token["comment"]
    ]
