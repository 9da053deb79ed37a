"""Bots inside the referee are plain Python, and still never get each other's files."""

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


def notes_by(run):
    said = (
        (game.players[r.moves[place].seat], note)
        for game in read_games(run)
        for r in game.rounds
        for place, note in r.notes
    )
    return dict(said)


@pytest.mark.parametrize(
    ("listed", "inside"),
    [
        (["one.py", "data", "helped"], {"one", "data"}),
        (["helped", "one.py", "data"], {"helped"}),
        (["helped", {"bot": "helped", "name": "twin"}], {"helped"}),
    ],
)
def test_a_bot_with_modules_of_its_own_is_inline_only_first_and_alone(write, listed, inside):
    says = "return view.legal_actions[0], str(os.getpid())"
    write("one.py", bot(f"assert not os.path.exists('word')\n{says}"))
    write("data/bot.py", bot(f"assert open('word').read() == 'data'\n{says}"))
    write("helped/bot.py", bot(f"import helper\nassert open('word').read() == 'helped'\n{says}"))
    for name in ("data/word", "helped/word", "helped/helper.py"):
        write(name, name.partition("/")[0] * name.endswith("word"))
    run = tournament(*listed, isolation="none", games=2)
    assert {name for name, pid in notes_by(run).items() if pid == str(os.getpid())} == inside
    assert not fault_kinds(run)


def test_a_lone_bot_draws_as_in_a_process_and_its_callers_generators_are_put_back(write, cli):
    draws = "AT_IMPORT, random.gauss(0, 1), np.random.normal()"
    move = "random.choice(view.legal_actions[:3])"
    top = "import random, numpy as np\nAT_IMPORT = random.random(), np.random.random()"
    write("a.py", bot(f"return {move}, str([{draws}])", top + "\nsys.setrecursionlimit(5000)"))
    random.gauss(0, 1), np.random.normal()
    before = random.getstate(), str(np.random.get_state()), sys.getrecursionlimit()
    inline, apart = (tournament("a.py", "odds", isolation=how) for how in ("none", "process"))
    assert log(inline) == log(apart) and not fault_kinds(inline)
    assert (random.getstate(), str(np.random.get_state()), sys.getrecursionlimit()) == before
    again = cli("replay", apart.folder, "--bot", "a.py", "--isolation", "none")
    assert "moved differently in 0 of" in again.stdout


def test_a_debugger_stops_in_the_bot_and_under_process_the_fault_says_how(write, cli):
    write("mine.py", "def act(view):\n    breakpoint()\n    return view.legal_actions[0]")
    write("t.yaml", "{bots: [mine.py, odds], games: 2}")
    typed = "p 'dice', len(view.dice), open is __import__('io').open\nq\n"
    done = cli("tournament", "t.yaml", "--isolation", "none", input=typed, status=130)
    assert "('dice', 5, True)" in done.stderr
    assert '"isolation: none"' in cli("tournament", "t.yaml").stdout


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


def test_a_bot_that_changes_folder_as_it_starts_stays_there_and_takes_no_rival_along(write):
    for name in "ab":
        write(f"{name}/inner/{name}", "")
        write(f"{name}/bot.py", bot(f"open({name!r}).close()", "os.chdir('inner')"))
    assert not fault_kinds(tournament("a", "b", isolation="none"))
