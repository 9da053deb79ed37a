"""How many games `compare` needs for two near-identical bots, on paired and on independent dice."""

from statistics import mean

from referee._game.rules import Rules
from referee._seats.entrant import Entrant
from referee._tournament.compare import Comparison, Question
from referee._tournament.config.entrants import entrant_from_argument
from referee._tournament.lineup import Lineup
from referee._tournament.pools.local import local_pool
from referee._tournament.registry import installed

TRIALS = 60
THRESHOLDS = {"new": 0.42, "old": 0.40}


def main() -> None:
    odds = entrant_from_argument("odds", installed()).bot
    entrants = [Entrant(name, odds, {"threshold": t}) for name, t in THRESHOLDS.items()]
    needed = {}
    with Lineup(entrants, Rules()) as lineup, local_pool(lineup.job, 1) as pool:
        for duplicate in (True, False):
            games = []
            for seed in range(TRIALS):
                question = Question(new="new", old="old", seed=seed, duplicate=duplicate)
                comparison, blocks = Comparison(question), pool.play(question.blocks())
                while not comparison.verdict:
                    comparison.add(next(blocks))
                games.append(comparison.games)
            needed[duplicate] = mean(games)
    print(f"odds with thresholds {THRESHOLDS}, mean games to a verdict over {TRIALS} seeds")
    print(f"paired {needed[True]:.0f}, independent {needed[False]:.0f}")
    print(f"ratio {needed[True] / needed[False]:.2f}; the target is at most 0.33")


if __name__ == "__main__":
    main()
