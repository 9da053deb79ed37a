"""A sandboxed bot runs only on its own clock and cores, and pays for no other program's load."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from referee import read_games
from tests.machine import need, need_sandbox
from tests.playing import bot, fault_kinds, program, tournament

ONE_ROUND = {"games": 2, "rules": {"dice": 1}, "isolation": "sandbox"}
WORK = """
import ctypes, mmap, signal
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass

used = memoryview(mmap.mmap(-1, 128)).cast("d")  # each helper's processor time
def start_helpers(count):
    for number in range(count):
        if os.fork() == 0:
            os.fork() and os._exit(0)
            os.setsid(), os.setpgid(0, 0), os.sched_setaffinity(0, range(os.cpu_count()))
            while True: used[number] = time.process_time()
        os.wait()
"""
# It bids the least that it can for `quick` moves, starts its helpers, and then notes their gain.
PONDERER = """
moves, answered = 0, None
def ponder(view, quick):
    global moves, answered
    moves += 1
    if answered is not None:
        return LIAR, str(sum(used) - answered)
    if moves > quick:
        start_helpers(2)
        answered = sum(used)
    return view.legal_actions[0]
"""


@pytest.fixture(autouse=True)
def _sandbox():
    need_sandbox()


@pytest.fixture
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    yield
    os.sched_setaffinity(0, cores)


@contextmanager
def busy_programs(count):
    spin = [sys.executable, "-I", "-S", "-c", "while True: pass"]
    crowd = [subprocess.Popen(spin, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for process in crowd:
            process.kill()
            process.wait()


def notes(run):
    return [text for game in read_games(run) for r in game.rounds for _, text in r.notes]


def test_sixteen_busy_children_do_not_make_a_rival_time_out(write, one_core):
    write("hog.py", bot("start_helpers(16)", WORK))
    write("rival.py", bot("spin(0.1)", WORK))
    hog = {"bot": "hog.py", "limits": {"move": 30}}
    assert not fault_kinds(tournament(hog, "rival.py", limits={"move": 0.3}, **ONE_ROUND))


@pytest.mark.parametrize(("quick", "nested"), [(0, True), (24, True), (0, False)])
def test_a_bots_helpers_do_not_run_while_its_rival_thinks(write, cli, here, quick, nested):
    write("sly.py", bot(f"return ponder(view, {quick})", WORK + PONDERER))
    wait = f"time.sleep(0.4 * (len(view.moves) in ({2 * quick + 1}, {2 * quick + 2})))"
    write("rival.py", bot(f"{wait}\nreturn view.legal_actions[0]"))
    rules = {"preset": "basic", "dice": 6, "max_rounds": 1}
    config = {"bots": ["sly.py", "rival.py"], "rules": rules, "limits": {"move": 30}}
    write("t.yaml", repr(ONE_ROUND | config))
    refuse = "" if nested else 'case "$*" in *"--bind /proc"*) exit 1;; esac'
    write("bin/bwrap", f'#!/bin/sh\n{refuse}\nexec {need("bwrap")} "$@"').chmod(0o755)
    cli("tournament", "t.yaml", "--out", "run", env={"PATH": f"{here}/bin:{os.environ['PATH']}"})
    gains = [*map(float, notes("run"))]
    assert len(gains) == 2 and max(gains) < 0.1


def test_a_bot_cannot_arrange_to_be_woken_or_to_leave_its_group_or_core(write, one_core):
    tries = """
import ctypes, fcntl, signal, threading
libc = ctypes.CDLL(None)
def works(attempt):
    try: return attempt() != -1
    except OSError: return False
def in_child(move):
    if not (child := os.fork()):
        move(), os._exit(os.getpgrp() == os.getpid())
    return 0 if os.waitpid(child, 0)[1] else -1
tries = {
    "harmless": lambda: os.kill(0, signal.SIGURG),
    "kill": lambda: os.kill(0, signal.SIGCONT),
    "wide": lambda: libc.kill(0, ctypes.c_long(2**32 + signal.SIGCONT)),
    "thread": lambda: -bool(libc.pthread_kill(ctypes.c_ulong(threading.get_ident()), 18)),
    "timer": lambda: libc.timer_create(1, None, ctypes.create_string_buffer(16)),
    "input": lambda: fcntl.fcntl(2, fcntl.F_SETSIG, signal.SIGCONT),
    "death": lambda: libc.prctl(1, signal.SIGCONT),
    "session": lambda: in_child(os.setsid),
    "group": lambda: in_child(lambda: os.setpgid(0, 0)),
    "cores": lambda: os.sched_setaffinity(0, range(99)) or -(len(os.sched_getaffinity(0)) == 1),
}
found = " ".join(name for name, attempt in tries.items() if works(attempt))
"""
    write("a.py", bot("return view.legal_actions[-1], found", tries))
    write("b.py", "import os\n" + tries + program("reply['note'] = found"))
    run = tournament("a.py", {"command": "python b.py"}, **ONE_ROUND)
    assert set(notes(run)) == {"harmless"}


def test_time_for_which_other_programs_hold_the_core_is_not_counted(write, one_core):
    write("b.py", bot("spin(0.15)", WORK))
    config = ONE_ROUND | {"limits": {"move": 0.3}}
    with busy_programs(3):
        assert not fault_kinds(tournament("b.py", "odds", **config))


@pytest.mark.parametrize(
    "delay",
    [
        "start_helpers(3); spin(0.2)",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n"  # so that nobody is told their time
        "for _ in range(200): os.fork() or os._exit(spin(0.002) or 0); os.sched_yield()\n"
        "while time.monotonic() < began + 0.4: os.sched_yield()",
        "for _ in range(400): time.sleep(0.001)",
    ],
    ids=["children", "short-lived children", "naps"],
)
def test_a_wait_that_a_bot_causes_itself_is_counted(write, one_core, delay):
    write("b.py", bot(f"began = time.monotonic()\n{delay}", WORK))
    run = tournament("b.py", "odds", limits={"move": 0.25}, **ONE_ROUND)
    assert fault_kinds(run) == {"timeout": 2}
