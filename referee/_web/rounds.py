"""Rounds as the pages draw them. All that takes a rule to work out is worked out here."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from referee._game.records import Cup, Move
from referee._game.rules import Rules, ones_are_wild
from referee._game.scoreboard import Scoreboard
from referee._game.story import ToldRound
from referee._game.view import View
from referee._game.words import count_text, losses_text, percent
from referee._text import printable

HIDDEN = 0  # in place of a face

_percent = lru_cache(maxsize=4096)(percent)  # the same few chances fill every game


class Dice(Struct, frozen=True, omit_defaults=True):
    """Each seat's cup, and what it has shown. `shown` is left empty while nobody has."""

    cups: tuple[Cup, ...]
    shown: tuple[Cup, ...] = ()


class BidOdds(Struct, frozen=True, omit_defaults=True):
    """How the standing bid looks once a move is made. `chances` are by seat."""

    chances: list[str]
    true: bool | None = None


class Mistake(Struct, frozen=True):
    """A costly move: the points of winning chance that it gave up, and its kind in words."""

    cost: float
    kind: str
    better: str


class Pass(Struct, frozen=True):
    """A calza that a language model declined, which is no move."""

    seat: int
    reasoning: str


class PageMove(Struct, omit_defaults=True):
    """A move as a page draws it.

    `chances` are by seat, as the bid was made, and `dice` is the table after a show. `true` goes by
    the reveal. Where dice are rerolled, `now` goes by those that this move left on the table.
    `true_if_wild` is for a bid that was true until 1s stopped being wild.
    """

    seat: int
    type: str = "bid"
    bid: tuple[int, int] | None = None
    face: int | None = None
    kind: str | None = None
    chances: list[str] = []
    true: bool | None = None
    true_if_wild: bool = False
    now: BidOdds | None = None
    dice: Dice | None = None
    turn: int | None = None  # whose turn it was, if not this seat's
    ends_wild: bool = False
    talk: str = ""
    note: str = ""  # that only its own seat knew
    reasoning: str = ""  # a language model's
    passes: list[Pass] = []  # that followed it
    review: Mistake | None = None


class PageEnding(Struct, frozen=True, omit_defaults=True):
    """How a round ended, as a page draws it.

    `highest` is the highest true bid, and is None for a void round, whose cups stay down. `dice`
    are the cups turned up, in a round that hid them until then.
    """

    count: str
    losses: list[str]
    change: tuple[int, ...]
    highest: tuple[int, int] | None = None
    dice: Dice | None = None


class PageRound(Struct, omit_defaults=True):
    """A round as a page draws it.

    `wild` are the faces that count towards any bid at the reveal. `points` are as the round began,
    and so is `finished`: the seats that have shed all their dice.
    """

    dice: Dice
    moves: list[PageMove]
    wild: tuple[int, ...] = ()
    palifico: bool = False
    points: tuple[int, ...] = ()
    finished: tuple[int, ...] = ()
    end: PageEnding | None = None


def page_round(told: ToldRound, names: Sequence[str], seat: int | None = None) -> PageRound:
    """A finished round, without notes or talk. With `seat`, it holds only what that seat learnt."""
    called, rerolls = told.record.count is not None, told.before.rules.show
    moves = []
    for place, told_move in enumerate(told.moves):
        move = _move(told_move.move)
        chances = [
            _percent(c) if seat in (None, s) else "" for s, c in enumerate(told_move.chances)
        ]
        if bid := told_move.move.bid:
            move.chances, move.ends_wild = chances, told_move.ends_wild
            if called or seat is None:
                move.true = told.meets(bid)
                move.true_if_wild = bool(told_move.true) and not (move.true or rerolls)
        if rerolls and chances:
            move.now = BidOdds(chances, told_move.true if seat is None else None)
        if move.type == "show":
            after = told.moves[place + 1]
            move.dice = _dice(after.cups, after.shown, seat)
        if told_move.turn != move.seat:
            move.turn = told_move.turn
        moves.append(move)
    best = told.highest_true if called else None
    return PageRound(
        dice=_dice(told.moves[0].cups, (), seat),
        moves=moves,
        wild=(1,) * told.wild,
        palifico=told.before.palifico,
        points=told.before.points if told.before.rules.points else (),
        finished=_finished(told.before),
        end=PageEnding(
            count_text(told),
            losses_text(told, names),
            told.record.change,
            (best.quantity, best.face) if best else None,
            _dice(told.cups, told.shown) if called and seat is not None else None,
        ),
    )


def round_as_seen(told: ToldRound, names: Sequence[str]) -> PageRound:
    """A finished round for the person in seat 0, with the dice as they last saw them."""
    round = page_round(told, names, 0)
    round.dice = _dice(told.cups, told.shown, 0 if told.record.count is None else None)
    for move, told_move in zip(round.moves, told.moves, strict=True):
        move.chances, move.now, move.dice = move.chances[:1], None, None
        if is_talk(told_move.move, told.before.rules):
            move.talk = printable(told_move.note)
    return round


def is_talk(move: Move | PageMove, rules: Rules) -> bool:
    """Whether the table heard this move's note. A fault's note is the referee's own."""
    return rules.talk and not move.kind


def round_so_far(view: View, chances: Sequence[float | None], scoreboard: Scoreboard) -> PageRound:
    """The round in progress. Being made from a view, it cannot hold a hidden die."""
    cups = tuple(
        view.dice if seat == view.seat else (HIDDEN,) * (held - len(view.shown[seat]))
        for seat, held in enumerate(view.counts)
    )
    moves, wild = [], ones_are_wild(view.rules, view.palifico)
    for move, chance in zip(view.moves, chances, strict=True):
        moves.append(drawn := _move(move))
        drawn.talk = printable(move.note)
        drawn.chances = [] if chance is None else [percent(chance)]
        if wild and not ones_are_wild(view.rules, view.palifico, [move]):
            drawn.ends_wild, wild = True, False
    return PageRound(
        dice=_dice(cups, view.shown),
        moves=moves,
        wild=(1,) * wild,
        palifico=view.palifico,
        points=view.points if view.rules.points else (),
        finished=_finished(scoreboard),
    )


def _move(move: Move) -> PageMove:
    if bid := move.bid:
        return PageMove(move.seat, bid=(bid.quantity, bid.face))
    return PageMove(move.seat, move.type, face=move.face, kind=move.kind)


def _dice(cups: tuple[Cup, ...], shown: tuple[Cup, ...], seat: int | None = None) -> Dice:
    seen = (cup if seat in (None, s) else (HIDDEN,) * len(cup) for s, cup in enumerate(cups))
    return Dice(tuple(seen), shown if any(shown) else ())


def _finished(scoreboard: Scoreboard) -> tuple[int, ...]:
    """The seats that have no dice, and yet rank above those still playing."""
    ranks = scoreboard.ranks
    return tuple(
        seat
        for seat, held in enumerate(scoreboard.counts)
        if not held and ranks[seat] < ranks[scoreboard.opener]
    )
