"""Gathering what a league's config points to: unpacking its exports, fetching its repositories."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import asdict, replace

from referee._bots.entrant import Entrant
from referee._bots.kinds import ModuleBot
from referee._bots.limits import Limits
from referee._bots.registry import Registry
from referee._config.entrants import read_item
from referee._config.read import read_challengers
from referee._config.submissions import MAX_ENTRANTS
from referee._config.terms import is_reference
from referee._errors import RefereeError
from referee._league.config import LeagueConfig, has_key
from referee._league.intake.entry import Entry, named_sender
from referee._league.intake.folder import SOURCES, FolderReader
from referee._league.intake.ledger import FileRecord
from referee._league.intake.matcher import Matcher
from referee._league.intake.remote import fetched, is_git_url, repository_name, without_login
from referee._league.intake.roster import Roster
from referee._league.intake.sender import Author, Id, Kind, Sender, squashed
from referee._llm.options import refuse_models
from referee._text import excerpt
from referee._yaml import Node


class GatheredConfig(LeagueConfig, frozen=True, kw_only=True):
    """A config, with the bots and the other files that its `bots` and its roster lead to."""

    entries: list[Entry]
    references: list[Entry]
    unentered: list[FileRecord]
    notices: list[str]


def gather(config: LeagueConfig, registry: Registry) -> GatheredConfig:
    """Unpack and fetch everything that may enter. Nothing is run, and the league is not read."""
    keys, settings, roster = config.keys, config.settings, config.roster
    items = _Items(config.path.parent, registry, settings.limits, roster or Roster())
    nodes, gauntlet = keys["bots"].items(), settings.format == "gauntlet"
    repositories = _repositories(roster) if roster else []
    entries = [
        replace(entry, item=place)
        for place, node in enumerate(nodes)
        for entry in items.entries(node)
    ]
    models = [entry.item for entry in entries if entry.entrant.is_model]
    marked = _challengers(keys["bots"], gauntlet, bool(repositories), models)
    entries = [replace(entry, challenger=entry.item in marked) for entry in entries]
    entries += [replace(entry, item=len(nodes), challenger=gauntlet) for entry in repositories]
    if max(Counter(e.item for e in entries if not e.website).values(), default=0) > MAX_ENTRANTS:
        raise keys["bots"].error(f"more than the limit of {MAX_ENTRANTS} entrants")
    _refuse_namesakes(entries)
    refuse_models(
        (entry.entrant for entry in entries if entry.entrant.bot.submitted),
        "only the config itself may name one",
    )
    return GatheredConfig(
        **asdict(config),
        entries=entries,
        references=items.references,
        unentered=items.unentered,
        notices=items.notices,
    )


class _Items:
    """Reads the items of `bots`."""

    def __init__(self, base: Path, registry: Registry, limits: Limits, roster: Roster) -> None:
        self._base, self._registry, self._limits, self._roster = base, registry, limits, roster
        self.references: list[Entry] = []
        self.unentered: list[FileRecord] = []
        self.notices: list[str] = []

    def entries(self, node: Node) -> list[Entry]:
        keys = node.mapping() if node.is_mapping else {"bot": node}
        if "folder" in keys:
            return self._folder(node, keys)
        entrants = read_item(node, self._limits).entrants(self._base, self._registry)
        if "bot" in keys and is_git_url(url := keys["bot"].text()):
            name = entrants[0].name if "name" in keys else repository_name(url)
            got, commit = fetched(url, name)
            entrant = replace(entrants[0], name=name, bot=got.bot, problem=got.problem)
            return [replace(_listed(entrant, keys), source=without_login(url), commit=commit)]
        return [_listed(entrant, keys) for entrant in entrants]

    def _folder(self, node: Node, keys: dict[str, Node]) -> list[Entry]:
        source = keys["source"].choice(SOURCES) if "source" in keys else ""
        shown = Path(keys["folder"].text()).as_posix()
        reader = FolderReader(shown, node.where, source, self._in_roster)

        def read_folder(folder: Path, origin: str) -> list[Entrant]:
            reader.read(folder)
            return [entry.entrant for entry in reader.entries]

        item = read_item(node, self._limits, in_league=True)
        entrants = item.entrants(self._base, self._registry, read_folder)
        self.unentered += reader.unentered
        if is_reference(node):
            self.references += reader.entries
            return []
        self.notices += reader.notices
        return [replace(e, entrant=own) for e, own in zip(reader.entries, entrants, strict=True)]

    def _in_roster(self, name: str) -> bool:
        (author,) = named_sender(name).authors
        match = Matcher(self._roster, [], [[author]])[author]
        is_team = any(squashed(p.team) == squashed(name) for p in self._roster.people if p.team)
        return bool(match.person or match.doubts or is_team)


def _listed(entrant: Entrant, keys: dict[str, Node]) -> Entry:
    """The entry of a bot that the config names. A house bot is no student, whatever their login."""
    bot, has_files = entrant.bot, entrant.bot.is_copied or bool(entrant.problem)
    kind: Kind = "any" if bot.submitted else "config" if has_files or "name" in keys else "house"
    return Entry(
        entrant=entrant,
        sender=named_sender(entrant.name, kind),
        source=entrant.origin,
        private=bot.submitted and "league" in keys,
        named="name" in keys or not has_files or (isinstance(bot, ModuleBot) and bot.installed),
    )


def _repositories(roster: Roster) -> list[Entry]:
    entries = []
    for person in filter(lambda person: person.git, roster.people):
        entrant, commit = fetched(person.git, person.name or person.id)
        entry = Entry(
            entrant=entrant,
            sender=Sender((Author(person.name, (Id.of("row", person.id),)),)),
            source=without_login(person.git),
            commit=commit,
            private=True,
            from_roster=True,
        )
        entries.append(entry)
    return entries


def _challengers(
    bots: Node, gauntlet: bool, has_repositories: bool, models: list[int]
) -> list[int]:
    """The places of the items that are marked as challengers, or else of the submissions.

    A model is one unless it says otherwise: in the field, it would be paid for by every newcomer.
    """
    nodes = bots.items()
    marked = read_challengers(bots, list(range(len(nodes))), gauntlet)
    models = [place for place in models if gauntlet and not has_key(nodes[place], "challenger")]
    if not marked or any(has_key(node, "challenger") for node in nodes):
        return marked + models
    played = [place for place, node in enumerate(nodes) if not is_reference(node)]
    # A later week's folder holds the same students.
    folders = [place for place in played if has_key(nodes[place], "folder")]
    if folders and folders[0] == played[0] and not (has_repositories and folders == played):
        return folders + models
    return models if has_repositories or models else played[:1]


def _refuse_namesakes(entries: Iterable[Entry]) -> None:
    """Two bots that the config itself names alike are a mistake, not two uploads."""
    seen = set()
    for entry in entries:
        entrant = entry.entrant
        if (not entrant.bot.submitted or is_git_url(entry.source)) and not entry.from_roster:
            if entrant.name.casefold() in seen:
                raise RefereeError(
                    f"{entrant.origin}: two entrants are named "
                    f'"{excerpt(entrant.name)}"; give one a "name"'
                )
            seen.add(entrant.name.casefold())
