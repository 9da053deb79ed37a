"""Trains the learner by self-play, and writes its weights: python train.py [GAMES]

The method is REINFORCE on a linear policy: small enough to read, and no match for a network.
"""

import sys
from pathlib import Path

import numpy as np
from bot import probabilities

from referee.pettingzoo import env

RULES = {"dice": 1}
LEARNING_RATE = 0.1


def train(games, seed=0):
    """Weights for a heads-up table under RULES."""
    table, rng = env(rules=RULES, seats=2), np.random.default_rng(seed)
    table.reset(seed=seed)
    inputs = table.observation_space("player_0")["observation"].shape[0]
    weights = np.zeros((table.action_space("player_0").n, inputs))
    for _ in range(games):
        gradients = {agent: np.zeros_like(weights) for agent in table.agents}
        for agent in table.agent_iter():
            observation, reward, finished, _, _ = table.last()
            if finished:
                weights += LEARNING_RATE * reward * gradients[agent]
                table.step(None)
                continue
            chances = probabilities(weights, observation)
            action = rng.choice(len(chances), p=chances)
            taken = np.arange(len(chances)) == action
            gradients[agent] += np.outer(taken - chances, observation["observation"])
            table.step(action)
        table.reset()
    return weights


if __name__ == "__main__":
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
    np.save(Path(__file__).with_name("weights.npy"), train(games))
