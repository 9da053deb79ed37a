"""Does following the review's advice gain? python -m benchmarks.advice seen|unseen [BOT]...

Each bot of one half of the zoo plays a field and is reviewed. The code of its top advice is then
added to its file, and `compare` plays that against the bot as it was, on fresh dice against the
same field. The starter counts as seen. The method was settled on the seen half alone.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import yaml

from benchmarks.master import HERE, zoo
from referee import compare, review, run_tournament

STARTER = HERE.parent / "referee/_jobs/starters/python/@module@.py.in"
FIELD = [
    *("odds", "bluffer", "reader"),
    *(str(HERE / "zoo/seen" / f"{name}.py") for name in ("thumb", "trapper", "gambler")),
]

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
    source: str, games: int, top: int, field: list[str], **terms: Any
) -> Iterator[tuple[str, float, float, float]]:
    """For the `top` pieces of advice: what it is, and the Elo that it gains, with an interval."""
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.py"), Path(folder, "new.py")
        old.write_text(source, encoding="utf-8")
        terms |= {"isolation": "none"}
        config = {"format": "gauntlet", "bots": [str(old), *field], "games": games, "seed": 1}
        run = run_tournament(config | terms, out=Path(folder, "run"), workers=1)
        for advice in review(run, "old", faults=True).advice[:top]:  # so as to judge no moves
            new.write_text(f"{source}\n{advice.code}\n{FOLLOWING}", encoding="utf-8")
            test = compare(new, old, field=field, max_games=5000, seed=2, workers=1, **terms)
            yield f"{advice.kind} ({advice.gain:.1f} in 100)", test.elo, test.low, test.high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["seen", "unseen"])
    parser.add_argument("bots", nargs="*", metavar="BOT", help="only these")
    parser.add_argument("--games", type=int, default=200, help="at each table, to be reviewed")
    parser.add_argument("--top", type=int, default=1, help="pieces of advice to try, each alone")
    parser.add_argument("--rules", type=yaml.safe_load, default="standard")
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--field", action="append")
    flags = parser.parse_args()
    files = {Path(file).stem: Path(file) for file in zoo(flags.half)}
    files |= {"starter": STARTER} if flags.half == "seen" else {}
    names, firsts = flags.bots or list(files), []
    for name in names:
        source, field = files[name].read_text(encoding="utf-8"), flags.field or FIELD
        found = [
            *trials(source, flags.games, flags.top, field, rules=flags.rules, seats=flags.seats)
        ]
        lines = ["{}: {:+.0f} Elo ({:+.0f} to {:+.0f})".format(*trial) for trial in found]
        print(f"{name}: {'; '.join(lines) or 'no advice'}", flush=True)
        firsts += found[:1]
    print(
        f"Of {len(names)} bots, {len(firsts)} got advice, "
        f"{sum(low > 0 for _, _, low, _ in firsts)} surely gained and "
        f"{sum(high < 0 for *_, high in firsts)} surely lost. "
        f"Median gain: {median([elo for _, elo, *_ in firsts] or [0]):.0f} Elo."
    )


if __name__ == "__main__":
    main()
