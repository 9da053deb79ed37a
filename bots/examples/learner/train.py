"""Trains a network to win rounds of Liar's Dice, and writes it out as a bot.

The method is a policy gradient with a learned baseline. A bonus for entropy keeps the policy
mixed, without which self-play would go round in circles.
"""

import argparse
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml
from bot import forward, load
from tqdm import tqdm

from referee import RefereeError
from referee.batch import Tables

HIDDEN = (128, 128)
BATCH = 2048  # moves for each update
LEARNING_RATE = 3e-3
ENTROPY_BONUS = (0.1, 0.03)  # at the start and at the end


def new_weights(tables, rng):
    step, weights = tables.reset(), []
    sizes = step.observation.shape[1], *HIDDEN, 1 + step.action_mask.shape[1]
    for inputs, outputs in pairwise(sizes):
        weights += [rng.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]
    weights[0][: tables.rules.sides] *= 10  # one's own dice are small numbers, and matter most
    weights[-2] *= 0.01  # so that every action is tried
    return [array.astype(np.float32) for array in weights]


def sample(weights, observation, mask, rng):
    totals = forward(weights, observation, mask)[0].cumsum(axis=1)
    return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


def results(change, rules):
    """What a round was worth to each seat. Heads-up, a win is 1 and a loss is -1."""
    gain = np.float32(change) * (-2 if rules.points or rules.loss == "shed" else 2)
    return gain - gain.mean(axis=-1, keepdims=True)


def self_play(weights, tables, rng):
    """Batches of moves: the observation, the mask, the action and the round's result."""
    step, waiting = tables.reset(), None
    while True:
        action = sample(weights, step.observation, step.action_mask, rng)
        made = np.arange(tables.count), step.seat, step.observation, step.action_mask, action
        waiting = [*map(np.concatenate, zip(waiting, made, strict=True))] if waiting else made
        step = tables.step(action)
        over = step.change.any(axis=1)[waiting[0]]
        table, seat, *moves = (part[over] for part in waiting)
        waiting = [part[~over] for part in waiting]
        yield *moves, results(step.change, tables.rules)[table, seat]


def against(weights, rivals, rules, rng):
    """The same from games against other bots, in smaller batches since they come more slowly."""
    from referee.gym import env  # needs the rl extra

    with env(rivals, rules) as table:
        observation, _ = table.reset(seed=int(rng.integers(2**32)))
        batch, waiting = [], []
        while True:
            mask = table.action_masks()
            [action] = sample(weights, observation[None], mask, rng)
            waiting.append((observation, mask, action))
            observation, _, finished, _, info = table.step(action)
            if any(info["change"]):
                result = results(info["change"], rules)[info["seat"]]
                batch, waiting = batch + [(*move, result) for move in waiting], []
            if finished:
                (observation, _), waiting = table.reset(), []
            if len(batch) >= BATCH // 4:
                yield [*map(np.array, zip(*batch, strict=True))]
                batch = []


def gradients(weights, observation, mask, action, result, bonus):
    """The direction in which to move each array of weights."""
    chances, expected, inputs = forward(weights, observation, mask)
    advantage = (result - expected)[:, None]
    logs = np.log(chances + 1e-12)
    entropy = -(chances * logs).sum(axis=1, keepdims=True)
    slope = np.hstack([advantage / 2, -chances * (advantage + bonus * (logs + entropy))])
    slope[np.arange(len(action)), 1 + action] += advantage[:, 0]
    found = []
    for layer in reversed(range(len(inputs))):
        found[:0] = inputs[layer].T @ slope, slope.sum(axis=0)
        if layer:
            slope = slope @ weights[2 * layer].T * (inputs[layer] > 0)
    return found


def train(weights, batches, steps):
    """Improve the weights in place, with Adam and a falling learning rate."""
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    with tqdm(total=steps, unit=" steps", unit_scale=True) as bar:
        for update, batch in enumerate(batches, 1):
            left = 1 - bar.n / steps
            bonus = ENTROPY_BONUS[1] + left * (ENTROPY_BONUS[0] - ENTROPY_BONUS[1])
            rate = LEARNING_RATE * left * (1 - 0.99**update) ** 0.5
            slopes = gradients(weights, *batch, bonus)
            for array, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                array += rate * mean / (np.sqrt(square) + 1e-3)
            bar.update(min(len(batch[0]), steps - bar.n))
            if bar.n == steps:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default="trained", help="the bot's folder")
    parser.add_argument("--steps", type=int, help="default: 40 million, or 1 million with --rival")
    parser.add_argument("--rules", default="standard")
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--terms", type=Path, help="take both from a league's terms.yaml")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rival", help="play this bot, through referee.gym, and not itself")
    parser.add_argument("--start", type=Path, help="go on from the weights in this bot's folder")
    args = parser.parse_args()
    if args.terms:
        terms = yaml.safe_load(args.terms.read_bytes())
        args.rules, args.seats = terms["rules"], terms["seats"]
    tables, rng = Tables(BATCH, args.rules, args.seats, args.seed), np.random.default_rng(args.seed)
    weights = load(args.start) if args.start else new_weights(tables, rng)
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "bot.py").write_bytes(Path(__file__).with_name("bot.py").read_bytes())
    if args.rival:
        batches = against(weights, [args.rival] * (args.seats - 1), tables.rules, rng)
    else:
        batches = self_play(weights, tables, rng)
    with suppress(KeyboardInterrupt):  # Ctrl-C keeps what has been learned
        train(weights, batches, args.steps or (1_000_000 if args.rival else 40_000_000))
    np.savez(args.out / "weights.npz", *weights)
    print(f"Wrote the bot to {args.out}")


if __name__ == "__main__":
    try:
        main()
    except (RefereeError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
