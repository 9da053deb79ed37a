"""A class's terms, and the kit that carries them to the students."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from referee import RefereeError
from referee._bots.limits import Limits
from referee._config.entrants import entrants_for
from referee._config.keywords import as_terms
from referee._config.terms import terms_text
from referee._jobs.kit import autograder
from referee._jobs.kit.writing import write_kit
from referee._jobs.rehearsal import check_entrants
from tests.machine import need, need_sandbox
from tests.playing import bot

CLASS = """
    rules: {dice: 2, ones: wild}
    seed: 987654321987654321987654321
    limits: {move: 5s, startup: 60s}
    roster: no-such-roster.csv
    bots:
      - {folder: no-such-export.zip, isolation: sandbox, limits: {memory: 1000000001}}
      - {name: wary, bot: odds, options: {threshold: 0.2}}
      - secret_solution.py
"""


@pytest.fixture
def terms(write):
    return write("class.yaml", CLASS)


def test_terms_are_those_of_a_submission_and_survive_being_published(terms, write):
    read = as_terms(terms)
    assert (read.rules.dice, read.isolation) == (2, "sandbox")
    assert read.limits == Limits(move=5, startup=60, memory=1000000001)
    published = write("season/site/terms.yaml", terms_text(read))
    assert as_terms(published) == as_terms("season") == as_terms(published.parent) == read
    assert as_terms(terms, limits="{move: 2s}", seats=3).limits.startup == 60
    write("a.yaml", "{terms: b.yaml, bots: []}")
    for text, said in [("{terms: a.yaml}", "from each other"), ("rule: wild", 'mean "rules"')]:
        write("b.yaml", text)
        with pytest.raises(RefereeError, match=said):
            as_terms("a.yaml")


@pytest.mark.parametrize("machine", ["with a sandbox", "without"])
def test_a_bot_gets_one_verdict_under_the_terms_on_any_machine(
    terms, write, here, monkeypatch, machine
):
    if machine == "without":
        monkeypatch.setattr("referee._jobs.rehearsal.can_sandbox", lambda: False)
    else:
        need_sandbox()
    write("helper.py", "")
    table = write("table.json", "{}")
    reasons = {
        "from referee_bots.master import Master as Bot": "hides the house bots",
        "import helper": "needs a folder of its own",
        "import scipy": "the terms promise only",
        f"open({str(table)!r})": "a sandbox hides",
        "open('table.json')": "a sandbox hides",
        "os.listdir(os.path.dirname(__file__) + '/../data')": "a sandbox hides",
    }
    write("data/x", "")
    paths = [write(f"b{n}.py", bot(top=top)) for n, top in enumerate(reasons)]
    fine = "import helper, numpy, tempfile\nopen('table.json'), open('log', 'w')"
    write("fine/bot.py", bot(top=f"{fine}\ntempfile.TemporaryFile()"))
    for name in ("helper.py", "table.json"):
        shutil.copy(name, "fine")
    entrants = entrants_for([*paths, "fine"])
    *refused, (_, passed) = check_entrants(entrants, as_terms(terms), rehearse=True)
    for (_, results), reason in zip(refused, reasons.values(), strict=True):
        assert not results[0].passed and reason in results[0].message
    assert [result.message for result in passed if not result.passed] == []
    assert ("Not tried" in passed[-1].message) == (machine == "without")
    assert not (here / "fine/log").exists()


def test_without_a_sandbox_only_an_authors_own_bots_play_on_its_terms(terms, write, cli):
    write("mine.py", bot())
    write("class/ann.py", bot())
    bare = {"PATH": str(Path(sys.executable).parent)}
    flags = "--terms", terms, "--max-games", 20, "--workers", 1
    assert "run unconfined" in cli("compare", "mine.py", "odds", *flags, env=bare, status=1).stderr
    for command in (("check", "class"), ("check", "mine.py", "--isolation", "sandbox")):
        assert "bubblewrap" in cli(*command, *flags[:2], env=bare, status=2).stderr


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    (folder / "class.yaml").write_text(CLASS.replace("\n    ", "\n"))
    write_kit(folder / "class.yaml", folder)
    return folder


def test_the_students_folder_passes_its_own_test_and_holds_nothing_private(kit, cli):
    shutil.copytree(kit / "student", "student")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd="student", text=True, stdout=-1
    )
    assert "2 passed" in done.stdout
    brief = Path("student/README.md").read_text("utf-8")
    assert "starts with 2 dice" in brief and "5s for a move" in brief and "@" not in brief
    assert yaml.safe_load(Path("student/.github/workflows/check.yml").read_text())["on"] == "push"
    with zipfile.ZipFile(kit / "autograder.zip") as archive:
        texts = [archive.read(name) for name in archive.namelist()]
    texts += [path.read_bytes() for path in (kit / "student").rglob("*") if path.is_file()]
    assert not [text for text in texts if b"987654321" in text or b"no-such" in text]
    assert "never overwritten" in cli("kit", kit / "class.yaml", "--out", kit, status=2).stderr


@pytest.mark.linux
def test_the_autograder_installs_itself_and_leaves_no_upload_without_a_result(kit, here, write):
    zipfile.ZipFile(kit / "autograder.zip").extractall("source")
    shutil.copy("source/run_autograder", ".")
    # The wheel is installed for real. What it depends on is borrowed, to need no network.
    ours = next(path for path in sys.path if path.endswith("site-packages"))
    env = os.environ | {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "PIP_NO_COMPILE": "0"}
    subprocess.run([need("bash"), "source/setup.sh"], env=env, check=True)
    (next(here.glob("source/venv/lib/*/site-packages")) / "borrowed.pth").write_text(ours)
    os.mkdir("bin")  # Gradescope's containers have no sandbox
    for program in ("timeout", "mktemp", "rm", "cp", "cat", "mkdir", "dirname"):
        os.symlink(need(program), f"bin/{program}")

    def results(source):
        shutil.rmtree("submission", ignore_errors=True)
        write("submission/bot.py" if source else "submission/bot.ipynb", source)
        subprocess.run(
            [need("bash"), "run_autograder"], env={"PATH": str(here / "bin")}, check=True
        )
        found = json.loads((here / "results/results.json").read_text())
        assert "not your grade" in found["output"]
        return found["score"], {t["name"]: t["output"] for t in found["tests"]}

    score, said = results((kit / "student/bot/bot.py").read_text())
    assert score == 1 and "of 10" in said["games against wary"] and "Not tried" in said["sandbox"]
    score, said = results("")
    assert score == 0 and "no bot.py" in said["start-up"]
    vandal = f"os.system('rm -r {here}/results'); import psutil; psutil.Process().parent().kill()"
    score, said = results(bot(top=vandal))
    assert score == 0 and "stopped" in said["finishing in time"]


def test_the_autograder_fits_its_games_to_the_time_and_passes_a_slow_bot(kit, write, monkeypatch):
    zipfile.ZipFile(kit / "autograder.zip").extractall("source")
    write(
        "submission/bot.py", bot("time.sleep(0.1); return view.legal_actions[0]", top="import time")
    )
    monkeypatch.setattr(sys, "argv", ["", "source", "submission", "results.json", "2"])
    autograder.main()
    found = json.loads(Path("results.json").read_text())
    assert found["score"] == 1
    assert {"the other checks", "games against wary"} <= {test["name"] for test in found["tests"]}
