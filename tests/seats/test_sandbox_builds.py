"""Toolchains in a sandbox, and who is blamed for what a build leaves behind."""

import os
import shutil

import pytest

from referee import read_games
from referee._seats.sandbox.runtimes import installation
from tests.machine import need, need_sandbox
from tests.playing import bot, fault_kinds, program, tournament


@pytest.fixture(autouse=True)
def _sandbox():
    need_sandbox()


@pytest.fixture
def toolchain(write, tmp_path_factory, monkeypatch):
    """Install a compiler that finds its parts from where it really is, as Go's does."""
    root = tmp_path_factory.mktemp("installed") / "dice-1.0"

    def toolchain(folder):
        write(root / "lib/runtime", "")
        write(root / "pkg/tool/template", program())
        write(root / "VERSION", "")
        write(root / ".token", "")
        write(root / "credentials", "").chmod(0o600)
        script = f"""
            #!/bin/sh -e
            cd {root}; test -e VERSION; test ! -e .token; test ! -e credentials
            cp pkg/tool/template "$OLDPWD/main.py"
        """
        write(root / folder / "dicec", script).chmod(0o755)
        monkeypatch.setenv("PATH", f"{root / folder}:{os.environ['PATH']}")
        return root

    return toolchain


@pytest.mark.parametrize(("folder", "build"), [("bin", "dicec"), ("", "sh -c dicec")])
def test_a_build_sees_a_whole_toolchain_but_for_its_secrets(write, toolchain, folder, build):
    toolchain(folder)
    write("class/a/bot.yaml", f"{{build: {build}, command: python main.py}}")
    assert not fault_kinds(tournament({"folder": "class"}, "odds", games=2, isolation="sandbox"))


def test_a_folder_of_someones_own_files_is_not_taken_for_a_toolchain(toolchain, monkeypatch):
    root = toolchain("bin")
    assert str(root / "pkg") in installation(root / "bin", [])
    assert not installation(root / "bin", [str(root / "pkg/class.yaml")])
    monkeypatch.setenv("HOME", str(root))
    assert not installation(root / "bin", [])
    shutil.copytree(root, root / ".local")
    assert not installation(root / ".local/bin", [])


def test_a_sandbox_has_a_user_and_a_host_that_are_not_ours(write):
    top = "import getpass, grp, os, pwd, socket"
    found = (
        "' '.join([getpass.getuser(), *(user.pw_name for user in pwd.getpwall()), "
        "pwd.getpwuid(os.getuid()).pw_dir, grp.getgrgid(os.getgid()).gr_name, "
        "socket.gethostbyname(socket.gethostname())])"
    )
    write("a.py", bot(f"return view.legal_actions[0], {found}", top))
    write("b.py", top + program(f"reply['note'] = {found}"))
    run = tournament("a.py", {"command": "python b.py"}, games=2, isolation="sandbox")
    notes = {note for game in read_games(run) for r in game.rounds for _, note in r.notes}
    assert notes == {"bot bot /tmp bot 127.0.0.1"} and not fault_kinds(run)


def test_whatever_a_build_leaves_is_charged_to_that_entrant_alone(write):
    builds = ["mkfifo pipe", "mkdir shut; chmod 0 shut bot.py", "rm bot.py; mkfifo bot.py"]
    for number, build in enumerate(builds):
        write(f"class/{number}/bot.py", bot())
        write(f"class/{number}/bot.yaml", f"build: sh -c '{build}'")
    config = {"games": 2, "skip_broken": True, "limits": {"startup": 1}}
    run = tournament({"folder": "class"}, "odds", "random", **config)
    assert {"odds", "random", "0"} == {rating.name for rating in run.ratings}


def test_a_launcher_that_fails_with_no_bot_in_it_stops_the_run(write, cli, here):
    refuse = 'case "$*" in *sandbox.server*) echo worn out >&2; exit 1;; esac'
    write("bin/bwrap", f'#!/bin/sh\n{refuse}\nexec {need("bwrap")} "$@"').chmod(0o755)
    write("a.py", bot())
    write("t.yaml", "{bots: [a.py, odds, random], isolation: sandbox}")
    path = {"PATH": f"{here}/bin:{os.environ['PATH']}"}
    said = cli("tournament", "t.yaml", "--skip-broken", env=path, status=2).stderr
    assert "no bot is to blame: worn out" in said


@pytest.mark.parametrize("nested", [True, False])
def test_a_working_directory_inside_the_copy_keeps_its_files_and_leads_nowhere(
    write, cli, here, nested
):
    write("lib/data", "")
    write("good/bot.py", bot("open('../lib/data'), open('bot.py'), open('new', 'w')"))
    swap = "cd .. && mv sly moved && ln -s /proc/1/root/usr/bin sly"
    write(
        "sly/bot.yaml",
        f"{{build: [sh, -c, '{swap}'], command: [sh, -c, 'ls cat >&2 && echo escaped >&2']}}",
    )
    bots = [{"bot": name, "files": ["lib"]} for name in ("good", "sly")]
    write("t.yaml", repr({"bots": [*bots, "odds"], "games": 2, "isolation": "sandbox"}))
    refuse = "" if nested else 'case "$*" in *"--bind /proc"*) exit 1;; esac'
    write("bin/bwrap", f'#!/bin/sh\n{refuse}\nexec {need("bwrap")} "$@"').chmod(0o755)
    cli("tournament", "t.yaml", "--skip-broken", env={"PATH": f"{here}/bin:{os.environ['PATH']}"})
    pages = here / "runs/t/diagnostics/entrants"
    assert "No faults" in (pages / "good.txt").read_text()
    assert "left out" in (said := (pages / "sly.txt").read_text()) and "escaped" not in said


def test_naming_a_program_in_the_users_own_bin_shows_none_of_its_neighbours(
    write, tmp_path_factory, monkeypatch
):
    home = tmp_path_factory.mktemp("home")
    for name in ("bin/backup", "conf/token", "lib/runtime"):
        write(home / name, "")
    script = f"cd {home}; test -e lib/runtime; test ! -e bin/backup; test ! -e conf"
    write(home / "bin/dicec", f"#!/bin/sh -e\n{script}").chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    write("class/a/bot.py", bot())
    write("class/a/bot.yaml", "build: dicec")
    assert not fault_kinds(tournament({"folder": "class"}, "odds", games=2))
