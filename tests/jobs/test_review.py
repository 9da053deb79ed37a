"""`referee replay --review`: what each move cost."""

from statistics import correlation, fmean

import msgspec
import pytest
from click.testing import CliRunner

from benchmarks.review import blunder_places, both_costs
from referee import LIAR, Bid, RefereeError, Rules, play
from referee._cli.replay import command
from referee._jobs.review import costliest_habits, review_game

SMALL = Rules(dice=2)


def calls_at_once(view):
    return LIAR if view.bid else view.legal_bids[0]


def test_costs_agree_with_the_exact_ones_with_one_die_each():
    costs = both_costs(Rules(dice=1, ones="joker"), games=60)
    assert fmean(abs(estimate - exact) for estimate, exact in costs) < 0.025
    assert correlation(*zip(*costs, strict=True)) > 0.85


def test_a_blunder_planted_in_champion_comes_top():
    places = blunder_places(Rules(dice=3), games=12)
    assert len(places) >= 3
    assert places.count(1) >= 0.75 * len(places)


def test_a_stronger_bot_has_a_lower_mean_cost():
    def mean_cost(bot):
        games = (play([bot, "reader"], rules=SMALL, seed=seed) for seed in range(8))
        return fmean(review.cost for game in games for review in review_game(game, 0))

    assert mean_cost("champion") < mean_cost("bluffer") < mean_cost("random")


def test_a_rounds_review_does_not_depend_on_the_rivals_hidden_dice():
    def opens(view):
        return LIAR if view.bid else Bid(1, 3)

    def raises(view):
        return Bid(2, 4)

    rules, seen = Rules(dice=1, ones="plain"), {}
    for seed in range(25):
        game = play([opens, raises], rules=rules, seed=seed)
        mine, theirs = game.rounds[0].dice
        seen.setdefault(mine, {})[theirs] = tuple((r.cost, r.better) for r in review_game(game, 0))
    assert any(len(by_rival) > 2 for by_rival in seen.values())
    assert all(len(set(by_rival.values())) == 1 for by_rival in seen.values())


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize("rules", ["perudo", "bluff", "show", "chuiniu"])
def test_every_move_of_the_seat_is_reviewed_or_said_to_be_beyond_judging(rules, seats):
    game = play(["random", *["bluffer"] * (seats - 1)], rules={"preset": rules, "dice": 2}, seed=1)
    reviews = review_game(game, 0)
    assert [(review.round, review.move) for review in reviews] == [
        (number, place)
        for number, round in enumerate(game.rounds)
        for place, move in enumerate(round.moves)
        if move.seat == 0
    ]
    for review in reviews:
        if review.cost is None:
            assert review.kind in ("the choice of a die to show", "a calza out of turn")
        else:
            assert 0 <= review.cost <= review.chance <= 1
            assert review.better in review.view.legal_actions if review.cost else not review.better


def test_a_forfeit_costs_the_whole_chance_of_winning():
    with pytest.warns(UserWarning, match="illegal"):
        [review] = review_game(play([lambda view: LIAR, "odds"], rules=SMALL, seed=1), 0)
    assert (review.kind, review.cost) == ("made a fault", review.chance)


def test_a_bot_that_always_calls_is_told_so_first():
    games = [play([calls_at_once, "odds"], rules=SMALL, seed=seed) for seed in range(10)]
    habits = costliest_habits((n, r) for n, game in enumerate(games) for r in review_game(game, 0))
    assert habits[0].kind == "called liar when a raise was better"
    assert habits[0].worst.cost == max(r.cost for r in review_game(games[habits[0].game], 0))


@pytest.fixture
def replay(tmp_path):
    games = (play([calls_at_once, "odds"], rules=SMALL, seed=seed) for seed in range(4))
    (log := tmp_path / "games.jsonl").write_bytes(msgspec.json.Encoder().encode_lines([*games]))
    return lambda *words: CliRunner().invoke(command, [str(log), "--review", *words])


def test_a_runs_review_names_a_game_to_look_at_and_says_that_it_estimates(replay):
    output = replay("--entrant", "calls_at_once").stdout
    assert "Called liar when a raise was better" in output
    assert "estimates" in output
    hint = next(line for line in output.splitlines() if line.startswith("Look at one"))
    assert "it called liar when a raise was better" in replay(*hint.split()[-5:-1]).stdout


def test_a_review_needs_to_know_whose_moves(replay):
    assert "--review needs --entrant or --seat" in replay().stderr
    error = replay("--entrant", "ods").exception
    assert isinstance(error, RefereeError)
    assert 'did you mean "odds"' in str(error)
