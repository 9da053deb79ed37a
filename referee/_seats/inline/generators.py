"""Swapping the states of the global generators, by copying their memory.

Their own methods make a Python number of each of 624 words, which takes as long as thirty moves.
A number can stand for a saved state, and is then a seed.
"""

import _random
import ctypes
import random
import struct
import sys
from functools import cache
from typing import Any

from referee._seats.global_rngs import on_import


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")


_generator: Any = random.random.__self__  # type: ignore[attr-defined]
# All that the C type adds to an object is its words, and its place in them.
_words = _memory(id(_generator), _random.Random.__basicsize__)[object.__basicsize__ :]


def swap_random(new: Any) -> Any:
    """Give `random` this state, and return the one that it had."""
    old = _words.tobytes(), _generator.gauss_next
    if type(new) is tuple:
        _words[:], _generator.gauss_next = new
    else:
        random.seed(new)
    return old


def swap_numpy(new: Any) -> Any:
    """The same for `numpy.random`, which is not imported for this."""
    if (numpy := sys.modules.get("numpy.random")) is None:
        old, on_import.seed = on_import.seed, new
        return old
    ours, words, spare = _numpy_memory(numpy)
    bits = numpy.get_bit_generator()
    state = bits, words.tobytes(), spare.tobytes()
    if (wanted := new[0] if type(new) is tuple else ours) is not bits:
        numpy.set_bit_generator(wanted)
    if type(new) is tuple:
        _, words[:], spare[:] = new
    else:
        numpy.seed(new)
    return state


@cache
def _numpy_memory(numpy: Any) -> tuple[Any, memoryview, memoryview]:
    """A bit generator for bots, its words, and the normal value that NumPy keeps for the next draw.

    That value has no public address, so a known one is looked for. The flag for it comes before.
    """
    bits, probe, known = numpy.MT19937(), numpy.RandomState(), 0.123456789
    probe.set_state(probe.get_state(legacy=False) | {"has_gauss": 1, "gauss": known})
    place = bytes(_memory(id(probe), type(probe).__basicsize__)).index(struct.pack("d", known))
    spare = _memory(id(numpy.mtrand._rand) + place - 8, 16)
    return bits, _memory(bits.ctypes.state_address, 625 * 4), spare
