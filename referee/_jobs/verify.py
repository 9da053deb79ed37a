"""`replay --verify`: checking all that a log, a run's folder or a league's folder can prove."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from referee._bots.files import digest_of
from referee._bots.store import load_entrant
from referee._errors import RefereeError
from referee._game.records import Game
from referee._game.replay import Disagreement
from referee._match.verify import verify
from referee._progress import report
from referee._ratings.tally import Tally
from referee._runs.audit import Audit
from referee._runs.entrant_files import copy_path
from referee._runs.log import Log
from referee._runs.record import RunRecord, read_record
from referee._runs.results import results_from
from referee._runs.store import RESULTS
from referee._runs.stored_results import contradictions
from referee._text import counted, printable


class Contradiction(RefereeError):
    """Something in the folder that cannot be so. The message starts with the file."""


class Verified(NamedTuple):
    """How many games were checked, what else held, and whether the run has yet to be finished."""

    games: int
    also: str = ""
    unfinished: bool = False
    tally: Tally | None = None  # of a finished run

    def __str__(self) -> str:
        games = counted(self.games, "game")
        return f"{games} verified: every move, count and result follows the rules.\n{self.also}"


def verify_game(log: Log, number: int) -> Verified:
    """Referee one game again. Raises `Contradiction`."""
    _check(log, [(number, log.game(number))], None)
    return Verified(1, "To check the seating, the schedule and the results, leave out --game.")


def verify_log(log: Log, before: int = 0) -> Verified:
    """Check a lone log, or a run with all that its folder holds. Raises `Contradiction`.

    `before` is how many games of other logs the progress shown has counted.
    """
    if not log.folder:
        alone = "With no run.json beside the log, the seating and the schedule cannot be checked."
        return Verified(_check(log, log.games(), None), alone)
    audit = Audit(record := read_record(log.folder))
    games = _check(log, log.games(), audit, before)
    if gap := audit.missing():
        if any((log.folder / name).exists() for name in RESULTS[:2]):
            raise Contradiction(f"{printable(str(log.path))}: {gap}")
        return Verified(games, "The dice and the seating are those of the run's seed.", True)
    results = results_from([log], record.settings.rules, audit.tally, record)
    refuse(contradictions(log.folder, results))
    refuse(_changed_copies(log.folder, record))
    return Verified(
        games,
        "The dice and the seating are those of the run's seed, and no scheduled game is missing.\n"
        "Nothing else in the folder contradicts the log.",
        tally=audit.tally,
    )


def refuse(found: Iterable[str]) -> None:
    """Raise the first of these contradictions, if there is one."""
    for contradiction in found:
        raise Contradiction(contradiction)


def _check(
    log: Log, games: Iterable[tuple[int, Game]], audit: Audit | None, before: int = 0
) -> int:
    checked = 0
    for number, game in games:
        try:
            verify(game)
            if audit:
                audit.check(game)
        except Disagreement as error:
            raise Contradiction(str(log.error(number, str(error)))) from None
        report(before + (checked := checked + 1))
    return checked


def _changed_copies(folder: Path, record: RunRecord) -> Iterator[str]:
    """Each stored bot that is not the code that played. A folder may be shared without them."""
    for bot in record.bots:
        path = copy_path(folder, bot.name)
        snapshot = load_entrant(path).snapshot if path.is_file() else None
        if not snapshot or snapshot.stored in ("", snapshot.home):  # the run holds no copy
            continue
        copied = set(snapshot.files.values())
        recorded = set(bot.files.values())
        if not (copied <= recorded if snapshot.incomplete else copied == recorded):
            yield f"{printable(str(path))}: this is not the code that run.json records"
        for name, digest in snapshot.files.items():
            if (found := digest_of(Path(snapshot.stored, name))) and found != digest:
                yield f"{printable(str(path))}: its file {printable(name)} has been changed"
