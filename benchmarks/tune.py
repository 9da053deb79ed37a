"""How near `tune` gets to a known best, beside a grid that has three times the games."""

from itertools import product
from random import Random
from statistics import mean

from msgspec.structs import replace
from tabulate import tabulate

from referee import LIAR, Bid, Call, View
from referee._arena import Terms, open_arena
from referee._bots.entrant import Entrant
from referee._bots.kinds import HouseBot
from referee._game.rules import Rules
from referee._jobs.tune.params import Options, read_params
from referee._jobs.tune.tuning import Tuning
from referee._ratings.sprt import score_of
from referee_bots.bluffer import Bluffer

SEEDS = 10
GAMES = 10_000
PARAMS = read_params(["nerve=0..1", "depth=1..20", "style=shy,even,bold"])


def elo_lost(nerve: float, depth: int, style: str) -> float:
    """How far these options are from the best. The two numbers depend on each other."""
    x, y = nerve - 0.62, (depth - 7) / 19
    return 600 * x * x + 400 * x * y + 500 * y * y + {"shy": 40, "even": 0, "bold": 80}[style]


class Thrower(Bluffer):
    """`bluffer`, throwing just enough games to be `elo_lost` behind it.

    Its options also reseed its bluffs, so that shared dice do not make the search unduly easy.
    """

    def __init__(self, nerve: float = 0.3, depth: int = 12, style: str = "shy") -> None:
        super().__init__()
        self._share_thrown = 1 - 2 * score_of(-elo_lost(nerve, depth, style))
        self._salt = f"{nerve} {depth} {style}"
        self._random = Random()
        self._game, self._throwing = -1, False

    def act(self, view: View) -> Bid | Call:
        if view.game != self._game:
            self._random.seed(f"{self._salt} {view.rng.random()}")
            self._game, self._throwing = view.game, self._random.random() < self._share_thrown
        if self._throwing:
            return view.legal_bids[-1] if view.legal_bids else LIAR
        return super().act(replace(view, rng=self._random))


def searched(seed: int) -> tuple[Options, tuple[float, float, float], Options]:
    """The winner of `tune`, its gain as measured, and the winner of the grid."""
    # Entered as house bots, which are called directly and so play fastest.
    thrower = HouseBot(module="benchmarks.tune", attr="Thrower")
    rival = HouseBot(module="referee_bots.bluffer", attr="Bluffer")
    bot = Entrant("bot", thrower)
    entrants = [bot, Entrant("defaults", thrower), Entrant("rival", rival)]
    tuning = Tuning(
        bot=bot, defaults="defaults", params=PARAMS, field=("rival",), games=GAMES, seed=seed
    )
    names = [param.name for param in PARAMS]
    grid = [dict(zip(names, cell, strict=True)) for cell in product(*(p.spread(5) for p in PARAMS))]
    with (
        open_arena(entrants, Terms(Rules(dice=2), 2, "none"), workers=1) as arena,
        arena.playing() as pool,
    ):
        tuned = tuning.run(pool.play)
        results = tuning.results(pool.play, grid, range(3 * GAMES // len(grid) // 20))
    cell = max(results, key=lambda result: result.score).options
    print(f"seed {seed}: tune {elo_lost(**tuned.options):.1f} Elo off, grid {elo_lost(**cell):.1f}")
    return tuned.options, tuned.gain.elo(), cell


def main() -> None:
    winners, gains, cells = zip(*map(searched, range(SEEDS)), strict=True)
    rows = []
    for name, games, found in (("tune", GAMES, winners), ("5×5×3 grid", 3 * GAMES, cells)):
        lost = [elo_lost(**options) for options in found]
        rows.append([name, games, sum(elo <= 15 for elo in lost), mean(lost), max(lost)])
    headers = ["search", "games", f"within 15 Elo, of {SEEDS}", "mean Elo lost", "worst"]
    print(tabulate(rows, headers, floatfmt=".1f"))
    true_gains = [elo_lost(0.3, 12, "shy") - elo_lost(**options) for options in winners]
    held = sum(low <= true <= high for true, (_, low, high) in zip(true_gains, gains, strict=True))
    print(
        f"Mean gain: {mean(gain[0] for gain in gains):.0f} reported, {mean(true_gains):.0f} true."
    )
    print(f"The interval held the true gain {held} times in {SEEDS}.")


if __name__ == "__main__":
    main()
