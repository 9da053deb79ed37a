"""Bots that share the referee's process still share nothing with each other or their caller."""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from referee import play, read_games
from tests.playing import bot, fault_kinds, log, tournament


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_neighbours_imported_in_play_are_each_bots_own_and_last_one_match(write, isolation):
    for name in ("ann", "bob"):
        write(f"{name}/helper.py", f"NAME = {name!r}")
        write(f"{name}/parts/memory.py", "seats = set()")
        write(f"{name}/lib/util.py", f"NAME = {name!r}")
        body = (
            "import helper, util\nfrom parts.memory import seats\nseats.add(view.seat)\n"
            f"assert helper.NAME == util.NAME == {name!r} and len(seats) == 1"
        )
        write(f"{name}/bot.py", bot(body, top="sys.path.append('lib')"))
    path = sys.path[:]
    assert not fault_kinds(tournament("ann", "bob", isolation=isolation))
    assert sys.path == path and "helper" not in sys.modules


def test_the_callers_own_module_of_the_same_name_is_neither_lent_nor_lost(write):
    write("helper.py", "NAME = 'caller'")
    write("old/helper.py", "NAME = 'old'")
    write("old/bot.py", bot("import helper\nassert helper.NAME == 'old'"))
    script = """
        import referee

        def mine(view):
            import helper
            assert helper.NAME == "caller"
            return view.legal_actions[0]

        referee.play(["./old", mine], seed=1)
        import helper
        referee.play(["./old", mine], seed=1)
        assert __import__("helper") is helper and helper.NAME == "caller"
    """
    done = subprocess.run([sys.executable, write("script.py", script)], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_bot_can_play_games_of_its_own_while_it_thinks(write):
    write("deep/data.txt", "")
    body = """\
play([lambda view: view.legal_actions[-1], "odds"], rules={"dice": 1}, seed=1)
open("data.txt").close()
return random.choice(view.legal_actions)"""
    write("deep/bot.py", bot(body, top="import random"))
    inline, apart = (tournament("deep", "odds", isolation=how) for how in ("none", "process"))
    assert log(inline) == log(apart) and not fault_kinds(inline)


def test_games_played_from_threads_are_those_played_in_turn(write):
    careless = write("b.py", bot("return random.choice(view.legal_actions)", top="import random"))

    def game(seed):
        return play([careless, lambda view: view.legal_actions[0]], seed=seed)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(game, range(100))) == list(map(game, range(100)))


def test_stdout_is_json_and_the_command_exits_whatever_an_inline_bot_starts(write, cli):
    top = "import threading\nthreading.Thread(target=time.sleep, args=[999]).start()"
    write("b.py", bot("os.system('echo hi')", top=top))
    write("t.yaml", "{bots: [b.py, odds], games: 2, rules: {dice: 1}, isolation: none}")
    done = cli("tournament", "t.yaml", "--json")
    assert len(json.loads(done.stdout)["ratings"]) == 2 and "hi" in done.stderr


def test_a_bots_recursion_limit_is_its_own(write):
    deep = "sys.setrecursionlimit(5000)\ndef down(n): return n and down(n - 1)"
    write("deep.py", bot("down(3000)", top=deep))
    write("shallow.py", bot("sys.setrecursionlimit(len(inspect.stack(0)) + 30)", "import inspect"))
    limit = sys.getrecursionlimit()
    assert not fault_kinds(tournament("deep.py", "shallow.py", games=2, isolation="none"))
    assert sys.getrecursionlimit() == limit


LATE = {
    "a file": "open('name.txt').read()",
    "the folder": "__import__('os').path.exists(NAME)",
    "through eval": "eval('open', {})('name.txt').read()",
    "a helper that draws too": "__import__('helper').draw()",
    "NumPy": "__import__('numpy').random.normal()",
    "a game of its own": "referee.play(['helper.py', 'odds'], seed=1).ranks",
    "its own classes": "typing.get_type_hints(type('A', (), {'__annotations__': {'a': 'NAME'}}))",
}


@pytest.mark.parametrize("late", LATE)
def test_a_bot_plays_the_same_if_it_first_reaches_out_in_mid_match(write, late):
    def played(top):
        for name in ("int", "str"):
            write(f"{name}/name.txt", name)
            write(f"{name}/{name}", "")
            write(f"{name}/helper.py", bot(top="from random import random as draw"))
            source = f"""
                import {top}, typing
                from random import gauss
                NAME = {name!r}
                def act(view):
                    late = {LATE[late]} if view.game > {name == "str"} else None
                    return view.legal_actions[-1], f"{{late}} {{gauss(0, 1)}}"
            """
            write(f"{name}/bot.py", source)
        run = tournament("int", "str", games=8, rules={"dice": 1}, isolation="none")
        assert not fault_kinds(run)
        return log(run)

    assert played("referee") == played("os, referee")


def test_a_module_from_a_folder_that_a_bot_adds_is_its_own_and_lasts_one_match(write, here):
    write("far/memory.py", "seats = set()")
    top = f"sys.path.append({str(here / 'far')!r})\nimport memory"
    for name in "ab":
        write(f"{name}/bot.py", bot("memory.seats.add(view.seat)\n[_] = memory.seats", top))
    assert not fault_kinds(tournament("a", "b", isolation="none"))
    assert "memory" not in sys.modules


def test_each_bot_and_the_caller_keep_their_own_streams_of_random_numbers(write):
    draws = "random.gauss(0, 1), np.random.normal(), np.random.binomial(99, 0.4)"
    top = "import random, numpy as np"
    write("a.py", bot(f"return view.legal_actions[0], str([{draws}])", top))
    write("b.py", bot(draws, top + "\nnp.random.set_bit_generator(np.random.PCG64(1))"))
    write("c.py", bot(draws, top))
    random.gauss(0, 1), np.random.normal()
    before = random.getstate(), str(np.random.get_state())
    inline, apart = (
        tournament("a.py", "b.py", "c.py", seats=3, games=3, isolation=how)
        for how in ("none", "process")
    )
    assert log(inline) == log(apart) and not fault_kinds(inline)
    assert (random.getstate(), str(np.random.get_state())) == before


@pytest.mark.parametrize(
    ("top", "swapped"),
    [
        ("from referee import *\nimport random, math\nprint(random.random())", False),
        ("def play(open): return open\ninput = testing = play(1)", False),
        ("def never_called():\n    import os", False),
        ("try:\n    import os\nexcept:\n    pass", True),
        ("import builtins\nbuiltins.print = print", True),
        ("import heapq", True),  # which is a file of its own here
    ],
)
def test_a_bot_is_swapped_in_for_what_it_does_and_not_for_its_names(write, here, top, swapped):
    write("mine/heapq.py", "")
    write("mine/bot.py", f"{top}\ndef act(view): return view.legal_actions[0], view.rng.where()")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(random.Random, "where", staticmethod(os.getcwd), raising=False)
        run = tournament("mine", "odds", games=2, isolation="none")
    places = {note for game in read_games(run) for r in game.rounds for _, note in r.notes}
    assert (str(here) not in places) is swapped and len(places) == 1


def test_a_bot_can_wrap_its_stdout_anew(write, cli):
    streams = [
        "io.TextIOWrapper(sys.stdout.buffer)",
        "io.TextIOWrapper(sys.__stdout__.buffer)",
        "codecs.getwriter('utf-8')(sys.stdout.buffer)",
        "os.fdopen(sys.stdout.fileno(), 'w', 1)",
    ]
    for n, stream in enumerate(streams):
        top = f"import codecs, gc, io\nsys.stdout = {stream}\ngc.collect()"
        write(f"in/b{n}.py", bot(top=f"{top}\nprint('said {n}')"))
    write("t.yaml", "{bots: [{folder: in}], seats: 4, games: 4, isolation: none}")
    done = cli("tournament", "t.yaml", "--json")
    assert [rating["faults"] for rating in json.loads(done.stdout)["ratings"]] == [0] * 4
    assert all(done.stderr.count(f"said {n}") >= 4 for n in range(4))


def test_a_bot_that_changes_folder_stays_there_and_takes_no_rival_along(write):
    for name in "ab":
        write(f"{name}/inner/{name}", "")
        body = f"moves or os.chdir('inner')\nmoves.append(open({name!r}).read())"
        write(f"{name}/bot.py", bot(body, "moves = []"))
    assert not fault_kinds(tournament("a", "b", isolation="none"))
