"""The code that is recorded is the code that plays."""

import hashlib
import shutil
import sys
from pathlib import Path
from tempfile import gettempdir

import pytest

from referee import RefereeError, read_games, run_tournament
from tests.machine import need_sandbox
from tests.playing import bot, fault_kinds, log, notes, program, record, says, tournament

LEVELS = ["none", "process", "sandbox"]


@pytest.mark.parametrize("isolation", LEVELS)
def test_a_bot_saved_again_in_mid_run_plays_on_as_recorded(write, here, isolation):
    if isolation == "sandbox":
        need_sandbox()
    originals = {
        "mine.py": says("'old'"),
        "folder/bot.py": says("open('word').read()"),
        "folder/word": "old",
        "main.py": program("reply['note'] = 'old'"),
    }
    for name, text in originals.items():
        write(name, text)
    saves = f"for p in map(Path, {[str(here / name) for name in originals]}):\n"
    saves += "    p.write_text(p.read_text().replace('old', 'new'))"
    write("editor.py", bot(saves, top="from pathlib import Path"))
    editor = {"bot": "editor.py", "isolation": "none"}
    bots = "mine.py", "folder", {"command": "python main.py"}
    run = tournament(editor, *bots, format="gauntlet", games=2, isolation=isolation)
    assert (here / "folder/word").read_text() == "new"
    assert notes(run) == {"old"} and not fault_kinds(run)
    recorded = {digest for entrant in record(run)["bots"] for digest in entrant["files"].values()}
    kept = [path for path in run.folder.glob("bots/*/**/*") if path.is_file()]
    assert {hashlib.sha256(path.read_bytes()).hexdigest() for path in kept} == recorded
    assert "legal_actions[0]" not in (run.folder / "report.html").read_text(encoding="utf-8")


def test_a_file_added_since_is_not_seen_by_a_resumed_bot(write):
    write("mine/bot.py", says("str(os.path.exists('weights.json'))"))
    tournament("mine", "odds", games=2, out="out")
    write("mine/weights.json", "{}")
    assert notes(tournament("mine", "odds", games=6, out="out", resume=True)) == {"False"}


@pytest.mark.parametrize("item", ["all/mine", {"folder": "all"}])
def test_a_bot_that_appends_to_its_log_resumes_and_its_stored_copy_is_unchanged(write, here, item):
    first_move = "view.round == 0 and len(view.moves) < 2"
    write("all/mine/bot.py", bot(f"if {first_move}: open('moves.log', 'a').write('.')"))
    write("all/mine/moves.log", "|")
    for games in (20, 40):
        run = tournament(item, "odds", games=games, out="out", resume=True, isolation="none")
    [stored] = run.folder.glob("bots/*/moves.log")
    assert stored.read_text() == "|"
    assert (run.folder / "diagnostics/written/mine/moves.log").read_text() == "|" + "." * 40
    assert (here / "all/mine/moves.log").read_text() == "|"


def test_a_command_keeps_a_word_that_is_no_path(write):
    write("mine/__main__.py", program("reply['note'] = sys.argv[1] + open('word').read()"))
    write("word", "!")
    command = {"command": "python -m mine mine", "files": ["word"]}
    assert notes(tournament(command, "odds", games=2)) == {"mine!"}


def test_a_run_resumes_and_is_appealed_from_its_copies_once_the_originals_are_gone(
    write, cli, here
):
    write("home/class/student01.py", bot("return view.rng.choice(view.legal_actions[:2])"))
    write("home/mine/bot.py", bot("return view.legal_actions[int(open('n').read())]"))
    write("home/mine/n", "0")
    write("home/class/judy.py.txt", "")
    write("home/t.yaml", "{bots: [{folder: class}, mine, odds], games: 2, isolation: none}")
    whole = log(run := run_tournament("home/t.yaml", out="out"))
    write("home/mine/n", "-1")
    with pytest.raises(RefereeError, match=r"(?s)mine has been edited.*tournament out --resume"):
        run_tournament("home/t.yaml", out="out", resume=True)
    before = record(run)
    shutil.rmtree("home")
    moved = run.folder.rename("moved")
    (moved / "games.jsonl").write_bytes(b"")
    run = run_tournament(moved, resume=True)
    assert log(run) == whole and record(run) == before
    appeal = cli("replay", moved, "--bot", moved / "bots/mine.json")
    assert "mine would have moved differently in 0 of" in appeal.stdout
    next(moved.glob("bots/*/n")).write_text("-1")
    with pytest.raises(RefereeError, match="changed since the bot entered"):
        run_tournament(moved, resume=True)


def test_a_config_whose_bot_is_gone_resumes_from_the_copy(write):
    path = write("mine.py", says("'kept'"))
    tournament("mine.py", "odds", games=2, out="out", isolation="none")
    path.unlink()
    with pytest.warns(match="mine is gone"):
        run = tournament("mine.py", "odds", games=4, out="out", resume=True, isolation="none")
    assert notes(run) == {"kept"} and run.ratings[0].games == 4


def test_a_sandboxed_bot_sees_no_copy_of_a_rival_even_in_a_run_within_its_folder(write, here):
    need_sandbox()
    write("rival.py", bot())
    top = "import glob, tempfile\nwhere = [os.getcwd(), '/tmp', " + f"{str(here)!r}]\n"
    top += "seen = [f for w in where for f in glob.glob(w + '/**/rival.*', recursive=True)]"
    write("spy/bot.py", says("str([f for f in seen if not f.endswith('.txt')])", top))
    for out in ("spy/first", "spy/second"):
        assert notes(tournament("spy", "rival.py", games=2, isolation="sandbox", out=out)) == {"[]"}


def test_a_manifest_with_only_a_build_builds_and_then_plays_bot_py(write):
    write("mine/bot.yaml", "build: [python, -c, \"open('made', 'w').write('built')\"]")
    write("mine/bot.py", says("open('made').read()"))
    assert notes(tournament("mine", "odds", games=2)) == {"built"}


def test_an_entrants_own_limits_hold_for_it_alone_and_are_recorded(write):
    write("slow.py", bot(top="time.sleep(0.3)"))
    patient = {"name": "patient", "bot": "slow.py", "limits": {"startup": "20s"}}
    limits = {"startup": "200ms", "move": "5s"}
    run = tournament(patient, "slow.py", "odds", limits=limits, skip_broken=True, games=2)
    first, second = record(run)["bots"]
    assert (first["limits"]["startup"], first["limits"]["move"]) == (20, 5)
    assert "limits" not in second and record(run)["left_out"][0]["name"] == "slow"
    with pytest.raises(RefereeError, match="patient had other limits"):
        patient["limits"] = {"startup": "30s"}
        tournament(patient, "odds", limits=limits, games=2, out=run.folder, resume=True)


@pytest.mark.parametrize("line", ["isolation: none", "limits: {move: 1min}"])
def test_a_submission_cannot_choose_its_own_isolation_or_limits(write, line):
    write("class/sly/bot.yaml", line)
    write("class/sly/bot.py", bot())
    with pytest.raises(RefereeError, match="unknown key"):
        tournament({"folder": "class"}, "odds")


def test_marked_challengers_get_the_same_dice_and_never_meet(here):
    twins = [{"name": name, "bot": "bluffer", "challenger": True} for name in "ab"]
    games = list(read_games(tournament("odds", *twins, format="gauntlet")))
    a, b = ([game.rounds for game in games if name in game.players] for name in "ab")
    assert a == b and len(a) + len(b) == len(games) == 8
    with pytest.raises(RefereeError, match="format: gauntlet"):
        tournament("odds", *twins)


@pytest.mark.linux
@pytest.mark.parametrize("packed", [False, True])
def test_a_path_too_long_to_store_is_charged_to_its_own_submission(write, here, packed):
    write("class/a/bot.py", bot())
    deep = Path("class/a", *["d" * 200] * 19)
    deep.mkdir(parents=True)
    (deep / "file").touch()
    if packed:
        shutil.make_archive("class/a", "gztar", "class/a")
        shutil.rmtree("class/a")
    out = here / ("long" * 50) / ("long" * 10)
    config = {"games": 2, "isolation": "process", "skip_broken": True, "out": out}
    run = tournament({"folder": "class"}, "odds", "random", **config)
    assert "past the limit of 512 bytes" in record(run)["left_out"][0]["reason"]


@pytest.mark.posix
@pytest.mark.parametrize("name", [r"C:\Users\me\log.txt", r"\log", r"..\log"])
def test_a_file_named_like_a_windows_path_is_stored_and_read_back(write, name):
    write("mine/bot.py", says(f"open({name!r}).read()"))
    write(f"mine/{name}", "kept")
    copy = tournament("mine", "odds", games=2, isolation="none").folder / "bots/mine.json"
    assert notes(tournament(str(copy), "odds", games=2, isolation="none")) == {"kept"}


def test_a_run_holds_no_path_of_this_machine_even_where_a_bot_crashed(write, here):
    write("mine.py", bot("json.loads('no')", "import json"))
    run = tournament("mine.py", "odds", games=2)
    assert 'File "mine.py"' in (run.folder / "diagnostics/stderr/mine.txt").read_text("utf-8")
    stored = b"".join(path.read_bytes() for path in run.folder.rglob("*") if path.is_file())
    assert not [
        place for place in (gettempdir(), here, sys.prefix) if f"{place}/".encode() in stored
    ]
