import pytest

from referee import CALZA, LIAR, Bid, Rules
from referee._game.records import FORMAT, Game
from referee._game.state import GameState
from referee._game.story import tell
from referee._game.words import count_text, finish_text, losses_text, rules_text
from referee._runs.diagnostics import file_name
from referee._runs.shell import windows_quoted
from referee._text import aligned, excerpt, printable
from referee._web.rounds import page_round

CUPS = ((1, 1, 4), (4, 5, 6))


def first_round(actions, **fields):
    state = GameState(rules := Rules(dice=3, **fields), 2)
    state.deal(CUPS)
    for action in actions:
        state.act(action) if action else state.fault("crash")
    rounds = tuple(state.rounds)
    game = Game(format=FORMAT, block=0, players=("a", "b"), rules=rules, rounds=rounds, ranks=())
    return next(tell(game))


@pytest.mark.parametrize(
    ("actions", "rules", "said"),
    [
        ([Bid(5, 4), LIAR], {}, "a loses 1 die for a false bid and has 2."),
        ([Bid(4, 4), LIAR], {}, "b loses 1 die for calling liar on a true bid and has 2."),
        ([Bid(3, 4), CALZA], {"calza": "turn"}, "b loses 1 die for a wrong calza and has 2."),
        ([Bid(4, 4), CALZA], {"calza": "turn"}, "The calza is right, but there is nothing to win"),
        ([Bid(6, 4), LIAR], {"loss": "difference"}, "a loses 2 dice for bidding 2 too many"),
        ([Bid(4, 4), LIAR], {"loss": "difference"}, "b loses 1 die because the bid was exact"),
        ([Bid(1, 4), LIAR], {"loss": "difference"}, "on a bid with 3 to spare and is out."),
        ([None], {"points": 2}, "a is out for a fault."),
        ([None], {"loss": "shed"}, "a is out for a fault."),
        ([Bid(5, 4), LIAR], {"loss": "shed"}, "false bid and keeps 3 dice. b puts a die aside"),
        ([Bid(4, 4), CALZA], {"loss": "shed", "calza": "turn"}, "b puts a die aside for a right"),
    ],
)
def test_a_reveal_says_why_each_die_went(actions, rules, said):
    assert said in " ".join(losses_text(first_round(actions, **rules), "ab"))


def test_a_bid_on_ones_is_marked_as_ending_their_wildness():
    told = first_round([Bid(1, 4), Bid(2, 1), Bid(3, 4), LIAR], ones="until_bid")
    assert count_text(told).startswith("The count of 4s is 2 (1s were bid, so are not wild)")
    drawn = page_round(told, "ab")
    assert [move.ends_wild for move in drawn.moves] == [False, True, False, False]
    assert drawn.wild == ()


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"calza": "any"}, "calza"),
        ({"palifico": True}, "palifico"),
        ({"show": True}, "rerolls"),
        ({"points": 3}, "3 penalty points"),
        ({"loss": "difference"}, "the count differs"),
        ({"loss": "shed"}, "no dice wins"),
        ({"ones": "until_bid"}, "until someone bids 1s"),
    ],
)
def test_a_rule_is_explained_only_when_it_is_in_force(rules, words):
    assert words in " ".join(rules_text(Rules(**rules)))
    assert words not in " ".join(rules_text(Rules()))


@pytest.mark.parametrize("text", ["علی\u200cپور", "क्\u200dष", "はったり\u3000です", "Oui\xa0!"])
def test_writing_is_shown_as_written(text):
    assert printable(text) == text


@pytest.mark.parametrize("text", ["odds\u200c", "a\u202eb", "é\u2067", "\x1b[2J", "a\u2028b"])
def test_what_could_disguise_or_rearrange_text_is_spelled_out(text):
    assert printable(text).isprintable()


def test_a_message_points_out_a_space_that_is_not_the_usual_one():
    assert excerpt("games\xa0 x") == "games\\xa0 x"


def test_a_right_to_left_name_cannot_reorder_its_neighbours():
    assert finish_text(["علی", "דב", "cy"], [1, 2, 3]).endswith(
        "1. \u2068علی\u2069, 2. \u2068דב\u2069, 3. cy."
    )


def test_wide_names_line_up_in_a_terminal():
    assert aligned(["太郎", "odds5"]) == ["太郎 ", "odds5"]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"runs\play-2", r"runs\play-2"),
        (r"C:\My Bots\run", r'"C:\My Bots\run"'),
        ("--entrant=O'Neil & co", '"--entrant=O\'Neil & co"'),
        ("$(calc)", "'$(calc)'"),
        ('" & calc', "..."),
    ],
)
def test_a_printed_command_pastes_into_windows_shells(word, quoted):
    assert windows_quoted(word) == quoted


def test_no_entrants_file_is_named_for_a_windows_device():
    assert [file_name(name).split(".")[0] for name in ("con", "NUL")] == ["con_", "NUL_"]
