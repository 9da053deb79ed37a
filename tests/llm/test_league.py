"""Models in a league, on the shipped benchmark with fewer games."""

import csv
import io
import json
from collections import Counter
from itertools import count

import pandas as pd
import pytest
import yaml

from referee import RefereeError, read_games, review, update_league
from tests.llm.server import ChatServer, sensible
from tests.machine import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.*will make:UserWarning")

BENCHMARK = yaml.safe_load((ROOT / "tournaments/benchmark-1.yaml").read_bytes())
FIELD = [bot for bot in BENCHMARK["bots"] if isinstance(bot, str)]


@pytest.fixture
def update(write):
    def update(*models, out="league"):
        small = {"games": 2, "rules": {"dice": 2}, "isolation": "none", "bots": [*FIELD, *models]}
        return update_league(write("b.yaml", json.dumps(BENCHMARK | small)), out=out, workers=4)

    return update


def moves_asked(server):
    asked = (request for request in server.requests if "Answer:" in str(request["messages"]))
    return Counter(request["model"] for request in asked)


def test_a_new_model_alone_plays_on_the_same_deals_and_moves_no_score(server, update, here):
    a, b = server.entrant("a", model="a"), server.entrant("b", model="b")
    first, calls = update(a), moves_asked(server)["a"]
    second = update(b, a)
    assert (first.games, second.games) == (8, 8)
    assert moves_asked(server) == {"a": calls, "b": calls}
    assert first.gauntlet["a"] == second.gauntlet["a"] == second.gauntlet["b"]
    deals = [[game.deal for game in read_games(run)] for run in (here / "league/runs").iterdir()]
    assert sorted(deals[0]) == sorted(deals[1])
    assert f"b@1: {calls + 1} calls" in str(second)


def test_the_sheet_has_each_models_score_and_its_interval(server, update):
    score = update(server.entrant()).gauntlet["llm"].field
    sheet = pd.read_csv("league/ratings.csv", index_col="name")
    scores = sheet[["score", "score_low", "score_high"]].dropna()
    assert [*scores.itertuples()] == [("llm", score.score, score.low, score.high)]


def test_a_version_is_the_options_that_change_play(server, update):
    update(server.entrant())
    with ChatServer() as other:
        assert update(other.entrant(budget=900, price={"in": 1, "out": 1})).games == 0
        assert not other.requests
        assert update(other.entrant(temperature=1)).entered == {"llm": 2}


def test_each_update_has_the_budget_and_carries_on_from_the_last(server, update):
    whole, calls = update(server.entrant(), out="whole"), moves_asked(server)
    server.requests.clear()
    budget = calls["tiny"] // 2 + 2
    with pytest.raises(RefereeError, match=f"budget of {budget} calls is spent"):
        update(server.entrant(budget=budget))
    assert len(server.requests) == budget
    assert update(server.entrant(budget=budget)).gauntlet == whole.gauntlet
    assert moves_asked(server) == calls


@pytest.mark.parametrize("status", [503, 401])
def test_an_outage_loses_nothing_though_the_model_is_left_out_meanwhile(server, update, status):
    whole, calls = update(server.entrant(), out="whole"), server.answered
    numbers, server.answered = count(), 0
    server.reply = lambda request: sensible(request) if next(numbers) < 9 else (status, {})
    for _ in range(2):
        with pytest.raises(RefereeError, match=f"HTTP {status}"):
            update(server.entrant())
    server.requests.clear()
    assert update({"bot": "random", "challenger": True}).games == 8
    assert not server.requests
    with ChatServer() as moved:
        assert update(moved.entrant()).gauntlet["llm"] == whole.gauntlet["llm"]
        assert server.answered + moved.answered == calls


@pytest.fixture
def runs(server, update, here):
    """The run folders of a league that two models entered in turn."""
    a, b = server.entrant("a", model="a"), server.entrant("b", model="b")
    update(a)
    update(a | {"options": a["options"] | {"budget": 900}}, b)
    return sorted((here / "league/runs").iterdir())


def test_a_leagues_models_have_their_plain_names(runs, cli):
    figures = json.loads(cli("ratings", "league", "--stats", "--luck", "--json").stdout)
    assert {row["name"] for row in figures["luck"]} == set(figures["usage"]) == {"a", "b"}


def test_a_leagues_games_have_the_same_numbers_in_every_command(runs, cli):
    moves = csv.DictReader(io.StringIO(cli("export", "league").stdout))
    own = [move for move in moves if move["entrant"] == "b"]
    assert all(move["reasoning"] for move in own)
    games = {move.game for move in review("league", "b").moves}
    assert games == {int(move["game"]) for move in own} == set(range(9, 17))
    told = cli("replay", "league", "--game", 9).stdout
    assert told.replace("Game 9", "Game 1") == cli("replay", runs[1], "--game", 1).stdout
    with (runs[1] / "games.jsonl").open("a") as log:
        log.write("nonsense\n")
    with pytest.raises(RefereeError, match=r"0002.games\.jsonl:9: "):
        list(read_games("league"))


def test_what_needs_a_runs_own_record_refuses_a_league(runs, cli):
    for command, *flags in (["report"], ["replay", "--bot", "odds"]):
        assert "is for one run, such as" in cli(command, "league", *flags, status=2).stderr
