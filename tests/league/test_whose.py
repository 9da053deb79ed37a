"""Whose upload counts for whom, as exports and rosters change over a season."""

import shutil
import subprocess

import pytest

from tests.machine import need


@pytest.fixture
def repository(season, write, here):
    need("git")

    def repository(name, n):
        write(f"{name}/bot.py", season.code(n))
        who = ["-c", "user.name=student", "-c", "user.email=student@example.invalid"]
        for words in (["init"], ["add", "."], [*who, "commit", "-m", "One", "--no-gpg-sign"]):
            subprocess.run(["git", *words], cwd=name, check=True, capture_output=True)
        return (here / name).as_uri()

    return repository


def graded(season):
    return {row["id"]: (row["name"], row["version"]) for row in season.sheet() if row["id"]}


def moodle_export(season, **bots):
    shutil.rmtree("in")
    for number, n in bots.items():
        season.write(f"in/Student One_{number[1:]}_assignsubmission_file/bot.py", season.code(n))


def namesakes(write, first, second):
    rows = f"13,Student One,Participant {first}\n15,Student One,Participant {second}"
    write("r.csv", f"id,name,identifier\n{rows}")


def test_moodle_namesakes_stay_apart_when_they_hand_in_by_turns(season, write):
    namesakes(write, 501, 502)
    for export in ({"n501": 1}, {"n502": 2}, {"n501": 1, "n502": 3}, {"n502": 4}):
        moodle_export(season, **export)
        season.update(roster="r.csv")
    assert graded(season) == {"13": ("Student One", "1"), "15": ("Student One-2", "3")}
    moodle_export(season, n601=5)
    outcome = season.update()
    assert not outcome.entered and "it is not clear whose it is" in outcome.notices[0]


def test_a_namesakes_arrival_does_not_split_an_entrant_without_a_roster(season):
    for export in ({"n401": 1}, {"n501": 2}, {"n501": 3, "n502": 4}):
        moodle_export(season, **export)
        season.update()
    assert season.versions() == {"Student One": 3, "Student One-2": 1, "odds": 1}


def test_an_old_upload_does_not_come_back_when_the_newer_one_disappears(season, write):
    season.hand_in(a=1, b=2)
    season.update()
    write("late/b.py", season.code(3))
    newer = write("late/a.py", season.code(4))
    season.update(bots=[{"folder": "in"}, {"folder": "late"}, "odds"])
    newer.unlink()
    outcome = season.update(bots=[{"folder": "./in/"}, {"folder": "late"}, "odds"])
    assert not outcome.entered and outcome.notices[1].endswith("last versions play on: a")
    assert outcome.notices[0].startswith("a.py is not entered: version 2 replaced it")
    write("late/a.py", season.code(1))
    assert season.update().entered == {"a": 3}


def test_a_roster_repository_takes_the_place_of_an_upload(season, write, repository):
    write("in/onestudent_13_102_bot.py", season.code(1))
    write("r.csv", "id,name,git\n13,Student One,")
    season.update(roster="r.csv")
    write("r.csv", f"id,name,git\n13,Student One,{repository('repo', 2)}")
    assert "the roster gives its author a git repository" in season.update().notices[0]
    assert graded(season) == {"13": ("Student One", "2")}


def test_correcting_swapped_ids_moves_only_the_ids(season, write, repository):
    one, two = f"Student One,{repository('a', 1)}", f"Student Two,{repository('b', 2)}"
    write("r.csv", f"id,name,git\n2,{one}\n1,{two}")
    season.update(roster="r.csv", bots=["odds"])
    write("r.csv", f"id,name,git\n1,{one}\n2,{two}")
    assert season.update().games == 0
    assert graded(season) == {"1": ("Student One", "1"), "2": ("Student Two", "1")}


def test_in_a_gauntlet_folders_and_repositories_all_meet_only_the_field(season, write, repository):
    season.hand_in(a=1, b=2)
    write("r.csv", f"id,name,git\n1,a,\n2,b,\n3,c,{repository('repo', 3)}")
    season.update(format="gauntlet", roster="r.csv")
    games = {row["name"]: row["games"] for row in season.sheet()}
    assert games == {"a": "4", "b": "4", "c": "4", "odds": "12"}


def test_games_between_challengers_stop_counting_when_a_bot_changes_sides(season):
    season.hand_in(a=1)
    challenger = {"bot": "random", "challenger": True}
    season.update(format="gauntlet", bots=[challenger, {"folder": "in"}, "odds"])
    season.update(bots=[challenger, {"folder": "in", "challenger": True}, "odds"])
    games = {row["name"]: row["games"] for row in season.sheet()}
    assert games == {"a": "4", "random": "4", "odds": "8"}


def test_a_late_mark_goes_when_canvas_takes_it_off(season, write):
    upload, marks = write("in/onestudent_LATE_12_101_bot.py", season.code(1)), []
    for _ in range(2):
        season.update()
        marks += [row["late"] for row in season.sheet() if row["name"] != "odds"]
        upload = upload.rename("in/onestudent_12_101_bot.py")
    assert marks == ["late", ""]


def test_a_namesake_who_leaves_the_roster_inherits_no_repository(season, write, repository):
    one, two = f"1,Student One,{repository('a', 1)}", f"2,Student One,{repository('b', 2)}"
    for rows in (one, f"{one}\n{two}", two):
        write("r.csv", f"id,name,git\n{rows}")
        season.update(roster="r.csv", bots=["odds"])
    assert season.versions() == {"Student One": 1, "Student One-2": 1, "odds": 1}


def test_moodle_namesakes_keep_their_ids_from_one_assignment_to_the_next(season, write):
    for week, export in enumerate(({"n501": 1, "n502": 2}, {"n601": 3}, {"n701": 4, "n702": 5})):
        namesakes(write, 501 + 100 * week, 502 + 100 * week)
        moodle_export(season, **export)
        season.update(roster="r.csv")
        names = {id: name for id, (name, _) in graded(season).items()}
        assert names == {"13": "Student One", "15": "Student One-2"}
    assert season.versions() == {"Student One": 3, "Student One-2": 2, "odds": 1}


def test_correcting_namesakes_swapped_identifiers_moves_only_the_ids(season, write):
    moodle_export(season, n501=1, n502=2)
    for numbers in ((502, 501), (501, 502)):
        namesakes(write, *numbers)
        outcome = season.update(roster="r.csv")
    assert not outcome.games and not outcome.notices
    assert graded(season) == {"13": ("Student One", "1"), "15": ("Student One-2", "1")}


def test_moodle_namesakes_without_a_roster_are_pointed_out(season):
    moodle_export(season, n501=1, n502=2)
    assert season.update().notices[0].startswith("Student One and Student One-2 have one name")


def test_an_upload_counts_again_when_its_authors_repository_is_cleared(season, write, repository):
    write("in/onestudent_13_102_bot.py", season.code(1))
    for git in ("", repository("repo", 2), ""):
        write("r.csv", f"id,name,git\n13,Student One,{git}")
        outcome = season.update(roster="r.csv")
    assert graded(season) == {"13": ("Student One", "3")}
    [notice] = outcome.notices
    assert notice.startswith("Back at an earlier version's code")


@pytest.mark.parametrize("name", ["Student One", "Participant"])
def test_only_moodles_number_says_whose_while_every_weeks_export_is_kept(season, write, name):
    folders = []
    for week in (5, 6):
        namesakes(write, f"{week}01", f"{week}02")
        for n in (1, 2):
            code = season.code(2 * week + n)
            write(f"w{week}/{name}_{week}0{n}_assignsubmission_file/bot.py", code)
        folders.append({"folder": f"w{week}"})
        season.update(roster="r.csv", bots=[*folders, "odds"])
    outcome = season.update()
    assert not outcome.games and not outcome.notices
    assert graded(season) == {"13": ("Student One", "2"), "15": ("Student One-2", "2")}
