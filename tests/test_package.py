"""The package, as built and installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.machine import ROOT, need

PIP = (sys.executable, "-m", "pip", "-q")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    copy = tmp_path_factory.mktemp("repository")
    for name in ("referee", "bots"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def plays_a_tournament(source, here):
    subprocess.run([*PIP, "install", *OFFLINE, "--target", "site", source], check=True)
    env = os.environ | {"PYTHONPATH": str(here / "site")}

    def output(*command):
        return subprocess.check_output(command, env=env, text=True)

    assert str(here) in output(sys.executable, "-c", "import referee; print(referee.__file__)")
    output("site/bin/referee", "new", "fresh")
    (here / "t.yaml").write_text("{bots: [fresh/fresh.py, champion], games: 4}")
    return (
        "Faults\n  " not in output("site/bin/referee", "tournament", "t.yaml").partition("---")[2]
    )


def test_the_wheel_is_whole_and_plays(repository, here):
    subprocess.run([*PIP, "wheel", *OFFLINE, repository], check=True)
    [wheel] = here.glob("liars_dice_referee-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {
        "referee",
        "referee_bots",
    }
    files = (path for path in repository.glob("referee/**/*.*") if path.is_file())
    sources = {str(path.relative_to(repository)) for path in files}
    assert "referee/py.typed" in names and sources <= set(names)
    assert plays_a_tournament(wheel, here)


def test_it_installs_from_a_git_url(repository, here):
    git = [need("git"), "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *command], check=True)
    assert plays_a_tournament(f"git+{repository.as_uri()}", here)


def test_a_missing_extra_gives_the_install_command(write, cli, here):
    write("absent/distributed.py", "raise ModuleNotFoundError('distributed')")
    write("t.yaml", "bots: [odds, random]")
    env = {"PYTHONPATH": str(here / "absent")}
    said = cli("tournament", "t.yaml", "--cluster", "unused", status=2, env=env).stderr
    assert 'pip install ".[cluster]"' in said and not (here / "runs").exists()
