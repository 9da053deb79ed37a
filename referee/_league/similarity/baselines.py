"""The bots that everyone has: the starters and the house bots."""

from functools import cache
from pathlib import Path

from referee._bots.entrant import Entrant
from referee._bots.kinds import FileBot
from referee._bots.locate import named_entrant
from referee._bots.registry import Registry
from referee._bots.scratch import scratch_folder
from referee._jobs.new import LANGUAGES, STARTERS, starter_files
from referee._league.config import LeagueConfig
from referee._league.similarity.moves import moves_hash
from referee._league.versions import start

STARTER = "the starter"


def starter_sources() -> dict[str, bytes]:
    """The files of the starter in every language."""
    return {
        f"{lang}/{name}": source
        for lang in LANGUAGES
        for name, source in starter_files(lang).items()
    }


def python_starter() -> bytes:
    return (STARTERS / "python" / "@module@.py.in").read_bytes()


def starter_entrant(name: str) -> Entrant:
    """The Python starter, as the kit hands it out."""
    script = _starters_folder() / "mybot.py"
    return Entrant(name, FileBot(file=str(script), cwd=str(script.parent), own=(str(script),)))


def house_entrant(name: str, registry: Registry) -> Entrant:
    """The house bot of this name, whatever lies in the working directory."""
    return named_entrant(name, _starters_folder(), registry)


def baselines(config: LeagueConfig, registry: Registry) -> dict[str, str]:
    """The moves of the starter and of each house bot."""
    offered = [house_entrant(o.name, registry) for o in registry.bots if o.is_ours]
    house = [entrant for entrant in offered if not entrant.is_model]
    with start([starter_entrant(STARTER), *house], config) as arena:
        return {entrant.name: moves_hash(arena, entrant.name) for entrant in arena.ready}


@cache
def _starters_folder() -> Path:
    (folder := scratch_folder()).joinpath("mybot.py").write_bytes(python_starter())
    return folder
