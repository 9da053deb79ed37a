"""`stats`, `luck` and `export` as rows for pandas, and a league's folder through each of them."""

import io
import json

import pandas as pd
import pytest

import referee
from referee import RefereeError, export, luck, rate, read_games, stats, update_league
from tests.playing import bot, tournament

SMALL = {"isolation": "none", "rules": {"dice": 2}}


def test_the_rows_are_flat_and_have_the_commands_figures(cli):
    run = tournament({"bot": "odds", "name": "=odds"}, "random", games=20, **SMALL)
    frames = [pd.DataFrame(rows) for rows in (stats(run), luck(run), export(run, table="games"))]
    assert all(frame.map(pd.api.types.is_scalar).all(axis=None) for frame in frames)
    style, scores, games = frames
    assert list(style.name) == [rating.name for rating in run.ratings]
    assert dict(games.groupby("entrant").won.sum()) == dict(
        zip(style.name, style.wins, strict=True)
    )
    printed = json.loads(cli("ratings", run.folder, "--stats", "--luck", "--json").stdout)
    assert scores.to_dict("records") == printed["luck"] and scores.name[0] == "=odds"
    for row in stats(run):
        told = printed["stats"][row.name]
        assert (row.bids, row.unheld_low) == (told["bids"], told["deception"]["unheld"]["low"])
        assert row.calling_20_40 == told["deception"]["calling"][1]["rate"]
    sheet, moves = (
        pd.read_csv(io.StringIO(cli("export", run.folder).stdout)),
        pd.DataFrame(export(run)),
    )
    assert list(sheet.columns) == list(moves.columns) and sheet.chance.equals(moves.chance)
    assert set(sheet.entrant) == {"'=odds", "random"}


@pytest.mark.parametrize("scoring", [[1, 0], [1, 0, 0]])
def test_a_win_rate_has_the_interval_of_a_score_that_counts_only_wins(here, scoring):
    seats = {"seats": len(scoring), "scoring": scoring}
    run = tournament("odds", "bluffer", "random", games=60, **seats, **SMALL)
    for row, rating in zip(stats(run), run.ratings, strict=True):
        assert row.win_rate == round(row.wins / row.games, 4)
        assert (row.win_low, row.win_high) == (rating.score_low, rating.score_high)


def test_a_mistake_is_told(here):
    run = tournament("odds", "bluffer", **SMALL)
    with pytest.warns(UserWarning, match="no game was against a house bot that offers policy"):
        assert luck(run) == []
    for call, said in [
        (lambda: export(run, table="game"), 'did you mean "games"'),
        (lambda: stats([run]), "an argument of its own"),
        (lambda: stats(run, without="od"), 'did you mean "odds"'),
        (lambda: luck("nowhere"), "cannot read the log"),
    ]:
        with pytest.raises(RefereeError, match=said):
            call()


@pytest.mark.parametrize("more", [{"scoring": [3, 1]}, {"format": "gauntlet"}], ids=str)
def test_a_league_has_the_same_names_and_figures_everywhere(write, cli, here, more):
    config = {"bots": [{"folder": "in"}, "odds", "random"], "games": 8, "anchor": "odds"}
    config |= SMALL | more
    write("in/gone.py", bot("2"))
    for body in ("pass", "1"):
        write("in/honest.py", bot(body))
        update_league(config, out="league", workers=1)
    updated = update_league(config | {"withdrawn": ["gone"]}, out="league", workers=1)
    fields = referee.Rating.__struct_fields__
    own = [referee.Rating(**{key: getattr(r, key) for key in fields}) for r in updated.ratings]
    assert rate("league") == own and {r.name for r in own} == {"honest", "odds", "random"}
    wins = {rating.name: rating.wins for rating in own}
    assert {row.name: row.wins for row in stats("league")} == wins
    assert dict(pd.DataFrame(export("league", "games")).groupby("entrant").won.sum()) == wins
    assert {rating.name: rating.wins for rating in rate(read_games("league"))} == wins
    assert ("honest", "random") in {(row.name, row.rival) for row in luck("league")}
    printed = json.loads(cli("ratings", "league", "--json").stdout)
    stored = json.loads((here / "league/ratings.json").read_bytes())
    assert all(stored[key] == value for key, value in printed.items() if key != "ratings")
    assert ("gauntlet" in printed) == ("format" in more)
    assert "honest@1" in cli("replay", "league", "--entrant", "honest@1").stdout
