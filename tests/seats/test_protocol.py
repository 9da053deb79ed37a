import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import LIAR, Bid, Call, Rules, read_games
from referee._bots.fault import Fault
from referee._game.ladder import ladder
from referee._game.rng import Rng
from referee._game.state import GameState
from referee._seats.process import protocol
from referee._seats.seat import OPTIONAL
from referee.testing import make_view
from tests.game.strategies import RAISES
from tests.machine import ROOT
from tests.playing import fault_kinds, tournament

SCHEMA = json.loads((ROOT / "docs/protocol.schema.json").read_text())

SCRIBE = """
import json, sys
with open("heard", "a") as heard, open("said", "a") as said:
    for line in sys.stdin:
        heard.write(line)
        message = json.loads(line)
        reply = {"id": message.get("id"), "note": "for my eyes", "mood": "unknown fields are fine"}
        if message["type"] == "start":
            reply = {"type": "ready", "handles": message["options"]["handles"]}
        elif message["type"] in ("round_end", "game_end"):
            continue
        elif message["type"] == "show":
            reply.update(type="show", face=message["view"]["dice"][-1])
        elif message["type"] == "calza_offer":
            reply.update(type="calza" if message["id"] % 5 == 0 else "pass")
        elif message["view"]["bid"] and message["id"] % 3 == 0:
            reply.update(type="liar")
        else:
            bids = [(q, f) for f, q in enumerate(message["view"]["legal"]["min_quantity"], 1) if q]
            quantity, face = bids[0] if bids else (None, None)
            reply.update(type="bid" if bids else "liar", quantity=quantity, face=face)
        print(json.dumps(reply), file=said)
        print(json.dumps(reply), end="\\r\\n\\n", flush=True)
"""


def conversation(write, handles, **rules):
    write("scribe.py", SCRIBE)
    write("noter.py", "def act(v): return v.legal_actions[0] if v.round < 3 else None, 'secret'")
    scribe = {"command": "python scribe.py", "options": {"handles": handles}}
    rules |= {"preset": "perudo", "show": True, "dice": 3}
    run = tournament(scribe, "noter.py", "odds", seats=3, games=6, rules=rules)
    assert set(fault_kinds(run)) == {"malformed"} and run.ratings[-1].name == "noter"
    heard, said = (
        next(run.folder.glob(f"diagnostics/written/*/{name}")).read_text().splitlines()
        for name in ("heard", "said")
    )
    return run, [*map(json.loads, heard)], [*map(json.loads, said)]


CONTEST = {"ones": "wild", "raises": "quantity_only", "opener": "next", "first": "rotate"}


@pytest.mark.parametrize(
    "rules", [{}, CONTEST | {"open_on_ones": False, "talk": True}], ids=["", "talk"]
)
def test_every_line_of_a_real_conversation_fits_the_schema(write, rules):
    run, heard, said = conversation(write, [*OPTIONAL, "from_the_future"], **rules)
    for side, lines in (("from_referee", heard), ("from_bot", said)):
        schema = {"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{side}"}
        validator = jsonschema.Draft202012Validator(schema)
        assert [error for line in lines[:150] for error in validator.iter_errors(line)] == []
        assert not validator.is_valid({"type": "bid", "id": 1, "quantity": 2})
    assert {line["type"] for line in heard} == {"start", "act", *OPTIONAL}
    ranks = [line["game"]["ranks"] for line in heard if line["type"] == "game_end"]
    assert ranks == [list(game.ranks) for game in read_games(run.folder)]
    rounds = [round for game in read_games(run.folder) for round in game.rounds]
    assert sum(line["type"] == "round_end" for line in heard) == len(rounds)
    assert "secret" in str(rounds) and "for my eyes" in str(rounds)
    assert heard[0]["rules"].keys() - SCHEMA["$defs"]["rules"]["required"] <= rules.keys()
    assert heard[0]["rules"].items() >= rules.items()
    for kind in ("act", "round_end", "game_end"):
        assert ("secret" in str([line for line in heard if line["type"] == kind])) == bool(rules)


def test_a_bot_is_sent_no_optional_message_that_it_did_not_list(write):
    assert {line["type"] for line in conversation(write, [])[1]} == {"start", "act"}


def test_other_seats_hidden_dice_change_no_byte_sent():
    def sent(rival, rerolled):
        state = GameState(Rules(show=True, dice=3), 2)
        state.deal((rival, (2, 3, 4)))
        state.act(Bid(1, 5))
        state.show(5, rerolled)
        return protocol.prompt_line("act", 1, state.view(1, Rng(9)))

    assert sent((1, 1, 5), (2, 2)) == sent((5, 6, 6), (3, 4))


@pytest.mark.parametrize("raises", RAISES)
@pytest.mark.parametrize("palifico", [False, True])
def test_the_two_legal_lists_describe_exactly_the_legal_bids(raises, palifico):
    rules = Rules(ones="high", raises=raises, palifico=True)
    for bid in (None, *ladder(rules, 4, palifico).bids):
        view = make_view([1, 2], bid=bid, rules=rules, palifico=palifico)
        legal = json.loads(protocol.prompt_line("act", 1, view))["view"]["legal"]
        spans = enumerate(zip(legal["min_quantity"], legal["max_quantity"], strict=True), 1)
        told = {Bid(q, face) for face, (low, high) in spans if low for q in range(low, high + 1)}
        assert told == set(view.legal_bids)


ANY = st.sampled_from([None, True, 1, 2, -1, 2.0, 10**30, "bid", "liar", "pass", "\ud800", [], {}])
KEYS = st.sampled_from(["id", "type", "quantity", "face", "note", "handles", "other"])


@settings(max_examples=500)
@given(st.dictionaries(KEYS, ANY, max_size=2))
def test_a_reply_is_read_exactly_or_is_malformed(changes):
    reply = {"id": 1, "type": "bid", "quantity": 3, "face": 4} | changes
    try:
        answer, _ = protocol.read_answer("act", 1, json.dumps(reply).encode())
    except Fault as fault:
        assert fault.kind == "malformed" and "expected" in fault.message
        return
    assert reply["id"] == 1 and type(reply["id"]) is int
    if isinstance(answer, Call):
        assert (answer, reply["type"]) == (LIAR, "liar")
    else:
        assert repr([answer.quantity, answer.face]) == repr([reply["quantity"], reply["face"]])


@given(st.binary(max_size=30) | st.just(b'{"x":' + b"[" * 60_000))
def test_bytes_that_are_no_reply_are_malformed(line):
    with pytest.raises(Fault) as refusal:
        protocol.read_answer("act", 1, line)
    assert refusal.value.kind == "malformed" and refusal.value.message.isprintable()


@pytest.mark.parametrize("encoding", ["latin-1", "cp850", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_reply_in_another_encoding_is_told_to_use_utf_8(encoding):
    with pytest.raises(Fault, match="is not plain UTF-8"):
        protocol.read_answer("act", 1, '{"id":1,"type":"liar","note":"olé"}'.encode(encoding))
