"""Advice that can be coded."""

import pytest

from referee import LIAR, Bid, Rules, play
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._jobs.advice.advise import advise
from referee._jobs.advice.changes import CHANGES, DISGUISES
from referee._jobs.advice.trial import Seated, Trial

RULES = Rules(dice=3)
VARIANTS = [
    {"preset": "perudo"},
    {"preset": "show"},
    {"loss": "shed", "ones": "joker", "raises": "one_step"},
    {"ones": "until_bid", "raises": "quantity_only", "opener": "next", "talk": True},
]


def doubter(limit):
    def act(view):
        if view.bid and (not view.legal_bids or view.chance(view.bid) < limit):
            return LIAR
        return max(view.legal_bids, key=view.chance)

    return act


def games(bot, seeds, rivals=("bluffer",), rules=RULES):
    return [Seated(seed, play([bot, *rivals], rules=rules, seed=seed), 0) for seed in seeds]


def wins(played):
    return sum(each.game.ranks[0] == 1 for each in played)


@pytest.mark.parametrize("limit", [0, 0.9])
def test_a_bot_that_calls_badly_gains_by_following_the_code_and_is_shown_a_lost_game(limit):
    bot = doubter(limit)
    played = games(bot, range(80))
    top, names = advise(played).advice[0], {}
    exec(top.code, names)
    following = games(lambda view: names["advised"](view, bot(view)), range(80, 160))
    assert wins(following) > wins(played) + 10
    assert 0 < top.low < top.gain < top.high
    game = played[top.example.game][1]
    move = game.rounds[top.example.round - 1].moves[top.example.move - 1]
    assert (game.ranks[0], move.seat, str(move.bid or move.type)) == (2, 0, top.example.played)


def test_the_habit_has_the_bots_own_threshold():
    habits = [advice.habit for advice in advise(games(doubter(0.7), range(80))).advice]
    # Three hidden dice give chances of 5/9 and 19/27, and none between.
    assert any(habit.startswith("You call bids whose chance is up to 0.56") for habit in habits)


@pytest.mark.parametrize("number", [0, 1, 5])
def test_a_few_games_give_no_advice_and_say_why(number):
    advised = advise(games(doubter(0.9), range(number)))
    assert not advised.advice and "More games" in advised.why_none


def test_a_call_is_valued_by_the_real_dice():
    trial, expected = Trial(), 0
    for seated in games(doubter(0), range(5)):
        trial.study(seated, until=10**6)
        for round in seated.game.rounds:
            if bid := next((m.bid for m in round.moves if m.seat == 1), None):
                true = (
                    sum(die in (1, bid.face) for cup in round.dice for die in cup) >= bid.quantity
                )
                expected += (round.change[0] < 0) - true

    def calls(view, move):
        return LIAR if view.bid else move

    outcomes = [trial.outcome(calls, round, 1) for round in trial.rounds]
    assert sum(outcome.saved for outcome in outcomes if outcome) == expected != 0


@pytest.mark.parametrize("rules", VARIANTS)
def test_every_change_makes_legal_moves_and_can_be_tried_at_a_larger_table(rules):
    [seated] = games("bluffer", [1], ["random", "odds", "odds"], rules | {"dice": 2})
    views = [s.view(s.seat, Rng()) for s, _ in positions(seated.game) if s.prompt == "act"]
    trial = Trial()
    trial.study(seated, until=10**6)
    for rule in (change.rule() for change in CHANGES + DISGUISES):
        for view in views:
            for move in (view.legal_actions[0], *view.legal_calls):
                assert rule(view, move) in view.legal_actions
        outcomes = [trial.outcome(rule, round, 1) for round in trial.rounds]
        assert all(isinstance(o.better, Bid) or o.better is LIAR for o in outcomes if o)
