"""YAML read as text, and typed only by the key that asks.

YAML's own typing would turn `name: no` into False, `seed: 010` into 8 and `1e-3` into a string.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import asdict

from referee._errors import RefereeError, suggest
from referee._game.rules import Rules
from referee._text import decoded, excerpt, printable, size_text

MAX_SIZE = 256 * 2**10
_MAX_VALUES = 100_000  # with aliases expanded
_MAX_DEPTH = 30

_PLAIN_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")}
# What a word processor or a web page puts in place of a space.
_ODD_SPACE = "[\xa0\u2000-\u200d\u202f\u205f\u2060\u3000]"
_NULLS = ("", "~", "null")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_WHOLE = re.compile(rf"[-+]?{_DIGITS}")
_NUMBER = rf"[-+]?(?:{_DIGITS}(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{{1,3}})?"
_SECONDS = {"": 1, "ms": Decimal("0.001"), "min": 60, "m": 60} | dict.fromkeys(
    ("s", "sec", "secs", "second", "seconds"), 1
)
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: 1024**power
    for power, prefix in enumerate("kmg", 1)
    for suffix in ("", "b", "ib")
}


class Node:
    """A YAML value that knows its key and line."""

    def __init__(self, node: yaml.Node, source: str, key: str, lines: bool) -> None:
        self._node, self._source, self._lines = node, source, lines
        self.key = key
        self.where = f"{source}:{node.start_mark.line + 1}" if lines else source
        self.is_mapping = isinstance(node, yaml.MappingNode)
        self.is_list = isinstance(node, yaml.SequenceNode)
        self._plain = isinstance(node, yaml.ScalarNode) and not node.style
        self.is_null = self._plain and node.value.lower() in _NULLS

    @staticmethod
    def of_text(text: str, key: str) -> "Node":
        """Text taken as it is, not as YAML."""
        return Node(yaml.ScalarNode("", text, style='"'), excerpt(text), key, lines=False)

    def error(self, message: str) -> RefereeError:
        scalar = "" if self.is_mapping or self.is_list else self._node.value
        if odd := re.search(_ODD_SPACE, scalar):
            message += f" ({_odd_space(odd[0])})"
        return RefereeError(f"{self.where}: {message}")

    def mapping(self, known: Collection[str] | None = None, advice: str = "") -> dict[str, "Node"]:
        """The values by key. With `known`, any other key is an error, which ends with `advice`."""
        if not isinstance(self._node, yaml.MappingNode):
            raise self._expected('"key: value" pairs, with a space after each colon')
        merged: dict[str, Node] = {}
        found: dict[str, Node] = {}
        for key_node, value_node in self._node.value:
            key = self._child(key_node, "a key")
            name = key.text()
            value = self._child(value_node, excerpt(name))
            if name == "<<":
                for base in reversed(value.items() if value.is_list else [value]):
                    merged |= base.mapping(known, advice)
            elif name in found:
                raise key.error(f'"{value.key}" is given twice; keep one')
            elif known is not None and name not in known:
                hint = "; put a space after the colon" if ":" in name else suggest(name, known)
                raise key.error(f'unknown key "{value.key}"{hint}{advice}')
            elif self._node.flow_style and value._plain and not value_node.value:
                # YAML reads {depth:3} and {depth=3} as one key, and gives it the value null.
                raise key.error(
                    f'"{value.key}" in {self.key} has no value; '
                    'write "key: value", with a space after the colon'
                )
            else:
                found[name] = value
        return merged | found

    def items(self) -> list["Node"]:
        if not self.is_list:
            raise self._expected('a list, each item on a line that starts with "- "')
        return [self._child(item, f"an item of {self.key}") for item in self._node.value]

    def text(self) -> str:
        if self.is_mapping or self.is_list or (self._plain and not self._node.value):
            raise self._expected("a word or some text")
        if re.search("[\0\ud800-\udfff]", self._node.value):
            raise self._expected("text without NUL or broken characters")
        return str(self._node.value)

    def word(self) -> str:
        """The text as a keyword: `Round Robin` is `round_robin`."""
        return re.sub("[- ]", "_", self.text().strip().lower())

    def choice(self, choices: Collection[str]) -> Any:
        word = self.word()
        if "none" in choices and (self.is_null or _BOOLEANS.get(word) is False):
            return "none"
        if word not in choices:
            raise self.error(f'{self.key} cannot be "{excerpt(word)}"{suggest(word, choices)}')
        return word

    def boolean(self) -> bool:
        if self._scalar() not in _BOOLEANS:
            raise self._expected("true or false")
        return _BOOLEANS[self._scalar()]

    def whole(self, low: int, high: int) -> int:
        text = self._scalar()
        # No decimal point: 1.000 is one to some people and a thousand to others.
        if not (len(text) < 200 and re.fullmatch(rf"{_WHOLE.pattern}(e\+?[0-9]{{1,2}})?", text)):
            raise self._expected("a whole number in plain digits")
        if not low <= Decimal(text) <= high:
            raise self._expected(f"from {low:,} to {high:,}" if high < 2**64 else f"at least {low}")
        return int(Decimal(text))

    def seconds(self, low: float, high: float) -> float:
        value = float(self._measure(_SECONDS, "a time such as 500ms or 2s"))
        if not low <= value <= high:
            raise self._expected(f"a time from {low:g}s to {high:g}s")
        return value

    def size(self, low: int, high: int) -> int:
        value = self._measure(_BYTES, "a size such as 64kB or 512MB")
        if not low <= value <= high:
            raise self._expected(f"a size from {size_text(low)} to {size_text(high)}, unit and all")
        return int(value)

    def value(self) -> Any:
        """The value as JSON would hold it, for a key whose type only a bot knows."""
        if self.is_mapping:
            for key in (self._child(key, f"a key of {self.key}") for key, _ in self._node.value):
                if key._plain and re.fullmatch(_NUMBER, key._scalar()):
                    raise key._expected("in quotes, since a bot is given keys as text")
            return {key: node.value() for key, node in self.mapping().items()}
        if self.is_list:
            return [node.value() for node in self.items()]
        text = self._scalar()
        if self.is_null:
            return None
        if self._plain and text in _BOOLEANS:
            return _BOOLEANS[text]
        if self._plain and text.lstrip("+-") in (".inf", ".nan"):
            raise self._expected("a finite number")
        if not (self._plain and re.fullmatch(_NUMBER, text)):
            return self.text()
        if re.match("[-+]?0[0-9_]", text):
            raise self._expected("in quotes if it is text, or a number without leading zeros")
        if len(text) > 100 or not math.isfinite(float(text)):
            raise self._expected("a number of ordinary size")
        return int(text) if _WHOLE.fullmatch(text) else float(text)

    def _measure(self, units: Mapping[str, Any], example: str) -> Decimal:
        found = re.fullmatch(rf"({_NUMBER})\s*([a-z]*)", self._scalar())
        if not found or found[2] not in units:
            raise self._expected(example)
        return Decimal(found[1]) * Decimal(units[found[2]])

    def _scalar(self) -> str:
        return "" if self.is_mapping or self.is_list else str(self._node.value).strip().lower()

    def _child(self, node: yaml.Node, key: str) -> "Node":
        return Node(node, self._source, key, self._lines)

    def _expected(self, what: str) -> RefereeError:
        if self.is_mapping or self.is_list:
            given = "a mapping" if self.is_mapping else "a list"
        else:
            given = f'"{excerpt(self._node.value)}"' if self._node.value else "empty"
        return self.error(f"{self.key} must be {what}, but is {given}")


def read_file(path: Path, what: str) -> Node:
    """The YAML in a file. `what` names it in errors."""
    source = printable(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise RefereeError(f"{source}: cannot read {what}: {error.strerror}") from None
    if len(data) > MAX_SIZE:
        raise _too_large(source, what)
    # Loading the detector would add a tenth to the time of a short command.
    plain = data.isascii() and b"\0" not in data
    return _compose(data.decode() if plain else decoded(data), source, what, lines=True)


def read_text(text: str, source: str) -> Node:
    """The YAML given inline to a flag or argument."""
    return _compose(text, source, "its value", lines=False)


def read_value(value: object, source: str) -> Node:
    """A Python value, held to the same checks as a file."""
    try:
        text = yaml.dump(value, Dumper=_Dumper, sort_keys=False)
    except yaml.representer.RepresenterError as error:
        raise RefereeError(
            f"{source}: {excerpt(repr(error.args[-1]))} cannot go in a config; use text, numbers, "
            'lists and mappings, and name a bot as "file.py" or "module:attr"'
        ) from None
    return _compose(text, source, "it", lines=False)


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, Rules):
            data = asdict(data)
        if hasattr(data, "tolist"):  # NumPy's numbers, as a sweep makes them
            data = data.tolist()
        if isinstance(data, str | Path):  # quoted, so that "1e3" stays text
            return self.represent_scalar("tag:yaml.org,2002:str", str(data), style='"')
        return super().represent_data(dict(data) if isinstance(data, Mapping) else data)


def _too_large(source: str, what: str) -> RefereeError:
    return RefereeError(f"{source}: {what} is larger than the limit of {size_text(MAX_SIZE)}")


def _compose(text: str, source: str, what: str, lines: bool) -> Node:
    if len(text) > MAX_SIZE:
        raise _too_large(source, what)
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line, problem = _explained(error, text, lines)
        raise RefereeError(f"{source}{f':{line}' if lines and line else ''}: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        problem = f"{what} has the control character U+{error.character:04X}; delete it"
        raise RefereeError(f"{source}{f':{line}' if lines else ''}: {problem}") from None
    except RecursionError:
        raise RefereeError(f"{source}: {what} is nested too deeply") from None
    except (ValueError, OverflowError):
        raise RefereeError(f"{source}: {what} has an escape that is no character") from None
    if root is None:
        raise RefereeError(f"{source}: {what} is empty")
    _check_size(root, source, what, lines)
    return Node(root, source, what, lines)


def _explained(error: yaml.MarkedYAMLError, text: str, lines: bool) -> tuple[int, str]:
    """The line of a syntax error, or 0, and its likely cause."""
    line = error.problem_mark.line + 1 if error.problem_mark else 0
    for number, earlier in reversed(list(enumerate(text.split("\n")[:line], 1))):
        if odd := re.match(rf"""(?: *|[^#"']*[-:,] *)({_ODD_SPACE})""", earlier[:1000]):
            return number, _odd_space(odd[1])
    problem = printable(error.problem or "")
    if "'\\t'" in problem:
        return line, "a tab is not allowed here in YAML; use spaces"
    if "escape" in problem:
        return line, f"{problem}; write a path with / or in single quotes"
    if error.context and error.context_mark and lines:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    return line, f"not valid YAML: {problem}"


def _odd_space(character: str) -> str:
    name = unicodedata.name(character).lower().replace("no-break", "non-breaking")
    return f"U+{ord(character):04X}, the {name}, is no space to YAML; type an ordinary one"


def _check_size(root: yaml.Node, source: str, what: str, lines: bool) -> None:
    waiting = [(root, 0)]
    values = text = 0
    while waiting:
        node, depth = waiting.pop()
        values += 1
        if node.tag not in _PLAIN_TAGS:
            tag = excerpt(node.tag.replace("tag:yaml.org,2002:", "!!"))
            raise Node(node, source, "", lines).error(f"YAML tags such as {tag} are not allowed")
        if values > _MAX_VALUES or depth > _MAX_DEPTH or text > 4 * MAX_SIZE:
            raise Node(node, source, "", lines).error(
                f"{what} is too large or too deeply nested once its aliases are expanded"
            )
        if isinstance(node, yaml.MappingNode):
            waiting += [(child, depth + 1) for pair in node.value for child in pair]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(child, depth + 1) for child in node.value]
        else:
            text += len(node.value)
