"""A team is one entrant, each member is graded by it, and people may change teams."""

import shutil

import pytest

from tests.league.conftest import zipped

ROSTER = """\
id,name,email,team
101,Ann One,ann@x.org,{}
102,Bo Two,bo@x.org,{}
103,Cy Three,cy@x.org,{}
"""


def rows(season):
    return {row["id"]: (row["name"], row["version"]) for row in season.sheet() if row["id"]}


def export(season, files):
    shutil.rmtree("in")
    for name, code in files.items():
        season.write(f"in/{name}", season.code(code) if isinstance(code, int) else code)


def gradescope(season, number, code, *people):
    listed = "".join(f"  - :name: {name}\n    :email: {name.lower()}@x.org\n" for name in people)
    metadata = f"submission_{number}:\n  :submitters:\n{listed}"
    export(season, {f"submission_{number}/bot.py": code, "submission_metadata.yml": metadata})


def test_a_canvas_group_is_one_entrant_whoever_stands_for_it(season, write):
    write("r.csv", ROSTER.format(*["Team 1"] * 3))
    for n in (1, 2):
        season.write(f"in/week{n}/team1_10{n}_500{n}_bot.py", season.code(n))
        assert not season.update(roster="r.csv").notices
    assert rows(season) == dict.fromkeys(("101", "102", "103"), ("Team 1", "2"))


@pytest.mark.parametrize(
    "files",
    [
        ("oneann_101_5001_bot.py", "twobo_102_5002_bot.py"),
        ("Ann One_1_assignsubmission_file/bot.py", "Bo Two_2_assignsubmission_file/bot.py"),
        ("101.py", "Bo Two.py"),
    ],
)
def test_any_members_upload_is_the_teams(season, write, files):
    write("r.csv", ROSTER.format("Red", "Red", ""))
    for n, name in enumerate(files, 1):
        season.write(f"in/{name}", season.code(n))
        season.update(roster="r.csv")
        assert rows(season)["101"] == rows(season)["102"] == ("Red", str(n))


def test_a_team_that_is_added_or_renamed_in_the_roster_keeps_its_bot_and_its_games(season, write):
    export(season, {"101.py": 1})
    for team in ("", "Red", "Crimson"):
        write("r.csv", ROSTER.format(team, team, ""))
        assert bool(season.update(roster="r.csv").games) == (not team)
        export(season, {"notes.txt": ""})
    assert rows(season)["101"] == rows(season)["102"] == ("101", "1")


def test_an_upload_stays_with_the_team_that_its_author_leaves(season, write):
    export(season, {"threecy_103_5001_bot.py": 1, "oneann_101_5002_bot.py": 2})
    write("r.csv", ROSTER.format("Red", "Red", "Blue"))
    season.update(roster="r.csv")
    write("r.csv", ROSTER.format("Blue", "Red", "Blue"))
    updated = season.update()
    assert not updated.entered and "Ann One (101) handed in for Red" in updated.notices[0]
    assert rows(season) == {"101": ("Blue", "1"), "102": ("Red", "1"), "103": ("Blue", "1")}


def test_withdrawing_a_person_leaves_their_team_until_all_have_gone(season, write):
    write("r.csv", ROSTER.format("Red", "Red", ""))
    export(season, {"101.py": 1, "103.py": 2})
    season.update(roster="r.csv", withdrawn=["Ann One"])
    assert rows(season) == {"102": ("Red", "1"), "103": ("103", "1")}
    assert (season.folder / "feedback/Red.html").exists()
    for withdrawn in (["101", "102"], ["Red"]):
        season.update(withdrawn=withdrawn)
        assert rows(season).keys() == {"103"} and "Red" not in season.versions()


SECTIONS = (
    "id,name,team,section\n1,A One,{0},{1}\n2,B Two,{0},{2}\n3,C Three,{0},{3}\n4,D Four,{0},{4}\n"
)


def test_groups_of_one_name_in_two_sections_are_kept_apart(season, write):
    write("r.csv", SECTIONS.format("Group 1", *"AABB"))
    export(season, {"group1_1_5001_bot.py": 1})
    assert "are kept apart" in season.update(roster="r.csv").notices[0]
    assert [version for _, version in map(rows(season).get, "1234")] == ["1", "1", "", ""]
    export(season, {"group1_1_5001_bot.py": 1, "group1_4_5002_bot.py": 2})
    season.update()
    assert [name for name, _ in map(rows(season).get, "23")] == ["Group 1 (A)", "Group 1 (B)"]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("aone_1_5001_bot.py", "Red (A)"),
        ("dfour_4_5001_bot.py", "Red (B)"),
        ("Red_7_assignsubmission_file/bot.py", "Red (A)"),
    ],
)
def test_the_notice_of_a_split_team_gives_the_name_that_joins_it(season, write, file, name):
    write("r.csv", SECTIONS.format("Red", *"AABB"))
    export(season, {file: 1})
    assert any(f'put "{name}" under "team"' in n for n in season.update(roster="r.csv").notices)
    write("r.csv", SECTIONS.format(name, *"AABB"))
    assert not season.update().notices
    assert rows(season) == dict.fromkeys("1234", (name, "1"))


def test_a_notice_tells_namesakes_apart_by_their_ids(season, write):
    write("r.csv", 'Student,ID,Section\n"One, A",1,A\n"One, A",2,A\n')
    export(season, {"onea_LATE_1_5001_bot.py": 1, "onea_2_5002_bot.py": "def act("})
    late, refused = season.update(roster="r.csv").notices
    assert "(1): version 1 was handed in late" in late and "(2): not entered" in refused


def test_a_team_stays_whole_when_a_member_changes_section(season, write):
    export(season, {"1.py": 1})
    for sections in ("AAAA", "AABC"):
        write("r.csv", SECTIONS.format("Red", *sections))
        assert not season.update(roster="r.csv").notices
    assert set(rows(season).values()) == {("Red", "1")}


@pytest.mark.parametrize(
    "name", ["group1_{}_500{}_bot.py", "Group 1_7{}_assignsubmission_file/{}.py"]
)
def test_two_groups_that_the_roster_takes_for_one_are_held(season, write, name):
    write("r.csv", SECTIONS.format("Group 1", *"AAAA"))
    export(season, {name.format(n, n): n for n in (1, 3)})
    for _ in range(2):
        notices = season.update(roster="r.csv").notices
        assert len(notices) == 2 and all("two groups" in notice for notice in notices)
    assert {version for _, version in rows(season).values()} == {""}


def test_a_moodle_groups_number_is_not_a_participants(season, write):
    sheet = (
        "Identifier,Full name,{}\nParticipant 501,Ann One,Blue\nParticipant 502,Bo Two,Team Red\n"
    )
    export(season, {"Team Red_501_assignsubmission_file/bot.py": 1})
    write("r.csv", sheet.format("Verein"))
    notices = season.update(roster="r.csv").notices
    assert notices[0].startswith("Team Red is not in the roster") and '"Verein"' in notices[1]
    assert {version for _, version in rows(season).values()} == {""}
    write("r.csv", sheet.format("Group"))
    assert not season.update().entered
    assert rows(season) == {
        "Participant 501": ("Ann One", ""),
        "Participant 502": ("Team Red", "1"),
    }


def test_a_student_moves_to_a_team_once_its_bot_starts_and_may_leave_it(season, write):
    write("r.csv", ROSTER.format("", "", ""))
    gradescope(season, 1, 1, "Ann")
    season.update(roster="r.csv")
    gradescope(season, 2, "broken(", "Ann", "Bo")
    assert "Ann One (101) stays with Ann One until" in season.update().notices[0]
    gradescope(season, 3, 1, "Bo", "Ann")
    assert not season.update().copies
    assert rows(season)["101"] == rows(season)["102"] == ("Ann & Bo", "1")
    assert season.versions().keys() == {"Ann & Bo", "odds"}
    assert {"name": "Ann One", "id": "101"}.items() <= next(
        r for r in season.sheet("history.csv") if r["id"]
    ).items()
    gradescope(season, 4, 3, "Ann")
    season.update()
    assert (rows(season)["101"], rows(season)["102"]) == (("Ann One", "2"), ("Ann & Bo", "1"))


def test_github_classrooms_folders_match_by_login_or_team(season, write):
    write("r.csv", "identifier,github_username,group_name\na,ann,\nb,mary-ann,\nc,cy,Red 1\n")
    export(
        season, {f"dice-hw-{who}/bot.py": n for n, who in enumerate(("ann", "mary-ann", "red-1"))}
    )
    assert not season.update(roster="r.csv").notices
    assert [name for _, (name, _) in sorted(rows(season).items())] == [
        "dice-hw-ann",
        "dice-hw-mary-ann",
        "Red 1",
    ]


def test_of_weekly_exports_in_one_folder_the_one_that_came_later_counts(season):
    for week in (9, 10):
        names = (
            f"{name}_{n}_assignsubmission_file/bot.py" for n, name in enumerate(("A One", "B Two"))
        )
        zipped(dict.fromkeys(names, season.code(week)), f"in/week{week}.zip")
        season.update()
    assert season.versions() == {"A One": 2, "B Two": 2, "odds": 1}
    assert season.stored("A One") == {"bot.py": season.code(10)}
    assert [
        (r["export"], r["entrant"], r["outcome"].split()[0]) for r in season.sheet("intake.csv")
    ] == [
        *(("week10.zip", name, "plays") for name in ("A One", "B Two")),
        *(("week9.zip", name, "replaced") for name in ("A One", "B Two")),
    ]
    assert "A One" not in season.text("site/index.html")
    shutil.rmtree(season.folder)
    assert "nothing says which is the latest" in season.update().notices[0]
    season.update(overrides={"A One": {"upload": "week9.zip/A One_0_assignsubmission_file"}})
    assert season.stored("A One") == {"bot.py": season.code(9)}


def test_the_update_says_which_names_are_public_and_which_alias_is_taken(season, write):
    write("r.csv", "id,name,alias\n1,a,odds\n")
    season.hand_in(a=1)
    bots = [{"folder": "in"}, str(write("late/surname_hw3.py", season.code(2))), "odds"]
    taken, public = season.update(roster="r.csv", bots=bots).notices
    assert 'the alias "odds" is another entrant\'s name' in taken
    assert public.startswith("The site shows these files' names: surname_hw3.")


def test_lateness_stays_in_the_history(season):
    for name, code in (("one_LATE_12_101", 1), ("one_12_102", 1), ("one_12_103", 2)):
        export(season, {f"{name}_bot.py": code})
        season.update()
    assert [row["late"] for row in season.sheet("history.csv") if row["name"] == "one"] == [
        "late",
        "",
    ]


@pytest.mark.parametrize("row", ["Identifier,Full name\nParticipant 501", "Student ID,Name\n501"])
def test_a_new_rosters_number_of_another_kind_inherits_no_bot(season, write, row):
    write("r.csv", 'Student,ID,Section\n"One, Ann",501,A\n')
    export(season, {"oneann_501_7001_bot.py": 1})
    season.update(roster="r.csv")
    write("r.csv", f"{row},Cy Three\n")
    season.update()
    assert [*rows(season).values()] == [("Cy Three", "")]


@pytest.mark.parametrize(
    ("teams", "files"),
    [
        (("Team 1-1", "team1-1", "Team 11"), ("team11_101_5001_", "team11_103_5002_")),
        (("C++", "C++", "C#"), ("C++_1_assignsubmission_file/", "C#_2_assignsubmission_file/")),
        (("🎲", "🎲", "🐍"), ("🎲_1_assignsubmission_file/", "🐍_2_assignsubmission_file/")),
    ],
)
def test_teams_whose_names_differ_only_in_symbols_play_apart(season, write, teams, files):
    write("r.csv", ROSTER.format(*teams))
    export(season, {f"{start}bot.py": n for n, start in enumerate(files)})
    assert not season.update(roster="r.csv").notices
    first, second = (teams[0], "1"), (teams[2], "1")
    assert rows(season) == {"101": first, "102": first, "103": second}


def test_an_old_export_in_place_of_a_newer_one_is_pointed_out(season):
    told = []
    for code in (1, 2, 1):
        export(season, {"Ann One_5_assignsubmission_file/bot.py": code})
        told += season.update().notices
    assert told == ["Back at an earlier version's code, so check that the export is new: Ann One"]


def moodle_groups(season, write, *groups):
    """An export with a copy for each member, and its worksheet. A group is (name, code, people)."""
    numbers = {"Ann One": 501, "Bo Two": 502, "Jean-Luc Three": 503, "Di Four": 504}
    members = [(team, code, who) for team, code, people in groups for who in people]
    export(season, {f"{t}-{w}_{numbers[w]}_assignsubmission_file/bot.py": c for t, c, w in members})
    listed = "".join(f"Participant {numbers[who]},{who},{team}\n" for team, _, who in members)
    write("r.csv", f"Identifier,Full name,Group\n{listed}")
    return season.update(roster="r.csv")


def test_a_moodle_group_keeps_its_name_and_versions_when_a_member_moves(season, write):
    moodle_groups(season, write, ("Red", 1, ["Ann One", "Bo Two"]), ("Blue", 2, ["Jean-Luc Three"]))
    assert season.versions() == {"Red": 1, "Blue": 1, "odds": 1}
    updated = moodle_groups(
        season, write, ("Red", 3, ["Ann One"]), ("Blue", 2, ["Bo Two", "Jean-Luc Three"])
    )
    assert updated.entered == {"Red": 2} and not updated.notices
    assert rows(season)["Participant 502"] == ("Blue", "1")
    updated = moodle_groups(season, write, ("Red", 3, ["Ann One"]), ("Blue", 2, ["Bo Two"]))
    assert not updated.entered and not updated.notices


def test_moodle_groups_whose_names_start_alike_stay_apart_when_one_copies(season, write):
    groups = (
        ("T-A", 1, ["Ann One"]),
        ("T-B", 1, ["Bo Two", "Di Four"]),
        ("T-C", 2, ["Jean-Luc Three"]),
    )
    [notice] = moodle_groups(season, write, *groups).notices
    assert "T-A and T-B: the same code" in notice
    assert season.versions().keys() == {"T-A", "T-B", "T-C", "odds"}


def test_a_members_copy_of_the_teams_upload_is_not_needed(season):
    export(season, dict.fromkeys(("one_101_5001_bot.py", "two_102_5001_bot.py"), 1))
    season.update()
    outcomes = sorted(row["outcome"] for row in season.sheet("intake.csv"))
    assert outcomes[1:] == ["plays as version 1"] and "a teammate's copy" in outcomes[0]


@pytest.mark.parametrize(
    ("heading", "notice"),
    [
        ("Canvas ID", '"squad" is taken for Ann One (101) alone'),
        ("id", "may be by Ann One (101)"),
    ],
)
def test_an_upload_under_a_team_that_the_roster_lacks_is_asked_about(
    season, write, heading, notice
):
    write("r.csv", ROSTER.format("", "", "Red").replace("id", heading))
    export(season, {"squad_101_5001_bot.py": 1, "red_103_5002_bot.py": 2})
    season.save(roster="r.csv")
    assert notice in season.update().notices[0]
    write("r.csv", ROSTER.format("squad", "squad", "Red"))
    assert not season.update().notices
    assert rows(season)["101"] == rows(season)["102"]
