"""The limits on a bot. Each bot's process imports this, and is quicker for importing little."""

from msgspec import Struct

from referee._game.hashing import stable_hash


class Limits(Struct, frozen=True, kw_only=True):
    """Times in seconds, sizes in bytes."""

    move: float = 1.0
    startup: float = 10.0
    bank: float = 0.0
    memory: int = 512 * 2**20
    line: int = 64 * 2**10
    stderr: int = 64 * 2**10

    __hash__ = stable_hash
