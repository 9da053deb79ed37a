"""The step of an update that takes in uploads, and settles whom each entrant stands for."""

from referee._league.directory import directory_of
from referee._league.placement import remember
from referee._league.season import Season
from referee._league.versions import take_in


def take_in_uploads(season: Season) -> None:
    """Give each changed upload a version or a refusal. No rated game is played."""
    league, config, intake = season.league, season.config, season.intake
    withdrawn = season.directory.withdrawn
    latest = {name: entry for name, entry in intake.latest.items() if name not in withdrawn}
    season.entered += take_in(league, latest, config, season.folder, season.date, season.models)
    # Again, since a person moves to a new team only once its upload has started.
    season.directory = directory_of(league, config, intake)
    remember(league, intake, season.directory.placement)
    season.save()
