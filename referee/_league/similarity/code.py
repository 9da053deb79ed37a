"""Hashes of source code that stay the same when names, comments and layout change."""

import ast
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.files import list_files
from referee._bots.kinds import relative
from referee._match.seeds import derive
from referee._text import printable

_MAX_SOURCE = 2**20
_SOURCE = re.compile(r"\.(py|c|h|cc|cpp|hpp|cs|go|java|js|mjs|kt|rs|ts)")
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
    r"|\d[\w.]*|(?P<name>\w+)|\S",
    re.DOTALL,
)
_NAMING = ("id", "arg", "name", "asname", "attr", "module")
_BUILT_IN = {"abs", "all", "any", "len", "max", "min", "range", "round", "sorted", "sum"}


def sources_of(entrant: Entrant) -> dict[str, bytes]:
    """The bot's source files: as frozen, or else as far as they can be read."""
    bot, snapshot = entrant.bot, entrant.snapshot
    with suppress(Fault, OSError):
        if snapshot:
            paths = {name: Path(snapshot.stored, name) for name in snapshot.files}
        else:
            paths = {relative(p, bot.home): p for p in list_files(map(Path, bot.own), ()).files}
        return {
            printable(name): path.read_bytes()
            for name, path in paths.items()
            if _SOURCE.fullmatch(path.suffix) and path.stat().st_size <= _MAX_SOURCE
        }
    return {}


def source_hashes(sources: Mapping[str, bytes], constants: bool = True) -> dict[str, str]:
    """A hash of each file that holds any code."""
    trees = {name: parsed(source) for name, source in sources.items() if name.endswith(".py")}
    own = {part for name in trees for part in Path(name).with_suffix("").parts}
    own.update(name for tree in trees.values() for name in _defined(tree))
    tokens = {
        name: python_tokens(trees[name].body, own, constants)
        if name in trees
        else c_tokens(source, constants)
        for name, source in sources.items()
    }
    return {name: derive(found).hex()[:16] for name, found in tokens.items() if found}


def shape_hash(sources: Mapping[str, bytes]) -> str:
    """One hash of all the code but its tests, which also stays the same when constants change."""
    playing = {name: source for name, source in sources.items() if not is_test(name)}
    hashes = sorted(source_hashes(playing, constants=False).values())
    return derive(hashes).hex()[:16] if hashes else ""


def is_test(name: str) -> bool:
    return Path(name).name.startswith(("test_", "conftest."))


def parsed(source: bytes) -> ast.Module:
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


def python_tokens(body: Sequence[ast.stmt], own: Collection[str], constants: bool) -> list[object]:
    """The tree in order, without docstrings or annotations, and with its own names numbered."""
    numbers: dict[tuple[bool, str], int] = {}
    tokens: list[object] = []
    waiting: list[ast.AST] = list(reversed(body))
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        tokens.append(type(node).__name__)
        if constants and isinstance(node, ast.Constant):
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


def c_tokens(source: bytes, constants: bool) -> list[object]:
    numbers: dict[str, int] = {}
    return [
        numbers.setdefault(token[0], len(numbers)) if token["name"] else token[0]
        for token in _TOKEN.finditer(source.decode(errors="replace"))
        if not token["comment"] and (constants or not token[0][0].isdigit())
    ]
