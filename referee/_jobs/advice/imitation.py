"""Players that move as the logged ones did in positions that looked alike from their seats."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from referee._game.actions import LIAR, Action, Bid, Call
from referee._game.ladder import Rung
from referee._game.view import View

_FEWEST = 3  # logged moves, below which a rougher likeness is used


class Raise(NamedTuple):
    """A bid, in terms that carry over to another cup."""

    face: int | None  # its place among the faces, likeliest first; None for the standing bid's
    chance: float | None  # of a jump; None for the lowest legal bid on the face


class Imitation:
    """Nearest neighbours: it draws one of the player's moves from the positions most like this."""

    def __init__(self) -> None:
        self._moves: defaultdict[Hashable, list[Raise | Call]] = defaultdict(list)

    def learn(self, player: Hashable, view: View, rung: Rung, action: Action) -> None:
        if not view.legal_bids:
            return
        faces = _likeliest_first(view, rung)
        move = _described(action, view, faces) if isinstance(action, Bid) else action
        for likeness in _likenesses(player, view, faces):
            self._moves[likeness].append(move)

    def act(self, player: Hashable, view: View, rung: Rung) -> Action:
        if not view.legal_bids:
            return LIAR
        faces = _likeliest_first(view, rung)
        for likeness in _likenesses(player, view, faces):
            if len(moves := self._moves.get(likeness, ())) >= _FEWEST:
                move = view.rng.choice(moves)
                return _bid(move, view, faces) if isinstance(move, Raise) else move
        return LIAR if view.bid and view.chance(view.bid) < 0.5 else faces[0][0]


def _likenesses(player: Hashable, view: View, faces: list[list[Bid]]) -> list[Hashable]:
    """What matters of a position, from the most exact account to the roughest."""
    best = faces[0][0]
    if view.bid is None:
        return [(player, sum(view.counts), "opens"), (player, "opens"), "opens"]
    standing, raising = view.chance(view.bid), view.chance(best)
    rough = _band(standing, 5), _band(raising, 3)
    exact = _band(standing, 12), _band(raising, 6), best.face == view.bid.face
    return [(player, exact), (player, rough), exact, rough]


def _band(chance: float, bands: int) -> int:
    """The impossible and the certain each have a band of their own."""
    return int(chance * bands) if chance else -1


def _described(bid: Bid, view: View, faces: list[list[Bid]]) -> Raise:
    place = [bids[0].face for bids in faces].index(bid.face)
    follows = place and view.bid and bid.face == view.bid.face
    return Raise(None if follows else place, None if bid == faces[place][0] else view.chance(bid))


def _bid(move: Raise, view: View, faces: list[list[Bid]]) -> Bid:
    if move.face is None:
        bids = next((b for b in faces if view.bid and b[0].face == view.bid.face), faces[0])
    else:
        bids = faces[min(move.face, len(faces) - 1)]
    if (chance := move.chance) is None:
        return bids[0]
    return min(reversed(bids), key=lambda bid: abs(view.chance(bid) - chance))


def _likeliest_first(view: View, rung: Rung) -> list[list[Bid]]:
    chance = view.chance
    return sorted(_by_face(rung), key=lambda bids: -chance(bids[0]))


@lru_cache(maxsize=4096)
def _by_face(rung: Rung) -> list[list[Bid]]:
    """The legal bids on each face, lowest first."""
    faces = defaultdict(list)
    for bid in rung.legal_bids:
        faces[bid.face].append(bid)
    return list(faces.values())
