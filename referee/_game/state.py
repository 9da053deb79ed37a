"""The state machine of one game. Dice and moves come in; views and records go out."""

from functools import lru_cache
from random import Random
from typing import Final, Literal

from referee._errors import RefereeError
from referee._game.actions import CALZA, LIAR, Action, Bid, Call, IllegalMove
from referee._game.ladder import Rung
from referee._game.odds import count
from referee._game.records import (
    AnyMove,
    CalzaMove,
    Cup,
    FaultKind,
    FaultMove,
    LiarMove,
    Notes,
    Round,
    ShowMove,
)
from referee._game.rules import SEATS, Rules, first_opener, ones_are_wild
from referee._game.scoreboard import Scoreboard, opening_scoreboard, shared_scoreboard
from referee._game.talk import notes_of, said
from referee._game.view import View

Prompt = Literal["act", "show", "calza_offer"]
ACT: Final = "act"
SHOW: Final = "show"
CALZA_OFFER: Final = "calza_offer"


class GameState:
    """One game in progress.

    Until `ranks` is set: `deal`, then answer `prompt` for `seat` with `act`, `show`,
    `answer_offer` or `fault` until `prompt` is None. An illegal move raises and changes nothing.
    """

    __slots__ = (
        "_bidder",
        "_dealt",
        "_logged",
        "_notes",
        "_only_turns",
        "cups",
        "moves",
        "number",
        "prompt",
        "ranks",
        "round",
        "rounds",
        "rules",
        "rung",
        "scoreboard",
        "seat",
        "shown",
    )
    cups: tuple[Cup, ...]  # hidden dice
    shown: tuple[Cup, ...]
    moves: tuple[AnyMove, ...]  # as the table knows them: with talk, and no rerolled cups
    rung: Rung
    _dealt: tuple[Cup, ...]

    def __init__(
        self, rules: Rules, seats: int, number: int = 0, scoreboard: Scoreboard | None = None
    ) -> None:
        self.rules = rules
        self.number = number
        self.scoreboard = scoreboard or opening_scoreboard(
            rules, seats, first_opener(rules, seats, number)
        )
        self.seat = self.scoreboard.opener
        self.prompt: Prompt | None = None
        self.round = 0  # how many are over
        self.rounds: list[Round] = []
        self.ranks: tuple[int, ...] | None = None
        self._bidder = 0
        self._notes: Notes = ()
        self._only_turns = not rules.show and rules.calza != "any"
        self._logged: dict[int, AnyMove] = {}  # by place, where the log differs from `moves`

    @classmethod
    def from_view(cls, view: View, cups: tuple[Cup, ...]) -> "GameState":
        """The moment at which a seat was handed `view`, with these hidden dice.

        It holds to the end of that round: a view does not say who has had a palifico or gone out.
        """
        scoreboard = shared_scoreboard(view.rules, view.counts, view.points, 0, view.palifico)
        state = cls(view.rules, len(cups), view.game, scoreboard)
        state.deal(cups)
        state.round, state.seat, state.shown = view.round, view.seat, view.shown
        state.moves = view.moves  # type: ignore[assignment]
        state.rung = scoreboard.ladder.rung(view.bid)
        state._bidder = view.moves[-1].seat if view.moves else 0  # a show is the bidder's too
        if view.legal_actions == (CALZA,):
            state.prompt = CALZA_OFFER
        elif not view.legal_actions:
            if not (view.rules.show and view.bid and state._bidder == view.seat):
                raise RefereeError(f"seat {view.seat} is not being asked anything in this view")
            state.prompt = SHOW
        return state

    def copy(self) -> "GameState":
        """A state that plays on by itself. Call it after a `deal`."""
        twin = object.__new__(GameState)
        for slot in self.__slots__:
            setattr(twin, slot, getattr(self, slot))
        twin.rounds, twin._logged = self.rounds.copy(), self._logged.copy()
        return twin

    @property
    def ones_wild(self) -> bool:
        """Whether 1s are wild now or, between rounds, whether they were at the last reveal."""
        return ones_are_wild(self.rules, self.rung.ladder.palifico, self.moves)

    def deal(self, cups: tuple[Cup, ...]) -> None:
        """Start a round with these sorted cups, one of `scoreboard.counts` dice for each seat."""
        scoreboard = self.scoreboard
        self.cups = self._dealt = cups
        self.shown = scoreboard.nothing_shown
        self.moves = ()
        self.rung = scoreboard.ladder.opening
        self.seat = scoreboard.opener
        self.prompt = ACT

    def view(self, seat: int, rng: Random) -> View:
        """What `seat` knows now. Only the seat being asked has legal actions."""
        rung, scoreboard = self.rung, self.scoreboard
        if self.prompt == ACT and seat == self.seat:
            bids, calls, actions = rung.legal_bids, rung.legal_calls, rung.legal_actions
        else:
            bids = ()
            actions = calls = (CALZA,) if (self.prompt, self.seat) == (CALZA_OFFER, seat) else ()
        return View(
            self.rules,
            seat,
            self.number,
            self.round,
            self.cups[seat],
            scoreboard.counts,
            self.shown,
            scoreboard.points,
            scoreboard.palifico,
            self.moves,
            rung.bid,
            bids,
            calls,
            actions,
            rng,
        )

    def act(self, action: Action, note: str = "") -> None:
        """Play the move of the seat on turn."""
        if type(action) is not Bid:  # isinstance is slow to say no
            return self._call(action, note)  # type: ignore[arg-type]
        try:
            rung = self.rung.raises[action.face][action.quantity]
        except KeyError:
            rung = None
        self.rung = rung = rung or self.rung.climb(action)
        self._bidder = seat = self.seat
        if note:
            self.moves += (self._noted(*rung.moves[seat], note),)
        else:
            self.moves += rung.moves[seat]
        if self._only_turns:
            self.seat = self.scoreboard.next_seat[seat]
        elif self.rules.show and self.cups[seat]:
            self.prompt = SHOW
        else:
            self._offer_after(self.scoreboard.next_seat[seat])
        return None

    def show(self, face: int, rerolled: Cup, note: str = "") -> None:
        """Put one of the bidder's dice on the table; `rerolled` is the rest of the cup."""
        seat = self.seat
        if face not in self.cups[seat]:
            cup = " ".join(map(str, self.cups[seat]))
            raise IllegalMove(f"cannot show a {face}: the die must come from the cup ({cup})")
        move = self._noted(ShowMove(seat, face, ()), note)
        self._logged[len(self.moves)] = ShowMove(seat, face, rerolled)
        self.moves += (move,)
        self.cups = _replaced(self.cups, seat, rerolled)
        self.shown = _replaced(self.shown, seat, (*self.shown[seat], face))
        self._offer_after(self.scoreboard.next_seat[seat])

    def answer_offer(self, accept: bool, note: str = "") -> None:
        """Call calza out of turn, or pass the offer on."""
        if accept:
            self._call(CALZA, note)
        else:
            self._offer_after(self.seat)

    def fault(self, kind: FaultKind, note: str = "") -> None:
        """Charge the seat being asked with a fault, which voids the round."""
        move = self._noted(FaultMove(self.seat, kind), note)
        self._end_round(move, None, self.scoreboard.after_fault(self.seat))

    def reveal(self) -> Round:
        """The round just ended as the table saw it: only the dice turned up, and any talk."""
        last = self.rounds[-1]
        talk = notes_of(self.moves) if self.rules.talk else ()
        if last.count is None:
            return Round(self.scoreboard.nothing_shown, self.moves, None, last.change, talk)
        if not (self.rules.show or last.notes or talk):
            return last
        dice = tuple(tuple(sorted(a + b)) for a, b in zip(self.cups, self.shown, strict=True))
        return Round(dice, self.moves, last.count, last.change, talk)

    def _offer_after(self, seat: int) -> None:
        """Offer calza to the next seat, or once the offer is back at the bidder, play on."""
        following = self.scoreboard.next_seat
        if self.rules.calza == "any" and following[seat] != self._bidder:
            self.prompt, self.seat = CALZA_OFFER, following[seat]
        else:
            self.prompt, self.seat = ACT, following[self._bidder]

    def _call(self, call: Call, note: str) -> None:
        bid, caller, scoreboard = self.rung.bid, self.seat, self.scoreboard
        if bid is None or call not in self.rung.legal_calls:
            raise self.rung.refusal(call)
        rules = self.rules
        dice = self.cups + self.shown if rules.show else self.cups
        found = count(dice, bid.face, ones_are_wild(rules, scoreboard.palifico, self.moves))
        surplus = found - bid.quantity
        move: AnyMove
        if call is LIAR:
            move, outcome = _LIARS[caller], _after_liar(scoreboard, self._bidder, caller, surplus)
        else:
            move, outcome = CalzaMove(caller), scoreboard.after_calza(caller, surplus == 0)
        self._end_round(self._noted(move, note) if note else move, found, outcome)

    def _noted(self, move: AnyMove, note: str) -> AnyMove:
        """Keep the note of the next move for the log, and give the move as the table hears it."""
        if note:
            self._notes += ((len(self.moves), note),)
            if self.rules.talk:
                self._logged[len(self.moves)] = move
                return said(move, note)
        return move

    def _end_round(
        self, move: AnyMove, found: int | None, outcome: tuple[tuple[int, ...], Scoreboard]
    ) -> None:
        change, scoreboard = outcome
        self.moves = logged = self.moves + (move,)  # noqa: RUF005 (unpacking is slower)
        if self._logged:
            logged = tuple(self._logged.get(i, told) for i, told in enumerate(logged))
            self._logged = {}
        self.rounds.append(Round(self._dealt, logged, found, change, self._notes))
        self._notes = ()
        self.scoreboard = scoreboard
        self.prompt = None
        self.round += 1
        if scoreboard.decided or self.round == self.rules.max_rounds:
            self.ranks = scoreboard.ranks


_LIARS = [LiarMove(seat) for seat in range(SEATS[-1])]

# Small tables pass through the same few scoreboards again and again.
_after_liar = lru_cache(maxsize=2048)(Scoreboard.after_liar)


def _replaced(cups: tuple[Cup, ...], seat: int, cup: Cup) -> tuple[Cup, ...]:
    return (*cups[:seat], cup, *cups[seat + 1 :])
