import hashlib
import subprocess

import pytest
import yaml

from referee import RefereeError
from referee._bots.registry import installed
from referee._league.config import read_league_config
from referee._league.gathering import gather
from tests.league.conftest import zipped
from tests.machine import need

MAIN = "from helper import act as inner\ndef act(view): return inner(view)\n"


def test_a_canvas_export_gives_each_person_their_latest_files_under_their_old_names(season, write):
    write("roster.csv", 'Student,ID\n  Points Possible,\n"One, Student",11\n"Two, Student",12\n')
    export = {
        "onestudent_11_900_bot.py": "broken(",
        "onestudent_LATE_11_1000_bot-1.py": MAIN,
        "onestudent_LATE_11_1001_helper-3.py": season.code(1),
        "onestudent_LATE_11_1002_table-2.json": "{}",
        "onestudent_LATE_11_1003_odds-1.json": "{}",
        "twostudent_12_950_first.py": "broken(",
        "twostudent_12_951_my_bot-1.zip": zipped({"my_bot/bot.py": season.code(2)}),
        "threestudent_13_960_player.py": MAIN,
        "threestudent_13_961_helper.py": season.code(3),
        "fourstudent_14_text.html": "<p>It is on my laptop.</p>",
    }
    zipped(export, "submissions.zip")
    season.update(bots=[{"folder": "submissions.zip"}, "odds"], roster="roster.csv")
    files = season.stored("One, Student")
    assert files.keys() == {
        "bot.py",
        "helper.py",
        "table-2.json",
        "table.json",
        "odds-1.json",
        "odds.json",
    }
    rows = {row["name"]: (row["id"], row["late"], row["status"]) for row in season.sheet()}
    assert rows["One, Student"] == ("11", "late", "played")
    assert rows["Two, Student"] == ("12", "", "played")
    assert rows["threestudent"] == ("", "", "played")
    assert "it was typed in" in season.text("feedback/fourstudent.html")
    assert "threestudent is not in the roster" in season.text("notices.txt")
    assert not season.update().entered


def test_of_a_folder_of_canvas_exports_the_latest_upload_counts(season):
    zipped({"one_11_1000_bot-1.py": season.code(2)}, "in/a.zip")
    zipped({"one_11_900_bot.py": season.code(1), "two_12_901_x.py": season.code(3)}, "in/b.zip")
    season.update()
    assert season.stored("one") == {"bot.py": season.code(2)}
    assert season.versions().keys() == {"one", "two", "odds"}


def test_moodle_knows_a_person_across_assignments_with_or_without_folders(season):
    zipped({"Student Één_701_assignsubmission_file_/mine.py": season.code(1)}, "week1.zip")
    season.update(bots=[{"folder": "week1.zip"}, "odds"])
    second = {
        "Student Één_902_assignsubmission_file_bot.py": MAIN,
        "Student Één_902_assignsubmission_file_helper.py": season.code(2),
        "Student Two_903_assignsubmission_file/bot.zip": zipped({"bot.py": season.code(3)}),
        "Student Two_903_assignsubmission_onlinetext/onlinetext.html": "<p>Here.</p>",
    }
    zipped(second, "week2.zip")
    season.update(bots=[{"folder": "week1.zip"}, {"folder": "week2.zip"}, "odds"])
    assert season.versions() == {"Student Één": 2, "Student Two": 1, "odds": 1}


def test_gradescope_names_come_from_its_metadata_and_a_team_gets_a_row_each(season, write):
    write("roster.csv", "Name,SID\nStudent One,7\nStudent Two,8\nStudent Three,9\n")
    metadata = """\
---
submission_51:
  :submitters:
  - :name: Student One
    :sid: '007'
    :email: one@example.com
  :created_at: 2026-02-03 10:00:00.000000000 Z
  :results:
    output: !binary |-
      b2s=
submission_52:
  :submitters:
  - :name: Student Two
    :sid:
    :email: two@example.com
  - :name: Student Three
    :sid: '9'
"""
    files = {f"submission_{n}/bot.py": season.code(n - 50) for n in (51, 52, 53)}
    files["submission_metadata.yml"] = metadata
    zipped({f"assignment_4_export/{name}": text for name, text in files.items()}, "export.zip")
    season.update(bots=[{"folder": "export.zip"}, "odds"], roster="roster.csv")
    team = "Student Two & Student Three"
    assert {r["id"]: r["name"] for r in season.sheet()} == {
        "7": "Student One",
        "8": team,
        "9": team,
        "": "odds",
    }
    assert "submission_53 is not entered" in season.text("notices.txt")


def test_what_is_ambiguous_is_listed_and_not_entered(season, write):
    write("roster.csv", "id,name\n1,Same Name\n2,Same Name\n3,a\n4,b\n5,c\n")
    season.hand_in(samename=1, a=2, b=3, **{"a (1)": 4, "4": 5})
    notices = "\n".join(season.update(roster="roster.csv").notices)
    assert season.versions().keys() == {"a", "odds"}
    assert "It may be by Same Name (1) or Same Name (2)" in notices
    assert 'overrides: 1: {upload: "samename.py"} or 2: {upload: "samename.py"}' in notices
    assert "a (1).py is not entered: it may be a second upload by a" in notices
    assert "nothing says which is the latest of 4.py and b.py" in notices
    assert season.sheet()[-1] | {"id": "5", "status": "nothing handed in"} == season.sheet()[-1]


def test_a_submission_cannot_take_a_house_bots_name_or_pass_for_an_export(season, write):
    season.hand_in(odds=1)
    write("in/sly/rival_11_99999_bot.py", season.code(2))
    [notice] = season.update().notices
    assert season.versions().keys() == {"odds", "odds-2"}
    assert notice.endswith('sly: {upload: "sly"}')
    season.update(overrides={"sly": {"upload": "sly"}})
    assert season.versions().keys() == {"odds", "odds-2", "sly"}


@pytest.fixture
def commit(write, here):
    need("git")

    def git(*words):
        who = ["-c", "user.name=student01", "-c", "user.email=student01@example.com"]
        return subprocess.check_output(["git", *who, *words], cwd=here / "repo", text=True).strip()

    def commit(code):
        write("repo/bot.py", code)
        git("init", "-q")
        git("add", ".")
        git("commit", "-qm", "Change the bot", "--allow-empty", "--no-gpg-sign")
        return git("rev-parse", "HEAD")

    return commit


def test_a_repository_is_fetched_at_each_update_and_its_commit_recorded(season, commit, here):
    commit(season.code(1))
    season.update(bots=[{"name": "a", "bot": (here / "repo").as_uri()}, "odds"])
    head = commit(season.code(2))
    season.update()
    commit(season.code(2))
    assert not season.update().entered
    (here / "repo").rename("gone")
    assert "a: version 2 plays on" in season.update().notices[0]
    assert [row["commit"] for row in season.sheet() if row["name"] == "a"] == [head]


def test_a_repositorys_links_are_left_out(season, commit, write, here):
    write("repo/data.txt", "")
    (here / "repo/stolen.txt").symlink_to(write("secret.txt", "hidden"))
    commit(season.code(1))
    season.update(bots=[{"name": "a", "bot": (here / "repo").as_uri()}, "odds"])
    assert season.stored("a").keys() == {"bot.py", "data.txt"}


def test_the_roster_can_list_the_repositories(season, commit, write, here):
    commit(season.code(1))
    write(
        "roster.csv", f"id,name,git\n1,student01,{(here / 'repo').as_uri()}\n2,student02,--help\n"
    )
    outcome = season.update(bots=["odds"], roster="roster.csv")
    assert season.versions().keys() == {"student01", "odds"}
    assert "it is no git URL" in outcome.notices[0]


@pytest.mark.linux
def test_a_file_name_that_is_not_utf8_stops_no_one(season, write):
    write("in/a/bot.py", season.code(1))
    write("in/a/caf\udce9.py", "x = 1\n")
    write("in/caf\udce9_11_900_bot.py", season.code(2))
    season.update()
    assert season.versions().keys() == {"a", "caf?", "odds"}


def test_a_bot_that_starts_only_once_stops_no_one(season, here):
    once = f"import os\nos.mkdir({str(here / 'started')!r})\n"
    season.hand_in(a=once + season.code(1), b=2)
    assert season.update(isolation="process").tables == 1
    assert "no longer starts" in season.text("feedback/a.html")


def test_a_later_bot_beside_an_earlier_bot_py_is_pointed_out_to_both_sides(season):
    season.hand_in(student_11_99_bot=1, student_11_100_mybot=2, other=3)
    outcome = season.update()
    assert outcome.notices[0].startswith("student: mybot.py is not what plays")
    assert "You also uploaded mybot.py" in season.text("feedback/student.html")


def test_files_that_look_like_canvas_ones_are_plain_only_if_the_config_says_so(season):
    names = ["team_1_2_bot", "crew_1_3_bot", "student01_2026_12_24"]
    season.hand_in(**{name: n for n, name in enumerate(names)})
    held, merged = season.update().notices
    assert season.versions().keys() == {"team", "odds"}
    assert '"source: plain"' in held and '"source: plain"' in merged
    season.update(bots=[{"folder": "in", "source": "plain"}, "odds"], withdrawn=["team"])
    assert season.versions().keys() == {*names, "odds"}


@pytest.mark.parametrize(
    "name",
    [
        "team_{}_101_5001_bot",
        "Lab_1_{}_attempt_2026-01-02-03-04-01_bot",
        "Lab_a_b{}_attempt_2026-01-02-03-04-01_bot",
    ],
)
def test_the_line_in_a_notice_enters_a_file_whose_name_has_two_readings(season, name):
    season.hand_in(**{name.format(n): n for n in (1, 2)})
    lines = [notice.partition("overrides: ")[2] for notice in season.update().notices]
    assert season.members().keys() == {"odds"}
    assert len(season.update(overrides=yaml.safe_load("\n".join(lines))).entered) == 2


def test_a_file_that_has_entered_as_a_plain_one_stays_plain(season):
    names = ["team_1_2_bot", "team_1_4_bot", "crew_1_3_bot", "student01_2026_12_24"]
    season.hand_in(**{name: n for n, name in enumerate(names)})
    season.update(bots=[{"folder": "in", "source": "plain"}, "odds"])
    updated = season.update(bots=[{"folder": "in"}, "odds"])
    assert not updated.games and not updated.notices
    season.hand_in(team_1_4_bot=5)
    assert season.update().entered == {"team_1_4_bot": 2}


@pytest.mark.parametrize("roster", ["", "name\nAnn One\n", "id,name\n11,Ann One\n"])
def test_one_canvas_id_under_two_names_is_one_entrant(season, write, roster):
    season.hand_in(oneann_11_900_bot=1, marriedann_11_950_bot=2)
    updated = season.update(**{"roster": str(write("r.csv", roster))} if roster else {})
    (name,) = season.versions().keys() - {"odds"}
    assert season.stored(name) == {"bot.py": season.code(2)}
    assert not any("Nothing handed in" in notice for notice in updated.notices)


def test_every_file_of_the_season_stays_on_record_with_its_hash(season):
    uploads = [zipped({"bot.py": season.code(n)}) for n in (1, 2)]
    for n, upload in enumerate(uploads):
        zipped({f"one_11_90{n}_bot.zip": upload}, "export.zip")
        season.update(bots=[{"folder": "export.zip"}, "odds"])
    assert [(r["sha256"], r["version"], r["outcome"]) for r in season.sheet("intake.csv")] == [
        (hashlib.sha256(uploads[0]).hexdigest(), "1", "was entered as version 1"),
        (hashlib.sha256(uploads[1]).hexdigest(), "2", "plays as version 2"),
    ]


def test_reading_a_config_unpacks_and_fetches_nothing(write):
    write("class.zip", "no archive")
    write("r.csv", "id,git\n1,file:///nowhere\n")
    config = {"bots": [{"folder": "class.zip"}, "file:///nowhere"], "roster": "r.csv"}
    read = read_league_config(config, installed())
    with pytest.raises(RefereeError, match="cannot unpack"):
        gather(read, installed())


def test_a_middle_name_holds_an_upload_back_until_the_roster_has_it(season, write):
    write("in/Student Middle Five_7_assignsubmission_file/bot.py", season.code(1))
    write("roster.csv", 'name,id\n"Five, Student",15\n')
    assert "may be by Five, Student (15)" in season.update(roster="roster.csv").notices[0]
    write("roster.csv", 'name,id\n"Five, Student Middle",15\n')
    season.update()
    assert {row["id"]: row["status"] for row in season.sheet()}["15"] == "played"


def test_check_takes_a_leagues_config(season, write, cli):
    season.hand_in(a=1, b="broken(")
    season.save(withdrawn=[])
    assert "Failed: b." in cli("check", "league.yaml", status=1).stdout
