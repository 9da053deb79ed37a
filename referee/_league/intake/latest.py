"""Which of one entrant's uploads counts."""

from msgspec.structs import replace

from referee._bots.freeze import hashes_of
from referee._bots.kinds import Bot
from referee._league.intake.upload import Upload
from referee._league.state import Version
from referee._match.seeds import derive


def latest_of(uploads: list[Upload], notices: list[str]) -> Upload:
    """The latest, or a broken one if nothing says which that is."""
    one_website = len({u.key for u in uploads}) == 1 and all(u.serial for u in uploads)
    order = [(u.serial if one_website else 0, u.item) for u in uploads]
    last = [upload for upload, place in zip(uploads, order, strict=True) if place == max(order)]
    latest, *_ = last
    if len(last) > 1 and len({_content(upload) for upload in last}) > 1:
        problem = (
            f"nothing says which is the latest of {' and '.join(u.source for u in last)}; "
            'keep one, or give each its own "folder" in the config, the latest last'
        )
        entrant = replace(latest.entrant, bot=Bot(submitted=True))
        return replace(latest, entrant=entrant.failing(problem))
    if not (earlier := [upload for upload in uploads if upload not in last]):
        return latest
    if latest.from_roster:
        notices += [
            f"{upload.source} is not entered: the roster gives its author a git repository"
            for upload in earlier
        ]
        return latest  # they count again if the organiser clears that cell
    return replace(latest, chosen_from=tuple(map(_fingerprint, [latest, *earlier])))


def has_gone(version: Version, latest: Upload) -> bool:
    """Whether this version's upload has disappeared, and left in view one that it had replaced."""
    if not version.chosen_from:
        return False
    own, *replaced = version.chosen_from
    present = latest.chosen_from or (_fingerprint(latest),)
    return present[0] in replaced and own not in present


def _fingerprint(upload: Upload) -> str:
    return derive(upload.folder, upload.source, upload.commit, _content(upload)).hex()


def _content(upload: Upload) -> tuple[str, ...]:
    return tuple(sorted(hashes_of(upload.entrant).values()))
