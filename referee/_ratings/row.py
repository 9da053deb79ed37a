"""The rows of a result's tables."""

import dataclasses
from functools import cache

from msgspec import Struct


class _AsDataclass:
    """An attribute by which a dataclass is known, taken from one with the owner's fields."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, row: object, owner: type[Struct]) -> object:
        return getattr(_twin(owner.__struct_fields__), self._name)


class Row(Struct, frozen=True):
    """It passes for a dataclass, since pandas makes columns of those and not of a Struct."""

    __dataclass_fields__ = _AsDataclass()
    __dataclass_params__ = _AsDataclass()  # pprint reads this of any dataclass


@cache
def _twin(fields: tuple[str, ...]) -> type:
    return dataclasses.make_dataclass("Twin", fields, frozen=True)
