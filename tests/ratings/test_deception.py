"""The measures of deception, for bots whose habits are known."""

import json
from random import Random

from referee._ratings.deception import Rate
from tests.playing import tournament

BIDDER = """
from referee import LIAR

def act(view, sign):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
        return LIAR
    held = lambda face: sum(die in (1, face) for die in view.dice)
    return max(view.legal_bids, key=lambda bid: sign * held(bid.face))
"""


def test_an_honest_bot_and_a_liar_are_far_apart(write, cli):
    write("bidder.py", BIDDER)
    bots = [
        {"name": name, "bot": "bidder.py", "options": {"sign": sign}}
        for name, sign in (("honest", 1), ("liar", -1))
    ]
    run = tournament(*bots, games=100, games_per_match=5, isolation="none")
    stats = json.loads(cli("ratings", run.folder, "--stats", "--json").stdout)["stats"]
    honest, liar = (stats[name]["deception"] for name in ("honest", "liar"))
    assert honest["unbacked"]["high"] < 0.05 and liar["unbacked"]["low"] > 0.4
    assert honest["unheld"]["high"] < 0.2 and liar["unheld"]["low"] > 0.9
    assert liar["unbacked"]["out_of"] == stats["liar"]["bids"]
    assert liar["uncalled"]["out_of"] == liar["unbacked"]["count"]
    assert 0 < liar["uncalled"]["low"] < liar["uncalled"]["rate"] < liar["uncalled"]["high"] < 1
    assert honest["calls_right"]["count"] == stats["honest"]["calls_right"]
    assert [band["rate"] for band in honest["calling"]] == [1, 1, 0, 0, 0]


def test_an_interval_allows_for_a_habit_that_lasts_a_block():
    rng, held = Random(1), 0
    for _ in range(300):
        rate = Rate()
        for block in range(12):
            habit = rng.choice([0.1, 0.5])
            for _ in range(30):
                rate.add(block, rng.random() < habit)
        held += rate.interval[0] < 0.3 < rate.interval[1]
    assert 0.92 < held / 300 < 0.99
