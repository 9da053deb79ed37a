"""How often `compare` errs, in simulated tests of bots whose true lead is known."""

from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from referee._jobs.sequential import GAMES_PER_MATCH, Comparison, Question
from referee._ratings.sprt import score_of


class Outcome(NamedTuple):
    passed: float  # the share of tests that exit with status 0
    games: float  # in the mean test


def verdicts(
    lead: float, margin: float, shared: float, trials: int, no_worse: bool = False
) -> Outcome:
    """What `compare` finds when NEW leads by `lead` Elo.

    `shared` is the chance that the two games of a deal go to the same seat.
    """
    rng = np.random.default_rng(0)
    wins = 0.5 + (score_of(lead) - 0.5) / (1 - shared)
    question = Question(new="new", old="old", margin=margin, max_games=10**6, no_worse=no_worse)
    passed = games = 0
    for _ in range(trials):
        comparison = Comparison(question)
        while not comparison.verdict:
            draws = rng.random((GAMES_PER_MATCH, 3)).tolist()
            comparison.add_scores(
                [(a < 0.5, a < 0.5) if c < shared else (a < wins, b > wins) for a, b, c in draws]
            )
        passed += comparison.verdict in ("better", "no_worse")
        games += comparison.games
    return Outcome(passed / trials, games / trials)


def main() -> None:
    rows = []
    for no_worse, leads in ((False, (0, 20)), (True, (-20, 0))):
        for lead in leads:
            found = [verdicts(lead, 20, shared, 2000, no_worse) for shared in (0, 0.8)]
            rows.append(["--no-worse" if no_worse else "better", lead, *found[0], *found[1]])
    headers = ["test", "lead", "passed", "games", "passed, 80% of deals shared", "games"]
    print(tabulate(rows, headers, floatfmt=("", "", ".1%", ".0f", ".1%", ".0f")))


if __name__ == "__main__":
    main()
