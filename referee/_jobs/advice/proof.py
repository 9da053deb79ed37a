"""Changes proved by real play: the run's stored bots meet again, with and without each change."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import ceil, sqrt
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from referee._arena import Playing, open_arena
from referee._bots.entrant import Entrant, Isolation
from referee._bots.snapshot import Snapshot
from referee._bots.store import load_entrant
from referee._errors import RefereeError
from referee._game.records import Game
from referee._game.scoreboard import Scoreboard
from referee._jobs.advice.changes import Change
from referee._jobs.advice.readers import HOUSE_LEARNERS
from referee._jobs.advice.trial import net_loss
from referee._match.block import Block, Played
from referee._match.seeds import derive
from referee._ratings.table import SURE
from referee._runs.diagnostics import Diagnostics
from referee._runs.entrant_files import copy_path
from referee._runs.record import read_record
from referee._seats.sandbox.support import can_sandbox
from referee._text import printable

Table = tuple[str, ...]

_FEWEST_GAMES, _MOST_GAMES = 1200, 6000  # that a review may play
_FEWEST_BLOCKS = 30
_USUAL_SECONDS, _MOST_SECONDS = 10, 300  # of one core's time, going by the run's own timings
_SECONDS_A_GAME = 0.002  # besides thinking
_MOST_TABLES = 40
_SIGN_OF_LEARNING = re.compile(rf"round_end|game_end|referee_bots\.({'|'.join(HOUSE_LEARNERS)})")
_IF_TRUSTED = "; if you trust the run's bots, add --isolation process"
_FIRST_LOOK = 8  # matches
_GAMES_A_LOOK = 40
_DECISIVE = 3.2  # standard errors: more than SURE needs, since there are many looks

_decode_lines = msgspec.json.Decoder(Game).decode_lines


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


class _MatchScore(NamedTuple):
    loss: float  # in a round
    won: float  # of the games


class StoredBots:
    """The copies that a run keeps of one entrant and its rivals.

    `tables` are those of the entrant's matches, and `games` has the number that each bot played.
    The run may be a stranger's, so its bots play in a sandbox unless `isolation` is given.
    """

    def __init__(
        self,
        run: Path,
        entrant: str,
        tables: Sequence[Table],
        games: Mapping[str, int],
        isolation: Isolation | None = None,
    ) -> None:
        self._isolation: Isolation = isolation or "sandbox"
        self._run, self._entrant, self._games = run, entrant, games
        self._record = read_record(run)
        self._tables = Random(0).sample(tables, len(tables))
        if len({frozenset(table) for table in tables}) > _MOST_TABLES:
            del self._tables[_MOST_TABLES:]
        self._names = sorted({name for table in self._tables for name in table})

    def learners(self) -> set[str]:
        """The rivals that can learn, since they ask to be shown the dice after a round or game."""
        found = set()
        for name in set(self._names) - {self._entrant}:
            with suppress(RefereeError):  # with no copy to go by, the log alone decides
                copy = load_entrant(copy_path(self._run, name)).snapshot
                if copy and _SIGN_OF_LEARNING.search(f"{copy.source} {_text_of(copy)}"):
                    found.add(name)
        return found

    @contextmanager
    def playing(self) -> Iterator["Prover"]:
        """Start the bots. Raises `CannotPlay` if one is missing, broken, a model or too slow."""
        settings, seconds = self._record.settings, self._seconds_a_game()
        in_block = settings.seats * settings.games_per_match
        games = min(_MOST_GAMES, max(_FEWEST_GAMES, _USUAL_SECONDS / seconds))
        blocks = max(_FEWEST_BLOCKS, round(games / in_block))
        try:
            entrants = [*map(self._loaded, self._names)]
            if blocks * in_block * seconds > _MOST_SECONDS:
                raise CannotPlay("these bots would take too long to play it")
            terms = replace(settings.terms, isolation=self._isolation)
            if terms.sandboxed(entrants) and not can_sandbox():
                raise CannotPlay(f"this machine has no sandbox to play it in{_IF_TRUSTED}")
            with open_arena(entrants, terms, [str(self._run.absolute())]) as arena:
                for name, fault in arena.failed.items():
                    remedy = f" in a sandbox{_IF_TRUSTED}" if self._isolation == "sandbox" else ""
                    raise CannotPlay(printable(f"the copy of {name} {fault.cause.public}{remedy}"))
                with arena.playing() as playing:
                    playing.note = "proving advice"
                    yield Prover(playing, self._entrant, self._block, blocks)
        except RefereeError as error:
            raise CannotPlay(str(error).splitlines()[0].rstrip(".:")) from None

    def _block(self, number: int) -> Block:
        """Every match has dice of its own, which the run did not have."""
        key = derive("advice", self._record.seed, number)
        table = self._tables[number % len(self._tables)]
        return Block(number, key, table, self._record.settings.games_per_match, duplicate=False)

    def _loaded(self, name: str) -> Entrant:
        if not copy_path(self._run, name).is_file():
            raise CannotPlay(f"the run has no copy of {printable(name)}")
        entrant = load_entrant(copy_path(self._run, name))
        if entrant.is_model:
            raise CannotPlay(f"{printable(name)} is a language model")
        return replace(entrant, isolation=None)

    def _seconds_a_game(self) -> float:
        thinking = Diagnostics(self._run).thinking
        each = {n: thinking[n].seconds / self._games[n] for n in self._names if n in thinking}
        return _SECONDS_A_GAME + fmean(sum(each.get(n, 0) for n in t) for t in self._tables)


class Prover:
    """Plays about `blocks` blocks at most. A `block` of one number is the same for any change."""

    def __init__(
        self, playing: Playing, entrant: str, block: Callable[[int], Block], blocks: int
    ) -> None:
        self._playing, self._entrant, self._block, self._blocks = playing, entrant, block, blocks
        self._scores: dict[tuple[Change | None, int], list[_MatchScore]] = {}
        self._first_unused = 0

    def best(self, changes: Sequence[Change], wanted: int) -> list[Change]:
        """The most promising changes, found by dropping the worse half again and again."""
        left = list(changes)
        while len(left) > wanted:
            self._first_unused += max(1, round(self._blocks / 6 / len(left)))
            scores = self._played(left, range(self._first_unused))
            left.sort(key=lambda change: fmean(match.loss for match in scores[change]))
            del left[max(wanted, (len(left) + 1) // 2) :]
        return left

    def proof(self, change: Change) -> Proof | None:
        """What the change gains on dice that played no part in choosing it, if it surely does."""
        from referee._ratings.fit import t_quantile  # and with it NumPy

        if len(self._scores) >= self._blocks:
            return None
        first, a_match = self._first_unused, self._block(0).games
        step = ceil(_GAMES_A_LOOK / (a_match * len(self._block(0).seating)))
        for blocks in range(step, self._blocks // 4 + step, step):
            scores = self._played([change, None], range(first, first + blocks))
            after, before = scores[change], scores[None]
            gains = [old.loss - new.loss for new, old in zip(after, before, strict=True)]
            saved, error = fmean(gains), stdev(gains) / sqrt(len(gains))
            if len(gains) >= _FIRST_LOOK and not 0 < saved <= _DECISIVE * error:
                break
        margin = error * t_quantile(SURE, len(gains) - 1)
        won, won_before = (fmean(match.won for match in side) for side in (after, before))
        if saved <= margin or won <= won_before:
            return None
        return Proof(saved, margin, len(gains) * a_match, won, won_before)

    def _played(
        self, changes: Sequence[Change | None], blocks: range
    ) -> dict[Change | None, list[_MatchScore]]:
        """How the entrant does in each match of these blocks, with each change or with none."""
        new = [(c, n) for n in blocks for c in changes if (c, n) not in self._scores]
        advised = (
            replace(self._block(n), advice={self._entrant: c.code} if c else {}) for c, n in new
        )
        self._scores |= zip(new, map(self._scored, self._playing.play(advised)), strict=True)
        return {c: [match for n in blocks for match in self._scores[c, n]] for c in changes}

    def _scored(self, played: Played) -> list[_MatchScore]:
        games = _decode_lines(played.lines)
        scores = []
        for players in dict.fromkeys(game.players for game in games):
            match, seat = [g for g in games if g.players == players], players.index(self._entrant)
            loss = fmean(loss for game in match for loss in _losses(game, seat))
            scores.append(_MatchScore(loss, fmean(game.ranks[seat] == 1 for game in match)))
        return scores


def _losses(game: Game, seat: int) -> Iterator[float]:
    """What each round cost the seat, while it was in."""
    for round in game.rounds:
        if round.dice[seat]:
            counts = tuple(map(len, round.dice))
            yield net_loss(Scoreboard(game.rules, counts, (0,) * len(counts)), round, seat)


def _text_of(copy: Snapshot) -> str:
    paths = (Path(copy.stored, name) for name in copy.files)
    small = (path for path in paths if path.is_file() and path.stat().st_size < 2**20)
    return b"\n".join(path.read_bytes() for path in small).decode(errors="replace")
