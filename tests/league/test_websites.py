"""Each form in which a course website writes an export."""

import pytest

from referee._league.intake.folder import FolderReader
from tests.league.conftest import zipped

BOT = "def act(view): ...\n"
UUID = "0b9e6a52-1c3d-4e5f-8a7b-9c0d1e2f3a4b"


@pytest.fixture
def read(here):
    def read(files, source="", students=()):
        zipped(files if isinstance(files, dict) else dict.fromkeys(files, BOT), "export.zip")
        reader = FolderReader("export.zip", "", source, students.__contains__)
        reader.read(here / "export.zip")
        return reader

    return read


def senders(reader):
    """Each entry's website, then its team or its authors' names and ids."""
    return [" ".join([entry.website, *described(entry.sender)]).strip() for entry in reader.entries]


def described(sender):
    yield from [f"[{sender.team}]"] * sender.is_team
    for author in sender.authors:
        yield from filter(None, [author.name, *(":".join(id) for id in author.ids)])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["onestudent_LATE_101_5001_bot.py"], ["canvas onestudent canvas:101"]),
        (["one--student_late_101_5001_20261234.py"], ["canvas one--student canvas:101"]),
        (["_101_5001_bot.py"], ["canvas canvas:101"]),
        (["LATE_anon_aB3x9_5001_bot.py"], ["canvas anonymous:ab3x9"]),
        (["one_student101_question_7_5001_bot.py"], ["canvas one_student canvas:101"]),
        (["one_101_5001_two102_question_7_9999_bot.py"], ["canvas one canvas:101"]),
        (
            ["one_101_text.html", "two_102_link.html"],
            ["canvas one canvas:101", "canvas two canvas:102"],
        ),
        (["one_101_5001_bot.py", "two_102_5001_bot.py"], ["canvas one canvas:101 two canvas:102"]),
        (["A One_501_assignsubmission_file/bot.py"], ["moodle A One moodle:501"]),
        (["A One_501_assignsubmission_file_/src/bot.py"], ["moodle A One moodle:501"]),
        (["Participant_501_assignsubmission_file/bot.py"], ["moodle moodle:501"]),
        (["Default group_assignsubmission_file/bot.py"], ["moodle [Default group]"]),
        (["Lab_s1_poging_2026-01-02-03-04-01_bot.py"], ["blackboard login:s1"]),
        (["111-222 - A One - Jan 2, 2026 304 PM/bot.py"], ["brightspace A One brightspace:111"]),
        (
            ["111-222 - N01 - A One- 2 January, 2026 304 PM - a - bot.py", "index.html"],
            ["brightspace A One brightspace:111 any:n01"],
        ),
        (["9-222 - Group 3 - A One - 2 maart 2026 1504/bot.py"], ["brightspace [Group 3] A One"]),
        (
            ["hw-1-a-b/bot.py", "hw-1-c/bot.py"],
            [
                "hw-1-a-b any:hw-1-a-b github:1-a-b github:a-b",
                "hw-1-c any:hw-1-c github:1-c github:c",
            ],
        ),
    ],
)
def test_a_layout_gives_its_senders(read, files, expected):
    reader = read(files)
    assert senders(reader) == expected
    accounted = [file for entry in reader.entries for file in entry.files]
    assert sorted(accounted + [file.file for file in reader.unentered]) == sorted(files)


@pytest.mark.parametrize(
    ("date", "minute"),
    [
        ("Jan 2, 2026 1204 AM", 202601020004),
        ("Dec 12, 2026 1204 PM", 202612121204),
        ("2 July, 2026 304PM", 202607021504),
        ("2 de agosto de 2026 904 p. m.", 202608022104),
        ("2 juin 2026 1504", 202606021504),
        ("2026-06-02 1504", 202606021504),
        ("02-06-2026 1504", 0),
    ],
)
def test_brightspaces_date_is_read_unless_it_could_be_misread(read, date, minute):
    assert read([f"1-2 - A One - {date} - bot.py"]).entries[0].serial == minute


def test_blackboards_receipt_names_the_author_and_a_mangled_file_but_takes_no_rivals(read):
    own, rival = (f"Lab_1_{user}_attempt_2026-01-02-03-04-01" for user in ("a_1", "b"))
    receipt = (
        f"Name: A One (a_1)\r\nComments:\r\n\tOriginal filename: x.py\r\n\tFilename: {rival}_bot.py"
    )
    receipt += "\r\n\r\nFiles:\r\n\tOriginal filename: bøt.py\r\n\tFilename: 7f3a.py\r\n"
    reader = read({f"{own}.txt": receipt, "7f3a.py": BOT, f"{rival}_bot.py": BOT})
    assert senders(reader) == ["blackboard A One login:a_1", "blackboard login:b"]
    assert reader.entries[0].entrant.bot.file.endswith("bøt.py")


@pytest.mark.parametrize("between", ["...\n", "...\r\n---\r\n", "---\n"])
def test_gradescopes_metadata_is_read_past_a_marker(read, between):
    listed = [
        f"submission_{n}:\n  :submitters:\n  - :name: S{n}\n    :sid: 00{n}\n" for n in (1, 2)
    ]
    reader = read({"submission_metadata.yml": between.join(listed), "submission_1/bot.py": BOT})
    assert senders(reader) == ["gradescope S1 student:1", "gradescope S2 student:2"]
    assert "no such folder" in reader.entries[1].entrant.problem.reason


@pytest.mark.parametrize(
    ("older", "newer", "plays", "idle"),
    [
        ({"bot.py": BOT}, {"bot-1.py.txt": BOT}, "bot.py", ("bot.py.txt",)),
        ({"bot.py": BOT}, {"bot.ipynb": "{}"}, "bot.py", ("bot.ipynb",)),
        ({"bot.py": BOT}, {"bot.txt": BOT}, "bot.py", ("bot.txt",)),
        ({"bot.py": BOT}, {"bot.docx": ""}, "bot.py", ("bot.docx",)),
        ({"bot.py": BOT}, {"mybot.py": BOT, "test_bot.py": BOT}, "bot.py", ("mybot.py",)),
        ({"bot.zip": zipped({"old.py": BOT})}, {"mine.py": BOT}, "mine.py", ()),
        ({"bot.py": BOT}, {"bot.zip": zipped({"new.py": BOT})}, "new.py", ()),
        ({"bot.zip": zipped({"old.py": BOT})}, {"bot.ipynb": "{}"}, "old.py", ("bot.ipynb",)),
        ({"bot.py": BOT + "open('t.zip')"}, {"t.zip": zipped({"t.json": ""})}, "bot.py", ()),
        ({}, {"bot.py": BOT, "report.pdf": ""}, "bot.py", ()),
        ({}, {f"bot-{UUID}.py": "import helper", f"helper-{UUID}.py": BOT}, "bot.py", ()),
    ],
)
def test_a_newer_canvas_file_plays_or_is_pointed_out(read, older, newer, plays, idle):
    files = enumerate([*older.items(), *newer.items()], 5001)
    (entry,) = read({f"one_101_{n}_{name}": content for n, (name, content) in files}).entries
    assert entry.entrant.bot.file.endswith(plays) and entry.idle == idle


def test_a_second_bot_in_one_moodle_submission_is_pointed_out(read):
    start = "A One_501_assignsubmission_file/"
    (entry,) = read([f"{start}bot.py", f"{start}bot_v2.py"]).entries
    assert entry.idle == ("bot_v2.py",) and [*entry.unused] == [f"{start}bot_v2.py"]


def test_a_script_that_a_manifests_command_may_run_is_not_pointed_out(read):
    files = {"bot.yaml": "command: python -m main", "main.py": BOT}
    (entry,) = read({f"A_5_assignsubmission_file/{n}": text for n, text in files.items()}).entries
    assert not entry.entrant.problem and not entry.idle


def test_the_source_settles_a_layout(read):
    dated, like_canvas = ["one_2026_12_24_bot.py"], ["one_101_5001_bot.py"]
    assert senders(read(dated, "canvas")) == ["canvas one canvas:2026"]
    assert '"source: canvas"' in read(dated).entries[0].doubt
    assert "named like a file from canvas" in read(like_canvas, "moodle").entries[0].doubt
    plain = read(like_canvas, "plain")
    assert not plain.entries[0].website and not plain.notices
    assert "laid out as moodle's" in read(like_canvas, "moodle").notices[0]


@pytest.mark.parametrize(
    ("file", "source", "sender"),
    [
        ("one_101_5001_two_attempt_2026-01-02-03-04-05_bot.py", "canvas", "one canvas:101"),
        ("Lab_1_9001_attempt_2026-01-02-03-04-01_bot.py", "blackboard", "login:9001"),
        ("A One_501_assignsubmission_file_1_2_bot.py", "moodle", "A One moodle:501"),
    ],
)
def test_a_name_that_fits_two_layouts_is_held_whatever_lies_beside_it(read, file, source, sender):
    *others, held = read([file, "a_11_900_bot.py", "b_12_901_bot.py"]).entries
    assert f'"source: {source}"' in held.doubt and not any(entry.doubt for entry in others)
    assert senders(read([file], source)) == [f"{source} {sender}"]


def test_the_roster_says_where_a_name_ends_in_three_numbers_from_canvas(read):
    files = ["team_1_101_5001_bot.py", "one_102_5002_2026_bot.py"]
    known = read(files, students=["team_1", "one"])
    assert senders(known) == ["canvas team_1 canvas:101", "canvas one canvas:102"]
    assert not any(entry.doubt for entry in known.entries)
    assert 'whether "team" or "team_1"' in read(files).entries[0].doubt
    assert not read(["team_1_LATE_101_5001_bot.py"]).entries[0].doubt


def test_a_blackboard_file_without_its_receipt_is_held_if_its_login_is_unclear(read):
    files = [f"Lab_{user}_attempt_2026-01-02-03-04-01_bot.py" for user in ("a", "a_b")]
    assert [bool(entry.doubt) for entry in read(files).entries] == [False, True]


def test_a_students_archive_cannot_pass_for_an_export(read):
    forged = {
        "sly.zip": zipped({f"rival{n}_1{n}_999{n}_bot.py": BOT for n in (1, 2)}),
        "rival1.py": BOT,
    }
    assert [entry.entrant.name for entry in read(forged, students=["sly"]).entries] == [
        "rival1",
        "sly",
    ]


@pytest.mark.parametrize(
    "kit", [("bot.py", "test_bot.py"), ("bot/bot.py", "bot/test_bot.py", "README.md", "r.whl")]
)
def test_the_kits_folder_is_a_bot_however_it_is_handed_in(read, kit):
    files = dict.fromkeys(kit, BOT)
    ways = {
        "one_101_5001_bot.zip": zipped(files),
        "A_5_assignsubmission_file/kit.zip": zipped(files),
    }
    for start in ("hw-ann", "B_6_assignsubmission_file"):
        ways |= {f"{start}/{name}": code for name, code in files.items()}
    assert [(e.entrant.bot.reference, e.idle) for e in read(ways).entries] == [("bot.py", ())] * 4
