import csv
import io
import json
import math
import random
import shutil
from collections import Counter
from itertools import combinations

import choix
import numpy as np
import pytest
from msgspec.structs import replace

from referee import RefereeError, rate, read_games
from referee._ratings.fit import ELO, t_quantile
from referee._ratings.sprt import score_of
from referee._ratings.table import rating_table
from referee._ratings.tally import Tally
from referee._runs.results import read_results
from tests.playing import bot, log, tournament


def rated(*blocks, anchor=None):
    """Ratings by name, from blocks like {"ab": 3, "ba": 1}: finishing orders and how often."""
    tally = Tally()
    for number, block in enumerate(blocks):
        tally.add(number, {(tuple(o), tuple(range(1, len(o) + 1))): n for o, n in block.items()})
    return {rating.name: rating for rating in rating_table(tally, anchor)}


@pytest.mark.parametrize("seats", [2, 4])
def test_the_fit_agrees_with_choix(seats):
    rng = np.random.default_rng(1)
    names, strengths = "abcdef", np.linspace(-1, 1, 6)
    orders = []
    for _ in range(20_000):
        form = strengths + rng.gumbel(size=6)
        orders.append(sorted(rng.choice(6, seats, replace=False), key=form.item, reverse=True))
    ours = rated(Counter("".join(names[i] for i in order) for order in orders))
    theirs = choix.ilsr_pairwise(6, [pair for order in orders for pair in combinations(order, 2)])
    assert [ours[name].elo for name in names] == pytest.approx(1500 + ELO * theirs, abs=0.5)


def test_the_figures_of_fastchess_are_reproduced():
    tally = Tally()
    for block, ranks in enumerate([(2, 1)] * 96 + [(1, 1)] * 111 + [(1, 2)] * 136):
        tally.add(block, {(("a", "b"), ranks): 1})
    best = rating_table(tally, "b")[0]
    assert (best.elo - 1500, best.high - best.elo) == pytest.approx((40.70, 30.43), rel=0.01)


def test_gaps_add_up_along_a_chain():
    ratings = rated({"ab": 750, "ba": 250}, {"bc": 750, "cb": 250}, anchor="b")
    assert [r.elo for r in ratings.values()] == pytest.approx([1691, 1500, 1309], abs=0.5)


@pytest.mark.parametrize(
    "blocks",
    [[{"ab": 10}], [{"ab": 6, "ba": 4}], [{"ab": 1, "ba": 1}] * 30, [{"ab": 10**6}, {"bc": 10**6}]],
)
def test_degenerate_results_give_finite_ratings_and_real_intervals(blocks):
    for rating in rated(*blocks).values():
        assert math.isfinite(rating.high - rating.low) and rating.low < rating.elo < rating.high


def test_a_sweep_is_no_tie_and_its_interval_does_not_shrink_to_the_prior():
    assert rated({"ab": 20}, {"ab": 20})["a"].better_than_next > 0.99
    best = rated(*[{"ab": 20}] * 200, anchor="b")["a"]
    # A bot at the low end would seldom sweep, unless its 400 matches were each all or nothing.
    assert score_of(best.low - 1500) ** 4000 < 0.025 < score_of(best.low - 1500) ** 400


def test_an_anchor_is_advised_when_one_entrant_makes_the_mean_uncertain(here, cli):
    tournament("odds", "bluffer", "reader", "random", games=200)
    assert "doubt about random" in cli("ratings", "run0").stdout
    assert "doubt about" not in cli("ratings", "run0", "--anchor", "odds").stdout


def test_groups_that_never_met_are_flagged_and_not_ranked_together(here, cli):
    runs = tournament("odds", "random"), tournament("reader", "bluffer")
    ratings = rate(*(run.folder for run in runs))
    assert [(r.group, r.better_than_next is None) for r in ratings] == [
        (1, False),
        (1, True),
        (2, False),
        (2, True),
    ]
    assert "never met" in cli("ratings", "run0", "run1").stdout


def test_order_and_names_change_no_rating(here):
    run = tournament("odds", "bluffer", "reader", "random", seats=3, games=60)
    games = list(read_games(run.folder))
    random.Random(1).shuffle(games)
    renamed = [replace(g, players=tuple(name[::-1] for name in g.players)) for g in games]
    assert [replace(r, name=r.name[::-1]) for r in rate(renamed)] == run.ratings == rate(run.folder)


def test_pooling_never_counts_a_game_twice(here, cli):
    short, long = (tournament("odds", "bluffer", games=games) for games in (20, 60))
    shutil.copytree(long.folder, "copy")
    (here / "twice.jsonl").write_bytes(log(long) * 2)
    assert rate(short.folder, long.folder, "copy", "copy") == long.ratings == rate("twice.jsonl")
    (here / "twice.jsonl").write_bytes(log(short) * 2)
    assert rate("twice.jsonl") == short.ratings
    assert "Passed over 20 games" in cli("ratings", "run0", "run1").stderr


def test_pooling_keeps_games_that_are_alike_by_chance(here):
    rules = {"dice": 1, "sides": 2}
    runs = [tournament("odds", "bluffer", games=40, seed=seed, rules=rules) for seed in (1, 2)]
    assert rate(*(run.folder for run in runs))[0].games == 80


def test_unlike_rules_are_not_pooled(here):
    runs = [tournament("odds", "random", rules=rules).folder for rules in ("standard", "basic")]
    with pytest.raises(RefereeError, match=r"games\.jsonl:1: .*ones is plain, not double"):
        rate(*runs)


def test_students_t_matches_the_tables():
    assert [t_quantile(0.975, n) for n in (3, 10, 10**6)] == pytest.approx(
        [3.182, 2.228, 1.96], abs=0.003
    )


def test_style_counts_what_each_bot_did(write, cli):
    write("wild.py", "def act(view): return (view.legal_bids or view.legal_calls)[-1]")
    write("doubter.py", "def act(view): return (view.legal_calls or view.legal_bids)[0]")
    run = tournament("wild.py", "doubter.py", rules="basic", games=2)
    stats = json.loads(cli("ratings", run.folder, "--stats", "--json").stdout)["stats"]
    wild, doubter = stats["wild"], stats["doubter"]
    assert (wild["bids"], wild["bluffs"], wild["lost_bidding"], wild["calls"]) == (10, 10, 10, 0)
    assert (doubter["calls"], doubter["calls_right"], doubter["lost_calling"]) == (10, 10, 0)
    assert wild["rounds_lost"] == dict.fromkeys("54321", 2)
    assert doubter["wins_by_seat"] == {"0": 1, "1": 1} and doubter["seconds_per_move"] > 0
    assert doubter["cpu_on_turn"] >= 0 and doubter["cpu_off_turn"] >= 0


def test_pooling_keeps_two_bots_of_one_name_apart(here, write):
    runs = []
    for folder, body, threshold in [("a", "pass", 0.1), ("b", "1", 0.1), ("c", "pass", 0.9)]:
        write(f"{folder}/mine.py", bot(body))
        odds = {"bot": "odds", "options": {"threshold": threshold}}
        config = {"out": f"{folder}/run", "seed": len(runs), "isolation": "none"}
        runs.append(tournament(f"{folder}/mine.py", odds, "random", **config))
    with pytest.warns(UserWarning, match="these are apart"):
        games = {rating.name: rating.games for rating in rate(*runs)}
        assert {rating.name for rating in rate(*runs, [])} == set(games)
    assert games == {
        "mine@a/run": 16,
        "mine@b/run": 8,
        "odds@a/run": 16,
        "odds@c/run": 8,
        "random": 24,
    }


def sheet(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_ratings_without_an_entrant_are_those_of_a_run_that_it_never_entered(here, cli):
    tournament("odds", "bluffer", "reader", "random", games=20, anchor="random")
    tournament("odds", "bluffer", "reader", games=20)
    without = json.loads(cli("ratings", "run0", "--without", "random", "--stats", "--json").stdout)
    assert without["ratings"] == json.loads((here / "run1/ratings.json").read_text())["ratings"]
    assert without["stats"]["odds"]["games"] == 40


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"without": ["ods"]}, 'played in none of these games; did you mean "odds"'),
        ({"without": ["odds", "reader"]}, "leaves nothing to rate"),
        ({"without": ["odds"], "anchor": "odds"}, "both the anchor and left out"),
    ],
)
def test_a_useless_without_is_refused(here, how, message):
    with pytest.raises(RefereeError, match=message):
        read_results([tournament("odds", "reader", "random")], **how)


def test_csv_prints_the_runs_sheet_in_utf_8_with_a_knockouts_places(here, cli):
    bots = [{"bot": "odds", "name": "=Zoë"}, "bluffer", "reader", "random"]
    tournament(*bots, format="knockout", games=20)
    rows = sheet(cli("ratings", "run0", "--csv", env={"PYTHONIOENCODING": "ascii"}).stdout)
    assert rows == sheet((here / "run0/ratings.csv").read_text("utf-8-sig"))
    assert sorted(row["place"] for row in rows) == ["1", "2", "3", "3"]
    assert "'=Zoë" in [row["name"] for row in rows]
    assert "place" not in sheet(cli("ratings", "run0", "--csv", "--without", "random").stdout)[0]
