"""Does following the review's advice gain? python -m benchmarks.advice seen|unseen [BOT]...

Each bot of one half of the zoo plays a field and is reviewed. The code of its top advice is then
added to its file, and `compare` plays that against the bot as it was, on fresh dice against the
same field. The starter counts as seen. The method was settled on the seen half alone.

There are two targets, and the exit status is 1 if one is missed. Against any field, no bot surely
loses. Against the simple field, 8 bots in 10 surely gain.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import yaml

from benchmarks.master import HERE, zoo
from referee import compare, review, run_tournament

STARTER = HERE.parent / "referee/_jobs/starters/python/@module@.py.in"


class Field(NamedTuple):
    """Some rivals, the games against each that are reviewed, and the most that test the advice."""

    rivals: list[str]
    reviewed: int
    tested: int


def seen(*names: str) -> list[str]:
    return [str(HERE / "zoo/seen" / f"{name}.py") for name in names]


SIMPLE = ["odds", "bluffer", "reader", *seen("thumb", "trapper", "gambler")]
FIELDS = {
    "simple": Field(SIMPLE, 200, 5000),
    "champion": Field(["champion"], 600, 2000),
    "master": Field(["master"], 600, 1000),
    "mixed": Field([*SIMPLE, "champion", "master"], 100, 2000),
    "learners": Field(seen("profiler", "bookkeeper", "chameleon"), 200, 3000),
}

FOLLOWING = """
def following(act):
    def follower(*arguments):
        answer = act(*arguments)
        return advised(arguments[-1], answer[0] if isinstance(answer, tuple) else answer)

    return follower


if "act" in globals():
    act = following(act)
for value in list(globals().values()):
    if isinstance(value, type) and "act" in vars(value):
        value.act = following(value.act)
"""


def trials(
    source: str, field: Field, top: int, log_only: bool, **terms: Any
) -> Iterator[tuple[str, float, float, float]]:
    """For the `top` pieces of advice: what it is, and the Elo that it gains, with an interval."""
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.py"), Path(folder, "new.py")
        old.write_text(source, encoding="utf-8")
        terms |= {"isolation": "none"}
        bots = [str(old), *field.rivals]
        config = {"format": "gauntlet", "bots": bots, "games": field.reviewed, "seed": 1}
        run = run_tournament(config | terms, out=Path(folder, "run"), workers=1)
        reviewed = shutil.copy(run.folder / "games.jsonl", folder) if log_only else run.folder
        for advice in review(reviewed, "old", faults=True).advice[:top]:  # so as to judge no moves
            new.write_text(f"{source}\n{advice.code}\n{FOLLOWING}", encoding="utf-8")
            rivals, most = field.rivals, field.tested
            test = compare(new, old, field=rivals, max_games=most, seed=2, workers=1, **terms)
            how = "played" if advice.proved_in else "estimated"
            yield f"{advice.kind} ({how} {advice.gain:.1f} in 100)", test.elo, test.low, test.high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["seen", "unseen"])
    parser.add_argument("bots", nargs="*", metavar="BOT", help="only these")
    parser.add_argument("--field", choices=FIELDS, default="simple")
    parser.add_argument("--games", type=int, help="at each table, to be reviewed")
    parser.add_argument("--log-only", action="store_true", help="run no bots, as in a league")
    parser.add_argument("--top", type=int, default=1, help="pieces of advice to try, each alone")
    parser.add_argument("--rules", type=yaml.safe_load, default="standard")
    parser.add_argument("--seats", type=int, default=2)
    flags = parser.parse_args()
    files = {Path(file).stem: Path(file) for file in zoo(flags.half)}
    files |= {"starter": STARTER} if flags.half == "seen" else {}
    names, firsts = flags.bots or list(files), []
    field, terms = FIELDS[flags.field], {"rules": flags.rules, "seats": flags.seats}
    field = field._replace(reviewed=flags.games or field.reviewed)
    for name in names:
        source = files[name].read_text(encoding="utf-8")
        found = [*trials(source, field, flags.top, flags.log_only, **terms)]
        lines = ["{}: {:+.0f} Elo ({:+.0f} to {:+.0f})".format(*trial) for trial in found]
        print(f"{name}: {'; '.join(lines) or 'no advice'}", flush=True)
        firsts += found[:1]
    gained, lost = sum(low > 0 for *_, low, _ in firsts), sum(high < 0 for *_, high in firsts)
    print(
        f"Of {len(names)} bots, {len(firsts)} got advice, {gained} surely gained and {lost} surely "
        f"lost. Median gain: {median([elo for _, elo, *_ in firsts] or [0]):.0f} Elo."
    )
    sys.exit(int(lost > 0 or (flags.field == "simple" and gained < 0.8 * len(names))))


if __name__ == "__main__":
    main()
