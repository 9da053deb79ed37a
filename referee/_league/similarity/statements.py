"""Source code as a set of statements, which shows how much of it is its author's own."""

import ast
from collections.abc import Iterator, Mapping
from copy import copy
from functools import cache
from importlib.resources import files
from pathlib import Path

from referee._league.similarity.code import c_tokens, is_test, parsed, python_tokens

# The house bots that are worth handing in, with their modules. Anyone could write the others.
STRONG = {"master": "master", "champion": "champion", "reader": "read*"}
_MOST_OF = 0.6


def statements(sources: Mapping[str, bytes]) -> set[str]:
    """Each distinct statement, apart from its names and constants."""
    found: set[str] = set()
    for name, source in sources.items():
        if name.endswith(".py"):
            each = (python_tokens([head], (), constants=False) for head in _heads(parsed(source)))
        else:
            parts = source.replace(b"{", b";").replace(b"}", b";").split(b";")
            each = (c_tokens(part, constants=False) for part in parts)
        found.update(" ".join(map(str, tokens)) for tokens in each if tokens)
    return found


def house_bot_in(sources: Mapping[str, bytes]) -> str:
    """How this code has a strong house bot in it, if it does."""
    python = {n: s for n, s in sources.items() if n.endswith(".py") and not is_test(n)}
    imported = {name for source in python.values() for name in _house_imports(source)}
    own = statements(python) if sum(map(len, python.values())) > 1000 else set()
    for name in STRONG:
        if name in imported:
            return f"imports the house bot {name}"
        if own and (share := len(own & (theirs := _house(name))) / len(theirs)) >= _MOST_OF:
            return f"holds {share:.0%} of the code of the house bot {name}"
    return ""


def _heads(tree: ast.Module) -> Iterator[ast.stmt]:
    """Each statement without those inside it. Imports and definitions say nothing of an author."""
    for node in ast.walk(tree):
        plain = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.Pass
        if isinstance(node, ast.stmt) and not isinstance(node, plain):
            head = copy(node)
            for key in {"body", "orelse", "finalbody", "handlers", "cases"}.intersection(
                node._fields
            ):
                setattr(head, key, [])
            yield head


def _house_imports(source: bytes) -> Iterator[str]:
    for node in ast.walk(parsed(source)) if b"referee_bots" in source else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                dotted = f"{getattr(node, 'module', '') or ''}.{alias.name}"
                top, *rest = dotted.strip(".").split(".")
                yield from rest[:1] if top == "referee_bots" else ()


@cache
def _house(name: str) -> set[str]:
    home = Path(str(files("referee_bots")))
    paths = [*home.glob(f"{STRONG[name]}.py"), *home.glob(f"{STRONG[name]}/*.py")]
    return statements({path.name: path.read_bytes() for path in paths})
