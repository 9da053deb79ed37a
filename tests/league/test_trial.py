import pytest

TYPO = "def act(view):\n    return view.legal_actoins[0]\n"
BROKEN = {
    "a typo": TYPO,
    "no move": "from referee import LIAR\ndef act(view):\n    return LIAR if not view.bid else 7\n",
    "a hook": "def act(view):\n    return view.legal_actions[0]\n"
    "def on_round_end(round):\n    1 / 0\n",
}


@pytest.mark.parametrize("code", BROKEN.values(), ids=BROKEN)
def test_an_upload_that_faults_in_every_trial_game_leaves_the_working_version(season, code):
    season.hand_in(a=1)
    season.update()
    season.hand_in(a=code)
    outcome = season.update()
    assert not outcome.games and season.versions() == {"a": 1, "odds": 1}
    assert "faults in every trial game" in outcome.notices[0]
    assert "faults in every trial game" in season.text("feedback/a.html")
    before = season.files()
    season.update()
    assert season.files() == before


def test_an_upload_that_faults_only_in_some_games_is_taken(season):
    season.hand_in(a=1)
    season.update()
    season.hand_in(a="def act(view):\n    return view.legal_actions[0 // view.seat]\n")
    assert season.update().entered == {"a": 2}


def test_a_version_that_never_worked_is_replaced_by_any_that_starts(season):
    season.hand_in(a=TYPO)
    assert season.update().entered["a"] == 1
    season.hand_in(a=TYPO.replace("actoins", "action"))
    assert season.update().entered == {"a": 2}
