"""Bots that release 1.2 copied: from outside the config's folder, and without their data files."""

import shutil

import pytest

from referee import RefereeError, read_games, run_tournament, update_league
from tests.machine import ROOT

STORED = ROOT / "tests/released/third/beside"


@pytest.fixture
def amend(here):
    """Copy the stored files, and return a function that changes words in their config."""
    shutil.copytree(STORED, here, dirs_exist_ok=True)
    config = here / "class/field.yaml"

    def amend(old="", new=""):
        config.write_text(config.read_text().replace(old, new))
        return config

    return amend


def with_files(amend):
    return amend("- hungry.py", "- {bot: hungry.py, files: [first.txt, second.txt]}")


def test_a_league_keeps_the_names_and_versions_of_bots_that_lie_elsewhere(amend):
    updated = update_league(amend(), out="class/league", workers=1)
    assert not updated.games and not updated.entered
    assert {rating.name for rating in updated.ratings} == {"far", "bot", "hungry", "odds"}
    named = amend("../bots/project/bot", "{bot: ../bots/project/bot, name: bot}")
    assert not update_league(named, out="class/league", workers=1).entered


def test_a_bot_that_is_moved_is_no_new_version(amend, here):
    (here / "bots/far.py").rename(here / "class/far.py")
    assert not update_league(amend("../bots/far", "far"), out="class/league", workers=1).entered


def test_a_version_is_given_the_files_that_it_has_played_with(amend, write, cli):
    with_files(amend)
    updated = update_league(amend("- odds", "- odds\n  - random"), out="class/league", workers=1)
    assert (updated.tables, len(updated.entered)) == (4, 1)
    assert not any(rating.faults for rating in updated.ratings)
    write("class/first.txt", "0.1")
    assert len(update_league(amend(), out="class/league", workers=1).entered) == 1
    cli("replay", "class/league", "--verify")


def test_a_folder_can_be_given_outside_files_but_a_file_added_to_it_is_a_new_version(amend, write):
    with_files(amend)
    config = amend("../bots/project/bot", "{bot: ../bots/project/bot, files: [first.txt]}")
    assert not update_league(config, out="class/league", workers=1).entered
    write("bots/project/bot/weights.txt", "1")
    assert len(update_league(config, out="class/league", workers=1).entered) == 1


def test_a_stopped_run_ends_the_same_once_each_of_its_errors_is_followed(amend, here):
    log = here / "class/run/games.jsonl"
    log.write_bytes(b"")
    for error, old, new in [
        ('"name: bot"', "../bots/project/bot", "{bot: ../bots/project/bot, name: bot}"),
        (r'"files: \[first.txt\]"', "hungry.py", "{bot: hungry.py, files: [first.txt]}"),
        (r'"files: \[second.txt\]"', "first.txt", "first.txt, second.txt"),
    ]:
        with pytest.raises(RefereeError, match=error):
            run_tournament(amend(), out=log.parent, resume=True, workers=1)
        amend(old, new)
    run_tournament(amend(), out=log.parent, resume=True, workers=1)
    assert log.read_bytes() == (STORED / "class/run/games.jsonl").read_bytes()


def test_a_stored_bot_can_be_given_its_files_after_the_original_has_changed(amend, here):
    (here / "class/hungry.py").unlink()
    (stored,) = here.glob("class/run/bots/hungry*.json")
    config = amend("- hungry.py", f"- {{bot: '{stored}', files: [first.txt, second.txt]}}")
    amend("../bots/project/bot", "{bot: ../bots/project/bot, name: bot}")
    run = run_tournament(config, out="again", workers=1)
    assert list(read_games(run)) == list(read_games(STORED / "class/run"))
