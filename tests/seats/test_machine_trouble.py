"""What is wrong with the machine is not charged to a bot."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from referee import play
from referee._seats.cores import cpu_quotas
from tests.machine import REFEREE, eventually, need_sandbox
from tests.playing import bot, fault_kinds, fault_reports, tournament

pytestmark = pytest.mark.linux

LIKE_MACOS = """
    import os, resource
    del os.pidfd_open
    allowed = resource.setrlimit
    def setrlimit(limit, values):
        if limit == resource.RLIMIT_DATA:
            raise ValueError("current limit exceeds maximum limit")
        allowed(limit, values)
    resource.setrlimit = setrlimit
"""
SPIN = "end = time.process_time() + 0.1\nwhile time.process_time() < end: pass"


def test_a_refused_memory_limit_is_one_warning_and_memory_is_still_checked(write, cli, here):
    write("macos/sitecustomize.py", LIKE_MACOS)
    write("good.py", bot())
    write("hog.py", bot("hoard = b'x' * (200 << 20); time.sleep(30)"))
    write("t.yaml", "{bots: [good.py, hog.py, odds], games: 2, limits: {memory: 99MB, move: 30}}")
    done = cli("tournament", "t.yaml", "--workers", 2, env={"PYTHONPATH": str(here / "macos")})
    assert done.stderr.count("warning:") == 1 and "not in force" in done.stderr
    assert "hog: 4 crash" in done.stdout and "used more than 99MB" in done.stdout
    assert "good: " not in done.stdout


def test_a_launcher_that_cannot_start_is_our_failure_and_leaves_nobody_out(write, cli, here):
    breaks = "import sys\nif 'server' in str(sys.orig_argv): sys.modules['select'] = None"
    write("broken/sitecustomize.py", breaks)
    write("t.yaml", "bots: [b.py, odds, random]")
    write("b.py", bot())
    env = {"PYTHONPATH": str(here / "broken")}
    said = cli("tournament", "t.yaml", "--skip-broken", status=2, env=env).stderr
    assert "referee's own launcher" in said and "select" in said and "b.py" not in said


def test_a_hard_limit_on_file_size_does_not_stop_a_sandbox(write):
    need_sandbox()
    write("b.py", bot())
    write("p.py", 'import sys\nprint(\'{"type":"ready"}\', flush=True)\nsys.stdin.read()')
    bots = "[b.py, {command: python p.py, limits: {move: 10ms}}]"
    write("t.yaml", f"{{bots: {bots}, games: 2, isolation: sandbox}}")
    command = ["sh", "-c", 'ulimit -f 400000; exec "$@"', "sh", *REFEREE, "tournament", "t.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("group", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "100000 100000"}, [1]),
        ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, [1.5]),
        (
            "3:cpu,cpuacct:/docker/id\n2:cpuset:/",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "25000"},
            [2],
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_a_containers_quota_of_cores_is_found(write, here, group, files, quotas):
    write("proc/self/cgroup", group)
    for name, text in files.items():
        write(f"sys/fs/cgroup/{name}", text + "\n")
    assert list(cpu_quotas(here)) == quotas


def test_a_pause_of_the_whole_run_is_no_timeout(write, here):
    asked = f"open(r'{here}/asked', 'w')\nwhile not os.path.exists(r'{here}/go'): time.sleep(0.01)"
    write("b.py", bot(asked))
    write("t.yaml", "{bots: [b.py, odds], games: 2, limits: {move: 2s}}")
    command = [*REFEREE, "tournament", "t.yaml", "--workers", "1"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as referee:
        eventually((here / "asked").exists)
        ours = [referee, *referee.children(recursive=True)]
        for process in ours:
            process.suspend()
        time.sleep(2.5)
        for process in ours:
            process.resume()
        time.sleep(0.1)
        write("go", "")
        said = referee.communicate()[0]
    assert referee.returncode == 0 and "timeout" not in said


@pytest.fixture
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    yield
    os.sched_setaffinity(0, cores)


def test_by_default_there_are_no_more_bots_at_work_than_cores(write, here, one_core):
    write("b.py", bot(f"open(r'{here}/launchers', 'a').write(f'{{os.getppid()}} ')\n{SPIN}"))
    config = {"games": 8, "games_per_match": 1, "rules": {"dice": 1}, "limits": {"move": 30}}
    assert not fault_kinds(tournament("b.py", "odds", workers=None, **config))
    assert len(set((here / "launchers").read_text().split())) == 1


def test_a_timeout_on_an_overloaded_machine_says_how_little_time_the_bot_had(write, one_core):
    write("b.py", bot(SPIN))
    spin = [sys.executable, "-I", "-S", "-c", "while True: pass"]
    crowd = []

    class Crowd:  # which arrives once the bot is ready, so that starting is not slow
        def act(self, view):
            crowd.extend(subprocess.Popen(spin, start_new_session=True) for _ in range(8))
            return view.legal_actions[0]

    try:
        with pytest.warns(UserWarning, match=r"had only 0\.\d+ s of processor.*fewer --workers"):
            play([Crowd, {"bot": "b.py", "isolation": "process", "limits": {"move": 0.3}}], seed=1)
    finally:
        for process in crowd:
            process.kill()
            process.wait()


def test_a_bot_that_sleeps_past_its_limit_is_not_told_of_load(write):
    write("b.py", bot("time.sleep(9)"))
    run = tournament("b.py", "odds", games=2, limits={"move": 0.2})
    assert fault_reports(run)[0]["message"] == "gave no answer within 0.2 s (limits.move)"


@pytest.mark.parametrize("module", ["click", "msgspec", "yaml"])
def test_ctrl_c_while_the_command_is_loading_is_an_interruption(write, cli, here, module):
    write(f"slow/{module}.py", f"import os, time\nos.kill(os.getpid(), {signal.SIGINT:d})")
    done = cli("tournament", "t.yaml", status=130, env={"PYTHONPATH": str(here / "slow")})
    assert done.stderr == "interrupted\n"


def test_running_out_of_descriptors_leaves_no_entrant_out(write):
    write("b.py", bot())
    write("t.yaml", "bots: [b.py, odds, random]")
    command = ["sh", "-c", 'ulimit -n 10; exec "$@"', "sh", *REFEREE, "tournament", "t.yaml"]
    done = subprocess.run([*command, "--skip-broken"], capture_output=True, text=True)
    assert done.returncode == 2 and "no bot is to blame" in done.stderr


@pytest.mark.posix
def test_an_interrupt_as_a_match_ends_is_still_an_interrupt(write, monkeypatch):
    close, interrupted = os.close, []

    def close_and_interrupt(descriptor):
        close(descriptor)
        if not interrupted and sys._getframe(2).f_code.co_name == "end_match":
            interrupted.append(descriptor)
            raise KeyboardInterrupt

    write("mine.py", bot())
    monkeypatch.setattr(os, "close", close_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        tournament("mine.py", "odds", games=2, isolation="process", workers=1)
