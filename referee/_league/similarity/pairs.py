"""`copies.txt`: the pairs of entrants whose code or moves are the same, with the evidence."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from itertools import combinations
from pathlib import Path

from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._bots.kinds import FileBot
from referee._bots.locate import named_entrant
from referee._bots.registry import Registry
from referee._bots.scratch import scratch_folder
from referee._league.config import LeagueConfig
from referee._league.similarity.code import source_hashes
from referee._league.similarity.moves import moves_hash
from referee._league.state import League, Member, Version, write_if_changed
from referee._league.versions import start
from referee._text import printable

COPIES = "copies.txt"
_STARTER = "the starter"
_PREFACE = """\
Possible copies. For the organiser alone.

Each pair is a lead and not a verdict. Two people can write the same simple bot, and this list
cannot say who copied from whom. Read the code and ask the authors before you conclude anything.
"""

Held = tuple[Member, Version]


class _Findings(Struct):
    evidence: dict[tuple[str, str], dict[str, str]] = {}  # by pair of names, then by kind
    set_apart: dict[str, str] = {}


def write_copies(
    league: League, members: list[Member], config: LeagueConfig, registry: Registry, folder: Path
) -> int:
    """Compare every version of these members. Returns the number of pairs."""
    starters = _starters()
    known_code = {_code(source_hashes(sources)): _STARTER for sources in starters.values()}
    found = _Findings()
    for mark, group in _groups(members, "code"):
        _judge(found, group, "code", known_code.get(mark))
    for mark, group in _groups(members, "moves"):
        if not league.baselines:
            league.baselines = _baselines(starters["python"], config, registry)
        equal = (name for name, moves in league.baselines.items() if moves == mark)
        _judge(found, group, "moves", next(equal, None))
    lines = [_PREFACE]
    for pair, evidence in sorted(found.evidence.items()):
        lines += [printable(" and ".join(pair)), *evidence.values(), ""]
    if not found.evidence:
        lines += ["No pair was found.", ""]
    if found.set_apart:
        lines.append("Set apart, because they only equal a bot that everyone has:")
        lines += [f"  {printable(line)}" for _, line in sorted(found.set_apart.items())] + [""]
    write_if_changed(folder / COPIES, "\n".join(lines))
    return len(found.evidence)


def _groups(members: list[Member], kind: str) -> Iterator[tuple[str, list[Held]]]:
    """The sets of members who share a mark, each with the first version that has it."""
    groups: defaultdict[str, dict[str, Held]] = defaultdict(dict)
    for member in members:
        for version in member.versions:
            if mark := _code(version.code) if kind == "code" else version.moves:
                groups[mark].setdefault(member.name, (member, version))
    for mark, group in groups.items():
        if len(group) > 1:
            yield mark, [group[name] for name in sorted(group)]


def _judge(found: _Findings, group: list[Held], kind: str, baseline: str | None) -> None:
    # Where a class hands in its work, a bot that the config names is the organiser's own.
    if any(member.submitted for member, _ in group):
        baseline = baseline or next((m.name for m, _ in group if not m.submitted), None)
    if baseline:
        for member, version in group:
            if member.name != baseline:
                said = f"{member.name}, version {version.number}: the same {kind} as {baseline}"
                found.set_apart.setdefault(member.name, said)
        return
    for pair in combinations(group, 2):
        what = "the same code, apart from names and comments"
        if kind == "moves":
            what = f"the same move in all {pair[0][1].moves.partition(':')[0]} common positions"
        lines = [f"  {what}", *(f"    {printable(_where(*held, kind))}" for held in pair)]
        names = pair[0][0].name, pair[1][0].name
        found.evidence.setdefault(names, {})[kind] = "\n".join(lines)


def _where(member: Member, version: Version, kind: str) -> str:
    names = ", ".join(sorted(version.code, key=version.code.__getitem__)) if kind == "code" else ""
    entered = f"{member.name}, version {version.number}, entered {version.date}"
    return f"{entered}: {version.bot}" + (f" ({names})" if names else "")


def _code(hashes: dict[str, str]) -> str:
    return " ".join(sorted(hashes.values()))


def _starters() -> dict[str, dict[str, bytes]]:
    """The sources that `referee new` writes, with and without the Python bot's test."""
    folder = files("referee") / "_cli" / "starters"
    python = {"mybot.py": (folder / "python" / "@module@.py.in").read_bytes()}
    test = (folder / "python" / "test_@module@.py.in").read_bytes().replace(b"@module@", b"mybot")
    return {
        "python": python,
        "package": python | {"test_mybot.py": test},
        "javascript": {"bot.js": (folder / "javascript" / "bot" / "bot.js.in").read_bytes()},
        "c": {"bot.c": (folder / "c" / "bot" / "bot.c.in").read_bytes()},
    }


def _baselines(
    starter: dict[str, bytes], config: LeagueConfig, registry: Registry
) -> dict[str, str]:
    """The moves of the starter and of each house bot."""
    script = scratch_folder() / "mybot.py"
    script.write_bytes(starter[script.name])
    bot = FileBot(file=str(script), cwd=str(script.parent), own=(str(script),))
    offered = [named_entrant(o.name, script.parent, registry) for o in registry.bots if o.is_ours]
    house = [entrant for entrant in offered if not entrant.is_model]
    with start([Entrant(_STARTER, bot), *house], config) as arena:
        return {entrant.name: moves_hash(arena, entrant.name) for entrant in arena.ready}
