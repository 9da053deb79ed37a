"""The changes that advice is chosen from. The code that an author reads is the code that is tried.

Each keeps the bot's own move unless it shows one particular habit.

A kind belongs here only while `python -m benchmarks.advice` shows that following it gains.
"""

from textwrap import indent
from typing import NamedTuple

from referee._match.advised import Rule, rule_in

CALLS, RAISES, OPENINGS = (frozenset([name]) for name in ("calls", "raises", "openings"))
BIDS = RAISES | OPENINGS


class Kind(NamedTuple):
    """A kind of change, which is tried with each of its `limits`.

    The texts are templates of `limit`. `habit` is what the bot does where the rule differs. A kind
    `is_general` if it brings in a way of choosing that owes nothing to the bot's own.
    """

    name: str
    decides: frozenset[str]
    limits: tuple[float, ...]
    habit: str
    change: str
    body: str
    is_general: bool = False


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
        return rule_in(self.code)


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
        (0.3, 0.5, 0.8),
        "make a bid whose chance is under {limit} when a likelier one is legal",
        "When your bid's chance is under {limit}, make the likeliest bid instead.",
        """
if isinstance(move, Bid) and view.chance(move) < {limit}:
    best = max(reversed(view.legal_bids), key=view.chance)
    if view.chance(best) > view.chance(move):
        return best
""",
    ),
    Kind(
        "jump_less",
        BIDS,
        (0.5, 0.7),
        "jump to a bid whose chance is under {limit}",
        "Keep your face, but jump only as far as a bid whose chance is at least {limit}.",
        """
if isinstance(move, Bid) and view.chance(move) < {limit}:
    same = [bid for bid in view.legal_bids if bid.face == move.face]
    safe = [bid for bid in same if view.chance(bid) >= {limit}]
    return safe[-1] if safe else same[0]
""",
    ),
    Kind(
        "press_your_face",
        BIDS,
        (0.7, 0.85, 1),
        "bid fewer of your face than you could with a chance of {limit}",
        "Keep your face, but bid as many of it as still have a chance of {limit}.",
        """
if isinstance(move, Bid):
    higher = Bid(move.quantity + 1, move.face)
    while higher in view.legal_bids and view.chance(higher) >= {limit}:
        move, higher = higher, Bid(higher.quantity + 1, move.face)
""",
    ),
    Kind(
        "open_higher",
        OPENINGS,
        (0.7, 1),
        "open below a bid whose chance is at least {limit}",
        "When a higher opening than yours has a chance of at least {limit}, make the highest.",
        """
if isinstance(move, Bid) and not view.bid:
    for bid in reversed(view.legal_bids[view.legal_bids.index(move) :]):
        if view.chance(bid) >= {limit}:
            return bid
""",
    ),
    Kind(
        "take_the_higher",
        RAISES,
        (0,),
        "make a raise when a higher one is just as likely",
        "When a higher raise is just as likely as yours, make that one.",
        """
if isinstance(move, Bid) and view.bid:
    return [bid for bid in view.legal_bids if view.chance(bid) == view.chance(move)][-1]
""",
    ),
    Kind(
        "read_the_bids",
        RAISES,
        (0.1, 0.2, 0.35),
        "pass over a raise that is likelier by {limit} or more, once your rivals' bids are counted",
        "Count one more die for each face that a rival has bid in the round. "
        "If another raise is then likelier than yours by {limit} or more, make that one.",
        """
if isinstance(move, Bid) and view.bid:
    said = [m.face for m in view.moves if m.bid and m.seat != view.seat]

    def chance(bid):
        return view.chance(Bid(bid.quantity - (bid.face in said), bid.face))

    best = max(reversed(view.legal_bids), key=chance)
    if chance(best) >= chance(move) + {limit}:
        return best
""",
        is_general=True,
    ),
    Kind(
        "follow_the_face",
        RAISES,
        (0.1, 0.3),
        "change the face, though the next bid on the standing one has a chance of {limit} or more",
        "Rather than change the face, make the next bid on the standing one "
        "if its chance is {limit} or more.",
        """
if isinstance(move, Bid) and view.bid and move.face != view.bid.face:
    same = [bid for bid in view.legal_bids if bid.face == view.bid.face]
    if same and view.chance(same[0]) >= {limit}:
        return same[0]
""",
    ),
]

# An imitation cannot read a bot, so only real play can show what these gain.
_DISGUISES = [
    Kind(
        "vary_the_opening",
        OPENINGS,
        (0,),
        "open on a face that your dice chose for you",
        "Keep the quantity of your opening, but pick its face at random.",
        """
if isinstance(move, Bid) and not view.bid:
    return view.rng.choice([b for b in view.legal_bids if b.quantity == move.quantity])
""",
    ),
    Kind(
        "vary_the_face",
        BIDS,
        (0.4,),
        "bid your usual face when another would do, with a chance of {limit} or more",
        "Keep the quantity of your bid. When other faces have a chance of {limit} or more, "
        "pick at random among those and your own.",
        """
if isinstance(move, Bid):
    same = [bid for bid in view.legal_bids if bid.quantity == move.quantity]
    return view.rng.choice([b for b in same if b == move or view.chance(b) >= {limit}])
""",
    ),
    Kind(
        "bluff_sometimes",
        BIDS,
        (0.3,),
        "could bluff on another face",
        "Bluff more: in 3 bids out of 10, keep the quantity but pick the face at random.",
        """
if isinstance(move, Bid) and view.rng.random() < {limit}:
    return view.rng.choice([b for b in view.legal_bids if b.quantity == move.quantity])
""",
    ),
]

CHANGES = [Change(kind, limit) for kind in _KINDS for limit in kind.limits]

# What is tried against a rival that reads the bot, whatever the estimates say. A higher opening
# leaves it fewer bids to read.
DISGUISES = [Change(kind, limit) for kind in _DISGUISES for limit in kind.limits]
DISGUISES += [c for c in CHANGES if (c.kind.name, c.limit) == ("open_higher", 0.7)]
