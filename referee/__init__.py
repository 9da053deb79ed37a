"""The tournament harness for Liar's Dice bots.

A bot is a function `act(view)` that takes a `View` and returns a `Bid`, `LIAR` or `CALZA`. `play`
plays one game, `run_tournament` plays many, and `rate`, `stats` and `export` read the results.
docs/library.md lists every public name.
"""

from importlib import import_module

TYPE_CHECKING = False  # importing typing for this would slow every start of the command
if TYPE_CHECKING:
    from referee._errors import RefereeError
    from referee._game.actions import CALZA, LIAR, Bid, Call
    from referee._game.position import Position
    from referee._game.records import Game, Move, Round
    from referee._game.rules import Rules
    from referee._game.view import View
    from referee._jobs.compare import compare
    from referee._jobs.export import export
    from referee._jobs.review import review
    from referee._jobs.solver.exploit import exploit
    from referee._jobs.solver.solve import solve
    from referee._jobs.stats import stats
    from referee._jobs.tune.job import tune
    from referee._league.job import update_league
    from referee._library import Run, luck, play, rate, read_games, run_tournament
    from referee._llm.answer import llm_answer
    from referee._llm.prompt import llm_prompt
    from referee._ratings.table import Rating
    from referee._seats.seat import MatchInfo
    from referee.plugins import hookimpl

__all__ = [
    "CALZA",
    "LIAR",
    "Bid",
    "Call",
    "Game",
    "MatchInfo",
    "Move",
    "Position",
    "Rating",
    "RefereeError",
    "Round",
    "Rules",
    "Run",
    "View",
    "compare",
    "exploit",
    "export",
    "hookimpl",
    "llm_answer",
    "llm_prompt",
    "luck",
    "play",
    "rate",
    "read_games",
    "review",
    "run_tournament",
    "solve",
    "stats",
    "tune",
    "update_league",
]

# Each name loads on first use: a bot's process needs the game alone, and --help needs nothing.
# A bot may import them all with *, so these modules load NumPy and the pages only when called.
_HOMES = {
    "_errors": ("RefereeError",),
    "_game.actions": ("CALZA", "LIAR", "Bid", "Call"),
    "_game.position": ("Position",),
    "_game.records": ("Game", "Move", "Round"),
    "_game.rules": ("Rules",),
    "_game.view": ("View",),
    "_jobs.compare": ("compare",),
    "_jobs.export": ("export",),
    "_jobs.review": ("review",),
    "_jobs.solver.exploit": ("exploit",),
    "_jobs.solver.solve": ("solve",),
    "_jobs.stats": ("stats",),
    "_jobs.tune.job": ("tune",),
    "_league.job": ("update_league",),
    "_library": ("Run", "luck", "play", "rate", "read_games", "run_tournament"),
    "_llm.answer": ("llm_answer",),
    "_llm.prompt": ("llm_prompt",),
    "_ratings.table": ("Rating",),
    "_seats.seat": ("MatchInfo",),
    "plugins": ("hookimpl",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"referee.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'referee' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
