"""A hash that is the same in every process, so that a bot's sets keep one order.

Python salts the hash of a string, and before 3.12 takes that of None from its address. msgspec
mixes the address of a struct's class into the struct's.
"""

from zlib import crc32

from msgspec import Struct
from msgspec.structs import astuple


def stable_hash(value: object) -> int:
    """The hash of a struct, tuple, string, number or None."""
    if isinstance(value, Struct):
        value = astuple(value)
    if isinstance(value, tuple):
        return hash(tuple(map(stable_hash, value)))
    if isinstance(value, str):
        return crc32(value.encode(errors="replace"))
    return 0 if value is None else hash(value)
