"""A trained network as a bot. train.py copies this file beside the weights that it writes."""

from pathlib import Path

import numpy as np

from referee.batch import decode, observe


def load(folder):
    with np.load(Path(folder, "weights.npz")) as saved:
        return list(saved.values())


def forward(weights, observation, mask):
    """For each row: the chance of each action, the result expected, and each layer's input."""
    inputs = [observation]
    for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        inputs.append(np.maximum(inputs[-1] @ matrix + bias, 0))
    output = inputs[-1] @ weights[-2] + weights[-1]
    scores = output[:, 1:] + (mask - 1) * np.float32(1e9)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True), output[:, 0], inputs


class Learner:
    def __init__(self):
        self.weights = load(Path(__file__).parent)

    def policy(self, view):
        """The chance of each answer. Having this method lets `referee exploit` be exact."""
        seen = observe(view)
        if (len(seen["observation"]), len(seen["action_mask"]) + 1) != (
            len(self.weights[0]),
            len(self.weights[-1]),
        ):
            raise ValueError("these weights were trained with other rules or another table size")
        [chances], _, _ = forward(self.weights, seen["observation"][None], seen["action_mask"])
        return {decode(view, action): float(chances[action]) for action in np.flatnonzero(chances)}

    def act(self, view):
        policy = self.policy(view)
        return view.rng.choices(list(policy), list(policy.values()))[0]

    # The view says which question is asked, so one policy answers all three.
    on_calza_offer = on_show = act
