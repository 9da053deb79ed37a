"""A league's config: a tournament's, with a roster, withdrawals, exports and git URLs."""

import os
from collections import Counter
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
from referee._errors import RefereeError
from referee._league.intake.exports import folder_uploads
from referee._league.intake.remote import fetched, is_git_url, repository_name, without_login
from referee._league.intake.roster import Roster, read_roster
from referee._league.intake.upload import Upload, named_upload
from referee._league.state import Author
from referee._llm.options import refuse_models
from referee._settings import Settings
from referee._text import excerpt
from referee._yaml import Node, read_file

_TERMS = ("rules", "seats", "games_per_match", "format", "duplicate", "isolation", "limits")


class LeagueConfig(Struct, frozen=True, kw_only=True):
    """`settings` has no entrants. `private` are the paths that no sandbox may show."""

    name: str
    settings: Settings
    keys: dict[str, Node]
    uploads: list[Upload]
    roster: Roster | None
    withdrawn: list[Node]
    private: tuple[str, ...]
    notices: list[str]

    @property
    def terms(self) -> dict[str, Any]:
        """The settings that must hold all season, for games of different weeks to be comparable."""
        return {key: msgspec.to_builtins(getattr(self.settings, key)) for key in _TERMS}


def read_league_config(source: Path, registry: Registry) -> LeagueConfig:
    """Read the config, unpack its archives and fetch its repositories."""
    root, path = read_file(source, "the config"), Path(os.path.abspath(source))
    settings = Settings(entrants=(), **read_values(root, registry))
    keys = {key: node for key, node in root.mapping().items() if not node.is_null or key == "bots"}
    _check_format(settings, keys)
    intake = _Intake(path.parent, registry, settings.limits)
    roster = None
    if "roster" in keys:
        intake.private.append(str(sheet := located(keys["roster"].text(), path.parent)))
        roster = read_roster(sheet)
    withdrawn = keys["withdrawn"].items() if "withdrawn" in keys else []
    nodes = keys["bots"].items()
    marked = read_challengers(keys["bots"], list(range(len(nodes))), settings.format == "gauntlet")
    repositories = _repositories(roster) if roster else []
    if marked and not any(_has_key(node, "challenger") for node in nodes):
        # A later week's folder holds the same students.
        folders = [place for place, node in enumerate(nodes) if _has_key(node, "folder")]
        if 0 in folders and not (repositories and len(folders) == len(nodes)):
            marked = folders
        elif repositories:
            marked = []  # the roster's repositories are the challengers, and `bots` is the field
    uploads = [
        replace(upload, item=place, challenger=place in marked)
        for place, node in enumerate(nodes)
        for upload in intake.uploads(node)
    ]
    gauntlet = settings.format == "gauntlet"
    uploads += [replace(upload, item=len(nodes), challenger=gauntlet) for upload in repositories]
    if len({upload.key for upload in uploads}) > MAX_ENTRANTS:
        raise keys["bots"].error(f"more than the limit of {MAX_ENTRANTS} entrants")
    _refuse_namesakes(uploads)
    refuse_models(
        (upload.entrant for upload in uploads),
        "a league would go on spending at every update; seat it in a tournament instead",
    )
    return LeagueConfig(
        name=path.stem,
        settings=settings,
        keys=keys,
        uploads=uploads,
        roster=roster,
        withdrawn=withdrawn,
        private=(str(path.parent), str(path), *intake.private),
        notices=intake.notices,
    )


class _Intake:
    def __init__(self, base: Path, registry: Registry, limits: Limits) -> None:
        self._base, self._registry, self._limits = base, registry, limits
        self.notices: list[str] = []
        self.private: list[str] = []

    def uploads(self, node: Node) -> list[Upload]:
        """Those of one item of `bots`."""
        found: list[Upload] = []

        def read_folder(folder: Path, origin: str) -> list[Entrant]:
            self.private.append(str(folder))
            found.extend(folder_uploads(folder, origin, self.notices))
            return [upload.entrant for upload in found]

        entrants = read_entrants(node, self._base, self._registry, self._limits, read_folder)
        if found:
            folder = Path(node.mapping()["folder"].text()).as_posix()
            pairs = zip(found, entrants, strict=True)
            return [replace(upload, entrant=entrant, folder=folder) for upload, entrant in pairs]
        keys = node.mapping() if node.is_mapping else {"bot": node}
        if "bot" in keys and is_git_url(url := keys["bot"].text()):
            name = entrants[0].name if "name" in keys else repository_name(url)
            got, commit = fetched(url, name)
            entrant = replace(entrants[0], name=name, bot=got.bot, problem=got.problem)
            upload = named_upload(entrant, without_login(url))
            return [replace(upload, commit=commit)]
        return [named_upload(entrant, entrant.origin) for entrant in entrants]


def _repositories(roster: Roster) -> list[Upload]:
    uploads, names = [], Counter(person.name for person in roster.people)
    for person in filter(lambda person: person.git, roster.people):
        entrant, commit = fetched(person.git, person.name or person.id)
        # By name where it can be, so that correcting an id hands no one another's versions.
        who = person.name if person.name and names[person.name] == 1 else person.id or person.name
        uploads.append(
            Upload(
                entrant=entrant,
                key=f"roster:{who}",
                authors=(Author(person.name, person.ids),),
                source=without_login(person.git),
                commit=commit,
                real_name=True,
                from_roster=True,
            )
        )
    return uploads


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


def _refuse_namesakes(uploads: list[Upload]) -> None:
    """Two bots that the config itself names alike are a mistake, not two uploads."""
    seen = set()
    for upload in uploads:
        is_named = not upload.entrant.bot.submitted or is_git_url(upload.source)
        if is_named and not upload.from_roster:
            if upload.key in seen:
                raise RefereeError(
                    f"{upload.entrant.origin}: two entrants are named "
                    f'"{excerpt(upload.entrant.name)}"; give one a "name"'
                )
            seen.add(upload.key)
