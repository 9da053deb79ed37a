from msgspec.structs import replace

from referee._bots.fault import Cause
from referee._cli.standings import faults_text, standings_text
from referee._runs.results import read_results
from tests.playing import bot, tournament


def test_an_entrant_with_limits_of_its_own_is_named_under_the_table(here):
    run = tournament({"bot": "odds", "limits": {"move": "5s"}}, "bluffer")
    assert "as the rest:\n  odds: move 5s" in "".join(standings_text(read_results([run])))
    run = tournament("odds", "bluffer")
    assert "as the rest" not in "".join(standings_text(read_results([run])))


def test_only_timeouts_that_blame_the_machine_get_a_note_about_it(write):
    write("broken.py", bot("1 / 0"))
    results = read_results([tournament("broken.py", "odds", games=2)])
    assert "fewer --workers" not in "".join(faults_text(results))
    faults = results.diagnostics.faults
    faults[-1] = replace(faults[-1], cause=Cause.OVERLOADED)
    assert "In 1 timeout the bot was kept from the processor" in "".join(faults_text(results))
