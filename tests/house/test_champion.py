import json
from random import Random
from zipfile import ZipFile

import numpy as np
import pytest

from referee import LIAR, Rules, play
from referee._game.ladder import ladder
from referee.testing import make_view
from referee_bots.champion import Champion
from referee_bots.champion.book import SHELF
from referee_bots.champion.habits import TYPICAL
from referee_bots.champion.judgement import shipped
from referee_bots.champion.naive_rival import NaiveRival
from referee_bots.odds import Odds
from scripts.champion import books, network
from tests.game.strategies import ONES
from tests.machine import need


@pytest.mark.parametrize("ones", ONES)
def test_a_best_response_wins_next_to_nothing_with_one_die_each(cli, ones):
    done = cli("exploit", "champion", "--rules", f"{{ones: {ones}}}", "--dice", "1,1", "--json")
    assert json.loads(done.stdout)["exploitability"] <= 0.01


@pytest.mark.parametrize("counts", [(5, 5), (5, 2, 4)])
def test_act_samples_the_policy(counts):
    views = [make_view([2, 3, 3, 5, 6], counts=counts, seed=seed) for seed in range(300)]
    policy = Champion().policy(views[0])
    actions = [Champion().act(view) for view in views]
    assert sum(policy.values()) == pytest.approx(1)
    assert set(actions) <= set(policy) <= set(views[0].legal_actions)
    for action, chance in policy.items():
        assert actions.count(action) / len(views) == pytest.approx(chance, abs=0.1)


def test_the_book_answers_a_jump_that_it_was_not_solved_for():
    view = make_view([2, 3, 3, 5, 6], earlier=[(1, 2), (1, 3)], bid=(8, 4))
    assert Champion().policy(view) == {LIAR: 1}


def policy_after_games_with(rival):
    champion = Champion()
    for seed in range(3):
        play([champion, rival], seed=seed)
    return [champion.policy(make_view([2, 3, 3, 5, face])) for face in range(1, 7)]


def test_it_leaves_the_book_for_a_naive_rival_and_not_for_a_sound_one():
    book = [Champion().policy(make_view([2, 3, 3, 5, face])) for face in range(1, 7)]
    assert policy_after_games_with(Odds()) != book
    assert policy_after_games_with(lambda view: Champion().act(view)) == book


@pytest.mark.parametrize("ones", ONES)
def test_its_own_ladder_is_the_engines(ones):
    assert NaiveRival(TYPICAL, ones, 3, 4).ladder == list(ladder(Rules(ones=ones), 7, False).bids)


def test_its_data_fits_in_five_megabytes():
    assert sum(file.stat().st_size for file in SHELF.iterdir()) <= 5_000_000


@pytest.mark.parametrize(("volume", "counts"), [("palifico", (1, 2)), ("wild", (2, 1))])
def test_the_script_rebuilds_a_page_of_the_book_exactly(volume, counts):
    need("cc")
    page, _ = books.build_page(volume, counts, hero=0)
    with ZipFile(SHELF / f"{volume}.zip") as pages:
        assert page == pages.read(books.page_name(counts, hero=0))


def test_fitting_to_self_play_lowers_a_new_networks_error():
    rows = network.gather(shipped(), True, Random(0), rows=300)
    layers = [np.zeros((rows.shape[1] - 2, 3), np.float32)]
    network.fit(layers, rows, 300, np.random.default_rng(0))
    truth = rows[:, -2]
    guess = rows[:, :-3] @ layers[0][:-1, 1] + layers[0][-1, 1]
    assert np.mean((guess - truth) ** 2) < np.var(truth)
