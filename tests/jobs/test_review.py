"""`referee replay --review`: what each move cost."""

import json
from statistics import correlation, fmean

import msgspec
import pytest
from click.testing import CliRunner

from benchmarks.review import blunder_places, both_costs
from referee import LIAR, Bid, RefereeError, Rules, play, review
from referee._cli.replay import command
from referee._jobs.move_costs import review_game

SMALL = Rules(dice=2)
PRESETS = ("perudo", "bluff", "show", "chuiniu")
CONTEST = {"ones": "wild", "raises": "quantity_only", "opener": "next", "first": "rotate"}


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
        return fmean(each.cost for game in games for each in review_game(game, 0))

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
@pytest.mark.parametrize("rules", [*({"preset": name} for name in PRESETS), CONTEST])
def test_every_move_of_the_seat_is_reviewed_or_said_to_be_beyond_judging(rules, seats):
    game = play(["random", *["bluffer"] * (seats - 1)], rules=rules | {"dice": 2}, seed=1)
    reviews = review_game(game, 0)
    assert [(each.round, each.move) for each in reviews] == [
        (number, place)
        for number, round in enumerate(game.rounds)
        for place, move in enumerate(round.moves)
        if move.seat == 0
    ]
    for each in reviews:
        if each.cost is None:
            assert each.kind in ("the choice of a die to show", "a calza out of turn")
        else:
            assert 0 <= each.cost <= each.chance <= 1
            assert each.better in each.view.legal_actions if each.cost else not each.better


def test_a_forfeit_costs_the_whole_chance_of_winning():
    with pytest.warns(UserWarning, match="illegal"):
        [each] = review_game(play([lambda view: LIAR, "odds"], rules=SMALL, seed=1), 0)
    assert (each.kind, each.cost) == ("made a fault", each.chance)


def logged(folder, bots, games, rules=SMALL):
    played = [play(bots, rules=rules, seed=seed) for seed in range(games)]
    (log := folder / "games.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(played))
    return log


@pytest.fixture
def replay(tmp_path):
    log = logged(tmp_path, [calls_at_once, "odds"], 4)
    return lambda *words: CliRunner().invoke(command, [str(log), "--review", *words])


def test_a_runs_review_names_a_game_to_look_at_and_says_that_it_estimates(replay):
    output = replay("--entrant", "calls_at_once").stdout
    assert output.startswith("No simple change was sure to gain in the 4 games studied. More")
    assert "estimates" in output
    hint = next(line for line in output.splitlines() if line.startswith("Look at one"))
    assert "it called liar when a raise was better" in replay(*hint.split()[-5:-1]).stdout


def test_the_json_is_the_functions_result_and_has_every_move(tmp_path, cli, capfd):
    log = logged(tmp_path, [calls_at_once, "odds"], 22, Rules(dice=1))
    result = review(log, "odds", all=True)
    assert capfd.readouterr() == ("", "")
    printed = cli("replay", log, "--review", "--entrant", "odds", "--all", "--json").stdout
    assert json.loads(printed) == json.loads(msgspec.json.encode(result))
    assert [(move.game, move.round, move.move) for move in result.moves] == [
        (number, 1, 2) for number in range(1, 23)
    ]
    assert "first 20 games" in str(review(log, seat=1))


def test_advice_leads_and_does_not_depend_on_which_games_are_judged(tmp_path):
    log = logged(tmp_path, ["odds", calls_at_once], 60)
    result = review(log, "calls_at_once", faults=True)
    assert result.advice and result.judged == 0
    assert str(result).startswith("What calls_at_once should change, from a study of 60 games")
    assert result.advice == review(log, "calls_at_once", lost=True).advice


def test_faults_come_before_all_else(tmp_path):
    with pytest.warns(UserWarning, match="illegal"):
        log = logged(tmp_path, [lambda view: LIAR, "odds"], 3)
    assert "made a fault in 3 of 3 games. Mend that first" in str(review(log, seat=0))


def test_a_wrong_log_is_refused_with_its_line(tmp_path):
    log = logged(tmp_path, [calls_at_once, "odds"], 3)
    *sound, last = log.read_text().splitlines()
    log.write_text("\n".join([*sound, last.replace('"count":', '"count":9', 1)]))
    with pytest.raises(RefereeError, match=r"games.jsonl:3: round 1: the count is"):
        review(log, "odds")


def test_a_review_needs_to_know_whose_moves(replay):
    assert "--review needs --entrant or --seat" in replay().stderr
    error = replay("--entrant", "ods").exception
    assert isinstance(error, RefereeError)
    assert 'did you mean "odds"' in str(error)
    with pytest.raises(RefereeError, match="needs an entrant or a seat"):
        review("run")
