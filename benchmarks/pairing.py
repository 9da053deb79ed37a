"""How many games `compare` needs for two like bots, on paired and on independent dice."""

from statistics import mean

from tabulate import tabulate

from referee._arena import Terms, open_arena
from referee._bots.entrant import Entrant
from referee._bots.registry import installed
from referee._config.entrants import entrant_from_argument
from referee._jobs.sequential import Comparison, Question

TRIALS = 30  # with each of the two bots as NEW
TWEAKS = [  # a house bot, one of its options, and two values for it
    ("bluffer", "bluff", 0.15, 0.14),
    ("odds", "threshold", 0.31, 0.30),
    ("odds", "threshold", 0.42, 0.40),
]


def compared(name: str, option: str, new: float, old: float, duplicate: bool) -> list[Comparison]:
    """One finished comparison for each seed."""
    bot = entrant_from_argument(name, installed()).bot
    entrants = [Entrant("new", bot, {option: new}), Entrant("old", bot, {option: old})]
    comparisons = []
    with open_arena(entrants, Terms(), workers=1) as arena, arena.playing() as pool:
        for seed in range(TRIALS):
            question = Question(new="new", old="old", seed=seed, duplicate=duplicate)
            comparison, blocks = Comparison(question), pool.play(question.blocks())
            while not comparison.verdict:
                comparison.add(next(blocks))
            comparisons.append(comparison)
    return comparisons


def main() -> None:
    rows = []
    for name, option, a, b in TWEAKS:
        paired, apart = (
            compared(name, option, a, b, duplicate) + compared(name, option, b, a, duplicate)
            for duplicate in (True, False)
        )
        games = [mean(each.games for each in side) for side in (paired, apart)]
        leads = [each.elo()[0] for each in paired]
        gap = abs(mean(leads[:TRIALS]) - mean(leads[TRIALS:])) / 2
        rows.append([f"{name}, {option} {a} and {b}", gap, *games, games[0] / games[1]])
    print("Mean games to a verdict. For near-identical bots, the target ratio is at most 0.33.")
    headers = ["bots", "Elo apart", "paired", "independent", "ratio"]
    print(tabulate(rows, headers, tablefmt="github", floatfmt=("", ".0f", ".0f", ".0f", ".2f")))


if __name__ == "__main__":
    main()
