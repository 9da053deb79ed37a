"""Who has a link, and what they have handed in. Any thread may use the door."""

import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee._errors import RefereeError
from referee._league.contest import CONTEST, Contest, Team, new_token, read_contest, save_contest
from referee._league.intake.sender import Sender, squashed, tidy
from referee._league.uploads import (
    UPLOADS,
    Receipt,
    UploadVerdict,
    read_receipts,
    save_receipt,
    store_upload,
)
from referee._serve import limits
from referee._serve.limits import RateLimit, Refusal
from referee._text import printable, size_text

_ASK = "ask the organiser"


class Door:
    """The contest's teams, links and uploads.

    Every change is on the disk before the method that makes it returns. `on_change` is called after
    each. Whoever keeps the league sets `closes`, `has_roster`, the `taken` names and the numbers of
    the teams that are `barred` from handing in.
    """

    def __init__(self, folder: Path, on_change: Callable[[], object]) -> None:
        _refuse_strange_uploads(folder)
        self._folder, self._on_change = folder, on_change
        self._changed = threading.Condition()
        self._uploads = RateLimit(limits.UPLOADS_A_MINUTE)
        self._guesses = RateLimit(limits.GUESSES_A_MINUTE)
        self._listed: set[str] = set()  # the keys that the config still has
        self._storing: set[int] = set()
        self.contest = read_contest(folder)
        self._receipts = {team.number: read_receipts(folder, team) for team in self.contest.teams}
        self.closes: datetime | None = None
        self.has_roster = False
        self.taken: Collection[str] = ()
        self.barred: Collection[int] = ()

    @property
    def is_open(self) -> bool:
        is_late = self.closes is not None and time.time() >= self.closes.timestamp()
        return not (self.contest.closed or self.contest.final or is_late)

    @property
    def can_join(self) -> bool:
        return self.is_open and not self.has_roster

    @property
    def teams(self) -> list[Team]:
        """The teams whose links work. One that has left the roster keeps only its uploads."""
        return [team for team in self.contest.teams if not team.key or team.key in self._listed]

    def team_of(self, token: str) -> Team | None:
        return next((team for team in self.teams if _is_same(token, team.token)), None)

    def is_organiser(self, token: str) -> bool:
        return _is_same(token, self.contest.organiser)

    def receipts(self, team: Team) -> list[Receipt]:
        """Oldest first."""
        return self._receipts.get(team.number, [])

    def latest(self) -> list[tuple[Team, Receipt]]:
        """Each team's latest upload, in the order that they came."""
        found = [(team, r) for team in self.contest.teams for r in self.receipts(team)[-1:]]
        return sorted(found, key=lambda pair: pair[1].received)

    def change(self, changes: Callable[[Contest], Mapping[str, Any]]) -> None:
        """Replace some fields of the contest, given as a function of how it stands."""
        with self._changed:
            contest = replace(self.contest, **changes(self.contest))
            if contest != self.contest or not (self._folder / CONTEST).exists():
                save_contest(contest, self._folder)
            self.contest = contest
        self._on_change()

    def enrol(self, holders: Iterable[tuple[str, str, Sender]]) -> None:
        """Give a link to each key, name and sender. A key keeps the link that it has."""

        def teams(contest: Contest) -> dict[str, Any]:
            by_key = {team.key or team.number: team for team in contest.teams}
            for key, name, sender in listed:
                new = Team(number=len(by_key) + 1, key=key, name=name, sender=sender)
                by_key[key] = replace(by_key.get(key, new), name=name, sender=sender)
            return {"teams": tuple(by_key.values())}

        listed = list(holders)
        self.change(teams)
        self._listed = {key for key, _, _ in listed}

    def reissue(self, number: int) -> None:
        """Give a team a new link. The old one stops working."""

        def teams(contest: Contest) -> dict[str, Any]:
            old = contest.teams
            return {
                "teams": tuple(
                    replace(t, token=new_token()) if t.number == number else t for t in old
                )
            }

        self.change(teams)

    def join(self, name: str, code: str, address: str) -> Team:
        """A new team of this name. Raises `Refusal`."""
        with self._changed:
            if self.has_roster:
                raise Refusal(403, "this contest has a roster", f"{_ASK} for your link")
            self._refuse_if_closed()
            self._check_code(code, address)
            name = self._checked_name(tidy(name))
            team = Team(
                number=len(self.contest.teams) + 1, name=name, sender=Sender((), name, is_team=True)
            )
            self.change(lambda contest: {"teams": (*contest.teams, team)})
        return team

    def refuse_unless_ready(self, team: Team, size: int = 0) -> None:
        """Raise `Refusal` if the team may not hand in so many bytes now."""
        receipts = self.receipts(team)
        self._refuse_if_closed()
        if team.number in (*self.barred, *self.contest.withdrawn):
            raise Refusal(403, "your team has been withdrawn", _ASK)
        if size > limits.MAX_UPLOAD:
            raise limits.too_large()
        if team.number in self._storing or (receipts and not receipts[-1].verdict):
            reason = "your last upload is still being checked"
            raise Refusal(429, reason, "hand in again once it has its verdict", wait=1)
        if wait := self._uploads.wait(team.number):
            reason = f"a team may hand in {limits.UPLOADS_A_MINUTE} times a minute"
            raise Refusal(429, reason, f"try again in {wait} s", wait)
        if size + sum(max(r.size, limits.LEAST_STORED) for r in receipts) > limits.MAX_STORED:
            reason = f"your uploads together would pass the limit of {size_text(limits.MAX_STORED)}"
            raise Refusal(413, reason, "your last version plays on")

    def hand_in(self, team: Team, name: str, files: Mapping[str, bytes], size: int) -> Receipt:
        """Store an upload of `size` bytes, to be checked. Raises `Refusal`."""
        with self._changed:
            self.refuse_unless_ready(team, size)
            self._storing.add(team.number)
        try:  # without the lock, so that a large upload holds up no other team
            number = 1 + max((receipt.number for receipt in self.receipts(team)), default=0)
            receipt = store_upload(self._folder, team, number, name, files)
            self._uploads.count(team.number)
            self._receipts[team.number] = [*self.receipts(team), receipt]
        finally:
            self._storing.discard(team.number)
        self._on_change()
        return receipt

    def settle(self, receipt: Receipt, verdict: UploadVerdict | None) -> None:
        """Record the verdict on a team's latest upload, or that it needs one again."""
        save_receipt(settled := replace(receipt, verdict=verdict), self._folder)
        with self._changed:
            self._receipts[receipt.team] = [*self._receipts[receipt.team][:-1], settled]
            self._changed.notify_all()

    def await_verdict(self, team: Team, number: int, seconds: float) -> Receipt | None:
        """The receipt of this number, once it has a verdict or the time is up."""

        def found() -> Receipt | None:
            return next((r for r in self.receipts(team) if r.number == number), None)

        with self._changed:
            self._changed.wait_for(lambda: not (now := found()) or now.verdict, seconds)
        return found()

    def _refuse_if_closed(self) -> None:
        if not self.is_open:
            raise Refusal(403, "uploads have closed", "the versions that were accepted play on")

    def _check_code(self, code: str, address: str) -> None:
        if wait := self._guesses.wait(address):
            raise Refusal(429, "too many wrong codes were tried", f"try again in {wait} s", wait)
        if not _is_same(squashed(code[:100]), self.contest.code.lower()):
            self._guesses.count(address)
            raise Refusal(403, "that is not the join code", "copy it from the screen")

    def _checked_name(self, name: str) -> str:
        teams = self.contest.teams
        if sum(not team.key for team in teams) >= limits.MAX_TEAMS:
            raise Refusal(403, f"the contest is full, with {limits.MAX_TEAMS} teams", _ASK)
        if len(name) > limits.MAX_TEAM_NAME or not squashed(name) or printable(name) != name:
            most = limits.MAX_TEAM_NAME
            remedy = f"use up to {most} visible characters, with a letter or a digit among them"
            raise Refusal(400, "that cannot be a team's name", remedy)
        if squashed(name) in map(squashed, (*self.taken, *(team.name for team in teams))):
            remedy = f"choose another, or {_ASK} for the link if the team is yours"
            raise Refusal(409, "that name, or one very like it, is taken", remedy)
        return name


def _refuse_strange_uploads(folder: Path) -> None:
    """Teams are numbered from 1, so a new contest would take over or delete what lies there."""
    if not (folder / CONTEST).exists() and any((folder / UPLOADS).glob("*")):
        raise RefereeError(
            f"{printable(str(folder / UPLOADS))} is where teams' uploads are kept, but it holds "
            f"files and there is no {CONTEST}; move it, or choose another --out"
        )


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
