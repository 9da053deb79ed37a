"""sb3-contrib's MaskablePPO learns on `referee.gym`, with two dice each against `reader`.

It needs `pip install sb3-contrib`. Each figure is the share of 500 games that the policy wins
with its likeliest actions. The one argument is the number of steps for each of four stages.
"""

import sys
from functools import partial
from time import process_time

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env

from referee.gym import env

GAMES = 500


def main(steps: int = 12_000) -> None:
    torch.set_num_threads(1)
    table = partial(env, ["reader"], {"dice": 2})
    training, testing = (make_vec_env(table, 8, seed) for seed in (0, 100))
    model = MaskablePPO("MlpPolicy", training, n_steps=256, seed=0)
    for stage in range(5):
        if stage:
            model.learn(steps, reset_num_timesteps=False)
        reward, _ = evaluate_policy(model, testing, GAMES)
        won, seconds = (reward + 1) / 2, process_time()
        print(f"{model.num_timesteps:,} steps, {seconds:.0f} s: wins {won:.1%}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
