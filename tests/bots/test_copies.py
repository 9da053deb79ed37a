"""A bot is its copy: what the copy holds, and what a bot is told of a file that it lacks."""

import json
import shutil
import subprocess
import sys

import pytest

from referee import RefereeError, play, run_tournament
from tests.machine import ROOT, need, need_sandbox
from tests.playing import (
    bot,
    fault_kinds,
    fault_reports,
    log,
    notes,
    program,
    record,
    says,
    tournament,
)

HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"
# How a bot gets its WORD, the file that holds it, and what `files` must then list.
BESIDE_IT = {
    "a data file": ("WORD = open('word.txt').read()[8:11]", "word.txt", "word.txt"),
    "from its own path": ("WORD = (HERE / 'a/w.txt').read_text()[8:11]", "a/w.txt", "a/w.txt"),
    "a computed name": ("WORD = __import__('la' + 'te').WORD", "late.py", "late.py"),
    "a subfolder": ("sys.path.append('lib')\nfrom plan import WORD", "lib/plan.py", "lib/plan.py"),
    "a library's own words": (
        "import numpy\nWORD = str(numpy.loadtxt('w.csv', str)[2])[1:-1]",
        "w.csv",
        "w.csv",
    ),
}


def files_of(run):
    return set(record(run)["bots"][0]["files"])


@pytest.mark.parametrize(
    ("how", "isolation"),
    [*((how, "process") for how in BESIDE_IT), ("a data file", "none"), ("a data file", "sandbox")],
)
def test_a_file_beside_a_bot_is_missed_by_name_until_files_lists_it(write, how, isolation):
    if isolation == "sandbox":
        need_sandbox()
    source, name, listed = BESIDE_IT[how]
    write("mine.py", says("WORD", HERE + source))
    write(name, "WORD = 'old'")
    with pytest.raises(RefereeError, match=rf"{name} lies beside.*folder.*files: \[{listed}\]"):
        tournament("mine.py", "odds", games=2, isolation=isolation)
    mine = {"bot": "mine.py", "files": [listed]}
    first = tournament(mine, "odds", games=2, isolation=isolation)
    assert files_of(first) == {"mine.py", name} and notes(first) == {"old"}
    write(name, "WORD = 'new'")
    assert notes(run_tournament(first.folder, out="again", workers=1)) == {"old"}
    with pytest.raises(RefereeError, match=rf"mine has been edited \({name}\)"):
        tournament(mine, "odds", games=4, isolation=isolation, out=first.folder, resume=True)


def test_a_file_missed_in_play_is_named_and_cannot_join_the_run_later(write):
    write("mine.py", bot("open('limits.txt')"))
    write("limits.txt", "")
    run = tournament("mine.py", "odds", games=2)
    assert {report["cause"] for report in fault_reports(run)} == {"missing_file"}
    assert "files: [limits.txt]" in fault_reports(run)[0]["message"]
    with pytest.raises(RefereeError, match=r"mine did not have limits\.txt"):
        tournament({"bot": "mine.py", "files": "limits.txt"}, "odds", out=run.folder, resume=True)


def test_a_program_is_told_of_the_module_that_its_words_do_not_name(write):
    odds = (ROOT / "bots/examples/javascript/odds.js").read_text("utf-8")
    write("js/main.js", odds + "\nrequire('./lib/strategy');")
    write("js/lib/strategy.js", "")
    command = {"command": [need("node"), "js/main.js"]}
    with pytest.raises(RefereeError, match=r"files: \[js/lib/strategy.js\]"):
        tournament(command, "odds", games=2)
    run = tournament(command | {"files": ["js/lib"]}, "odds", games=2)
    assert files_of(run) == {"js/main.js", "js/lib/strategy.js"}


def test_a_python_file_brings_the_code_that_it_imports_and_no_data(write):
    write("mine.py", bot("import helper, package, loose.part"))
    for name in ("deeper.py", "package/__init__.py", "package/data", "loose/part.py"):
        write(name, "")
    write("helper.py", "def later():\n    from deeper import x")
    write("loose/grades.csv", "")
    write("unused.py", "")
    assert files_of(tournament("mine.py", "odds", games=2, isolation="none")) == {
        *("mine.py", "helper.py", "deeper.py", "package/__init__.py", "package/data"),
        "loose/part.py",
    }


def test_a_submission_is_given_no_neighbour_and_is_told_of_none(write):
    write("class/spy.py", bot(top="import _answers"))
    write("class/_answers.py", "")
    with pytest.raises(RefereeError, match="handed in whole") as refusal, pytest.warns():
        tournament({"folder": "class"}, "odds", "random", isolation="process")
    assert "lies beside" not in str(refusal.value)


def test_files_keep_their_places_and_start_from_the_configs_folder(write):
    write("bots/mine/bot.py", says("open('../../shared/word').read()"))
    write("shared/word", "found")
    write("bots/mine/extra", "")
    run = tournament({"bot": "bots/mine", "files": ["shared"]}, "odds", games=2)
    assert notes(run) == {"found"}
    for files, remedy in [("extra", "write bots/mine/extra"), ("shard", 'did you mean "shared"')]:
        with pytest.raises(RefereeError, match=remedy):
            tournament({"bot": "bots/mine", "files": files}, "odds")
    with pytest.raises(RefereeError, match='takes no "files"'):
        tournament({"bot": "odds", "files": "shared"}, "random")


@pytest.mark.posix
def test_what_a_link_leads_to_outside_a_folder_is_copied(write, here):
    write("mine/bot.py", says("open('word').read() + open('again').read()"))
    (here / "mine/word").symlink_to(write("elsewhere/word", "old"))
    (here / "mine/again").symlink_to("word")
    (here / "mine/loop").symlink_to("..")
    first = tournament("mine", "odds", games=2)
    write("elsewhere/word", "new")
    assert notes(run_tournament(first.folder, out="again", workers=1)) == {"oldold"}


def test_nothing_is_written_back_by_any_command(write, cli, here):
    write("mine/bot.py", bot("open('weights', 'w').write('learnt')"))
    write("mine/weights", "trained")
    write("lone.py", bot("open('notes', 'w')"))
    run = tournament("mine", "lone.py", games=2)
    cli("check", "mine")
    cli("replay", run.folder, "--bot", "mine")
    play(["mine", "lone.py"])
    assert (here / "mine/weights").read_text() == "trained" and not (here / "notes").exists()
    assert (run.folder / "diagnostics/written/mine/weights").read_text() == "learnt"
    assert (run.folder / "diagnostics/written/lone/notes").exists()


@pytest.fixture
def env(write, here):
    """The variables under which project/mybot.py is registered, as by an editable install."""
    write("site/mybot-1.dist-info/METADATA", "Name: mybot\nVersion: 1")
    write("site/mybot-1.dist-info/entry_points.txt", "[referee.bots]\nmybot = mybot")
    return {"PYTHONPATH": f"{here / 'site'}{':;'[sys.platform == 'win32']}{here / 'project'}"}


def test_a_registered_bot_gets_its_data_file_by_the_remedy_that_it_is_given(write, cli, env):
    write("project/mybot.py", says("WORD", HERE + "WORD = (HERE / 'word.txt').read_text()"))
    write("project/word.txt", "found")
    write("configs/t.yaml", "{bots: [mybot, odds], games: 2}")
    said = cli("tournament", "configs/t.yaml", env=env, status=2).stderr
    assert "the path of the bot's folder" in said and "files: [word.txt]" in said
    assert "WORD = (HERE" in said and "pathlib" not in said and "importlib" not in said
    write("configs/t.yaml", "{bots: [{bot: mybot, files: [word.txt]}, odds], games: 2}")
    assert "Faults\n  mybot" not in cli("tournament", "configs/t.yaml", env=env).stdout


def test_a_file_that_has_a_folder_of_its_own_already_is_told_to_name_it(write):
    write("project/mine.py", says("WORD", HERE + "WORD = (HERE / 'word.txt').read_text()"))
    write("project/word.txt", "found")
    with pytest.raises(RefereeError, match="whole folder, project/, in place of its file"):
        tournament("project/mine.py", "odds", games=2)
    assert notes(tournament("project/", "odds", games=2)) == {"found"}
    write("project/another.py", bot())
    with pytest.raises(RefereeError, match="in a folder of their own"):
        tournament("project/mine.py", "odds", games=2)


def test_a_registered_bot_is_compared_with_its_earlier_self(write, cli, env):
    write("project/mybot.py", "from plan import act")
    write("project/plan.py", "def act(view): return view.legal_actions[-1]")
    write("t.yaml", "{bots: [mybot, odds], games: 2}")
    cli("tournament", "t.yaml", env=env)
    write("project/plan.py", (ROOT / "bots/examples/cautious.py").read_text("utf-8"))
    for isolation in ("process", "none"):
        words = "mybot", "runs/t/bots/mybot.json", "--isolation", isolation, "--seed", 1
        assert (
            "The new mybot is better than the old mybot" in cli("compare", *words, env=env).stdout
        )


def test_stored_files_name_no_folder_of_this_machine(write, here):
    write("class/student01.py", bot("1 / 0"))
    write("class/student02/notes.txt", "")
    write("mine.py", bot())
    write("main.py", program())
    bots = {"folder": "class"}, "mine.py", {"command": "python main.py"}
    run = tournament(*bots, isolation="process", games=2, skip_broken=True)
    for path in [*run.folder.glob("**/*.json"), *run.folder.glob("**/*.jsonl")]:
        assert here.name not in path.read_text("utf-8") and "/referee-" not in path.read_text(
            "utf-8"
        )


def test_a_stored_bot_cannot_be_unpacked_outside_its_copy(write):
    write("mine.py", bot())
    path = tournament("mine.py", "odds", games=2).folder / "bots/mine.json"
    path.write_text(path.read_text().replace('"files": {', '"files": {"../../x": "0", '))
    with pytest.raises(RefereeError, match="lies outside its folder"):
        tournament(str(path), "odds")


def test_a_run_of_an_earlier_release_asks_for_the_file_that_its_bot_used_to_find(write, here):
    write("mine.py", says("open('word').read()"))
    write("word", "found")
    whole = tournament(mine := {"bot": "mine.py", "files": "word"}, "odds", games=4)
    old = shutil.copytree(whole.folder, here / "old")
    (old / "games.jsonl").write_bytes(b"")
    saved = json.loads((old / "bots/mine.json").read_text())
    del saved["bot"]["files"]["word"]
    saved["bot"] |= {"home": str(here), "root": str(here)}
    (old / "bots/mine.json").write_text(json.dumps(saved | {"format": 2}))
    with pytest.raises(RefereeError, match=r"mine needs word.*files: \[word\]"):
        tournament("mine.py", "odds", games=4, out=old, resume=True)
    resumed = tournament(mine, "odds", games=4, out=old, resume=True)
    assert log(resumed) == log(whole) and not fault_kinds(resumed)


def test_a_league_makes_a_new_version_of_a_bot_whose_listed_file_has_changed(write, cli):
    write("mine.py", says("open('word').read()"))
    write("league.yaml", "{bots: [{bot: mine.py, files: [word]}, odds], games: 2}")
    for word, news in [("a", "mine v1"), ("a", "Nothing to play"), ("bc", "New: mine v2")]:
        write("word", word)
        assert news in cli("league", "league.yaml", "--workers", 1).stdout


def test_starters_are_named_after_their_projects_and_a_script_points_to_its_folder(cli):
    need("node")
    for project in ("one", "two"):
        cli("new", project, "--lang", "javascript")
    run = tournament("one/bot", "two/bot/bot.yaml", games=2)
    assert {rating.name for rating in run.ratings} == {"one", "two"}
    assert "give its folder, one/bot" in cli("check", "one/bot/bot.js", status=1).stdout
    shutil.copy("one/bot/bot.js", "lone.js")
    assert '"node lone.js"' in cli("check", "lone.js", status=1).stdout


@pytest.mark.posix
def test_a_command_may_name_a_virtual_environment_that_is_not_copied(write):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "mine/.venv"], check=True)
    write("mine/main.py", program("reply['note'] = os.path.basename(sys.prefix)"))
    write("mine/bot.yaml", "command: .venv/bin/python main.py")
    run = tournament("mine", "odds", games=2)
    assert notes(run) == {".venv"} and files_of(run) == {"bot.yaml", "main.py"}
