"""Players that move as the logged ones did in positions that looked alike from their seats."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache
from random import Random
from typing import NamedTuple

from referee._game.actions import LIAR, Action, Bid, Call
from referee._game.ladder import Rung
from referee._game.odds import chances
from referee._game.records import Cup
from referee._game.state import GameState

_FEWEST = 3  # logged moves, below which a rougher likeness is used


class Raise(NamedTuple):
    """A bid, in terms that carry over to another cup."""

    face: int | None  # its place among the faces, likeliest first; None for the standing bid's
    chance: float | None  # of a jump; None for the lowest legal bid on the face


class Outlook(NamedTuple):
    """What a seat sees in its own dice and the standing bid, with no regard to who bid what.

    `faces` has the legal bids on each face, the likeliest face first. Positions are alike if they
    have the same `exact` key, and roughly alike if they have the same `rough` one.
    """

    bid: Bid | None
    chance: Callable[[Bid], float]
    faces: list[list[Bid]]
    exact: Hashable
    rough: Hashable


class Imitation:
    """Nearest neighbours: it draws one of the player's moves from the positions most like this."""

    def __init__(self) -> None:
        self._moves: defaultdict[Hashable, list[Raise | Call]] = defaultdict(list)

    def learn(self, player: Hashable, state: GameState, action: Action) -> None:
        """Note the move that the player on turn made."""
        if state.rung.legal_bids:
            seen = outlook(state)
            move = _described(action, seen) if isinstance(action, Bid) else action
            for likeness in {*_likenesses(player, seen)}:
                self._moves[likeness].append(move)

    def act(self, player: Hashable, state: GameState, rng: Random) -> Action:
        """A move such as the player on turn might make."""
        if not state.rung.legal_bids:
            return LIAR
        seen = outlook(state)
        for likeness in _likenesses(player, seen):
            if len(moves := self._moves.get(likeness, ())) >= _FEWEST:
                move = rng.choice(moves)
                return _bid(move, seen) if isinstance(move, Raise) else move
        return LIAR if seen.bid and seen.chance(seen.bid) < 0.5 else seen.faces[0][0]


def outlook(state: GameState) -> Outlook:
    """That of the seat on turn, which must have a legal bid."""
    cup = state.cups[state.seat]
    return _outlook(sum(state.shown, cup) if state.rules.show else cup, state.rung, state.ones_wild)


@lru_cache(maxsize=2**14)
def _outlook(dice: Cup, rung: Rung, wild: bool) -> Outlook:
    ladder, bid = rung.ladder, rung.bid
    chance = chances(dice, ladder.dice - len(dice), ladder.rules.sides, wild).chance
    faces = sorted(_by_face(rung), key=lambda bids: -chance(bids[0]))
    if bid is None:
        return Outlook(bid, chance, faces, (ladder.dice, "opens"), "opens")
    best = faces[0][0]
    standing, raising = chance(bid), chance(best)
    exact = _band(standing, 12), _band(raising, 6), best.face == bid.face
    return Outlook(bid, chance, faces, exact, (_band(standing, 5), _band(raising, 3)))


def _likenesses(player: Hashable, seen: Outlook) -> tuple[Hashable, ...]:
    """The keys of a position, from the player's own in just such positions to anyone's in any."""
    anyones = seen.exact if seen.bid else seen.rough
    return (player, seen.exact), (player, seen.rough), anyones, seen.rough


def _band(chance: float, bands: int) -> int:
    """The impossible and the certain each have a band of their own."""
    return int(chance * bands) if chance else -1


def _described(bid: Bid, seen: Outlook) -> Raise:
    place = [bids[0].face for bids in seen.faces].index(bid.face)
    follows = place and seen.bid and bid.face == seen.bid.face
    jump = None if bid == seen.faces[place][0] else seen.chance(bid)
    return Raise(None if follows else place, jump)


def _bid(move: Raise, seen: Outlook) -> Bid:
    faces, standing = seen.faces, seen.bid
    if move.face is None:
        bids = next((b for b in faces if standing and b[0].face == standing.face), faces[0])
    else:
        bids = faces[min(move.face, len(faces) - 1)]
    if (chance := move.chance) is None:
        return bids[0]
    return min(reversed(bids), key=lambda bid: abs(seen.chance(bid) - chance))


@lru_cache(maxsize=4096)
def _by_face(rung: Rung) -> list[list[Bid]]:
    """The legal bids on each face, lowest first."""
    faces = defaultdict(list)
    for bid in rung.legal_bids:
        faces[bid.face].append(bid)
    return list(faces.values())
