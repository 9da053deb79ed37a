"""`uploads/`: what teams have handed in by their links, and the verdict on each.

Upload 3 of team 7 is the folder `uploads/7/3/`. It counts once its receipt, `uploads/7/3.json`,
is on the disk, so a kill leaves either all of an upload or none.
"""

import time
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.archives import unpacking_at_most
from referee._bots.entrant import Entrant
from referee._bots.kinds import Bot
from referee._bots.scratch import remove_tree
from referee._config.submissions import submissions_among
from referee._config.terms import for_submissions
from referee._league.contest import CONTEST, Team, read_contest, read_json
from referee._league.gathering import GatheredConfig
from referee._league.intake.entry import Entry
from referee._league.state import Member
from referee._output import json_text, write_durably
from referee._yaml import Node

UPLOADS = "uploads"
MAX_UNPACKED = 50 * 2**20


class CheckLine(Struct, frozen=True):
    """The result of one check, in the words that its team is given."""

    name: str
    passed: bool
    message: str = ""
    position: str = ""
    remedy: str = ""
    detail: str = ""


class UploadVerdict(Struct, frozen=True, kw_only=True):
    """Whether an upload was accepted, and why.

    `version` is the number that an accepted upload plays under. `message` sums it up.
    """

    accepted: bool
    version: int | None = None
    message: str
    checks: tuple[CheckLine, ...] = ()


class Receipt(Struct, frozen=True, kw_only=True):
    """One upload. `file` is what its sender called it, and `received` is in seconds since 1970."""

    team: int
    number: int
    file: str
    size: int
    hashes: dict[str, str]  # the SHA-256 of each file that is stored
    received: float
    verdict: UploadVerdict | None = None

    def place(self, folder: Path) -> Path:
        """The folder that holds the upload's files, in this league's folder."""
        return folder.absolute() / UPLOADS / str(self.team) / str(self.number)


def store_upload(
    folder: Path, team: Team, number: int, name: str, files: Mapping[str, bytes]
) -> Receipt:
    """Put an upload on the disk for good. Raises `RefereeError` if the disk will not take it."""
    size = sum(map(len, files.values()))
    hashes = {file: sha256(content).hexdigest() for file, content in files.items()}
    receipt = Receipt(
        team=team.number, number=number, file=name, size=size, hashes=hashes, received=time.time()
    )
    place = receipt.place(folder)
    remove_tree(place)  # what a kill left of an upload that was never acknowledged
    try:
        for file, content in files.items():
            write_durably(place / file, content, private=True)
        save_receipt(receipt, folder)
    except BaseException:
        place.with_suffix(".json").unlink(missing_ok=True)
        remove_tree(place)
        raise
    return receipt


def save_receipt(receipt: Receipt, folder: Path) -> None:
    write_durably(receipt.place(folder).with_suffix(".json"), json_text(receipt), private=True)


def read_receipts(folder: Path, team: Team, last: int = 0) -> list[Receipt]:
    """A team's receipts, oldest first: all of them, or only so many of the `last`."""
    paths = (folder / UPLOADS / str(team.number)).glob("*.json")
    numbered = sorted((int(path.stem), path) for path in paths if path.stem.isdecimal())
    return [read_json(path, Receipt) for _, path in numbered[-last:]]


def with_uploads(
    config: GatheredConfig, folder: Path, members: Mapping[str, Member], unpack: bool
) -> GatheredConfig:
    """The config with each team's latest upload as a last item, and the teams that were withdrawn.

    Without `unpack`, an entry says only whose upload it is, and cannot be taken in.
    """
    if not (folder / CONTEST).exists():
        return config
    contest, entries = read_contest(folder), config.entries
    items = [item.mapping() for item in config.keys["bots"].items() if item.is_mapping]
    if config.settings.format == "gauntlet" and not any("challenger" in item for item in items):
        # The teams are the challengers, so the first of the config's bots is not taken for one.
        entries = [
            replace(e, challenger=e.challenger and (e.entrant.bot.submitted or e.entrant.is_model))
            for e in entries
        ]
    uploads = [
        upload_entry(config, team, receipt, folder, unpack)
        for team in contest.teams
        for receipt in read_receipts(folder, team, last=1)
    ]
    senders = {team.sender for team in contest.teams if team.number in contest.withdrawn}
    withdrawn = [
        Node.of_text(name, CONTEST)
        for name, member in members.items()
        if name in contest.withdrawn.values() or senders.intersection(member.senders)
    ]
    return replace(config, entries=[*entries, *uploads], withdrawn=[*config.withdrawn, *withdrawn])


def upload_entry(
    config: GatheredConfig, team: Team, receipt: Receipt, folder: Path, unpack: bool
) -> Entry:
    """An upload as the league takes it. It plays in the sandbox, whatever the config says."""
    limits = for_submissions(config.settings.terms, config.keys["bots"]).limits
    own = None if limits == config.settings.limits else limits
    entrant = Entrant(
        team.name, Bot(submitted=True), origin=UPLOADS, limits=own, isolation="sandbox"
    )
    if receipt.verdict and not receipt.verdict.accepted:
        failed = (check.message for check in receipt.verdict.checks if not check.passed)
        entrant = entrant.failing(next(failed, receipt.verdict.message))
    elif unpack:
        entrant = _unpacked(entrant, receipt.place(folder))
    return Entry(
        entrant=entrant,
        sender=team.sender,
        source=(source := f"{team.number}/{receipt.number}"),
        files={f"{source}/{file}": hash for file, hash in receipt.hashes.items()},
        folder=UPLOADS,
        item=len(config.keys["bots"].items()),
        private=bool(team.key),
        named=not team.key,  # a team that joins by name is told that the name is public
        challenger=config.settings.format == "gauntlet",
    )


def is_by_link(entry: Entry) -> bool:
    return entry.entrant.origin == UPLOADS


def _unpacked(entrant: Entrant, place: Path) -> Entrant:
    with unpacking_at_most(MAX_UNPACKED):
        found = submissions_among([place], "").get(place)
    if not found:
        return entrant.failing("it holds no bot")
    return (
        replace(entrant, problem=found.problem)
        if found.problem
        else replace(entrant, bot=found.bot)
    )
