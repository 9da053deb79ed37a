"""Which of one entrant's uploads counts."""

from collections.abc import Sequence

from msgspec.structs import replace

from referee._bots.freeze import hashes_of
from referee._league.intake.entry import Entry
from referee._league.state import Version
from referee._match.seeds import derive


def newest(entries: Sequence[Entry]) -> list[Entry]:
    """The latest upload, or all that could be.

    A website's own numbers decide, then the order of the config, then the update in which each
    arrived. One that `overrides` names wins a tie, and beats a late one that had arrived by then.
    """
    ruled = max((entry.arrival for entry in entries if entry.ruling), default=-1)
    left = [entry for entry in entries if entry.ruling or not entry.late or entry.arrival > ruled]
    highest: dict[str, int] = {}
    for entry in left:
        highest[entry.website] = max(entry.serial, highest.get(entry.website, 0))
    left = [entry for entry in left if entry.serial in (0, highest[entry.website])]
    last = max(map(_order, left), default=None)
    return [entry for entry in left if _order(entry) == last]


def chosen(entries: Sequence[Entry]) -> list[Entry]:
    """The latest upload, with what it was chosen from; or else the different ones that could be."""
    last = newest(entries)
    if len(last) > 1 and len(set(map(_content, last))) > 1:
        return last
    latest, earlier = last[0], [entry for entry in entries if entry not in last]
    if latest.from_roster or not earlier:
        return [latest]  # uploads count again if the organiser clears the roster's cell
    return [replace(latest, chosen_from=tuple(map(_fingerprint, [latest, *earlier])))]


def has_gone(version: Version, latest: Entry) -> bool:
    """Whether this version's upload has disappeared, and left in view one that it had replaced."""
    if not version.chosen_from or version.disowned or latest.ruling:
        return False
    own, *replaced = version.chosen_from
    present = latest.chosen_from or (_fingerprint(latest),)
    return present[0] in replaced and own not in present


def _order(entry: Entry) -> tuple[int, int, int]:
    return entry.item, entry.arrival, entry.ruling


def _fingerprint(entry: Entry) -> str:
    return derive(entry.folder, entry.source, entry.commit, _content(entry)).hex()


def _content(entry: Entry) -> tuple[str, ...]:
    return tuple(sorted(hashes_of(entry.entrant).values()))
