"""sb3-contrib's MaskablePPO, with its default settings, learns on `referee.gym` against `reader`.

It needs `pip install sb3-contrib`. Each figure is the share of 1,000 games that the policy wins
with its likeliest actions. The one argument is the number of steps for each of four stages.
"""

import sys
from time import process_time

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env

from referee.gym import env

GAMES = 1000


def main(steps: int = 50_000) -> None:
    torch.set_num_threads(1)
    training, testing = (make_vec_env(lambda: env(["reader"]), 8, seed) for seed in (0, 100))
    model = MaskablePPO("MlpPolicy", training, seed=0)
    for stage in range(5):
        if stage:
            model.learn(steps, reset_num_timesteps=False)
        reward, _ = evaluate_policy(model, testing, GAMES)
        won, seconds = (reward + 1) / 2, process_time()
        print(f"{model.num_timesteps:,} steps, {seconds:.0f} s: wins {won:.1%}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
