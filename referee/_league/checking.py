"""`check`: which bots its arguments mean, and on what terms. One may be a league's config."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from referee._bots.entrant import Entrant
from referee._bots.limits import Limits
from referee._bots.locate import ENTRY_FILES, MANIFEST, NoBot, archive_bot, archive_stem
from referee._bots.registry import installed
from referee._config.entrants import INTAKE_KEYS, entrants_for, numbered
from referee._config.keywords import as_terms
from referee._config.read import LEAGUE_KEYS, gather_entrants, read_config
from referee._config.submissions import by_path, submissions
from referee._errors import RefereeError
from referee._jobs.check import CheckResult
from referee._jobs.rehearsal import check_entrants, is_imitated
from referee._seats.sandbox.support import require_bubblewrap
from referee._settings import Settings
from referee._text import printable
from referee._yaml import read_file


def groups_to_check(arguments: Sequence[str], given: Mapping[str, Any]) -> list[Settings]:
    """The entrants of each argument. The first config's terms hold for all, less those `given`."""
    terms = as_terms(**given)
    over = {key: value for key, value in asdict(terms).items() if given.keys() & {key, "terms"}}
    groups = [_settings(argument, terms.limits) for argument in arguments]
    configs = [*map(_is_config, arguments)]
    usual = groups[configs.index(True) if any(configs) else 0]
    groups = [
        replace(own if is_config else replace(usual, entrants=own.entrants), **over)
        for own, is_config in zip(groups, configs, strict=True)
    ]
    for argument, group, is_config in zip(arguments, groups, configs, strict=True):
        if "terms" in given and not is_config and _submitted(group) and is_imitated(group.terms):
            raise RefereeError(
                f"{printable(argument)} has no bot.py; if it is your bot, give its main file that "
                'name. For a folder of submissions, "isolation: sandbox" needs Linux and bubblewrap'
            )
    return groups


def check_all(
    groups: Sequence[Settings], rehearse: bool, exact_isolation: bool
) -> Iterator[tuple[Entrant, list[CheckResult]]]:
    for settings in groups:
        # Other people's code never runs in a mere imitation of a sandbox.
        if (exact_isolation or _submitted(settings)) and settings.isolation == "sandbox":
            require_bubblewrap()
        yield from check_entrants(settings.entrants, settings.terms, rehearse)


def _submitted(settings: Settings) -> bool:
    return any(entrant.bot.submitted for entrant in settings.entrants)


def _settings(argument: str, limits: Limits) -> Settings:
    path = Path(os.path.abspath(argument))
    if path.name == MANIFEST:
        argument = str(path.parent)
    elif _is_config(argument):
        return _config_settings(Path(argument))
    elif _is_class_folder(argument):
        entrants = submissions(path, "")
        taken = Counter(entrant.name for entrant in entrants)
        return Settings(entrants=tuple(by_path(e) if taken[e.name] > 1 else e for e in entrants))
    return Settings(entrants=tuple(entrants_for([argument], limits)))


def _is_config(argument: str) -> bool:
    path = Path(argument)
    is_yaml = path.suffix.lower() in (".yaml", ".yml") and path.name != MANIFEST
    return is_yaml and (os.path.exists(path) or " " not in argument)


def _config_settings(path: Path) -> Settings:
    keys = read_file(path, "the config").mapping()
    items = [item for item in keys["bots"].items() if item.is_mapping] if "bots" in keys else []
    if {*LEAGUE_KEYS, *INTAKE_KEYS}.isdisjoint(
        set(keys).union(*(item.mapping() for item in items))
    ):
        return gather_entrants(read_config(path, installed()), installed()).settings
    from referee._league.config import read_league_config
    from referee._league.gathering import gather

    league = gather(read_league_config(path, installed()), installed())
    names = numbered(entry.entrant.name for entry in league.entries)
    entrants = (replace(e.entrant, name=n) for e, n in zip(league.entries, names, strict=True))
    return replace(league.settings, entrants=tuple(entrants))


def _is_class_folder(argument: str) -> bool:
    if os.path.isfile(argument) and archive_stem(Path(argument)):
        try:
            archive_bot(Path(argument).absolute())
        except RefereeError as error:
            return isinstance(error, NoBot)
    if not os.path.isdir(argument) or any(bot.name == argument for bot in installed().bots):
        return False
    one_bots = (*ENTRY_FILES, "tournament.yaml")  # the last is what `referee new` writes
    return not any(Path(argument, name).exists() for name in one_bots)
