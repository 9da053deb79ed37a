from itertools import combinations

from referee._bots.entrant import Entrant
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


def test_a_first_run_is_against_the_organisers_bots_or_else_one_quick_and_rated_rival():
    paces, games = QUICK | {"team-1@1": Pace(0.5)}, {"team-1@1": 20, "team-2@1": 20}
    run = RunCutter(SETTINGS, paces).first_run("team-0@1", MISSING, games)
    assert (run.tables, run.games) == ([("team-0@1", "team-2@1")], 20)
    cutter = RunCutter(Settings(entrants=(Entrant("team-8@1"), Entrant("team-9@1"))), paces)
    run = cutter.first_run("team-0@1", MISSING, games)
    assert sorted(run.tables) == [("team-0@1", "team-8@1"), ("team-0@1", "team-9@1")]


def test_a_slow_version_starts_with_one_game_in_each_seat():
    cutter = RunCutter(SETTINGS, QUICK | {"team-0@1": Pace(15)})
    run = cutter.first_run("team-0@1", MISSING, {})
    assert cutter.is_slow("team-0@1") and (len(run.tables), run.games) == (1, 2)
