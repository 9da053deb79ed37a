"""The options that `tune` may vary, as given to `--param`."""

import json
import re
from collections.abc import Sequence
from math import floor, log10
from typing import Any, Literal

from msgspec import Struct

from referee._errors import RefereeError
from referee._text import excerpt
from referee._yaml import read_text

Options = dict[str, Any]

_FORMS = "write NAME=LOW..HIGH or NAME=A,B,C"
_RANGE = re.compile(r"(.*?[^.,/\\])\.\.([^/\\].*)")  # not the dots of a path such as ../a.json
_LARGEST = 10**15  # whole numbers up to here are exact as floats


class Range(Struct, frozen=True):
    """Numbers from `low` to `high`, both included. They are whole if `low` is an int."""

    name: str
    low: float
    high: float

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def rounded(self, value: float) -> float:
        """The value in no more digits than a search could justify."""
        if self.whole:
            return round(value)
        digits = 2 - floor(log10(self.high - self.low))
        return min(max(round(value, digits), self.low), self.high)

    def end_at(self, value: float) -> Literal["bottom", "top"] | None:
        """The end of the range that the value is at, or within a twentieth of the range from."""
        near = (self.high - self.low) / 20
        if value <= self.low + near:
            return "bottom"
        return "top" if value >= self.high - near else None

    def spread(self, most: int) -> list[Any]:
        """Evenly spaced values from end to end."""
        step = (self.high - self.low) / (most - 1)
        return list(dict.fromkeys(self.rounded(self.low + i * step) for i in range(most)))


class Choice(Struct, frozen=True):
    name: str
    values: tuple[Any, ...]

    def spread(self, most: int) -> list[Any]:
        """Every value, since none can stand for another."""
        return list(self.values)


Param = Range | Choice


def read_params(arguments: Sequence[str]) -> list[Param]:
    params = [_read_param(argument) for argument in arguments]
    names = [param.name for param in params]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise RefereeError(f'--param: "{excerpt(twice)}" is given twice')
    return params


def value_text(value: object) -> str:
    """A value as a config would hold it. Unlike values, such as 1 and true, have unlike texts."""
    return json.dumps(value, ensure_ascii=False)


def _read_param(argument: str) -> Param:
    where = f"--param {excerpt(argument)}"
    name, _, text = (part.strip() for part in argument.partition("="))
    if not name or not text:
        raise RefereeError(f"{where}: {_FORMS}")
    if ends := _RANGE.fullmatch(text):
        return _read_range(name, ends[1], ends[2], where)
    values = read_text(text if text.startswith("[") else f"[{text}]", where).value()
    distinct = {value_text(value): value for value in values}
    if len(distinct) < 2:
        raise RefereeError(f"{where}: one value leaves nothing to search; {_FORMS}")
    return Choice(name, tuple(distinct.values()))


def _read_range(name: str, first: str, last: str, where: str) -> Range:
    low, high = (read_text(end, where).value() for end in (first, last))
    if last.startswith(".") and first.isdigit() and last[1:2].isdigit():
        raise RefereeError(
            f"{where}: three dots are ambiguous; write {first}..0{last} or {first}..{last[1:]}"
        )
    if any(type(end) not in (int, float) or abs(end) > _LARGEST for end in (low, high)):
        raise RefereeError(f"{where}: the ends of a range must be numbers, as in 0.1..0.5")
    if low >= high:
        raise RefereeError(f"{where}: the first end of a range must be below the second")
    # Whoever writes 0..1 means a share or a chance; the two whole numbers would be 0,1.
    if isinstance(low, int) and isinstance(high, int) and (low, high) != (0, 1):
        return Range(name, low, high)
    return Range(name, float(low), float(high))
