"""What is kept of each call, and what it cost."""

import json
import re
import shutil
from datetime import UTC, datetime
from itertools import count

import pytest
import yaml

from referee import RefereeError, read_games, run_tournament
from referee._llm.transcripts import kept
from tests.llm.server import completion, sensible
from tests.machine import ROOT
from tests.playing import log, tournament

pytestmark = pytest.mark.filterwarnings("ignore:.*will make:UserWarning")

SHORT = {"rules": {"dice": 2}, "games": 8, "games_per_match": 2}


def calls(run):
    files = (run.folder / "transcripts").iterdir()
    return [json.loads(line) for path in files for line in path.read_bytes().splitlines()]


def usage(run):
    return json.loads((run.folder / "ratings.json").read_bytes())["usage"]["llm"]


def test_a_call_keeps_its_time_its_game_and_what_was_served(server):
    numbers, logprobs = count(), {"content": [{"token": "A", "logprob": -0.5}]}
    spent = {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.25, "extra": {"cached": 4}}

    def reply(request):
        body = completion(sensible(request)) | {"usage": spent, "system_fingerprint": "fp_1"}
        body["choices"][0]["logprobs"] = logprobs
        return body | {"model": "tiny-0101" if next(numbers) < 5 else "tiny-0601"}

    server.reply, started = reply, datetime.now(UTC).replace(microsecond=0)
    with pytest.warns(UserWarning, match="model changed part-way: tiny-0101, tiny-0601"):
        run = tournament(server.entrant(models=["tiny", "spare"]), "odds", **SHORT)
    assert server.requests[-1]["models"] == ["tiny", "spare"]
    games = {(game.deal, game.players): game for game in read_games(run)}
    for call in (call for call in calls(run) if "round" in call):
        game = games[call["game"]["deal"], tuple(call["game"]["players"])]
        assert game.players[game.rounds[call["round"] - 1].moves[call["move"] - 1].seat] == "llm"
        assert started <= datetime.fromisoformat(call["time"]) <= datetime.now(UTC)
        fields = [call["reply"][key] for key in ("fingerprint", "usage", "logprobs")]
        assert fields == ["fp_1", spent, logprobs]
    assert usage(run)["cost"] == 0.25 * server.answered
    assert "changed part-way" in (run.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("memory", ["round", "match"])
def test_with_a_price_the_estimate_and_the_results_are_in_money(server, memory):
    def reply(request):
        tokens = {"prompt_tokens": len(str(request["messages"])) // 3, "completion_tokens": 50}
        return completion(sensible(request)) | {"usage": tokens}

    server.reply = reply
    model = server.entrant(price={"in": 3, "out": 15}, budget=999, max_tokens=50, memory=memory)
    with pytest.warns(UserWarning, match="will cost") as said:
        used = usage(tournament(model, "odds", **SHORT))
    assert used["cost"] == pytest.approx((3 * used["tokens_in"] + 15 * used["tokens_out"]) / 1e6)
    notice = "".join(str(warning.message) for warning in said)
    calls, cost = map(float, re.findall(r"roughly ([\d.]+)", notice))
    assert cost / calls == pytest.approx(used["cost"] / used["calls"], rel=0.2)


@pytest.mark.parametrize("name", ["second-model", "third-model"])
def test_a_run_that_a_release_left_in_mid_block_resumes_without_paying_twice(name, server, here):
    stored = ROOT / "tests/released" / name
    config = json.loads((stored / "config.json").read_bytes())
    config["bots"][0]["options"]["base_url"] = server.url
    shutil.copytree(stored / "run", here / "run")
    if "price" in config["bots"][0]["options"]:
        with pytest.raises(RefereeError, match="budget: 1007, which includes the 7") as raised:
            run_tournament(config, out="run", resume=True, workers=1)
        config["bots"][0]["options"] |= yaml.safe_load(
            re.search(r"budget: \d+", str(raised.value))[0]
        )
    run = run_tournament(config, out="run", resume=True, workers=1)
    assert log(run) == (stored / "whole.jsonl").read_bytes()
    assert usage(run)["calls"] == int((stored / "calls.txt").read_bytes())


@pytest.mark.parametrize(
    ("problem", "fault"),
    [("the reply was empty", "malformed"), ("the player on turn cannot pass", "illegal")],
)
def test_an_answer_that_a_release_refused_keeps_its_kind_of_fault(write, here, problem, fault):
    line = {"entrant": "m", "base_url": "", "attempt": 1, "messages": [], "reply": {"text": ""}}
    write("run/transcripts/game.jsonl", f"[]\n{json.dumps(line | {'problem': problem})}\n")
    assert [exchange.fault for exchange in kept(here / "run", "game")] == [fault]
