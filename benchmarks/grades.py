"""How far a grade moves when only the secret deals change.

    python -m benchmarks.grades [--seeds 4] [--games 1000] [--workers 1]

A class of the unseen zoo, the untouched starter and a bot that always crashes is graded on the
manual's scale, once for each seed. Each grade's interval is checked against the mean of the other
seeds' grades. That mean has an error of its own, so a true interval holds it under 95% of the time.
"""

import argparse
import csv
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, median, stdev

import msgspec

from referee import update_league
from referee._league.similarity.baselines import python_starter
from referee._league.yardstick import Shares

SCALE = {"random": 0, "starter": 50, "reader": 80, "champion": 100}
ZOO = Path(__file__).parent / "zoo" / "unseen"
Figures = tuple[float, float, float, float]  # share won, grade, low, high


def hand_in(folder: Path) -> None:
    shutil.copytree(ZOO, folder, ignore=shutil.ignore_patterns("_*"))
    (folder / "untouched.py").write_bytes(python_starter())
    (folder / "crasher.py").write_text("def act(view):\n    return 1 / 0\n", "utf-8")


def share_in(run: Path) -> float:
    return msgspec.json.decode((run / "shares.json").read_bytes(), type=Shares).share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--games", type=int, default=1000, help="for each grade")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    figures: defaultdict[str, list[Figures]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        hand_in(Path(scratch, "in"))
        league = Path(scratch, "league")
        config = {"isolation": "none", "format": "gauntlet", "games": 2, "anchor": "odds"}
        config |= {"bots": [{"folder": f"{scratch}/in"}, "odds"]}
        config |= {"grades": {"scale": SCALE, "games": arguments.games}}
        for seed in range(1, arguments.seeds + 1):
            update_league(config | {"seed": seed}, out=league, workers=arguments.workers)
            with (league / "ratings.csv").open(encoding="utf-8-sig") as sheet:
                rows = [row for row in csv.DictReader(sheet) if row["grade"]]
            for row in rows:
                run = league / row["graded_in"]
                grade, low, high = (float(row[key]) for key in ("grade", "grade_low", "grade_high"))
                figures[row["name"]].append((share_in(run), grade, low, high))
            shares = (f"{name} {share_in(run.parent / 'scale' / name):.1%}" for name in SCALE)
            print(f"seed {seed}: {', '.join(shares)}", flush=True)
    print_table(figures)


def print_table(figures: dict[str, list[Figures]]) -> None:
    print("\nbot          won   grade  lowest  highest  deviation  half an interval")
    deviations, held = [], []
    for name, seeds in sorted(figures.items(), key=lambda item: mean(s[0] for s in item[1])):
        shares, grades, lows, highs = zip(*seeds, strict=True)
        deviations.append(stdev(grades))
        print(
            f"{name:10}{mean(shares):6.1%}{mean(grades):8.1f}{min(grades):8.1f}{max(grades):9.1f}"
            f"{deviations[-1]:11.1f}{(mean(highs) - mean(lows)) / 2:18.1f}"
        )
        if deviations[-1]:
            others = ((sum(grades) - grade) / (len(grades) - 1) for grade in grades)
            held += [low <= x <= high for low, x, high in zip(lows, others, highs, strict=True)]
    moving = [deviation for deviation in deviations if deviation]
    print(f"\nof those that moved: median deviation {median(moving):.1f}, most {max(moving):.1f}")
    print(f"{sum(held)} of {len(held)} intervals hold the mean of the other seeds' grades")


if __name__ == "__main__":
    main()
