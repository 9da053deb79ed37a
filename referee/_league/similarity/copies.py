"""`copies.txt`: the groups of entrants whose code or moves are alike, strongest first."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from referee._bots.registry import Registry
from referee._league.gathering import GatheredConfig
from referee._league.similarity.baselines import baselines
from referee._league.similarity.evidence import Evidence, Findings
from referee._league.state import League
from referee._output import Output
from referee._text import printable

COPIES = "copies.txt"
_PREFACE = """\
Possible copies, with the strongest evidence first. For the organiser alone.

Each group is a lead and not a verdict. Two people can write the same simple bot, and this list
cannot say who copied from whom. Read the code and ask the authors before you conclude anything.
"""


def write_copies(
    league: League,
    config: GatheredConfig,
    people: Mapping[str, Collection[object]],
    registry: Registry,
    folder: Path,
) -> int:
    """Compare every version of every member, whose `people` these are. Returns how many groups."""
    if not league.baselines and any(v.code for m in league.members.values() for v in m.versions):
        league.baselines = baselines(config, registry)
    findings = Findings(league, config.references, people, folder)
    groups = _groups(findings.evidence)
    strong = (group for group in groups if group[0].is_strong)
    league.copy_leads = [f"{next(_lines(group))}: {group[0].what}" for group in strong]
    lines = [_PREFACE, *(printable(line) for group in groups for line in _lines(group))]
    if not groups:
        lines += ["None was found.", ""]
    if findings.set_apart:
        lines.append("Set apart, because they only equal a bot that everyone has:")
        lines += [f"  {printable(line)}" for _, line in sorted(findings.set_apart.items())] + [""]
    Output(folder).write(COPIES, "\n".join(lines))
    return len(groups)


def _groups(evidence: list[Evidence]) -> list[list[Evidence]]:
    """Evidence that shares an entrant goes together. What adds nobody is dropped."""
    groups: list[list[Evidence]] = []
    for item in sorted(
        evidence, key=lambda item: (item.strength, -len(item.works), sorted(item.works))
    ):
        touched = [g for g in groups if any(item.works.keys() & other.works for other in g)]
        if not touched:
            groups.append([item])
        elif not any(item.works.keys() <= o.works.keys() for g in touched for o in g if o.among):
            merged = [item, *(other for group in touched for other in group)]
            touched[0][:] = sorted(merged, key=lambda other: other.strength)
            groups = [group for group in groups if not any(group is g for g in touched[1:])]
    return groups


def _lines(group: list[Evidence]) -> Iterator[str]:
    *others, last = sorted({name for item in group for name in item.works})
    yield f"{'; '.join(others)} and {last}" if others else last
    for item in group:
        yield f"  {item.what}"
        yield from (f"    {item.works[name].where}" for name in sorted(item.works))
    yield ""
