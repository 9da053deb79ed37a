"""The share won by game of the match."""

import json
from random import Random

from referee import review, stats
from referee._ratings.trend import Trend, Trends
from tests.playing import bot, tournament

# It plays well only once it has seen a game.
WAKES = "if view.game: return Odds().act(view)"


def test_a_steady_share_seldom_passes_for_a_fall_and_a_real_fall_is_found():
    rng = Random(1)

    def falls(shares, faults=0):
        trend = Trend()
        for index, share in [*enumerate(shares)] * 60:
            trend.add(index, rng.random() < share)
        return bool(trend.fall(faults))

    assert sum(falls([0.3] * 10) for _ in range(200)) <= 3
    assert not (falls([0] * 10) or falls([1] * 10))
    assert all(falls([0.4, 0.1, *[0.02] * 8]) for _ in range(20))
    assert not falls([0.4, 0.1, *[0.02] * 8], faults=100)


def test_a_long_match_is_shown_in_ten_parts_that_cover_it():
    trends = Trends()
    for index in range(25):
        trends.add(index, "ab", (1, 2))
    columns = trends.columns()
    assert [*columns][:4] == ["1", "2", "3", "4–6"] and len(columns) == 10
    assert [index for span in columns.values() for index in span] == [*range(25)]


def test_a_fall_is_in_the_stats_the_report_and_the_review_even_after_a_resume(write, cli):
    write("rival.py", bot(WAKES, "from referee_bots.odds import Odds"))
    config = {"rules": {"dice": 2}, "isolation": "none", "games_per_match": 4}
    tournament("bluffer", "rival.py", out="run", games=4, **config)
    run = tournament("bluffer", "rival.py", out="run", games=240, resume=True, **config).folder
    said = cli("ratings", run, "--stats").stdout
    assert "by game of the match" in said and "bluffer is probably being read: it wins " in said
    assert "rival is probably" not in said
    found = json.loads(cli("ratings", run, "--stats", "--json").stdout)["stats"]["bluffer"]
    assert found["games_by_game"] == {"1": 60, "2": 60, "3": 60, "4": 60}
    row = next(row for row in stats(run) if row.name == "bluffer")
    assert row.won_first == round(found["wins_by_game"]["1"] / 60, 4) > row.won_last + 0.2
    cli("report", run)
    assert "bluffer</bdi> is probably being read" in (run / "report.html").read_text("utf-8")
    reviewed = review(run, "bluffer", faults=True)
    assert [each.won for each in reviewed.by_game] == [*found["wins_by_game"].values()]
    assert reviewed.being_read.startswith("bluffer is being read. It wins ")
