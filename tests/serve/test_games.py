from contextlib import closing, contextmanager

from benchmarks.served import quick_bot, until
from referee import update_league
from referee._bots.registry import Registry
from referee._league.admission import take_in_uploads
from referee._league.config import read_league_config
from referee._league.gathering import gather
from referee._league.grading import yardstick_of
from referee._league.season import open_season
from referee._league.small_runs import Pace
from referee._serve import games
from referee._serve.workers import WorkerPool


@contextmanager
def live_games(config):
    """The season of this config, its `Games`, and a function that plays until a condition holds."""
    registry = Registry()
    with (
        open_season(
            gather(read_league_config(config, registry), registry), "out", 1, None, registry
        ) as season,
        closing(WorkerPool("referee._serve.games", lambda: None)) as workers,
    ):
        take_in_uploads(season)
        lanes = games.Games(season, workers, 2, lambda: None)

        def play_until(condition):
            def step():
                lanes.collect()
                lanes.start(0, 0)
                return condition()

            until(step)

        yield season, lanes, play_until


def test_a_bot_that_stalls_late_in_a_match_holds_up_nobody_and_keeps_its_run(
    write, here, monkeypatch
):
    monkeypatch.setattr(games, "_PATIENCE", 1)
    write("subs/a.py", quick_bot(0.3))
    write("subs/b.py", quick_bot(0.4))
    stall = "(view):\n    time.sleep(0.5 * bool(view.game and os.path.exists(SIGNAL)))\n"
    signal = here / "signal"
    write(
        "subs/c.py",
        f"import os, time\nSIGNAL = {str(signal)!r}\n" + quick_bot(0.5).replace("(view):\n", stall),
    )
    path = write("league.yaml", "isolation: process\ngames: 4\nbots: [{folder: subs}, odds]\n")
    with live_games(path) as (season, lanes, play_until):
        signal.touch()
        play_until(lambda: lanes.games["a@1"] == lanes.games["b@1"] == 8 and lanes.is_idle)
        (stalled,) = season.league.pending
        assert stalled.labels == ["c@1", "odds@1"]
        signal.unlink()
        play_until(lambda: not lanes.games_to_play)
        assert stalled.number in season.league.live_runs


def starts_until(signal):
    return f"import os\nassert not os.path.exists({str(signal)!r})\n" + quick_bot(0.4)


def test_a_bot_that_no_longer_starts_is_set_aside_and_the_rest_play_on(write, here):
    signal = here / "signal"
    write("subs/a.py", quick_bot(0.3))
    write("subs/b.py", starts_until(signal))
    path = write("league.yaml", "isolation: process\ngames: 4\nbots: [{folder: subs}, odds]\n")
    with live_games(path) as (season, lanes, play_until):
        signal.touch()
        play_until(lambda: not (lanes.games_to_play or season.league.pending))
        assert season.league.members["b"].stalled and lanes.games == {"a@1": 4, "odds@1": 4}
        # As a run that was stopped before the bot was known to have stalled.
        season.player.begin([("b@1", "odds@1")], 4, (), [])
        play_until(lambda: not season.league.pending)


def test_a_bot_that_no_longer_starts_for_its_grading_games_is_set_aside(write, here):
    write("subs/a.py", starts_until(signal := here / "signal"))
    config = "isolation: process\ngames: 2\nbots: [{folder: subs}, odds]\n"
    update_league(write("league.yaml", config), out="out", workers=1)
    config += "grades: {games: 4, scale: {random: 0, odds: 100}}\n"
    with live_games(write("league.yaml", config)) as (season, _, play_until):
        signal.touch()
        play_until(lambda: season.league.members["a"].stalled)


def test_everyone_is_graded_again_once_a_bot_of_the_scale_has_a_new_version(write):
    write("subs/a.py", quick_bot(0.3))
    write("subs/b.py", quick_bot(0.4))
    config = "isolation: process\ngames: 2\nbots: [{folder: subs}]\n"
    path = write("league.yaml", config + "grades: {games: 4, scale: {random: 0, b: 100}}\n")
    with live_games(path) as (season, lanes, play_until):
        member = season.league.members["a"]
        play_until(lambda: yardstick_of(season).shares_of(member) and lanes.is_idle)
        write("subs/b.py", quick_bot(0.5))
        take_in_uploads(season)
        lanes.add_version("b@2", Pace())
        lanes.reconsider()
        assert not yardstick_of(season).shares_of(member)
        play_until(lambda: yardstick_of(season).shares_of(member))
