"""Making a refused upload known at once, since the update's games may take hours."""

from collections.abc import Callable
from copy import copy

from referee._league.grades import with_set_grades
from referee._league.grading import grades_so_far, yardstick_of
from referee._league.notices import NOTICES
from referee._league.pages.write import write_feedback
from referee._league.season import Season
from referee._league.standings import standings_now
from referee._league.state import Member
from referee._output import Output
from referee._text import printable


class Refusals:
    """Writes the notice and the feedback of each refused upload.

    Call it with members whose uploads have just been refused. `tell` gets a line for each.
    """

    def __init__(self, season: Season, tell: Callable[[str], object]) -> None:
        self._season, self._tell = season, tell
        self.lines: list[str] = []

    def __call__(self, members: list[Member]) -> None:
        for member in members:
            assert member.refused
            line = f"{member.name}: the latest upload was refused: {member.refused.message}"
            self.lines.append(printable(line))
            self._tell(self.lines[-1])
        # A copy, since what is noticed of a half-finished update must not outlast it.
        season = copy(self._season)
        season.notices = []
        Output(season.folder).write(NOTICES, "".join(f"{line}\n" for line in self.lines))
        league, directory, settings = season.league, season.directory, season.config.settings
        standings = standings_now(league, season.player.archive, directory.withdrawn, settings)
        grades = grades_so_far(season, yardstick) if (yardstick := yardstick_of(season)) else {}
        write_feedback(season, standings, with_set_grades(grades, directory), members)
