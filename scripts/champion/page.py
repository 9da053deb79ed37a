"""Rounds a solved strategy to whole numbers, and measures what a best response wins from it."""

import numpy as np

from referee_bots.champion.book import ABSENT, CALL, MIXED, Page
from scripts.champion.graph import Graph, kernel
from scripts.champion.position import Floats

FINEST = 240
RARE = 0.6  # a row that would get less than this much of a step is left to a shorter memory


def rounded(graph: Graph, grain: float) -> tuple[Page, Floats]:
    """The champion's strategy as a page of the book, and as the chances that the page gives.

    The more often a hand gets to a node, the finer its weights there: `grain` is how many steps a
    certainty would have. Hands that hardly get there are left out. Both keep the book small.
    """
    position = graph.position
    hero, hands = position.hero, position.hands[position.hero]
    memories: list[bytes] = []
    choices, mixes = bytearray(), []
    chances = np.zeros_like(graph.average)
    reach = np.zeros((len(graph.memories), hands))
    for node, memory in enumerate(graph.memories):
        if len(memory) == 2:  # a jump leads here, with any hand
            reach[node] = np.maximum(reach[node], 1 if node == 0 else 1e-2)
        raises = position.raises[memory[0], memory[-1]]
        children = graph.leads[node, raises]
        if memory[0] != hero:
            reach[children] = np.maximum(reach[children], reach[node])
            continue
        share = reach[node] * position.priors[hero, :hands] * np.sqrt(graph.nodes["flow"][node])
        steps = np.ceil(grain * np.sqrt(share) - (RARE if len(memory) > 2 else 0)).clip(0, FINEST)
        weights = _apportion(_strategy(graph, node)[:, :hands], steps)
        graph.rows(chances, node)[:, :hands] = taken = weights / steps.clip(1)
        reach[children] = np.maximum(reach[children], reach[node] * taken[1:])
        if weights.any():
            legal = position.legal[memory[-1]]
            actions = np.array([CALL, *(CALL + 1 + legal.index(bid) for bid in raises)], np.uint8)
            memories.append(memory[1:])
            choices += _choices(actions, weights)
            mixes += _mixes(actions, weights)
    for memory in sorted((m for m in graph.memories if m[0] == hero and len(m) > 2), key=len):
        own = graph.rows(chances, graph.index[memory])
        shorter = graph.rows(chances, graph.recall(memory[:1] + memory[2:]))
        np.copyto(own, shorter, where=~own.any(axis=0))
    return Page(memories, bytes(choices), mixes), chances


def best_response(graph: Graph, chances: Floats, floor: float) -> float:
    """What a rival with perfect recall wins a round against `chances`, from -1 to 1.

    The rival just calls once the champion's bids are less likely than `floor`, so this is exact
    for a floor of 0 and otherwise a little low.
    """
    arrays = chances.ctypes.data, graph.leads.ctypes.data
    return float(kernel().best_response(graph.round, *arrays, floor))


def _strategy(graph: Graph, node: int) -> np.ndarray:
    average = graph.rows(graph.average, node).astype(float)
    # Where the average has underflowed, the latest strategy is all that there is.
    weights = np.where(average.any(axis=0), average, graph.rows(graph.regrets, node))
    return np.asarray(weights / weights.sum(axis=0))


def _apportion(strategy: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whole weights for each hand that add up to its `steps`, by largest remainder."""
    exact = strategy * steps
    weights = np.floor(exact)
    places = np.argsort(np.argsort(weights - exact, axis=0, kind="stable"), axis=0)
    return np.asarray(weights + (places < steps - weights.sum(axis=0)), np.uint8)


def _choices(actions: np.ndarray, weights: np.ndarray) -> bytes:
    used = np.count_nonzero(weights, axis=0)
    choices = np.where(used > 1, MIXED, np.where(used, actions[weights.argmax(axis=0)], ABSENT))
    return bytes(choices.tolist())


def _mixes(actions: np.ndarray, weights: np.ndarray) -> list[bytes]:
    rows = weights.T[np.count_nonzero(weights, axis=0) > 1]
    # Rows in lowest terms repeat more, and so pack better.
    lowest = (row // np.gcd.reduce(row) for row in rows)
    return [actions[row > 0].tobytes() + row[row > 0].tobytes() for row in lowest]
