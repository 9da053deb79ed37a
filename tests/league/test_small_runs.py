from itertools import combinations

from referee._league.small_runs import Pace, RunCutter
from referee._settings import Settings

SETTINGS = Settings(entrants=())
QUICK = {f"team-{n}@1": Pace(0.001) for n in range(30)}
MISSING = dict.fromkeys(combinations(sorted(QUICK), 2), 200)


def test_small_runs_play_every_missing_game_once_in_whole_matches():
    cutter, missing = RunCutter(SETTINGS, QUICK), dict(MISSING)
    for label in QUICK:
        while run := cutter.next_run(label, missing, wide=len(missing) > 400):
            assert run.games % 20 == 0 and len(set(run.tables)) == len(run.tables)
            assert cutter.seconds(run.tables, run.games) < 5
            for table in run.tables:
                missing[table] -= run.games
            assert min(missing.values()) >= 0
            missing = {table: lacking for table, lacking in missing.items() if lacking}
    assert missing == {}


def test_a_first_run_is_against_rivals_that_are_quick_and_rated():
    cutter = RunCutter(SETTINGS, QUICK | {"team-1@1": Pace(0.5)})
    run = cutter.first_run("team-0@1", MISSING, {"team-1@1": 20, "team-2@1": 20})
    assert run.tables[0] == ("team-0@1", "team-2@1")
    assert all("team-1@1" not in table for table in run.tables)


def test_a_slow_or_untimed_version_starts_with_one_game_in_each_seat():
    untimed = {label: pace for label, pace in QUICK.items() if label != "team-0@1"}
    for paces in (untimed, untimed | {"team-0@1": Pace(15)}):
        run = RunCutter(SETTINGS, paces).first_run("team-0@1", MISSING, {})
        assert (len(run.tables), run.games) == (1, 2)
