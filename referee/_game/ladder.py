"""Which bids may follow which: the raise rules, worked out once for each position."""

from functools import cache, lru_cache
from typing import ClassVar
from weakref import WeakSet

from referee._game.actions import CALZA, LIAR, Action, Bid, Call, IllegalMove
from referee._game.records import BidMove
from referee._game.rules import SEATS, Rules, may_open_on_ones
from referee._text import counted

# Ten seats with ten 20-sided dice have 10^8 pairs of bids. Past this many, start the cache afresh.
_CACHED_RAISES = 2_000_000

_RAISE_RULES = {
    "quantity_first": "bid more of any face, or as many of a higher face",
    "face_first": "bid more of the same face, or any number of a higher face",
    "one_step": "bid more of the same face, or as many of a higher face",
    "never_lower": "raise the quantity, the face or both, and lower neither",
    "quantity_only": "bid a greater quantity, of any face",
}
_ONES_RULES = {
    "double": "1s are wild; moving to 1s takes half the quantity, rounded up, "
    "and leaving them takes twice plus one",
    "plain": "1s are not wild, and are the lowest face",
    "wild": "1s are wild, and are bid as the lowest face",
    "high": "1s are wild, and are bid as the highest face",
    "joker": "1s are wild, and are never bid",
    "star": "1s are wild; a bid on 1s ranks just below twice as many 2s",
    "until_bid": "1s are bid as the lowest face, and are wild until someone bids 1s in the round",
}
_PALIFICO_RULE = "in a palifico round 1s are not wild, and a raise keeps the face"

_interned = cache(Bid)


def raise_rule(rules: Rules, palifico: bool) -> str:
    """How to raise, in words."""
    return "bid more of the same face" if palifico else _RAISE_RULES[rules.raises]


def ones_rule(rules: Rules, palifico: bool) -> str:
    """What 1s do, in words."""
    return _PALIFICO_RULE if palifico else _ONES_RULES[rules.ones]


class Rung:
    """A standing bid, or none, and everything that may be said next."""

    __slots__ = ("bid", "ladder", "legal_actions", "legal_bids", "legal_calls", "moves", "raises")

    def __init__(self, ladder: "Ladder", bid: Bid | None) -> None:
        self.ladder = ladder
        self.bid = bid
        self.legal_bids = ladder.raises_of(bid)
        self.legal_calls: tuple[Call, ...] = ()
        self.moves: list[tuple[BidMove]] = []  # by seat, ready to be added to a round's moves
        if bid is not None:
            self.legal_calls = (LIAR,) if ladder.rules.calza == "none" else (LIAR, CALZA)
            self.moves = _moves(bid)
        self.legal_actions: tuple[Action, ...] = self.legal_bids + self.legal_calls
        # The raises that `climb` has allowed, by face and quantity: a bid is slower to hash.
        self.raises: dict[int, dict[int, Rung]] = {}

    def climb(self, bid: Bid) -> "Rung":
        """The rung that `bid` leads to, if it is legal here."""
        if self.ladder.rule_broken(self.bid, bid):
            raise self.refusal(bid)
        rung = self.raises.setdefault(bid.face, {})[bid.quantity] = self.ladder.rung(bid)
        return rung

    def refusal(self, action: Action) -> IllegalMove:
        """The error for an action that is illegal here: the rule it breaks, and the way out."""
        if isinstance(action, Bid):
            rule = self.ladder.rule_broken(self.bid, action)
        elif action is CALZA and self.ladder.rules.calza == "none":
            rule = "these rules have no calza"
        else:
            rule = f"nobody can call {action} before the first bid"
        if self.legal_bids:
            return IllegalMove(f"{rule}; the lowest legal bid is {self.legal_bids[0]}")
        return IllegalMove(f"{rule}; no bid is legal, so you must call")


@cache
def _moves(bid: Bid) -> list[tuple[BidMove]]:
    return [(BidMove(seat, bid.quantity, bid.face),) for seat in range(SEATS[-1])]


class Ladder:
    """The bids of one round, lowest first."""

    _cached = 0
    _all: ClassVar["WeakSet[Ladder]"] = WeakSet()

    def __init__(self, rules: Rules, dice: int, palifico: bool) -> None:
        self.rules = rules
        self.dice = dice
        self.palifico = palifico
        self._ones = "plain" if palifico else rules.ones
        faces = range(2 if self._ones == "joker" else 1, rules.sides + 1)
        every = (_interned(quantity, face) for quantity in range(1, dice + 1) for face in faces)
        self.bids = tuple(sorted(every, key=self._height))
        self._places = {bid: place for place, bid in enumerate(self.bids)}
        self._rungs: dict[Bid, Rung] = {}
        self.opening = Rung(self, None)
        Ladder._all.add(self)

    def rung(self, bid: Bid | None) -> Rung:
        """The position in which `bid`, one of `bids`, stands."""
        if bid is None:
            return self.opening
        if (rung := self._rungs.get(bid)) is None:
            rung = self._rungs[bid] = Rung(self, self.bids[self._places[bid]])
            Ladder._cached += len(self.bids)
            if Ladder._cached > _CACHED_RAISES:
                Ladder._forget_rungs()
        return rung

    @staticmethod
    def _forget_rungs() -> None:
        Ladder._cached = 0
        for each in list(Ladder._all):
            each._rungs, each.opening.raises = {}, {}

    def raises_of(self, standing: Bid | None) -> tuple[Bid, ...]:
        """The legal bids after `standing`, lowest first."""
        higher = self.bids if standing is None else self.bids[self._places[standing] + 1 :]
        return tuple([bid for bid in higher if self._may_follow(standing, bid)])

    def rule_broken(self, standing: Bid | None, bid: Bid) -> str | None:
        """Why `bid` cannot follow `standing`; None if it can."""
        if not 1 <= bid.face <= self.rules.sides:
            return f"{bid} names no face: faces run from 1 to {self.rules.sides}"
        if bid.quantity < 1:
            return f"{bid} is too low: a bid is for at least one die"
        if bid.quantity > self.dice:
            return f"{bid} is too high: there are {counted(self.dice, 'die', 'dice')} in play"
        if bid not in self._places:
            return f"{bid} is not allowed: {_ONES_RULES['joker']}"
        if standing is None:
            return None if self._may_follow(None, bid) else f"{bid} cannot open: no opening on 1s"
        if self._places[bid] > self._places[standing] and self._may_follow(standing, bid):
            return None
        about_ones = (standing.face == 1) != (bid.face == 1) and (
            self._ones in ("double", "star", "high") and self.rules.raises != "quantity_only"
        )
        rule = ones_rule if about_ones or self.palifico else raise_rule
        return f"{bid} does not raise {standing} ({rule(self.rules, self.palifico)})"

    def _rank(self, face: int) -> int:
        return self.rules.sides + 1 if face == 1 and self._ones in ("high", "double") else face

    def _height(self, bid: Bid) -> tuple[int, int]:
        if self.rules.raises == "face_first":
            return self._rank(bid.face), bid.quantity
        doubled = bid.face == 1 and self._ones in ("double", "star")
        return bid.quantity * (2 if doubled else 1), self._rank(bid.face)

    def _may_follow(self, standing: Bid | None, higher: Bid) -> bool:
        """Whether a bid from further up the ladder is within reach."""
        if standing is None:
            return higher.face != 1 or self.palifico or may_open_on_ones(self.rules)
        if self.palifico:
            return higher.face == standing.face
        if self.rules.raises == "one_step":
            return higher.face == standing.face or higher.quantity == standing.quantity
        if self.rules.raises == "never_lower":
            return self._rank(higher.face) >= self._rank(standing.face)
        if self.rules.raises == "quantity_only":
            return higher.quantity > standing.quantity
        return True


@lru_cache(maxsize=512)
def ladder(rules: Rules, dice: int, palifico: bool) -> Ladder:
    """The ladder for a round with this many dice in play."""
    return Ladder(rules, dice, palifico)
