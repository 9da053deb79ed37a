"""Folders from before 2.0, which have no ledger of referee's files, and their stored results."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_OF_A_RUN = ("ratings.json", "ratings.csv", "diagnostics/entrants/*.txt")
_OF_A_LEAGUE = (
    *("ratings.json", "ratings.csv", "history.csv", "grades.csv", "intake.csv"),
    *("notices.txt", "copies.txt", "site/terms.yaml", "site/.nojekyll"),
)
_PAGES = ("*report.html", "*game-*.html")  # beside any log
_LEAGUE_PAGES = ("site/index.html", "site/entrants/*.html", "feedback/*.html")
_ICON = b"rx='7' fill='%23155e4b'"  # in the head of every page that those releases wrote


def unlisted_output(folder: Path) -> Iterator[str]:
    """The files that an earlier release wrote here, as paths from the folder.

    Whether anyone has edited them since cannot be told.
    """
    is_league, is_run = (folder / "league.json").is_file(), (folder / "run.json").is_file()
    for pattern in _OF_A_LEAGUE * is_league + _OF_A_RUN * is_run:
        for path in filter(Path.is_file, folder.glob(pattern)):
            yield path.relative_to(folder).as_posix()
    for pattern in _PAGES + _LEAGUE_PAGES * is_league:
        for path in filter(_is_our_page, folder.glob(pattern)):
            yield path.relative_to(folder).as_posix()


def _is_our_page(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return _ICON in file.read(4096)
    return False


def outdated_figures(versions: Mapping[str, str]) -> tuple[str, ...]:
    """The keys of stored ratings that a run's release worked out by another method than today's."""
    is_early = versions.get("referee", "").startswith(("1.0.", "1.1."))
    return ("low", "high", "score_low", "score_high", "better_than_next") * is_early
