"""Play outside the book: a small network, trained by self-play, that weighs each sensible move.

Its inputs are chances and shares, not faces and quantities, so one network serves every rule and
table size. It runs in whole numbers, which add up the same on every machine.
"""

import json
from collections.abc import Sequence
from functools import cache
from math import sqrt

import numpy as np

from referee import CALZA, LIAR, Bid, Call, View
from referee_bots.champion.book import SHELF
from referee_bots.counting import backing, calza_can_gain, cheapest_raises, ones_are_wild
from referee_bots.reading import Reading

INPUTS = 30
UNIT = 1024  # what stands for 1, in inputs, weights and outputs
Network = Sequence[np.ndarray]  # each layer's weights, with its biases as the last row

# An action that is worth this many dice less than the best is never taken.
_MIXING = 0.04


@cache
def shipped() -> Network:
    return [np.array(layer, np.int64) for layer in json.loads((SHELF / "network.json").read_text())]


class Judgement:
    """What each sensible action is worth, in dice: -1 for losing one, a share for a rival's."""

    def __init__(self, view: View, bluff_rates: Sequence[float], network: Network) -> None:
        raises = _sensible_raises(view)
        self.bids = [*raises, view.bid] if view.bid else raises
        self.inputs = (np.array(_describe(view, bluff_rates, self.bids)) * UNIT).astype(np.int64)
        # For each bid: the worth of making it, the chance that it is true, and that it is exact.
        outputs = (_evaluate(network, self.inputs) / UNIT).tolist()
        self.worth: dict[Bid | Call, float] = {b: outputs[i][0] for i, b in enumerate(raises)}
        if view.bid is None:
            return
        _, true, exact = outputs[-1]
        blind = view.chance(view.bid)
        if blind in (0, 1):  # no estimate may overrule a certainty
            true, exact = blind, min(exact, blind)
        if LIAR in view.legal_calls and (blind < 1 or not raises):
            self.worth[LIAR] = (1 - true) / _rivals(view) - true
        if CALZA in view.legal_calls and blind > 0:
            self.worth[CALZA] = exact * calza_can_gain(view) - (1 - exact)
        if blind == 0 and LIAR in view.legal_calls:
            self.worth = {LIAR: self.worth[LIAR]}

    def weights(self, mixing: float = _MIXING) -> dict[Bid | Call, int]:
        """A mix of the best actions, so that a bid does not give the cup away."""
        least = max(self.worth.values()) - mixing
        margins = {action: int((worth - least) * UNIT) for action, worth in self.worth.items()}
        return {action: margin * margin for action, margin in margins.items() if margin > 0}


def _evaluate(network: Network, inputs: np.ndarray) -> np.ndarray:
    for depth, layer in enumerate(network):
        inputs = (np.maximum(inputs, 0) if depth else inputs) @ layer[:-1] // UNIT + layer[-1]
    return inputs


def _rivals(view: View) -> int:
    return len(view.counts) - view.counts.count(0) - 1


def _sensible_raises(view: View) -> list[Bid]:
    """On each face: the cheapest raise, and the two highest that are more likely than not."""
    raises = list(cheapest_raises(view.legal_bids))
    for cheapest in tuple(raises):
        likely, quantity = [], cheapest.quantity + 1
        while view.chance(bid := Bid(quantity, cheapest.face)) > 0.5:
            likely.append(bid)
            quantity += 1
        raises += [bid for bid in likely[-2:] if bid in view.legal_bids]
    return raises


def _describe(view: View, bluff_rates: Sequence[float], bids: list[Bid]) -> list[list[float]]:
    """The network's inputs for each bid, all roughly between -1 and 1."""
    rules, counts, wild = view.rules, view.counts, ones_are_wild(view)
    seats, dice = len(counts), sum(counts)
    following = next(s % seats for s in range(view.seat + 1, 2 * seats) if counts[s % seats])
    said = [(move.seat, move.bid.face) for move in view.moves if move.bid]
    spoken = {seat for seat, _ in said}
    read = Reading(view, bluff_rates)
    blind_onlooker = Reading(view, [1.0] * seats, onlooker=True)
    onlooker = Reading(view, bluff_rates, onlooker=True)
    cheapest = {bid.face: bid.quantity for bid in cheapest_raises(view.legal_bids)}
    table = [
        1 / _rivals(view),
        2 / sqrt(dice),
        len(view.dice) / (dice - len(view.dice) + 2),
        counts[following] / (dice - counts[following] + 2),
        counts[said[-1][0]] / dice if said else 0,
        min(len(said) / (_rivals(view) + 1), 2) / 2,
        following in spoken,
        bluff_rates[following],
        bluff_rates[said[-1][0]] if said else 0,
        bluff_rates[view.seat],
        wild,
        rules.show,
        view.palifico or rules.raises != "quantity_first",
    ]
    rows = []
    for bid in bids:
        face = bid.face
        hit = (2 if wild and face != 1 else 1) / rules.sides
        noise = sqrt(dice * hit * (1 - hit)) + 0.1
        claimants = {seat for seat, claimed in said if claimed == face}
        surplus = backing(view.dice, face, wild) - hit * len(view.dice)
        row = [
            bid == view.bid,
            view.chance(bid),
            read.chance(bid),
            read.chance_exact(bid),
            read.chance(Bid(bid.quantity - 1, face)),
            blind_onlooker.chance(bid),
            onlooker.chance(bid),
            max(-1, min((bid.quantity - dice * hit) / noise / 4, 1)),
            surplus / noise / 2,
            wild and face == 1,
            face / rules.sides,
            view.seat in claimants,
            following in claimants,
            bool(said) and said[-1][1] == face,
            sum(counts[seat] for seat in claimants - {view.seat}) / dice,
            sum(counts[seat] for seat in spoken - claimants - {view.seat}) / dice,
            bid.quantity > cheapest.get(face, dice),
        ]
        rows.append(table + row)
    return rows
