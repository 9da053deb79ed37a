import compileall
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.machine import REFEREE, ROOT

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure(config):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Bots' processes write no bytecode, and would each compile a checkout's source again.
    if not hasattr(config, "workerinput"):
        for package in (ROOT / "referee", ROOT / "bots" / "referee_bots"):
            compileall.compile_dir(package, quiet=1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("it needs Linux")
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("it needs Linux or macOS")


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """Keep the tests away from the developer's own secret for grading."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(here):
    """Write a dedented file in the working directory."""

    def write(name, text):
        path = here / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def cli(here):
    """Run the real command in the working directory, and check its exit status."""

    def cli(*arguments, status=0, env=None, input=""):
        done = subprocess.run(
            [*REFEREE, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
            input=input,
            timeout=120,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback (most recent call last)" not in done.stderr
        return done

    return cli
