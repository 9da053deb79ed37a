"""Solves a round by CFR, growing a memory of the bids along the lines that play takes.

A solver that may forget learns to count on its rival forgetting too, and a rival with perfect
recall then beats it soundly. So the champion pays its rival a toll whenever a bid is forgotten: it
learns to stay within the book, and the rival to seek the book's edge, which is where it then grows.
"""

import numpy as np

from scripts.champion.graph import Graph, after, before, kernel, shortest_memories
from scripts.champion.position import Position

STAGES = 14
STEPS_A_STAGE = 15
TOLL = 0.35
# Earlier stages' traffic still counts, or the rival would move to each line as it is pruned.
FADE = 0.7


def solve(position: Position, size: int, steps: int, slip: float) -> Graph:
    """A graph of about `size` memories, whose `average` is the strategy after `steps` more steps.

    Each move is a slip with chance `slip`, so that every line is reached and has an answer.
    """
    graph = Graph(position, shortest_memories(position))
    base = len(graph.memories)
    visits = np.zeros(base)
    for stage in range(STAGES):
        _set_tolls(graph, stage * stage / STAGES**2)
        flows = np.concatenate([FADE * visits, np.zeros(len(graph.bids))])
        for step in range(1, STEPS_A_STAGE + 1):
            _step(graph, stage * STEPS_A_STAGE + step, 0, slip)
            flow = graph.nodes["flow"]
            flows += np.concatenate([flow, flow[graph.parents] * graph.taken * graph.forgets])
        graph, visits = _grown(graph, base + min(size, size * (stage + 1) // (STAGES - 2)), flows)
    _set_tolls(graph, 1)
    for step in range(steps):
        _step(graph, STAGES * STEPS_A_STAGE + step, max(0, step - steps // 5), slip)
    return graph


def _step(graph: Graph, step: int, weight: float, slip: float) -> None:
    discount = 1 - 1 / (1 + step * np.sqrt(step))  # Brown and Sandholm's DCFR, with alpha 3/2
    for seat in 0, 1:
        kernel().spread(graph.round, slip)
        kernel().improve(graph.round, seat, discount, weight)


def _set_tolls(graph: Graph, progress: float) -> None:
    hero = graph.position.hero
    # Tolls start low, above all on the champion's own bids, or it would never try a new line.
    share = np.where(graph.nodes["seat"][graph.parents] == hero, progress, (1 + progress) / 2)
    # Forgetting costs more under a low bid, when most of the round is still to come.
    graph.tolls[:] = TOLL * share * (1 + graph.position.blind_chance[graph.bids]) * graph.forgets


def _grown(graph: Graph, size: int, flows: np.ndarray) -> tuple[Graph, np.ndarray]:
    """A graph of the `size` memories that play reaches most, starting from the same strategy.

    `flows` is by node, and then by edge for the memory that the edge would add. The new graph's
    share of it is returned too.
    """
    kept = dict.fromkeys(shortest_memories(graph.position), 0.0)
    for i in np.argsort(-flows, kind="stable")[:size].tolist():
        if len(kept) >= size or flows[i] < 1e-14:
            break
        edge = i - len(graph.memories)
        memory = (
            graph.memories[i]
            if edge < 0
            else after(graph.memories[graph.parents[edge]], graph.bids[edge])
        )
        while memory not in kept:
            kept[memory] = flows[i]
            memory = before(memory)
    grown = Graph(graph.position, set(kept))
    for node, memory in enumerate(grown.memories):
        grown.rows(grown.regrets, node)[:] = graph.rows(graph.regrets, graph.recall(memory))
    return grown, np.array([kept[memory] for memory in grown.memories])
