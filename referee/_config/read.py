"""A whole config, checked key by key."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.registry import Registry
from referee._config.entrants import Item, read_item
from referee._config.leaders import Inherited, inherited, under_aliases
from referee._config.scoring import read_scoring
from referee._config.submissions import MAX_ENTRANTS, by_path
from referee._config.terms import TERM_KEYS, terms_in
from referee._errors import RefereeError, suggest
from referee._formats import FORMATS
from referee._formats.format import Unplayable
from referee._formats.matching import MAX_SWISS_ROUNDS
from referee._settings import Settings
from referee._text import excerpt, printable
from referee._yaml import Node, read_file, read_value

T = TypeVar("T")

MAX_SEED = 2**256
CONFIG_NEEDED = 'list the bots in a YAML file, as in "bots: [mine.py, odds]", and name that file'

_KEYS: dict[str, Callable[[Node], Any]] = {
    "seed": lambda node: node.whole(0, MAX_SEED),
    "games": lambda node: node.whole(1, 10**9),
    "games_per_match": lambda node: node.whole(1, 10_000),
    "format": lambda node: node.choice(FORMATS),
    "swiss_rounds": lambda node: node.whole(1, MAX_SWISS_ROUNDS),
    "tables": lambda node: node.whole(1, 100_000),
    "duplicate": Node.boolean,
    "anchor": Node.text,
}
LEAGUE_KEYS = ("roster", "withdrawn", "overrides", "aliases", "grades", "closes")
KEYS = (*TERM_KEYS, *_KEYS, "scoring", "bots", *LEAGUE_KEYS)


class Config(Struct, frozen=True):
    """Settings and where they came from. `private` are the paths that no sandbox may show."""

    settings: Settings
    name: str
    private: tuple[str, ...]


class ConfigFile(Struct, frozen=True):
    """A config as it was written. It has no entrants yet: `gather_entrants` finds those."""

    config: Config
    base: Path
    keys: dict[str, Node]
    items: list[Item]
    challengers: list[int]  # by their places in `items`


def read_config(
    source: str | os.PathLike[str] | Mapping[str, Any], registry: Registry
) -> ConfigFile:
    """Read a YAML file, or the same as a mapping whose paths start from the working directory.

    Every key is checked, and nothing is unpacked or fetched.
    """
    if isinstance(source, Mapping):
        root, base, name = read_value(source, "config"), Path.cwd(), "tournament"
        private: tuple[str, ...] = (str(base),)
    else:
        _refuse_bot(Path(source))
        root = read_file(Path(source), "the config")
        path = Path(os.path.abspath(source))
        base, name, private = path.parent, path.stem, (str(path.parent), str(path))
    keys = root.mapping(KEYS)
    league = inherited(keys, base, registry) if "bots" in keys else None
    for key in LEAGUE_KEYS:
        if key in keys and not (league and key == "aliases"):
            raise keys[key].error(f'"{key}" is for a league; run this config with "referee league"')
    values = read_values(root, registry, base, league)
    settings = Settings(entrants=(), public=bool(league), **values)
    items = [read_item(node, settings.limits) for node in keys["bots"].items()]
    challengers = read_challengers(
        keys["bots"], [*range(len(items))], settings.format == "gauntlet"
    )
    return ConfigFile(Config(settings, name, private), base, keys, items, challengers)


def gather_entrants(file: ConfigFile, registry: Registry) -> Config:
    """The config with its entrants. This is where archives are unpacked and revisions fetched."""
    keys, found = file.keys, _entrants_by_item(file, registry)
    settings = replace(
        file.config.settings,
        entrants=tuple(entrant for item in found for entrant in item),
        challengers=tuple(entrant.name for place in file.challengers for entrant in found[place]),
    )
    try:
        check_playable(settings)
    except Unplayable as error:
        raise keys.get(error.key, keys["bots"]).error(str(error)) from None
    return replace(file.config, settings=settings)


def read_values(
    root: Node, registry: Registry, base: Path, league: Inherited | None = None
) -> dict[str, Any]:
    """The fields of `Settings` that a config gives, apart from its entrants.

    A final has those of its `league` for the keys that it leaves out.
    """
    keys = root.mapping(KEYS)
    values = {key: _KEYS[key](node) for key, node in keys.items() if key in _KEYS}
    values |= asdict(terms_in(keys, base, registry, usual=league.terms if league else None))
    if league:
        values = {"games_per_match": league.games_per_match, "duplicate": league.duplicate} | values
        if not FORMATS[values.get("format", "round_robin")].heads_up_only:
            values["scoring"] = league.scoring if len(league.scoring) == values["seats"] else ()
        elif "seats" not in keys:
            values["seats"] = 2
    if "scoring" in keys:
        values["scoring"] = read_scoring(keys["scoring"], values["seats"])
    if "bots" not in keys:
        raise root.error('"bots" is missing; list the entrants, as in "bots: [odds, mine.py]"')
    return values


def seeded(config: Config, seed: int | None) -> Config:
    """The config with its seed overridden, if there is one to override it with."""
    if seed is None:
        return config
    return replace(config, settings=replace(config.settings, seed=checked_seed(seed)))


def overridden(
    settings: Settings, isolation: Isolation | None, install_requirements: bool
) -> Settings:
    """The settings with what the command line has to say over them."""
    return replace(
        settings,
        isolation=isolation or settings.isolation,
        install_requirements=install_requirements or settings.install_requirements,
    )


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else read_value(seed, "seed").whole(0, MAX_SEED)


def check_playable(settings: Settings) -> None:
    """Raise `Unplayable` unless these entrants can play this format."""
    names = settings.names
    if len(names) < settings.seats:
        raise Unplayable(f"{settings.seats} seats need as many entrants, not {len(names)}", "seats")
    if (anchor := settings.anchor) is not None and anchor not in names:
        near = suggest(anchor, names)
        raise Unplayable(f'the anchor "{excerpt(anchor)}" is no entrant{near}', "anchor")
    FORMATS[settings.format].check(settings)


def read_challengers(node: Node, items: list[T], gauntlet: bool) -> list[T]:
    """The items that are marked as challengers, or else the first."""
    marks = [item.mapping().get("challenger") if item.is_mapping else None for item in node.items()]
    marked = [
        (mark, item) for mark, item in zip(marks, items, strict=True) if mark and mark.boolean()
    ]
    if marked and not gauntlet:
        raise marked[0][0].error('"challenger" has a meaning only with "format: gauntlet"')
    if gauntlet and not marked and marks and marks[0]:
        raise marks[0].error('no entrant is a challenger; give one "challenger: true"')
    return [item for _, item in marked] or (items[:1] if gauntlet else [])


def _entrants_by_item(file: ConfigFile, registry: Registry) -> list[list[Entrant]]:
    aliases = file.keys["aliases"].boolean() if "aliases" in file.keys else True
    items: list[list[Entrant]] = []
    for item in file.items:
        entrants, league = item.entrants(file.base, registry), item.keys.get("league")
        items.append(under_aliases(entrants, league, file.base) if league and aliases else entrants)
        if sum(map(len, items)) > MAX_ENTRANTS:
            raise RefereeError(
                f"{item.own['origin']}: more than the limit of {MAX_ENTRANTS} entrants"
            )
    # A student who names a file odds.py must not stop the class.
    taken = Counter(entrant.name for item in items for entrant in item)
    for item, entrants in zip(file.items, items, strict=True):
        if "league" not in item.keys:  # a leader's file name is private
            entrants[:] = (
                by_path(e) if taken[e.name] > 1 and e.bot.submitted else e for e in entrants
            )
    names: set[str] = set()
    for entrant in (entrant for item in items for entrant in item):
        if entrant.name in names:
            remedy = "rename one" if entrant.bot.submitted else 'give one a "name"'
            name = excerpt(entrant.name)
            raise RefereeError(f'{entrant.origin}: two entrants are named "{name}"; {remedy}')
        names.add(entrant.name)
    return items


def _refuse_bot(path: Path) -> None:
    """Raise if a bot's file or folder was given in place of a config."""
    if path.suffix != ".py" and not os.path.isdir(path):
        return
    inside = path / "tournament.yaml"
    remedy = f"did you mean {inside}?" if os.path.isfile(inside) else CONFIG_NEEDED
    what = "a folder" if os.path.isdir(path) else "Python"
    raise RefereeError(printable(f"{path}: cannot read the config: it is {what}; {remedy}"))
