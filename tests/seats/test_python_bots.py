"""The ways to write and name a Python bot, and that isolation does not change its games."""

import subprocess
import sys

import pytest

from referee import LIAR, Bid, RefereeError, play, rate, read_games
from tests.playing import bot, fault_kinds, log, rating, tournament

EVERYTHING = """
    import random
    import numpy as np
    from referee import *
    from neighbour import seen

    BIAS = random.random() + np.random.rand()

    class Careless:
        def __init__(self, nerve):
            self.nerve = nerve
        def act(self, view):
            seen.append(view.moves)
            if random.random() < 0.04:
                raise ValueError
            if view.bid and np.random.rand() < self.nerve + len(seen) % 3 / 10:
                return LIAR, f"{BIAS} {view.rng.random()}"
            if view.legal_bids:
                bid = random.choice(view.legal_bids[:4])
                return Bid(np.int64(bid.quantity), np.uint8(bid.face))
            return LIAR
        def on_calza_offer(self, view):
            return np.bool_(view.rng.random() < 0.1), repr(view.moves)[-200:]
        def on_show(self, view):
            return view.rng.choice(view.dice), repr((view.legal_actions, view.shown, view.points))
        def on_round_end(self, round):
            seen.extend(repr(round))
"""


@pytest.mark.parametrize(
    "rules", ["standard", {"preset": "perudo", "show": True, "penalty": "die"}, "points"]
)
def test_inline_and_process_give_the_same_log_even_for_careless_bots(write, rules):
    write("careless.py", EVERYTHING)
    write("neighbour.py", "seen = []")
    bots = [{"name": n, "bot": "careless.py", "options": {"nerve": 0.2}} for n in "ab"]
    runs = [
        tournament(*bots, "bluffer", seats=3, games=9, rules=rules, isolation=how, workers=workers)
        for how, workers in [("process", 1), ("none", 1), ("none", 2)]
    ]
    assert log(runs[0]) == log(runs[1]) == log(runs[2])
    assert set(fault_kinds(runs[0])) == {"crash"} and b'"notes"' in log(runs[0])


def test_set_order_is_the_same_under_every_isolation_and_hash_seed(write, cli, here):
    write(
        "sets.py",
        bot("named = {str(a): a for a in view.legal_actions}\nreturn named[set(named).pop()]"),
    )
    for isolation, seed in [("process", "1"), ("none", "2"), ("none", "3")]:
        write("t.yaml", f"{{bots: [sets.py, odds], games: 4, seed: 1, isolation: {isolation}}}")
        cli("tournament", "t.yaml", env={"PYTHONHASHSEED": seed})
    assert len({path.read_bytes() for path in here.glob("runs/*/games.jsonl")}) == 1


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_a_module_global_does_not_survive_into_the_mirror_match(write, isolation):
    write("sly.py", bot("hands[view.seat] = view.dice\nassert len(hands) == 1", top="hands = {}"))
    assert not fault_kinds(tournament("sly.py", "odds", games=8, isolation=isolation))


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_draining_global_random_and_editing_the_view_change_nothing(write, isolation):
    write("a/bot.py", bot())
    meddle = """random.seed(0); [random.random() for _ in range(99)]; view.rng.random()
for name in ('dice', 'counts', 'moves', 'legal_bids'):
    with suppress(Exception): setattr(view, name, ())
    with suppress(Exception): getattr(view, name)[0] = 6
with suppress(Exception): view.rules.dice = 1
with suppress(Exception): view.legal_bids[0].quantity = 9"""
    write("b/bot.py", bot(meddle, top="import random\nfrom contextlib import suppress"))
    runs = [tournament({"name": "x", "bot": b}, "bluffer", isolation=isolation) for b in "ab"]
    assert log(runs[0]) == log(runs[1])


def test_a_bot_against_its_own_copy_scores_exactly_half(write):
    write("b.py", bot("return random.choice(view.legal_actions)", top="import random"))
    run = tournament("b.py", {"name": "copy", "bot": "b.py"}, games=60)
    assert [(r.wins, r.elo) for r in run.ratings] == [(30, 1500), (30, 1500)]
    assert run.ratings[0].high > 1500


@pytest.mark.parametrize("seats", [3, 4])
def test_a_bot_built_to_lose_is_last_in_every_rotation(write, seats):
    write("loser.py", bot("return view.legal_actions[-1] if not view.bid else Bid(0, 0)"))
    others = [{"name": f"odds{n}", "bot": "odds"} for n in range(seats - 1)]
    games = list(read_games(tournament("loser.py", *others, seats=seats, games=12).folder))
    assert {g.players.index("loser") for g in games} == set(range(seats))
    assert {g.ranks[g.players.index("loser")] for g in games} == {seats}


def test_a_bot_is_named_by_file_attribute_module_or_folder(write):
    source = bot() + "class One:\n    def act(self, view): return act(view)\n"
    for path in ("two words é.py", "pack/inner.py", "folder/bot.py", "random.py"):
        write(path, source)
    run = tournament(
        "two words é.py", "two words é.py:One", "pack.inner:act", "folder", "random.py", games=2
    )
    assert {r.name for r in run.ratings} == {"two words é", "One", "act", "folder", "random"}
    assert not fault_kinds(run)


def test_options_reach_a_function_and_a_misspelt_one_is_named(write):
    write("f.py", "def act(view, pick=0):\n    return view.legal_actions[pick], str(pick)")
    assert b'"-1"' in log(tournament({"bot": "f.py", "options": {"pick": -1}}, "odds"))
    with pytest.raises(RefereeError, match='no option "pik"; did you mean "pick"'):
        tournament({"bot": "f.py", "options": {"pik": -1}}, "odds")


def test_one_students_file_does_not_shadow_a_library_for_the_others(write):
    write("class/statistics.py", bot())
    write("class/user.py", bot("statistics.mean([1])", top="import statistics"))
    assert rating(tournament({"folder": "class"}), "user").faults == 0


def test_a_debugger_stops_in_an_inline_bot(write, cli):
    write("b.py", bot("if view.round == 0 and len(view.moves) < 2: breakpoint()"))
    write("t.yaml", "{bots: [b.py, odds], games: 2, isolation: none}")
    said = cli("tournament", "t.yaml", input="p 'seat', view.seat\nc\nc\n").stderr
    assert "('seat', 0)" in said


def test_play_takes_functions_classes_objects_and_names():
    def meek(view):
        return LIAR if view.bid else Bid(1, 2)

    class Meek:
        def act(self, view):
            return meek(view)

    bots = [meek, Meek, Meek(), "odds", {"bot": "odds", "options": {"threshold": 0.1}}]
    game = play(bots, rules="perudo", seed=1)
    assert game.players == ("meek", "Meek", "Meek#2", "odds", "odds#2")
    assert game == play(bots, rules="perudo", seed=1) != play(bots, rules="perudo", seed=2)


def test_play_warns_of_a_fault_with_its_traceback():
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        assert play([lambda view: 1 / 0, "odds"]).ranks == (2, 1)


def test_inline_play_imports_nothing_that_is_posix_only(write):
    write("b.py", bot())
    script = """
import sys, referee
referee.play(["b.py", "odds"])
print([name for name in sys.modules if "posix." in name or name == "resource"])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_file_opened_at_import_is_read_from_the_same_place_in_every_match(write):
    write("table.txt", "0123456789" * 99)
    write(
        "b.py",
        bot(
            "return view.legal_actions[0], T.read(1).decode()", top="T = open('table.txt', 'rb', 0)"
        ),
    )
    mine = {"bot": "b.py", "files": ["table.txt"]}
    runs = [tournament(mine, "odds", isolation=how) for how in ("process", "none")]
    assert log(runs[0]) == log(runs[1])


def test_a_library_run_warns_of_faults_and_can_stand_for_its_folder(write):
    write("b.py", bot("1 / 0"))
    with pytest.warns(UserWarning, match=r"faults by b \(4\)"):
        run = tournament("b.py", "odds")
    assert rate(run, read_games(run)) == run.ratings


def test_a_bot_that_keeps_its_generator_plays_the_same_everywhere(write, cli):
    body = "kept.append(view.rng)\nreturn kept[0].choice(view.legal_actions)"
    write("keeper.py", bot(body, top="kept = []"))
    inline, apart = (tournament("keeper.py", "odds", isolation=how) for how in ("none", "process"))
    assert log(inline) == log(apart)
    assert "differently in 0 of" in cli("replay", inline.folder, "--bot", "keeper.py").stdout


@pytest.mark.linux
def test_a_short_run_imports_a_bot_once(write, here):
    write("b.py", bot(top="with open('imports', 'a') as imports: imports.write('.')"))
    run = tournament("b.py", "odds", workers=None)
    assert (run.folder / "diagnostics/written/b/imports").read_text() == "."
