"""A view as the line of Python that builds it again."""

from functools import lru_cache

from referee._bots.registry import installed
from referee._config.rules import describe_rules
from referee._game.actions import LIAR
from referee._game.rules import Rules
from referee._game.view import View


def is_a_turn(view: View) -> bool:
    """Whether the seat is asked to bid or call, and not to show a die or to answer an offer."""
    return bool(view.legal_bids) or LIAR in view.legal_calls


def view_line(view: View) -> str:
    """The call of `referee.testing.make_view` for a view that `is_a_turn`.

    It has the dice and the bids. It lacks any talk, and the state of `view.rng`.
    """
    bids = [(move.bid.quantity, move.bid.face) for move in view.moves if move.bid]
    optional = {
        "bid": bids and bids[-1],
        "earlier": bids[:-1],
        "seat": view.seat,
        "game": view.game,
        "round": view.round,
        "palifico": view.palifico,
        "shown": any(view.shown) and [list(dice) for dice in view.shown],
        "points": any(view.points) and list(view.points),
        "rules": view.rules != Rules() and _described(view.rules),
    }
    arguments = [str(list(view.dice)), f"counts={list(view.counts)}"]
    arguments += [f"{name}={value!r}" for name, value in optional.items() if value]
    return f"make_view({', '.join(arguments)})"


@lru_cache(maxsize=16)
def _described(rules: Rules) -> str:
    return describe_rules(rules, installed())
