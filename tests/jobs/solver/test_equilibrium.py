"""Game values, against published ones and against a linear program over the real engine."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from referee import LIAR, RefereeError, Rules
from referee._jobs.solver.duel import Duel
from referee._jobs.solver.equilibrium import TOLERANCE, solve
from tests.game.naive import NaiveGame


@pytest.mark.parametrize(
    ("rules", "dice", "value"),
    [
        # OpenSpiel's tests, crediting Neller and Lanctot (2013)
        (Rules(ones="high"), (1, 1), -7 / 258),
        # The README of Thomas Ahle's snyd
        (Rules(ones="plain"), (1, 1), -1 / 9),
        (Rules(ones="plain", sides=3), (2, 1), 1 / 9),
        (Rules(ones="joker"), (1, 1), -7 / 327),
    ],
)
def test_the_published_values_are_within_the_margin(rules, dice, value):
    solution = solve(Duel(rules, dice))
    assert abs(solution.value - value) <= solution.margin <= TOLERANCE
    for openings in solution.openings.values():
        assert sum(openings.values()) == pytest.approx(1, abs=1e-3)


def test_one_die_each_has_as_many_positions_as_openspiel_has_information_states():
    assert Duel(Rules(ones="high"), (1, 1)).count_positions() == 24_576


def sequence_form_value(rules, dice):
    """The value by the textbook linear program, over ordered rolls and the naive engine."""
    columns = [{None: 0}, {None: 0}]  # each seat's sequences: (roll, bids so far, move)
    decisions = [{}, {}]  # (roll, bids so far): the sequence before it, and those that follow
    payoffs = []

    def walk(cups, bids, last):
        game, seat = NaiveGame(rules, 2), len(bids) % 2
        game.counts = list(dice)
        game.deal(cups)
        for bid in bids:
            game.make_bid(bid)
        options = []
        for move in [*sorted(game.legal_bids()), *[LIAR] * bool(bids)]:
            column = columns[seat].setdefault((cups[seat], bids, move), len(columns[seat]))
            options.append(column)
            reached = (last[0], column) if seat else (column, last[1])
            if move is LIAR:
                payoffs.append((reached, 1 if (game.count() >= bids[-1][0]) == seat else -1))
            else:
                walk(cups, (*bids, move), reached)
        decisions[seat][cups[seat], bids] = last[seat], options

    for cups in product(*(product(range(1, rules.sides + 1), repeat=held) for held in dice)):
        walk(cups, (), (0, 0))
    wins = np.zeros([len(seat) for seat in columns])
    for reached, payoff in payoffs:
        wins[reached] += payoff / rules.sides ** sum(dice)
    flows = [np.zeros((len(d) + 1, len(c))) for d, c in zip(decisions, columns, strict=True)]
    for flow, seat in zip(flows, decisions, strict=True):
        flow[0, 0] = 1
        for row, (before, options) in enumerate(seat.values(), 1):
            flow[row, before], flow[row, options] = -1, 1
    plans, duals = len(columns[0]), len(flows[1])
    return -linprog(
        -np.eye(1, plans + duals, plans)[0],
        A_ub=np.hstack([-wins.T, flows[1].T]),
        b_ub=np.zeros(len(columns[1])),
        A_eq=np.hstack([flows[0], np.zeros((len(flows[0]), duals))]),
        b_eq=np.eye(1, len(flows[0]))[0],
        bounds=[(0, None)] * plans + [(None, None)] * duals,
    ).fun


@pytest.mark.parametrize(
    ("rules", "dice"),
    [
        (Rules(sides=4), (1, 1)),
        (Rules(sides=2), (2, 2)),
        (Rules(sides=2, ones="joker"), (1, 1)),
        (Rules(sides=3, ones="star"), (1, 2)),
        (Rules(sides=4, ones="high", raises="face_first"), (1, 1)),
        (Rules(sides=3, ones="wild", raises="one_step"), (2, 1)),
        (Rules(sides=3, ones="high", raises="never_lower"), (1, 2)),
        (Rules(sides=4, ones="high", raises="quantity_only"), (2, 1)),
        (Rules(sides=3, ones="wild", raises="quantity_only", open_on_ones=False), (1, 2)),
        (Rules(sides=3, open_on_ones=True, opener="next", first="rotate", talk=True), (1, 1)),
    ],
)
def test_other_ladders_and_unequal_dice_agree_with_a_linear_program(rules, dice):
    expected = sequence_form_value(rules, dice)
    assert solve(Duel(rules, dice)).value == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize(("sides", "dice"), [(6, (2, 2)), (6, (5, 5)), (20, (10, 10))])
def test_a_large_round_is_refused_with_the_limit(sides, dice):
    with pytest.raises(RefereeError, match="the limit is 4,000,000"):
        solve(Duel(Rules(sides=sides), dice))


@pytest.mark.parametrize("field", [{"calza": "turn"}, {"calza": "any"}, {"show": True}])
def test_calza_and_show_are_refused_by_name(field):
    with pytest.raises(RefereeError, match=f'"{next(iter(field))}: '):
        Duel(Rules(**field), (1, 1))
