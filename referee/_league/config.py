"""A league's config: a tournament's, with a roster, withdrawals, exports and git URLs."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.entrant import Entrant, Limits
from referee._bots.locate import located
from referee._bots.registry import Registry
from referee._config.entrants import MAX_ENTRANTS, read_entrants
from referee._config.read import read_challengers, read_values
from referee._config.terms import is_reference
from referee._errors import RefereeError
from referee._league.intake.entry import Entry, Unentered, named_sender
from referee._league.intake.folder import SOURCES, FolderReader
from referee._league.intake.matcher import Matcher
from referee._league.intake.remote import fetched, is_git_url, repository_name, without_login
from referee._league.intake.roster import WHO, Roster, read_roster
from referee._league.intake.sender import Author, Id, Kind, Sender, squashed
from referee._llm.options import refuse_models
from referee._settings import Settings
from referee._text import excerpt
from referee._yaml import Node, read_file, read_value

_TERMS = ("rules", "seats", "games_per_match", "format", "duplicate", "isolation", "limits")
GRADING_GAMES = 1000


class Grading(Struct, frozen=True):
    """The `grades` key: the score's heading, each scale bot's worth, and the games for a grade."""

    column: str
    scale: dict[str, float]
    games: int = GRADING_GAMES


class LeagueConfig(Struct, frozen=True, kw_only=True):
    """`settings` has no entrants. `private` are the paths that no sandbox may show."""

    name: str
    path: Path  # of the file; a mapping counts as league.yaml in the working directory
    settings: Settings
    keys: dict[str, Node]
    entries: list[Entry]
    references: list[Entry]
    unentered: list[Unentered]
    roster: Roster | None
    withdrawn: list[Node]
    aliases: bool  # whether the site hides the names of submissions
    grading: Grading | None
    closes: datetime | None  # when `serve` stops taking uploads
    private: tuple[str, ...]
    notices: list[str]

    @property
    def terms(self) -> dict[str, Any]:
        """The settings that must hold all season, for games of different weeks to be comparable."""
        return {key: msgspec.to_builtins(getattr(self.settings, key)) for key in _TERMS}


def read_league_config(source: Path | Mapping[str, Any], registry: Registry) -> LeagueConfig:
    """Read the config, unpack its archives and fetch its repositories."""
    if isinstance(source, Mapping):  # as if it were this file
        root, path = read_value(source, "config"), Path.cwd() / "league.yaml"
    else:
        root, path = read_file(source, "the config"), Path(os.path.abspath(source))
    settings = Settings(entrants=(), **read_values(root, registry, path.parent))
    keys = {key: node for key, node in root.mapping().items() if not node.is_null or key == "bots"}
    _check_format(settings, keys)
    sheet = located(keys["roster"].text(), path.parent) if "roster" in keys else None
    roster = read_roster(sheet) if sheet else None
    grading = _grading(keys["grades"], roster) if "grades" in keys else None
    withdrawn = keys["withdrawn"].items() if "withdrawn" in keys else []
    items = _Items(path.parent, registry, settings.limits, roster or Roster())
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
    return LeagueConfig(
        name=path.stem,
        path=path,
        settings=settings,
        keys=keys,
        entries=entries,
        references=items.references,
        unentered=items.unentered,
        roster=roster,
        withdrawn=withdrawn,
        aliases=keys["aliases"].boolean() if "aliases" in keys else True,
        grading=grading,
        closes=_closing_time(keys["closes"]) if "closes" in keys else None,
        private=tuple(map(str, filter(None, (path.parent, path, sheet, *items.folders)))),
        notices=items.notices,
    )


class _Items:
    """Reads the items of `bots`."""

    def __init__(self, base: Path, registry: Registry, limits: Limits, roster: Roster) -> None:
        self._base, self._registry, self._limits, self._roster = base, registry, limits, roster
        self.references: list[Entry] = []
        self.unentered: list[Unentered] = []
        self.notices: list[str] = []
        self.folders: list[Path] = []

    def entries(self, node: Node) -> list[Entry]:
        keys = node.mapping() if node.is_mapping else {"bot": node}
        if "folder" in keys:
            return self._folder(node, keys)
        entrants = read_entrants(node, self._base, self._registry, self._limits)
        if "bot" in keys and is_git_url(url := keys["bot"].text()):
            name = entrants[0].name if "name" in keys else repository_name(url)
            got, commit = fetched(url, name)
            entrant = replace(entrants[0], name=name, bot=got.bot, problem=got.problem)
            return [replace(_listed(entrant, keys), source=without_login(url), commit=commit)]
        return [_listed(entrant, keys) for entrant in entrants]

    def _folder(self, node: Node, keys: dict[str, Node]) -> list[Entry]:
        source = keys["source"].choice(SOURCES) if "source" in keys else ""
        shown = Path(keys["folder"].text()).as_posix()
        reader = FolderReader(shown, node.where, source, self._is_student)

        def read_folder(folder: Path, origin: str) -> list[Entrant]:
            self.folders.append(folder)
            reader.read(folder)
            return [entry.entrant for entry in reader.entries]

        entrants = read_entrants(node, self._base, self._registry, self._limits, read_folder)
        self.unentered += reader.unentered
        if is_reference(node):
            self.references += reader.entries
            return []
        self.notices += reader.notices
        return [replace(e, entrant=own) for e, own in zip(reader.entries, entrants, strict=True)]

    def _is_student(self, name: str) -> bool:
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
        named="name" in keys or not has_files,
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
    models = [place for place in models if gauntlet and not _has_key(nodes[place], "challenger")]
    if not marked or any(_has_key(node, "challenger") for node in nodes):
        return marked + models
    played = [place for place, node in enumerate(nodes) if not is_reference(node)]
    # A later week's folder holds the same students.
    folders = [place for place in played if _has_key(nodes[place], "folder")]
    if folders and folders[0] == played[0] and not (has_repositories and folders == played):
        return folders + models
    return models if has_repositories or models else played[:1]


def _grading(node: Node, roster: Roster | None) -> Grading:
    example = "as in {column: Dice, scale: {random: 0, starter: 50, champion: 100}}"
    keys = node.mapping(("column", "scale", "games"))
    steps = keys["scale"].mapping() if "scale" in keys else {}
    if len(steps) < 2:
        raise node.error(f'"grades" needs a "scale" of two entrants or more, {example}')
    for step in steps.values():
        if type(worth := step.value()) not in (int, float) or not 0 <= worth <= 10**6:
            raise step.error(f"a score must be a number from 0 to 1,000,000, {example}")
    column = keys["column"].text().strip() if "column" in keys else "Score"
    if not column or squashed(column) in (WHO if roster else ("name", "id")):
        raise keys["column"].error(f'"{excerpt(column)}" cannot head the scores, {example}')
    games = keys["games"].whole(1, 10**6) if "games" in keys else GRADING_GAMES
    return Grading(column, {name: step.value() for name, step in steps.items()}, games)


def _closing_time(node: Node) -> datetime:
    """It needs its offset from UTC, since a server's clock is often not the room's."""
    text, example = node.text().strip(), "2027-03-01T17:00+01:00"
    with suppress(ValueError, OverflowError, OSError):
        if (time := datetime.fromisoformat(text)).tzinfo:
            return time
        example = time.astimezone().isoformat(timespec="minutes")
    raise node.error(
        f'"closes" needs a date, a time and its offset from UTC, as in {example}, '
        f'not "{excerpt(text)}"'
    )


def _has_key(node: Node, key: str) -> bool:
    return node.is_mapping and key in node.mapping()


def _check_format(settings: Settings, keys: dict[str, Node]) -> None:
    if settings.format not in ("round_robin", "gauntlet"):
        raise keys["format"].error(
            f"a league is a round_robin or a gauntlet; for a {settings.format} among its "
            "leaders, run a tournament with {league: DIR, top: 8}"
        )
    if settings.swiss_rounds is not None:
        raise keys["swiss_rounds"].error('"swiss_rounds" has no meaning in a league')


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
