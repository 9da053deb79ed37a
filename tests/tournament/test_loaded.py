"""Code that a bot loads from beyond its own files is frozen too, or its change is named."""

import json

import pytest

from referee import RefereeError, run_tournament
from tests.machine import ROOT, need
from tests.playing import bot, log, program, tournament
from tests.tournament.test_frozen import notes, record, says

HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"
BESIDE_IT = {
    "a subfolder": "sys.path.insert(0, str(HERE / 'lib'))\nfrom strategy import WORD",
    "a computed name": "WORD = __import__('lib.' + 'strategy').strategy.WORD",
    "a run file": "import runpy\nWORD = runpy.run_path(HERE / 'lib/strategy.py')['WORD']",
    "text given to exec": "exec((HERE / 'lib/strategy.py').resolve().read_text())",
}


@pytest.mark.parametrize(
    ("how", "isolation"),
    [*((how, "process") for how in BESIDE_IT), ("a subfolder", "none")],
)
def test_code_beside_a_bot_is_frozen_however_it_is_loaded(write, how, isolation):
    write("mine.py", says("WORD", HERE + BESIDE_IT[how]))
    write("lib/strategy.py", "WORD = 'old'")
    first = tournament("mine.py", "odds", games=2, isolation=isolation)
    assert set(record(first)["bots"][0]["files"]) == {"mine.py", "lib/strategy.py"}
    write("lib/strategy.py", "WORD = 'newer'")
    again = run_tournament(first.folder, out="again", workers=1)
    assert log(again) == log(first) and notes(again) == {"old"}
    with pytest.raises(RefereeError, match=r"mine has been edited \(lib/strategy.py\)"):
        tournament("mine.py", "odds", games=4, isolation=isolation, out=first.folder, resume=True)


@pytest.mark.parametrize("isolation", ["process"])
@pytest.mark.parametrize("when", ["at start-up", "in a game"])
def test_code_that_plays_where_it_lies_is_recorded_and_its_change_refused(write, when, isolation):
    far = write("far/away/tactics.py", "WORD = 'old'")
    load = f"sys.path.insert(0, {str(far.parent)!r}); from tactics import WORD"
    answer = "return view.legal_actions[0], WORD"
    write("a/b/c/mine.py", bot(answer, load) if when == "at start-up" else bot(f"{load}\n{answer}"))
    twins = [{"name": name, "bot": "mine.py"} for name in "xy"]
    write("a/b/c/t.yaml", json.dumps({"bots": twins, "games": 2, "isolation": isolation}))
    first = run_tournament("a/b/c/t.yaml", out="out", workers=1)
    assert [far.as_posix() in entrant["files"] for entrant in record(first)["bots"]] == [True] * 2
    far.write_text("WORD = 'newer'")
    for source, how in [
        ("out", {"out": "again"}),
        ("a/b/c/t.yaml", {"out": "out", "resume": True}),
    ]:
        with pytest.raises(RefereeError, match=r"edited.*tactics\.py|tactics\.py has been edited"):
            run_tournament(source, **how)


@pytest.mark.linux
@pytest.mark.parametrize("runtime", ["python", "node"])
def test_code_that_a_program_opens_beside_itself_is_frozen(write, runtime):
    if runtime == "node":
        script, module = "main.js", "lib/strategy.js"
        odds = (ROOT / "bots/examples/javascript/odds.js").read_text("utf-8")
        write(script, odds + "\nrequire('./lib/strategy');")
    else:
        script, module = "main.py", "tactics/strategy.py"
        write(script, "__import__('tactics.strategy')" + program())
    write(module, "")
    write("unused/other.py", "")
    first = tournament({"command": [need(runtime), script]}, "odds", games=2)
    assert set(record(first)["bots"][0]["files"]) == {script, module}
    write(module, "this would not start")
    assert log(run_tournament(first.folder, out="again", workers=1)) == log(first)


def test_a_change_in_mid_run_to_code_that_was_not_frozen_is_named(write, here):
    write("lib/tactics.py", "WORD = 'old'")
    late = "import runpy\nreturn view.legal_actions[0], runpy.run_path('lib/tactics.py')['WORD']"
    write("mine.py", bot(late))
    write("editor.py", bot("if view.game: open('lib/tactics.py', 'w').write('WORD = \"newer\"')"))
    with pytest.warns(match="mine: lib/tactics.py has changed"):
        tournament("mine.py", "editor.py", games=8)


def test_code_that_a_bot_writes_for_itself_is_no_edit(write, recwarn):
    makes = "open('made.py', 'w').write(f'N = {view.rng.random()}'); exec(open('made.py').read())"
    write("mine.py", bot(makes))
    tournament("mine.py", "odds", games=2, out="out")
    run = tournament("mine.py", "odds", games=4, out="out", resume=True)
    assert list(record(run)["bots"][0]["files"]) == ["mine.py"]
    assert not [warning for warning in recwarn if "made.py" in str(warning.message)]


def test_a_league_makes_a_new_version_of_a_bot_whose_loaded_code_has_changed(write, cli):
    write("mine.py", says("WORD", HERE + BESIDE_IT["a subfolder"]))
    write("league.yaml", "{bots: [mine.py, odds], games: 2, rules: {dice: 1}}")
    for word, news in [("a", "mine v1"), ("a", "Nothing to play"), ("bc", "New: mine v2")]:
        write("lib/strategy.py", f"WORD = {word!r}")
        assert news in cli("league", "league.yaml", "--workers", 1).stdout
