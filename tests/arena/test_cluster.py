"""A real Dask scheduler and workers on loopback, started in another directory."""

import json
import logging
import os
import pickle
import random
import shutil
import socket
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import pytest

from referee import compare, read_games, run_tournament
from tests.machine import REFEREE, ROOT, eventually, need, need_sandbox, processes_in
from tests.playing import bot

DASK = (sys.executable, "-m", "dask")


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack, self.workers = folder, stack, []
        file = folder / "scheduler.json"
        self._start(
            "scheduler", "--port=0", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"
        )
        self.address = json.loads(eventually(lambda: file.exists() and file.read_text()))["address"]

    def add_worker(self, **env):
        quiet = ["--no-nanny", "--nthreads=3", "--dashboard-address=127.0.0.1:0"]
        worker = self._start(
            "worker", self.address, *quiet, f"--local-directory={self.folder}", **env
        )
        eventually(lambda: "Registered to" in worker.log.read_text())
        self.workers.append(worker)

    def _start(self, *arguments, **env):
        log = self.folder / f"{arguments[0]}{len(self.workers)}.log"
        with log.open("w") as file:
            command = [*DASK, *arguments, "--host=127.0.0.1", "--no-dashboard"]
            process = subprocess.Popen(command, cwd=self.folder, stderr=file, env=os.environ | env)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        process.log = log
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("elsewhere"), stack)


def test_the_log_is_that_of_a_local_run_even_if_a_worker_is_killed(cluster, write, cli, here):
    need("cc")
    cluster.add_worker()
    cluster.add_worker()
    write("home/mine.py", bot("time.sleep(0.001); import neighbour"))
    write("home/neighbour.py", "")
    write("home/crashes/bot.py", bot("assert view.game != int(open('data.txt').read())"))
    write("home/crashes/data.txt", "3")
    shutil.copytree(ROOT / "bots/examples/c", "c")
    write("home/t.yaml", "{bots: [mine.py, crashes, ../c, reader], games: 120, seed: 1}")
    cli("tournament", "home/t.yaml", "--out", "local")
    log = here / "remote/games.jsonl"
    command = [
        *REFEREE,
        "tournament",
        "home/t.yaml",
        "--out",
        "remote",
        "--cluster",
        cluster.address,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as referee:
        eventually(lambda: log.exists() and log.stat().st_size, 60)
        for folder in ("home", "c"):  # so that nothing can be read from a shared disk
            os.rename(folder, f"{folder}-gone")
        cluster.workers[0].kill()
        assert log.stat().st_size < (here / "local/games.jsonl").stat().st_size
    assert referee.returncode == 0
    assert log.read_bytes() == (here / "local/games.jsonl").read_bytes()
    assert eventually(lambda: len(processes_in(cluster.folder)) == 2)  # the scheduler and a worker


def test_a_comparison_comes_out_the_same_on_a_cluster(cluster, write):
    cluster.add_worker()
    write("mine.py", bot(top="sys.path.append(os.path.dirname(__file__) + '/lib'); import far"))
    write("lib/far.py", "")
    mine = {"bot": "mine.py", "files": ["lib"]}
    there = compare("odds", mine, seed=1, cluster=cluster.address)
    assert there == compare("odds", mine, seed=1, workers=1)


def test_an_empty_cluster_gives_a_message_and_the_run_resumes_there_under_its_limits(
    cluster, write, cli
):
    need_sandbox()
    write(
        "a.py",
        bot(
            "assert os.listdir(os.path.dirname(__file__)) == ['a.py']\n"
            f"assert len(os.sched_getaffinity(0)) <= {max(1, len(os.sched_getaffinity(0)) // 3)}\n"
            "if view.game: bytes(2 << 30)"
        ),
    )
    write("b.py", bot())
    write("t.yaml", "{bots: [a.py, b.py], games: 4, isolation: sandbox}")
    said = cli("tournament", "t.yaml", "--cluster", cluster.address, status=2).stderr
    assert "no workers" in said and "--resume" in said
    cluster.add_worker()
    said = cli("tournament", "t.yaml", "--cluster", cluster.address, "--resume").stdout
    assert "a: 2 crash" in said and "limits.memory" in said


def test_workers_without_a_runtime_or_with_another_version_are_reported_before_play(
    cluster, write, cli, here
):
    need("node")
    write("old/liars_dice_referee-0.1.dist-info/METADATA", "Name: liars-dice-referee\nVersion: 0.1")
    script = ROOT / "bots/examples/javascript/odds.js"
    write("t.yaml", f"{{bots: [odds, {{name: js, command: [node, {script}]}}], games: 2}}")
    cluster.add_worker(PATH=str(Path(sys.executable).parent))
    said = cli("tournament", "t.yaml", "--cluster", cluster.address, status=2).stderr
    assert "tcp://127.0.0.1:" in said and 'js: no program "node"' in said
    cluster.add_worker(PYTHONPATH=str(here / "old"))
    said = cli("tournament", "t.yaml", "--cluster", cluster.address, "--resume", status=2).stderr
    assert "it has version 0.1 of liars-dice-referee" in said
    assert (here / "runs/t/games.jsonl").read_bytes() == b""


def test_an_unreachable_cluster_gives_a_message_and_a_run_that_resumes(write, cli):
    write("t.yaml", "{bots: [odds, random], games: 2}")
    with socket.socket() as unused:  # ours, and never listening
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert (
            "no Dask scheduler answers"
            in cli("tournament", "t.yaml", "--cluster", address, status=2).stderr
        )
    assert "2 games" in cli("tournament", "t.yaml", "--resume").stdout


def test_a_worker_that_joins_late_is_sent_the_bots_and_finishes_the_run(cluster, write, here):
    cluster.add_worker(WHO="first")
    waits = "while os.environ['WHO'] == 'first' and view.game: time.sleep(1)"
    move = "return view.legal_actions[0], str(os.path.getsize('weights'))"
    write("mine/bot.py", bot(f"{waits}\n{move}"))
    (here / "mine/weights").write_bytes(random.Random(1).randbytes(16 * 2**20))
    config = {"bots": ["mine", "odds"], "games": 8, "games_per_match": 2, "limits": {"move": 600}}
    logger = logging.getLogger("distributed")
    import_module("distributed")  # which sets the level itself
    level = logger.level
    with warnings.catch_warnings(record=True) as warned, ThreadPoolExecutor() as thread:
        warnings.simplefilter("always")
        running = thread.submit(run_tournament, config, out="out", cluster=cluster.address)
        eventually(lambda: running.done() or any(cluster.folder.rglob("bot/weights")), 60)
        cluster.add_worker(WHO="late")
        cluster.workers[0].kill()
        games = list(read_games(running.result(120)))
    assert len(games) == 8 and not any(rating.faults for rating in running.result().ratings)
    assert {note for g in games for r in g.rounds for _, note in r.notes} == {str(16 * 2**20)}
    assert not [w for w in warned if "large graph" in str(w.message)] and logger.level == level


def test_a_task_holds_no_bytecode_and_names_nothing_of_ours():
    from referee._arena.cluster import _CALL

    assert pickle.loads(pickle.dumps(_CALL)).func is eval and isinstance(_CALL.args[0], str)
