"""Keeping the board, the league's files and its advice up to date, without crowding out games."""

from collections.abc import Callable, Collection
from math import inf
from time import monotonic
from typing import Generic, TypeVar

from referee._errors import RefereeError
from referee._league.advice import study_versions
from referee._league.grades import with_set_grades
from referee._league.grading import grades_so_far, yardstick_of
from referee._league.outputs import write_figures, write_notices
from referee._league.pages.write import write_pages
from referee._league.season import Season
from referee._league.similarity.copies import write_copies
from referee._league.state import League
from referee._league.update import rate
from referee._serve.workers import WorkerCall, WorkerPool

T = TypeVar("T")

_RETRY = 3.0  # seconds


class Chore(Generic[T]):
    """Work that is done again whenever it is `stale`, but never twice at once.

    After each time it rests for at least `rest` seconds, and for `ratio` times as long as it took.
    """

    def __init__(self, workers: WorkerPool, rest: float, ratio: float) -> None:
        self._workers, self._rest, self._ratio = workers, rest, ratio
        self._call: WorkerCall[T] | None = None
        self._not_before = -inf
        self._has_failed = False
        self.stale = True

    @property
    def is_running(self) -> bool:
        return self._call is not None

    @property
    def is_current(self) -> bool:
        return not (self.stale or self._call)

    def start(self, function: Callable[..., T], *arguments: object, rested: bool = False) -> None:
        """Begin it if it is due. With `rested`, do not wait for the rest to end."""
        is_due = monotonic() >= self._not_before or (rested and not self._has_failed)
        if self.stale and not self._call and is_due:
            self._call, self.stale = self._workers.call(function, *arguments), False

    def collect(self) -> T | None:
        """Its result, once. Raises `RefereeError` if it failed, and is then stale again."""
        if not (call := self._call) or not call.done.is_set():
            return None
        self._call, self._has_failed = None, False
        self._not_before = monotonic() + max(self._rest, self._ratio * call.age)
        try:
            return call.result()
        except RefereeError:
            self.stale = self._has_failed = True
            self._not_before = monotonic() + _RETRY
            raise


def write_files(season: Season) -> list[str]:
    """Write the sheets, the site and the feedback as `referee league` does. Returns the notices."""
    standings, yardstick = rate(season), yardstick_of(season)
    grades = grades_so_far(season, yardstick) if yardstick else {}
    grades = with_set_grades(grades, season.directory)
    if models := season.models.among(member.label for member in season.league.playing):
        season.notices.append(
            f"A server calls no model, so {'; '.join(sorted(models))} may lack games; "
            'stop it and run "referee league" to play them'
        )
    notices = write_notices(season, standings)
    write_figures(season, standings, grades)
    write_pages(season, standings, grades)
    return notices


def study_one(season: Season, labels: Collection[str]) -> bool:
    """Work out the advice for one of these versions. Returns whether any was due."""
    withdrawn = season.directory.withdrawn
    return bool(study_versions(season.league, rate(season), withdrawn, season.folder, 1, labels))


def look_for_copies(season: Season) -> League:
    """Write `copies.txt`. Returns the worker's league, for its `baselines` and `copy_leads`."""
    people = season.directory.placement.ever
    write_copies(season.league, season.config, people, season.registry, season.folder)
    return season.league
