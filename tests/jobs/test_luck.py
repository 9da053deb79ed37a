"""Scores with their luck taken out."""

import json
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from referee import LIAR, Rules
from referee._bots.limits import Limits
from referee._game.records import FORMAT, Game
from referee._game.rng import Rng
from referee._game.state import GameState
from referee._jobs.luck.rounds import luck_in
from referee._jobs.luck.scores import luck_scores, why_not
from referee._runs.results import read_results
from referee._seats.python_bot import PythonBot
from referee._seats.seat import Start
from tests.playing import bot, tournament


class House:
    """Its chances follow from its die, so its bids tell of its cup."""

    def policy(self, view):
        actions = view.legal_bids[:2] + view.legal_calls
        weights = [1 + (getattr(action, "face", 2) == view.dice[0]) * 3 for action in actions]
        return {action: w / sum(weights) for action, w in zip(actions, weights, strict=True)}

    def act(self, view):
        return view.legal_actions[0]


def every_game(state, seat, chance):
    """Each way that the round can go, with its chance. The entrant faults when it suits it."""
    if state.prompt is None:
        players, rounds = ("a", "b"), tuple(state.rounds)
        rest = {"format": FORMAT, "block": 0, "rules": state.rules, "ranks": state.ranks}
        yield chance, Game(players=players, rounds=rounds, **rest)
        return
    view = state.view(state.seat, Rng())
    held = [bid for bid in view.legal_bids if bid.face == view.dice[0]]
    sly = held[0] if held else LIAR if view.chance(view.bid) < 1 else None
    for action, share in ({sly: 1} if state.seat == seat else House().policy(view)).items():
        after = state.copy()
        after.act(action) if action else after.fault("illegal")
        yield from every_game(after, seat, chance * share)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "variant", [{"ones": "wild"}, {"ones": "until_bid", "calza": "any", "loss": "shed"}]
)
def test_every_term_averages_zero_over_all_the_games_that_can_be_played(seat, variant):
    rules = Rules(dice=1, sides=3, **variant)
    house = PythonBot(House, Start(rules, 1 - seat, 2, 1, 0, {}, Limits()))
    terms, chances = [], []
    for mine, theirs in product(range(1, 4), repeat=2):
        state = GameState(rules, 2)
        state.deal(((mine,), (theirs,)))
        for chance, game in every_game(state, seat, 1 / 9):
            (round,) = luck_in(game, 0, seat, house).rounds
            terms.append([round.result - round.expected, *round.terms])
            chances.append(chance)
    assert sum(chances) == pytest.approx(1)
    assert np.array(chances) @ terms == pytest.approx(0, abs=1e-12)
    assert (np.array(chances) @ np.abs(terms) > 0.01).sum() > 5


def test_the_interval_is_narrower_than_the_plain_one(here, cli):
    config = {"rules": {"dice": 2}, "games": 120, "games_per_match": 2, "isolation": "none"}
    run = tournament("reader", "champion", "odds", format="gauntlet", **config)
    done = cli("ratings", run.folder, "--luck", "--json")
    (row,) = json.loads(done.stdout)["luck"]
    assert list(row) == ["name", "rival", "games", "won", "adjusted", "low", "high"]
    assert (row["name"], row["rival"], row["games"]) == ("reader", "champion", 120)
    plain = 1.96 * (row["won"] * (1 - row["won"]) / 120) ** 0.5
    assert abs(row["adjusted"] - row["won"]) < plain
    assert 0 < row["high"] - row["adjusted"] < 0.7 * plain
    assert "does not apply to 1 pair" in done.stderr


def test_two_games_that_are_both_forfeited_prove_nothing(write):
    write("b.py", bot("return None"))
    run = tournament("b.py", "random", games=2, isolation="none")
    (row,) = luck_scores(read_results([run.folder]))
    assert row.won == row.low == 0 and row.high > 0.9, row


def test_a_match_that_was_played_in_two_pieces_is_replayed_as_one(here):
    config = {"rules": {"dice": 2}, "games_per_match": 6, "isolation": "none"}
    whole = tournament("odds", "master", games=24, **config)
    tournament("odds", "master", games=18, out="grown", **config)
    tournament("odds", "master", games=24, out="grown", resume=True, **config)
    scores = luck_scores(read_results([whole.folder]))
    assert scores and luck_scores(read_results(["grown"])) == scores


@pytest.mark.parametrize(
    ("bots", "config", "file", "reason"),
    [
        (["odds", "reader", "random"], {"seats": 3}, "", "two seats"),
        (["odds", "random"], {"rules": "show"}, "", "which die"),
        (["odds", "random"], {"rules": {"sides": 20}}, "", "different cups"),
        (["odds", {"name": "champion", "bot": "reader"}], {}, "", "offers policy"),
        (["odds", "random"], {}, "lone.jsonl", "run folder"),
    ],
)
def test_where_it_does_not_apply_there_is_a_reason(here, bots, config, file, reason):
    run = tournament(*bots, isolation="none", **config)
    results = read_results([(run.folder / "games.jsonl").rename(file) if file else run.folder])
    assert reason in why_not(results)
    assert luck_scores(results) == []


def test_luck_is_worked_out_on_one_thread(here, monkeypatch):
    run = tournament("odds", "random", rules={"dice": 1}, games=2, isolation="none")
    spy = """if True:
        import os, runpy, sys
        def spy(event, args):
            if event == "import" and args[0] == "numpy":
                print("threads:", os.environ.get("OPENBLAS_NUM_THREADS"))
        sys.addaudithook(spy)
        runpy.run_module("referee", run_name="__main__")
    """
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    command = [sys.executable, "-c", spy, "ratings", run.folder, "--luck"]
    assert b"threads: 1" in subprocess.run(command, capture_output=True, check=True).stdout
