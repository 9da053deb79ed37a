"""A plugin that uses both entry-point groups and all four hooks."""

from collections import Counter

from referee import LIAR, Bid, Call, Game, Rules, Run, View, hookimpl

_lengths: Counter[int] = Counter()


def timid(view: View) -> Bid | Call:
    """Registered by its own entry point, with no hook."""
    sure = [bid for bid in view.legal_bids if view.chance(bid) > 0.6]
    return sure[0] if sure else LIAR if view.bid else view.legal_bids[0]


def brash(view: View) -> Bid | Call:
    """Registered by the hook below."""
    hopeful = [bid for bid in view.legal_bids if view.chance(bid) > 0.45]
    return hopeful[-1] if hopeful else LIAR if view.bid else view.legal_bids[0]


@hookimpl
def referee_bots() -> dict[str, object]:
    return {"brash": brash}


@hookimpl
def referee_rules() -> dict[str, Rules]:
    return {"tavern": Rules(dice=3, ones="wild", calza="turn")}


@hookimpl
def referee_game_finished(game: Game) -> None:
    _lengths[len(game.rounds)] += 1


@hookimpl
def referee_tournament_finished(run: Run) -> None:
    lines = [f"{rounds} rounds: {games} games\n" for rounds, games in sorted(_lengths.items())]
    (run.folder / "lengths.txt").write_text("".join(lines))
    _lengths.clear()
