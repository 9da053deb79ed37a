"""Points by place, and a gauntlet's intervals."""

import csv
import json
from collections import Counter
from random import Random

import pytest

from benchmarks.coverage_bank import simulated_bank
from benchmarks.coverage_scores import honesty
from referee import RefereeError, rate, read_games, run_tournament
from referee._cli.standings import standings_text
from referee._ratings.scores import score_against
from referee._ratings.table import rating_table
from referee._ratings.tally import Tally
from referee._runs.results import ranked, read_results

CONTEST = {
    "bots": ["odds", "bluffer", "reader", "random"],
    "rules": {"dice": 2, "max_rounds": 2},  # so that seats often tie
    "seats": 3,
    "scoring": [5, 3, 1],
    "games": 18,
    "games_per_match": 1,
    "isolation": "none",
    "seed": 1,
}


def held(out="run", resume=False, **changes):
    return run_tournament(CONTEST | changes, out=out, resume=resume, workers=1)


def tally_of(*blocks):
    tally = Tally()
    for number, block in enumerate(blocks):
        tally.add(number, Counter((tuple(seating), ranks) for seating, ranks in block))
    return tally


def scores(tally, scoring):
    return {rating.name: rating.score for rating in rating_table(tally, None, scoring)}


def test_tied_seats_share_the_points_of_their_places():
    scoring = 10, 4, 1, -3
    assert scores(tally_of([("abcd", (1, 1, 3, 4))]), scoring) == {"a": 7, "b": 7, "c": 1, "d": -3}
    assert scores(tally_of([("dcba", (2, 2, 1, 2))]), (9, 3, 0, 0))["a"] == 1
    heads_up = tally_of([("ab", (1, 1)), ("ba", (2, 1))])
    assert scores(heads_up, (3, 1)) == {"a": 2.5, "b": 1.5}


def test_the_order_is_by_score_where_elo_disagrees():
    # a wins or is last, and b is always second.
    games = [("abc", (1, 2, 3))] * 2 + [("acb", (3, 1, 2))] + [("abc", (3, 2, 1))] * 2
    tally = tally_of(*[games] * 30)
    assert [r.name for r in rating_table(tally)] == ["c", "b", "a"]
    by_wins = rating_table(tally, None, (1, 0, 0))
    assert [(rank, r.name) for rank, r in ranked(by_wins)] == [(1, "c"), (2, "a"), (3, "b")]
    assert by_wins[1].elo < by_wins[2].elo and by_wins[1].better_than_next > 0.99


def test_a_run_has_the_mean_points_of_its_log_in_every_table(here):
    run = held()
    points = {name: [] for name in CONTEST["bots"]}
    for game in read_games(run):
        for name, rank in zip(game.players, game.ranks, strict=True):
            places = CONTEST["scoring"][rank - 1 :][: game.ranks.count(rank)]
            points[name].append(sum(places) / len(places))
    assert any(p % 2 == 0 for p in points["odds"])
    means = {name: round(sum(each) / len(each), 4) for name, each in points.items()}
    assert [r.score for r in run.ratings] == sorted(means.values(), reverse=True)
    assert all(1 <= r.score_low < means[r.name] < r.score_high <= 5 for r in run.ratings)
    stored = json.loads((here / "run/ratings.json").read_text())
    sheet = csv.DictReader((here / "run/ratings.csv").read_text("utf-8-sig").splitlines())
    for rows in (stored["ratings"], sheet):
        assert {row["name"]: float(row["score"]) for row in rows} == means
    assert rate(run) == run.ratings
    assert f"{run.ratings[0].score:.2f}" in "".join(standings_text(read_results([run])))


def test_scoring_changes_no_game_and_can_be_changed_or_dropped_afterwards(here):
    first, log = held(), (here / "run/games.jsonl").read_bytes()
    doubled = held(resume=True, scoring=[10, 6, 2])
    assert [r.score for r in doubled.ratings] == pytest.approx(
        [2 * r.score for r in first.ratings], abs=1e-3
    )
    plain = held("plain", scoring=None)
    assert (here / "plain/games.jsonl").read_bytes() == log
    assert plain.ratings[0].score is None
    assert "scoring" not in (here / "plain/run.json").read_text()
    assert "score_low" not in (here / "plain/ratings.json").read_text()
    with pytest.warns(UserWarning, match="differ in scoring"):
        assert rate(doubled, plain) == plain.ratings
    assert rate(doubled, doubled) == doubled.ratings


def test_scores_are_the_same_for_a_shuffled_log(here):
    games = list(read_games(held(games_per_match=1)))
    tallies = Tally(), Tally()
    tallies[0].add_games(games)
    tallies[1].add_games(Random(0).sample(games, len(games)))
    assert rating_table(tallies[0], None, (5, 3, 1)) == rating_table(tallies[1], None, (5, 3, 1))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"scoring": [5, 3]}, "2 places, but a table has 3 seats"),
        ({"seats": 2}, "3 places, but a table has 2 seats"),
        ({"scoring": [1, 2, 3]}, "must fall"),
        ({"scoring": [1, 1, 1]}, "must fall"),
        ({"scoring": [5, "three", 1]}, "must be a number"),
        ({"scoring": [True, 0, 0]}, "must be a number"),
        ({"scoring": "5 3 1"}, "must be a list"),
        ({"scoring": [1, 0], "seats": 2, "format": "swiss"}, "cannot be compared"),
    ],
)
def test_scoring_without_a_meaning_is_refused_with_the_reason(here, change, complaint):
    with pytest.raises(RefereeError, match=complaint):
        held(**change)


@pytest.mark.parametrize("seats", [2, 3])
def test_a_gauntlet_has_an_interval_for_each_rival_and_for_the_field(here, seats):
    run = held(format="gauntlet", seats=seats, scoring=None)
    stored = json.loads((here / "run/ratings.json").read_text())
    challenge, met = stored["gauntlet"]["odds"], stored["head_to_head"]["odds"]
    for rival, found in challenge["rivals"].items():
        assert found["score"] == round(met[rival]["score"] / met[rival]["games"], 4)
        assert found["low"] < found["score"] <= found["high"]
    field = challenge["field"]
    assert field["score"] == pytest.approx(
        sum(found["score"] for found in challenge["rivals"].values()) / 3, abs=1e-3
    )
    shown = f"{field['score']:.1%} ({100 * field['low']:.0f}–{100 * field['high']:.0f})"
    assert shown in "".join(standings_text(read_results([run])))


@pytest.mark.parametrize("blocks", [1, 10])
def test_a_sweep_leaves_room_for_an_upset(blocks):
    sweep = score_against(tally_of(*[[("ab", (1, 2))] * (100 // blocks)] * blocks), "a", ["b"])
    assert sweep.score == sweep.high == 1 and 0.88 < sweep.low < 0.97


@pytest.mark.parametrize(("blocks", "most"), [(1, 1), (8, 0.98)])
def test_intervals_hold_the_truth_about_95_times_in_100(blocks, most):
    found = honesty(simulated_bank(3, effect=100), blocks, trials=120)
    assert 0.92 <= found.points <= most and 0.92 <= found.rivals <= most
    assert found.misordered <= 0.05
