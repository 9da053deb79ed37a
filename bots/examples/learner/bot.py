"""A policy over PettingZoo observations, as a tournament bot. Run train.py first."""

from pathlib import Path

import numpy as np

from referee.pettingzoo import decode, observe


def probabilities(weights, observation):
    """A softmax over the legal actions."""
    scores = np.where(observation["action_mask"], weights @ observation["observation"], -np.inf)
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


class Learner:
    def __init__(self):
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def act(self, view):
        chances = probabilities(self.weights, observe(view))
        [action] = view.rng.choices(range(len(chances)), chances)
        return decode(view, action)

    # The view says which question is asked, so one policy answers all three.
    on_calza_offer = on_show = act

    def policy(self, view):
        """Optional: lets `referee exploit` be exact."""
        chances = probabilities(self.weights, observe(view))
        return {decode(view, action): chances[action] for action in np.flatnonzero(chances)}
