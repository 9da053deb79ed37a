"""What only an entrant's author is told: its faults, and what to do next."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from referee._bots.registry import installed
from referee._config.rules import describe_rules
from referee._game.rules import Rules
from referee._league.tables import Bookmark, PlayedTable
from referee._match.block import FaultReport
from referee._runs.fault_pages import command_line
from referee._settings import Settings

_FAULTS = 5


class Hints(Struct, frozen=True):
    """The commands that feedback suggests, each under the league's terms."""

    check: str
    compare: str


def hints(settings: Settings) -> Hints:
    terms = ["--seats", str(settings.seats)] * (settings.seats != 2)
    if settings.rules != Rules():
        terms += ["--rules", describe_rules(settings.rules, installed())]
    return Hints(
        command_line("check", "YOUR_BOT", *terms),
        command_line("compare", "NEW_BOT", "OLD_BOT", *terms),
    )


def reports_of(label: str, tables: Iterable[PlayedTable]) -> list[tuple[Bookmark, FaultReport]]:
    return [pair for table in tables for pair in table.reports if pair[1].entrant == label]


def worth_telling(
    reports: Iterable[tuple[Bookmark, FaultReport]], kinds: Counter[str]
) -> list[tuple[Bookmark, FaultReport]]:
    """A few different faults: the commonest kind first, and one of each before a second of any."""
    firsts: dict[tuple[str, str], tuple[Bookmark, FaultReport]] = {}
    for mark, report in sorted(reports, key=lambda pair: not pair[1].detail):
        firsts.setdefault((report.kind, report.message), (mark, report))
    seen: Counter[str] = Counter()
    order = {}
    for kind, message in firsts:
        order[kind, message] = seen[kind], -kinds[kind]
        seen[kind] += 1
    return [firsts[key] for key in sorted(firsts, key=order.__getitem__)[:_FAULTS]]
