"""A second rules engine, written from the rules' text and sharing no code with the real one.

It is slow on purpose: no ladder and no cache, one sentence of the rules a branch. Bids are
(quantity, face) pairs. Keep it naive, or it stops being an independent check.
"""

import math


def is_raise(rules, palifico, old, new):
    """Whether `new` may follow `old`, which is None at the start of a round."""
    quantity, face = new
    if palifico:
        return old is None or (face == old[1] and quantity > old[0])
    if face == 1 and rules.ones == "joker":
        return False
    if old is None and face == 1 and rules.open_on_ones is not None:
        return rules.open_on_ones
    if old is None:
        return not (face == 1 and rules.ones == "double")

    old_quantity, old_face = old
    if rules.ones == "double" and face == 1 and old_face != 1:
        return quantity >= math.ceil(old_quantity / 2)
    if rules.ones == "double" and face != 1 and old_face == 1:
        return quantity >= 2 * old_quantity + 1
    if rules.ones == "star" and face == 1 and old_face != 1:
        return 2 * quantity - 1 >= old_quantity
    if rules.ones == "star" and face != 1 and old_face == 1:
        return quantity >= 2 * old_quantity

    if rules.ones == "high":
        face = rules.sides + 1 if face == 1 else face
        old_face = rules.sides + 1 if old_face == 1 else old_face
    more, as_many = quantity > old_quantity, quantity == old_quantity
    higher, same = face > old_face, face == old_face
    return {
        "quantity_first": more or (as_many and higher),
        "face_first": (more and same) or higher,
        "one_step": (more and same) or (as_many and higher),
        "never_lower": (more or as_many) and (higher or same) and new != old,
        "quantity_only": more,
    }[rules.raises]


class NaiveGame:
    """`waiting` lists the questions still to be asked, each as (kind, seat)."""

    def __init__(self, rules, seats, game=0):
        self.rules = rules
        self.seats = list(range(seats))
        self.counts = [rules.dice] * seats
        self.points = [0] * seats
        self.places = [None] * seats
        self.has_been_at_one = set()
        self.rid_of_dice = []  # under "loss: shed"
        self.opener = game % seats if rules.first == "rotate" else 0
        self.palifico = False
        self.results = []  # (count, change) for each round
        self.waiting = []
        self.ranks = None

    def living(self):
        return [seat for seat in self.seats if self.counts[seat] > 0]

    def after(self, seat):
        """The other living seats, in playing order."""
        return [s for s in self.seats[seat + 1 :] + self.seats[:seat] if self.counts[s] > 0]

    def deal(self, cups):
        self.cups = [list(cup) for cup in cups]
        self.shown = [[] for _ in self.seats]
        self.bid = self.bidder = None
        self.ones_were_bid = False
        self.heard = []  # for each move of the round
        self.waiting = [("act", self.opener)]

    def legal_bids(self):
        return {
            (quantity, face)
            for quantity in range(1, sum(self.counts) + 1)
            for face in range(1, self.rules.sides + 1)
            if is_raise(self.rules, self.palifico, self.bid, (quantity, face))
        }

    def legal_calls(self):
        if self.bid is None:
            return set()
        return {"liar"} if self.rules.calza == "none" else {"liar", "calza"}

    def counts_for(self, die, face):
        wild = self.rules.ones != "plain" and not self.palifico
        if self.rules.ones == "until_bid" and self.ones_were_bid:
            wild = False
        return die == face or (wild and die == 1)

    def count(self):
        dice = [die for pile in self.cups + self.shown for die in pile]
        return len([die for die in dice if self.counts_for(die, self.bid[1])])

    def chance(self, seat, bid):
        """The chance of a bid for a seat that sees its own cup and the dice on the table."""
        seen = self.cups[seat] + [die for pile in self.shown for die in pile]
        faces = range(1, self.rules.sides + 1)
        p = len([die for die in faces if self.counts_for(die, bid[1])]) / self.rules.sides
        needed = bid[0] - len([die for die in seen if self.counts_for(die, bid[1])])
        unseen = sum(self.counts) - len(seen)
        return sum(
            math.comb(unseen, k) * p**k * (1 - p) ** (unseen - k)
            for k in range(max(needed, 0), unseen + 1)
        )

    def say(self, note):
        """Goes with each bid, call and show."""
        self.heard.append(note if self.rules.talk else "")

    def make_bid(self, bid):
        _, seat = self.waiting.pop(0)
        self.bid, self.bidder = bid, seat
        if bid[1] == 1:
            self.ones_were_bid = True
        on_turn, *others = self.after(seat)
        if self.rules.show and self.cups[seat]:
            self.waiting.append(("show", seat))
        if self.rules.calza == "any":
            self.waiting += [("calza_offer", other) for other in others]
        self.waiting.append(("act", on_turn))

    def show(self, face, rerolled):
        _, seat = self.waiting.pop(0)
        self.shown[seat].append(face)
        self.cups[seat] = list(rerolled)

    def decline(self):
        self.waiting.pop(0)

    def liar(self):
        _, caller = self.waiting[0]
        count, quantity = self.count(), self.bid[0]
        loser, winner = (caller, self.bidder) if count >= quantity else (self.bidder, caller)
        if self.rules.loss == "one":
            losses = {loser: 1}
        elif self.rules.loss == "shed":
            losses = dict.fromkeys(self.after(loser), 1)
        elif count == quantity:
            losses = dict.fromkeys(self.after(self.bidder), 1)
        else:
            losses = {loser: min(abs(count - quantity), self.counts[loser])}
        self.end_round(count, losses, loser if self.rules.opener == "loser" else winner)

    def calza(self):
        _, caller = self.waiting[0]
        if self.rules.loss == "shed":
            shedders = [caller] if self.count() == self.bid[0] else self.after(caller)
            self.end_round(self.count(), dict.fromkeys(shedders, 1), caller)
            return
        if self.count() != self.bid[0]:
            loss = 1
        elif self.rules.points:
            loss = -1 if self.points[caller] > 0 else 0
        else:
            loss = -1 if self.counts[caller] < self.rules.dice else 0
        self.end_round(self.count(), {caller: loss}, caller)

    def fault(self):
        _, seat = self.waiting[0]
        self.heard.append("")
        opener = self.after(seat)[0]
        if self.rules.penalty == "die" and self.rules.loss == "shed":
            self.end_round(None, dict.fromkeys(self.after(seat), 1), opener)
        elif self.rules.penalty == "die":
            self.end_round(None, {seat: 1}, opener)
        elif self.rules.points:
            self.places[seat] = len(self.living())
            self.counts[seat] = 0
            self.end_round(None, {}, opener)
        else:
            self.end_round(None, {seat: self.counts[seat]}, opener, forfeit=True)

    def end_round(self, count, losses, opener, forfeit=False):
        rules = self.rules
        before = self.living()
        change = [0] * len(self.seats)
        for seat, loss in losses.items():
            if rules.points:
                self.points[seat] += loss
                change[seat] = loss
            else:
                self.counts[seat] -= loss
                change[seat] = -loss
        self.results.append((count, change))
        self.waiting = []
        living = self.living()
        gone = [seat for seat in before if seat not in living]
        if rules.loss == "shed" and not forfeit:
            for seat in gone:
                self.places[seat] = len(self.rid_of_dice) + 1
            self.rid_of_dice += gone
        else:
            for seat in gone:
                self.places[seat] = len(self.rid_of_dice) + len(living) + 1

        if rules.opener == "next":
            opener = (self.opener + 1) % len(self.seats)
        self.palifico = False
        for seat in living:
            if change[seat] < 0 and self.counts[seat] == 1 and seat not in self.has_been_at_one:
                self.has_been_at_one.add(seat)
                applies = len(living) > 2 or rules.palifico_heads_up
                if rules.palifico and applies and count is not None:
                    self.palifico = True
                    opener = seat
        self.opener = opener if opener in living else self.after(opener)[0]

        reached = rules.points and max(self.points) >= rules.points
        if len(living) == 1 or reached or len(self.results) == rules.max_rounds:
            score = [-points for points in self.points] if rules.points else self.counts
            if rules.loss == "shed":
                score = [-held for held in self.counts]
            for seat in living:
                ahead = self.rid_of_dice + [s for s in living if score[s] > score[seat]]
                self.places[seat] = 1 + len(ahead)
            self.ranks = self.places
