"""What every house bot owes its users, under any rules."""

import os
import subprocess
import sys
from hashlib import sha256

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee import CALZA, LIAR, Bid, Rules, play
from referee.testing import make_view
from referee_bots.bluffer import Bluffer
from referee_bots.champion import Champion
from referee_bots.odds import Odds
from referee_bots.reader import Reader
from tests.game.strategies import seat_counts, seeded, valid_rules

THINKERS = (Odds, Bluffer, Reader, Champion)
HOUSE = ("random", "odds", "bluffer", "reader", "champion")

# `play` turns a fault into a warning.
pytestmark = pytest.mark.filterwarnings("error")


def faults(game):
    return [move for round in game.rounds for move in round.moves if move.kind]


@seeded(60)
@given(valid_rules(), seat_counts, st.permutations(HOUSE), st.integers(0, 99))
def test_house_bots_are_legal_under_any_rules_at_any_table(rules, seats, order, seed):
    rules = msgspec.structs.replace(rules, max_rounds=min(rules.max_rounds, 5))
    assert not faults(play((order * 2)[:seats], rules=rules, seed=seed))


@pytest.mark.parametrize("bot", THINKERS)
@seeded(25)
@given(valid_rules(max_dice=5), st.sampled_from([6, 6, 6, 2, 3]), st.sampled_from(HOUSE))
def test_a_house_bot_is_legal_to_the_end_of_a_heads_up_match(bot, rules, sides, rival):
    rules = msgspec.structs.replace(rules, sides=sides, max_rounds=30)
    player = bot()
    for seed in range(2):
        assert not faults(play([player, rival], rules=rules, seed=seed))


@pytest.mark.parametrize("bot", THINKERS)
@pytest.mark.parametrize("counts", [(5, 5), (5, 5, 5)])
def test_a_house_bot_calls_a_bid_that_cannot_be_true(bot, counts):
    view = make_view([2, 2, 3, 3, 4], bid=(sum(counts) - 4, 6), counts=counts)
    assert bot().act(view) is LIAR


@pytest.mark.parametrize("bot", THINKERS)
@pytest.mark.parametrize("counts", [(5, 5), (5, 5, 5)])
def test_a_house_bot_raises_a_bid_that_its_own_cup_makes_true(bot, counts):
    assert isinstance(bot().act(make_view([1, 4, 4, 4, 5], bid=(3, 4), counts=counts)), Bid)


@pytest.mark.parametrize("bot", THINKERS)
def test_a_house_bot_takes_a_likely_calza_only_when_it_has_a_die_to_gain(bot):
    def accepts(dice):
        rules = Rules(dice=dice, sides=20, ones="plain", calza="any")
        view = make_view([7, 7], bid=(2, 7), counts=(2, 1, 1), rules=rules)
        calls = (CALZA,)
        offer = msgspec.structs.replace(view, legal_bids=(), legal_calls=calls, legal_actions=calls)
        # Without the moves, nobody is suspected of holding a third 7.
        return bot().on_calza_offer(msgspec.structs.replace(offer, moves=()))

    assert accepts(dice=3)
    assert not accepts(dice=2)


@pytest.mark.parametrize(
    ("bot", "option"),
    [(Odds, "threshold"), (Bluffer, "bluff")],
)
@pytest.mark.parametrize("value", [-0.1, 1.5, "high", True, None, float("nan")])
def test_a_bad_option_is_refused_by_name(bot, option, value):
    with pytest.raises(ValueError, match=f"{option} must be a number from 0 to 1"):
        bot(**{option: value})


CARELESS = """
from referee import CALZA, LIAR, Bid, Position

def bids(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
        return next(iter(set(view.legal_calls)))
    return max(set(view.legal_bids), key=view.chance)

def moves(view):
    faces = [move.face for move in set(view.moves)][:1]
    return next((bid for bid in view.legal_bids if [bid.face] == faces), view.legal_actions[0])

def positions(view):
    ends = {}
    for action in view.legal_actions[:3]:
        position = Position(view)
        position.play(action)
        while position.prompt:
            position.play(position.legal_actions[-1])
        ends[position.result] = action
    return ends[next(iter(set(ends)))]

class Hashes:
    def on_match_start(self, match):
        self.seen = [match, match.limits, match.rules, LIAR, CALZA]

    def on_round_end(self, round):
        self.seen += [round, *round.moves]

    def on_game_end(self, game):
        self.seen.append(game)

    def act(self, view):
        action = Bid(0, 0) if view.round == 1 else view.legal_actions[0]
        return action, str(hash((view, *view.moves, *view.legal_actions, *self.seen)))
"""
RUN_THE_CARELESS = """
import sys
from referee import run_tournament

if __name__ == "__main__":
    bots = [f"careless:{name}" for name in ("bids", "moves", "positions", "Hashes")]
    rules = {"dice": 2, "calza": "any", "show": True, "talk": True, "penalty": "die"}
    for isolation in sys.argv[1:]:
        config = {"bots": bots, "rules": rules, "seats": 4, "games": 8, "seed": 1}
        run = run_tournament(config | {"isolation": isolation}, workers=1)
        print({r.name for r in run.ratings if r.faults}, (run.folder / "games.jsonl").read_bytes())
"""


def test_bots_that_put_our_values_in_sets_repeat_in_fresh_processes(write):
    write("careless.py", CARELESS)
    script = write("run.py", RUN_THE_CARELESS)
    salted = {name: value for name, value in os.environ.items() if name != "PYTHONHASHSEED"}
    printed = [
        subprocess.check_output([sys.executable, script, *isolations], env=salted)
        for isolations in (["none"], ["none", "process"])
    ]
    logs = b"".join(printed).splitlines()
    assert len(logs) == 3 and len(set(logs)) == 1
    assert logs[0].startswith(b"{'Hashes'} ")  # which faults on purpose


PINNED = {
    "random": "0cae063ee52bc0da",
    "odds": "2e70a1dc917c5028",
    "bluffer": "b9efad1cfe8d61a8",
    "reader": "9c9e79ed4c8347e7",
    "champion": "d66848f9b7bfc660",
}


@pytest.mark.parametrize("name", PINNED)
def test_released_play_never_changes(name):
    """People's ratings rest on these bots. To improve one, add it under a new name."""
    tables = [
        *((rules, 2) for rules in ("standard", "basic", "wild", {"ones": "joker"}) * 3),
        *((rules, 3) for rules in ("perudo", "bluff", "show", "points")),
        ({"ones": "high", "raises": "one_step", "sides": 8, "dice": 2}, 6),
    ]
    digest = sha256()
    for seed, (rules, seats) in enumerate(tables):
        game = play([name, "odds", *[name] * (seats - 2)], rules=rules, seed=seed)
        digest.update(msgspec.json.encode([round.moves for round in game.rounds]))
    assert digest.hexdigest()[:16] == PINNED[name]
