"""`replay LEAGUE --verify`: each of its runs, and the standings that rest on them."""

from contextlib import suppress
from pathlib import Path

import msgspec

from referee._jobs.verify import Contradiction, Verified, refuse, verify_log
from referee._league.state import STATE, read_league, run_folder
from referee._league.tables import PlayedTable, tally_of
from referee._ratings.tally import Tally
from referee._runs.log import RECORD, Log
from referee._runs.results import read_results
from referee._runs.stored_results import contradictions
from referee._text import counted, printable


def verify_league(folder: Path) -> Verified:
    """Check every run of the league, and its results against their logs. Raises `Contradiction`."""
    league = read_league(folder)
    finished = {run_folder(folder, run) for update in league.updates for run in update.runs}
    runs = sorted(record.parent for record in folder.glob(f"runs/*/{RECORD}"))
    for gone in sorted(finished.difference(runs)):
        raise Contradiction(f"{printable(str(gone))}: {STATE} counts this run, but it is missing")
    games = 0
    for run in runs:
        verified = verify_log(Log(run), games)
        if verified.unfinished and run in finished:
            raise Contradiction(
                f"{printable(str(run))}: {STATE} counts this run, but it lacks games"
            )
        if verified.tally:
            _check_summary(run / "tables.json", verified.tally)
        games += verified.games
    graded = 0
    for record in sorted(folder.glob(f"grading/**/{RECORD}")):
        if "bots" not in record.relative_to(folder).parts[3:-1]:  # a bot may have such a file
            graded += verify_log(Log(record.parent), games + graded).games
    standings = "The league's standings are those that the logs give."
    if league.is_unfinished:
        standings = "Its standings were not checked, since an update or a server has yet to end."
    elif league.history:
        results = read_results([folder])
        refuse(contradictions(folder, results))
        places = league.history[-1].places
        for rating in results.ratings:
            place = places[rating.name]
            if place.games != rating.games or abs(place.elo - rating.elo) > 0.02:
                raise Contradiction(
                    f"{printable(str(folder / STATE))}: the standing of {printable(rating.name)} "
                    "is not the one that the logs give"
                )
    return Verified(
        games,
        f"In {counted(len(runs), 'run')}, the dice and the seating are those of the run's seed.\n"
        + standings
        + f" Its {counted(graded, 'grading game')} were verified too." * bool(graded),
        bool(league.pending),
    )


def _check_summary(path: Path, tally: Tally) -> None:
    """An update rates a run from this summary of it, and makes it again if it cannot be read."""
    try:
        tables = msgspec.json.decode(path.read_bytes(), type=list[PlayedTable])
    except (OSError, msgspec.DecodeError):
        return
    with suppress(LookupError, ValueError):
        told = tally_of(tables, {label: label for table in tables for label in table.labels})
        if told.pairs == tally.pairs:
            return
    raise Contradiction(f"{printable(str(path))}: its results are not those of the log beside it")
