"""Taking in what has changed: each upload that is new and can play becomes a version."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from math import inf
from pathlib import Path

import msgspec
from msgspec.structs import replace

from referee._arena import Arena, frozen, open_arena
from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.freeze import hashes_of
from referee._bots.requirements import requirements_of
from referee._bots.snapshot import Snapshot
from referee._bots.store import load_entrant, save_entrant
from referee._league.config import LeagueConfig
from referee._league.intake.entry import Entry
from referee._league.models import Models
from referee._league.similarity.code import shape_hash, source_hashes, sources_of
from referee._league.similarity.moves import moves_hash
from referee._league.similarity.statements import house_bot_in
from referee._league.state import Failure, League, Member, Version, split_label
from referee._league.trial import trial
from referee._llm.client import RequestCount
from referee._llm.options import playing_options
from referee._match.seeds import derive
from referee._text import printable, printable_lines


def take_in(
    league: League,
    uploads: Mapping[str, Entry],
    config: LeagueConfig,
    folder: Path,
    date: str,
    models: Models,
    on_refusal: Callable[[list[Member]], object] = lambda members: None,
) -> list[Member]:
    """Give each member whose upload has changed a version or a refusal. Returns the former.

    `on_refusal` is called as soon as members are refused, so that a slow bot delays no such news.
    """

    def refuse(faults: Mapping[str, Fault]) -> None:
        members = [league.members[name] for name in faults]
        known = {member.name: member.refused for member in members}
        for member in members:
            name = member.name
            member.refused = failure(member.refused, digests[name], faults[name], date)
        if news := [member for member in members if member.refused != known[member.name]]:
            on_refusal(news)

    given = [replace(upload.entrant, name=name) for name, upload in uploads.items()]
    with frozen(given, config.settings.terms, config.private) as entrants:
        digests = {e.name: upload_digest(e, config.settings.install_requirements) for e in entrants}
        changed = [
            entrant
            for entrant in entrants
            if is_new(
                league.members[entrant.name],
                uploads[entrant.name],
                entrant,
                digests[entrant.name],
                folder,
            )
        ]
        with start(changed, config, models.budgets_by_name()) as arena:
            refuse(arena.failed)
            accepted = []
            for member in (league.members[entrant.name] for entrant in arena.ready):
                if fault := refusal(arena, member, config, folder):
                    refuse({member.name: fault})
                else:
                    accepted.append(member)
            for member in accepted:
                upload, digest = uploads[member.name], digests[member.name]
                add_version(member, store_version(arena, member, upload, digest, folder, date))
    return accepted


def complete_copies(
    league: League, uploads: Mapping[str, Entry], config: LeagueConfig, folder: Path
) -> None:
    """Copy again each unchanged version whose copy is incomplete, with any `files` now listed.

    The version has played with those files all along, so it keeps its number and its games.
    """
    for name, upload in uploads.items():
        member, bot = league.members[name], upload.entrant.bot
        if not (member.versions and bot.is_copied) or bot.submitted:
            continue
        stored = load_entrant(path := folder / member.current.bot)
        if not ((old := stored.snapshot) and old.incomplete):
            continue
        with frozen([upload.entrant], config.settings.terms, config.private) as (entrant,):
            new = entrant.snapshot
            if new and new.completes(old) and new.adds_only_files_of(bot, old):
                new = replace(new, pins=old.pins, incomplete=True)
                save_entrant(replace(stored, snapshot=new), path)


def is_new(member: Member, upload: Entry, entrant: Entrant, digest: str, folder: Path) -> bool:
    """Whether the frozen upload differs from the member's last version.

    Either way, the member gets what the upload says apart from its code.
    """
    member.challenger = upload.challenger
    last = member.versions[-1] if member.versions else None
    if not last or not (
        digest == last.digest
        or digest == _stored_digest(last, folder)
        or _only_renamed(upload, entrant, last, folder)
    ):
        return True
    member.refused = None
    # Canvas takes the mark off after an extension.
    if upload.serial and last.serial in (0, upload.serial) and not upload.late:
        member.versions[-1] = replace(last, late=False)
    return False


def refusal(arena: Arena, member: Member, config: LeagueConfig, folder: Path) -> Fault | None:
    """Why the member's upload, which is in the arena, must not become a version.

    Either it cannot start, or it faults in every trial game and the version that plays does not.
    """
    if fault := arena.failed.get(member.name):
        return fault
    if not member.versions:
        return None
    try:
        fault = trial(arena, member.name)
    finally:
        arena.release(member.name)
    if not fault:
        return None
    playing = load_entrant(folder / member.current.bot)
    if playing.is_model:  # starting it would be a call
        return fault
    with start([playing], config) as earlier:
        return None if trial(earlier, playing.name) else fault


def store_version(
    arena: Arena,
    member: Member,
    upload: Entry,
    digest: str,
    folder: Path,
    date: str,
    seconds: float = inf,
) -> Version:
    """Copy the member's upload from the arena into the league's folder, as its next version.

    Its moves are noted for `copies.txt`, unless they take more than these `seconds`.
    """
    name, number = member.name, len(member.versions) + 1
    moves = "" if arena.entrants[name].is_model else moves_hash(arena, name, seconds)
    path = f"bots/{member.stem}.v{number}.json"
    sources = sources_of(save_entrant(arena.entrants[name], folder / path))
    return Version(
        number=number,
        digest=digest,
        date=date,
        bot=path,
        commit=upload.commit,
        late=upload.late,
        serial=upload.serial,
        chosen_from=upload.chosen_from,
        code=source_hashes(sources),
        shape=shape_hash(sources),
        house=house_bot_in(sources),
        moves=moves,
    )


def add_version(member: Member, version: Version) -> None:
    """Make this the member's latest version, which ends any refusal."""
    member.versions.append(version)
    member.refused = member.stalled = None


def start(
    entrants: list[Entrant], config: LeagueConfig, budgets: Mapping[str, RequestCount] | None = None
) -> AbstractContextManager[Arena]:
    """Start these entrants as the league's runs would."""
    return open_arena(entrants, config.settings.terms, config.private, budgets=budgets)


def stored_entrants(league: League, labels: Iterable[str], folder: Path) -> list[Entrant]:
    """These versions from their frozen copies, each under its label."""
    entrants = []
    for label in labels:
        name, number = split_label(label)
        copy = load_entrant(folder / league.members[name].versions[number - 1].bot)
        entrants.append(replace(copy, name=label))
    return entrants


def failure(old: Failure | None, digest: str, fault: Fault, date: str = "") -> Failure:
    """The failure as first recorded, if the code is the same: a message may hold a time."""
    if old and old.digest == digest:
        return old
    message, detail = printable(fault.message), printable_lines(fault.detail[-4000:])
    return Failure(digest, message, detail, date, fault.cause)


def _stored_digest(version: Version, folder: Path) -> str:
    """The digest of a version's stored copy, which opening it may have migrated."""
    stored = load_entrant(folder / version.bot)
    return upload_digest(stored, bool(stored.snapshot and stored.snapshot.pins))


def _only_renamed(upload: Entry, entrant: Entrant, last: Version, folder: Path) -> bool:
    """Whether the last version is this very upload, stored under other names for its files."""

    def content(bot: Entrant) -> object:
        hashes = hashes_of(bot)
        return (
            set(hashes.values()),
            hashes.get(bot.bot.reference),
            bot.options,
            bot.limits,
            bot.isolation,
        )

    if not (upload.serial and last.serial in (0, upload.serial) and entrant.snapshot):
        return False
    stored = load_entrant(folder / last.bot)
    return content(stored) == content(entrant) and hashes_of(stored) != hashes_of(entrant)


def upload_digest(entrant: Entrant, install_requirements: bool) -> str:
    """A hash of all that can change how an entrant plays. A seeded league deals by it."""
    snapshot = entrant.snapshot
    code: object = snapshot and snapshot.code_id
    if not (snapshot and snapshot.stored):
        problem = entrant.problem.reason if entrant.problem else ""
        code = snapshot.source if snapshot else "", problem, sorted(hashes_of(entrant).values())
    elif install_requirements and _declares_packages(snapshot):
        code = code, "with its packages"
    terms: object = entrant.options, entrant.limits, entrant.isolation
    if entrant.is_model:
        terms = playing_options(entrant)
    return derive(code, msgspec.to_builtins(terms, order="sorted")).hex()


def _declares_packages(snapshot: Snapshot) -> bool:
    try:
        return bool(requirements_of(snapshot))
    except Fault:  # the arena will say what is wrong with them
        return True
