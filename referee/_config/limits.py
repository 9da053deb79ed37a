"""The `limits` and `isolation` keys, of a run or of one entrant."""

from collections.abc import Callable
from typing import Any, get_args

from msgspec.structs import replace

from referee._bots.entrant import Isolation
from referee._bots.limits import Limits
from referee._yaml import Node

_HOUR = 3600

_LIMITS: dict[str, Callable[[Node], Any]] = {
    "move": lambda node: node.seconds(0.001, _HOUR),
    "startup": lambda node: node.seconds(0.001, _HOUR),
    "bank": lambda node: node.seconds(0, _HOUR),
    "memory": lambda node: node.size(32 * 2**20, 2**40),
    "line": lambda node: node.size(2**10, 16 * 2**20),
    "stderr": lambda node: node.size(2**10, 16 * 2**20),
}


def read_limits(node: Node, over: Limits | None = None) -> Limits:
    """The limits given, with the rest from `over` or the defaults."""
    given = {key: _LIMITS[key](value) for key, value in node.mapping(_LIMITS).items()}
    return replace(over or Limits(), **given)


def read_isolation(node: Node) -> Isolation:
    level: Isolation = node.choice(get_args(Isolation))
    return level
