"""The bots that everyone has: the starters and the house bots."""

from referee._bots.entrant import Entrant
from referee._bots.kinds import FileBot
from referee._bots.locate import named_entrant
from referee._bots.registry import Registry
from referee._bots.scratch import scratch_folder
from referee._jobs.new import STARTERS
from referee._league.config import LeagueConfig
from referee._league.similarity.moves import moves_hash
from referee._league.versions import start

STARTER = "the starter"


def starter_sources() -> dict[str, bytes]:
    """The sources that `referee new` writes."""
    return {
        "mybot.py": (STARTERS / "python" / "@module@.py.in").read_bytes(),
        "bot.js": (STARTERS / "javascript" / "bot" / "bot.js.in").read_bytes(),
        "bot.c": (STARTERS / "c" / "bot" / "bot.c.in").read_bytes(),
    }


def baselines(config: LeagueConfig, registry: Registry) -> dict[str, str]:
    """The moves of the starter and of each house bot."""
    script = scratch_folder() / "mybot.py"
    script.write_bytes(starter_sources()[script.name])
    bot = FileBot(file=str(script), cwd=str(script.parent), own=(str(script),))
    offered = [named_entrant(o.name, script.parent, registry) for o in registry.bots if o.is_ours]
    house = [entrant for entrant in offered if not entrant.is_model]
    with start([Entrant(STARTER, bot), *house], config) as arena:
        return {entrant.name: moves_hash(arena, entrant.name) for entrant in arena.ready}
