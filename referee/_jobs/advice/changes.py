"""The changes that advice is chosen from. The code that an author reads is the code that is tried.

A kind belongs here only while `python -m benchmarks.advice` shows that following it gains.
"""

from collections.abc import Callable
from textwrap import indent
from typing import Any, NamedTuple

from referee._game.actions import Action
from referee._game.view import View

Rule = Callable[[View, Action], Action]  # from the move that a bot chose to the one it should make

CALLS, RAISES, OPENINGS = (frozenset([name]) for name in ("calls", "raises", "openings"))
BIDS = RAISES | OPENINGS


class Kind(NamedTuple):
    """The texts are templates of `limit`. `habit` is what the bot does where the rule differs."""

    name: str
    decides: frozenset[str]
    limits: tuple[float, ...]
    habit: str
    change: str
    body: str


class Change(NamedTuple):
    kind: Kind
    limit: float

    def text(self, template: str) -> str:
        return template.format(limit=f"{self.limit:.2f}")

    @property
    def code(self) -> str:
        body = indent(self.text(self.kind.body).strip() + "\nreturn move", "    ")
        names = ", ".join(name for name in ("LIAR", "Bid") if name in body)
        return f"from referee import {names}\n\n\ndef advised(view, move):\n{body}\n"

    def rule(self) -> Rule:
        names: dict[str, Any] = {}
        exec(self.code, names)
        rule: Rule = names["advised"]
        return rule


_KINDS = [
    Kind(
        "call_sooner",
        CALLS,
        (0.05, 0.15, 0.25, 0.35, 0.5),
        "raise a bid whose chance is under {limit}",
        "Call whenever the bid's chance is under {limit}.",
        """
if isinstance(move, Bid) and view.bid and view.chance(view.bid) < {limit}:
    return LIAR
""",
    ),
    Kind(
        "call_later",
        CALLS,
        (0.1, 0.18, 0.25, 0.35, 0.5),
        "call a bid whose chance is {limit} or more",
        "Call only when the bid's chance is under {limit}. Otherwise make your likeliest raise.",
        """
if move is LIAR and view.legal_bids and view.chance(view.bid) >= {limit}:
    return max(view.legal_bids, key=view.chance)
""",
    ),
    Kind(
        "weigh_the_raise",
        CALLS,
        (0.35, 0.5, 0.7),
        "call with a fair raise in hand, or raise with none",
        "Add the bid's chance to that of your likeliest raise. "
        "Call if the sum is under {limit}, and otherwise raise.",
        """
if view.bid and view.legal_bids:
    best = max(view.legal_bids, key=view.chance)
    if view.chance(view.bid) + view.chance(best) < {limit}:
        return LIAR
    if move is LIAR:
        return best
""",
    ),
    Kind(
        "believe_a_new_face",
        CALLS,
        (0.1, 0.2),
        "call a bid on a face that you had not bid, at a chance of {limit} or more",
        "Believe a rival who names a face that you have not bid: "
        "if its chance is {limit} or more, raise on that face rather than call.",
        """
if move is LIAR and view.chance(view.bid) >= {limit}:
    mine = [m.face for m in view.moves if m.bid and m.seat == view.seat]
    same = [bid for bid in view.legal_bids if bid.face == view.bid.face]
    if same and view.bid.face not in mine:
        return same[0]
""",
    ),
    Kind(
        "bid_the_likeliest",
        BIDS,
        (0.5, 1),
        "make a bid whose chance is under {limit} when a likelier one is legal",
        "When your bid's chance is under {limit}, make the likeliest bid instead.",
        """
if isinstance(move, Bid) and view.chance(move) < {limit}:
    best = max(view.legal_bids, key=view.chance)
    if view.chance(best) > view.chance(move):
        return best
""",
    ),
    Kind(
        "bid_high_and_safe",
        BIDS,
        (0,),
        "make a riskier bid than you need, or a lower one that is no safer",
        "Make the likeliest bid, and of several that are equally likely, the highest.",
        """
if isinstance(move, Bid):
    return max(reversed(view.legal_bids), key=view.chance)
""",
    ),
    Kind(
        "bid_up_to",
        BIDS,
        (0.7, 1),
        "bid above or below the highest bid whose chance is at least {limit}",
        "Make the highest bid whose chance is at least {limit}, when there is one.",
        """
if isinstance(move, Bid):
    for bid in reversed(view.legal_bids):
        if view.chance(bid) >= {limit}:
            return bid
""",
    ),
    Kind(
        "open_up_to",
        OPENINGS,
        (0.7, 1),
        "open above or below the highest bid whose chance is at least {limit}",
        "Open with the highest bid whose chance is at least {limit}, when there is one.",
        """
if isinstance(move, Bid) and not view.bid:
    for bid in reversed(view.legal_bids):
        if view.chance(bid) >= {limit}:
            return bid
""",
    ),
    Kind(
        "read_the_bids",
        RAISES,
        (0,),
        "pass over the raise that is likeliest once your rivals' bids are counted",
        "Count one more die for each face that a rival has bid in the round, "
        "and make the raise that is then likeliest.",
        """
if isinstance(move, Bid) and view.bid:
    said = [m.face for m in view.moves if m.bid and m.seat != view.seat]
    return max(
        view.legal_bids,
        key=lambda bid: view.chance(Bid(bid.quantity - (bid.face in said), bid.face)),
    )
""",
    ),
    Kind(
        "read_and_bid_high",
        BIDS,
        (0,),
        "make a riskier or a lower bid than you could, once your rivals' bids are counted",
        "Count one more die for each face that a rival has bid in the round. "
        "Make the bid that is then likeliest, and of several, the highest.",
        """
if isinstance(move, Bid):
    said = [m.face for m in view.moves if m.bid and m.seat != view.seat]
    return max(
        reversed(view.legal_bids),
        key=lambda bid: view.chance(Bid(bid.quantity - (bid.face in said), bid.face)),
    )
""",
    ),
    Kind(
        "bid_what_you_hold",
        BIDS,
        (0,),
        "make a lower bid than your own dice prove",
        "When your own dice prove a higher bid than yours, make the highest that they prove.",
        """
if isinstance(move, Bid):
    higher = view.legal_bids[view.legal_bids.index(move) :]
    for bid in reversed(higher):
        if view.chance(bid) == 1:
            return bid
""",
    ),
    Kind(
        "follow_the_face",
        RAISES,
        (0.1, 0.3),
        "pass over the next bid on the standing face, at a chance of {limit} or more",
        "When you raise, make the next bid on the same face if its chance is {limit} or more.",
        """
if isinstance(move, Bid) and view.bid:
    same = [bid for bid in view.legal_bids if bid.face == view.bid.face]
    if same and view.chance(same[0]) >= {limit}:
        return same[0]
""",
    ),
]

CHANGES = [Change(kind, limit) for kind in _KINDS for limit in kind.limits]
