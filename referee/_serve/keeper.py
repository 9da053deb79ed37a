"""The one thread that changes the league. It hands all slow work to workers, and never waits."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace

from referee._arena.arena import require_sandbox
from referee._bots.entrant import Entrant
from referee._bots.kinds import FileBot
from referee._errors import RefereeError
from referee._league.admission import settle_members, take_in_uploads
from referee._league.contest import Final
from referee._league.season import Season
from referee._league.standings import record_standings
from referee._league.state import League
from referee._league.uploads import is_by_link
from referee._serve.board import LiveBoard, make_board
from referee._serve.chores import Chore, look_for_copies, study_one, write_files
from referee._serve.door import Door
from referee._serve.final import PlayedFinal, play_final
from referee._serve.games import Games
from referee._serve.links import (
    link_holders,
    members_by_team,
    own_pages,
    without_links,
    write_links,
)
from referee._serve.verdicts import Verdicts
from referee._serve.workers import WorkerCall, WorkerPool

# All in seconds.
_TICK = 0.25
_RETRY = 2.0
_HISTORY_WHEN_IDLE, _HISTORY_WHEN_BUSY = 60.0, 300.0


class Membership(Struct, frozen=True, kw_only=True):
    """A team's member of the league. `version` is the one that plays, or 0."""

    name: str
    alias: str
    version: int
    withdrawn: bool
    stalled: str


class Status(Struct, frozen=True, kw_only=True):
    """What requests read of the league. It is replaced whole, so they need no lock.

    `memberships`, and the stems of `feedback` pages, go by team number. `troubles` are what keeps
    the server from doing its work.
    """

    board: LiveBoard | None = None
    memberships: dict[int, Membership] = {}
    feedback: dict[int, str] = {}
    notices: list[str] = []
    troubles: tuple[str, ...] = ()
    games_to_play: int = 0
    final: PlayedFinal | None = None


class Keeper:
    """Keeps the league up to date: verdicts, games, the board, the files and the final.

    Call `step` over and over while it is `working`. `wake` is set whenever there is news. `lanes`
    is the number of workers that play at once, and `say` tells the organiser of trouble.
    """

    def __init__(
        self,
        season: Season,
        door: Door,
        wake: threading.Event,
        lanes: int,
        url: str,
        say: Callable[[str], object],
    ) -> None:
        self.season, self._door, self._wake = season, door, wake
        self._lanes, self._url, self._say = lanes, url, say
        self.status = Status()
        self._troubles: dict[str, tuple[str, float]] = {}  # by task: what, and when
        self._seen: object = None
        self._linked: object = None
        self._final: tuple[Final, WorkerCall[PlayedFinal]] | None = None
        self._history_at = monotonic()
        self._has_news = False
        self._placed: set[str] = set()

    def open_door(self) -> None:
        """Give out the links. Raises if uploads are open, and could not be played safely."""
        season, door, config = self.season, self._door, self.season.config
        closes, door.closes = door.closes, config.closes
        try:
            if door.is_open:
                upload = [
                    Entrant(
                        "an upload", FileBot(file="bot.py", submitted=True), isolation="sandbox"
                    )
                ]
                require_sandbox(upload, config.settings.terms)
                if config.settings.seed is not None:
                    config.settings.terms.refuse_guessable(config.settings.seed, upload)
        except RefereeError:
            door.closes = closes
            raise
        door.has_roster = bool(config.roster)
        season.notices += without_links(season)
        door.enrol(link_holders(season, door.contest.teams))
        self._follow_door()
        self._write_links()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Take in the config's own bots, and have workers for as long as the block lasts."""
        with ExitStack() as stack:
            self._workers, low_priority = (
                stack.enter_context(
                    closing(WorkerPool(__name__, self._wake.set, spare, low_priority))
                )
                for spare, low_priority in ((2, False), (0, True))
            )
            self._board = Chore[LiveBoard](self._workers, rest=1, ratio=6)
            self._files = Chore[list[str]](low_priority, rest=2, ratio=4)
            self._advice = Chore[bool](low_priority, rest=0, ratio=4)
            self._copies = Chore[League](low_priority, rest=60, ratio=20)
            latest = self.season.intake.latest.items()
            skip = [name for name, e in latest if is_by_link(e) or e.entrant.is_model]
            self.season.league.is_unfinished = True
            take_in_uploads(self.season, skip)
            self._games = Games(self.season, self._workers, self._lanes, self._note_change)
            self._verdicts = Verdicts(
                self.season, self._door, self._workers, self._lanes, self._games.add_version
            )
            self._seen = None
            yield

    def step(self) -> None:
        self._wake.wait(_TICK)
        self._wake.clear()
        tasks = (
            *(self._take_verdicts, self._follow_changes, self._verdicts.start),
            *(self._games.collect, self._play, self._update_board, self._update_links),
            *(self._update_files, self._advise, self._add_to_history, self._hold_final),
        )
        for task in tasks:
            self._attempt(task)
        troubles = (
            what for what, when in self._troubles.values() if monotonic() < when + 10 * _RETRY
        )
        lacking = self._games.games_to_play
        self._publish(troubles=tuple(dict.fromkeys(troubles)), games_to_play=lacking)

    def _attempt(self, task: Callable[[], None]) -> None:
        """A task that fails, as on a full disk, is tried again shortly. The others go on."""
        _, when = self._troubles.get(task.__qualname__, ("", -_RETRY))
        if monotonic() < when + _RETRY:
            return
        try:
            task()
        except Exception as error:  # not even a bug of ours may end the contest
            is_expected = isinstance(error, RefereeError | OSError)
            what = str(error) if is_expected else f"referee itself failed: {error!r}"
            if not self.status.troubles:
                notes = getattr(error, "__notes__", ())
                said = "\n".join([what, *notes]) if is_expected else traceback.format_exc()
                self._say(f"warning: {said}\nThe server will keep trying.")
            self._troubles[task.__qualname__] = what, monotonic()
            self._publish(troubles=(*self.status.troubles, what))

    def _publish(self, **changes: object) -> None:
        self.status = replace(self.status, **changes)

    def _note_change(self) -> None:
        self._board.stale = self._files.stale = self._advice.stale = self._has_news = True

    def _take_verdicts(self) -> None:
        if self._verdicts.are_in:
            self._seen, self._copies.stale = None, True
            self._verdicts.collect()

    def _follow_changes(self) -> None:
        contest = self._door.contest
        if self._seen != (now := (contest.teams, contest.withdrawn)):
            self._follow_door()
            self._seen = now
            self._games.reconsider()
            self._note_change()

    def _follow_door(self) -> None:
        """Bring the league into line with the teams, and tell the door and the pages of it."""
        season, door = self.season, self._door
        season.read_uploads(unpack=False)
        settle_members(season)
        directory, members = season.directory, members_by_team(season, door.teams)
        memberships = {
            number: Membership(
                name=member.name,
                alias=directory.aliases[member.name],
                version=member.current.number if member.versions else 0,
                withdrawn=member.name in directory.withdrawn,
                stalled=member.stalled.message if member.stalled else "",
            )
            for number, member in members.items()
        }
        installed = (offer.name for offer in season.registry.bots)
        door.taken = [*directory.aliases, *directory.aliases.values(), *installed]
        door.barred = {number for number, membership in memberships.items() if membership.withdrawn}
        stems = {n: member.stem for n, member in members.items() if n not in door.barred}
        self._publish(memberships=memberships, feedback=stems | own_pages(season, door.teams))

    def _play(self) -> None:
        if not self._is_final_due():
            self._games.start(self._verdicts.running, self._verdicts.slow)

    def _update_board(self) -> None:
        if board := self._board.collect():
            self._publish(board=board)
        # A version's first place does not wait for the board's rest to end.
        placed = {label for label, games in self._games.games.items() if games}
        if self._board.stale and not self._board.is_running:
            is_urgent = placed != self._placed
            self._board.start(make_board, self.season, self._games.provisional, rested=is_urgent)
            if self._board.is_running:
                self._placed = placed

    def _update_files(self) -> None:
        """One writer at a time, since all share the folder's ledger."""
        if (notices := self._files.collect()) is not None:
            self._publish(notices=notices)
        if found := self._copies.collect():
            league = self.season.league
            self._files.stale |= found.copy_leads != league.copy_leads  # they are among the notices
            league.baselines, league.copy_leads = found.baselines, found.copy_leads
        if not self._copies.is_running:
            self._files.start(write_files, self.season, rested=self._is_final_due())
        if self._files.is_current and self._advice.is_current and self._games.is_idle:
            self._copies.start(look_for_copies, self.season)

    def _advise(self) -> None:
        if self._advice.collect():
            self._advice.stale = self._files.stale = True
        if not self._is_final_due():
            settled = self._games.games.keys() - self._games.provisional
            self._advice.start(study_one, self.season, settled, rested=self._games.is_idle)

    def _update_links(self) -> None:
        if not (self._files.is_running or self._copies.is_running):
            self._write_links()

    def _write_links(self) -> None:
        if self._linked != (teams := self._door.teams):
            write_links(self.season, teams, self._door.contest.organiser, self._url)
            self._linked = teams

    def _add_to_history(self) -> None:
        """Every run would make too many points, so the history gets one every few minutes."""
        rest = _HISTORY_WHEN_IDLE if self._games.is_idle else _HISTORY_WHEN_BUSY
        if self._has_news and monotonic() > self._history_at + rest:
            season = self.season
            withdrawn, settings = season.directory.withdrawn, season.config.settings
            record_standings(season.league, season.player.archive, withdrawn, settings, season.date)
            season.save()
            self._history_at, self._has_news = monotonic(), False

    def _is_final_due(self) -> bool:
        wanted, played = self._door.contest.final, self.status.final
        return bool(wanted and not (played and played.number == wanted.number))

    def _hold_final(self) -> None:
        """It waits for the last verdicts, for their first games, and for the standings on disk."""
        wanted = self._door.contest.final
        if self._final:
            final, call = self._final
            if not wanted or wanted.number != final.number:
                self._workers.stop(call)
            if call.done.is_set():
                self._final = None
                if not call.stopped:
                    self._publish(final=call.result())
        elif wanted and self._is_final_due() and not self._verdicts.waiting:
            has_ended = self._games.wind_down()
            if has_ended and self._files.is_current:
                self._final = (
                    wanted,
                    self._workers.call(play_final, self.season, wanted, self._lanes),
                )
