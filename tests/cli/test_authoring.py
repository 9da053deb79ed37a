"""`referee new`, `referee check` and `referee.testing`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from referee import CALZA, LIAR, Bid, RefereeError, read_games
from referee._jobs.new import starter_files
from referee.testing import check_bot, make_view
from tests.machine import ROOT, need, need_sandbox
from tests.playing import bot, fault_kinds, tournament


@pytest.mark.parametrize(("lang", "tool"), [("javascript", "node"), ("c", "cc")])
def test_a_new_program_passes_its_checks_and_beats_random(cli, here, lang, tool):
    need(tool)
    cli("new", "fresh", "--lang", lang)
    cli("check", "fresh/bot", "--rules", "{preset: perudo, show: true}", "--seats", 3)
    assert "min_quantity" in (here / "fresh/PROTOCOL.md").read_text("utf-8")
    config = here / "fresh/tournament.yaml"
    config.write_text(config.read_text().replace("games: 400", "games: 20"))
    ratings = json.loads(cli("tournament", config, "--json").stdout)["ratings"]
    assert ratings[-1]["name"] == "random" and not any(r["faults"] for r in ratings)


def test_the_starters_build_in_the_sandbox_and_all_play_the_same_moves(cli, here, write):
    need_sandbox()
    tools = {"javascript": "node", "java": "javac", "go": "go", "rust": "rustc"}
    for lang, tool in tools.items():
        need(tool)
        for name, content in starter_files(lang).items():
            write(f"subs/{lang}/{name}", content.decode())
    talk = r"""'a \\ "b" \n \x01 é 😀 ]}'"""
    write("talker.py", bot(f"return view.legal_actions[0], {talk}"))
    rules = {"preset": "perudo", "show": True, "talk": True, "dice": 3}
    subs = {"folder": "subs", "challenger": True}
    limits = {"move": "20s", "startup": "60s"}
    how = {"format": "gauntlet", "isolation": "sandbox", "limits": limits}
    run = tournament(subs, "talker.py", rules=rules, **how)
    assert not fault_kinds(run)
    played = {lang: [] for lang in tools}
    for game in read_games(run):
        played[next(name for name in game.players if name in tools)].append(game.rounds)
    assert played["javascript"] and all(games == played["javascript"] for games in played.values())


def test_a_new_python_bot_is_a_package_that_registers_and_passes_its_test(cli, here):
    cli("new", "my-bot")
    pip = [
        "pip",
        "install",
        "-q",
        "--no-build-isolation",
        "--no-index",
        "--target=site",
        "./my-bot",
    ]
    for command in (["pytest", "-q", "my-bot"], pip):
        subprocess.run([sys.executable, "-m", *command], check=True)
    assert (
        "my-bot is better"
        in cli("compare", "my-bot", "random", env={"PYTHONPATH": str(here / "site")}).stdout
    )
    assert "never overwritten" in cli("new", "my-bot", status=2).stderr
    assert "start with a letter" in cli("new", "../up", status=2).stderr


def test_a_failed_check_gives_the_position_and_the_remedy(write, cli):
    write("raiser.py", "def act(view):\n    return view.legal_bids[0]")
    said = cli("check", "raiser.py", status=1).stdout
    assert "FAIL  facing the highest bid: crash: IndexError" in said
    assert "position: holding" in said and "remedy:" in said and "pass  start-up" in said
    snippet = said.partition("referee.testing.")[2].splitlines()[0]
    assert eval(snippet).legal_bids == ()


@pytest.mark.parametrize(
    ("body", "flags", "check"),
    [
        (
            "return view.legal_actions[os.urandom(1)[0] % len(view.legal_actions)]",
            [],
            "the same moves",
        ),
        ("assert not view.palifico", ["--rules", "perudo"], "losing, down to the last die"),
        ("assert all(view.counts)", ["--seats", 3], "FAIL"),
        (
            "if view.bid and view.bid.face == 1: return Bid(view.bid.quantity + 1, 2)",
            [],
            "bids on 1s",
        ),
        ("while len(view.dice) == 1: pass", ["--limits", "{move: 200ms}"], "timeout"),
    ],
)
def test_a_check_finds_what_only_an_edge_brings_out(write, cli, body, flags, check):
    write("b.py", bot(body))
    said = cli("check", "b.py", *flags, status=1).stdout
    assert any("FAIL" in line and check in line for line in said.splitlines()[1:])


def test_a_folder_or_a_config_is_checked_entrant_by_entrant(write, cli):
    write("class/good.py", bot())
    write("class/bad.py", "import nothing_at_all")
    write("t.yaml", "bots: [{folder: class}, odds]")
    assert "1 of 2 bots passed. Failed: bad." in cli("check", "class", status=1).stdout
    report = json.loads(cli("check", "t.yaml", "--json", status=1).stdout)["bots"]
    assert {entry["name"]: entry["passed"] for entry in report} == {
        "bad": False,
        "good": True,
        "odds": True,
    }


@pytest.mark.parametrize("rules", ["perudo", "bluff", {"show": True, "ones": "joker", "sides": 12}])
def test_the_example_bots_pass_under_varied_rules(rules):
    for tool in ("node", "cc"):
        need(tool)
    examples = ROOT / "bots/examples"
    commands = [["node", examples / "javascript/odds.js"], ["python", examples / "standalone.py"]]
    for example in [examples / "cautious.py", examples / "c", *({"command": c} for c in commands)]:
        assert check_bot(example, rules=rules, seats=3) is None


def test_check_bot_raises_with_the_report():
    with pytest.raises(AssertionError, match="nobody can call liar before the first bid"):
        check_bot(lambda view: LIAR)


def test_make_view_builds_a_position_from_a_few_arguments():
    view = make_view(
        [6, 1, 3], bid=(4, 6), earlier=[(2, 2)], counts=[2, 3, 0, 4], seat=1, rules="perudo"
    )
    assert (view.dice, view.bid, view.legal_bids[0]) == ((1, 3, 6), Bid(4, 6), Bid(2, 1))
    assert [move.seat for move in view.moves] == [3, 0] and view.legal_calls == (LIAR, CALZA)


@pytest.mark.parametrize(
    "wrong",
    [{"bid": (11, 2)}, {"counts": [2, 5]}, {"seat": 2}, {"bid": (2, 2), "earlier": [(3, 3)]}],
)
def test_make_view_refuses_a_position_that_cannot_be(wrong):
    with pytest.raises(RefereeError):
        make_view([1, 2, 3, 4, 5], **wrong)


def test_what_new_writes_can_be_handed_in_as_it_is(cli, here):
    need("cc")
    cli("new", "one")
    cli("new", "two", "--lang", "c")
    assert cli("check", "one").stdout.startswith("one: pass")
    assert "2 of 2 bots passed" in cli("check", ".").stdout


def test_a_misspelt_optional_method_is_pointed_out(write, cli):
    write("b.py", bot(top="def on_round_ended(round): pass"))
    assert 'did you mean "round_end"' in cli("check", "b.py", status=1).stdout


def test_a_configs_rules_apply_to_a_bot_that_is_checked_beside_it(write, cli):
    write(
        "b.py",
        "def act(view):\n    assert not view.rules.palifico\n    return view.legal_actions[0]",
    )
    write("class.yaml", "{bots: [odds, random], rules: perudo, isolation: none}")
    assert "Failed: b." in cli("check", "b.py", "class.yaml", status=1).stdout


def test_a_starter_with_a_helper_is_a_bot_and_its_lone_file_is_warned(write, cli, here):
    cli("new", "mine")
    write("mine/helper.py", "")
    write("mine/mine.py", (here / "mine/mine.py").read_text("utf-8") + "import helper")
    assert "sandbox hides" not in cli("check", "mine", "--isolation", "none").stdout
    assert "imports helper.py" in cli("check", "mine/mine.py", "--isolation", "none").stdout


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        ("open('/home/me/mine/data/odds.json')", 'has "data/odds.json"'),
        ("open('mine/data/Odds.json')", 'has "data/odds.json"'),
        ("from . import helper", "is not a package, so"),
        ("import bot.helper", "is not a package, so"),
        ("import help", "the terms promise only"),
    ],
)
def test_a_slip_in_a_bots_folder_is_shown_at_its_line_with_its_cause(write, cli, slip, hint):
    write("mine/bot.py", bot(top=slip))
    write("mine/helper.py", "")
    write("mine/data/odds.json", "{}")
    write("terms.yaml", "isolation: sandbox")
    bare = {"PATH": str(Path(sys.executable).parent)}
    said = cli("check", "mine", "--terms", "terms.yaml", env=bare, status=1).stdout
    assert hint in said and f"{slip}\n        remedy" in said


def test_check_bot_lays_a_bots_own_limits_over_the_terms(write):
    terms = write("terms.yaml", "limits: {startup: 20s}")
    path = write("mine.py", "def act(view): return 1 / 0")
    with pytest.raises(AssertionError, match="s of 20 s"):
        check_bot({"bot": path, "limits": {"move": "2s"}}, terms=terms)
