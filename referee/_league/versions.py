"""Taking in what has changed: each upload that is new and starts becomes a version."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from referee._bots.copies import load_copy, save_copy
from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.freeze import fingerprint, freeze_entrants, source_of
from referee._bots.kinds import BrokenBot, FrozenBot
from referee._bots.requirements import requirements_of
from referee._league.config import LeagueConfig
from referee._league.intake.upload import Upload
from referee._league.similarity.code import code_hashes
from referee._league.similarity.moves import moves_hash
from referee._league.state import Failure, League, Member, Version, split_label
from referee._match.lineup import Lineup
from referee._match.seeds import derive
from referee._text import printable, printable_lines
from referee._tournament.entry import discarding, lined_up, with_pins
from referee._web.pages import without_folders


def take_in(
    league: League, uploads: Mapping[str, Upload], config: LeagueConfig, folder: Path, date: str
) -> list[Member]:
    """Give each member whose upload has changed a version or a refusal. Returns the former."""
    settings, given = config.settings, [replace(u.entrant, name=n) for n, u in uploads.items()]
    frozen = [*map(_sealed, freeze_entrants(given, settings.isolation, config.private))]
    digests = {entrant.name: _digest(entrant, settings.install_requirements) for entrant in frozen}
    changed, entered = [], []
    for entrant in frozen:
        member, upload = league.members[entrant.name], uploads[entrant.name]
        member.challenger = upload.challenger
        if not member.versions or member.versions[-1].digest != digests[entrant.name]:
            changed.append(with_pins(entrant) if settings.install_requirements else entrant)
        else:
            member.refused = None
            if upload.serial and not upload.late:  # Canvas takes the mark off after an extension
                member.versions[-1] = replace(member.versions[-1], late=False)
    with discarding(frozen, given), start(changed, config) as lineup:
        for entrant in changed:
            member, digest = league.members[entrant.name], digests[entrant.name]
            if fault := lineup.broken.get(entrant.name):
                member.refused = failure(member.refused, digest, fault)
                continue
            number, upload = len(member.versions) + 1, uploads[entrant.name]
            path = f"bots/{member.stem}.v{number}.json"
            version = Version(
                number=number,
                digest=digest,
                date=date,
                bot=path,
                commit=upload.commit,
                late=upload.late,
                chosen_from=upload.chosen_from,
                code=code_hashes(save_copy(entrant, folder / path).bot),
                moves=moves_hash(lineup, entrant.name, settings.seats),
            )
            member.versions.append(version)
            member.refused = member.stalled = None
            entered.append(member)
    return entered


def start(entrants: list[Entrant], config: LeagueConfig) -> AbstractContextManager[Lineup]:
    """Start these entrants as the league's runs would."""
    s = config.settings
    return lined_up(
        entrants, s.rules, s.seats, s.isolation, s.limits, config.private, s.install_requirements
    )


def stored_entrants(league: League, labels: Iterable[str], folder: Path) -> list[Entrant]:
    """These versions from their frozen copies, each under its label."""
    entrants = []
    for label in labels:
        name, number = split_label(label)
        copy = load_copy(folder / league.members[name].versions[number - 1].bot)
        entrants.append(replace(copy, name=label))
    return entrants


def failure(old: Failure | None, digest: str, fault: Fault) -> Failure:
    """The failure as first recorded, if the code is the same: a message may hold a time."""
    if old and old.digest == digest:
        return old
    message, detail = printable(fault.message), printable_lines(fault.detail[-4000:])
    return Failure(digest, without_folders(message), without_folders(detail))


def _sealed(entrant: Entrant) -> Entrant:
    """The entrant with no way to write to its originals, which would make a new version."""
    bot = entrant.bot
    return (
        replace(entrant, bot=replace(bot, write_back=False))
        if isinstance(bot, FrozenBot)
        else entrant
    )


def _digest(entrant: Entrant, install_requirements: bool) -> str:
    """A hash of all that can change how an entrant plays."""
    bot = entrant.bot
    code: object = bot.version if isinstance(bot, FrozenBot) else source_of(bot)
    if not isinstance(bot, FrozenBot):
        problem = without_folders(bot.problem) if isinstance(bot, BrokenBot) else ""
        code = code, problem, sorted(fingerprint(bot).values())
    elif install_requirements and _declares_packages(bot):
        code = code, "with its packages"
    terms = entrant.options, entrant.limits, entrant.isolation
    return derive(code, msgspec.to_builtins(terms, order="sorted")).hex()


def _declares_packages(bot: FrozenBot) -> bool:
    try:
        return bool(requirements_of(bot))
    except Fault:  # `with_pins` will say what is wrong with them
        return True
