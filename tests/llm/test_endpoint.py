"""What endpoints send, through the real client and a server on the loopback address."""

import pytest

from referee import RefereeError, play
from referee._llm.endpoint import Endpoint, Outage
from referee._llm.options import read_options
from tests.llm.server import completion


def ask(server, reply, **options):
    server.reply = lambda request: reply
    endpoint = Endpoint(read_options(server.entrant(**options)["options"]))
    return endpoint.send([{"role": "user", "content": "Your move."}])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("", None) | {"usage": None}, "no tokens and no finish reason"),
        (completion(None, "") | {"usage": {"prompt_tokens": 9}}, "no tokens and no finish reason"),
        (completion("Answer: li", "insufficient_system_resource"), "insufficient_system_resource"),
        (completion("Answer: liar", "abort"), "abort"),
        ({"choices": [{"message": {"content": "A"}, "error": {"code": 502}}]}, "502"),
        ({"error": {"message": "busy"}}, "busy"),
        ({"choices": []}, "choices"),
        ((200, b""), "no chat completion"),
    ],
)
def test_trouble_with_status_200_is_an_outage_with_all_its_retries(server, reply, cause):
    with pytest.raises(Outage, match=cause):
        ask(server, reply)
    server.requests.clear()
    with pytest.raises(RefereeError, match=cause):
        play([server.entrant(retries=5), "odds"])
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "reply",
    [
        completion(None, "content_filter"),
        {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]},
        (400, {"error": {"code": "content_filter", "message": "filtered"}}),
        (403, {"error": {"code": 403, "metadata": {"reasons": ["x"], "flagged_input": "Your"}}}),
    ],
)
def test_a_filter_is_told_from_an_outage_and_from_an_empty_reply(server, reply):
    assert ask(server, reply, retries=5).filtered
    assert len(server.requests) == 1


@pytest.mark.parametrize("thought", ["Hmm.", [{"type": "text", "text": "Hmm."}]])
def test_thinking_is_kept_apart_from_the_text_and_counted(server, thought):
    parts = [{"type": "thinking", "thinking": thought}, {"type": "text", "text": "Answer: liar"}]
    usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 125}
    reply = ask(server, completion(parts) | {"usage": usage})
    assert (reply.reasoning, reply.text, reply.tokens_out) == ("Hmm.", "Answer: liar", 105)


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.25}}, 0.25),
        ({"estimated_cost": 0.125}, 0.125),
        ({"cost_in_usd_ticks": 5 * 10**9}, 0.5),
        ({"cost": float("nan")}, None),
        ({"cost": "free"}, None),
    ],
)
def test_a_cost_is_read_where_the_endpoint_gives_one(server, usage, cost):
    assert ask(server, completion("ready") | {"usage": usage}).cost == cost
