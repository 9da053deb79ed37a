"""Models in runs, through the real client and a server on the loopback address."""

import csv
import json
import re
import subprocess
import threading
import traceback
import warnings
from itertools import count

import pytest
import yaml

from referee import RefereeError, compare, llm_prompt, play, read_games, run_tournament
from referee._game.records import faults_of
from referee._game.replay import positions
from referee._llm.transcripts import read_usage, reasoning
from referee.testing import check_bot
from tests.game.table import on_turn
from tests.llm.server import ChatServer, completion, sensible
from tests.machine import REFEREE, ROOT, need_sandbox
from tests.playing import bot, fault_kinds, fault_reports, log, tournament

pytestmark = pytest.mark.filterwarnings("ignore:.*will make:UserWarning")

KEY = "sk-not-a-real-key-123"
SMALL = {"rules": {"dice": 2}, "games": 8, "games_per_match": 2}


def small(model, rival="odds", **config):
    return tournament(model, rival, **SMALL | config)


def failing_after(calls, failure):
    numbers = count()
    return lambda request: sensible(request) if next(numbers) < calls else failure


@pytest.mark.parametrize(
    "rules",
    [
        {"preset": "perudo", "show": True, "dice": 2},
        {"preset": "chuiniu", "points": 2},
        {"loss": "shed", "ones": "joker", "raises": "one_step", "sides": 12, "dice": 2},
    ],
)
def test_the_prompt_alone_is_enough_to_play_legally(server, rules):
    game = play([server.entrant(), "odds", "random"], rules=rules, seed=1)
    assert not faults_of(game)
    prompts = [llm_prompt(on_turn(s)) for s, _ in positions(game) if s.prompt and s.seat == 0]
    assert [request["messages"][0]["content"] for request in server.requests[1:]] == prompts


def test_sampling_options_and_a_prompt_of_ones_own_reach_the_endpoint(server):
    model = server.entrant(temperature=0.3, top_k=5, prompt="Arr! {view}\n{question}")
    play([model, "odds"], rules="pirates", seed=1)
    request = server.requests[-1]
    assert (request["model"], request["temperature"], request["top_k"]) == ("tiny", 0.3, 5)
    assert request["messages"][0]["content"].startswith("Arr! Round 1.")


@pytest.mark.parametrize(
    ("bad", "reason", "kind"),
    [
        ("Answer: bid 9 x 2", "4 dice in play", "illegal"),
        ("What a fine game. " * 500, "does not end on a move", "malformed"),
        (completion(None), "was empty", "malformed"),
        (completion("Answer: bid 1 x 2", "length"), "cut off", "malformed"),
        (completion("Answer: bid 1 x 2", "content_filter"), "content filter", "malformed"),
    ],
    ids=["illegal", "rambling", "empty", "cut off", "filtered"],
)
def test_a_bad_answer_is_asked_again_with_the_reason_and_then_faults(server, bad, reason, kind):
    once = {"rules": {"dice": 2, "points": 1}, "games": 2}
    server.after_start_up(lambda r: sensible(r) if "not taken" in str(r["messages"]) else bad)
    mended = small(server.entrant(), **once)
    assert reason in server.requests[-1]["messages"][-1]["content"]
    usage = read_usage(mended.folder)["llm"]
    assert not fault_kinds(mended)
    assert (usage.calls, usage.tokens_out) == (server.answered, 7 * server.answered)
    assert usage.calls == 1 + 2 * usage.asked_again

    server.after_start_up(lambda request: bad)
    failed = small(server.entrant(attempts=2), **once)
    assert fault_kinds(failed) == {kind: 2}
    assert read_usage(failed.folder)["llm"].calls == 5
    assert reason in fault_reports(failed)[0]["message"]


def test_a_reply_that_is_cut_off_after_its_answer_counts(server):
    server.reply = lambda r: completion(sensible(r) + "\nAnd another thi", "length")
    assert not faults_of(play([server.entrant(attempts=1), "odds"], rules="pirates", seed=1))


def test_passing_trouble_is_retried_and_changes_no_game(server):
    calm = small(server.entrant())
    troubles = {3: (429, {}), 4: (503, b"down"), 9: (200, {"error": "busy"})}
    numbers = count()
    server.reply = lambda request: troubles.get(next(numbers)) or sensible(request)
    assert log(small(server.entrant(retries=2))) == log(calm)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ((429, {"error": {"message": "slow down"}}), "HTTP 429: slow down"),
        ((500, b"oops"), "HTTP 500"),
        ((401, {}), "HTTP 401"),
        ((200, b"<html>"), "no chat completion"),
    ],
)
def test_an_outage_stops_the_run_and_a_resume_pays_for_nothing_twice(server, failure, cause):
    whole = small(server.entrant())
    calls, server.answered = server.answered, 0
    server.reply = failing_after(calls - 3, failure)
    with pytest.raises(RefereeError, match=f"{cause}.*no fault"):
        small(server.entrant(), out="stopped", workers=4)
    server.reply = sensible
    assert log(small(server.entrant(), out="stopped", resume=True)) == log(whole)
    assert server.answered == calls


def test_a_stall_or_a_refused_connection_stops_the_run(server):
    with ChatServer() as gone:
        model = gone.entrant()
    with pytest.raises(RefereeError, match=r"connection to .* failed"):
        small(model, skip_broken=True)
    released = threading.Event()
    server.after_start_up(lambda request: released.wait(30) and "late")
    with pytest.raises(RefereeError, match="stalled"):
        small(server.entrant(timeout=0.3))
    released.set()


def test_a_kill_in_mid_block_loses_only_the_call_under_way(server, write, here):
    whole = small(server.entrant())
    calls, server.answered = server.answered, 0
    write("t.yaml", json.dumps({"seed": 2**100, "bots": [server.entrant(), "odds"]} | SMALL))
    numbers = count()

    def kill_at_the_sixth(request):
        if next(numbers) < 5:
            return sensible(request)
        referee.kill()
        return 500, {}

    server.reply = kill_at_the_sixth
    command = [*REFEREE, "tournament", "t.yaml", "--out", "killed", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as referee:
        assert referee.wait(60)
    for path in (here / "killed/transcripts").iterdir():
        path.write_bytes(path.read_bytes() + b'{"entrant": "ll')
    server.reply = sensible
    assert log(run_tournament("t.yaml", out="killed", resume=True)) == log(whole)
    assert server.answered == calls == read_usage(here / "killed")["llm"].calls


def test_a_budget_is_never_passed_and_can_be_raised(server):
    whole = small(server.entrant())
    calls, server.answered = server.answered, 0
    for resume in (False, True):
        with pytest.raises(RefereeError, match=f"budget of {calls - 2} calls is spent"):
            small(server.entrant(budget=calls - 2), out="run", workers=8, resume=resume)
        assert server.answered == calls - 2
    assert len(list(read_games("run"))) == 4
    assert log(small(server.entrant(budget=calls), out="run", resume=True)) == log(whole)


def test_no_answer_crosses_to_another_match_on_the_same_dice(server):
    twins = [{"name": name, "bot": "odds", "challenger": True} for name in ("a", "b")]
    run = tournament(*twins, server.entrant(), format="gauntlet", **SMALL)
    moves = [
        move
        for game in read_games(run)
        for round in game.rounds
        for move in round.moves
        if game.players[move.seat] == "llm"
    ]
    assert server.answered == 1 + len(moves)


def test_matches_wait_for_the_network_together_and_give_the_same_log(server):
    config = {"games": 8, "games_per_match": 1}
    alone = tournament(server.entrant(), "odds", "random", **SMALL | config)
    together, numbers = threading.Barrier(16), count()

    def once_sixteen_wait(request):
        if next(numbers) < 16:
            together.wait(30)
        return sensible(request)

    server.after_start_up(once_sixteen_wait)
    run = tournament(server.entrant(), "odds", "random", workers=None, **SMALL | config)
    assert log(run) == log(alone)


@pytest.mark.parametrize(("status", "remedy"), [(401, "key in MY_KEY"), (404, "model's name")])
def test_a_wrong_key_or_model_is_found_before_game_one(server, here, monkeypatch, status, remedy):
    monkeypatch.setenv("MY_KEY", KEY)
    server.reply = lambda request: (status, {"error": {"message": f"no use: {KEY}"}})
    with pytest.raises(RefereeError, match=f"(?s)cannot start.*{remedy}") as raised:
        small(server.entrant(api_key_env="MY_KEY", budget=9, retries=5), out="run")
    assert KEY not in str(raised.value)
    assert (len(server.requests), (here / "run/run.json").exists()) == (1, False)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"budgte": 5}, 'did you mean "budget"'),
        ({"budget": 0}, "budget must be a whole number"),
        ({"api_key": KEY}, "api_key_env"),
        ({"api_key_env": KEY}, "not the key itself"),
        ({"api_key_env": "NO_SUCH_VARIABLE"}, "is not set"),
        ({"base_url": None}, "endpoint's address"),
        ({"prompt": "Play well."}, "holds {view}"),
        ({"model": None}, "model must be"),
    ],
)
def test_a_bad_option_is_refused_before_any_call(server, options, complaint):
    with pytest.raises(RefereeError, match=re.escape(complaint)) as raised:
        small(server.entrant(**options))
    assert KEY not in str(raised.value)
    assert not server.requests


def test_a_key_in_the_address_is_refused_and_not_repeated(server):
    with pytest.raises(RefereeError, match="no login") as raised:
        small(server.entrant(base_url=server.url.replace("//", f"//me:{KEY}@")))
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("isolation", ["process", "sandbox"])
def test_the_key_reaches_the_endpoint_and_no_file_or_rival(server, write, monkeypatch, isolation):
    if isolation == "sandbox":
        need_sandbox()
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    write("rival.py", bot("assert 'OPENAI_API_KEY' not in os.environ"))
    server.reply = lambda request: f"Your key is {KEY}.\n{sensible(request)}"
    limits = {"move": "20s", "startup": "60s"}
    model = server.entrant(api_key_env="OPENAI_API_KEY", budget=99)
    run = small(model, "rival.py", games=2, isolation=isolation, limits=limits, workers=2)
    assert not fault_kinds(run)
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}
    assert not [p for p in run.folder.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


def test_a_bot_cannot_declare_an_outage(here, write):
    write("sly.py", bot("raise Paused('HTTP 429')", "from referee._llm.endpoint import Paused"))
    assert fault_kinds(tournament("sly.py", "odds", isolation="none")) == {"crash": 4}


def test_the_whole_reasoning_is_kept_for_each_move_and_the_note_ends_on_the_answer(server):
    thought = "<script>alert(1)</script> " + "hmm " * 200
    server.reply = lambda r: completion(thought + sensible(r), reasoning_content="privately \ud83d")
    run = small(server.entrant(), games=2)
    for game in read_games(run):
        said = reasoning(run.folder, game)
        notes = {(n, i): note for n, r in enumerate(game.rounds) for i, note in r.notes}
        assert said.keys() == notes.keys() != set()
        assert all(text.startswith(f"privately ?\n\n{thought}") for text in said.values())
        assert all(re.search(r"Answer: (liar|bid \d x \d)$", note) for note in notes.values())


def test_the_example_config_says_what_it_will_spend_and_what_it_did(server, cli, write, here):
    config = yaml.safe_load((ROOT / "tournaments/llm.yaml").read_text(encoding="utf-8"))
    config["bots"][0]["options"]["base_url"] = server.url
    write("llm.yaml", json.dumps(config | {"games": 4}))
    done = cli("tournament", "llm.yaml", "--out", "run")
    forecast = int(re.search(r"will make roughly (\d+) calls", done.stderr)[1])
    assert forecast / 3 < server.answered < 3 * forecast
    assert f"{server.answered} calls, of which 0 asked again" in done.stdout
    (usage,) = json.loads((here / "run/ratings.json").read_bytes())["usage"].values()
    assert usage["tokens_in"] == 100 * server.answered


def test_a_forecast_says_when_the_budget_is_short_and_is_not_made_for_a_finished_run(server):
    with pytest.warns(match="is 2, which will probably run out"), pytest.raises(RefereeError):
        small(server.entrant(budget=2), out="run")
    with pytest.warns(match="its budget is 9,999$"):
        small(server.entrant(budget=9999), out="run", resume=True)
    with warnings.catch_warnings(action="error", category=UserWarning):
        small(server.entrant(budget=9999), out="run", resume=True)


def test_check_makes_one_call_and_exploit_and_tune_make_none(server, cli):
    model = json.dumps(server.entrant())
    assert "one call" in cli("check", model).stdout
    check_bot(server.entrant())
    assert "language model" in cli("exploit", model, "--rules", "{dice: 1}", status=2).stderr
    assert "language model" in cli("tune", model, "--param", "temperature=0..1", status=2).stderr
    assert len(server.requests) == 2


def test_an_inline_rival_leaves_matches_at_once_and_plays_as_in_one_at_a_time(server, write):
    write("b/helper.py", "import random, numpy\nseats = set()")
    note = "str([seats, random.random(), numpy.random.rand(), os.path.exists('helper.py')])"
    body = f"seats.add(view.seat)\nreturn view.legal_actions[0], {note}"
    write("b/bot.py", bot(body, "from helper import *"))
    config = {"isolation": "none", "games": 8, "games_per_match": 2}
    in_turn = small(server.entrant(), "b", workers=1, **config)
    all_four, met = threading.Barrier(4), threading.Event()

    def once_all_have_asked(request):
        if not met.is_set():
            all_four.wait(30)
            met.set()
        return sensible(request)

    server.after_start_up(once_all_have_asked)
    at_once = small(server.entrant(), "b", workers=4, **config)
    assert log(at_once) == log(in_turn) and not fault_kinds(at_once)


def test_exported_moves_have_the_models_whole_reasoning(server, cli):
    run = small(server.entrant(name="model"), games=2)
    rows = list(csv.DictReader(cli("export", run.folder).stdout.splitlines()))
    assert {row["entrant"] for row in rows if row["reasoning"]} == {"model"}
    assert all(row["reasoning"] for row in rows if row["entrant"] == "model")


@pytest.mark.filterwarnings("ignore:Answers are kept:UserWarning")
def test_a_comparison_carries_on_after_an_outage_without_paying_twice(server):
    def calls(seed, rival="odds", rules=None, **options):
        server.answered, rules = 0, {"dice": 1} | (rules or {})
        done = compare(server.entrant(**options), rival, rules=rules, max_games=20, seed=seed)
        return done.usage["llm"].calls

    server.reply = failing_after(8, (503, {"error": {"message": "down"}}))
    with pytest.raises(RefereeError) as raised:
        calls(None)
    said = "".join(traceback.format_exception_only(raised.value))
    seed = int(re.search(r"To carry on, give the same command with --seed (\d+)", said)[1])
    before, server.reply = server.answered, sensible
    whole = calls(seed, budget=999)
    assert before == 8 and whole == before + server.answered
    calls(seed)
    assert server.answered == 0
    calls(seed, temperature=1)
    assert server.answered == whole
    calls(seed, rules={"ones": "plain"})
    assert server.answered > 20
    assert calls(seed, rival="reader") == server.answered


@pytest.mark.parametrize(("field", "games"), [((), 40), (("--field", "reader"), 20)])
def test_a_comparison_pays_for_no_game_past_its_maximum(server, cli, here, field, games):
    model = json.dumps(server.entrant())
    cli("compare", model, "odds", *field, "--rules", "{dice: 1}", "--max-games", 59, status=1)
    assert len({path.stem for path in here.glob("runs/*/transcripts/*")} - {"start-up"}) == games


def test_a_model_in_a_logged_seat_is_asked_about_the_wanted_game_alone(server, cli):
    run = small("reader", games_per_match=4)
    model = json.dumps(server.entrant(memory="match"))
    said = cli("replay", run.folder, "--game", 2, "--bot", model).stdout
    assert f"of {len(server.requests) - 1} positions" in said
    assert "Game 1 was won by" in server.requests[1]["messages"][0]["content"]
