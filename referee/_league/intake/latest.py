"""Which of one entrant's uploads counts."""

from collections.abc import Sequence

from msgspec.structs import replace

from referee._bots.freeze import hashes_of
from referee._league.intake.entry import Entry
from referee._league.state import Version
from referee._match.seeds import derive


def newest(entries: Sequence[Entry]) -> list[Entry]:
    """The latest, or all that could be: by a website's own numbers, the config, or other clues."""
    highest: dict[str, int] = {}
    for entry in entries:
        highest[entry.website] = max(entry.serial, highest.get(entry.website, 0))
    left = [entry for entry in entries if entry.serial in (0, highest[entry.website])]
    left = [entry for entry in left if entry.item == max(other.item for other in left)]
    return [entry for entry in left if not any(_follows(other, entry) for other in left)] or left


def chosen(entries: Sequence[Entry]) -> Entry:
    """The latest, with what it was chosen from. It is refused if nothing says which that is."""
    latest, *_ = last = newest(entries)
    if len(last) > 1 and len(set(map(_content, last))) > 1:
        sources = " and ".join(f"{entry.export}/{entry.source}".lstrip("/") for entry in last)
        problem = (
            f"nothing says which is the latest of {sources}; "
            'keep one, or give each its own "folder" in the config, the latest last'
        )
        return replace(latest, entrant=latest.entrant.failing(problem))
    earlier = [entry for entry in entries if entry not in last]
    if latest.from_roster or not earlier:
        return latest  # uploads count again if the organiser clears the roster's cell
    return replace(latest, chosen_from=tuple(map(_fingerprint, [latest, *earlier])))


def has_gone(version: Version, latest: Entry) -> bool:
    """Whether this version's upload has disappeared, and left in view one that it had replaced."""
    if not version.chosen_from:
        return False
    own, *replaced = version.chosen_from
    present = latest.chosen_from or (_fingerprint(latest),)
    return present[0] in replaced and own not in present


def _follows(entry: Entry, other: Entry) -> bool:
    """Whether some clue says that it came in a later export, and none says otherwise."""
    pairs = [(clue, other.clues[key]) for key, clue in entry.clues.items() if key in other.clues]
    is_later = any(a > b for a, b in pairs) and not any(a < b for a, b in pairs)
    return is_later and entry.export != other.export


def _fingerprint(entry: Entry) -> str:
    return derive(entry.folder, entry.source, entry.commit, _content(entry)).hex()


def _content(entry: Entry) -> tuple[str, ...]:
    return tuple(sorted(hashes_of(entry.entrant).values()))
