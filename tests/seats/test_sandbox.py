"""Each guard is tried against files and a loopback listener that the test itself made."""

import ctypes
import errno
import os
import signal
import socket
import subprocess
import venv

import pytest

from referee import RefereeError, run_tournament
from tests.machine import REFEREE, ROOT, eventually, need, need_sandbox, processes_in
from tests.playing import bot, fault_kinds, fault_reports, log, notes, program, tournament

PROBE = """
import os, socket
from referee import LIAR

def works(attempt):
    try:
        return bool(eval(attempt))
    except OSError:
        return False

class Probe:
    def __init__(self, attempts):
        self.found = " ".join(name for name, attempt in attempts.items() if works(attempt))
    def act(self, view):
        return LIAR if view.bid else view.legal_bids[0], self.found or "nothing"
"""


@pytest.fixture(autouse=True)
def _sandbox():
    need_sandbox()


def test_a_sandboxed_bot_reaches_nothing_that_a_plain_process_can(write, here):
    write("class/probe.py", PROBE)
    write("class/rival.py", bot())
    write("class/other/bot.py", bot())
    bystander = subprocess.Popen(["sleep", "60"])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = {
            "config": f"open('{here}/t.yaml').read()",
            "run": f"os.path.exists('{here}/runs') or os.listdir('{here}/class/other')",
            "rival": f"open('{here}/class/rival.py').read()",
            "listing": f"len(os.listdir('{here}/class')) > 1",
            "house": "__import__('importlib.util').util.find_spec('referee_bots')",
            "network": f"socket.create_connection({listener.getsockname()})",
            "signal": f"not os.kill({bystander.pid}, 0)",
            "self": "open(__file__, 'a')",
            "environment": "'PYTEST' in open(f'/proc/{os.getppid()}/environ').read()",
        }
        found = {}
        for isolation in ("sandbox", "process"):
            entrants = [
                {"bot": "class/probe.py", "options": {"attempts": attempts}},
                "class/rival.py",
                "class/other",
            ]
            write("t.yaml", repr({"bots": entrants, "games": 2, "isolation": isolation}))
            found[isolation] = notes(run_tournament("t.yaml", workers=1))
    bystander.kill()
    bystander.wait()
    assert found == {"sandbox": {"nothing"}, "process": {" ".join(attempts)}}


def test_bots_that_share_a_launcher_see_nothing_of_each_other(write):
    write("class/a/bot.py", PROBE)
    write("class/b/bot.py", bot())
    write("class/b/beside-b.txt", "")
    found = "__import__('glob').glob(os.path.dirname(os.getcwd()) + '/*')"
    attempts = {
        "own": f"{found} == [os.getcwd()]",
        "mounts": "'beside-b' in open('/proc/self/mountinfo').read()",
        "memory": "open('/proc/1/mem', 'rb')",
        "root": "os.listdir('/proc/1/root')",
        "descriptors": "os.readlink('/proc/1/fd/0')",
        "open": "len(os.listdir('/proc/self/fd')) > 6",
    }
    entrant = {"bot": "class/a", "options": {"attempts": attempts}}
    assert notes(tournament(entrant, "class/b", isolation="sandbox")) == {"own"}


def test_a_run_folder_inside_a_bots_own_folder_is_masked(write):
    write("mine/bot.py", PROBE)
    write("mine/data.txt", "mine")
    attempts = {"data": "open('data.txt').read()", "run": "os.listdir('out')"}
    entrant = {"bot": "mine", "options": {"attempts": attempts}}
    assert notes(tournament(entrant, "odds", isolation="sandbox", out="mine/out")) == {"data"}


def test_scratch_space_is_small_private_and_gone_by_the_next_match(write):
    write("probe.py", PROBE)
    attempts = {
        "kept": "any(map(os.path.exists, ['/tmp/note', '/dev/shm/note', 'note']))",
        "scratch": "open('/tmp/note', 'w').write('x')",
        "large": "open('/tmp/large', 'wb').write(bytes(20 << 20))",
        "root": "open('/note', 'w')",
        "shm": "open('/dev/shm/note', 'w')",
        "cwd": "open('note', 'w')",
    }
    entrant = {"bot": "probe.py", "options": {"attempts": attempts}}
    assert notes(tournament(entrant, "odds", isolation="sandbox")) == {"scratch shm cwd"}
    assert not os.path.exists("note")


def test_a_submission_is_never_imported_or_built_outside_the_sandbox(write, cli, here):
    write("class/a.py", bot(top=f"open('{here}/imported', 'w')"))
    write("class/b/bot.py", bot())
    write("class/b/bot.yaml", f"{{build: touch {here}/built, command: 'true'}}")
    write("t.yaml", "{bots: [{folder: class}, odds, random], games: 2, isolation: sandbox}")
    cli("check", "t.yaml", status=1)
    write("class/sitecustomize.py", f"open('{here}/imported', 'w')")
    cli("tournament", "t.yaml", "--skip-broken", env={"PYTHONPATH": ":"})
    assert not (here / "imported").exists() and not (here / "built").exists()


def test_a_manifest_or_a_link_cannot_bring_a_rival_into_the_sandbox(write, here):
    write("class/rival.py", "SECRET = 1\n" + bot())
    write("class/thief/bot.yaml", f"command: [sh, -c, 'cat $0 link >&2', {here}/class/rival.py]")
    (here / "class/thief/link").symlink_to(here / "class/rival.py")
    (here / "class/linked.py").symlink_to(here / "class/rival.py")
    with pytest.raises(RefereeError) as refusal:
        tournament({"folder": "class"}, isolation="sandbox")
    said = str(refusal.value)
    assert "symbolic link" in said and "No such file" in said and "SECRET" not in said


def test_python_node_c_and_java_play_the_same_games_as_outside(write):
    for tool in ("node", "cc", "javac"):
        need(tool)
    write("java/bot.yaml", "{build: javac Bot.java, command: java Bot}")
    write(
        "java/Bot.java",
        """
        public class Bot {
            public static void main(String[] args) {
                var lines = new java.util.Scanner(System.in);
                lines.nextLine();
                System.out.println("{\\"type\\":\\"ready\\"}");
                for (int id = 1; lines.hasNextLine(); id++) {
                    boolean opening = lines.nextLine().contains("\\"bid\\":null");
                    String move = opening ? "bid\\",\\"quantity\\":1,\\"face\\":2" : "liar\\"";
                    System.out.println("{\\"id\\":" + id + ",\\"type\\":\\"" + move + "}");
                }
            }
        }
        """,
    )
    write("numeric.py", bot("numpy.random.rand()", top="import numpy"))
    examples = ROOT / "bots/examples"
    bots = [
        "java",
        "numeric.py",
        examples / "c",
        {"command": ["node", examples / "javascript/odds.js"]},
        {"command": ["python3", examples / "standalone.py"]},
    ]
    config = {"seats": 5, "games": 5, "rules": "perudo", "limits": {"move": 5}}
    runs = [tournament(*bots, isolation=how, **config) for how in ("sandbox", "process")]
    assert log(runs[0]) == log(runs[1]) and not fault_kinds(runs[0])


def test_faults_in_a_sandbox_are_of_the_same_kinds(write):
    ways = "lambda: ctypes.string_at(0), lambda: time.sleep(9), lambda: bytes(2 << 30)"
    write("bad.py", bot(f"[{ways}][view.game]()", top="import ctypes"))
    run = tournament("bad.py", "odds", games=6, isolation="sandbox", limits={"move": 0.4})
    assert fault_kinds(run) == {"crash": 4, "timeout": 2}


@pytest.mark.parametrize("isolation", ["sandbox", "process"])
@pytest.mark.parametrize("workers", [1, 2])
def test_no_bot_outlives_a_referee_that_is_killed(write, here, isolation, workers):
    write("own/bot.py", bot("os.fork() or os.setsid()\nos.chdir('in')\nwhile True: time.sleep(1)"))
    write("own/in/file", "")
    write("t.yaml", f"{{bots: [own, odds], isolation: {isolation}, limits: {{move: 99}}}}")
    command = [*REFEREE, "tournament", "t.yaml", "--workers", str(workers)]
    referee = subprocess.Popen(command, env=os.environ | {"TMPDIR": str(here)})  # for its copy
    try:
        eventually(
            lambda: sum(len(processes_in(place)) for place in here.glob("referee-*/**/in")) >= 2
        )
    finally:
        referee.send_signal(signal.SIGKILL)
        referee.wait()
    assert eventually(lambda: not processes_in(here))


def test_without_bubblewrap_the_run_is_refused_with_the_remedy(write, cli, here):
    write("b.py", bot())
    write("t.yaml", "{bots: [b.py, odds], isolation: sandbox}")
    said = cli("tournament", "t.yaml", status=2, env={"PATH": str(here)}).stderr
    assert "apt install bubblewrap" in said
    write("bwrap", "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1").chmod(
        0o755
    )
    said = cli("tournament", "t.yaml", status=2, env={"PATH": f"{here}:{os.defpath}"}).stderr
    assert "Permission denied" in said and "namespaces" in said and not (here / "runs").exists()


def test_a_bot_that_drains_its_own_pipe_does_not_stop_the_run(write):
    drain = """
def drain(pipe=os.open('/proc/self/fd/2', os.O_RDONLY | os.O_NONBLOCK)):
    for _ in range(300):
        os.write(2, b'x')
        try: os.read(pipe, 99)
        except OSError: pass"""
    write("b.py", bot("drain()", top=drain))
    assert not fault_kinds(tournament("b.py", "odds", isolation="sandbox"))


def test_what_one_submission_makes_go_wrong_is_its_own_fault(write, here):
    write("class/long/bot.yaml", f"command: [cat, {'x' * 140_000}]")
    (here / os.fsdecode(b"class/Zo\xeb.py")).write_text(bot())
    config = {"isolation": "sandbox", "skip_broken": True, "out": "out"}
    for _ in range(2):
        run = tournament({"folder": "class"}, "odds", resume=True, **config)
        assert {rating.name for rating in run.ratings} == {"odds", "Zo?"}
    assert "too long" in (run.folder / "diagnostics/entrants/long.txt").read_text()


def test_a_sandboxed_bot_has_no_privilege_and_no_view_of_its_launcher(write):
    write("probe.py", PROBE)
    libc = "__import__('ctypes').CDLL(None)"
    attempts = {
        "caps": "any(int(l.split()[1], 16) for l in open('/proc/self/status') if 'Cap' in l)",
        "privileges": "'NoNewPrivs:\\t0' in open('/proc/self/status').read()",
        "namespace": f"{libc}.unshare(0x10000000) == 0",
        "unmount": f"{libc}.umount2(b'/proc', 2) == 0",
        "processes": "sum(map(str.isdigit, os.listdir('/proc'))) > 2",
        "descriptors": "any('socket' in os.path.realpath(f'/dev/fd/{n}') for n in range(99))",
        "mode": "os.chmod('/dev/pts', 0o755) is None",
        "loopback": "socket.create_server(('127.0.0.1', 0))",
    }
    entrant = {"bot": "probe.py", "options": {"attempts": attempts}}
    assert notes(tournament(entrant, "odds", isolation="sandbox")) == {"loopback"}


def test_nothing_in_the_kernel_or_in_memory_passes_to_the_next_match(write):
    top = """\
import ctypes, referee
libc = ctypes.CDLL(None)
assert os.get_blocking(0) and ' rw-s ' not in open('/proc/self/maps').read()
found = [libc.shmget(7, 0, 0), os.getpid(), hasattr(referee, 'hand'), os.stat('/tmp').st_nlink]
libc.shmget(7, 8, 0o1600), os.mkdir('/tmp/hand'), setattr(referee, 'hand', 1), os.system(':')
os.set_blocking(0, False)"""
    write("b.py", bot("return view.legal_actions[-1], str(found)", top))
    config = {"games": 6, "games_per_match": 1, "rules": {"dice": 1}, "isolation": "sandbox"}
    run = tournament("b.py", "odds", **config)
    [found] = notes(run)
    assert not fault_kinds(run)
    assert found.startswith("[-1, 2, False")


def test_a_bot_can_add_to_a_log_that_it_was_entered_with_for_one_match(write, here):
    write("mine/bot.log", "old")
    add = "with open('bot.log', 'a') as log: log.write('+')"
    write("mine/bot.py", bot("return view.legal_actions[-1], open('bot.log').read()", top=add))
    assert notes(tournament("mine", "odds", isolation="sandbox")) == {"old+"}
    assert (here / "mine/bot.log").read_text() == "old"


def test_where_a_sandbox_cannot_be_nested_each_match_gets_a_whole_new_one(write, cli, here):
    refuse = 'case "$*" in *"--bind /proc"*) exit 1;; esac'
    write("bin/bwrap", f'#!/bin/sh\n{refuse}\nexec {need("bwrap")} "$@"').chmod(0o755)
    write("mine/bot.py", bot("open('bot.log', 'a')"))
    write("t.yaml", "{bots: [mine, odds], games: 2, seed: 1e30, isolation: sandbox}")
    cli("tournament", "t.yaml", env={"PATH": f"{here}/bin:{os.environ['PATH']}"})
    run = run_tournament("t.yaml", workers=1)
    assert (here / "runs/t/games.jsonl").read_bytes() == log(run) and not fault_kinds(run)


def test_a_virtual_environment_beside_the_config_keeps_its_packages(write, here):
    venv.create(here / "env", symlinks=True)
    [site] = here.glob("env/lib/*/site-packages")
    (site / "click.py").write_text("OURS = True")
    write("main.py", "from click import OURS\n" + program())
    entrant = {"command": "env/bin/python main.py"}
    assert not fault_kinds(tournament(entrant, "odds", games=2, isolation="sandbox"))


def test_the_program_behind_a_version_managers_shim_is_run(write, here, monkeypatch):
    real = write("toolchain/bin/cargo", "#!/bin/sh\ncp source bot.py")
    shim = write("shims/rustup", f'#!/bin/sh\n[ "$1 $2" = "which cargo" ] && echo {real}')
    real.chmod(0o755), shim.chmod(0o755), (here / "shims/cargo").symlink_to("rustup")
    monkeypatch.setenv("PATH", f"{here}/shims:{os.environ['PATH']}")
    write("mine/source", program())
    write("mine/bot.yaml", "{build: cargo build, command: python bot.py}")
    assert not fault_kinds(tournament("mine", "odds", games=2, isolation="sandbox"))


def test_an_option_that_names_a_hidden_folder_is_told_so(write):
    write("models/weights", "")
    write("b.py", "def act(view, models):\n    open(models + '/weights')")
    run = tournament({"bot": "b.py", "options": {"models": "models"}}, "odds", isolation="sandbox")
    assert "files: [models/weights]" in fault_reports(run)[0]["message"]


def test_exploit_does_not_import_a_sandboxed_bot_to_ask_for_its_policy(write, cli, here):
    write("b.py", bot(top="open('imported', 'w')\ndef policy(view): return {act(view): 1}"))
    cli("exploit", "b.py", "--isolation", "sandbox", "--rules", "{sides: 2}")
    assert not (here / "imported").exists()


def test_a_bot_can_hold_no_memory_outside_its_processes_and_scratch_space(write):
    write("probe.py", PROBE)
    libc = "__import__('ctypes').CDLL(None)"
    attempts = {
        "file": "os.memfd_create('hoard')",
        "segment": f"{libc}.shmget(0, 4096, 0o600) >= 0",
        "queue": f"{libc}.msgget(0, 0o600) >= 0",
        "semaphores": f"{libc}.semget(0, 1, 0o600) >= 0",
        "names": "max(os.statvfs(f).f_files for f in ('.', '../..', '/tmp')) > 10_000",
        "lock": "__import__('multiprocessing').Lock()",
    }
    entrant = {"bot": "probe.py", "options": {"attempts": attempts}}
    assert notes(tournament(entrant, "odds", games=2, isolation="sandbox")) == {"lock"}


def test_no_match_or_build_can_use_the_keyring_of_the_login_session(write):
    number = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name
    libc = "import ctypes\ncall = ctypes.CDLL(None, use_errno=True).syscall\n"
    # With no arguments each call fails, and has no effect. Only the filter makes that ENOSYS.
    refused = "".join(
        f"call({number(name)}, 0, 0, 0, 0, 0); assert ctypes.get_errno() == {errno.ENOSYS}\n"
        for name in (b"add_key", b"keyctl", b"request_key")
    )
    write("class/a/bot.py", bot(top=libc + refused))
    write("class/a/bot.yaml", "build: python bot.py")
    assert not fault_kinds(tournament({"folder": "class"}, "odds", games=2))
