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


@pytest.mark.parametrize("code", ["def act(view)\n", TYPO], ids=["cannot start", "cannot play"])
def test_a_refusal_is_known_before_any_other_new_bot_makes_a_move(season, here, code):
    grades = {"games": 8, "scale": {"random": 0, "odds": 100}}
    season.hand_in(a=1)
    season.update(grades=grades)
    # It enters, and notes at its first move what the league has written by then.
    watcher = f"""
        import shutil, os

        def act(view):
            if not os.path.exists({str(here / "seen")!r}):
                shutil.copytree({str(here / "league")!r}, {str(here / "seen")!r})
            return view.legal_actions[0]
    """
    season.hand_in(a=code, watcher=watcher)
    season.update()
    season.folder = here / "seen"
    assert season.text("notices.txt").startswith("a: the latest upload was refused")
    assert "was refused" in season.text("feedback/a.html")
    assert "Your grade" in season.text("feedback/a.html")


def test_the_command_names_a_refusal_at_once_and_only_once(season, cli):
    season.hand_in(a=1)
    season.update()
    season.hand_in(a=2, b="def act(view)\n")
    command = "league", season.save(), "--out", "league", "--json", "--workers", "1"
    assert cli(*command).stderr.startswith("b: the latest upload was refused: SyntaxError")
    assert not cli(*command).stderr
