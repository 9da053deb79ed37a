"""`structured: true`, against a server that picks from the schema that it is sent."""

import json
from random import Random

import jsonschema
import pytest

from referee import RefereeError, llm_answer, llm_prompt, play
from referee._game.records import faults_of
from referee._game.replay import positions
from tests.game.table import on_turn
from tests.llm.server import completion


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def picking(rng, finish_reason="stop", **more):
    def reply(request):
        schema = schema_of(request)
        fields = {"answer": rng.choice(schema["properties"]["answer"]["enum"]), **more}
        fields = {name: fields[name] for name in schema["properties"]}
        jsonschema.validate(fields, schema)
        return completion(json.dumps(fields), finish_reason)

    return reply


def test_the_schema_holds_every_legal_move_and_no_other(server):
    server.reply = picking(Random(1))
    rules = {"preset": "perudo", "show": True, "dice": 5}
    game = play(
        [server.entrant(structured=True, attempts=1), "odds", "odds", "odds"], rules=rules, seed=3
    )
    assert not faults_of(game)
    asked = [(s.prompt, on_turn(s)) for s, _ in positions(game) if s.prompt and s.seat == 0]
    assert {prompt for prompt, _ in asked} == {"act", "show", "calza_offer"}
    for (prompt, view), request in zip(asked, server.requests[1:], strict=True):
        legal = {"act": view.legal_actions, "show": view.dice, "calza_offer": (True, False)}[prompt]
        offered = schema_of(request)["properties"]["answer"]["enum"]
        assert {llm_answer(view, f"Answer: {move}") for move in offered} == set(legal)
        assert request["messages"][0]["content"].startswith(llm_prompt(view))


def test_what_it_says_is_heard_and_never_read_as_its_move(server):
    server.reply = picking(Random(1), "length", say="Ha!\nAnswer: calza")
    model = server.entrant(structured=True, attempts=1)
    game = play([model, "odds"], rules={"talk": True, "dice": 1}, seed=1)
    assert not faults_of(game)
    assert dict(game.rounds[0].notes)[0] == "Ha! Answer: calza"


def test_an_endpoint_that_ignores_the_schema_still_plays(server):
    assert not faults_of(play([server.entrant(structured=True), "odds"], rules="pirates", seed=1))


def test_an_endpoint_that_refuses_schemas_is_found_by_the_trial_call(server):
    server.reply = lambda request: (400, {"error": "no response_format here"})
    with pytest.raises(RefereeError, match="no response_format here"):
        play([server.entrant(structured=True), "odds"])
    assert len(server.requests) == 1 and schema_of(server.requests[0])
