from collections import Counter
from itertools import combinations

import pytest

from referee import read_games
from referee._bots.entrant import Entrant
from referee._bots.kinds import Bot
from referee._league.schedule import next_run
from referee._league.tables import PlayedTable, tally_of
from referee._ratings.table import rating_table
from referee._settings import Settings


def play_out(strengths, played, newcomers=(), **settings):
    """The stages that are scheduled, where the stronger always finishes above the weaker."""
    entrants = tuple(Entrant(label, Bot()) for label in strengths)
    played[:] = [table for table in played if strengths.keys() >= set(table.labels)]
    stages = []
    while (run := next_run(Settings(entrants=entrants, **settings), played, newcomers, ()))[0]:
        for labels in run[0]:
            ranks = tuple(1 + sum(strengths[o] > strengths[x] for o in labels) for x in labels)
            block = [(tuple(range(len(labels))), ranks, run[1])]
            played.append(PlayedTable(labels, run[1], [block]))
        stages.append(run[0])
    return stages


def test_one_new_version_among_forty_costs_thirty_nine_tables():
    field, played = {f"s{n}@1": n for n in range(40)}, []
    assert [len(stage) for stage in play_out(field, played)] == [780]
    field["s0@2"] = field.pop("s0@1")
    assert [len(stage) for stage in play_out(field, played, ["s0@2"])] == [39]


@pytest.mark.parametrize("seats", [2, 3])
def test_past_tables_a_newcomer_plays_its_share_and_ends_among_its_neighbours(seats):
    field, played = {f"s{n}@1": n for n in range(30)}, []
    settings = {"seats": seats, "tables": 372 // seats, "games": 12}
    play_out(field, played, **settings)
    field["new@1"] = 26.5
    spread, near = play_out(field, played, ["new@1"], **settings)
    assert len(spread) == len(near) == 6
    assert all("new@1" in table for table in spread + near)
    assert min(field[label] for table in near for label in table) >= 15
    assert play_out(field, played, **settings) == []


def test_no_one_is_left_with_less_than_half_a_share_as_rivals_change():
    field, played = {f"s{n}@1": n for n in range(12)}, []
    play_out(field, played, tables=24)
    for n in range(1, 12):
        field[f"s{n}@2"] = field.pop(f"s{n}@1")
        play_out(field, played, [f"s{n}@2"], tables=24)
        tables = Counter(label for table in played for label in table.labels)
        assert min(tables[label] for label in field) >= 2


def test_in_a_gauntlet_a_new_version_meets_only_the_field_and_on_new_deals(season):
    season.hand_in(a=1, b=2)
    assert season.update(format="gauntlet", bots=[{"folder": "in"}, "odds", "random"]).tables == 4
    season.hand_in(a=3)
    assert season.update().tables == 2
    first, second = (list(read_games(f"league/runs/000{n}")) for n in (1, 2))
    of_a, of_b = ({g.deal for g in first if label in g.players} for label in ("a@1", "b@1"))
    assert of_a == of_b
    assert not of_a & {game.deal for game in second}


def test_a_sampled_league_of_three_seats_settles(season):
    season.hand_in(a=1, b=2, c=3, d=4)
    assert season.update(seats=3, tables=5, games=3).tables == 5
    season.hand_in(e=5)
    assert season.update().tables == 2
    assert season.update().tables == 0


@pytest.mark.parametrize("seats", [2, 3])
def test_the_leaders_meet_while_everyone_else_hands_in_again(seats):
    field, played = {f"s{n}@1": n for n in range(10)}, []
    for week in range(1, 5):
        field = {f"s{n}@{1 if n > 7 else week}": n for n in range(10)}
        play_out(
            field,
            played,
            [f"s{n}@{week}" for n in range(8) if week > 1],
            tables=20 // (seats - 1) ** 2,
            seats=seats,
        )
        order = [r.name for r in rating_table(tally_of(played, {label: label for label in field}))]
        assert all(
            any({*pair} <= {*t.labels} for t in played) for pair in combinations(order[:3], 2)
        )


def test_under_scoring_a_newcomer_is_not_sent_to_its_neighbours():
    field, played = {f"s{n}@1": n for n in range(30)}, []
    settings = {"tables": 186, "games": 12, "scoring": (3, 0)}
    play_out(field, played, **settings)
    field["new@1"] = 26.5
    second = play_out(field, played, ["new@1"], **settings)[1]
    assert min(field[label] for table in second for label in table) < 15
