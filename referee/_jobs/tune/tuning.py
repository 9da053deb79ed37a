"""A whole tuning: the search against a field, then the winner against the defaults."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._errors import RefereeError
from referee._jobs.sequential import (
    GAMES_PER_MATCH,
    Comparison,
    Question,
    field_blocks,
    share_beaten,
)
from referee._jobs.tune.params import Options, Param, Range
from referee._jobs.tune.search import FEWEST_BLOCKS, Search
from referee._jobs.tune.surface import Result, Surface
from referee._match.block import Block, Played
from referee._match.seeds import derive
from referee._ratings.sprt import elo_of

PlayBlocks = Callable[[Iterable[Block]], Iterator[Played]]

_MEASURING = 5  # one game in so many is kept for measuring the winner


class Tuned(Struct, frozen=True, kw_only=True):
    """`effects` has, for each option, some values and the Elo that each gains on the winner."""

    options: Options
    gain: Comparison
    effects: dict[str, list[tuple[object, float]]]
    candidates: int
    games: int


class Tuning(Struct, frozen=True, kw_only=True):
    """`defaults` names a second entrant of the same bot, which is the rival if `field` is empty."""

    bot: Entrant
    defaults: str
    params: Sequence[Param]
    field: tuple[str, ...] = ()
    seats: int = 2
    games: int
    seed: int

    def __post_init__(self) -> None:
        fewest = FEWEST_BLOCKS * self._block_games * _MEASURING // (_MEASURING - 1)
        if self.games < fewest:
            raise RefereeError(f"--games must be at least {fewest} at {self.seats} seats")

    @property
    def _block_games(self) -> int:
        return self.seats * GAMES_PER_MATCH

    def run(self, play: PlayBlocks) -> Tuned:
        blocks = self.games // self._block_games
        measuring = blocks // _MEASURING // 2 * 2  # against a field, blocks come in pairs
        search = Search(
            self.params, lambda *what: self.results(play, *what), blocks - measuring, self.seed
        )
        winner, surface = search.run()
        gain = self._measure(play, winner, measuring)
        return Tuned(
            options=self.bot.options | winner,
            gain=gain,
            effects={param.name: _effects(surface, winner, param) for param in self.params},
            candidates=len(search.tried),
            games=sum(result.games for result in search.results) + gain.games,
        )

    def results(
        self, play: PlayBlocks, candidates: Sequence[Options], blocks: range
    ) -> list[Result]:
        """How each candidate scores on the same blocks against the field."""
        name = self.bot.name
        schedule = field_blocks(name, self.field or (self.defaults,), self.seats, self.seed)
        shared = list(islice(schedule, blocks.start, blocks.stop))
        played = play(self._with(options, block) for options in candidates for block in shared)
        games, results = len(blocks) * self._block_games, []
        for options in candidates:
            score = sum(
                times * share_beaten(*outcome, name)
                for block in islice(played, len(blocks))
                for outcome, times in block.outcomes.items()
            )
            results.append(Result(options, blocks, games, score / games))
        return results

    def _measure(self, play: PlayBlocks, winner: Options, blocks: int) -> Comparison:
        """A set number of games on fresh dice, since stopping on a good run would flatter."""
        seed = int.from_bytes(derive("fresh dice", self.seed))
        question = Question(
            new=self.bot.name,
            old=self.defaults,
            field=self.field,
            seats=self.seats,
            seed=seed,
            max_games=blocks * self.seats * GAMES_PER_MATCH,
        )
        comparison = Comparison(question)
        for played in play(self._with(winner, b) for b in question.blocks()):
            comparison.add(played)
        return comparison

    def _with(self, options: Options, block: Block) -> Block:
        return replace(block, options={self.bot.name: self.bot.options | options})


def _effects(surface: Surface, winner: Options, param: Param) -> list[tuple[object, float]]:
    values = param.spread(5)
    if isinstance(param, Range):
        chosen, near = winner[param.name], (param.high - param.low) / 16
        values = sorted([chosen, *(value for value in values if abs(value - chosen) > near)])
    scores = surface.scores([winner, *(winner | {param.name: value} for value in values)])
    best, *elos = (elo_of(min(max(score, 0.01), 0.99)) for score in scores)
    return [(value, elo - best) for value, elo in zip(values, elos, strict=True)]
