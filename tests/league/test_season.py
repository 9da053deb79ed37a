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

from tests.league.conftest import zipped

GIVEN = ["Alfa", "Bravo", "Échó", "Golf", "Hotel", "India"]
FAMILY = ["Kilo", "van Lima", "O'Mike", "Oscar-Papa", "Romeo", "Sierra", "Tango", "Victor"]
TEAMS = ["Red Team", "Blue_Team", "Green"]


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
    def __init__(self, season, seed):
        self.season, self.rng = season, (rng := random.Random(seed))
        names = list(zip(GIVEN, rng.sample(FAMILY, len(GIVEN)), strict=True))
        names.append(names[0])
        self.students = [Student(n, *name, rng.choice(TEAMS)) for n, name in enumerate(names)]
        self.websites = rng.sample([canvas, moodle, gradescope, blackboard, brightspace], 5)
        self.keeps_exports, self.uploads = seed % 2, []

    def week(self, week):
        rng, website = self.rng, self.websites[week % 5]
        rng.choice(self.students).family = f"Zulu{'abcdefghijklmnop'[week]}"
        rng.choice(self.students).team = rng.choice(TEAMS)
        teams = {team: [s for s in self.students if s.team == team] for team in TEAMS}
        senders = teams.items() if rng.random() < 0.4 else [("", [s]) for s in self.students]
        export = {}
        for team, authors in senders:
            if authors and rng.random() < 0.8:
                authors = rng.sample(authors, len(authors))
                for _ in range(rng.randint(1, 2) if website in (blackboard, brightspace) else 1):
                    upload = self.hand_in(authors, "" if website is gradescope else team)
                    for name, text in website(upload, week, rng).items():
                        export[name] = export.get(name, "") + text
        zipped(export, f"week{week}.zip")
        self.write_roster(week)
        weeks = range(0 if self.keeps_exports else week, week + 1)
        bots = [*({"folder": f"week{n}.zip"} for n in weeks), "odds"]
        notices = self.season.update(
            bots=bots, roster="roster.csv", games=2, rules={"dice": 1}
        ).notices
        accounted = [
            row["file"]
            for row in self.season.sheet("intake.csv")
            if row["folder"] == f"week{week}.zip"
        ]
        assert sorted(accounted) == sorted(
            re.sub(r"assignment_\d+_export/", "", name) for name in export
        )
        return notices

    def hand_in(self, authors, team):
        serial = len(self.uploads) + 1
        code = f"{self.season.code(serial % 20)}# upload {serial}.\n"
        two = {
            "helper.py": code,
            "bot.py": "from helper import act as a\ndef act(v): return a(v)\n",
        }
        files = self.rng.choice([two, {"bot.py": code}, {"mine.py": code}])
        self.uploads.append(Upload(serial, authors, team, files, late=self.rng.random() < 0.2))
        return self.uploads[-1]

    def write_roster(self, week):
        rows = [["Student ID", "Name", "Canvas ID", "Email", "Username", "Identifier", "Team"]]
        for s in self.students:
            s.listed = s.name if not s.listed or self.rng.random() < 0.6 else s.listed
            participant = f"Participant {500 + 20 * week + s.number}"
            rows.append([s.id, s.listed, 100 + s.number, s.email, s.login, participant, s.team])
        csv.writer(text := io.StringIO()).writerows(rows)
        self.season.write("roster.csv", text.getvalue())

    def due(self, student):
        """The serial numbers of their own uploads, and of those of the team that they are in."""
        own = (
            u for u in self.uploads if (u.team == student.team if u.team else student in u.authors)
        )
        return [upload.serial for upload in own]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEASONS", 2))))
def test_each_row_holds_its_owners_latest_code_or_a_notice_names_them(season, seed):
    simulated, wrong = Class(season, seed), 0
    for week in range(5):
        notices = simulated.week(week)
        rows = [row for row in season.sheet() if row["id"]]
        assert sorted(row["id"] for row in rows) == [student.id for student in simulated.students]
        for student in simulated.students:
            (row,) = (row for row in rows if row["id"] == student.id)
            code = "".join(season.stored(row["name"]).values()) if row["version"] else ""
            held, due = [*map(int, re.findall(r"upload (\d+)", code))], simulated.due(student)
            assert set(held) <= set(due), (week, student, notices)
            if held != due[-1:]:
                wrong += 1
                names = student.id, student.name, student.listed
                assert any(name in notice for name in names for notice in notices), (week, student)
        site = b"".join(
            [*season.files("site/**/*").values(), *map(str.encode, season.files("site/**/*"))]
        )
        private = [*GIVEN, *FAMILY, *TEAMS[:2], "Zulu", "user_", "20260", "week" + str(week)]
        assert not [word for word in private if word.encode() in site]
    assert (
        wrong <= 9
    )  # of 35: the roster lags, and gives Brightspace no way to tell namesakes apart
    before = season.files()
    assert not season.update().games and season.files() == before
