"""A league's config: a tournament's, with a roster, withdrawals, grades and rulings."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from referee._bots.locate import located
from referee._bots.registry import Registry
from referee._config.read import read_values
from referee._league.intake.gradebook import Gradebook
from referee._league.intake.roster import WHO, Roster, read_roster
from referee._league.intake.sender import squashed
from referee._league.overrides import Ruling, read_overrides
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
    """A league's config as it was read, before anything is unpacked or fetched.

    `settings` has no entrants. `private` are the paths that no sandbox may show.
    """

    name: str
    path: Path  # of the file; a mapping counts as league.yaml in the working directory
    settings: Settings
    keys: dict[str, Node]
    roster: Roster | None
    withdrawn: list[Node]
    overrides: list[Ruling]
    aliases: bool  # whether the site hides the names of submissions
    grading: Grading | None
    closes: datetime | None  # when `serve` stops taking uploads
    private: tuple[str, ...]

    @property
    def terms(self) -> dict[str, Any]:
        """The settings that must hold all season, for games of different weeks to be comparable."""
        return {key: msgspec.to_builtins(getattr(self.settings, key)) for key in _TERMS}


def read_league_config(source: Path | Mapping[str, Any], registry: Registry) -> LeagueConfig:
    """Read the config and its roster. Nothing is unpacked or fetched until `gather`."""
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
    overrides = read_overrides(keys["overrides"]) if "overrides" in keys else []
    _check_grades(keys, grading, roster, overrides)
    items = (item.mapping()["folder"] for item in keys["bots"].items() if has_key(item, "folder"))
    folders = [located(item.text(), path.parent) for item in items]
    return LeagueConfig(
        name=path.stem,
        path=path,
        settings=settings,
        keys=keys,
        roster=roster,
        withdrawn=withdrawn,
        overrides=overrides,
        aliases=keys["aliases"].boolean() if "aliases" in keys else True,
        grading=grading,
        closes=_closing_time(keys["closes"]) if "closes" in keys else None,
        private=tuple(map(str, filter(None, (path.parent, path, sheet, *folders)))),
    )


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


def _check_grades(
    keys: dict[str, Node], grading: Grading | None, roster: Roster | None, overrides: list[Ruling]
) -> None:
    """Raise if a grade could not be imported: it has no column, or is above the maximum."""
    marks = [(ruling.grade, ruling.node) for ruling in overrides if ruling.grade is not None]
    if marks and not grading:
        raise marks[0][1].error('a grade can be set only if the config has "grades"')
    if not (grading and roster):
        return
    book, column = Gradebook(roster, grading.column), excerpt(grading.column)
    if len(book.alike) > 1:
        raise keys["grades"].error(
            f'the roster has several columns for "{column}"; make "column" one of '
            + " and ".join(f'"{excerpt(heading)}"' for heading in book.alike)
        )
    for mark, node in [(max(grading.scale.values()), keys["grades"]), *marks]:
        if book.maximum is not None and mark > book.maximum:
            raise node.error(
                f"this would give a grade of {mark:g}, but the roster says that the assignment's "
                f"maximum is {book.maximum:g}; lower it, or raise the maximum and export the "
                "roster again"
            )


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


def has_key(node: Node, key: str) -> bool:
    return node.is_mapping and key in node.mapping()


def _check_format(settings: Settings, keys: dict[str, Node]) -> None:
    if settings.format not in ("round_robin", "gauntlet"):
        raise keys["format"].error(
            f"a league is a round_robin or a gauntlet; for a {settings.format} among its "
            "leaders, run a tournament with {league: DIR, top: 8}"
        )
    if settings.swiss_rounds is not None:
        raise keys["swiss_rounds"].error('"swiss_rounds" has no meaning in a league')
