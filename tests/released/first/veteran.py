"""A bot as written for the first release. It touches every part of the API, and is never edited."""

from referee import CALZA, LIAR, Bid


class Veteran:
    def __init__(self, nerve):
        self.nerve = nerve
        self.seen = 0

    def act(self, view):
        table = sum(view.counts) + sum(view.points) + sum(map(len, view.shown)) + view.rules.sides
        history = sum(move.seat + (move.face or 0) for move in view.moves if move.type != "fault")
        mood = view.seat + view.game + view.round + view.palifico + table + history + self.seen
        if view.bid and (not view.legal_bids or view.chance(view.bid) < self.nerve):
            return CALZA if CALZA in view.legal_calls and view.rng.random() < 0.3 else LIAR
        bid = view.rng.choice(view.legal_bids[: 1 + mood % 3])
        assert bid in view.legal_actions
        return Bid(bid.quantity, bid.face), f"mood {mood}"

    def on_calza_offer(self, view):
        return view.rng.random() < 0.1

    def on_show(self, view):
        return view.dice[-1]

    def on_round_end(self, round):
        self.seen += (round.count or 0) + sum(round.change) + len(round.moves) + len(round.dice)
