"""The histories that a strategy tells apart, laid out for the loops in cfr.c."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from referee_bots.champion.book import OPENING
from scripts.champion.position import CODES, LANES, Floats, Position

Memory = bytes  # the seat on turn, then the latest bids; OPENING stands before the first

_LAYOUT = ("seat", "quantity", "face", "edges", "first_edge", "first_row", "first_habit")
NODE = np.dtype(
    [(name, "i4") for name in _LAYOUT]
    + [("flow", "f4"), ("own_reach", "f4", 2), ("callers", "f4", 6)]
)
_ARRAYS = (
    *("nodes", "children", "tolls", "taken", "priors", "backing", "habits"),
    *("regrets", "average", "beliefs", "values"),
)


class _Round(ctypes.Structure):
    _fields_ = (
        ("count", ctypes.c_int64),
        ("hero", ctypes.c_int64),
        ("width", ctypes.c_int64 * 3),
        ("stride", ctypes.c_int64),
        *((name, ctypes.c_void_p) for name in _ARRAYS),
    )


@cache
def kernel() -> ctypes.CDLL:
    """cfr.c, compiled for this machine."""
    flags = ["-O3", "-march=native", "-ffp-contract=off", "-Wno-psabi", "-shared", "-fPIC"]
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/cfr.so"
        subprocess.run(["cc", *flags, Path(__file__).with_name("cfr.c"), "-o", built], check=True)
        library = ctypes.CDLL(built)
    address, whole, real = ctypes.c_void_p, ctypes.c_int, ctypes.c_float
    library.spread.argtypes = address, real
    library.improve.argtypes = address, whole, real, real
    library.best_response.argtypes = address, address, address, real
    library.best_response.restype = real
    return library


def after(memory: Memory, bid: int) -> Memory:
    """The memory one bid later, with nothing forgotten."""
    return bytes([1 - memory[0], *memory[1:], bid])


def before(memory: Memory) -> Memory:
    """The memory one bid earlier."""
    return bytes([1 - memory[0], *memory[1:-1]])


def shortest_memories(position: Position) -> set[Memory]:
    """The opening, and every standing bid with nothing remembered before it."""
    bids = [bid for bid in position.bids if bid != OPENING]
    return {bytes([0, OPENING])} | {bytes([seat, bid]) for seat in (0, 1) for bid in bids}


class Graph:
    """A node for each memory, lowest standing bid first, with the solver's state at each.

    The memories include the shortest ones, and `before` of every other.
    """

    def __init__(self, position: Position, memories: set[Memory]) -> None:
        self.position = position
        self.memories = sorted(memories, key=lambda m: (position.height[m[-1]], m))
        self.index = {memory: node for node, memory in enumerate(self.memories)}

        layout = []
        bids: list[int] = []
        rows = 0
        for memory in self.memories:
            seat, standing = memory[0], memory[-1]
            bid, raises = position.bids[standing], position.raises[seat, standing]
            edges, habit = 1 + len(raises), position.first_habit[seat, standing]
            layout.append((seat, bid.quantity, bid.face, edges, len(bids), rows, habit))
            bids += [OPENING, *raises]  # edge 0 is the call, which leads nowhere
            rows += edges * position.sizes[seat] // LANES
        self._layout = layout
        self.nodes = np.zeros(len(memories), NODE)
        for name, column in zip(_LAYOUT, np.array(layout).T, strict=True):
            self.nodes[name] = column

        # By node and bid: the node that follows, and whether it remembers all that this one does.
        self.leads = np.full((len(memories), CODES), -1, np.int32)
        remembers = self._link()
        # By edge.
        self.bids = np.array(bids)
        self.parents = np.repeat(np.arange(len(memories)), self.nodes["edges"])
        self.children = self.leads[self.parents, self.bids].clip(0)
        self.forgets = ~remembers[self.parents, self.bids] & (self.bids != OPENING)
        self.tolls = np.zeros(len(bids), np.float32)
        self.taken = np.zeros(len(bids), np.float32)

        size = max(position.sizes)
        self.priors, self.backing, self.habits = position.priors, position.backing, position.habits
        self.regrets = np.full(rows * LANES, 1e-20, np.float32)
        self.rows(self.regrets, 0)[0] = 0
        self.average = np.zeros_like(self.regrets)
        self.beliefs = np.zeros((len(memories), 3, size), np.float32)
        self.values = np.zeros((len(memories), size), np.float32)
        widths = tuple(
            size // LANES for size in (*position.sizes, position.sizes[1 - position.hero])
        )
        addresses = (getattr(self, name).ctypes.data for name in _ARRAYS)
        self.round = ctypes.pointer(
            _Round(len(memories), position.hero, widths, max(widths), *addresses)
        )

    def recall(self, memory: Memory) -> int:
        """The node that remembers the most of `memory`."""
        while memory not in self.index:
            memory = memory[:1] + memory[2:]
        return self.index[memory]

    def rows(self, array: Floats, node: int) -> Floats:
        """A node's part of an array shaped like `regrets`, by edge and hand."""
        seat, _, _, edges, _, first_row, _ = self._layout[node]
        start, size = first_row * LANES, self.position.sizes[seat]
        return array[start : start + edges * size].reshape(edges, size)

    def _link(self) -> np.ndarray:
        """Fill in `leads` as in Aho-Corasick: what a memory lacks, its longest suffix supplies."""
        remembers = np.zeros(self.leads.shape, bool)
        for node, memory in enumerate(self.memories):
            if len(memory) > 2:
                step = self.index[before(memory)], memory[-1]
                self.leads[step], remembers[step] = node, True
        for memory in sorted(self.memories, key=len):
            node = self.index[memory]
            if len(memory) > 2:
                shorter = self.leads[self.recall(memory[:1] + memory[2:])]
                np.copyto(self.leads[node], shorter, where=~remembers[node])
                continue
            for bid in self.position.legal[memory[-1]]:
                if not remembers[node, bid]:
                    self.leads[node, bid] = self.index[bytes([1 - memory[0], bid])]
        return remembers
