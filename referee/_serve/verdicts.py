"""Giving each upload its verdict: in a worker, as soon as it arrives, beside the games."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace

from referee._arena import Arena, frozen
from referee._bots.fault import last_words
from referee._errors import RefereeError
from referee._game.words import position_text
from referee._jobs.check import CheckResult, run_checks
from referee._league.admission import settle_members
from referee._league.contest import Team
from referee._league.season import Season
from referee._league.similarity.moves import moves_hash
from referee._league.small_runs import Pace
from referee._league.state import Failure, Member, Version
from referee._league.trial import trial
from referee._league.uploads import CheckLine, Receipt, UploadVerdict, is_by_link, upload_entry
from referee._league.versions import (
    add_version,
    failure,
    is_new,
    start,
    store_version,
    upload_digest,
)
from referee._seats.seat import Seat
from referee._serve.door import Door
from referee._serve.limits import Refusal
from referee._serve.workers import WorkerCall, WorkerPool, half_the_cores
from referee._text import counted, printable

# All in seconds.
_CHECKING = 5.0  # after which no further check is begun
_NOTING_MOVES = 2.0
_MOMENT = 0.6
_QUICK = 2.0  # a verdict that takes longer no longer keeps the next upload waiting

_QUICK_AT_ONCE, _MOST_AT_ONCE = 2, 6  # for each worker
_TRIES = 5
_ROOM = 300 * 2**20  # with less free, a failure to check an upload may be the disk's
_SKIPPED = CheckLine(
    "other checks", True, 'skipped, since the bot is slow; "referee check" makes them all'
)


class Judged(Struct, frozen=True, kw_only=True):
    """What a worker found. With neither `version` nor `refused`, the upload is what plays now."""

    checks: tuple[CheckLine, ...]
    version: Version | None = None
    refused: Failure | None = None
    pace: Pace = Pace()


class Verdicts:
    """Keeps workers judging the uploads that wait. `on_version` is told of each new version."""

    def __init__(
        self,
        season: Season,
        door: Door,
        workers: WorkerPool,
        lanes: int,
        on_version: Callable[[str, Pace], object],
    ) -> None:
        self._season, self._door, self._workers, self._lanes = season, door, workers, lanes
        self._on_version = on_version
        self._calls: dict[int, tuple[Receipt, str, WorkerCall[Judged]]] = {}  # by team
        self._failures: Counter[int] = Counter()
        self._not_before: dict[int, float] = {}
        self._reopen_lost_versions()

    @property
    def running(self) -> int:
        return len(self._calls)

    @property
    def slow(self) -> int:
        """How many of those `running` have taken longer than a quick bot's verdict does."""
        return sum(call.age >= _QUICK for _, _, call in self._calls.values())

    @property
    def waiting(self) -> list[tuple[Team, Receipt]]:
        return [(team, receipt) for team, receipt in self._door.latest() if not receipt.verdict]

    @property
    def are_in(self) -> bool:
        return any(call.done.is_set() for _, _, call in self._calls.values())

    def collect(self) -> None:
        """Record the verdicts that are in."""
        done = [entry for entry in self._calls.values() if entry[2].done.is_set()]
        for receipt, name, call in done:
            try:
                judged = call.result()
            except RefereeError as error:
                del self._calls[receipt.team]
                self._try_later(receipt, error)
            else:
                self._record(receipt, self._season.league.members[name], judged)
                del self._calls[receipt.team], self._failures[receipt.team]

    def start(self) -> None:
        for team, receipt in self.waiting:
            quick = self.running - self.slow
            if quick >= _QUICK_AT_ONCE * self._lanes or self.running >= _MOST_AT_ONCE * self._lanes:
                return
            if team.number in self._calls or monotonic() < self._not_before.get(team.number, 0):
                continue
            self._season.read_uploads(unpack=False)
            if name := self._member_to_play(team):
                call = self._workers.call(judge, self._season, name, team, receipt)
                self._calls[team.number] = receipt, name, call
            else:
                self._refuse(receipt, "the organiser has decided what plays for you", "ask them")

    def _member_to_play(self, team: Team) -> str | None:
        """The member that would play the team's latest upload."""
        season = self._season
        if team.number in self._door.contest.withdrawn:
            return None
        own = (
            name
            for name, entry in season.intake.latest.items()
            if is_by_link(entry) and entry.sender == team.sender
        )
        return next((name for name in own if name not in season.directory.withdrawn), None)

    def _record(self, receipt: Receipt, member: Member, judged: Judged) -> None:
        """The league is saved before the team is told, and this can be repeated if either fails."""
        member.refused, member.stalled = judged.refused, judged.refused and member.stalled
        member.challenger = self._season.config.settings.format == "gauntlet"
        if judged.version and judged.version.number > len(member.versions):
            add_version(member, judged.version)
            self._on_version(f"{member.name}@{judged.version.number}", judged.pace)
        settle_members(self._season)
        self._door.settle(receipt, _verdict(member, judged))

    def _try_later(self, receipt: Receipt, error: RefereeError) -> None:
        """An upload waits out the machine's troubles, but must not block its team for ever."""
        self._failures[receipt.team] += 1
        failures = self._failures[receipt.team]
        places = self._season.folder, tempfile.gettempdir()
        if failures >= _TRIES and all(shutil.disk_usage(p).free > _ROOM for p in places):
            del self._failures[receipt.team]
            self._refuse(receipt, f"it could not be checked: {error}", "tell the organiser")
        else:
            self._not_before[receipt.team] = monotonic() + 2 ** min(failures - 1, 4)
        raise error

    def _refuse(self, receipt: Receipt, reason: str, remedy: str) -> None:
        self._door.settle(receipt, Refusal(409, reason, remedy).verdict)

    def _reopen_lost_versions(self) -> None:
        """An upload outlasts a power cut, and the league's record of it may not."""
        for team, receipt in self._door.latest():
            version = receipt.verdict.version if receipt.verdict else None
            member = self._season.league.members.get(self._member_to_play(team) or "")
            if version and member and version > len(member.versions):
                self._door.settle(receipt, None)


def _verdict(member: Member, judged: Judged) -> UploadVerdict:
    if judged.refused:
        rest = f" Version {member.current.number} plays on." if member.versions else ""
        message = f"Refused: {judged.refused.message.rstrip('.')}.{rest}"
        return UploadVerdict(accepted=False, message=message, checks=judged.checks)
    number = len(member.versions)
    message = f"Accepted as version {number}."
    if not judged.version:
        message = f"Accepted: it is the same as version {number}."
    if member.current.number != number:
        message += f" The organiser has ruled that version {member.current.number} plays."
    if failed := sum(not check.passed for check in judged.checks):
        message += f" It failed {counted(failed, 'check')}, which may cost it games."
    return UploadVerdict(accepted=True, version=number, message=message, checks=judged.checks)


def judge(season: Season, name: str, team: Team, receipt: Receipt) -> Judged:
    """In a worker: check an upload, and store it as the member's next version if it can play."""
    config, folder, member = season.config, season.folder, season.league.members[name]
    entry = upload_entry(config, team, receipt, folder, unpack=True)
    began = monotonic()
    given = replace(entry.entrant, name=name)
    with (
        frozen([given], config.settings.terms, config.private) as (entrant,),
        start([entrant], config) as arena,
        ExitStack() as confined,
    ):
        build = monotonic() - began if entrant.bot.build else 0.0
        if _is_slow(arena, name):
            confined.enter_context(half_the_cores())
        checks, game = _check(arena, name)
        digest = upload_digest(entrant, config.settings.install_requirements)
        if not is_new(member, entry, entrant, digest, folder):
            return Judged(checks=checks)
        if not all(check.passed for check in checks) and (fault := trial(arena, name)):
            refused = failure(None, digest, fault, season.date)
            return Judged(checks=checks, refused=refused)
        version = store_version(arena, member, entry, digest, folder, season.date, _NOTING_MOVES)
        return Judged(checks=checks, version=version, pace=Pace(game, build))


def _is_slow(arena: Arena, name: str) -> bool:
    """Whether the bot needs more than a moment for a few games' worth of moves."""
    began = monotonic()
    if name not in arena.failed:
        moves_hash(arena, name, _MOMENT)
    return monotonic() - began > _MOMENT


def _check(arena: Arena, name: str) -> tuple[tuple[CheckLine, ...], float]:
    """As many of `check`'s results as there is time for, and the bot's seconds for a game."""
    terms, seats = arena.terms, list[Seat]()

    def noted(seat: Seat) -> Seat:
        seats.append(seat)
        return seat

    lines, deadline = [], monotonic() + _CHECKING
    for result in run_checks(arena, name, noted):
        lines.append(_line(result))
        if monotonic() > deadline and any(seat.thinking.moves for seat in seats):
            lines.append(_SKIPPED)
            break
    moves = sum(seat.thinking.moves for seat in seats)
    a_move = sum(seat.thinking.seconds for seat in seats) / max(1, moves)
    return tuple(lines), a_move * 2 * terms.rules.dice * terms.seats  # about that many moves


def _line(result: CheckResult) -> CheckLine:
    return CheckLine(
        name=result.name,
        passed=result.passed,
        message=printable(result.message),
        position=position_text(result.view) if result.view else "",
        remedy=result.remedy,
        detail="\n".join(last_words(result.message, result.detail, 8)),
    )
