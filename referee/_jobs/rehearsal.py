"""Checking a bot as a league with these terms will treat it, on whatever machine this is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from referee._arena import Arena, Terms, frozen, open_arena
from referee._bots.entrant import Entrant
from referee._bots.kinds import FileBot
from referee._bots.requirements import LIST
from referee._jobs.check import CheckResult, check_entrant
from referee._seats.sandbox.support import can_sandbox

IMITATED = CheckResult(
    "sandbox",
    True,
    "this machine has none, so it was imitated: house bots and outside files were hidden. "
    "Not tried: its limits on writing, its empty environment, and what other programs can see",
)


def check_entrants(
    entrants: Sequence[Entrant], terms: Terms, rehearse: bool
) -> Iterator[tuple[Entrant, list[CheckResult]]]:
    notes = [IMITATED] if rehearse and is_imitated(terms) else []
    with (rehearsal if rehearse else open_arena)(entrants, terms) as arena:
        for entrant in entrants:
            yield entrant, check_entrant(arena, entrant.name) + notes


def is_imitated(terms: Terms) -> bool:
    return terms.isolation == "sandbox" and not can_sandbox()


@contextmanager
def rehearsal(
    entrants: Sequence[Entrant], terms: Terms, workers: int | None = None
) -> Iterator[Arena]:
    """An arena in which these bots find no package or file that they would lack in the contest."""
    imitated = is_imitated(terms)
    with frozen(entrants, terms, ()) as taken:
        here = replace(terms, isolation="process") if imitated else terms
        bounded = [_bounded(entrant, imitated) for entrant in taken]
        with open_arena(bounded, here, workers=workers) as arena:
            yield arena


def _bounded(entrant: Entrant, imitated: bool) -> Entrant:
    if not (snapshot := entrant.snapshot):
        return entrant
    start = replace(snapshot.start, imitates="sandbox" if imitated else "packages")
    files = snapshot.files
    if isinstance(start, FileBot) and start.own == (start.file,):  # it would be handed in alone
        files = {n: d for n, d in files.items() if n == start.file or Path(n).name == LIST}
    return replace(entrant, snapshot=replace(snapshot, start=start, files=files, home=""))
