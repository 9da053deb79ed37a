"""Which bot each name in the grades' `scale` means.

In order: a bot that the config lists, the starter, a house bot, and last a submission. So a
student's `starter.py` or `reader.py` never becomes part of the scale.
"""

from collections.abc import Collection
from pathlib import Path

import platformdirs
from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._bots.registry import Registry
from referee._errors import suggest
from referee._league.gathering import GatheredConfig
from referee._league.similarity.baselines import house_entrant, python_starter, starter_entrant
from referee._league.state import League, Member
from referee._league.versions import stored_entrants
from referee._match.seeds import derive
from referee._text import excerpt

STARTER = "starter"


class ScaleBot(Struct, frozen=True):
    """A bot of the scale. `digest` changes whenever its play could."""

    entrant: Entrant
    digest: str


def check_scale(
    league: League, config: GatheredConfig, withdrawn: Collection[str], registry: Registry
) -> None:
    """Raise unless each name in the scale means a bot that can play any number of games."""
    steps = config.keys["grades"].mapping()["scale"].mapping() if config.grading else {}
    models = {entry.entrant.name for entry in config.entries if entry.entrant.is_model}
    for name, node in steps.items():
        member, shown = scale_member(name, league, registry), f'the scale\'s "{excerpt(name)}"'
        if not member and name not in _built_in(registry):
            near = suggest(name, [*league.members, *_built_in(registry)])
            raise node.error(f'{shown} is no entrant, no house bot and not "{STARTER}"{near}')
        if member and name in withdrawn:
            raise node.error(f"{shown} is withdrawn; choose another")
        if name in models if member else _shipped(name, registry).entrant.is_model:
            raise node.error(
                f"{shown} is a language model, which would be paid for at every upload and need "
                "not repeat its moves; choose another"
            )


def scale_member(name: str, league: League, registry: Registry) -> Member | None:
    """The member that this name in the scale means, if it means one."""
    member = league.members.get(name)
    return None if member and member.submitted and name in _built_in(registry) else member


def scale_bot(name: str, league: League, folder: Path, registry: Registry) -> ScaleBot:
    """The bot that this name means. If that is a member, it must have a version."""
    if member := scale_member(name, league, registry):
        return ScaleBot(stored_entrants(league, [member.label], folder)[0], member.current.digest)
    return _shipped(name, registry)


def users_key_file() -> Path:
    """Where this user's secret for grading deals is kept. No sandbox may show it."""
    return platformdirs.user_data_path("referee", appauthor=False) / "grading.key"


def _built_in(registry: Registry) -> list[str]:
    return [STARTER, *(offered.name for offered in registry.bots if offered.is_ours)]


def _shipped(name: str, registry: Registry) -> ScaleBot:
    if name == STARTER:
        return ScaleBot(starter_entrant(name), derive(python_starter().hex()).hex())
    return ScaleBot(house_entrant(name, registry), name)  # its play never changes
