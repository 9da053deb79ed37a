"""A person who plays in a browser: the game's thread asks, and a request's thread answers."""

import secrets
from threading import Condition
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from referee._game.actions import Action, Bid, Call
from referee._game.ladder import ones_rule
from referee._game.records import NOTE_LENGTH, Round
from referee._game.story import chance_exact, chance_if_bid, chance_if_shown
from referee._game.view import View
from referee._game.words import percent
from referee._human_session import HumanSession, PersonSeat, addressed
from referee._web.rounds import PageRound, round_as_seen, round_so_far
from referee._web.win_record import WinRecord, WinsAndLosses

Word = Literal["bid", "liar", "calza", "pass", "show", "next", "again"]

_TURNED_PLAIN = "1s have been bid, so they are not wild for the rest of this round"
_PATIENCE = 0.15  # seconds that a request waits for the bots, before it says who is thinking
_WAKE = 0.2  # seconds: on Windows, Ctrl-C cannot interrupt a wait that has no timeout


class PostedMove(Struct, frozen=True, forbid_unknown_fields=True):
    """A move as the page sends it.

    `turn` names the position that is answered, so that none can be answered twice.
    """

    turn: str
    type: Word
    quantity: int = 0
    face: int = 0
    note: Annotated[str, Meta(max_length=NOTE_LENGTH)] = ""


class Finish(Struct, frozen=True):
    text: str
    faults: list[str]


class PageState(Struct, frozen=True, kw_only=True):
    """All that the page is told. `words` are the types of answer that it may send.

    It has none while the table waits for the bot in seat `thinking`.
    """

    server_id: str = ""
    turn: str = ""
    game: int
    players: list[str]
    rounds: list[PageRound]
    words: list[str]
    on_turn: int | None = None
    thinking: int | None = None
    ones_rule: str = ""
    bids: list[tuple[int, int, str]] = []  # each legal bid, and its chance
    shows: list[tuple[int, str]] = []  # each die in the cup, and the bid's chance if it is shown
    best_show: int = 0
    likely: str = ""  # the chances that the standing bid is true, false and exact
    false: str = ""
    exact: str = ""
    decided: bool = False  # the person has won or lost, though the bots may be playing on
    finish: Finish | None = None
    record: WinsAndLosses = WinsAndLosses()

    def allows(self, answer: PostedMove) -> bool:
        if answer.turn != self.turn or answer.type not in self.words:
            return False
        if answer.type == "bid":
            return any(bid[:2] == (answer.quantity, answer.face) for bid in self.bids)
        return answer.type != "show" or answer.face in self.rounds[-1].dice.cups[0]


class BrowserSeat(PersonSeat):
    """The person's seat, played from a browser.

    `position` and `answer` are for requests. `server_id` tells this server from a later one.
    """

    def __init__(self, session: HumanSession, record: WinRecord) -> None:
        super().__init__(session)
        self.server_id = secrets.token_hex(8)
        self.record = record
        self._changed = Condition()
        self._position: PageState | None = None
        # The round that put the person out. The page stays on it while the bots finish the game.
        self._last_look: PageState | None = None
        self._answer: PostedMove | None = None

    def position(self) -> PageState:
        with self._changed:
            self._changed.wait_for(lambda: (shown := self._shown) and shown.words, _PATIENCE)
            while not (shown := self._shown):
                self._changed.wait()
            return replace(shown, record=self.record.now)

    def answer(self, answer: PostedMove) -> bool:
        """Pass the answer to the game, unless it is illegal or out of date."""
        with self._changed:
            if not (self._shown and self._shown.allows(answer)):
                return False
            if self._last_look:
                self._last_look = None
            else:
                self._position, self._answer = None, answer
            self._changed.notify_all()
        return True

    @property
    def _shown(self) -> PageState | None:
        return self._last_look or self._position

    def begin_game(self) -> None:
        self._game = len(self._session.games) + 1
        self._rounds: list[PageRound] = []

    def wait_for(self, seat: int) -> None:
        self._publish(replace(self._in_round(self._session.view(), []), thinking=seat))

    def act(self, view: View) -> Action:
        answer = self._ask(self._in_round(view, ["bid", *map(str, view.legal_calls)]))
        return Bid(answer.quantity, answer.face) if answer.type == "bid" else Call(answer.type)

    def calza_offer(self, view: View) -> bool:
        return self._ask(self._in_round(view, ["calza", "pass"])).type == "calza"

    def show(self, view: View) -> int:
        assert view.bid
        chances = {face: chance_if_shown(view, view.bid, face) for face in view.dice}
        shows = [(face, percent(chances[face])) for face in view.dice]
        best, asked = max(chances, key=chances.__getitem__), self._in_round(view, ["show"])
        asked = replace(asked, shows=shows, best_show=best, likely=percent(chances[best]))
        return self._ask(asked).face

    def round_end(self, round: Round) -> None:
        told = self._session.last_round()
        seen = round_as_seen(told, self._session.names)
        assert seen.end
        seen.end.losses[:] = map(addressed, seen.end.losses)
        self._rounds.append(seen)
        if not told.before.counts[0]:
            return
        if (won := self._session.won) is None:
            self._ask(self._between_rounds("next"))
            return
        # From here to the log, nothing may wait for a click: the person may have left.
        self.record.add(won=won, lost=not won)
        if not self._session.decided:
            with self._changed:
                self._last_look = self._stamped(self._between_rounds("next"))
                self._position = None
                self._changed.notify_all()

    def plays_again(self) -> bool:
        """The page has no way to say no: the result stays until another game is asked for."""
        session = self._session
        finish = Finish(session.finish(), session.faults())
        self._ask(replace(self._between_rounds("again"), finish=finish))
        return True

    def _between_rounds(self, word: Word) -> PageState:
        names = self._session.names
        return PageState(game=self._game, players=names, rounds=[*self._rounds], words=[word])

    def _in_round(self, view: View, words: list[str]) -> PageState:
        session, bid = self._session, view.bid
        now = round_so_far(view, session.chances(view), session.scoreboard)
        turned_plain = any(move.ends_wild for move in now.moves)
        return PageState(
            game=self._game,
            players=session.names,
            rounds=[*self._rounds, now],
            words=words,
            on_turn=session.on_turn,
            ones_rule=_TURNED_PLAIN if turned_plain else ones_rule(view.rules, view.palifico),
            bids=[(b.quantity, b.face, percent(chance_if_bid(view, b))) for b in view.legal_bids],
            likely=percent(view.chance(bid)) if bid else "",
            false=percent(1 - view.chance(bid)) if bid else "",
            exact=percent(chance_exact(view, bid)) if bid else "",
        )

    def _stamped(self, position: PageState) -> PageState:
        turn, decided = secrets.token_hex(8), self._session.won is not None
        return replace(position, server_id=self.server_id, turn=turn, decided=decided)

    def _publish(self, position: PageState) -> None:
        with self._changed:
            self._position = self._stamped(position)
            self._changed.notify_all()

    def _ask(self, position: PageState) -> PostedMove:
        self._answer = None
        self._publish(position)
        with self._changed:
            while self._answer is None:
                self._changed.wait(_WAKE)
            self.note = self._answer.note.strip() if self._session.rules.talk else ""
            return self._answer
