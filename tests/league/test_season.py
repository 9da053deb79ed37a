"""A simulated class hands in its work through every website, and changes as classes do."""

import csv
import io
import os
import random
import re
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest
import yaml

from tests.league.conftest import zipped

GIVEN = ["Alfa", "Bravo", "Échó", "Golf", "Hotel", "India"]
FAMILY = ["Kilo", "van Lima", "O'Mike", "Oscar-Papa", "Romeo", "Sierra", "Tango", "Victor"]
TEAMS = ["Red Team", "Blue_Team"]
STYLES = 5  # ways to play
GRADING = {"column": "Dice", "scale": {"random": 0, "odds": 100}, "games": 24}
STYLE = """\
from referee import LIAR

def act(view):
    if view.bid and (not view.legal_bids or view.chance(view.bid) < {doubt}):
        return LIAR
    return max(view.legal_bids, key=view.chance)
"""


@dataclass(eq=False)
class Student:
    number: int
    given: str
    family: str
    team: str
    listed: str = ""  # their name in the roster, which lags behind

    name = property(lambda self: f"{self.given} {self.family}")
    id = property(lambda self: f"2026{self.number:04}")
    login = property(lambda self: f"user_{self.number}x")
    email = property(lambda self: f"mail{self.number}@example.com")


@dataclass
class Upload:
    serial: int
    authors: list
    team: str
    files: dict
    late: bool
    entrant: object  # the team that it was for, or else its author

    first = property(lambda self: self.authors[0])
    time = property(lambda self: datetime(2026, 1, 30, 9) + timedelta(hours=5 * self.serial))


def canvas(upload, week, rng):
    name = upload.team or upload.first.family + upload.first.given
    start = (
        re.sub(r"\W", "", name.lower()) + "_LATE" * upload.late + f"_{100 + upload.first.number}"
    )
    added = rng.choice(["", "-3", f"-{uuid.UUID(int=rng.getrandbits(128))}"])
    return {
        f"{start}_{5000 + 2 * upload.serial + n}_{file.replace('.', added + '.')}": code
        for n, (file, code) in enumerate(upload.files.items())
    }


def moodle(upload, week, rng):
    # A group's number is also some participant's.
    number = 500 + 20 * week + (TEAMS.index(upload.team) if upload.team else upload.first.number)
    name = (upload.team or upload.first.name).replace("_", " ")
    start = f"{name}_{number}_assignsubmission_file" + ("_", "/", "_/")[week % 3]
    return {start + file: code for file, code in upload.files.items()}


def gradescope(upload, week, rng):
    people = (
        f"  - :name: {s.name}\n    :sid: '{s.id}'\n    :email: {s.email}\n" for s in upload.authors
    )
    folder = f"submission_{upload.serial}"
    listed = f"{folder}:\n  :submitters:\n{''.join(people)}" + rng.choice(["", "...\n"])
    files = {f"{folder}/{file}": code for file, code in upload.files.items()}
    files["submission_metadata.yml"] = listed
    return {f"assignment_{week}_export/{name}": text for name, text in files.items()}


def blackboard(upload, week, rng):
    start = (
        f"Lab_{week}_{upload.team or upload.first.login}_attempt_{upload.time:%Y-%m-%d-%H-%M-%S}"
    )
    who = upload.team or f"{upload.first.name} ({upload.first.login})"
    listed = (f"\tOriginal filename: {f}\n\tFilename: {start}_{f}\n\n" for f in upload.files)
    receipt = f"Name: {who}\nAssignment: Lab_{week}\n\nFiles:\n{''.join(listed)}"
    return {f"{start}.txt": receipt} | {f"{start}_{f}": code for f, code in upload.files.items()}


def brightspace(upload, week, rng):
    t = upload.time
    dates = [f"{t:%b} {t.day}, {t:%Y} {t.hour % 12 or 12}{t:%M %p}", f"{t.day} {t:%B %Y %H%M}"]
    who = f"{upload.team} - " * bool(upload.team) + upload.first.name
    start = f"{300 + upload.first.number}-{70 + week} - {who} - {dates[week % 2]}"
    return {start + ("/", " - ")[week % 4 < 2] + f: code for f, code in upload.files.items()}


class Class:
    """Students, their organiser, and a plain account of what each student's grade should be."""

    earned = ()  # the grade of each style, which is the same in every class

    def __init__(self, season, seed):
        self.season, self.rng = season, (rng := random.Random(seed))
        names = list(zip(GIVEN, rng.sample(FAMILY, len(GIVEN)), strict=True))
        names.append(names[0])
        teams = rng.sample([*TEAMS, *TEAMS, TEAMS[0], "", ""], len(names))
        self.students = [Student(n, *name, teams[n]) for n, name in enumerate(names)]
        self.websites = rng.sample([canvas, moodle, gradescope, blackboard, brightspace], 5)
        self.keeps_exports, self.uploads = seed % 2, []
        self.overrides, self.withdrawn, self.pins = {}, set(), {}
        season.save(grades=GRADING, games=2, format="gauntlet")
        Class.earned = Class.earned or self.grades_of_styles()

    def grades_of_styles(self):
        self.season.hand_in(**{f"style{n}": self.code(n) for n in range(STYLES)})
        grades = self.season.update().grades
        self.season.folder = self.season.folder.with_name("class")
        assert len(set(grades.values())) > 2
        return [grades[f"style{n}"] for n in range(STYLES)]

    def code(self, serial):
        doubt = (0.5, 0.3, 0.2, 0.6, 0.7)[serial % STYLES]
        return STYLE.format(doubt=doubt) + f"# upload {serial}.\n"

    def week(self, week):
        rng, website = self.rng, self.websites[week % 5]
        self.change_people(week)
        export, handed_in = {}, {}
        for entrant in dict.fromkeys(s.team or s for s in self.students):
            people = [s for s in self.students if (s.team or s) == entrant]
            for _ in range(rng.randint(1, 2) if website in (blackboard, brightspace) else 1):
                if week == 0 or (rng.random() < 0.7 and set(people) - self.withdrawn):
                    upload = self.hand_in(people, entrant, website)
                    for name, text in website(upload, week, rng).items():
                        export[name] = export.get(name, "") + text
                        handed_in[re.sub(r"assignment_\d+_export/", "", name)] = upload
        zipped(export, f"week{week}.zip")
        self.write_roster(week)
        weeks = range(0 if self.keeps_exports else week, week + 1)
        self.season.save(bots=[*({"folder": f"week{n}.zip"} for n in weeks), "odds"])
        notices = self.update()
        rows = [
            row for row in self.season.sheet("intake.csv") if row["folder"] == f"week{week}.zip"
        ]
        assert sorted(row["file"] for row in rows) == sorted(handed_in)
        if self.settle(rows, handed_in, notices):
            notices = self.update()
        self.check()
        self.rule(notices)
        self.update()
        self.check()

    def change_people(self, week):
        rng = self.rng
        rng.choice(self.students).family = f"Zulu{'abcdefghijklmnop'[week]}"
        in_teams = [s for s in self.students if s.team]
        if week and sum(s.team == (mover := in_teams[week % 5]).team for s in in_teams) > 1:
            mover.team = rng.choice(TEAMS)

    def hand_in(self, people, entrant, website):
        """A team's upload is under its own name, or under that of any of its members."""
        rng, serial = self.rng, len(self.uploads) + 1
        authors = rng.sample(people, rng.randint(1, len(people)))
        team = (
            entrant if entrant in TEAMS and website is not gradescope and rng.random() < 0.5 else ""
        )
        code = self.code(serial)
        two = {
            "helper.py": code,
            "bot.py": "from helper import act as a\ndef act(v): return a(v)\n",
        }
        files = rng.choice([two, {"bot.py": code}, {"mine.py": code}])
        late = website is canvas and rng.random() < 0.6
        self.uploads.append(Upload(serial, authors, team, files, late, entrant))
        return self.uploads[-1]

    def write_roster(self, week):
        rows = [["Student ID", "Name", "Canvas ID", "Email", "Username", "Identifier", "Team"]]
        for s in self.students:
            s.listed = s.name if not s.listed or self.rng.random() < 0.6 else s.listed
            participant = f"Participant {500 + 20 * week + s.number}"
            rows.append([s.id, s.listed, 100 + s.number, s.email, s.login, participant, s.team])
        csv.writer(text := io.StringIO()).writerows(rows)
        self.season.write("roster.csv", text.getvalue())

    def update(self):
        withdrawn = sorted(student.id for student in self.withdrawn)
        changes = {"overrides": self.overrides, "withdrawn": withdrawn, "roster": "roster.csv"}
        return self.season.update(**changes).notices

    def settle(self, rows, handed_in, notices):
        """Say whose each upload is that has no id. None may have gone to someone else."""
        settled = False
        for row in (row for row in rows if row["source"]):
            upload = handed_in[row["file"]]
            if row["id"]:
                assert upload.first.id in row["id"].split(), (row, notices)
            elif not row["outcome"].startswith("not needed"):
                key = upload.entrant if upload.entrant in TEAMS else upload.first.id
                self.overrides.setdefault(key, {}).setdefault("upload", []).append(row["file"])
                assert any(upload.first.name in n and "{upload: " in n for n in notices), notices
                settled = True
        return settled

    def rule(self, notices):
        """Undo late uploads by the notices' own lines, uphold an appeal, and withdraw someone."""
        rng = self.rng
        for entrant in dict.fromkeys(s.team or s for s in self.students):
            own = [upload for upload in self.uploads if upload.entrant == entrant]
            people = {s for s in self.students if (s.team or s) == entrant}
            key = entrant if entrant in TEAMS else entrant.id
            lines = [
                yaml.load(n.partition("overrides: ")[2], yaml.BaseLoader) or {}
                for n in notices
                if " late" in n
            ]
            if (
                own[-1].late
                and len(own) > 1
                and people - self.withdrawn
                and entrant not in self.pins
            ):
                [ruling] = [line[key] for line in lines if key in line]
                if rng.random() < 0.7:
                    self.overrides.setdefault(key, {})["version"] = int(ruling["version"])
                    self.pins[entrant] = own[-2]
        self.overrides.setdefault(rng.choice(self.students).id, {})["grade"] = rng.randint(0, 100)
        self.withdrawn = set(rng.sample(self.students, rng.randint(0, 2)))

    def due(self, student):
        """Their grade, and the upload that plays for them."""
        entrant = student.team or student
        upload = self.pins.get(entrant) or [u for u in self.uploads if u.entrant == entrant][-1]
        earned = self.earned[upload.serial % STYLES]
        return self.overrides.get(student.id, {}).get("grade", earned), upload.serial

    def check(self):
        season, present = self.season, [s for s in self.students if s not in self.withdrawn]
        grades = {row["Student ID"]: float(row["Dice"]) for row in season.sheet("grades.csv")}
        assert grades == {student.id: self.due(student)[0] for student in present}
        rows = {row["id"]: row for row in season.sheet() if row["id"]}
        assert rows.keys() == grades.keys()
        for student in present:
            row, (grade, serial) = rows[student.id], self.due(student)
            assert f"# upload {serial}." in "".join(
                season.stored(row["name"], int(row["version"])).values()
            )
            assert f"Your grade: {grade:g}<" in season.text(f"feedback/{row['page']}")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEASONS", 2))))
def test_each_person_has_the_right_grade_after_every_update(season, seed):
    simulated = Class(season, seed)
    for week in range(5):
        simulated.week(week)
        site = b"".join(
            [*season.files("site/**/*").values(), *map(str.encode, season.files("site/**/*"))]
        )
        private = [*GIVEN, *FAMILY, *TEAMS, "Zulu", "user_", "20260", "week" + str(week)]
        assert not [word for word in private if word.encode() in site]
    before = season.files()
    assert not season.update().games and season.files() == before
