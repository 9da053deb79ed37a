"""Taking in what has changed: each upload that is new and starts becomes a version."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from referee._arena import Arena, frozen, open_arena
from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.files import digest_of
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
from referee._llm.options import playing_options
from referee._match.seeds import derive
from referee._text import printable, printable_lines
from referee._web.pages import without_folders


def take_in(
    league: League,
    uploads: Mapping[str, Entry],
    config: LeagueConfig,
    folder: Path,
    date: str,
    models: Models,
) -> list[Member]:
    """Give each member whose upload has changed a version or a refusal. Returns the former."""
    given = [replace(upload.entrant, name=name) for name, upload in uploads.items()]
    with frozen(given, config.settings.terms, config.private) as entrants:
        return _take_in(league, uploads, [*map(_sealed, entrants)], config, folder, date, models)


def _take_in(
    league: League,
    uploads: Mapping[str, Entry],
    entrants: list[Entrant],
    config: LeagueConfig,
    folder: Path,
    date: str,
    models: Models,
) -> list[Member]:
    digests = {e.name: _digest(e, config.settings.install_requirements) for e in entrants}
    changed, entered = [], []
    for entrant in entrants:
        member, upload = league.members[entrant.name], uploads[entrant.name]
        member.challenger = upload.challenger
        last = member.versions[-1] if member.versions else None
        if (
            not last
            or (
                last.digest != digests[entrant.name]
                and not (upload.website and _only_renamed(entrant, last, folder))
            )
            or _loads_edits(entrant, folder / last.bot)
        ):
            changed.append(entrant)
        else:
            member.refused = None
            # Canvas takes the mark off after an extension.
            if upload.serial and last.serial in (0, upload.serial) and not upload.late:
                member.versions[-1] = replace(last, late=False)
    with start(changed, config) as arena:
        models.count_calls(arena, labelled=False)
        moves = {e.name: "" if e.is_model else moves_hash(arena, e.name) for e in arena.ready}
        arena.note_loads()
        for entrant in arena.entrants.values():
            member, digest = league.members[entrant.name], digests[entrant.name]
            if fault := arena.failed.get(entrant.name):
                member.refused = failure(member.refused, digest, fault, date, entrant.snapshot)
                continue
            number, upload = len(member.versions) + 1, uploads[entrant.name]
            path = f"bots/{member.stem}.v{number}.json"
            sources = sources_of(save_entrant(entrant, folder / path))
            version = Version(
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
                moves=moves[entrant.name],
            )
            member.versions.append(version)
            member.refused = member.stalled = None
            entered.append(member)
    return entered


def start(entrants: list[Entrant], config: LeagueConfig) -> AbstractContextManager[Arena]:
    """Start these entrants as the league's runs would."""
    return open_arena(entrants, config.settings.terms, config.private)


def stored_entrants(league: League, labels: Iterable[str], folder: Path) -> list[Entrant]:
    """These versions from their frozen copies, each under its label."""
    entrants = []
    for label in labels:
        name, number = split_label(label)
        copy = load_entrant(folder / league.members[name].versions[number - 1].bot)
        entrants.append(replace(copy, name=label))
    return entrants


def failure(
    old: Failure | None, digest: str, fault: Fault, date: str = "", bot: Snapshot | None = None
) -> Failure:
    """The failure as first recorded, if the code is the same: a message may hold a time."""
    if old and old.digest == digest:
        return old
    message, detail = printable(fault.message), printable_lines(fault.detail[-4000:])
    source = bot.text() if bot else ""
    return Failure(digest, without_folders(message, source), without_folders(detail, source), date)


def _loads_edits(entrant: Entrant, stored: Path) -> bool:
    """Whether code that the stored version was seen to load from around its files has changed."""
    own, was = hashes_of(entrant), hashes_of(load_entrant(stored))
    now = {name: digest_of(Path(entrant.bot.home, name)) for name in was.keys() - own.keys()}
    return any(digest not in ("", was[name]) for name, digest in now.items())


def _only_renamed(entrant: Entrant, last: Version, folder: Path) -> bool:
    """Whether format 1, which has no `shape`, stored this upload under its website's file names."""

    def content(bot: Entrant) -> object:
        hashes = hashes_of(bot)
        files = sorted((name * (not name.endswith(".py")), hash) for name, hash in hashes.items())
        return files, hashes.get(bot.bot.reference), bot.options, bot.limits, bot.isolation

    if last.shape or not last.code or not entrant.snapshot:
        return False
    renamed = load_entrant(folder / last.bot)
    return content(renamed) == content(entrant) and hashes_of(renamed) != hashes_of(entrant)


def _sealed(entrant: Entrant) -> Entrant:
    """The entrant with no way to write to its originals, which would make a new version."""
    snapshot = entrant.snapshot
    return replace(entrant, snapshot=snapshot and replace(snapshot, write_back=False))


def _digest(entrant: Entrant, install_requirements: bool) -> str:
    """A hash of all that can change how an entrant plays. A seeded league deals by it."""
    snapshot = entrant.snapshot
    code: object = snapshot and snapshot.id
    if not (snapshot and snapshot.stored):
        problem = without_folders(entrant.problem.reason) if entrant.problem else ""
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
