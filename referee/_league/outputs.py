"""The last step of an update: writing the sheets, the notices and the pages."""

from collections.abc import Mapping

from referee._league.accounting import write_intake
from referee._league.advice import study_versions
from referee._league.grades import with_set_grades, write_grades
from referee._league.grading import Grade
from referee._league.job import Updated
from referee._league.notices import NOTICES, Notices, faulty
from referee._league.pages.write import write_pages
from referee._league.season import Season
from referee._league.sheets import as_results, standings_json, write_sheets
from referee._league.similarity.copies import write_copies
from referee._league.standings import RatedTables, movement
from referee._league.summary import summary
from referee._llm.transcripts import read_usage
from referee._output import Output
from referee._runs.results import Results
from referee._text import printable


def write_results(season: Season, standings: RatedTables, grades: Mapping[str, Grade]) -> Updated:
    """Write every file whose contents have changed, and describe the league as it now stands."""
    league, config, directory = season.league, season.config, season.directory
    folder, player = season.folder, season.player
    write_notices(season, standings)  # first, since it also gathers the pages' remarks
    grades = with_set_grades(grades, directory)
    results = write_figures(season, standings, grades)
    study_versions(league, standings, directory.withdrawn, folder, season.launch.workers)
    write_pages(season, standings, grades)
    # Last, so that the memory which the house bots keep is not added to the peak.
    copies = write_copies(league, config, directory.placement.ever, season.registry, folder)
    notices = write_notices(season, standings)
    league.is_unfinished = False
    season.save()
    moves = {rating.name: movement(league.history, rating.name) for rating in standings.ratings}
    updated = Updated(
        **standings_json(league, directory, results),
        folder=folder,
        entered={member.name: len(member.versions) for member in season.entered},
        changes={name: moved[1] for name, moved in moves.items() if moved},
        grades={name: grade.score for name, grade in grades.items()},
        games=player.games,
        tables=player.tables,
        grading_games=season.grading_games,
        notices=notices,
        copies=copies,
        usage=read_usage(*player.paid_runs),
    )
    return updated._told_as(summary(updated))


def write_figures(season: Season, standings: RatedTables, grades: Mapping[str, Grade]) -> Results:
    """Write the sheets and `ratings.json`, and return the results that they hold."""
    league, config = season.league, season.config
    directory, folder = season.directory, season.folder
    if config.grading:
        write_grades(league, config.grading, config.roster, directory, grades, folder)
    write_intake(league, folder)
    results = as_results(league, standings, config.settings)
    write_sheets(league, directory, results, grades, folder)
    return results


def write_notices(season: Season, standings: RatedTables | None = None) -> list[str]:
    """Write `notices.txt`, and return its lines. With no `standings`, none is about faults."""
    found = Notices(season.league, season.config, season.intake, season.directory, season.folder)
    notices = [*found, *(faulty(standings.tally) if standings else ()), *season.notices]
    notices = [printable(notice) for notice in dict.fromkeys(notices)]
    Output(season.folder).write(NOTICES, "".join(f"{notice}\n" for notice in notices))
    return notices
