import gzip
import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from referee import RefereeError, rate, read_games, update_league
from tests.machine import REFEREE, need_sandbox


def test_a_new_version_plays_only_its_own_tables_on_new_deals(season):
    season.hand_in(a=1, b=2, c=3)
    assert season.update().tables == 6
    season.hand_in(b=4)
    assert season.update().tables == 3
    assert season.versions() == {"a": 1, "b": 2, "c": 1, "odds": 1}
    first, second = (list(read_games(f"league/runs/000{n}")) for n in (1, 2))
    assert not {game.deal for game in first} & {game.deal for game in second}
    current = rate([game for game in first if "b@1" not in game.players], second, anchor="odds@1")
    rows = json.loads(season.text("ratings.json"))["ratings"]
    assert {r["name"]: r["elo"] for r in rows} == {r.name[:-2]: r.elo for r in current}
    assert season.code(2).encode() in season.files("bots/*/b.py").values()
    assert [r["version"] for r in season.sheet("history.csv") if r["name"] == "b"] == ["1", "2"]


def test_with_nothing_new_no_byte_changes(season):
    season.hand_in(a=1, b="import time\nraise ValueError(time.time())\n")
    season.update(seed=2**100)
    before = season.files()
    assert season.update().games == 0
    assert season.files() == before


def test_an_upload_that_cannot_start_leaves_the_last_version_playing(season):
    season.hand_in(a=1, b=2)
    season.update()
    season.hand_in(a="def act(view)\n", c="import nowhere\n")
    assert season.update().games == 0
    assert season.versions() == {"a": 1, "b": 1, "odds": 1}
    assert "version 1 is still playing" in season.text("feedback/a.html")
    assert "nowhere" in season.text("feedback/c.html")
    season.hand_in(a=1)
    assert not season.update().entered
    assert "cannot start" not in season.text("feedback/a.html")


def test_a_version_that_stops_starting_does_not_hold_up_the_league(season, here):
    flag = here / "flag"
    season.hand_in(a=f"import os\nassert not os.path.exists({str(flag)!r})\n" + season.code(1))
    season.update()
    flag.touch()
    season.hand_in(b=2)
    outcome = season.update()
    assert outcome.tables == 1
    assert any("a: version 1 no longer starts" in notice for notice in outcome.notices)
    before = season.files()
    season.update()
    assert season.files() == before
    flag.unlink()
    assert season.update().tables == 1


def test_a_withdrawn_entrant_leaves_no_trace_in_the_results_and_can_return(season):
    season.hand_in(a=1, b=2)
    season.update()
    without = season.files()
    for version in (3, 4):
        season.hand_in(cheat=version)
        season.update()
    with_cheat = season.files()
    assert season.update(withdrawn=["cheat"]).games == 0
    now = season.files()
    assert {name for name in without if now[name] != without[name]} == {"league.json", "intake.csv"}
    assert not any("cheat" in name for name in now if name.startswith(("site", "feedback")))
    season.update(withdrawn=[])
    assert season.files() == with_cheat


def test_an_entrant_can_be_withdrawn_by_the_alias_made_up_for_the_site(season, write):
    season.hand_in(a=1, b=2)
    write("roster.csv", "id\na\nb\n")
    season.update(roster="roster.csv")
    alias = {row["name"]: row["alias"] for row in season.sheet()}["b"]
    assert alias.startswith("player-")
    season.update(withdrawn=[alias])
    assert season.versions() == {"a": 1, "odds": 1}


def test_one_who_returns_meets_the_versions_that_came_meanwhile(season):
    season.hand_in(a=1, b=2)
    season.update()
    season.hand_in(a=3)
    assert season.update(withdrawn=["b"]).tables == 1
    assert season.update(withdrawn=[]).tables == 1


def test_a_stopped_update_is_finished_with_the_versions_that_it_began_with(season):
    def stop(done, expected):
        if done > 4:
            raise KeyboardInterrupt

    season.hand_in(a=1, b=2, c=3)
    with pytest.raises(KeyboardInterrupt):
        season.update(stop)
    season.hand_in(a=4)
    assert season.update().tables == 6 + 3
    assert {row["games"] for row in season.sheet()} == {"12"}


def test_a_killed_update_ends_as_an_unbroken_one_and_its_games_verify(season, cli):
    season.hand_in(a=1, b=2)
    season.update(games=150)
    whole = season.files("ratings.*") | season.files("runs/*/games.jsonl")
    shutil.rmtree("league")
    command = ["league", "league.yaml", "--out", "league", "--workers", "1"]
    log = Path("league/runs/0001/games.jsonl")
    with subprocess.Popen([*REFEREE, *command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.005)
        process.kill()
    season.update()
    assert season.files("site/index.html")
    assert season.files("ratings.*") | season.files("runs/*/games.jsonl") == whole
    cli("replay", log.parent, "--verify")


def test_a_stopped_run_goes_on_when_a_bot_that_it_left_out_starts_again(season, here):
    def stop(done, expected):
        raise KeyboardInterrupt

    flag = here / "flag"
    season.hand_in(a=f"import os\nassert not os.path.exists({str(flag)!r})\n" + season.code(1))
    season.update()
    flag.touch()
    season.hand_in(b=2)
    with pytest.raises(KeyboardInterrupt):
        season.update(stop)
    flag.unlink()
    assert season.update().tables == 2


def test_a_cluster_plays_the_same_games_as_one_machine(season):
    distributed = pytest.importorskip("distributed")
    season.hand_in(a=1, b=2)
    season.update(isolation="process")
    local = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        update_league("league.yaml", out="far", cluster=cluster.scheduler_address)
    log = "runs/0001/games.jsonl"
    assert Path("far", log).read_bytes() == Path("league", log).read_bytes()


def test_raising_games_plays_only_the_difference(season):
    season.hand_in(a=1, b=2)
    season.update()
    assert season.update(games=10).games == 3 * 6


def test_a_league_can_be_moved_and_its_submissions_deleted(season):
    season.hand_in(a=1)
    season.update()
    season.folder = season.folder.rename("moved")
    Path("in/a.py").unlink()
    season.hand_in(b=2)
    outcome = season.update()
    assert outcome.tables == 2
    assert outcome.notices[0].endswith("their last versions play on: a")


def test_a_league_may_open_before_anything_is_handed_in(season):
    season.update()
    assert "No games have been played yet" in season.text("site/index.html")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": {"dice": 3}}, "rules.dice was 2"),
        ({"format": "swiss"}, "a league is a round_robin or a gauntlet"),
        ({"withdrawn": ["studnet"]}, 'is no entrant; did you mean "student"'),
        ({"withdrawn": ["odds"]}, "is withdrawn; choose another"),
        ({"anchor": "ods"}, 'did you mean "odds"'),
        ({"bots": ["odds", "odds"]}, "two entrants are named"),
    ],
)
def test_a_mistake_in_the_config_changes_nothing(season, change, message):
    season.hand_in(student=1)
    season.update()
    before = season.files()
    with pytest.raises(RefereeError, match=message):
        season.update(**change)
    assert season.files() == before


def test_a_folder_that_holds_other_work_is_left_alone(season, write):
    write("league/feedback/mine.html", "notes")
    with pytest.raises(RefereeError, match="no league's folder"):
        season.update()


def test_a_short_seed_is_refused_when_only_the_submissions_are_sandboxed(season):
    need_sandbox()
    season.hand_in(a=1)
    with pytest.raises(RefereeError, match="can guess the seed 1"):
        season.update(bots=[{"folder": "in", "isolation": "sandbox"}, "odds"])


def test_in_a_gauntlet_a_later_weeks_folder_holds_challengers_too(season, write):
    season.hand_in(a=1, b=2)
    write("week2/a.py", season.code(3))
    bots = [{"folder": "in"}, {"folder": "week2"}, "odds"]
    season.update(format="gauntlet", bots=bots)
    members = season.members()
    assert {name for name in members if members[name].challenger} == {"a", "b"}


def test_a_bot_that_writes_notes_in_its_folder_is_no_new_version(season, write):
    write("me/bot.py", "open('notes.txt', 'a').write('.')\n" + season.code(1))
    season.update(bots=["./me", "odds"])
    before = season.files()
    assert season.update().games == 0 and season.files() == before


def test_someone_withdrawn_who_never_started_may_lose_their_file(season, here):
    season.hand_in(a=1, b="broken(")
    season.update(withdrawn=["b"])
    (here / "in/b.py").unlink()
    assert season.update().games == 0


def test_a_version_that_misses_new_limits_is_pointed_out(season):
    season.hand_in(a=1)
    season.update()
    season.hand_in(a="broken(")
    outcome = season.update(bots=[{"folder": "in", "limits": {"move": "100ms"}}, "odds"])
    assert "a: version 1 keeps the limits and isolation" in outcome.notices[1]


def test_the_terms_may_change_until_a_game_has_been_played(season):
    def interrupt(done, expected):
        raise KeyboardInterrupt

    season.hand_in(a=1)
    with pytest.raises(KeyboardInterrupt):
        season.update(interrupt)
    assert season.update(rules={"dice": 1}).games == 4


def test_the_terms_hold_while_the_runs_are_elsewhere(season, here):
    season.hand_in(a=1)
    season.update()
    (here / "league/runs").rename("away")
    with pytest.raises(RefereeError, match=r"rules\.dice was 2"):
        season.update(rules={"dice": 1})


def test_a_finished_runs_log_may_be_gzipped(season):
    season.hand_in(a=1, b=2)
    season.update()
    log = season.folder / "runs/0001/games.jsonl"
    log.with_suffix(".jsonl.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    pages = season.files("feedback/*")
    shutil.rmtree(season.folder / "feedback")
    assert season.update().games == 0 and season.files("feedback/*") == pages


def test_the_grade_sheet_says_who_no_longer_starts(season, write):
    data = write("data.txt", "")
    season.hand_in(a=f"open({str(data)!r}).close()\n" + season.code(1), b=2)
    season.update()
    data.unlink()
    season.update(games=8)
    status = {row["name"]: row["status"] for row in season.sheet()}
    assert status["a"].startswith("played; it no longer starts") and status["b"] == "played"


def test_workers_beside_a_cluster_are_refused_before_the_league_is_touched(write, here):
    config = write("league.yaml", "bots: [odds, random]")
    with pytest.raises(RefereeError, match="a cluster has its own"):
        update_league(config, out="season", workers=2, cluster="no-such-scheme://")
    assert not (here / "season").exists()
