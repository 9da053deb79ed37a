import random
import shutil
from pathlib import Path

import pytest

from referee import RefereeError, read_games
from referee._league.grading import ScaleStep, grade_of
from referee._league.similarity.baselines import python_starter
from referee._league.yardstick import Shares

GRADES = {"column": "Dice", "games": 80, "scale": {"random": 20, "odds": 100}}
STARTER = python_starter().decode()
MIDDLING = STARTER.replace(
    "        if view.bid and",
    "        if view.rng.random() < 0.4:\n"
    "            return view.rng.choice(view.legal_actions)\n"
    "        if view.bid and",
)


def even(share):
    return Shares([[20] * 5] * 2, [[20 * share] * 5] * 2, 0)


def test_a_grade_is_linear_in_the_share_won_and_flat_beyond_the_scale():
    steps = [
        ScaleStep("random", 30, even(0.1)),
        ScaleStep("odds", 60, even(0.5)),
        ScaleStep("a", 100, even(0.7)),
    ]
    scores = [grade_of(even(share), steps).score for share in (0, 0.1, 0.3, 0.5, 0.613, 1)]
    assert scores == [30, 30, 45, 60, 82.6, 100]
    assert grade_of(even(0.3), steps).how == (
        "Your bot won 30.0% of 200 grading games. On the same deals, the scale's bots got: random "
        "10.0%, worth 30; odds 50.0%, worth 60; a 70.0%, worth 100. The grade's 95% interval is 45 "
        "to 45."
    )


def test_the_interval_holds_the_true_grade_nineteen_times_in_twenty():
    rng, held = random.Random(1), 0

    def played(*chances):
        won = [[sum(rng.random() < c for _ in range(20)) for _ in range(6)] for c in chances]
        return Shares([[20] * 6] * 2, won, 0)

    for _ in range(400):
        steps = [ScaleStep("low", 0, played(0.5, 0.1)), ScaleStep("high", 100, played(0.9, 0.5))]
        grade = grade_of(played(0.6, 0.2), steps)
        held += grade.low <= 25 <= grade.high
    assert 0.92 <= held / 400 <= 0.98


def test_with_one_block_a_rival_the_interval_is_the_whole_scale():
    steps = [ScaleStep(str(n), n, Shares([[20]], [[n]], 0)) for n in (2, 18)]
    grade = grade_of(Shares([[20]], [[10]], 0), steps)
    assert (grade.low, grade.score, grade.high) == (2, 10, 18)


def test_the_same_moves_earn_the_same_grade_in_any_week_format_and_class(season, here, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: here / "home")
    del season.config["seed"]
    season.write("home/grading.key", "ab" * 16)
    season.hand_in(a=MIDDLING)
    first = season.update(grades=GRADES).grades["a"]
    assert 20 < first < 100
    season.hand_in(a=MIDDLING + "# a comment\n", b=2, random=MIDDLING)
    second = season.update()
    assert second.entered["a"] == 2 and second.grades["a"] == second.grades["random"] == first
    season.folder = Path("another")
    shutil.rmtree("in")
    season.hand_in(z=MIDDLING)
    assert season.update(format="gauntlet", games=2, scoring=[3, 1]).grades == {"z": first}
    shutil.rmtree("home")
    season.hand_in(y=MIDDLING)
    assert season.update().grades == {"y": first, "z": first}


def test_another_user_or_another_seed_gets_other_deals(season, here, monkeypatch):
    def deals(user, folder, **keys):
        monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: here / user)
        season.folder = Path(folder)
        season.update(grades=GRADES | {"games": 16}, **keys)
        return {game.deal for game in read_games(season.folder / row(season, "a")["graded_in"])}

    del season.config["seed"]
    season.hand_in(a=MIDDLING)
    one, two = deals("one", "first"), deals("two", "second")
    seeded = deals("two", "second", seed=5)
    assert not one & two and not seeded & two and seeded == deals("one", "first", seed=5)


def row(season, name):
    return next(row for row in season.sheet() if row["name"] == name)


def test_grading_games_are_kept_for_appeals_and_are_on_no_page_and_in_no_rating(season, cli):
    season.hand_in(a=MIDDLING)
    updated = season.update(grades=GRADES)
    own = row(season, "a")
    assert float(own["grade_low"]) < float(own["grade"]) < float(own["grade_high"])
    assert f"interval is {own['grade_low']} to {own['grade_high']}" in season.text(
        "feedback/a.html"
    )
    assert updated.games == int(own["games"]) == 4 and updated.grading_games == 3 * 80
    assert "80 games verified" in cli("replay", season.folder / own["graded_in"], "--verify").stdout
    deals = {game.deal for game in read_games(season.folder / own["graded_in"])}
    assert not deals & {game.deal for game in read_games("league/runs/0001")}
    pages = season.files("site/**/*") | season.files("feedback/*")
    season.folder = Path("ungraded")
    season.update(grades=None)
    assert all(pages[name] == page for name, page in season.files("site/**/*").items())


def test_new_worths_replay_nothing_and_a_new_scale_regrades_everyone(season):
    season.hand_in(a=MIDDLING)
    before = season.update(grades=GRADES).grades["a"]
    files = season.files()
    assert not season.update().grading_games and season.files() == files
    halved = season.update(grades=GRADES | {"scale": {"random": 10, "odds": 50}})
    assert not halved.grading_games and halved.grades["a"] == pytest.approx(before / 2, abs=0.1)
    assert season.update(grades=GRADES | {"games": 20}).grading_games == 3 * 20


@pytest.mark.parametrize("seats", [2, 3])
def test_the_untouched_starter_gets_the_starters_worth_whatever_a_student_calls_a_file(
    season, seats
):
    season.hand_in(a=STARTER, starter="def act(view):\n    return 1 / 0\n")
    grades = GRADES | {"games": 24, "scale": {"random": 0, "starter": 50}}
    assert season.update(grades=grades, seats=seats).grades == {"a": 50, "starter": 0}
    assert row(season, "a")["grade_high"] == "50"
    assert "faults in those games" in season.text("feedback/starter.html")


def test_a_gauntlet_in_which_everyone_loses_every_game_is_graded(season):
    season.hand_in(a="def act(view):\n    return view.legal_actions[-1]\n")
    bots = [{"folder": "in"}, "odds", "random"]
    assert season.update(format="gauntlet", bots=bots, grades=GRADES).grades.keys() == {"a"}


def test_nobody_plays_for_a_grade_on_a_scale_that_is_out_of_order(season):
    season.hand_in(a=MIDDLING)
    updated = season.update(grades=GRADES | {"scale": {"odds": 20, "random": 100}})
    assert not updated.grades and updated.grading_games == 2 * 80
    assert "Nobody is graded: the scale puts random above odds" in updated.notices[-1]


def test_a_version_that_stops_starting_holds_up_no_other_grade(season, write):
    data = write("data.txt", "")
    season.hand_in(a=f"open({str(data)!r}).close()\n" + MIDDLING, b=MIDDLING)
    season.update()
    data.unlink()
    updated = season.update(grades=GRADES)
    assert updated.grades.keys() == {"b"} and "no longer starts" in updated.notices[0]
    write("data.txt", "")
    assert season.update().grades == dict.fromkeys("ab", updated.grades["b"])


def test_grading_that_is_stopped_carries_on_to_the_same_games(season):
    def stop(done, expected):
        if done == 20:
            raise KeyboardInterrupt

    scale = {"random": 0, "starter": 50}
    season.hand_in(a=MIDDLING)
    season.update(grades=GRADES | {"scale": scale})
    whole = season.files("grading/*/**/games.jsonl")
    shutil.rmtree("league")
    with pytest.raises(KeyboardInterrupt):
        season.update(stop)
    season.update()
    assert season.files("grading/*/**/games.jsonl") == whole


@pytest.mark.parametrize(
    ("grading", "message"),
    [
        ({"scale": {"odds": 80}}, "two entrants or more"),
        ({"scale": {"odds": 80, "random": "half"}}, "a score must be a number"),
        ({"scale": {"odds": 80, "startr": 9}}, '"startr" is no entrant.*did you mean "starter"'),
        ({"scale": {"odds": 80, "llm": 100}}, "is a language model"),
        ({"column": "ID", "scale": {"odds": 80, "a": 1}}, "cannot head the scores"),
        (GRADES | {"games": 0}, "from 1 to"),
    ],
)
def test_a_mistake_in_the_grades_is_named(season, grading, message):
    with pytest.raises(RefereeError, match=message):
        season.update(grades=grading)
