"""Rebuilds the network that plays outside the book: python -m scripts.champion.network

Each generation plays the last one, and the other house bots, at tables of random size and rules.
It is then fitted to what its moves turned out to be worth, and to which bids turned out true.

Five generations take about 6 CPU-minutes. Training is seeded but uses the BLAS, so another machine
may give other weights. That is a different bot, and the test of pinned play will fail.
"""

import argparse
import json
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

from referee import Bid, Call, Round, Rules, View, play
from referee_bots.bluffer import Bluffer
from referee_bots.champion.book import SHELF
from referee_bots.champion.judgement import INPUTS, UNIT, Judgement, Network
from referee_bots.counting import backing, ones_are_wild
from referee_bots.odds import Odds
from referee_bots.reader import Reader
from referee_bots.reading import Reputations

GENERATIONS = 5
ROWS = 70_000  # of new experience a generation
HIDDEN = (32, 16)
EXPLORING = 0.08
MIXING = 0.1  # wider than in play, so that near rivals of the best move are tried often
GAMES_PER_MATCH = 3
SEATS = (2, 2, 3, 3, 3, 3, 3, 4, 4, 5, 6, 6, 6, 8)
RULES = (
    *[Rules()] * 5,
    *[Rules(ones="plain"), Rules(ones="wild")] * 3,
    *[Rules(ones="joker")] * 2,
    Rules(palifico=True, calza="turn"),
    Rules(ones="star", opener="winner"),
    Rules(ones="plain", show=True),
    Rules(ones="high", show=True, dice=3),
    Rules(ones="plain", raises="face_first"),
    Rules(ones="wild", raises="one_step", sides=8, dice=3),
    Rules(ones="joker", raises="never_lower", sides=4),
    Rules(ones="plain", sides=12, dice=7),
)

# The inputs for a bid, then its worth, truth and exactness; NaN where the round did not tell.
Experience = list[np.ndarray]


class Learner:
    """Plays by a network, or as `reader` before there is one, and writes down what comes of it."""

    def __init__(self, network: Network, trained: bool, experience: Experience) -> None:
        self._network, self._trained, self._experience = network, trained, experience
        self._reputations = Reputations()
        self._turns: list[tuple[View, Judgement, Bid | Call]] = []

    def act(self, view: View) -> Bid | Call:
        judgement = Judgement(view, self._reputations.rates(view), self._network)
        if view.rng.random() < EXPLORING:
            action = view.rng.choice(list(judgement.worth))
        elif self._trained:
            weights = judgement.weights(MIXING)
            (action,) = view.rng.choices(list(weights), list(weights.values()))
        else:
            action = Reader().act(view)
        self._turns.append((view, judgement, action))
        return action

    def on_round_end(self, round: Round) -> None:
        turns, self._turns = self._turns, []
        if turns:
            self._reputations.learn(round, turns[0][0])
        for view, judgement, action in turns:
            if isinstance(action, Bid):
                self._note(round, view, judgement, action, _worth(round, view))
            # After a show the cups are rerolled, so only a call reveals the bid as it stood.
            if view.bid and not (view.rules.show and isinstance(action, Bid)):
                self._note(round, view, judgement, view.bid, np.nan)

    def _note(self, round: Round, view: View, judgement: Judgement, bid: Bid, worth: float) -> None:
        count = backing(sum(round.dice, ()), bid.face, ones_are_wild(view))
        inputs = judgement.inputs[judgement.bids.index(bid)] / UNIT
        outcome = [worth, count >= bid.quantity, count == bid.quantity]
        self._experience.append(np.append(inputs, outcome).astype(np.float32))


def _worth(round: Round, view: View) -> float:
    mine = round.change[view.seat]
    return mine - (sum(round.change) - mine) / (sum(map(bool, view.counts)) - 1)


def gather(network: Network, trained: bool, random: Random, rows: int = ROWS) -> np.ndarray:
    """A generation's experience."""
    experience: Experience = []
    kinds: dict[Callable[[], object], int] = {
        lambda: Learner(network, trained, experience): 11,
        Reader: 5,
        lambda: Odds(random.uniform(0.15, 0.4)): 2,
        lambda: Bluffer(random.uniform(0.1, 0.5)): 2,
    }
    while len(experience) < rows:
        table = random.choices(list(kinds), list(kinds.values()), k=random.choice(SEATS))
        bots, rules = [kind() for kind in table], random.choice(RULES)
        for _ in range(GAMES_PER_MATCH):
            play(bots, rules=rules, seed=random.getrandbits(63))
    return np.array(experience)


def fit(layers: list[np.ndarray], rows: np.ndarray, steps: int, rng: np.random.Generator) -> None:
    """Least squares by Adam, with a step that falls to zero."""
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    ones = np.ones((512, 1), np.float32)
    for step in range(1, steps + 1):
        batch = rows[rng.integers(len(rows), size=len(ones))]
        inputs, signal = [], batch[:, :-3]
        for depth, layer in enumerate(layers):
            inputs.append(np.hstack([np.maximum(signal, 0) if depth else signal, ones]))
            signal = inputs[-1] @ layer
        error = np.nan_to_num(signal - batch[:, -3:]) / len(batch)
        rate = 0.004 * (1 - step / steps) * min(1, step / 200)
        for depth in reversed(range(len(layers))):
            gradient = inputs[depth].T @ error + 1e-5 * layers[depth]
            error = error @ layers[depth][:-1].T * (inputs[depth][:, :-1] > 0)
            means[depth] += 0.1 * (gradient - means[depth])
            squares[depth] += 0.01 * (gradient * gradient - squares[depth])
            layers[depth] -= rate * means[depth] / (np.sqrt(squares[depth]) + 1e-8)


def train() -> Network:
    random, rng = Random(0), np.random.default_rng(0)
    layers = [
        rng.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype(np.float32)
        for inputs, outputs in pairwise((INPUTS, *HIDDEN, 3))
    ]
    experience = []
    for generation in range(GENERATIONS):
        experience.append(gather(_whole(layers), generation > 0, random))
        # Older generations stay in the mix, or play would chase its own tail.
        fit(layers, np.concatenate(experience[-4:]), 3000 * (generation + 1), rng)
        print(f"generation {generation + 1} of {GENERATIONS}", flush=True)
    return _whole(layers)


def _whole(layers: list[np.ndarray]) -> Network:
    return [np.round(layer * UNIT).astype(np.int64) for layer in layers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=SHELF, help="the folder to write to")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    layers = [layer.tolist() for layer in train()]
    (out / "network.json").write_text(json.dumps(layers, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
