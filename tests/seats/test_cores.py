"""Which cores a match plays on."""

import os

import pytest

from referee import read_games
from referee._seats import cores
from tests.playing import bot, log, tournament

pytestmark = pytest.mark.linux


@pytest.mark.parametrize(
    ("machine", "workers", "each"), [(8, 2, 4), (8, 3, 2), (4, 4, 1), (2, 5, 1)]
)
def test_workers_get_equal_shares_that_overlap_only_if_they_must(
    monkeypatch, machine, workers, each
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(machine)))
    shares = cores.shares(workers)
    assert [*map(len, shares)] == [each] * workers
    assert len(frozenset().union(*shares)) == min(machine, each * workers)


def test_referees_that_leave_cores_spare_do_not_all_leave_the_same(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    assert len({frozenset().union(*cores.shares(5)) for _ in range(40)}) > 1


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_thinks_has_its_workers_whole_share_even_after_quick_moves(write, workers):
    think = "time.sleep(0.1); return LIAR, str(len(os.sched_getaffinity(0)))"
    write("b.py", bot(f"if len(view.moves) > 55: {think}\nreturn view.legal_actions[0]"))
    before = os.sched_getaffinity(0)
    rules = {"preset": "basic", "dice": 6, "max_rounds": 1}
    twin = {"name": "twin", "bot": "b.py"}
    run = tournament("b.py", twin, workers=workers, rules=rules, games_per_match=1)
    seen = {int(text) for game in read_games(run) for _, text in game.rounds[0].notes}
    assert seen == {max(1, len(before) // workers)} and os.sched_getaffinity(0) == before


def test_play_is_the_same_where_no_core_can_be_chosen(write, monkeypatch):
    def refuse(*_):
        raise PermissionError

    write("b.py", bot("return view.rng.choice(view.legal_actions)"))
    usual = log(tournament("b.py", "random", games=20))
    monkeypatch.setattr(os, "sched_setaffinity", refuse)
    assert log(tournament("b.py", "random", games=20)) == usual
    monkeypatch.delattr(os, "sched_getaffinity")
    assert log(tournament("b.py", "random", games=20, workers=2)) == usual


def test_a_worker_does_not_wait_for_ever_for_another_referees_turn_on_its_core(here):
    import fcntl

    folders = [os.open(f"/sys/devices/system/cpu/cpu{n}", os.O_RDONLY) for n in cores.allowed()]
    try:
        for folder in folders:
            fcntl.flock(folder, fcntl.LOCK_EX)
        run = tournament("odds", "random", workers=2, games_per_match=1)
    finally:
        for folder in folders:
            os.close(folder)
    assert len([*read_games(run)]) == 4
