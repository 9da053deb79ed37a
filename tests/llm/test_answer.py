"""Replies as people and models write them."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from referee import CALZA, LIAR, Bid, RefereeError, Rules, llm_answer
from referee._game.words import parse_action
from referee._llm.answer import has_whole_answer, said_aloud
from referee.testing import make_view
from tests.game.strategies import seeded
from tests.game.table import on_turn, position

VIEW = make_view([1, 2, 4, 4, 6], bid=(2, 3), rules={"calza": "turn"})
OFFER = on_turn(position(Rules(dice=2, calza="any"), "22/33/44", "1x2"))
SHOWING = on_turn(position(Rules(dice=2, show=True), "25/33", "1x2"))


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: bid 3 x 4",
        "3x4",
        "3×4.",
        "3 4",
        "bid 3 4",
        "Bid: 3, 4",
        "three fours",
        "Three 4's!",
        "I bid three 4s",
        "I'll raise to 3 fours, because I hold two 4s.",
        "I hold two 4s and a wild 1, so I bid 3 x 4.",
        "I don't want to call, so I bid 3 x 4.",
        "Calling liar is risky. 2 x 3 is likely.\n\n**Answer:** bid **3 x 4**",
        "Answer: liar\nWait, I hold three.\nFinal answer: 3x4",
        "## Answer\nbid 3x4",
        "Answer:\n\n`bid 3 x 4`\n\nGood luck! Call me a liar if you dare.",
        "Answer: bid 3 x 4 (I hold two 4s)",
        "My answer is three fours.",
        "<think>Answer: liar? No.</think>\nbid 3 x 4",
        "<answer>3x4</answer>",
        "$\\boxed{3 \\times 4}$",
        '```json\n{"reasoning": "not liar", "action": "bid", "quantity": 3, "face": 4}\n```',
        '{"action": "bid", "bid": {"quantity": 3, "face": 4}}',
        '{"move": "bid", "bid": [3, 4]}',
        "[Bid: 3, 4]",
        "Bid(3, 4)",
        "bid quantity=3, face=4",
        "I bid 3 dice showing 4",
        "I'm raising to 3×4.",
        "Answer: bid 3 x 4\r\n",
        pytest.param("Hmm. " * 50_000 + "\nAnswer: bid 3 x 4", id="rambling"),
        pytest.param("Answer: bid 3 x 4" + "\n" * 19_000, id="endless blank lines"),
    ],
)
def test_a_bid_is_read_however_it_is_written(reply):
    assert llm_answer(VIEW, reply) == Bid(3, 4)


@pytest.mark.parametrize(
    ("view", "reply", "answer"),
    [
        (VIEW, "LIAR!", LIAR),
        (VIEW, "Dudo", LIAR),
        (VIEW, "[Call]", LIAR),
        (VIEW, "I could bid 3 x 4. But I call your bluff.", LIAR),
        (VIEW, "There can't be two 3s, so I call liar.", LIAR),
        (VIEW, "I call liar on 2 x 3.", LIAR),
        (VIEW, "I challenge the bid of two 3s.", LIAR),
        (VIEW, '{"type": "liar"}', LIAR),
        (VIEW, r"Answer: \(\text{liar}\)", LIAR),
        (VIEW, "I challenge the bid of 2 dice showing 3", LIAR),
        (OFFER, "It is too risky, so I'm going to pass.", False),
        (OFFER, r"$\boxed{\text{calza}}$", True),
        (SHOWING, "I'm showing my **5**.", 5),
        (VIEW, "Answer: calza", CALZA),
        (OFFER, "Answer: calza", True),
        (OFFER, "Yes.", True),
        (OFFER, "Calza is unlikely. I pass.", False),
        (OFFER, "No calza", False),
        (SHOWING, "Answer: show 5", 5),
        (SHOWING, "I hold 2 and 5. I will show the five.", 5),
        (SHOWING, "5", 5),
    ],
)
def test_calls_offers_and_shows_are_read(view, reply, answer):
    found = llm_answer(view, reply)
    assert (type(found), found) == (type(answer), answer)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "<think>I bid 3 x 4",
        "Liar's Dice is a fun game.",
        "I hold two 4s.",
        "My dice: 1 2 4 4 6",
        "1 2 4 4 6",
        "The standing bid is 2 x 3.",
        "Three 4s would be risky.",
        "Liar is a bad call.",
        "Player 1 bid 3 x 4",
        "I will not call liar.",
        "Don't challenge",
        "Not liar",
        "Should I bid 3 x 4?",
        "If I bid 3 x 4, they call.",
        "Answer: bid 3 x 4 or liar",
        "Answer: 3x4, 3x5",
        "Answer: 1 x 2 + 2 x 3 + 2 x 4 = 18",
        "Answer: bid -3 x 4",
        "Answer: bid 2.5 x 4",
        "Answer: bid 3 x 4.5",
        "Answer: bid QUANTITY x FACE",
        'End your reply with one line: "Answer: bid QUANTITY x FACE" or "Answer: liar".',
        "Your legal moves:\n- bid 3 x 2, or more 2s, up to 10 x 2\n- liar",
    ],
)
def test_a_move_that_is_only_mentioned_is_not_taken(reply):
    with pytest.raises(RefereeError, match="the reply"):
        llm_answer(VIEW, reply)


@pytest.mark.parametrize(
    ("view", "reply", "reason"),
    [
        (VIEW, "bid 3 x 4\nAnswer: bid 2 x 2", "does not raise 2×3"),
        (VIEW, "Answer: bid 11 x 4", "10 dice in play"),
        (VIEW, "Answer: pass", "cannot pass"),
        (OFFER, "Answer: liar", "only call calza or pass"),
        (SHOWING, "Answer: show 3", "hidden dice are 2 5"),
    ],
)
def test_an_illegal_move_is_refused_with_its_rule(view, reply, reason):
    with pytest.raises(RefereeError, match=reason):
        llm_answer(view, reply)


def read(reply):
    try:
        return llm_answer(VIEW, reply)
    except RefereeError:
        return None


def test_under_one_in_ten_plain_replies_is_asked_again_and_none_is_misread():
    for replies in yaml.safe_load_all(Path(__file__).with_name("fresh_replies.yaml").read_bytes()):
        found = [(read(text), parse_action(m)) for m, texts in replies.items() for text in texts]
        assert all(answer in (None, meant) for answer, meant in found)
        assert sum(answer is None for answer, _ in found) < len(found) / 10


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (" \n", "was empty"),
        ("<think>Answer: liar</think>", "nothing after its thinking"),
        ("🎲", "does not end on a move"),
        ("Say: hello", "does not end on a move"),
        ("Je mise trois 4.", "no answer line, and its move could not be read"),
        ("Answer: face 4, quantity 3", "last answer line could not be read"),
        ("I bid 3 x 4. I call liar.", "more than one move"),
        ("Answer: liar\nWait, no.", "goes on after its move"),
    ],
)
def test_the_reason_for_asking_again_is_true_of_the_reply(reply, reason):
    with pytest.raises(RefereeError, match=reason):
        llm_answer(VIEW, reply)


def test_no_awkward_reply_is_misread():
    replies = yaml.safe_load(Path(__file__).with_name("replies.yaml").read_bytes())
    cases = [
        (reply, {parse_action(move), *[None] * (kind == "meant")})
        for kind, moves in replies.items()
        for move, texts in moves.items()
        for reply in texts
    ]
    assert len(cases) > 100
    assert {reply: read(reply) for reply, right in cases if read(reply) not in right} == {}


@pytest.mark.parametrize(
    ("reply", "whole"),
    [
        ("Answer: bid 3 x 4\nAnd another thi", True),
        ("Answer: 3 x 4\nOther bids:\n- 1 x", True),
        ("Answer: bid 3 x 1", False),
        ("Answer:\nbid 3 x 1", False),
        ("Answer: liar\nNo.\nAnswer: bid 3", False),
        ("<think>Answer: liar\nor", False),
    ],
)
def test_a_reply_that_was_cut_off_needs_its_last_answer_whole(reply, whole):
    assert has_whole_answer(reply) == whole


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ('I hold two 4s.\n**Say:** "No 4s here."\n\nAnswer: liar', "No 4s here."),
        ("Answer: liar\nSay: Got you\nI hold two 4s.", "Got you"),
        ("Say: I hold two 4s\nNo, that gives it away.\nAnswer: liar", ""),
        ("<think>Say: I hold two 4s</think>\nAnswer: liar", ""),
        ("Say he holds two 4s: I lose.\nAnswer: liar", ""),
        ("Say:\nI hold two 4s.\nAnswer: liar", ""),
        (f"Say: {'ha' * 200}\nAnswer: liar", "ha" * 100),
    ],
)
def test_only_the_line_meant_for_the_table_is_said_aloud(reply, said):
    assert said_aloud(reply) == said


PIECES = ["Answer:", "bid", "3", "x", "4", "liar", "{", "}", '"face":', "\n", "or", "9" * 5000, "٣"]


@seeded(100)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12))
def test_any_text_gives_a_legal_move_or_a_reason(pieces):
    try:
        assert llm_answer(VIEW, " ".join(pieces)) in VIEW.legal_actions
    except RefereeError as error:
        assert str(error)
