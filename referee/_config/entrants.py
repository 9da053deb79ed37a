"""The items of `bots`, and the same things as command-line arguments."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.commands import command_entrant, read_command
from referee._bots.entrant import Entrant
from referee._bots.kinds import ObjectBot
from referee._bots.limits import Limits
from referee._bots.locate import (
    archive_stem,
    located,
    named_entrant,
    with_files,
)
from referee._bots.registry import Registry, installed
from referee._bots.store import load_entrant
from referee._config.leaders import read_leaders
from referee._config.limits import read_isolation, read_limits
from referee._config.submissions import MAX_ENTRANTS, as_name, submissions
from referee._errors import RefereeError
from referee._text import excerpt
from referee._yaml import Node, read_text, read_value

MAX_NAME = 100
_SHARED_KEYS = ("limits", "isolation", "challenger")
INTAKE_KEYS = ("source", "reference")  # of a league's `folder`
ITEM_KEYS = (
    *("name", "bot", "command", "options", "files", "folder", "league", "top"),
    *(*_SHARED_KEYS, *INTAKE_KEYS),
)


class Item(Struct, frozen=True):
    """One item of `bots`, with its keys checked. Nothing that it names has been looked for yet."""

    keys: dict[str, Node]
    own: dict[str, Any]  # the fields of `Entrant` that it sets for each of its entrants
    options: dict[str, Any] = {}

    def entrants(
        self,
        base: Path,
        registry: Registry,
        read_folder: Callable[[Path, str], list[Entrant]] = submissions,
    ) -> list[Entrant]:
        """Find its bots, unpacking and checking out what is needed. Paths start from `base`."""
        keys = self.keys
        files = _paths(keys["files"]) if "files" in keys else []
        if "league" in keys:
            top = keys["top"].whole(1, MAX_ENTRANTS) if "top" in keys else MAX_ENTRANTS
            named = read_leaders(keys["league"], base, top)
        elif "folder" in keys:
            named = read_folder(located(keys["folder"].text(), base), self.own["origin"])
        elif "bot" in keys:
            named = [_named(keys["bot"].text(), base, registry, files)]
        else:
            program = command_entrant(read_command(keys["command"], base), base)
            named = [_tidied(with_files(program, base, files))]
        return [replace(e, options=e.options | self.options, **self.own) for e in named]


def read_item(node: Node, limits: Limits | None = None, in_league: bool = False) -> Item:
    """Check one item of `bots`. `limits` are the run's."""
    own: dict[str, Any] = {"origin": node.where}
    if not node.is_mapping:
        return Item({"bot": node}, own)
    keys = node.mapping(ITEM_KEYS, """ (a bot's own settings go under "options")""")
    for key in INTAKE_KEYS:
        if key in keys and not (in_league and "folder" in keys):
            raise keys[key].error(f'"{key}" is for a "folder" in the config of "referee league"')
    if "league" in keys or "top" in keys:
        if "league" not in keys or keys.keys() - {"league", "top", *_SHARED_KEYS}:
            raise node.error("a league's leaders are entered as {league: DIR, top: 8}")
    elif "folder" in keys:
        if keys.keys() - {"folder", *_SHARED_KEYS, *INTAKE_KEYS}:
            raise node.error(
                '"folder" takes no other keys but "limits", "isolation" and "challenger": '
                "each entrant is named for its file"
            )
    elif ("bot" in keys) == ("command" in keys):
        raise node.error('an entrant needs exactly one of "bot", "command" and "folder"')
    if "limits" in keys:
        own["limits"] = read_limits(keys["limits"], limits)
    if "isolation" in keys:
        own["isolation"] = read_isolation(keys["isolation"])
    if "name" in keys:
        name = keys["name"].text()
        if not name.strip() or len(name) > MAX_NAME:
            raise keys["name"].error(f"a name must have from 1 to {MAX_NAME} characters")
        own["name"] = as_name(name)
    given = keys["options"].mapping() if "options" in keys and not keys["options"].is_null else {}
    return Item(keys, own, {key: value.value() for key, value in given.items()})


def entrant_from_argument(text: str, registry: Registry, limits: Limits | None = None) -> Entrant:
    """A bot as typed on the command line: what `bot` takes, a command, or a whole `{…}` item."""
    base = Path.cwd()
    if text.lstrip().startswith("{"):
        node = read_text(text, excerpt(text))
        if node.mapping().keys() & {"folder", "league"}:
            raise node.error("one bot is needed here, not a folder of them")
        return replace(read_item(node, limits).entrants(base, registry)[0], origin="")
    entrant = _named(text, base, registry)
    is_place = text.startswith("git:") or os.path.isdir(text) or archive_stem(Path(text))
    if not entrant.problem or is_place:
        return entrant
    if os.path.isfile(text):
        entrant = command_entrant([os.path.join(".", text)], base)
    elif len(text.split()) > 1:
        entrant = command_entrant(read_command(Node.of_text(text, "the command"), base), base)
    return _tidied(entrant)


def entrants_for(bots: Iterable[object], limits: Limits | None = None) -> list[Entrant]:
    """The bots that a caller names or has in hand, under distinct names. `limits` are the job's."""
    entrants = [_entrant_for(bot, limits) for bot in bots]
    names = numbered(entrant.name for entrant in entrants)
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]


def numbered(names: Iterable[str]) -> list[str]:
    """The names made distinct: `odds`, `odds#2`."""
    distinct: list[str] = []
    for name in names:
        candidates = (name if n == 1 else f"{name}#{n}" for n in range(1, len(distinct) + 2))
        distinct.append(next(c for c in candidates if c not in distinct))
    return distinct


def _entrant_for(bot: object, limits: Limits | None) -> Entrant:
    if isinstance(bot, Entrant):
        return bot
    if isinstance(bot, str | os.PathLike):
        return entrant_from_argument(os.fspath(bot), installed(), limits)
    if not isinstance(bot, Mapping):
        return Entrant(getattr(bot, "__name__", type(bot).__name__), ObjectBot(value=bot))
    if isinstance(bot.get("bot", ""), str | os.PathLike):
        return read_item(read_value(bot, "bot"), limits).entrants(Path.cwd(), installed())[0]
    if bot.keys() - {"bot", "name", "options"}:
        raise RefereeError('a bot in hand takes only "name" and "options"; else save it in a file')
    entrant = _entrant_for(bot["bot"], limits)
    return replace(entrant, name=str(bot.get("name", entrant.name)), options=bot.get("options", {}))


def _paths(node: Node) -> list[str]:
    return [] if node.is_null else [n.text() for n in (node.items() if node.is_list else [node])]


def _named(reference: str, base: Path, registry: Registry, files: Sequence[str] = ()) -> Entrant:
    path = located(reference, base)
    if path.suffix == ".json" and os.path.isfile(path):
        # A stored file never loosens the limits or the isolation that it is entered under.
        stored = with_files(replace(load_entrant(path), limits=None, isolation=None), base, files)
        in_league = (Path(os.path.realpath(path)).parent.with_name("league.json")).is_file()
        return stored.as_submission() if in_league and not stored.bot.is_ours else stored
    return _tidied(named_entrant(reference, base, registry, files))


def _tidied(entrant: Entrant) -> Entrant:
    return replace(entrant, name=as_name(entrant.name))
