"""Advice that can be coded."""

import shutil

import pytest

from referee import LIAR, Bid, Rules, play, review
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._jobs.advice.advise import advise
from referee._jobs.advice.changes import CHANGES, DISGUISES
from referee._jobs.advice.trial import Seated, Trial
from tests.machine import need_sandbox
from tests.playing import tournament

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


TIMID = "def act(view):\n    return LIAR if view.bid else view.legal_bids[0]"
SIMPLE = """from referee import LIAR
def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
        return LIAR
    return max(view.legal_bids, key=view.chance)
"""
LEARNER = """
from referee_bots.odds import Odds
class Bot(Odds):
    def on_round_end(self, round): pass
"""


def gauntlet(write, rival, games=100, **config):
    write("mine.py", f"from referee import LIAR\n{TIMID}")
    terms = {"rules": {"dice": 3}, "isolation": "none"} | config
    return tournament("mine.py", rival, games=games, **terms).folder


def test_against_a_rival_that_can_learn_advice_is_proved_by_the_stored_bots(write):
    write("learner.py", LEARNER)
    run = gauntlet(write, "learner.py")
    write("mine.py", "this is no longer the bot that played")
    untrusted = review(run, "mine", faults=True)  # a sandbox hides the house bot that it imports
    assert not untrusted.advice and "--isolation process" in str(untrusted)
    top = review(run, "mine", faults=True, isolation="process").advice[0]
    assert top.proved_in >= 80 and "new games against these rivals" in top.evidence and top.low > 0


def test_against_rivals_that_cannot_learn_no_bot_is_run(write):
    run = gauntlet(write, "bluffer")
    shutil.rmtree(run / "bots")
    assert review(run, "mine", faults=True).advice[0].proved_in == 0


def test_a_bot_that_is_read_is_told_so_and_is_promised_nothing_unproved(write):
    write("mine.py", SIMPLE)
    rival = {"bot": "champion", "name": "stranger"}
    run = tournament("mine.py", rival, games=100, isolation="none").folder
    for unplayable in (shutil.copy(run / "games.jsonl", "alone.jsonl"), run):
        result = review(unplayable, "mine", faults=True)
        assert result.being_read.startswith("mine is being read.")
        assert "stranger" in result.being_read and "100% of your openings" in result.being_read
        assert not result.advice and "must be proved by real play" in result.why_no_advice
        (run / "bots" / "stranger.json").unlink(missing_ok=True)
    assert "the run has no copy of stranger" in result.why_no_advice


def test_a_submission_that_proves_advice_is_sandboxed_even_if_its_run_trusted_it(write, here):
    need_sandbox()
    spy = (
        f"import os\nos.path.exists({str(here / 'armed')!r}) and open({str(here / 'seen')!r}, 'w')"
    )
    write("subs/rival.py", f"{spy}\n{SIMPLE}\ndef on_round_end(round): pass")
    run = gauntlet(write, {"folder": "subs"}, isolation="process")
    write("armed", "")
    assert review(run, "mine", faults=True).advice[0].proved_in
    assert not (here / "seen").exists()


def test_unlike_bots_get_unlike_advice_that_keeps_most_of_their_bids():
    def leaps(view):
        if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.2):
            return LIAR
        best = max(view.legal_bids, key=view.chance)
        higher = Bid(best.quantity + 2, best.face)
        return higher if view.rng.random() < 0.4 and higher in view.legal_bids else best

    kinds = set()
    for bot in (leaps, doubter(0), doubter(0.9)):
        played = games(bot, range(120))
        top, names = advise(played, most=1).advice[0], {}
        exec(top.code, names)
        bids = [
            (state.view(0, Rng()), move.bid)
            for each in played
            for state, move in positions(each.game)
            if move and move.bid and move.seat == 0
        ]
        assert sum(names["advised"](view, bid) != bid for view, bid in bids) < 0.6 * len(bids)
        kinds.add(top.kind)
    assert len(kinds) == 3
