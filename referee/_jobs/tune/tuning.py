"""A whole tuning: the search against a field, then the winner against the defaults."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._errors import RefereeError
from referee._jobs.fault_counts import MEND_THE_RIVAL, FaultCounts
from referee._jobs.sequential import (
    GAMES_PER_MATCH,
    Comparison,
    Question,
    field_blocks,
    share_beaten,
)
from referee._jobs.tune.params import Options, Param, Range
from referee._jobs.tune.search import FEWEST_BLOCKS, OptionSearch
from referee._jobs.tune.surface import CandidateScore, Surface
from referee._match.block import Block, Played
from referee._match.seeds import derive
from referee._ratings.sprt import elo_of

PlayBlocks = Callable[[Iterable[Block]], Iterator[Played]]

_MEASURING = 5  # one game in so many is kept for measuring the winner
_MEND_THE_DEFAULTS = (
    "That is the bot with its default options. Mend it, or give it defaults that work, "
    "as in '{bot: mybot.py, options: {depth: 2}}'."
)


class Tuned(Struct, frozen=True, kw_only=True):
    """The outcome of a search for options.

    `effects` has, for each option, some values and the Elo that each gains on the winner.
    """

    options: Options
    gain: Comparison
    effects: dict[str, list[tuple[object, float]]]
    candidates: int
    games: int


class Tuning(Struct, frozen=True, kw_only=True):
    """One search for a bot's best options.

    `defaults` names a second entrant of the same bot, which is the rival if `field` is empty.
    """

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
        question = self._against_the_defaults(measuring)
        # The defaults' first block does not depend on the winner, so it shows a broken bot at once.
        early = list(play(islice(question.blocks(), 1, 2))) if self.field else []
        play = self._requiring_working_rivals(play, early)
        search = OptionSearch(
            self.params, lambda *what: self.results(play, *what), blocks - measuring, self.seed
        )
        winner, surface = search.run()
        gain = self._measure(play, winner, question, early)
        return Tuned(
            options=self.bot.options | winner,
            gain=gain,
            effects={param.name: _effects(surface, winner, param) for param in self.params},
            candidates=len(search.tried),
            games=sum(result.games for result in search.results) + gain.games,
        )

    def results(
        self, play: PlayBlocks, candidates: Sequence[Options], blocks: range
    ) -> list[CandidateScore]:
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
            results.append(CandidateScore(options, blocks, games, score / games))
        return results

    def _requiring_working_rivals(self, play: PlayBlocks, early: list[Played]) -> PlayBlocks:
        """`play`, made to stop if the defaults or a bot of the field faults in every game."""
        faults = FaultCounts()

        def checked(played: Played) -> Played:
            faults.add(played)
            faults.require_working(self.field, MEND_THE_RIVAL)
            faults.require_working([self.defaults], _MEND_THE_DEFAULTS)
            return played

        for played in early:
            checked(played)
        return lambda blocks: map(checked, play(blocks))

    def _against_the_defaults(self, blocks: int) -> Question:
        """A set number of games on fresh dice, since stopping on a good run would flatter."""
        seed = int.from_bytes(derive("fresh dice", self.seed))
        return Question(
            new=self.bot.name,
            old=self.defaults,
            field=self.field,
            seats=self.seats,
            seed=seed,
            max_games=blocks * self.seats * GAMES_PER_MATCH,
        )

    def _measure(
        self, play: PlayBlocks, winner: Options, question: Question, early: list[Played]
    ) -> Comparison:
        """Play the question's blocks. If there is an `early` one, it is the second of them."""
        comparison, numbers = Comparison(question), {played.number for played in early}
        rest = play(self._with(winner, b) for b in question.blocks() if b.number not in numbers)
        for played in chain(islice(rest, 1), early, rest):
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
