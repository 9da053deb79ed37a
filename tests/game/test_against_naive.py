"""The real engine and the naive one, given the same dice and moves, agree on everything."""

from itertools import combinations, product
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from referee import CALZA, LIAR, Bid, Game, Rules
from referee._game.actions import IllegalMove
from referee._game.replay import Disagreement, positions
from referee._game.state import GameState
from referee._game.story import tell
from tests.game.naive import NaiveGame, is_raise
from tests.game.strategies import EVERY_ONES, RAISES, seat_counts, seeded, valid_rules
from tests.game.table import on_turn, position

seeds = st.integers(0, 2**32)
small_rules = valid_rules(max_dice=4, max_sides=6)


def pairs(bids):
    return [(bid.quantity, bid.face) for bid in bids]


def roll(rng, rules, held):
    return tuple(sorted(rng.randint(1, rules.sides) for _ in range(held)))


def play_both(rules, seats, seed):
    """One random game on both engines, compared at every step, and each bid's (chance, truth)."""
    rng = Random(seed)
    fault_rate = rng.choice((0, 0.01, 0.1))
    number = seed % 23
    real, naive = GameState(rules, seats, number), NaiveGame(rules, seats, number)
    bids = []
    while naive.ranks is None:
        assert real.ranks is None
        assert list(real.scoreboard.counts) == naive.counts
        cups = tuple(roll(rng, rules, held) for held in naive.counts)
        real.deal(cups)
        naive.deal(cups)
        while naive.waiting:
            assert (real.prompt, real.seat) == naive.waiting[0]
            view = real.view(real.seat, rng)
            compare_view(view, naive)
            if rng.random() < fault_rate:
                real.fault(rng.choice(("illegal", "malformed", "timeout", "crash")), "secret")
                naive.fault()
            elif real.prompt == "act":
                bids += take_turn(real, naive, view, rng)
            else:
                answer_optional(real, naive, view, rng)
        assert real.prompt is None
        compare_reveal(real, naive, cups)
    assert list(real.ranks) == naive.ranks
    players = tuple(f"bot {seat}" for seat in range(seats))
    rounds = tuple(real.rounds)
    game = Game(format=1, block=0, players=players, rules=rules, rounds=rounds, ranks=real.ranks)
    return game, bids


def compare_view(view, naive):
    assert list(view.dice) == naive.cups[view.seat]
    assert list(map(sorted, view.shown)) == list(map(sorted, naive.shown))
    assert (list(view.counts), list(view.points)) == (naive.counts, naive.points)
    assert (view.round, view.palifico) == (len(naive.results), naive.palifico)
    assert view.ones_wild == naive.counts_for(1, 2)
    assert view.bid == (naive.bid and Bid(*naive.bid))
    assert [move.note for move in view.moves] == naive.heard


def remark(naive, rng):
    naive.say(note := rng.choice(("", "", "I have three 4s", "trust me")))
    return note


def take_turn(real, naive, view, rng):
    legal = pairs(view.legal_bids)
    assert sorted(legal) == sorted(naive.legal_bids())
    assert set(map(str, view.legal_calls)) == naive.legal_calls()
    assert view.legal_actions == view.legal_bids + view.legal_calls
    if view.legal_calls and (not legal or rng.random() < 0.4):
        call = rng.choice((LIAR, *view.legal_calls))
        real.act(call, remark(naive, rng))
        naive.calza() if call is CALZA else naive.liar()
        return []
    # Small raises mostly, or few bids would be true and hardly any exact.
    bid = rng.choice(legal if rng.random() < 0.2 else legal[:8])
    chance = naive.chance(view.seat, bid)
    assert view.chance(Bid(*bid)) == pytest.approx(chance)
    real.act(Bid(*bid), remark(naive, rng))
    naive.make_bid(bid)
    return [(chance, naive.count() >= bid[0])]


def answer_optional(real, naive, view, rng):
    if real.prompt == "show":
        face, rerolled = rng.choice(view.dice), roll(rng, view.rules, len(view.dice) - 1)
        real.show(face, rerolled, remark(naive, rng))
        naive.show(face, rerolled)
    else:
        accept = rng.random() < (0.4 if naive.count() == naive.bid[0] else 0.03)
        real.answer_offer(accept, remark(naive, rng) if accept else "unheard")
        naive.calza() if accept else naive.decline()


def compare_reveal(real, naive, dealt):
    logged, revealed = real.rounds[-1], real.reveal()
    assert logged.dice == dealt
    assert (logged.count, list(logged.change)) == naive.results[-1]
    assert (revealed.count, revealed.change) == (logged.count, logged.change)
    turned_up = [sorted(cup + shown) for cup, shown in zip(naive.cups, naive.shown, strict=True)]
    if logged.count is None:
        assert not any(revealed.dice)
    else:
        assert list(map(list, revealed.dice)) == turned_up
    assert not any(move.cup for move in revealed.moves)
    assert [move.note for move in revealed.moves] == naive.heard
    assert revealed.notes == tuple((place, note) for place, note in enumerate(naive.heard) if note)


@seeded(400)
@given(small_rules, seat_counts, seeds)
def test_the_engines_agree_and_replay_tells_the_same_game(rules, seats, seed):
    game, bids = play_both(rules, seats, seed)
    read_back = msgspec.json.decode(msgspec.json.encode(game), type=Game)
    rounds = list(tell(read_back))
    assert tuple(round.record for round in rounds) == game.rounds
    for state, _ in positions(read_back):
        if rules.talk and state.prompt is None:
            notes = game.rounds[state.round - 1].notes
            assert state.reveal().notes == tuple(note for note in notes if note[1] != "secret")
    if rules.show:
        return  # a bid is then told as it stands after the reroll
    told = [told for round in rounds for told in round.moves if told.move.type == "bid"]
    assert [t.true for t in told] == [true for _, true in bids]
    assert [t.chances[t.move.seat] for t in told] == pytest.approx([chance for chance, _ in bids])


@seeded(20)
@given(valid_rules(), seat_counts, seeds)
def test_the_engines_agree_on_large_tables(rules, seats, seed):
    play_both(replace(rules, max_rounds=8), seats, seed)


@seeded(150)
@given(small_rules, seat_counts, seeds, st.sampled_from(("count", "change", "die", "seat", "end")))
def test_replay_names_the_round_that_was_tampered_with(rules, seats, seed, edit):
    game, _ = play_both(replace(rules, max_rounds=6, first="fixed"), seats, seed)
    index = seed % len(game.rounds)
    round = game.rounds[index]
    first, *later = round.moves
    edited = {
        "count": replace(round, count=(round.count or 0) + 1),
        "change": replace(round, change=(round.change[0] - 1, *round.change[1:])),
        "die": replace(round, dice=((*round.dice[0], 1), *round.dice[1:])),
        "seat": replace(round, moves=(replace(first, seat=(first.seat + 1) % seats), *later)),
        "end": replace(round, moves=round.moves[:-1]),
    }[edit]
    rounds = (*game.rounds[:index], edited, *game.rounds[index + 1 :])
    with pytest.raises(Disagreement, match=f"^round {index + 1}: "):
        list(positions(replace(game, rounds=rounds)))


def test_replay_refuses_wrong_ranks_and_missing_or_extra_rounds():
    game, _ = play_both(Rules(penalty="die"), 2, seed=1)
    for edited, complaint in [
        (replace(game, ranks=game.ranks[::-1]), "ranks are"),
        (replace(game, rounds=game.rounds[:-1]), "not over"),
        (replace(game, rounds=game.rounds + game.rounds[-1:]), "already over"),
    ]:
        with pytest.raises(Disagreement, match=complaint):
            list(positions(edited))


LADDERS = [
    *(
        Rules(dice=3, sides=3, ones=ones, raises=raises)
        for ones, raises in product(EVERY_ONES, RAISES)
        if raises == "quantity_first" or ones not in ("double", "star")
    ),
    Rules(dice=3, sides=3, open_on_ones=True),
    Rules(dice=3, sides=3, ones="star", open_on_ones=False),
]


def standing_at(rules, palifico, standing):
    """A position with this standing bid, or None if no round could reach it in two bids."""
    for lead in ("", "1x2"):
        state = position(replace(rules, dice=2, palifico=palifico), "22/22/22", "6x3 liar")
        state.deal(((2,), (2, 2), (2, 2)))
        try:
            for bid in [Bid(1, 2)] * bool(lead) + [standing] * bool(standing):
                state.act(bid)
        except IllegalMove:
            continue
        return state
    return None


@pytest.mark.parametrize("palifico", [False, True])
@pytest.mark.parametrize("rules", LADDERS, ids=lambda rules: f"{rules.ones}-{rules.raises}")
def test_the_bids_offered_are_exactly_those_accepted_and_come_lowest_first(rules, palifico):
    candidates = [Bid(quantity, face) for quantity in range(-1, 7) for face in range(-1, 5)]
    for standing in [None, *candidates]:
        if not (state := standing_at(rules, palifico, standing)):
            continue
        offered = on_turn(state).legal_bids
        accepted = set()
        for bid in candidates:
            try:
                state.act(bid)
            except IllegalMove:
                assert on_turn(state).legal_bids == offered
            else:
                accepted.add(bid)
                state = standing_at(rules, palifico, standing)
        assert accepted == set(offered)
        old = standing and (standing.quantity, standing.face)
        every = product(range(1, 6), range(1, 4))
        assert set(pairs(offered)) == {new for new in every if is_raise(rules, palifico, old, new)}
        for lower, higher in combinations(pairs(offered), 2):
            assert not is_raise(rules, palifico, higher, lower)
