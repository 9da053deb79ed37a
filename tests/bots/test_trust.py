"""A submission is confined in every command and stored copy, unless the user says otherwise."""

import json
import os
import shutil

import pytest

from referee import RefereeError, compare, play, read_games, run_tournament, update_league
from tests.machine import need_sandbox
from tests.playing import bot, log, tournament

pytestmark = pytest.mark.linux
NO_SANDBOX = {"PATH": os.path.dirname(shutil.which("referee") or "")}


@pytest.fixture
def leak(write, here):
    """The file that the submission `subs/sly.py` makes if it ever runs unconfined."""
    need_sandbox()
    path = here / "leak"
    top = f"try: open({str(path)!r}, 'w')\nexcept OSError: pass"
    write("subs/sly.py", bot(top=top))
    write("t.yaml", "{bots: [{folder: subs}, odds], games: 2}")
    return path


def test_a_submission_is_confined_wherever_its_copies_go(leak, cli):
    run = run_tournament("t.yaml", out="run", workers=1)
    update_league("t.yaml", out="league", workers=1)
    cli("check", "subs")
    run_tournament("run", out="again", workers=1)
    trusting = tournament("odds", "random", isolation="none")
    for copy in ("run/bots/sly.json", "league/bots/sly.v1.json"):
        play([copy, "odds"])
        compare(copy, "odds", max_games=20, workers=1)
        tournament(copy, "odds", games=2)
        cli("replay", trusting.folder, "--bot", copy)
    cli("exploit", "run/bots/sly.json", "--rules", "{sides: 2}", "--dice", "1,1", "--samples", 1)
    tournament({"league": "league"}, "odds", terms="league", games=2)
    assert not leak.exists()
    [sly, _] = json.loads((run.folder / "run.json").read_text())["bots"]
    assert (sly["isolation"], sly["submitted"]) == ("sandbox", True)


@pytest.mark.parametrize(
    "config",
    [
        {"isolation": "process", "bots": [{"folder": "subs"}, "odds"]},
        {"bots": [{"folder": "subs", "isolation": "none"}, "odds"]},
    ],
)
def test_only_an_isolation_that_is_given_trusts_a_submission(leak, config):
    run_tournament(config | {"games": 2, "seed": 1}, out="run", workers=1)
    leak.unlink()
    run_tournament("run", out="again", workers=1)
    leak.unlink()
    play(["run/bots/sly.json", "odds"])
    assert not leak.exists()


def test_any_version_in_a_leagues_store_is_a_submission(leak):
    update_league({"bots": ["subs/sly.py", "odds"], "games": 2}, out="league", workers=1)
    leak.unlink()
    play(["league/bots/sly.v1.json", "odds"])
    assert not leak.exists()


def test_what_an_earlier_release_recorded_by_default_trusts_nobody(leak, here):
    config = {"isolation": "process", "bots": [{"folder": "subs"}, "odds"], "games": 2, "seed": 1}
    whole = log(run := run_tournament(config, out="run", workers=1))
    update_league(config, out="league", workers=1)
    record = json.loads((here / "run/run.json").read_text())
    del record["bots"][0]["submitted"]
    (here / "run/run.json").write_text(json.dumps(record))
    league = json.loads((here / "league/league.json").read_text())
    (here / "league/league.json").write_text(json.dumps(league | {"format": 2}))
    leak.unlink()
    del config["isolation"]
    for source in ("run", config):
        (run.folder / "games.jsonl").write_bytes(b"")
        assert log(run_tournament(source, out="run", resume=True, workers=1)) == whole
    for terms in ("league", "league/site/terms.yaml"):
        tournament({"league": "league"}, "odds", terms=terms, games=2)
    assert update_league(config, out="league", workers=1).games == 0
    with pytest.raises(RefereeError, match="Remove the seed"):
        update_league(config | {"games": 4}, out="league", workers=1)
    assert not leak.exists()


@pytest.mark.parametrize("command", ["tournament t.yaml", "league t.yaml", "check subs"])
def test_with_no_sandbox_at_hand_a_submission_stops_the_command(leak, cli, command):
    said = cli(*command.split(), env=NO_SANDBOX, status=2).stderr
    assert "sly is a submission" in said and "isolation: process" in said and not leak.exists()
    cli(*command.split(), "--isolation", "process", env=NO_SANDBOX)


def test_a_short_seed_is_refused_only_where_a_submission_would_meet_new_deals(leak, write, here):
    config = {"bots": [{"folder": "subs"}, "odds"], "games": 2, "seed": 42}
    for job in (run_tournament, update_league):
        with pytest.raises(RefereeError, match=r"guess the seed 42.*long one, such as \d{30}"):
            job(config, out="refused")
    assert not (here / "refused").exists()
    run = run_tournament(config | {"isolation": "process"}, out="run", workers=1)
    with pytest.raises(RefereeError, match="finished, but not added to"):
        run_tournament(config | {"games": 4}, out="run", resume=True)
    with pytest.raises(RefereeError, match="guess the seed"):
        compare("run/bots/sly.json", "odds", seed=1)
    write("terms.yaml", "isolation: sandbox")
    assert compare("subs/sly.py", "odds", seed=1, terms="terms.yaml", max_games=20).seed == 1
    assert len(list(read_games(run))) == 2


@pytest.mark.parametrize("command", ["python ../slx.py", "../slx.py", "python up/slx.py"])
def test_a_submissions_mistyped_path_is_told_no_name_from_outside_its_folder(leak, write, command):
    write("subs/a/bot.yaml", f"command: {command}").with_name("up").symlink_to("..")
    with pytest.raises(RefereeError, match=r"slx\.py does not exist") as refusal:
        run_tournament("t.yaml", workers=1)
    assert "sly" not in str(refusal.value)


def test_the_search_for_a_submissions_main_script_follows_no_link(leak, write, here):
    os.mkfifo(here / "pipe")
    write("elsewhere/code.py", "import helper")
    for name in ("a", "b", "c"):
        write(f"subs/{name}/main.py", bot(top="import package, linked"))
        write(f"subs/{name}/helper.py", "")
    write("subs/a/package/__init__.py", "import helper").with_name("x.py").symlink_to(here / "pipe")
    write("subs/a/linked.py", "")
    write("subs/b/package/__init__.py", "").with_name("x.py").symlink_to(here / "elsewhere/code.py")
    (here / "subs/c/linked").symlink_to(here / "elsewhere")
    with pytest.raises(RefereeError, match="2 entrants cannot start") as refusal:
        run_tournament("t.yaml", workers=1)
    assert str(refusal.value).count("its folder has no bot.py") == 2
