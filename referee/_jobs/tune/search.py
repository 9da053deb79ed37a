"""Finding the best options within a number of blocks: explore widely, then close in."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from random import Random
from statistics import median

import optuna
from optuna.trial import Trial, TrialState

from referee._jobs.tune.params import Choice, Options, Param, Range, value_text
from referee._jobs.tune.surface import CandidateScore, Surface
from referee._match.seeds import derive

Play = Callable[[Sequence[Options], range], list[CandidateScore]]  # each candidate, on these blocks

FEWEST_BLOCKS = 40
_EXPLORING = 0.4  # of the blocks
_TRIALS_PER_PARAM, _MOST_TRIALS = 24, 200
_BATCH = 12  # trials played at once; it is fixed, so that the number of cores changes no result
_STAGES = (1, 1, 2)  # their relative lengths; the worse half is dropped between two
_ROUNDS, _CONTENDERS = 6, 5  # of closing in


class OptionSearch:
    """Optuna proposes the first candidates, and then a model of all their scores does."""

    def __init__(self, params: Sequence[Param], play: Play, blocks: int, seed: int) -> None:
        self.params = params
        self.results: list[CandidateScore] = []
        self._play = play
        self._left = blocks
        self._seed = seed
        self._scores: dict[tuple[str, range], float] = {}

    @property
    def tried(self) -> list[Options]:
        return _distinct([result.options for result in self.results])

    def run(self) -> tuple[Options, Surface]:
        """The winner, and the model of all the results."""
        self._explore()
        surface = Surface(self.params, self.results)
        games_per_block = self.results[0].games // len(self.results[0].blocks)
        for rounds_left in range(_ROUNDS, 0, -1):
            blocks = max(1, self._left // rounds_left // _CONTENDERS)
            if size := min(_CONTENDERS, self._left // blocks):
                start = max(result.blocks.stop for result in self.results)
                pool = self._worth_trying(surface)
                contenders = surface.most_promising(pool, size, blocks * games_per_block)
                self._score(contenders, range(start, start + blocks))
                surface = Surface(self.params, self.results, surface)
        return surface.best_of(self.tried)[0], surface

    def _worth_trying(self, surface: Surface) -> list[Options]:
        """What has been tried, and what differs from the model's best guess in one option."""
        best = surface.peak_near(surface.best_of(self.tried)[0])
        changed = [best | {p.name: value} for p in self.params for value in p.spread(51)]
        return _distinct([best, *self.tried, *changed])

    def _explore(self) -> None:
        budget = int(self._left * _EXPLORING)
        cost = sum(length / 2**stage for stage, length in enumerate(_STAGES))  # of a mean trial
        trials = min(_TRIALS_PER_PARAM * len(self.params), _MOST_TRIALS, int(budget / cost))
        every = _every_candidate(self.params, at_most=trials)
        trials = len(every) or trials
        unit = max(1, int(budget / cost / trials))
        blind = min(trials, max(_BATCH, trials // 2))
        study = _new_study(self._seed, blind)
        for fixed in every or _latin_hypercube(self.params, blind, Random(self._seed)):
            study.enqueue_trial(fixed)
        seen: defaultdict[int, list[float]] = defaultdict(list)  # scores so far, by stage
        reserve = 0 if every else self._left - budget  # a short list is tried to its end
        most = len(every) or min(2 * trials, _MOST_TRIALS)
        while (size := min(_BATCH, most, int((self._left - reserve) / cost / unit))) > 0:
            most -= size
            self._play_batch(study, size, unit, seen)

    def _play_batch(
        self, study: optuna.Study, size: int, unit: int, seen: defaultdict[int, list[float]]
    ) -> None:
        alive: list[tuple[Trial, Options, float]] = []  # with the mean score so far
        for _ in range(size):
            trial = study.ask()
            alive.append((trial, {p.name: _suggested(trial, p) for p in self.params}, 0.0))
        start = 0
        for stage, length in enumerate(_STAGES):
            blocks = range(start, start + length * unit)
            if len(alive) * len(blocks) > self._left:
                break
            scores = self._score([options for _, options, _ in alive], blocks)
            alive = [
                (trial, options, (mean * start + score * len(blocks)) / blocks.stop)
                for (trial, options, mean), score in zip(alive, scores, strict=True)
            ]
            seen[stage] += [mean for _, _, mean in alive]
            start = blocks.stop
            bar = median(seen[stage]) if stage + 1 < len(_STAGES) else 0
            for trial, _, mean in alive:
                trial.report(mean, stage)
                if mean < bar:
                    study.tell(trial, state=TrialState.PRUNED)
            alive = [each for each in alive if each[2] >= bar]
        for trial, _, mean in alive:
            study.tell(trial, mean)

    def _score(self, candidates: Sequence[Options], blocks: range) -> list[float]:
        """Each candidate's score on these blocks. One that is proposed again does not replay."""
        new = [c for c in _distinct(candidates) if (value_text(c), blocks) not in self._scores]
        for result in self._play(new, blocks):
            self.results.append(result)
            self._scores[value_text(result.options), blocks] = result.score
            self._left -= len(blocks)
        return [self._scores[value_text(candidate), blocks] for candidate in candidates]


def _new_study(seed: int, random_trials: int) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore"):  # some versions call these experimental
        sampler = optuna.samplers.TPESampler(
            seed=int.from_bytes(derive("sampler", seed)[:4]),
            n_startup_trials=random_trials,
            multivariate=True,
            constant_liar=True,  # or the trials of one batch would all be alike
        )
    return optuna.create_study(direction="maximize", sampler=sampler)


def _suggested(trial: Trial, param: Param) -> object:
    if isinstance(param, Choice):  # by position, since Optuna takes neither lists nor mappings
        return param.values[trial.suggest_categorical(param.name, range(len(param.values)))]
    if param.whole:
        return trial.suggest_int(param.name, int(param.low), int(param.high))
    return param.rounded(trial.suggest_float(param.name, param.low, param.high))


def _every_candidate(params: Sequence[Param], at_most: int) -> list[dict[str, int]]:
    """Every combination of the options, as Optuna numbers them, or nothing if they are too many."""
    if any(isinstance(param, Range) and not param.whole for param in params):
        return []
    axes = {
        p.name: range(len(p.values))
        if isinstance(p, Choice)
        else range(int(p.low), int(p.high) + 1)
        for p in params
    }
    if prod(map(len, axes.values())) > at_most:
        return []
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _latin_hypercube(params: Sequence[Param], size: int, rng: Random) -> list[Options]:
    """Candidates, as Optuna numbers them, that leave no stretch of any option untried."""
    axes = {}
    for param in params:
        shares = sorted(
            ((i + rng.random()) / size for i in range(size)), key=lambda _: rng.random()
        )
        if isinstance(param, Choice):
            values: list[float] = [int(share * len(param.values)) for share in shares]
        else:
            values = [param.rounded(param.low + s * (param.high - param.low)) for s in shares]
        axes[param.name] = values
    return [dict(zip(axes, values, strict=True)) for values in zip(*axes.values(), strict=True)]


def _distinct(candidates: Sequence[Options]) -> list[Options]:
    return list({value_text(options): options for options in candidates}.values())
