"""The organiser's rulings."""

import pytest
import yaml

from referee import RefereeError

ROSTER = "id,name,team\ns1,Ann One,Red\ns2,Bo Two,Red\ns3,Cy Three,\ns4,Di Four,\n"
GRADING = {"column": "Dice", "scale": {"random": 0, "odds": 100}, "games": 10}


@pytest.fixture
def season(season, write):
    write("r.csv", ROSTER)
    season.save(roster="r.csv")
    return season


def versions(season):
    return {row["id"]: row["version"] for row in season.sheet() if row["id"]}


def pasted(notice):
    return yaml.safe_load(notice.partition("overrides: ")[2])


def test_a_pinned_version_plays_whatever_follows_until_the_ruling_goes(season):
    for code in (1, 2):
        season.hand_in(s3=code)
        season.update()
    for code in (2, 3):
        season.hand_in(s3=code)
        season.update(overrides={"Three, Cy": {"version": 1}})
        assert versions(season)["s3"] == "1"
    assert "Version 1 plays and is graded" in season.text("feedback/s3.html")
    assert "Version 1 came back at" in season.text("feedback/s3.html")
    assert not season.update(overrides={}).entered and versions(season)["s3"] == "3"


@pytest.mark.parametrize("between", [True, False])
def test_the_notice_of_a_late_upload_has_the_line_that_undoes_it(season, between):
    season.hand_in(threecy_3_901_bot=1)
    if between:
        season.update()
    season.hand_in(threecy_LATE_3_902_bot=2)
    notice = season.update().notices[0]
    assert "was handed in late" in notice
    assert not any("late" in n for n in season.update(overrides=pasted(notice)).notices)
    version = int(versions(season)["s3"])
    assert season.stored("Cy Three", version) == {"bot.py": season.code(1)}


def test_a_set_grade_is_shown_to_its_owner_and_not_to_their_teammate(season):
    season.hand_in(s1=1, s3=2)
    rulings = {"s2": {"grade": 85.25}, "s3": {"grade": 61}, "s4": {"grade": 0}}
    updated = season.update(grades=GRADING, overrides=rulings)
    expected = {"s1": f"{updated.grades['Red']:g}", "s2": "85.25", "s3": "61", "s4": "0"}
    assert {row["id"]: row["Dice"] for row in season.sheet("grades.csv")} == expected
    for row in (row for row in season.sheet() if row["id"]):
        page = season.text(f"feedback/{row['page']}")
        assert row["grade"] == expected[row["id"]] and f"Your grade: {row['grade']}<" in page
        assert ("The organiser has set" in page) == (row["id"] != "s1")
    assert "85.25" not in season.text("feedback/Red.html")
    season.update(overrides={})
    assert season.files("feedback/*").keys() == {
        "feedback/Red.html",
        "feedback/s3.html",
        "feedback/odds.html",
    }


def test_an_upload_goes_to_its_owner_and_stays_theirs_when_the_file_is_gone(season, here):
    season.hand_in(**{"unclear name": 1})
    line = pasted(season.update().notices[0].replace("THEIR_ID", "s4"))
    season.update(overrides=line)
    assert season.versions().keys() == {"Di Four", "odds"}
    assert "unclear name.py is your upload" in season.text("feedback/Di Four.html")
    (here / "in/unclear name.py").unlink()
    season.update()
    assert versions(season)["s4"] == "1"
    season.hand_in(s4=2)
    assert season.update().entered == {"Di Four": 2}


@pytest.mark.parametrize(("earlier", "left"), [(True, "1"), (False, "")])
def test_someone_is_not_graded_by_a_file_that_is_ruled_to_be_anothers(season, earlier, left):
    for code in (1, 2) if earlier else (2,):
        season.hand_in(s3=code)
        season.update()
    for _ in range(2):
        season.update(overrides={"s4": {"upload": "s3.py"}})
        assert (versions(season)["s3"], versions(season)["s4"]) == (left, "1")
    season.update(overrides={})
    assert versions(season)["s3"] == str(1 + earlier)


@pytest.mark.parametrize(
    ("rulings", "message"),
    [
        ({"s9": {"version": 1}}, '"s9" is no entrant and nobody in the roster'),
        ({"Cy Tree": {"grade": 1}}, 'did you mean "Cy Three"'),
        ({"s3": {"version": 3}}, "has no version 3; the last is 1"),
        ({"s3": {"version": 2}}, "has no version 2"),
        ({"s4": {"version": 1}}, "no upload of theirs has been accepted"),
        ({"s4": {"upload": "s33.py"}}, 'no upload is called "s33.py"; did you mean "s3.py"'),
        ({"s4": {"upload": "s3.py"}, "s1": {"upload": "s3.py"}}, "given to two people"),
        ({"s3": {"grade": "A"}}, "a grade must be a number"),
        ({"s3": 85}, "a ruling needs"),
    ],
)
def test_a_ruling_that_matches_nothing_is_an_error_and_changes_nothing(season, rulings, message):
    season.hand_in(s3=1)
    season.update()
    before = season.files()
    with pytest.raises(RefereeError, match=message):
        season.update(overrides=rulings, grades=GRADING)
    assert season.files() == before
