"""What must hold on Linux, macOS and Windows alike. `.ci/windows` runs these under Wine."""

import hashlib
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from referee import RefereeError
from tests.machine import REFEREE, ROOT, eventually
from tests.playing import bot, fault_kinds, fault_reports, log, program, tournament

README_BOT = re.search(r'title="mine.py"\n(.*?)```', (ROOT / "README.md").read_text("utf-8"), re.S)[
    1
]
# The log that the first release wrote for the README's example with this seed, on Linux.
FIRST_RELEASES_LOG = "d561762001a0ed46f0302ff13a9e8da44e31dd6f2337b3842e8c993a21f516bb"
PATIENT = {"move": 30, "startup": 60}
LEAVE_A_CHILD = """\
child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])
with open(r'{here}/pids', 'a') as pids:
    print(os.getpid(), child.pid, file=pids)"""


def running(here):
    alive = []
    for pid in map(int, (here / "pids").read_text().split()):
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                alive.append(pid)
    return alive


@pytest.mark.parametrize("how", [["--workers", "2"], ["--isolation", "none"]], ids=" ".join)
def test_the_readmes_example_gives_the_same_log_on_every_system(write, cli, here, how):
    write("mine.py", README_BOT)
    write("first.yaml", "{bots: [mine.py, odds, bluffer, reader], games: 20, limits: {move: 30}}")
    assert "mine" in cli("tournament", "first.yaml", "--seed", 1, *how).stdout
    games = (here / "runs/first/games.jsonl").read_bytes()
    assert hashlib.sha256(games).hexdigest() == FIRST_RELEASES_LOG


def test_each_way_of_failing_is_the_same_kind_of_fault(write):
    ways = "lambda: os._exit(3), lambda: time.sleep(99), lambda: 1 / 0"
    write("bad.py", bot(f"print('last words')\n[{ways}][view.game]()"))
    run = tournament("bad.py", "odds", games=6, limits={"move": 1, "startup": 60})
    exited, late, raised = fault_reports(run)[:3]
    assert fault_kinds(run) == {"crash": 4, "timeout": 2} and "limits.move" in late["message"]
    assert "status 3" in exited["message"] and "last words" in exited["detail"]
    assert "ZeroDivisionError" in raised["message"]


def test_a_bot_that_hoards_memory_is_stopped(write):
    write("hog.py", bot("hoard = b'x' * (200 << 20); time.sleep(20)"))
    run = tournament("hog.py", "odds", games=2, limits=PATIENT | {"memory": "100MB"})
    assert ["limits.memory" in fault["message"] for fault in fault_reports(run)] == [True, True]


def test_no_process_outlives_its_match(write, here):
    write("messy.py", bot(LEAVE_A_CHILD.format(here=here), top="import subprocess"))
    run = tournament("messy.py", "odds", games=2, rules={"dice": 1}, limits=PATIENT)
    assert not fault_kinds(run) and eventually(lambda: not running(here))


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no hold on a killed parent's tree")
def test_no_process_outlives_a_referee_that_is_killed(write, here):
    write(
        "stuck.py",
        bot(LEAVE_A_CHILD.format(here=here) + "\ntime.sleep(99)", top="import subprocess"),
    )
    write("t.yaml", "{bots: [stuck.py, odds], games: 2, limits: {move: 99}}")
    with subprocess.Popen([*REFEREE, "tournament", "t.yaml", "--workers", "2"]) as referee:
        try:
            eventually(lambda: (here / "pids").exists() and running(here))
        finally:
            referee.kill()
    assert eventually(lambda: not running(here))


def test_a_command_may_have_spaces_and_the_systems_separator_in_its_paths(write):
    write("my bots/b é.py", program("reply['note'] = 'é'"))
    script = os.path.join("my bots", "b é.py")
    entrant = {"name": "b", "command": f'"{sys.executable}" "{script}"'}
    run = tournament(entrant, "odds", games=2, limits=PATIENT)
    assert not fault_kinds(run) and "é".encode() in log(run)


def test_a_manifest_is_built_and_played(write):
    write("mine/make.py", "import shutil; shutil.copy('source', 'made.py'); print('x' * 10**6)")
    write("mine/source", program())
    write("mine/bot.yaml", "{build: python make.py, command: python made.py}")
    assert not fault_kinds(tournament("mine", "odds", games=2, limits=PATIENT))


# On Windows a test cannot send Ctrl-C to one process, so the command raises the signal itself.
INTERRUPTIBLE = """
    import os, runpy, signal, sys, threading, time
    def press():
        while not os.path.exists("press"):
            time.sleep(0.02)
        signal.raise_signal(signal.SIGINT)
    threading.Thread(target=press, daemon=True).start()
    runpy.run_module("referee", run_name="__main__")
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_is_locked_until_ctrl_c_and_then_resumes(write, cli, here, workers):
    say = f"open(r'{here}/waiting', 'w'); time.sleep(0.05)"
    wait = f"while view.game and os.path.exists(r'{here}/wait'): {say}"
    write("b.py", bot(wait))
    write("wait", "")
    write("t.yaml", "{bots: [odds, reader, b.py], games: 4, seed: 1, limits: {move: 99}}")
    command = [sys.executable, write("run.py", INTERRUPTIBLE), "tournament", "t.yaml"]
    with subprocess.Popen([*command, f"--workers={workers}"], stderr=subprocess.PIPE) as referee:
        try:
            eventually((here / "waiting").exists)
            assert "another referee" in cli("tournament", "t.yaml", "--resume", status=2).stderr
        finally:
            write("press", "")
        said = referee.communicate()[1]
    assert referee.returncode == 130 and b"interrupted" in said and b"Traceback" not in said
    (here / "wait").unlink()
    cli("tournament", "t.yaml", "--resume", "--workers", 1)
    whole = tournament("odds", "reader", "b.py", seed=1, isolation="none")
    assert (here / "runs/t/games.jsonl").read_bytes() == log(whole)


@pytest.mark.skipif(sys.platform == "linux", reason="it is allowed here")
def test_the_sandbox_is_refused_with_the_way_to_get_one(write):
    write("b.py", bot())
    with pytest.raises(RefereeError, match=r"WSL 2.*container"):
        tournament("b.py", "odds", isolation="sandbox")


@pytest.mark.skipif(sys.platform == "linux", reason="each has tests of its own here")
def test_every_command_works(write, cli, here):
    cli("new", "mine")
    write("t.yaml", "{bots: [mine/mine.py, odds], games: 4, limits: {move: 30}}")
    write("knob.py", "def act(view, pick=0):\n    return view.legal_actions[-pick]")
    inline, small = ("--isolation", "none"), ("--rules", "{dice: 1, sides: 2}")
    assert len(json.loads(cli("tournament", "t.yaml", "--json").stdout)["ratings"]) == 2
    for command in [
        ["check", "mine/mine.py", "--limits", "{move: 30}"],
        ["compare", "mine/mine.py", "random", *inline],
        ["tune", "knob.py", "--param", "pick=0,1", "--field", "random", "--games", "1000", *inline],
        ["league", "t.yaml", "--out", "season"],
        ["replay", "runs/t", "--verify"],
        ["replay", "runs/t", "--game", "1", "--review", "--entrant", "mine"],
        ["replay", "runs/t", "--bot", "mine/mine.py"],
        ["ratings", "runs/t", "--stats"],
        ["report", "runs/t"],
        ["export", "runs/t", "--table", "moves"],
        ["odds"],
        ["solve", *small],
        ["exploit", "mine/mine.py", *small],
        ["list"],
    ]:
        assert cli(*command).stdout, command
    assert "You" in cli("play", "mine/mine.py", input="1 2\nquit\n").stdout


def test_a_game_is_played_in_a_browser_until_ctrl_c(write, cli, here):
    command = [
        sys.executable,
        write("run.py", INTERRUPTIBLE),
        "play",
        "--web",
        "--rules",
        "pirates",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as referee:
        try:
            address = referee.stdout.readline().split()[-1].decode()
            fetch = build_opener(ProxyHandler({})).open

            def position():
                return json.load(fetch(f"{address}position"))

            asked = eventually(lambda: (now := position())["words"] and now)
            bid = {"turn": asked["turn"], "type": "bid", "quantity": 10, "face": 6}
            fetch(f"{address}answer", json.dumps(bid).encode())
            eventually(lambda: position()["finish"])
            assert b"bluffer" in fetch(f"{address}games/1").read()
        finally:
            write("press", "")
        referee.communicate()
    assert referee.returncode == 130
    os.rename("runs/play", "my games")
    printed = cli("replay", "my games").stdout.rpartition("Replay one: referee")[2].strip()
    pasted = subprocess.run(f'"{sys.executable}" -m referee {printed} --html', shell=True)
    assert pasted.returncode == 0 and (here / "my games/game-1.html").exists()
    cli("play", input="quit\n")
    assert not (here / "runs/play").exists()
