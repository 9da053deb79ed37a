"""The rules that public contests add: who opens, quantity-only raises, and table talk."""

import json
import pickle
from copy import deepcopy
from itertools import count

import msgspec
import pytest

from referee import LIAR, Bid, Position, RefereeError, Rules, exploit, read_games, solve
from referee._config.rules import as_rules
from referee._game.actions import IllegalMove
from referee._game.state import GameState
from referee._game.words import rules_text
from referee.testing import check_bot, make_view
from tests.game.table import next_round, on_turn, play_round, position
from tests.playing import bot, log, tournament

LISTENER = """
class Bot:
    ended = 0

    def on_round_end(self, round):
        assert round.notes == tuple((n, m.note) for n, m in enumerate(round.moves) if m.note)
        self.ended += len(round.notes)

    def on_game_end(self, game):
        self.ended += sum(len(move.note) for round in game.rounds for move in round.moves)

    def on_show(self, view):
        return view.dice[0], "look"

    def act(self, view):
        heard = "".join(move.note[:2] for move in view.moves)
        return view.legal_actions[-(len(heard) > 9)], f"é\\n{self.ended} {heard}" + "!" * 300
"""


def test_under_opener_next_the_turn_to_open_goes_round_whatever_happens():
    state = GameState(Rules(opener="next", calza="turn", penalty="die"), 3)
    openers = []
    for hands, moves in [
        ("22222/22222/22222", "1x3 liar"),
        ("2222/22222/22222", "1x2 liar"),
        ("2222/22222/2222", "1x2 2x2 calza"),
        ("2222/2222/2222", "1x2 fault"),
    ]:
        openers.append(next_round(play_round(state, hands, moves)).seat)
    assert openers == [1, 2, 0, 1]


def test_under_opener_next_a_seat_that_is_out_is_passed_over():
    assert next_round(position(Rules(opener="next", dice=1), "2/2/2", "1x2 liar")).seat == 2


def test_quantity_only_takes_more_of_any_face():
    state = position(Rules(ones="high", raises="quantity_only"), "22222/22222", "3x4")
    assert on_turn(state).legal_bids[0] == Bid(4, 2)
    for bid in (Bid(3, 5), Bid(3, 1)):
        with pytest.raises(IllegalMove, match="bid a greater quantity"):
            state.act(bid)


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("{raises: quantity_only}", "ranks 1s by quantity"),
        ("{ones: joker, open_on_ones: true}", "1s are never bid"),
        ("{talk: null}", "true or false"),
        ("{first: random}", "fixed"),
    ],
)
def test_a_combination_without_a_meaning_is_refused_with_the_reason(rules, reason):
    with pytest.raises(RefereeError, match=reason):
        as_rules(rules)


def test_a_contest_rule_is_written_only_when_it_is_set():
    spelt_out = as_rules("{first: Fixed, open_on_ones: null, talk: no}")
    for rules in (Rules(), spelt_out, pickle.loads(pickle.dumps(spelt_out))):
        assert list(msgspec.to_builtins(rules)) == list(Rules.__struct_fields__[:13])
    used = Rules(first="rotate", open_on_ones=False, talk=True)
    assert msgspec.json.decode(msgspec.json.encode(used), type=Rules) == used


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (Rules(opener="next"), "the player after this round's opener"),
        (Rules(first="rotate"), "take turns to open a game"),
        (Rules(open_on_ones=True), "may open with a bid on 1s"),
        (Rules(ones="wild", open_on_ones=False), "cannot open with a bid on 1s"),
        (Rules(talk=True), "Every player hears it"),
    ],
)
def test_each_rule_is_put_into_words(rules, words):
    assert words in " ".join(rules_text(rules))


@pytest.mark.parametrize("talk", [True, False])
def test_a_position_carries_talk_as_the_table_would(talk):
    ahead = Position(make_view([2, 4], rules=Rules(talk=talk)))
    ahead.play((Bid(1, 4), "one of mine"))
    ahead = Position(deepcopy(ahead.view()))
    assert ahead.view().moves[0].note == "one of mine" * talk
    ahead.play(LIAR)
    assert ahead.result.notes == ((0, "one of mine"),) * talk


def test_python_bots_hear_the_same_talk_inline_in_a_process_and_as_stand_ins(write, cli):
    write("listener.py", LISTENER)
    rules = {"dice": 2, "show": True, "talk": True, "first": "rotate"}
    bots = "listener.py", {"bot": "listener.py", "name": "twin"}
    inline, apart = (tournament(*bots, rules=rules, isolation=how) for how in ("none", "process"))
    assert log(inline) == log(apart) and not any(rating.faults for rating in apart.ratings)
    note = dict(list(read_games(apart))[1].rounds[0].notes)[2]
    assert len(note) == 200 and " é\nlo!" in note and not note.startswith("é\n0 ")
    assert "differently in 0 of" in cli("replay", apart.folder, "--bot", "listener.py").stdout
    told = cli("replay", apart.folder, "--game", 1, "--seat", 1).stdout
    assert '"look"' in next(line for line in told.splitlines() if "shows" in line)


def test_the_first_opener_rotates_and_verify_holds_a_log_to_it(cli):
    rules = {"first": "rotate", "points": 1, "talk": True}
    run = tournament("odds", "bluffer", "random", seats=3, games=12, rules=rules, isolation="none")
    assert [game.rounds[0].moves[0].seat for game in read_games(run)] == [0, 1, 2, 0] * 3
    assert "12 games verified" in cli("replay", run.folder, "--verify").stdout

    first, *rest = log(run).decode().splitlines(keepends=True)
    for edit, complaint in [
        ({"moves": [["bid", 1, 15, 6], ["liar", 2]], "change": [0, 1, 0]}, "seat 1 opens, but"),
        ({"notes": [[99, "psst"]]}, "no move of its own"),
    ]:
        game = json.loads(first)
        round = game["rounds"][0] | edit
        if "moves" in edit:
            round["count"] = sum(die in (1, 6) for cup in round["dice"] for die in cup)
            game["ranks"] = [1, 3, 1]
        line = json.dumps(game | {"rounds": [round]})
        (run.folder / "games.jsonl").write_text("".join([line, "\n", *rest]))
        assert complaint in cli("replay", run.folder, "--verify", status=1).stderr


def test_the_solver_takes_the_contest_rules_or_says_why_not():
    rules = {"ones": "wild", "sides": 3, "raises": "quantity_only", "open_on_ones": False}
    assert "cannot open with a bid on 1s" in str(solve(rules=rules | {"talk": True}))
    found = exploit("odds", rules=rules | {"first": "rotate", "opener": "next"}, isolation="none")
    assert found.faults == 0 and 0 <= found.exploitability < 1
    with pytest.raises(RefereeError, match="talk can give its dice away"):
        exploit("odds", rules=rules | {"talk": True})


def test_the_first_opener_rotates_over_a_sitting(cli, write):
    write("caller.py", bot())
    cli("play", "caller.py", "--rules", "{points: 1, first: rotate}", input="3 4\ny\nliar\nn\n")
    assert [game.rounds[0].moves[0].seat for game in read_games("runs/play")] == [0, 1]


def test_check_tries_a_bot_on_talk_and_holds_it_to_its_own():
    def gullible(view):
        claims = [int(move.note) for move in view.moves if move.note]
        return LIAR if claims else view.legal_actions[-1]

    calls = count()

    def rambling(view):
        return view.legal_actions[-1], str(next(calls))

    for player, complaint in [(gullible, "having last heard"), (rambling, 'saying "0", then')]:
        check_bot(player, rules={"dice": 1})
        calls = count()
        with pytest.raises(AssertionError, match=complaint):
            check_bot(player, rules={"dice": 1, "talk": True})
