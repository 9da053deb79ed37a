"""A person's games against bots: who sits where, the dice, and the log."""

import re
import secrets
import shutil
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from referee._arena import Arena, Terms, open_arena
from referee._bots.entrant import Entrant
from referee._config.entrants import entrants_for, numbered
from referee._game.records import FORMAT, Cup, Game
from referee._game.rng import Rng
from referee._game.rules import first_opener
from referee._game.scoreboard import Scoreboard, opening_scoreboard
from referee._game.state import GameState
from referee._game.story import ToldRound, chance_if_bid, on_turn, tell
from referee._game.view import View
from referee._game.words import finish_text
from referee._match.block import (
    Played,
    encode_lines,
    fault_reports,
    finished_game,
)
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._match.wrapped_seat import WrappedSeat
from referee._runs.diagnostics import Diagnostics, with_line
from referee._runs.log import LOG
from referee._runs.store import Store, default_folder
from referee._seats.seat import OPTIONAL, Match, Seat, Thinking
from referee._text import isolated, printable

T = TypeVar("T")

PERSON = "human"  # in the log, where "you" would be wrong for the next reader
_YOU = "You"
_VERBS = {"is": "are", "has": "have", "finishes": "finish"} | {
    f"{verb}s": verb for verb in ("lose", "take", "shed", "regain", "win", "put", "keep")
}


class PersonSeat(Seat):
    """A seat that is also told whenever the table waits for a bot."""

    handles = frozenset(OPTIONAL)

    def __init__(self, session: "HumanSession") -> None:
        self.thinking = Thinking()
        self._session = session

    @abstractmethod
    def wait_for(self, seat: int) -> None: ...

    @abstractmethod
    def plays_again(self) -> bool:
        """Show how the last game ended, and learn whether the person wants another."""


class _AnnouncedSeat(WrappedSeat):
    """A bot's seat that calls `announce` before each prompt."""

    def __init__(self, bot: Seat, announce: Callable[[], None]) -> None:
        super().__init__(bot)
        self._announce = announce

    def ask(self, prompt: Callable[[View], T], view: View) -> T:
        self._announce()
        return super().ask(prompt, view)


class HumanSession:
    """Games with a person in seat 0. Each is a match of its own, so no bot recalls the last.

    `players` are as logged, and `names` as the person is shown them. `games` are those finished,
    and logged in `folder`.
    """

    def __init__(self, person: str, arena: Arena, store: Store, folder: Path, seed: int) -> None:
        self.rules = arena.terms.rules
        self.folder = folder
        self.players = (person, *arena.entrants)
        self.names = [_YOU, *map(printable, arena.entrants)]
        self.games: list[Game] = []
        self.diagnostics = Diagnostics(folder)
        self._arena = arena
        self._store = store
        self._seed = seed
        self._leaving = False
        self._state = GameState(self.rules, len(self.names))
        self._own_cups: dict[int, Cup] = {}  # by size, which each show lowers

    @property
    def scoreboard(self) -> Scoreboard:
        return self._state.scoreboard

    @property
    def on_turn(self) -> int:
        return on_turn(self._state)

    @property
    def decided(self) -> bool:
        """Whether the latest game has had its last round."""
        return self._state.ranks is not None

    @property
    def won(self) -> bool | None:
        """Whether the person won the latest game. None until it is decided for them."""
        if ranks := self._state.ranks:
            return ranks[0] == 1
        return None if self.scoreboard.counts[0] else self.scoreboard.ranks[0] == 1

    def finish_first(self) -> bool:
        """If only bots are still playing, have `play` return once their game is logged.

        Returns False if there is no such game, or if this has been asked before.
        """
        if self._leaving or self.decided or self.won is None:
            return False
        self._leaving = True
        return True

    def play(self, person: PersonSeat, on_logged: Callable[[], None]) -> None:
        """Play and log games until the person has had enough."""
        while not self.games or person.plays_again():
            self._play_one(person)
            on_logged()
            if self._leaving:
                return

    def _play_one(self, person: PersonSeat) -> None:
        size, number = len(self.names), len(self.games)
        deal = Deal(derive("sitting", self._seed, number), self.rules, size)
        # Each game is a match of its own, so it is over the sitting that the first opener rotates.
        opening = opening_scoreboard(self.rules, size, first_opener(self.rules, size, number))
        self._state = GameState(self.rules, size, scoreboard=opening)
        with ExitStack() as stack:
            match, bots = Match(self.rules, 1, deal.match_seeds()), {}
            seats: list[Seat] = [person]
            for place, name in enumerate(self.players[1:], 1):
                bots[name] = self._arena.seat(name, match, place)
                stack.callback(bots[name].close)
                seats.append(_AnnouncedSeat(bots[name], partial(person.wait_for, place)))
            faults = play_game(self._state, deal, seats)
            game = finished_game(self._state, deal, self.players, number)
            self._store.append(encode_lines([game]))
            self.games.append(game)
        played = Played(number, stderr={name: s.stderr for name, s in bots.items() if s.stderr})
        played.faults = fault_reports(faults, 1, self.players)
        if played.faults or played.stderr:
            self.diagnostics.path().mkdir(exist_ok=True)
            self.diagnostics.add(played, number, self._arena.terms.limits.stderr)
            self.diagnostics.save()

    def view(self) -> View:
        """What the person knows of the round in progress."""
        return self._state.view(0, Rng())

    def chances(self, view: View) -> list[float | None]:
        """For each move so far that is a bid, its chance from the person's seat as it was made.

        Call it at each of the person's prompts, so that it knows their cup before a reroll.
        """
        self._own_cups[len(view.dice)] = view.dice
        shown: list[Cup] = [() for _ in view.counts]
        chances: list[float | None] = []
        for place, move in enumerate(view.moves):
            if bid := move.bid:
                cup = self._own_cups[view.counts[0] - len(shown[0])]
                then = replace(view, dice=cup, shown=tuple(shown), moves=view.moves[:place])
                chances.append(then.chance(bid) if move.seat else chance_if_bid(then, bid))
            elif move.face:
                shown[move.seat] += (move.face,)
                chances.append(None)
        return chances

    def last_round(self) -> ToldRound:
        """The round that has just ended. It holds every cup and note: take care what is shown."""
        rounds = tuple(self._state.rounds)
        so_far = Game(
            format=FORMAT, block=0, players=self.players, rules=self.rules, rounds=rounds, ranks=()
        )
        return next(islice(tell(so_far), len(rounds) - 1, None))

    def finish(self) -> str:
        """Who won the last game."""
        return addressed(finish_text(self.names, self.games[-1].ranks))

    def faults(self) -> list[str]:
        """The bots' faults in the last game. Tell them only now: one may give dice away."""
        return [
            f"{isolated(printable(fault.entrant))}, round {round}: {fault.kind}: "
            + printable(with_line(fault))
            for round, fault in self.diagnostics.messages(len(self.games)).items()
        ]


@contextmanager
def open_session(
    person: str,
    bots: Sequence[Entrant],
    terms: Terms,
    seed: int | None,
) -> Iterator[HumanSession]:
    """Start the bots and open a fresh log, which is removed again if no game is finished.

    The table grows to hold the bots, and a house bot takes each seat that is left empty.
    """
    bots = entrants_for([*bots, *["bluffer"] * (terms.seats - 1 - len(bots))])
    terms = replace(terms, seats=len(bots) + 1)
    names = numbered([*dict.fromkeys([person, _YOU]), *(bot.name for bot in bots)])[-len(bots) :]
    bots = [replace(bot, name=name) for bot, name in zip(bots, names, strict=True)]
    with open_arena(bots, terms) as arena:
        arena.require_all()
        folder = default_folder("play", resume=False)
        made, session = folder.absolute(), None
        seed = secrets.randbits(128) if seed is None else seed
        try:
            with Store(folder) as store:
                yield (session := HumanSession(person, arena, store, folder, seed))
        finally:
            # Only once the log and its lock are closed: Windows cannot delete an open file.
            with suppress(OSError):
                if session and not (made / LOG).stat().st_size:
                    shutil.rmtree(made)


def addressed(text: str) -> str:
    """`You loses 1 die and has 4.` as `You lose 1 die and have 4.`"""
    about_you = re.match(rf"{_YOU} (?:{'|'.join(_VERBS)})\b[^.]*", text)
    if not about_you:
        return text
    words = (_VERBS.get(word, word) for word in about_you[0].split())
    return " ".join(words) + text[about_you.end() :]
