"""`_game.scoreboard` for many games at once.

An array has a column for each table, since NumPy is slow along a short last axis.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee._game.rules import RANGES, Rules
from referee.batch._lookups import Bools, Ints, first_in

_FAR = 2 * RANGES["max_rounds"][-1]  # beyond the dice or points of any seat that is still in


class Endings(NamedTuple):
    """How the round ended at each of some `tables`."""

    tables: Ints
    seat: Ints  # who called, or made the fault
    bidder: Ints
    surplus: Ints  # the count minus the quantity bid
    calza: Bools
    fault: Bools


class Scoreboards:
    """Dice, points and who opens. A game that ends gives way to the next."""

    def __init__(self, rules: Rules, seats: int, tables: int) -> None:
        self._rules, self._seats = rules, seats
        self._each_seat = np.arange(seats)[:, None]
        self._first_in = first_in(seats).ravel()
        self._bits = (seats + 1) << self._each_seat  # their sum is where a row of that starts
        self.counts, self.points = np.zeros((2, seats, tables), np.intp)
        self.dice, self.opener, self._living, self._round = np.zeros((4, tables), np.intp)
        self._games = np.zeros(tables, np.intp)
        self.palifico = np.zeros(tables, bool)
        self._dropped = np.zeros((seats, tables), bool)  # has been down to one die
        self._left = np.zeros((seats, tables), np.intp)  # ranks the seats that are out
        self._start(np.arange(tables))

    def next_seat(self, seat: Ints) -> Ints:
        return self._first_in.take(self._living + seat + 1)

    def settle(self, ended: Endings) -> tuple[Ints, Ints, NDArray[np.floating]]:
        """Each round's change, the tables whose game is over, and those games' rewards."""
        rules, tables = self._rules, ended.tables
        before = self.counts.take(tables, axis=1)
        lost, opener = self._losses(ended, before)
        change = lost if rules.points else -lost
        if rules.loss == "shed":
            shedders = np.where((lost < 0).any(axis=0), lost < 0, (lost == 0) & (before > 0))
            change = -shedders.astype(np.intp)
        counts = before if rules.points else before + change
        forfeits = ended.fault & (rules.penalty == "forfeit")
        if forfeits.any():
            forfeit = (self._each_seat == ended.seat) & forfeits
            change = np.where(forfeits, 0 if rules.points else -before * forfeit, change)
            counts = before * ~forfeit if rules.points else before + change

        living = counts > 0
        rounds = self._round[tables] + 1
        # The sooner a seat leaves the worse it ranks, unless it has shed its dice.
        seat, column = np.divmod(np.flatnonzero((before > 0) ^ living), len(tables))
        score = rounds[column] - _FAR
        if rules.loss == "shed":
            score = np.where(forfeits[column], score, -score)
        self._left[seat, tables[column]] = score
        players = living.sum(axis=0)
        over = (players == 1) | (rounds == rules.max_rounds)
        if rules.points:
            self.points[:, tables] = points = self.points.take(tables, axis=1) + change
            over |= (living & (points >= rules.points)).any(axis=0)
        if rules.palifico:
            dropped = (counts == 1) & (change < 0) & ~self._dropped.take(tables, axis=1)
            self._dropped[:, tables] |= dropped
            dropped &= ~ended.fault & (rules.palifico_heads_up or players > 2)
            self.palifico[tables] = palifico = dropped.any(axis=0)
            opener = np.where(palifico, (dropped * self._each_seat).sum(axis=0), opener)

        for row, held in zip(self.counts, counts, strict=True):
            row[tables] = held
        self.dice[tables], self._round[tables] = counts.sum(axis=0), rounds
        self._living[tables] = who = (living * self._bits).sum(axis=0)
        self.opener[tables] = self._first_in.take(who + opener)
        done = tables[over]
        rewards = self._rewards(done)
        self._start(done)
        return change, done, rewards

    def _losses(self, ended: Endings, counts: Ints) -> tuple[Ints, Ints]:
        """The dice or points that each seat loses, negative for a right calza; and who opens."""
        rules, seat, bidder, surplus = self._rules, ended.seat, ended.bidder, ended.surplus
        liar = ~(ended.calza | ended.fault)
        loser = np.where(liar & (surplus < 0), bidder, seat)
        lost = (self._each_seat == loser).astype(np.intp)
        if rules.loss == "difference":
            others = (self._each_seat != bidder) & (counts > 0)
            gap = np.where(surplus == 0, others, np.minimum(lost * abs(surplus), counts))
            lost = np.where(liar, gap, lost)
        if rules.calza != "none":
            room = self.points.take(ended.tables, axis=1) if rules.points else rules.dice - counts
            gain = lost if rules.loss == "shed" else np.minimum(lost, room)
            lost = np.where(ended.calza & (surplus == 0), -gain, lost)
        if rules.opener == "next":
            return lost, self.opener[ended.tables] + 1
        opener = np.where(liar, seat + bidder - loser, seat) if rules.opener == "winner" else loser
        return lost, opener + ended.fault

    def _rewards(self, tables: Ints) -> NDArray[np.floating]:
        counts = self.counts.take(tables, axis=1)
        scores = -counts if self._rules.loss == "shed" else counts
        if self._rules.points:
            scores = -self.points.take(tables, axis=1)
        scores = np.where(counts > 0, scores, self._left.take(tables, axis=1))
        lead: Ints = np.sign(scores[:, None] - scores).sum(axis=1)
        return lead / (self._seats - 1)

    def _start(self, tables: Ints) -> None:
        self.counts[:, tables] = self._rules.dice
        if self._rules.points or self._rules.palifico:
            self.points[:, tables] = self._dropped[:, tables] = self.palifico[tables] = False
        self.dice[tables] = self._rules.dice * self._seats
        self._living[tables] = self._bits.sum()
        self.opener[tables] = self._round[tables] = 0
        if self._rules.first == "rotate":
            self.opener[tables] = self._games[tables] % self._seats
            self._games[tables] += 1
