"""Whether `ratings --luck` is unbiased, how much variance it saves, and whether its intervals hold.

Run as `python -m benchmarks.luck [DICE [GAMES]]`. Each entrant plays a bank of games against
`champion`, on duplicate deals and five games a match. Runs of 100 games are then drawn from the
bank's blocks, and each is corrected from its own games alone.

- The bias is the bank's corrected score less its share of wins, with that gap's standard error.
- The variance is that of a run's corrected score, over that of its share of wins.
- An interval holds if it has the bank's corrected score in it.
"""

import sys
import tempfile
import warnings
from pathlib import Path
from random import Random

import numpy as np
from tabulate import tabulate

from referee import run_tournament
from referee._jobs.luck.estimate import BlockLuck, adjusted_scores, mean_and_margin
from referee._jobs.luck.scores import pair_blocks
from referee._runs.results import read_results

RUNS, BLOCKS_A_RUN = 1000, 10
ZOO = Path(__file__).parent / "zoo"
ENTRANTS = {
    "odds": "odds",
    "reader": "reader",
    "barfly": str(ZOO / "unseen/barfly.py"),
    "sleuth": str(ZOO / "unseen/sleuth.py"),
    "phantom": str(ZOO / "unseen/phantom.py"),
    "trapper": str(ZOO / "unseen/trapper.py"),
    "gamer": str(ZOO / "gamer.py"),
}


def bank(name: str, dice: int, games: int) -> list[BlockLuck]:
    config = {
        "seed": 1,
        "rules": {"dice": dice, "penalty": "die"},
        "games": games,
        "games_per_match": 5,
        "isolation": "none",
        "bots": [{"name": name, "bot": ENTRANTS[name]}, "champion"],  # each name has its own dice
    }
    with tempfile.TemporaryDirectory() as folder:
        run = run_tournament(config, out=Path(folder, "run"), workers=1)
        return pair_blocks(read_results([run.folder]), lambda: None)[name, "champion"]


def figures(blocks: list[BlockLuck]) -> list[str]:
    scores = adjusted_scores(blocks)
    truth = float(np.mean(scores))
    gaps = [np.mean(score - block.won) for score, block in zip(scores, blocks, strict=True)]
    # Without replacement, or a block that was drawn twice would be fitted to itself.
    rng, plain, corrected, margins = Random(1), [], [], []
    for _ in range(RUNS):
        run = rng.sample(blocks, BLOCKS_A_RUN)
        mean, margin = mean_and_margin(adjusted_scores(run))
        plain.append(np.mean([block.won for block in run]))
        corrected.append(mean)
        margins.append(margin)
    # Drawing without replacement makes runs scatter less than new ones would, by this factor.
    errors = np.subtract(corrected, truth) / (1 - BLOCKS_A_RUN / len(blocks)) ** 0.5
    return [
        f"{np.mean(plain):.1%}",
        f"{np.mean(gaps):+.1%} ± {np.std(gaps) / len(gaps) ** 0.5:.1%}",
        f"{np.var(corrected) / np.var(plain):.2f}",
        f"±{np.mean(margins):.1%}",
        f"{np.mean(abs(errors) <= margins):.1%}",
    ]


def main(dice: int = 5, games: int = 1000) -> None:
    warnings.simplefilter("ignore")
    rows = [[name, *figures(bank(name, dice, games))] for name in ENTRANTS]
    print(tabulate(rows, ["entrant", "won", "bias", "variance", "interval", "holds"], "github"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
