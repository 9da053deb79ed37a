"""Keeping the workers at play, in small runs, so that no bot holds up another's standing.

| a run                             | is played                                         |
|-----------------------------------|---------------------------------------------------|
| a quick version's first           | at once, beside whatever else is running          |
| any other among quick versions    | on the workers that are free, each member in turn |
| one that seats a slow version     | on at most half of the workers                    |

A run that takes far longer than its bots' paces promised is stopped, and later resumed as a slow
one. It is never thrown away for that, or a bot could stall whenever it was losing.
"""

from collections import Counter
from collections.abc import Callable
from time import monotonic
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from referee._bots.scratch import remove_tree
from referee._errors import RefereeError
from referee._formats.format import Table
from referee._league.grading import gradable, play_grading_games, yardstick_of
from referee._league.schedule import missing_games
from referee._league.season import Season
from referee._league.small_runs import (
    SLOW_BLOCK,
    Pace,
    RunCutter,
    SmallRun,
    games_by_label,
    seconds_a_game,
)
from referee._league.state import Failure, PendingRun, run_folder, split_label
from referee._league.tables import PlayedTable
from referee._serve.workers import WorkerCall, WorkerPool, on_half_the_cores

SETTLED_GAMES = 400  # a place is provisional until it rests on these, or on half of those due
_PATIENCE = 15.0  # seconds, on top of five times what a run should take
_RETRY, _RETRY_STALLED = 5.0, 300.0  # seconds
_PRESUMED_SLOW = Pace(game=SLOW_BLOCK)


class _Running(Struct, kw_only=True, eq=False):
    """A run that a worker has. `whose` turn it is, and `plan` is None for grading games."""

    call: WorkerCall[Any]
    plan: PendingRun | None
    labels: list[str]
    whose: str
    expected: float
    slow: bool
    first: bool = False


class Games:
    """Chooses the league's next runs, and gives them to workers.

    `lanes` is how many runs are played at once. `on_change` is called when results come in. `games`
    are those played by each current version, and `lacking` those that it is still due.
    """

    def __init__(
        self, season: Season, workers: WorkerPool, lanes: int, on_change: Callable[[], object]
    ) -> None:
        self._season, self._workers, self._lanes = season, workers, lanes
        self._on_change = on_change
        self._running: list[_Running] = []
        self._paces: dict[str, Pace] = {}
        self._newcomers: set[str] = set()
        self._overdue: set[object] = set()  # runs' numbers, and labels whose grading was
        self._next_turn: dict[str, float] = {}  # by member's name
        self._not_before: dict[object, float] = {}
        self._graded: set[str] = set()
        self._scale_since = monotonic()
        self._is_stale = True
        self._recall_paces()
        self._survey()

    @property
    def is_idle(self) -> bool:
        """Whether only slow games, if any, are in play."""
        return all(run.slow for run in self._running)

    @property
    def provisional(self) -> set[str]:
        """The labels of the versions whose places rest on few games so far."""
        return {label for label in self.lacking if self._is_provisional(label)}

    @property
    def games_to_play(self) -> int:
        return sum(self._missing.values())

    def add_version(self, label: str, pace: Pace) -> None:
        self._paces[label] = pace
        self._newcomers.add(label)
        if (grading := self._season.config.grading) and split_label(label)[0] in grading.scale:
            self._graded.clear()  # every grade was measured against the version before
            self._scale_since = monotonic()

    def reconsider(self) -> None:
        """Take note that the league's members have changed."""
        self._is_stale = True

    def collect(self) -> None:
        """Count the runs that have ended, and stop those that are overdue or of no more use."""
        try:
            for run in list(self._running):
                if run.call.done.is_set():
                    self._running.remove(run)
                    self._is_stale = True
                    self._count(run)
                elif not run.slow and run.call.age > _PATIENCE + 5 * run.expected:
                    self._move_to_slow_lane(run)
        finally:
            if self._is_stale:
                self._survey()
        for run in self._running:
            if run.slow and not self._is_current(run.labels):
                self._workers.stop(run.call)

    def wind_down(self) -> bool:
        """Play only what gives each version a place. Returns whether all play has ended."""
        self._drop_outdated_runs()
        self._start_first_runs(max(1, self._lanes // 2))
        for run in self._running:
            if (run.slow and not run.first) or not run.plan:
                self._workers.stop(run.call)
        return not self._running

    def start(self, busy: int, busy_and_slow: int) -> None:
        """Fill the lanes, of which so many are `busy` with verdicts, some on slow bots."""
        self._retry_stalled()
        self._drop_outdated_runs()
        slow_lanes = max(1, self._lanes // 2) - busy_and_slow
        self._start_first_runs(slow_lanes)
        if self._count_running(slow=True) < slow_lanes:
            self._start_next(slow=True)
        free = max(1, self._lanes - busy - self._count_running(slow=True))
        while self._count_running(slow=False) < free and self._start_next(slow=False):
            pass

    def _retry_stalled(self) -> None:
        """Now and then, seat the versions that failed to start: the machine may have been busy."""
        if self._is_due("stalled"):
            self._not_before["stalled"] = monotonic() + _RETRY_STALLED
            for member in self._active.values():
                member.stalled = None
            self._survey()

    def _survey(self) -> None:
        season, league = self._season, self._season.league
        season.player.forget_old_runs()
        active = [m for m in league.playing if m.name not in season.directory.withdrawn]
        self._active = {member.label: member for member in active}
        self._settings = season.player.settings_for(active)
        self._cutter = RunCutter(self._settings, self._paces)
        self._played = season.player.archive.tables(league.live_runs, self._active)
        self.games = games_by_label(self._played)
        # A model is paid for by the update, so only `referee league` calls one.
        unseated = {m.label for m in active if m.stalled} | season.models.among(self._active)
        slow = set(filter(self._cutter.is_slow, self._active))
        self._missing = missing_games(self._settings, self._played, self._newcomers, unseated)
        if slow:  # again, since a sample of tables is drawn in stages, and would wait for them
            quick = missing_games(self._settings, self._played, self._newcomers, unseated | slow)
            self._missing = quick | {t: n for t, n in self._missing.items() if slow & {*t}}
        self.lacking: Counter[str] = Counter()
        for table, lacking in self._missing.items():
            # A slow rival's games take so long that nobody else's place should wait for them.
            self.lacking.update(dict.fromkeys(slow.intersection(table) or table, lacking))
        self._is_stale = False

    def _is_provisional(self, label: str) -> bool:
        return self.games[label] < min(SETTLED_GAMES, self.lacking[label])

    def _is_current(self, labels: list[str]) -> bool:
        return all(label in self._active for label in labels)

    def _count_running(self, slow: bool) -> int:
        return sum(run.slow == slow for run in self._running)

    def _open_tables(self, slow: bool) -> dict[Table, int]:
        """The missing games that no pending run holds, with a slow version or without."""
        taken = {table for plan in self._season.league.pending for table in plan.tables}
        slow_ones = set(filter(self._cutter.is_slow, self._active))
        return {
            table: lacking
            for table, lacking in self._missing.items()
            if table not in taken and slow_ones.isdisjoint(table) != slow
        }

    def _unseen(self, slow: bool) -> list[str]:
        """The versions that have no place yet or no pace, and no run on the way to give one."""
        pending = self._season.league.pending
        coming = {x for plan in pending if slow or not self._is_slow(plan) for x in plan.labels}
        return [
            label
            for label in self._active
            if self.lacking[label] and label not in coming and self._cutter.is_slow(label) == slow
            if not self.games[label] or label not in self._paces
        ]

    def _is_slow(self, plan: PendingRun) -> bool:
        return plan.number in self._overdue or any(map(self._cutter.is_slow, plan.labels))

    def _start_first_runs(self, slow_lanes: int) -> None:
        for slow, most in ((False, self._lanes), (True, slow_lanes)):
            for label in self._unseen(slow):
                if sum(run.first for run in self._running if run.slow == slow) >= most:
                    break
                if label not in self._unseen(slow):  # it is the rival in a run just begun
                    continue
                if not (
                    small := self._cutter.first_run(label, self._open_tables(slow), self.games)
                ):
                    continue
                if slow and self._count_running(slow=True) >= most:
                    later = (run for run in self._running if run.slow and not run.first)
                    self._workers.stop(next(later).call)
                    break
                self._begin(small, label, slow, first=True)

    def _start_next(self, slow: bool) -> bool:
        """Resume a stopped run, or else give the next member its turn. Returns whether it did."""
        season = self._season
        if slow and self._unseen(slow) and any(r.call.stopped for r in self._running):
            return False
        playing = [run.plan for run in self._running]
        for plan in season.league.pending:
            is_ours = plan not in playing and not season.models.among(plan.labels)
            if is_ours and self._is_slow(plan) == slow and self._is_due(plan.number):
                self._play(plan, "", slow)
                return True
        # A version is no rival until its first run has shown how it behaves in real matches.
        shown = {x for x, member in self._active.items() if self.games[x] or not member.submitted}
        tables = {t: n for t, n in self._open_tables(slow).items() if shown.issuperset(t)}
        ungraded = self._ungraded(slow)
        waiting = {label for table in tables for label in table if self.lacking[label]}
        labels = [x for x in self._active if x in waiting or x in ungraded]
        for label in sorted(labels, key=lambda x: self._next_turn.get(split_label(x)[0], 0)):
            wide = self._is_provisional(label)
            small = self._cutter.next_run(label, tables, wide)
            # A slow bot's grading games take hours, so they wait for all other slow games.
            if label in ungraded and not (small and wide) and not (slow and tables):
                self._grade(label, slow)
                return True
            if small:
                self._begin(small, label, slow)
                return True
        return False

    def _is_due(self, run: object) -> bool:
        return monotonic() >= self._not_before.get(run, 0)

    def _begin(self, small: SmallRun, label: str, slow: bool, first: bool = False) -> None:
        challengers = self._settings.challengers
        plan = self._season.player.begin(small.tables, small.games, challengers, self._played)
        self._play(plan, label, slow, first)

    def _play(self, plan: PendingRun, whose: str, slow: bool, first: bool = False) -> None:
        self._season.save()  # a run that the disk has no note of would lend its number to another
        running = _Running(
            call=self._call(slow, play, self._season, plan),
            plan=plan,
            labels=plan.labels,
            whose=whose,
            expected=self._cutter.seconds(plan.tables, plan.games),
            slow=slow,
            first=first,
        )
        self._running.append(running)

    def _call(
        self, slow: bool, function: Callable[..., Any], *arguments: object
    ) -> WorkerCall[Any]:
        if slow:
            return self._workers.call(on_half_the_cores, function, *arguments)
        return self._workers.call(function, *arguments)

    def _count(self, run: _Running) -> None:
        season, plan = self._season, run.plan
        if run.whose:  # a member waits in proportion to the time that it took
            weight = 1 if self._is_provisional(run.whose) else 4
            self._next_turn[split_label(run.whose)[0]] = monotonic() + weight * run.call.age
        try:
            played, stalled = run.call.result()
        except RefereeError:
            if run.call.stopped:
                return
            self._not_before[plan.number if plan else run.whose] = monotonic() + _RETRY
            raise
        self._on_change()
        for label, fault in stalled.items():
            if member := self._active.get(label):
                member.stalled = fault
        if not plan:
            if not stalled and run.call.started >= self._scale_since:
                self._graded.add(run.whose)
            return
        # If too few of its bots started, there is no run to time.
        thinking = (
            seconds_a_game(season.folder, season.player.archive, plan.number) if played else {}
        )
        # If thinking does not explain a slow run, as with a slow start, the presumption stands.
        if (
            not run.slow
            or 3 * plan.games * sum(thinking.values()) > run.call.age
            or run.call.age < _PATIENCE
        ):
            self._note_paces(thinking)
        season.player.finish(plan, played)

    def _note_paces(self, thinking: dict[str, float]) -> None:
        for label, seconds in thinking.items():
            self._paces[label] = replace(self._paces.get(label, Pace()), game=seconds)

    def _recall_paces(self) -> None:
        """The organiser's own bots are taken to be quick until they are seen not to be."""
        season = self._season
        current = {member.label: member for member in season.league.playing}
        self._paces |= {label: Pace() for label, m in current.items() if not m.submitted}
        for number in season.league.live_runs:
            self._note_paces(seconds_a_game(season.folder, season.player.archive, number))

    def _move_to_slow_lane(self, run: _Running) -> None:
        """Its untimed bots are to blame, or its only submission. Otherwise each is timed again."""
        if run.call.stopped:
            return
        self._workers.stop(run.call)
        self._overdue.add(run.plan.number if run.plan else run.whose)
        members = self._season.league.members
        submitted = [label for label in run.labels if members[split_label(label)[0]].submitted]
        untimed = [label for label in run.labels if label not in self._paces]
        if run.plan and (untimed or len(submitted) == 1):
            self._paces |= dict.fromkeys(untimed or submitted, _PRESUMED_SLOW)
        elif run.plan:
            for label in submitted or run.labels:
                del self._paces[label]
        self._is_stale = True

    def _drop_outdated_runs(self) -> None:
        """Forget the stopped runs that seat a version which has gone. Nobody saw their games."""
        season, playing = self._season, [run.plan for run in self._running]
        for plan in list(season.league.pending):
            is_kept = plan in playing or season.models.among(plan.labels)
            if not (is_kept or self._is_current(plan.labels)):
                remove_tree(run_folder(season.folder, plan.number))
                season.league.pending.remove(plan)
                season.save()

    def _ungraded(self, slow: bool) -> set[str]:
        """The labels of the versions whose grading games are due in this lane."""
        if not self._season.config.grading:
            return set()
        # One at a time until the first is done, since that one plays the scale's own games too.
        in_play = {run.whose for run in self._running if not run.plan}
        if in_play and not self._graded:
            return set()
        return {
            member.label
            for member in gradable(self._season)
            if not member.stalled and (label := member.label) not in (*self._graded, *in_play)
            if label in self._paces and self._is_due(label)
            if (self._cutter.is_slow(label) or label in self._overdue) == slow
        }

    def _grade(self, label: str, slow: bool) -> None:
        grading = self._season.config.grading
        assert grading
        games = grading.games * (1 if self._graded else 1 + len(grading.scale))
        running = _Running(
            call=self._call(slow, play_for_grade, self._season, label),
            plan=None,
            labels=[label],
            whose=label,
            expected=self._cutter.seconds([(label,)], games),
            slow=slow,
        )
        self._running.append(running)


def play(season: Season, plan: PendingRun) -> tuple[list[PlayedTable], dict[str, Failure]]:
    """In a worker: the tables of a run, and by label why any of its versions no longer starts."""
    return season.player.play(plan), _stalled(season, plan.labels)


def play_for_grade(season: Season, label: str) -> tuple[list[PlayedTable], dict[str, Failure]]:
    """As `play`, for the grading games that the scale or this version lacks. They add no table."""
    if yardstick := yardstick_of(season):
        member = season.league.members[split_label(label)[0]]
        play_grading_games(season, yardstick, [*yardstick.names, member])
    return [], _stalled(season, [label])


def _stalled(season: Season, labels: list[str]) -> dict[str, Failure]:
    return {m.label: m.stalled for m in season.league.playing if m.stalled and m.label in labels}
