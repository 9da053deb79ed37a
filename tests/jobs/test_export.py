import io
import json
from math import comb

import duckdb
import pandas as pd
import pytest

from referee import read_games
from referee._jobs.export import TABLES, MoveRow
from referee._runs.log import Log
from tests.playing import bot, log, tournament


def moves_of(run):
    games = TABLES["moves"].rows_by_game(Log(run.folder))
    return pd.DataFrame([row for rows in games for row in rows], columns=MoveRow._fields)


def test_pandas_and_duckdb_read_both_tables_with_no_options(here, cli):
    run = tournament("odds", "bluffer", "random", seats=3, rules={"dice": 3, "points": 3}, games=6)
    games = list(read_games(run))
    for table in TABLES:
        (here / f"{table}.csv").write_text(cli("export", "run0", "--table", table).stdout, "utf-8")
    moves = pd.read_csv("moves.csv")
    assert list(moves.move) == [m.type for g in games for r in g.rounds for m in r.moves]
    assert (moves.chance.dtype, moves.bid_true.dtype) == (float, int)
    hands = duckdb.sql("select hand::int[] from 'moves.csv'").fetchall()
    assert hands[0] == (list(games[0].rounds[0].dice[0]),) and len(hands) == len(moves)
    wins = {rating.name: rating.wins for rating in run.ratings}
    assert pd.read_csv("games.csv").groupby("entrant").won.sum().to_dict() == wins
    assert (
        dict(duckdb.sql("select entrant, sum(won) from 'games.csv' group by 1").fetchall()) == wins
    )


def test_chance_truth_and_loss_follow_from_the_dice(here):
    run = tournament("odds", "random", rules="basic")
    games = list(read_games(run))
    for row in moves_of(run).itertuples():
        cups = games[row.game - 1].rounds[row.round - 1].dice
        hand, hidden = list(cups[row.seat]), len(cups[1 - row.seat])
        assert (json.loads(row.hand), row.dice_in_play) == (hand, len(hand) + hidden)
        assert row.bid_true == (sum(cups, ()).count(row.face) >= row.quantity)
        needed = range(max(0, row.quantity - hand.count(row.face)), hidden + 1)
        ways = sum(comb(hidden, k) * 5 ** (hidden - k) for k in needed)
        assert row.chance == pytest.approx(ways / 6**hidden, abs=1e-6)
        if row.move == "liar":
            assert row.round_lost == row.bid_true == -row.round_change


@pytest.mark.parametrize("rules", ["perudo", "chuiniu", {"show": True}, {"loss": "shed"}], ids=str)
def test_a_call_is_lost_just_when_the_bid_was_true_under_any_rules(here, rules):
    moves = moves_of(tournament("odds", "bluffer", "random", seats=3, rules=rules))
    calls = moves[moves.move == "liar"]
    assert (
        list(calls.round_lost) == list(calls.bid_true) == list(calls.round_count >= calls.quantity)
    )


def test_names_and_notes_stay_text_even_far_down_a_file(here, write, cli):
    notes = ['say "hi", Zoë', "=1+1", "-0.25", "two\nlines"]
    write("noter.py", bot(f"return view.legal_actions[0], {notes!r}[view.game % 4]"))
    tournament({"bot": "noter.py", "name": "@a,b"}, "odds", games=8)
    tournament("odds", "bluffer")
    plain = cli("export", "run1").stdout.splitlines(keepends=True)
    noted = cli("export", "run0", env={"PYTHONIOENCODING": "ascii"}).stdout.partition("\n")[2]
    (here / "m.csv").write_text("".join(plain + plain[1:2] * 25_000) + noted, "utf-8")
    expected = {'say "hi", Zoë', "'=1+1", "-0.25", r"two\nlines"}
    moves = pd.read_csv("m.csv", low_memory=False)
    assert set(moves[moves.entrant == "'@a,b"].note) == expected
    found = duckdb.sql("select note from 'm.csv' where note is not null").fetchall()
    assert {note for (note,) in found} == expected


def test_a_fault_is_a_move_that_names_its_kind(write, cli):
    write("broken.py", bot("1 / 0 if view.game else 0"))
    tournament("broken.py", "odds")
    moves = pd.read_csv(io.StringIO(cli("export", "run0").stdout))
    faults = moves[moves.move == "fault"]
    assert set(faults.fault) == {"crash"} and faults.round_lost.all() and faults.chance.isna().all()


def test_a_log_that_is_empty_or_breaks_the_rules_is_refused(here, cli):
    first, second, *_ = log(tournament("odds", "bluffer")).splitlines(keepends=True)
    (here / "bad.jsonl").write_bytes(first + second.replace(b'"count":', b'"count":9', 1))
    assert "bad.jsonl:2: round 1" in cli("export", "bad.jsonl", status=2).stderr
    (here / "empty.jsonl").touch()
    assert cli("export", "empty.jsonl", status=2).stdout == ""
