"""`tune`: a bot's best options, and what they gain."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from referee._arena import open_arena
from referee._bots.entrant import Entrant, Isolation
from referee._bots.locate import named_entrant
from referee._bots.registry import installed
from referee._config.entrants import entrants_for
from referee._config.keywords import LimitsLike, TermsFile, as_terms, on_this_machine
from referee._config.read import checked_seed
from referee._config.rules import RulesLike
from referee._errors import RefereeError, missing_extra
from referee._jobs.compare import lead_text, rivals
from referee._jobs.result import Result
from referee._jobs.tune.params import Options, Param, Range, read_params, value_text
from referee._llm.options import refuse_models
from referee._ratings.row import Row
from referee._text import counted, printable, table
from referee._yaml import read_text, read_value

if TYPE_CHECKING:
    from referee._jobs.tune.tuning import Tuned

_NO_EFFECT = 5  # Elo


class Effect(Row, frozen=True):
    """The Elo that the winner would gain by taking this value for one option."""

    value: Any
    elo: float


class TunedOptions(Result, frozen=True, kw_only=True):
    """What `tune` returns: the best options that it found.

    `elo` is the lead of `options` over the defaults. `entrant` has them, as `bots` takes it.
    """

    options: Options
    elo: float
    low: float
    high: float
    games: int
    effects: dict[str, list[Effect]]
    entrant: dict[str, Any]
    seed: int


def tune(
    bot: object,
    params: Mapping[str, str | Sequence[Any]],
    *,
    field: Sequence[object] = (),
    games: int = 20_000,
    terms: TermsFile | None = None,
    rules: RulesLike | None = None,
    seats: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    isolation: Isolation | None = None,
    limits: LimitsLike | None = None,
    install_requirements: bool = False,
) -> TunedOptions:
    """Search for the options with which `bot` does best, and measure them against its defaults.

    `bot` and the rivals in `field` are anything that `play` takes. `params` maps each option to a
    list of values, or to a range such as "0.1..0.5". `games` limits the whole search. The other
    keywords are the flags of `referee tune`, and the result has its `--json` keys.

    Raises `RefereeError` if the `tune` extra is missing, an argument is invalid, or a bot cannot
    start, is a language model, or makes a fault in nearly every game.
    """
    if not find_spec("optuna"):
        raise missing_extra("referee tune", "tune")
    from referee._jobs.tune.tuning import Tuning

    if not (params and isinstance(params, Mapping)):
        raise RefereeError('params must name an option to search, as in {"doubt": "0.1..0.6"}')
    searched = read_params([f"{name}={_as_typed(name, v)}" for name, v in params.items()])
    chosen = as_terms(terms, rules, seats, isolation, limits, install_requirements)
    entrants = entrants_for([bot, bot, *rivals(field, chosen.seats)], chosen.limits)
    chosen = on_this_machine(chosen, isolation, entrants)
    refuse_models(entrants, "tune would call it for thousands of games; use compare instead")
    tuning = Tuning(
        bot=entrants[0],
        defaults=entrants[1].name,
        params=searched,
        field=tuple(entrant.name for entrant in entrants[2:]),
        seats=chosen.seats,
        games=games,
        seed=chosen.seed(checked_seed(seed), entrants),
    )
    entrants[0] = _with_middle_values(entrants[0], searched)
    with open_arena(entrants, chosen, workers=workers, cluster=cluster) as arena:
        arena.require_all()
        with arena.playing(games) as playing:
            tuned = tuning.run(playing.play)
            playing.warn_of_faults()
    elo, low, high = (round(figure, 2) for figure in tuned.gain.elo())
    effects = {
        name: [Effect(value, round(change, 2)) for value, change in changes]
        for name, changes in tuned.effects.items()
    }
    item = _as_in_a_config(bot, tuning.bot) | {"options": tuned.options}
    return TunedOptions(
        options=tuned.options,
        elo=elo,
        low=low,
        high=high,
        games=tuned.games,
        effects=effects,
        entrant=item,
        seed=tuning.seed,
    )._told_as("\n\n".join(_paragraphs(tuned, searched, item, tuning.seed)))


def _as_typed(name: str, values: object) -> str:
    """What `--param` would be given."""
    if isinstance(values, str):
        return values
    listed = read_value([*values] if isinstance(values, Iterable) else [values], "params").value()
    if isinstance(values, tuple) and [type(v) in (int, float) for v in listed] == [True, True]:
        raise RefereeError(
            f"params: {printable(name)} could be a range or two values; "
            f'write "{listed[0]}..{listed[1]}" or {listed}'
        )
    return value_text(listed)


def _with_middle_values(entrant: Entrant, params: list[Param]) -> Entrant:
    """The bot as it is tried before play, so that an option that it lacks is an error at once."""
    values = {param.name: param.spread(3) for param in params}
    middle = {name: spread[len(spread) // 2] for name, spread in values.items()}
    return replace(entrant, options=entrant.options | middle)


def _as_in_a_config(given: object, entrant: Entrant) -> dict[str, Any]:
    if not isinstance(given, str | os.PathLike):
        return dict(given) if isinstance(given, Mapping) else {"bot": given}
    if (text := os.fspath(given)).lstrip().startswith("{"):
        return dict(read_text(text, "BOT").value())
    # Only an argument can be a command in place of a bot.
    if (
        entrant.bot.words
        and not entrant.snapshot
        and named_entrant(text, Path.cwd(), installed()).problem
    ):
        return {"command": [os.path.join(".", text)] if os.path.isfile(text) else text}
    return {"bot": text}


def _at_an_edge(tuned: "Tuned", params: list[Param]) -> Iterator[str]:
    """A line for each range whose best value is at one end, unless the option does nothing."""
    for param in params:
        matters = any(abs(elo) >= _NO_EFFECT for _, elo in tuned.effects[param.name])
        end = param.end_at(tuned.options[param.name]) if isinstance(param, Range) else None
        if matters and end:
            yield (
                f"The best {printable(param.name)} is at the {end} edge of its range. "
                "If the bot allows it, widen the range there and tune again."
            )


def _paragraphs(
    tuned: "Tuned", params: list[Param], entrant: dict[str, Any], seed: int
) -> list[str]:
    rows = [
        [
            name if place == 0 else "",
            value_text(value),
            f"{round(elo):+d}"
            if value_text(value) != value_text(tuned.options[name])
            else "chosen",
        ]
        for name, changes in tuned.effects.items()
        for place, (value, elo) in enumerate(changes)
    ]
    _, low, high = tuned.gain.elo()
    faults, question = tuned.gain.faults, tuned.gain.question
    if tuned.gain.verdict == "faulty":
        advice = f"Do not use it yet: it made {faults.text(question.new)}, "
        advice += f"and the defaults made {faults.text(question.old)}.\n"
        advice += "\n".join(faults.first_fault(question.new, question.old))
    elif tuned.gain.identical:
        advice = "It made the same moves as the defaults, so keep them."
    elif low > 0:
        advice = "It is better than the defaults."
    elif high < 0:
        advice = "The defaults are better: keep them, or search other values."
    else:
        advice = "That is no clear gain: keep the defaults, or raise --games."
    flat = all(abs(elo) < _NO_EFFECT for changes in tuned.effects.values() for _, elo in changes)
    caution = "\nNothing stood out from luck in these games. With more --games, something may."
    item = json.dumps(entrant, ensure_ascii=False, default=repr)
    searched = counted(tuned.games - tuned.gain.games, "game")
    return [
        f"Tried {counted(tuned.candidates, 'candidate')} in {searched}.\n"
        "Rough estimates of what the winner would gain or lose by changing one option:\n"
        + table(["Option", "Value", "Elo"], rows, left=[0])
        + (caution if flat else "")
        + "".join(f"\n{line}" for line in _at_an_edge(tuned, params)),
        f"On fresh dice, the winner's lead over the defaults is {lead_text(tuned.gain)}.\n{advice}",
        f"For the bots of a config:\n  - {printable(item)}",
        f"To repeat this: --seed {seed}",
    ]
