"""What a bot is told of its match, and the limits and isolation that are its own."""

import json

import pytest

from referee import read_games
from tests.machine import need_sandbox
from tests.playing import bot, fault_kinds, fault_reports, log, program, tournament

TOLD = """
    class Told:
        def on_match_start(self, match):
            self.said = [match.rules.dice, match.seat, match.seats, match.games, match.limits.move]
        def on_game_end(self, game):
            assert game.deal is None and game.players == ("0", "1")
            self.said = [game.ranks, [round.count for round in game.rounds]]
        def act(self, view):
            return view.legal_actions[-1], repr(self.said)
"""


def first_note(game):
    return next(text for round in game.rounds for _, text in round.notes)


def test_a_bot_is_told_of_its_match_and_of_each_games_end(write, cli):
    write("told.py", TOLD)
    config = {"rules": {"dice": 2}, "limits": {"move": 7}}
    inline, apart = (
        tournament("told.py", "odds", isolation=i, **config) for i in ("none", "process")
    )
    first, second, mirror, _ = read_games(apart)
    assert log(inline) == log(apart)
    assert (first_note(first), first_note(mirror)) == ("[2, 0, 2, 2, 7.0]", "[2, 1, 2, 2, 7.0]")
    assert first_note(second) == repr([first.ranks, [round.count for round in first.rounds]])
    assert "game_end, match_start" in cli("check", "told.py", "--isolation", "none").stdout


def test_a_program_is_told_its_limits(write):
    write("b.py", program("reply['note'] = told", "told = json.dumps(message['limits'])"))
    run = tournament({"command": "python b.py", "limits": {"bank": 3}}, "odds", limits={"move": 5})
    told = json.loads(first_note(next(read_games(run))))
    assert (told["move"], told["bank"], told["memory"]) == (5, 3, 512 * 2**20)


def test_one_entrants_limits_do_not_loosen_anothers(write):
    write("slow.py", bot("time.sleep(0.3 * (view.round == 0))"))
    patient = {"name": "patient", "bot": "slow.py", "limits": {"move": 30}}
    run = tournament("slow.py", patient, games=2, limits={"move": 0.1})
    assert {fault["entrant"] for fault in fault_reports(run)} == {"slow"}


def test_one_trusted_entrant_does_not_let_another_out_of_the_sandbox(write, here):
    need_sandbox()
    write("secret", "")
    write("b.py", bot(f"return view.legal_actions[-1], str(os.path.exists(r'{here}/secret'))"))
    trusted = {"name": "trusted", "bot": "b.py", "isolation": "process"}
    game = next(read_games(tournament("b.py", trusted, isolation="sandbox")))
    round = game.rounds[0]
    found = {game.players[round.moves[index].seat]: note for index, note in round.notes}
    assert found == {"b": "False", "trusted": "True"}


@pytest.mark.linux
def test_processor_time_off_a_bots_turn_is_told_from_time_on_it(write):
    spin = "def spin(seconds):\n    end = time.thread_time() + seconds\n"
    spin += "    while time.thread_time() < end: pass\n"
    write("honest.py", bot("spin(0.3); time.sleep(0.5)", top=spin))
    later = "import threading; threading.Timer(0.1, spin, [0.2]).start()"
    write("sly.py", bot(f"if not view.bid: {later}", top=spin))
    run = tournament("sly.py", "honest.py", games=2, rules={"dice": 1}, limits={"move": 30})
    times = json.loads((run.folder / "diagnostics/timings.json").read_text())
    assert not fault_kinds(run)
    assert times["honest"]["cpu_on_turn"] > 0.55 and times["honest"]["cpu_off_turn"] < 0.05
    assert times["sly"]["cpu_off_turn"] > 0.1 > times["sly"]["cpu_on_turn"]


def test_a_method_that_only_shares_a_hooks_name_is_not_called_and_check_says_so(write, cli):
    write("b.py", bot(top="def on_game_end(): raise ValueError"))
    assert not fault_kinds(tournament("b.py", "odds", isolation="none"))
    said = cli("check", "b.py", "--isolation", "none", status=1).stdout
    assert "on_game_end() is never called" in said and "one argument" in said


SAVE = "time.sleep(0.4); print('saved', file=sys.stderr)"


def said_by(run):
    return (run.folder / "diagnostics/stderr/b.txt").read_text()


@pytest.mark.parametrize("isolation", ["process", "sandbox"])
def test_a_program_gets_a_moves_time_to_save_and_is_told_if_that_is_too_little(write, isolation):
    isolation == "sandbox" and need_sandbox()
    write("b.py", program() + SAVE)
    entrant = {"name": "b", "command": "python b.py"}
    config = {"games": 2, "isolation": isolation}
    assert said_by(tournament(entrant, "odds", limits={"move": 9}, **config)).count("saved") == 2
    with pytest.warns(UserWarning, match="b was killed.*raise limits.move"):
        run = tournament(entrant, "odds", limits={"move": 0.25}, **config)
    assert "saved" not in said_by(run) and "raise limits.move" in said_by(run)


@pytest.mark.parametrize("isolation", ["process", "sandbox"])
def test_a_python_bots_exit_handlers_run_after_each_match(write, isolation):
    isolation == "sandbox" and need_sandbox()
    top = """
import atexit, shutil, tempfile
folder = tempfile.mkdtemp()
atexit.register(shutil.rmtree, folder), atexit.register(print, "saved")"""
    write("b.py", bot("os.listdir(folder)", top))
    run = tournament("b.py", "odds", games=2, isolation=isolation)
    assert said_by(run).split() == ["saved"] * 2 and not fault_kinds(run)


def test_a_library_does_not_clean_up_what_the_next_match_needs(write):
    write(
        "b.py",
        bot(
            "os.listdir(kept.name)", "import tempfile\nkept = tempfile.TemporaryDirectory(dir='.')"
        ),
    )
    assert not fault_kinds(tournament("b.py", "odds", games=2))
