"""Bots' own packages, as uv installs them from a folder of wheels."""

import json
import os
import re
import shutil
import socket
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from referee import RefereeError, read_games
from tests.machine import need_sandbox
from tests.playing import bot, program, tournament


@pytest.fixture
def wheel(here, monkeypatch):
    """Put a wheel in the only place that packages come from."""
    (here / "wheels").mkdir()
    for name in [name for name in os.environ if re.match("(PIP|UV)_.*INDEX", name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("UV_FIND_LINKS", "wheels")
    monkeypatch.setenv("PIP_NO_INDEX", "On")
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(here / "cache/uv"))

    def wheel(name, version, needs=None):
        info = f"{name}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        with zipfile.ZipFile(here / f"wheels/{name}-{version}-py3-none-any.whl", "w") as file:
            file.writestr(f"{name}/__init__.py", f"__version__ = '{version}'")
            file.writestr(
                f"{info}/METADATA", metadata + (f"Requires-Dist: {needs}\n" if needs else "")
            )
            file.writestr(
                f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            )
            file.writestr(f"{info}/RECORD", "")

    return wheel


def telling(module, top=""):
    return bot(f"return view.legal_actions[0], {module}.__version__", f"{top}\nimport {module}")


def block(requirement):
    return f'# /// script\n# dependencies = [\n#   "{requirement}",\n# ]\n# ///'


def versions_seen(run):
    return {
        (game.players[round.moves[move].seat], note)
        for game in read_games(run)
        for round in game.rounds
        for move, note in round.notes
    }


def record(run):
    return json.loads((run.folder / "run.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("isolation", ["none", "process", "sandbox"])
def test_bots_that_need_different_versions_meet_at_one_table(wheel, write, isolation):
    if isolation == "sandbox":
        need_sandbox()
    wheel("cup", "1.0"), wheel("cup", "2.0"), wheel("numpy", "0.1")
    write("a/bot.py", telling("cup"))
    write("a/requirements.txt", "cup==1.0")
    write("b.py", telling("cup", block("cup>=2")))
    write("c.py", telling("numpy", block("numpy")))
    write("d/main.py", program("import cup; reply['note'] = cup.__version__"))
    write("d/bot.yaml", "command: python main.py")
    write("d/requirements.txt", "cup<2")
    config = {"seats": 4, "games_per_match": 1, "rules": {"dice": 2}, "isolation": isolation}
    run = tournament("a", "b.py", "c.py", "d", install_requirements=True, **config)
    assert versions_seen(run) == {("a", "1.0"), ("b", "2.0"), ("c", "0.1"), ("d", "1.0")}


def test_a_resume_gets_the_recorded_versions_after_newer_ones_appear(wheel, write, here):
    wheel("cup", "1.0"), wheel("table", "1.0", needs="cup")
    for name in "ab":
        write(f"{name}.py", telling("cup", block("table")))
    config = {"install_requirements": True, "out": "out", "resume": True}
    run = tournament("a.py", "b.py", games=2, **config)
    assert record(run)["bots"][0]["packages"] == {"cup": "1.0", "table": "1.0"}
    assert len(list(here.glob("cache/referee/packages/*/cup"))) == 1
    wheel("cup", "2.0")
    shutil.rmtree("cache")
    run = tournament("a.py", "b.py", games=4, **config)
    assert versions_seen(run) == {("a", "1.0"), ("b", "1.0")}


def test_a_list_as_pip_and_powershell_save_it_is_read(wheel, write, here):
    wheel("cup", "1.0")
    write("a/bot.py", telling("cup"))
    listed = "# mine\r\nCup == 1.0 ; python_version > '3' \\\r\n  --hash=sha256:00  # why\r\n"
    (here / "a/requirements.txt").write_bytes(f"{listed}liars-dice-referee\r\n".encode("utf-16"))
    run = tournament("a", "odds", games=2, install_requirements=True)
    assert versions_seen(run) == {("a", "1.0")}


@pytest.mark.parametrize(
    "frozen",
    [
        "NAME @ file:///home/me/my%20referee",
        "NAME[packages]@git+https://example.org/r.git@1a2b",
        "-e git+ssh://git@example.org/r.git@1a2b#egg=NAME&subdirectory=r",
        "# Editable install with no version control (NAME==1.1.0)\r\n-e c:\\my referee",
        "# Editable Git install with no remote (NAME==1.1.0)\n-e /home/me/r",
        "# Editable Git install (NAME==1.1.0) with either a deleted local remote or invalid URI:\n"
        "# '../r'\n-e /home/me/r",
    ],
)
def test_referee_itself_is_ignored_however_pip_freeze_names_it(wheel, write, frozen):
    for name, package in ("a", "Liars_Dice.Referee"), ("b", "liars-dice-referee-extras"):
        write(f"class/{name}/bot.py", bot())
        write(f"class/{name}/requirements.txt", frozen.replace("NAME", package))
    run = tournament(
        {"folder": "class"}, "odds", games=2, install_requirements=True, isolation="none"
    )
    assert [absent["name"] for absent in record(run)["left_out"]] == ["b"]


def test_a_requirement_that_cannot_be_met_leaves_out_that_entrant_alone(wheel, write, here):
    wheel("cup", "1.0")
    write("source-1.0/setup.py", f"open({str(here / 'ran')!r}, 'w')")
    with tarfile.open("wheels/source-1.0.tar.gz", "w:gz") as file:
        file.add("source-1.0")
    refused = ["-e .", "./x", "cup @ file:///x", "--find-links x", "-r x", "x-1-py3-none-any.whl"]
    refused += ["cup; os_name >> 1", "cup; os_name == '${HOME}'", "cup==1 --no-binary :all:"]
    for number, line in enumerate(["cup==9", "source", *refused]):
        write(f"class/{number}/bot.py", bot())
        write(f"class/{number}/requirements.txt", line)
    run = tournament({"folder": "class"}, "odds", "random", games=2, install_requirements=True)
    version, source, *others = [absent["reason"] for absent in record(run)["left_out"]]
    assert "cup==9" in version and "cannot be met" in source and not (here / "ran").exists()
    assert ["only for names and versions" in reason for reason in others] == [True] * len(refused)


def test_with_the_key_off_nothing_is_installed_and_the_message_names_it(wheel, write, here):
    wheel("cup", "1.0")
    write("a.py", telling("cup", block("cup")))
    with pytest.raises(RefereeError, match="install_requirements"):
        tournament("a.py", "odds")
    assert not (here / "cache").exists()


def test_an_index_that_is_down_stops_the_run_and_blames_no_bot(wheel, write, monkeypatch):
    write("a.py", telling("cup", block("cup")))
    with socket.socket() as unused:  # ours, and never listening
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("PIP_NO_INDEX")
        with pytest.raises(RefereeError, match="no bot is blamed"):
            tournament("a.py", "odds", "random", install_requirements=True)


@pytest.fixture
def index(wheel, here, monkeypatch):
    """An index of "cup", and the status that it gives to each path that matches a pattern."""
    refusals = {}

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            for pattern, status in refusals.items():
                if re.search(pattern, self.path):
                    return self.send_error(status)
            return super().send_head()

    wheel("cup", "1.0")
    shutil.copytree("wheels", "index/cup")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=here / "index")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.delenv("UV_FIND_LINKS")
        yield refusals
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "status"), [("/", 401), ("/", 403), ("/", 503), ("/", 200), ("whl", 401)]
)
def test_an_index_that_refuses_stops_the_run_and_blames_no_bot(index, write, path, status):
    write("a.py", telling("cup", block("cup")))
    index[path] = status
    with pytest.raises(RefereeError, match="no bot is blamed"):
        tournament("a.py", "odds", "random", install_requirements=True)


def test_no_bot_can_put_the_blame_on_an_index_that_works(index, wheel, write):
    excuse = "; os_name != 'Failed to fetch (401 Unauthorized) No space left'"
    wheel("sly", "1.0", needs=f"absent @ file:///Failed/to/fetch.whl {excuse}")
    wheel("packaging", "1.0")
    for name in ("sly", "packaging", "barred"):
        shutil.copytree("wheels", f"index/{name}")
    index["barred"] = 403
    for number, line in enumerate([f"absent{excuse}", "sly", "barred"]):
        write(f"class/{number}/bot.py", bot())
        write(f"class/{number}/requirements.txt", line)
    run = tournament({"folder": "class"}, "odds", "random", games=2, install_requirements=True)
    assert ["cannot be met" in absent["reason"] for absent in record(run)["left_out"]] == [True] * 3


def test_switching_installs_on_makes_a_new_version_of_a_bot_that_lists_packages(wheel, write, cli):
    wheel("dicelib", "1.0")
    write("in/a.py", bot("import dicelib", top=block("dicelib")))
    for install in ("false", "true"):
        write("l.yaml", f"games: 2\nbots: [{{folder: in}}, odds]\ninstall_requirements: {install}")
        rows = json.loads(cli("league", "l.yaml", "--json").stdout)["ratings"]
    assert {r["name"]: (r["version"], r["faults"]) for r in rows} == {"a": (2, 0), "odds": (1, 0)}
