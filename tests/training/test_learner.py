"""The example that trains a bot."""

import json
import os
import subprocess
import sys

from tests.machine import ROOT, need_sandbox
from tests.playing import rating, tournament


def train(*arguments):
    script = ROOT / "bots/examples/learner/train.py"
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, script, *arguments], env=env, check=True)


def test_it_learns_to_beat_random_and_plays_in_a_sandbox(here):
    need_sandbox()
    train("--steps", "100000")
    run = tournament("./trained", "random", games=40, games_per_match=20, isolation="sandbox")
    assert rating(run, "trained").faults == 0 and rating(run, "trained").wins >= 34


def test_it_trains_against_rivals_under_other_rules(here):
    rules = {"dice": 2, "show": True, "calza": "any"}
    train("--steps", "1000", "--rival", "odds", "--seats", "3", "--rules", json.dumps(rules))
    run = tournament("./trained", "odds", "random", seats=3, rules=rules, games=3, isolation="none")
    assert rating(run, "trained").faults == 0
