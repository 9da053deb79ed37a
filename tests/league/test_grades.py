import json

import pytest

from referee import RefereeError
from referee._league.config import Grading
from referee._league.directory import Directory
from referee._league.grades import write_grades
from referee._league.grading import Grade
from referee._league.intake.roster import read_roster
from referee._league.placement import Placement

SCALE = {"reader": 100, "random": 50, "odds": 80}


@pytest.mark.parametrize(
    ("roster", "sheet"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Dice (8),Final Score,alias\n"
            ",,,,,Manual Posting,,,\n    Points Possible,,,,,5,100,(read only),\n"
            '"One,  A",101,007,a,L1,4,12,3,Ace\n"Two, B",102,,b,L1,5,,3,\n',
            'Student,ID,SIS User ID,SIS Login ID,Section,Dice (8)\n"One,  A",101,007,a,L1,91.5\n',
        ),
        (
            'Student,Team,ID,Section,Dice (8)\n"One, A",Red,101,L1,\n',
            'Student,ID,Section,Dice (8)\n"One, A",101,L1,91.5\n',
        ),
        (
            "LastName;FirstName;ID;SIS Login ID;Section;email\nOne;A;101;a;L1;a@x.org\n",
            "LastName,FirstName,ID,SIS Login ID,Section,Dice\nOne,A,101,a,L1,91.5\n",
        ),
        (
            "\ufeffIdentifier,Full name,Status,Grade,Maximum grade,Grade can be changed,"
            "Last modified (submission),Online text,Last modified (grade)\n"
            'Participant 5,A One,Submitted,3.00,100.00,Yes,-,"Here,\nsir",-\n',
            "Identifier,Full name,Grade,Last modified (grade),Dice\n"
            "Participant 5,A One,91.5,-,91.5\n",
        ),
        (
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,"
            'Zuletzt geändert (Bewertung)\nTeilnehmer/in5,A One,x,,"100,00",Ja,-\n',
            "\ufeffID,Vollständiger Name,Bewertung,Zuletzt geändert (Bewertung),Dice\n"
            "Teilnehmer/in5,A One,91.5,-,91.5\n",
        ),
        (
            "OrgDefinedId,Email,Dice Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
            "#7,a@x.org,,#\n",
            "OrgDefinedId,Dice Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
            "#7,91.5,#\n",
        ),
        (
            "Identificatie,Volledige naam,Status,Cijfer,Maximum cijfer,Te wijzigen,Inzending,"
            "Cijfer gewijzigd,Feedback\n"
            'Deelnemer 5,A One,Ingestuurd,,"100,00",Ja,"maandag, 1 maart 2027, 09:15",-,Goed\n',
            "Identificatie,Volledige naam,Cijfer,Cijfer gewijzigd,Dice\n"
            "Deelnemer 5,A One,91.5,-,91.5\n",
        ),
        (
            "标识符,全名,状态,成绩,最高分,可改,最后修改(学生),最后修改(教师)\n"
            "参与者5,学生一,已提交,,100.00,是,2027年03月1日 星期一 09:15,-\n",
            "\ufeff标识符,全名,成绩,最后修改(教师),Dice\n参与者5,学生一,91.5,-,91.5\n",
        ),
        (
            "OrgDefinedId,Username,Last Name,End-of-Line Indicator\n#7,#a,One,#\n",
            "OrgDefinedId,Username,Dice Points Grade,End-of-Line Indicator\n#7,#a,91.5,#\n",
        ),
        (
            "Last Name,Username,Last Access,Dice [Total Pts: 100 Score] |77\nOne,a,-,\n",
            "Last Name,Username,Dice [Total Pts: 100 Score] |77\nOne,a,91.5\n",
        ),
        ('Student,ID,Section,Dice (8)\n"One, A",101,L1,EX\n', "Student,ID,Section,Dice (8)\n"),
        ("id,name\n1,=1+1\n", "id,name,Dice\n1,'=1+1,91.5\n"),
        ("id,name,alias,git\n007,A One,Ace,\n", "id,name,Dice\n007,A One,91.5\n"),
    ],
)
def test_a_gradebook_comes_back_in_the_form_that_its_importer_takes(write, here, roster, sheet):
    roster = read_roster(write("roster.csv", roster))
    directory = Directory(Placement({roster.people[0]: "a"}), {}, {}, set(), [], set(), {})
    write_grades(None, Grading("Dice", SCALE), roster, directory, {"a": Grade(91.5, "")}, here)
    assert (here / "grades.csv").read_text("utf-8") == sheet


@pytest.mark.parametrize(
    "roster",
    [
        'Student,ID,Section,Dice (8)\n  Points Possible,,,10.00\n"One, A",101,L1,\n',
        "A;B;C;D;E;F;G;H\nDeelnemer 5;A One;x;;10,00;Ja;-;-\n",
        "team;A;B;C;D;alias;E;F;G;H\nRed;Deelnemer 5;A One;x;;Ace;10,00;Ja;-;-\nA remark\n",
        "ID,Student,Dice\xa0\uff088\uff09\n,Points Possible,10\n101,A One,\n",
        "ID,Student,Dice\n,Points Possible,10\n101,A One,\n",
        "Username,Dice [Total Pts: 10 Score] |77\na,\n",
        "Username,Dice Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n#a,,#\n",
    ],
)
def test_a_scale_above_the_assignments_maximum_is_refused(season, write, roster):
    write("r.csv", roster)
    with pytest.raises(RefereeError, match=r"a grade of 100, but .* maximum is 10;"):
        season.update(roster="r.csv", grades={"column": "Dice", "scale": SCALE})
    assert not season.folder.exists()


def test_a_league_ranks_by_points_and_grades_its_people_by_wins(season, write, cli):
    season.hand_in(one_11_900_bot=1, two_12_901_bot="broken(")
    scale = {"column": "Dice", "scale": {"random": 50, "odds": 90}, "games": 20}
    updated = season.update(
        games=20, bots=[{"folder": "in"}, "odds", "random"], grades=scale, scoring=[3, 1]
    )
    (score,) = updated.grades.values()
    assert season.sheet("grades.csv") == [
        {"name": "one", "id": "11", "Dice": f"{score:g}"},
    ]
    assert (
        season.sheet()[0]["score"]
        == season.sheet("history.csv")[0]["score"]
        == str(updated.ratings[0].score)
    )
    printed = json.loads(cli("league", "league.yaml", "--out", "league", "--json").stdout)
    assert printed == json.loads(season.text("ratings.json"))
    assert all(hasattr(updated, key) for key in printed)


def test_the_printed_table_gives_a_score_its_own_interval(season, cli):
    season.hand_in(a=1)
    best = season.update(scoring=[3, 1]).ratings[0]
    printed = " ".join(cli("league", "league.yaml", "--out", "league").stdout.split())
    assert "Score 95% interval Elo 95% interval" in printed
    assert f"{best.score:.2f} {best.score_low:.2f} to {best.score_high:.2f} " in printed


def test_a_bot_that_starts_and_then_keeps_crashing_gets_a_notice(season):
    season.hand_in(a=1, b="def act(view):\n    return 1 / 0\n")
    season.update()
    assert "b: 8 faults in 8 games, most often crash" in season.text("notices.txt")
    season.hand_in(b=2)
    assert not any("fault" in notice for notice in season.update().notices)


@pytest.mark.parametrize(
    "roster",
    [
        'Student,ID,Section,Quiz (7),{} (8)\n"One, A",s1,L1,,\n',
        "Username,Quiz [Total Pts: 5 Score] |7,{} [Total Pts: 100 Score] |8\ns1,,\n",
        "Username,{} Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n#s1,,#\n",
    ],
)
def test_a_column_that_the_gradebook_lacks_gets_a_notice_with_the_nearest(season, write, roster):
    write("r.csv", roster.format("Liar's Dice"))
    season.hand_in(s1=1)
    grades = {"column": "Dice", "scale": {"random": 0, "odds": 100}, "games": 10}
    (notice,) = season.update(roster="r.csv", grades=grades).notices
    assert 'no assignment "Dice"' in notice and 'If you mean "Liar\'s Dice"' in notice
    assert not season.update(grades=grades | {"column": "Liar's Dice"}).notices
