import random
import warnings
from collections import Counter
from itertools import combinations

import pytest

from benchmarks.coverage import SCENARIOS, coverage, honesty, tally_of
from benchmarks.coverage_bank import Field, bank_of, simulated_bank
from referee._ratings.seatings import had_few_seatings, warn_if_few_seatings
from referee._ratings.table import rating_table
from referee._ratings.tally import Tally


@pytest.mark.parametrize("scenario", SCENARIOS, ids=str)
def test_intervals_cover_the_truth_about_95_times_in_100(scenario):
    few_seatings = scenario.seats > 2 and scenario.blocks < 10
    few_upsets = scenario.form and scenario.spread > 400
    most = 0.995 if few_seatings or few_upsets else 0.98
    assert 0.93 <= coverage(scenario, trials=500) <= most


@pytest.mark.parametrize("seats", [3, 5, 8])
def test_intervals_allow_for_neighbours_from_one_block_up(seats):
    bank = simulated_bank(seats, effect=80)
    for blocks in (1, 2):
        found = honesty(bank, blocks, games_per_match=40, trials=100)
        assert found.covered >= 0.9 and found.misordered <= 0.05
    assert 0.93 <= honesty(bank, 10, games_per_match=10, trials=300).covered <= 0.98


def test_one_long_block_of_real_bots_is_not_taken_for_the_whole_truth():
    bank = bank_of(Field(4, (0.3, 0.05, 0.9, "bluffer"), blocks=16, deals=15))
    assert honesty(bank, blocks=1, games_per_match=40, trials=100).covered >= 0.9


def counted_one_by_one(seatings, ranks):
    tally = Tally()
    for block, (seating, deals) in enumerate(zip(seatings.tolist(), ranks.tolist(), strict=True)):
        names = tuple(map(str, seating))
        tally.add(block, Counter((names, tuple(game)) for deal in deals for game in deal))
    return tally


def test_the_benchmark_counts_games_as_a_run_does():
    bank = simulated_bank(4, effect=50)
    table = bank.seatings[0, :3], bank.ranks[0, :3, :10]
    quick, plain = rating_table(tally_of([table])), rating_table(counted_one_by_one(*table))
    assert [(r.name, r.low, r.high) for r in quick] == [(r.name, r.low, r.high) for r in plain]


def test_many_blocks_in_one_seating_are_less_sure_than_the_same_results_in_both():
    def width(*seatings):
        tally = Tally()
        for block in range(20):
            tally.add(block, {(tuple(seatings[block % len(seatings)]), (1, 1, 1)): 30})
        return rating_table(tally)[0].high - 1500

    assert width("abc") == width("abc", "bca") > 5 * width("abc", "acb")


def test_few_seatings_get_a_warning_whose_remedies_work():
    run = {"seats": 5, "entrants": 5, "tables": 1, "games": 200, "games_per_match": 40}
    remedies = "only 1 seating, .* lower games_per_match to 4, or raise games to 2000$"
    with pytest.warns(UserWarning, match=remedies):
        warn_if_few_seatings(**run)
    others = {"entrants": 7, "tables": 21}, {"seats": 2, "entrants": 2, "games": 2}
    with warnings.catch_warnings(action="error"):
        for change in ({"games_per_match": 4}, {"games": 2000}, *others):
            warn_if_few_seatings(**run | change)


def test_a_stored_run_shows_whether_it_had_few_seatings():
    seatings, ranks = (table[0] for table in simulated_bank(4, effect=0))
    assert had_few_seatings(counted_one_by_one(seatings[:9], ranks[:9, :1]))
    assert not had_few_seatings(counted_one_by_one(seatings[:10], ranks[:10, :1]))


def test_many_heads_up_tables_taken_together_give_what_they_do_one_by_one(monkeypatch):
    rng, tally = random.Random(1), Tally()
    for block in (2, 0, 1, 0):
        for number, pair in enumerate(combinations("abcdefghijklmnop", 2)):
            won = rng.randint(1, 9)
            tally.add(1000 * block + number, {(pair, (1, 2)): won, (pair[::-1], (1, 2)): 3})
    together = rating_table(tally, "a")
    monkeypatch.setattr("referee._ratings.fit._MANY_PAIRS", len(tally.tables))
    assert rating_table(tally, "a") == together
