"""Opening a league's folder, which is the first step of every update."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from referee._arena import check_workers
from referee._bots.registry import Registry, installed
from referee._errors import RefereeError, suggest
from referee._jobs.tournament import Launch
from referee._league.config import LeagueConfig
from referee._league.directory import directory_of
from referee._league.gathering import GatheredConfig
from referee._league.members import Intake
from referee._league.models import Models
from referee._league.ownership import config_path, refuse_another_class, refuse_another_config
from referee._league.play import RunPlayer
from referee._league.scale import check_scale, users_key_file
from referee._league.state import STATE, League, Member, read_league, save_league
from referee._league.uploads import with_uploads
from referee._league.versions import complete_copies
from referee._match.seeds import derive
from referee._output import Output
from referee._runs.log import LOG
from referee._runs.record import changed_settings
from referee._runs.store import locked
from referee._settings import Settings
from referee._text import excerpt, printable


class Season:
    """A league's stored state and one reading of its config: what the steps of an update share.

    The caller holds the folder's lock; `open_season` takes it. A caller that keeps the lock makes
    a new `Season` each time it reads the config again. `entered` are the members who have gained
    a version so far, and `notices` is what the steps have to tell the organiser. A caller that
    checks the uploads made by link itself, one at a time, passes `unpack=False`. The folder is
    `chosen` if the user named it.

    A season can be pickled for a worker. What arrives is a copy, which never saves.
    """

    _is_copy = False

    def __init__(
        self,
        config: GatheredConfig,
        launch: Launch,
        registry: Registry,
        unpack: bool = True,
        chosen: bool = True,
    ) -> None:
        self.folder, self.launch, self.registry = launch.folder, launch, registry
        _check_output(self.folder, config)
        secret = os.path.abspath(self.folder), str(users_key_file())
        self.config = replace(config, private=(*config.private, *secret))
        self.date = datetime.now(UTC).date().isoformat()
        self.league = _opened(self.folder, self.config, chosen)
        self._as_read = self.config
        self.read_uploads(unpack)
        if not chosen:
            refuse_another_class(self.league, self.folder, self.intake.entries)
        self.league.config = config_path(self.folder, config.path)
        _check_anchor(self.league, self.config, self.directory.withdrawn)
        check_scale(self.league, self.config, self.directory.withdrawn, registry)
        self.save()
        complete_copies(self.league, self.intake.latest, self.config, self.folder)
        self._make_player()
        self.entered: list[Member] = []
        self.notices: list[str] = []
        self.grading_games = 0

    def __getstate__(self) -> dict[str, object]:
        return {k: v for k, v in vars(self).items() if k not in ("registry", "models", "player")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, registry=installed(), _is_copy=True)
        self._make_player()

    def _make_player(self) -> None:
        self.models = Models(self.league, self.intake.latest, self.folder)
        self.player = RunPlayer(self.league, self.config, self.launch, self.registry, self.models)

    def read_uploads(self, unpack: bool) -> None:
        """Work out whose each entry is, with the uploads that teams have made by link so far."""
        self.config = with_uploads(self._as_read, self.folder, self.league.members, unpack)
        self.intake = Intake(self.league, self.config)
        self.directory = directory_of(self.league, self.config, self.intake)

    def save(self) -> None:
        """Write `league.json`, if it has changed."""
        if not self._is_copy:
            save_league(self.league, self.folder)


@contextmanager
def open_season(
    config: GatheredConfig,
    out: str | os.PathLike[str] | None,
    workers: int | None,
    cluster: str | None,
    registry: Registry,
    unpack: bool = True,
) -> Iterator[Season]:
    """Lock the league's folder and read it. Raises if the config cannot go on with it."""
    check_workers(workers, cluster)
    folder, settings = Path(out or Path("runs", config.name)), config.settings
    if settings.seed is not None and not (folder / STATE).exists():
        settings.terms.refuse_guessable(settings.seed, [entry.entrant for entry in config.entries])
    _refuse_other_folder(folder)
    with locked(folder):
        launch = Launch(folder=folder, workers=workers, cluster=cluster)
        yield Season(config, launch, registry, unpack, chosen=bool(out))


def _refuse_other_folder(folder: Path) -> None:
    """A league replaces and deletes files, so it starts only where none of them is in the way."""
    ours = ("run.json", "ratings.json", "advice.json", "site", "feedback", "runs")
    if not (folder / STATE).exists() and (found := [n for n in ours if (folder / n).exists()]):
        raise RefereeError(
            f"{printable(str(folder))} holds {found[0]} but no {STATE}, so it is no league's "
            "folder; choose another --out"
        )


def _check_output(folder: Path, config: LeagueConfig) -> None:
    """Refuse, before any game is played, an update that would write over someone's file."""
    files = ["ratings.json", "ratings.csv", "history.csv", "intake.csv", "notices.txt"]
    files += ["copies.txt", *["grades.csv"] * bool(config.grading)]
    inputs = {os.path.realpath(path) for path in config.private}
    for name in files:
        if os.path.realpath(folder / name) in inputs:
            raise RefereeError(
                f"the config reads {printable(str(folder / name))}, which the league would "
                "overwrite; rename that file, or choose another --out"
            )
    for name in ("site", "feedback", "bots", "runs", "grading"):
        ours = os.path.realpath(folder / name)
        if inside := sorted(path for path in inputs if Path(path).is_relative_to(ours)):
            raise RefereeError(
                f"the config reads {printable(inside[0])}, but the league keeps its own files in "
                f"{printable(str(folder / name))}; move it, or choose another --out"
            )
    Output(folder).check(*files, "site/", "feedback/")


def _opened(folder: Path, config: LeagueConfig, chosen: bool) -> League:
    if not (folder / STATE).exists():
        seed = config.settings.seed
        salt = secrets.token_hex(16) if seed is None else derive("aliases", seed).hex()
        return League(salt=salt, terms=config.terms)
    league = read_league(folder)
    refuse_another_config(league, folder, config.path, chosen)
    played = league.live_runs or any(log.stat().st_size for log in folder.glob(f"runs/*/{LOG}*"))
    if not played and msgspec.json.encode(league.terms) != msgspec.json.encode(config.terms):
        league.terms, league.pending = config.terms, []
    # Read as settings, so that a key which a later release adds has its default.
    was = msgspec.convert(league.terms | {"entrants": []}, Settings)
    if changes := list(changed_settings(was, config.settings, config.terms)):
        raise RefereeError(
            f"{printable(str(folder))} cannot go on with this config: {'; '.join(changes)}\n"
            "Games under different terms cannot be rated together. Undo that, or start a new "
            "league with another --out."
        )
    league.terms["isolation"] = config.settings.isolation
    return league


def _check_anchor(league: League, config: LeagueConfig, withdrawn: set[str]) -> None:
    if (anchor := config.settings.anchor) is None:
        return
    node, shown = config.keys["anchor"], f'the anchor "{excerpt(anchor)}"'
    if anchor not in league.members:
        raise node.error(f"{shown} is no entrant{suggest(anchor, league.members)}")
    if anchor in withdrawn:
        raise node.error(f"{shown} is withdrawn; choose another")
