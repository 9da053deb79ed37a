"""One tiny bot for each way of going wrong, in real processes."""

import pytest

from referee import RefereeError, read_games
from tests.machine import processes_in
from tests.playing import bot, fault_kinds, fault_reports, log, program, rating, tournament

PROGRAM = {"name": "bad", "command": "python bad.py"}
QUICK = {"move": "300ms"}


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        ("raise ValueError('oops')", "crash", "ValueError: oops"),
        ("raise KeyboardInterrupt", "crash", "KeyboardInterrupt"),
        ("sys.exit(0)", "crash", "sys.exit(0)"),
        ("os._exit(0)", "crash", "exited with status 0"),
        ("import ctypes; ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("return act(view)", "crash", "RecursionError"),
        ("input()", "crash", "input()"),
        ("hoard = bytearray(2 << 30)", "crash", "limits.memory"),
        ("os.kill(os.getppid(), 9); time.sleep(5)", "crash", "SIGKILL"),
        ("os.fork() and os._exit(3); time.sleep(60)", "crash", "status 3"),
        ("return None", "malformed", "returned None; act must return Bid(quantity, face)"),
        ("return 'liar'", "malformed", "returned 'liar'"),
        ("return (3, 4)", "malformed", "returned (3, 4)"),
        ("return Bid(True, 2)", "malformed", "quantity=True"),
        ("return Bid(2.0, 2)", "malformed", "quantity=2.0"),
        ("return Bid(10**5000, 2)", "malformed", "whole numbers"),
        ("return Bid(11, 2)", "illegal", "10 dice in play; the lowest legal bid is"),
        ("return view.bid or LIAR", "illegal", "the lowest legal bid is"),
        ("return CALZA", "illegal", "no calza"),
    ],
)
def test_a_python_bots_fault_is_logged_and_the_run_goes_on(write, body, kind, said):
    write("bad.py", bot(body))
    run = tournament("bad.py", "odds")
    assert fault_kinds(run) == {kind: 4}
    assert (rating(run, "bad").faults, rating(run, "odds").wins) == (4, 4)
    assert said in fault_reports(run)[0]["message"]


@pytest.mark.parametrize(
    ("on_act", "kind", "said"),
    [
        ("print('thinking...', flush=True)", "malformed", "not JSON"),
        ("print('{\"id\":', end='', flush=True); continue", "malformed", "newline"),
        ("print('{\"id\":', end=''); sys.exit()", "malformed", "newline"),
        ("reply['id'] -= 1", "malformed", 'another prompt; expected one line like {"id":1,'),
        ("del reply['id']", "malformed", "has no id"),
        ("reply.update(type='bid', quantity=True, face=2)", "malformed", "quantity"),
        ("reply.update(type='bid', quantity='2', face=2)", "malformed", "quantity"),
        ("reply['type'] = 'fold'", "malformed", "wrong type"),
        ("os.write(1, b'\\xff\\xfe\\n')", "malformed", "UTF-8"),
        ("[os.write(1, b'x' * 65536) for _ in iter(int, 1)]", "malformed", "limits.line"),
        ("[os.write(1, b'\\n' * 65536) for _ in iter(int, 1)]", "timeout", "no answer"),
        ("print(json.dumps(reply)); continue", "timeout", "flush"),
        ("os.close(1); time.sleep(60)", "crash", "closed its stdout"),
    ],
)
def test_a_programs_fault_is_logged_with_what_was_expected(write, on_act, kind, said):
    write("bad.py", program(on_act))
    run = tournament(PROGRAM, "odds", games=2, limits=QUICK)
    assert fault_kinds(run) == {kind: 2}
    assert said in fault_reports(run)[0]["message"]


def test_the_summary_names_the_bot_the_game_and_the_end_of_its_stderr(write, cli):
    write("bad.py", bot("print('last words'); os._exit(0)"))
    write("t.yaml", "{bots: [bad.py, odds], games: 2}")
    said = cli("tournament", "t.yaml").stdout
    assert "bad: 2 crash" in said and "first in game 1" in said and "last words" in said


def test_an_entrants_page_has_its_traceback_and_replay_command_and_no_rivals(write):
    write("bad.py", bot("1 / 0"))
    write("worse.py", bot("{}['secret']"))
    run = tournament("bad.py", "worse.py")
    page = (run.folder / "diagnostics/entrants/bad.txt").read_text()
    assert 'bad.py", line 5, in act' in page and "referee replay run0 --game 1" in page
    assert "secret" not in page


def test_a_bot_that_always_hangs_is_waited_for_only_a_few_times(write, here):
    write("bad.py", bot(f"open(r'{here}/asked', 'a').write('.')\nwhile True: pass"))
    run = tournament("bad.py", "odds", games=60, limits={"move": "100ms"})
    assert fault_kinds(run) == {"timeout": 60}
    assert len((here / "asked").read_text()) <= 3 + 3 + 1 + 1 + 1 + 1


def test_a_bot_that_never_reads_its_input_times_out(write):
    write("bad.py", 'import time\nprint(\'{"type":"ready"}\', flush=True)\ntime.sleep(99)')
    entrant = PROGRAM | {"options": {"ballast": "x" * 200_000}}  # more than a pipe holds
    assert fault_kinds(tournament(entrant, "odds", games=2, limits=QUICK)) == {"timeout": 2}


@pytest.mark.parametrize("penalty", ["forfeit", "die"])
def test_a_late_answer_is_one_timeout_and_never_a_move(write, penalty):
    write("bad.py", bot("if (view.game, view.round, view.seat) == (0, 0, 0): time.sleep(0.35)"))
    run = tournament("bad.py", "odds", games=8, limits=QUICK, rules={"penalty": penalty})
    assert fault_kinds(run) == {"timeout": 1}
    assert [m.type for m in next(read_games(run.folder)).rounds[0].moves] == ["fault"]


def test_three_timeouts_are_three_everywhere(write, cli):
    write("bad.py", bot("if view.seat == 0 and view.game in (0, 2, 4): time.sleep(9)"))
    write("t.yaml", "{bots: [bad.py, odds], games: 12, limits: {move: 300ms}}")
    said = cli("tournament", "t.yaml").stdout
    assert "bad: 3 timeout" in said and "a rerun may not give the same log" in said
    assert "3 games found" in cli("replay", "runs/t", "--faults").stdout
    assert '"faults": 3' in cli("ratings", "runs/t", "--json").stdout


def test_starting_slowly_is_not_charged_to_a_move(write):
    write("slow.py", bot(top="time.sleep(1)"))
    assert not fault_kinds(tournament("slow.py", "odds", limits={"move": 0.2}))


def test_the_time_bank_covers_overruns_until_it_is_spent_and_refills_each_game(write):
    first_move = "len(view.moves) < 2 and view.seat == 0"
    write("slow.py", bot(f"if {first_move} and view.round <= view.game: time.sleep(0.7)"))
    run = tournament("slow.py", "odds", limits={"move": "200ms", "bank": "750ms"})
    reported = [(f["game"], f["round"], f["cause"]) for f in fault_reports(run)]
    assert reported == [(2, 2, "slow_move")]


def test_a_noisy_bot_has_no_fault_and_little_of_its_noise_is_kept(write):
    write("noisy.py", bot("print('hello'); sys.stderr.write('x' * 2**20)", top="print('import')"))
    run = tournament("noisy.py", "odds", games=2, limits={"stderr": "4kB"})
    assert not fault_kinds(run)
    assert 4000 < (run.folder / "diagnostics/stderr/noisy.txt").stat().st_size < 4200


def test_memory_in_a_shared_mapping_counts_too(write):
    fill = "import mmap\nm = mmap.mmap(-1, 200 << 20)\nfor i in range(0, len(m), 4096): m[i] = 1"
    write("bad.py", bot(fill + "\ntime.sleep(9)"))
    run = tournament("bad.py", "odds", games=2, limits={"memory": "100MB", "move": 9})
    assert fault_kinds(run) == {"crash": 2}
    assert "used more than 100MB" in fault_reports(run)[0]["message"]


def test_a_bot_may_not_start_processes_without_end(write):
    write("bad.py", bot("for _ in range(70): os.fork() or time.sleep(60)\ntime.sleep(9)"))
    run = tournament("bad.py", "odds", games=2, limits={"move": 9, "memory": "4GB"})
    assert "more than 64 processes" in fault_reports(run)[0]["message"]


def test_a_child_that_detaches_itself_is_ended_with_the_match(write, here):
    leave = "subprocess.Popen(['sh', '-c', 'sleep 99 &'], start_new_session=True)"
    write("messy.py", bot(f"if view.round == 0: {leave}", top="import subprocess"))
    assert not fault_kinds(tournament("messy.py", "odds"))
    assert processes_in(here) == []


def test_a_crash_in_a_notification_is_charged_at_the_next_prompt(write):
    write("bad.py", bot(top="def on_round_end(round): raise ValueError"))
    runs = [tournament("bad.py", "odds", isolation=how) for how in ("process", "none")]
    assert {fault["round"] for fault in fault_reports(runs[0])} == {2}
    assert log(runs[0]) == log(runs[1])


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def act(view)\n    pass", "SyntaxError: expected ':' (line 1)"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("x\0 \0=\0", "save the file as UTF-8"),
        ("while True: pass", "limits.startup"),
        ("import os; os._exit(4)", "exited with status 4"),
        ("def play(view): pass", "no function act(view)"),
        ("class A:\n act = 1\nclass B:\n act = 1", "several classes with act (A, B)"),
        ("class A:\n def __init__(self, x): pass\n def act(self, v): pass", "argument: 'x'"),
    ],
)
def test_a_bot_that_cannot_start_stops_the_run_before_game_one(write, here, source, said):
    write("bad.py", source)
    with pytest.raises(RefereeError, match="bad") as refusal:
        tournament("bad.py", "odds", limits={"startup": 2})
    assert said in str(refusal.value)
    assert not (here / "run0").exists() and processes_in(here) == []


@pytest.mark.linux
def test_pages_that_a_bots_processes_share_count_once(write):
    share = "with multiprocessing.get_context('fork').Pool(2) as p: p.map(time.sleep, [0.3, 0.3])"
    write("b.py", bot(share, top="import multiprocessing\nTABLE = b'x' * (60 << 20)"))
    limits = {"memory": "160MB", "move": 30}
    assert not fault_kinds(tournament("b.py", "odds", games=2, rules={"dice": 1}, limits=limits))


@pytest.mark.linux
@pytest.mark.parametrize(("threads", "faults"), [(16, 0), (60, 2)])
def test_sleeping_threads_fit_a_small_memory_limit_or_it_is_named(write, threads, faults):
    start = "threading.Thread(target=time.sleep, args=[9], daemon=True).start()"
    write(
        "b.py", bot(f"while threading.active_count() <= {threads}: {start}", top="import threading")
    )
    run = tournament("b.py", "odds", games=2, rules={"dice": 1}, limits={"memory": "128MB"})
    assert ["limits.memory" in fault["message"] for fault in fault_reports(run)] == [True] * faults
