"""The runs that lie side by side in one folder, and what has changed in a bot since one of them."""

import os
from pathlib import Path

from referee._bots.store import load_entrant
from referee._errors import RefereeError
from referee._runs.entrant_files import copy_path
from referee._runs.league import LEAGUE
from referee._runs.log import Log


def runs_in(folder: Path) -> list[Path]:
    """The runs and leagues directly in this folder that have games, the last played first."""
    played = {}
    for run in folder.glob("*/"):
        file = run / LEAGUE if os.path.isfile(run / LEAGUE) else Log(run).path
        if os.path.isfile(file) and (status := file.stat()).st_size:
            played[run] = status.st_mtime_ns, len(run.name), run.name
    return sorted(played, key=played.__getitem__, reverse=True)


def latest_run() -> Path:
    """The run under `runs` that was played last."""
    if not (runs := runs_in(Path("runs"))):
        raise RefereeError("there is no run under runs/ here; name a run folder or a log file")
    return runs[0]


def edited_since(run: Path, entrant: str) -> list[str]:
    """The entrant's files that now differ from the run's copy. Empty if that cannot be told."""
    try:
        snapshot = load_entrant(copy_path(run, entrant)).snapshot
    except RefereeError:
        return []
    return snapshot.edited_originals() if snapshot else []
