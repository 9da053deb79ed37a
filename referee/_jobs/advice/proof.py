"""Changes proved by real play: the run's stored bots meet again, with and without each change."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from math import ceil, sqrt
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from referee._arena import Arena, open_arena
from referee._bots.entrant import Entrant
from referee._bots.store import load_entrant
from referee._errors import RefereeError
from referee._game.actions import Action
from referee._game.records import Game, Round
from referee._game.scoreboard import Scoreboard
from referee._game.state import GameState
from referee._game.view import View
from referee._jobs.advice.changes import Change, Rule
from referee._jobs.advice.readers import HOUSE_LEARNERS
from referee._jobs.advice.trial import net_loss
from referee._match.loop import play_game
from referee._match.seeds import Deal, derive
from referee._progress import report
from referee._ratings.sprt import Sample
from referee._ratings.table import SURE
from referee._runs.diagnostics import Diagnostics
from referee._runs.entrant_files import copy_path
from referee._runs.record import read_record
from referee._seats.seat import Match, Seat
from referee._text import printable

Table = tuple[str, ...]

# Play is counted in sets: whole matches at one table, of at least this many games in all.
_GAMES_A_SET = 10
_FEWEST_SETS, _MOST_SETS = 110, 600
_USUAL_SECONDS, _MOST_SECONDS = 10, 180  # that the sets may take, going by the run's timings
_SECONDS_A_GAME = 0.002  # besides thinking
_MOST_TABLES = 40
_SIGNS_OF_LEARNING = ("round_end", "game_end", *(f"referee_bots.{n}" for n in HOUSE_LEARNERS))
_FIRST_LOOK = 8  # sets
_DECISIVE = 3.2  # standard errors; more than SURE needs, since there is a look after every set


class CannotPlay(Exception):
    """The run's bots cannot play again here. The message says why."""


class Proof(NamedTuple):
    """What a change `saved` in a round, give or take `margin`, over `games` with it and without.

    `won` and `won_before` are the shares of those games that were won.
    """

    saved: float
    margin: float
    games: int
    won: float
    won_before: float


class _Score(NamedTuple):
    loss: float  # in a round
    won: float


class StoredBots:
    """The copies that a run keeps of one entrant and its rivals.

    `tables` are those of the entrant's matches, and `games` has the number that each bot played.
    """

    def __init__(
        self, run: Path, entrant: str, tables: Sequence[Table], games: Mapping[str, int]
    ) -> None:
        self._run, self._entrant, self._games = run, entrant, games
        self._record = read_record(run)
        self._tables = Random(0).sample(tables, min(len(tables), _MOST_TABLES))
        self._names = sorted({name for table in self._tables for name in table})

    def any_learns(self) -> bool:
        """Whether a rival can learn, since it asks to be shown the dice after a round or game."""
        paths = (copy_path(self._run, name) for name in self._names if name != self._entrant)
        copies = (load_entrant(path).snapshot for path in paths if path.is_file())
        texts = (f"{copy.source} {copy.text()}" for copy in copies if copy)
        return any(sign in text for text in texts for sign in _SIGNS_OF_LEARNING)

    @contextmanager
    def playing(self) -> Iterator["Prover"]:
        """Start the bots. Raises `CannotPlay` if one is missing, broken, a model or too slow."""
        settings = self._record.settings
        matches = ceil(_GAMES_A_SET / settings.games_per_match)
        seconds = matches * settings.games_per_match * self._seconds_a_game()
        try:
            entrants = [*map(self._loaded, self._names)]
            if _FEWEST_SETS * seconds > _MOST_SECONDS:
                raise CannotPlay("these bots would take too long to play it")
            sets = min(_MOST_SETS, max(_FEWEST_SETS, int(_USUAL_SECONDS / seconds)))
            terms = replace(settings.terms, isolation=None)
            with open_arena(entrants, terms, [str(self._run.absolute())]) as arena:
                for name, fault in arena.failed.items():
                    raise CannotPlay(printable(f"the copy of {name} {fault.cause.public}"))
                plan = _Plan(self._entrant, self._tables, matches, settings.games_per_match)
                yield Prover(arena, plan, sets, self._record.seed)
        except RefereeError as error:
            raise CannotPlay(str(error).splitlines()[0].rstrip(".:")) from None

    def _loaded(self, name: str) -> Entrant:
        """The stored bot, in a process of its own. A submission is always in a sandbox."""
        if not copy_path(self._run, name).is_file():
            raise CannotPlay(f"the run has no copy of {printable(name)}")
        entrant = load_entrant(copy_path(self._run, name))
        if entrant.is_model:
            raise CannotPlay(f"{printable(name)} is a language model")
        level = entrant.level(self._record.settings.isolation)
        trusted = level != "sandbox" and not entrant.bot.submitted
        return replace(entrant, isolation="process" if trusted else "sandbox")

    def _seconds_a_game(self) -> float:
        thinking = Diagnostics(self._run).thinking
        each = {n: thinking[n].seconds / self._games[n] for n in self._names if n in thinking}
        return _SECONDS_A_GAME + fmean(sum(each.get(n, 0) for n in t) for t in self._tables)


class _Plan(NamedTuple):
    entrant: str
    tables: Sequence[Table]
    matches: int  # in a set
    games: int  # in a match


class Prover:
    """Plays about `sets` sets at most, on dice that the run did not have."""

    def __init__(self, arena: Arena, plan: _Plan, sets: int, seed: int) -> None:
        self._arena, self._plan, self._sets, self._seed = arena, plan, sets, seed
        self._scores: dict[tuple[Change | None, int], _Score] = {}
        self._first_unused = 0

    def best(self, changes: Sequence[Change], wanted: int) -> list[Change]:
        """The most promising changes, found by dropping the worse half again and again."""
        left = list(changes)
        while len(left) > wanted:
            self._first_unused += max(2, self._sets // 6 // len(left))
            played = range(self._first_unused)
            left.sort(key=lambda change: fmean(self._score(change, n).loss for n in played))
            del left[max(wanted, (len(left) + 1) // 2) :]
        return left

    def proof(self, change: Change) -> Proof | None:
        """What the change gains on dice that played no part in choosing it, if it surely does."""
        from referee._ratings.fit import t_quantile  # and with it NumPy

        saved, pairs = Sample(), list[tuple[_Score, _Score]]()
        for number in range(self._first_unused, self._first_unused + self._sets // 4):
            if len(self._scores) >= self._sets and not pairs:
                return None
            pairs.append((self._score(change, number), self._score(None, number)))
            saved.add(pairs[-1][1].loss - pairs[-1][0].loss)
            error = sqrt(saved.squares / max(1, saved.size - 1) / saved.size)
            if saved.size >= _FIRST_LOOK and not 0 < saved.mean <= _DECISIVE * error:
                break
        margin = error * t_quantile(SURE, saved.size - 1)
        won, won_before = (fmean(score.won for score in side) for side in zip(*pairs, strict=True))
        if saved.mean <= margin or won <= won_before:
            return None
        games = len(pairs) * self._plan.matches * self._plan.games
        return Proof(saved.mean, margin, games, won, won_before)

    def _score(self, change: Change | None, number: int) -> _Score:
        """How the entrant does in one set. Every change meets the same rivals and dice in it."""
        if (change, number) not in self._scores:
            plan, rule = self._plan, change.rule() if change else None
            first = number * plan.matches
            tables = enumerate(islice(cycle(plan.tables), first, first + plan.matches), first)
            games = [game for match, table in tables for game in self._match(rule, match, table)]
            losses = [loss for losses, _ in games for loss in losses]
            self._scores[change, number] = _Score(fmean(losses), fmean(won for _, won in games))
            report(len(self._scores) * len(games), note="proving advice by play")
        return self._scores[change, number]

    def _match(
        self, rule: Rule | None, number: int, table: Table
    ) -> list[tuple[list[float], bool]]:
        """For each game, what each round cost the entrant, and whether it won."""
        rules, place = self._arena.terms.rules, table.index(self._plan.entrant)
        key = derive("advice", self._seed, number)
        deals = [Deal.of_block(key, n, 0, rules, len(table)) for n in range(self._plan.games)]
        match = Match(rules, len(deals), deals[0].match_seeds())
        seats: list[Seat] = []
        try:
            for seat, name in enumerate(table):
                seats.append(self._arena.seat(name, match, seat))
            if rule:
                seats[place] = _AdvisedSeat(seats[place], rule, Random(key))
            results = []
            for index, deal in enumerate(deals):
                play_game(state := GameState(rules, len(table), index), deal, seats)
                assert state.ranks
                results.append(([*_losses(state, place)], state.ranks[place] == 1))
            return results
        finally:
            for each in seats:
                each.close(gently=False)


def _losses(state: GameState, seat: int) -> Iterator[float]:
    """What each round of a finished game cost the seat, while it was in."""
    for round in state.rounds:
        if round.dice[seat]:
            counts = tuple(map(len, round.dice))
            yield net_loss(Scoreboard(state.rules, counts, (0,) * len(counts)), round, seat)


class _AdvisedSeat(Seat):
    """A bot whose every legal bid or call passes through a rule."""

    def __init__(self, seat: Seat, rule: Rule, rng: Random) -> None:
        self._seat, self._rule, self._rng = seat, rule, rng

    def begin_game(self) -> None:
        self._seat.begin_game()
        self.handles = self._seat.handles

    def act(self, view: View) -> Action:
        move, self.note = self._seat.act(view), self._seat.note
        self.handles = self._seat.handles
        return (
            self._rule(replace(view, rng=self._rng), move) if move in view.legal_actions else move
        )

    def calza_offer(self, view: View) -> bool:
        accepts, self.note = self._seat.calza_offer(view), self._seat.note
        return accepts

    def show(self, view: View) -> int:
        face, self.note = self._seat.show(view), self._seat.note
        return face

    def round_end(self, round: Round) -> None:
        self._seat.round_end(round)

    def game_end(self, game: Game) -> None:
        self._seat.game_end(game)

    def close(self, gently: bool = True) -> None:
        self._seat.close(gently)
