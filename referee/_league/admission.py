"""The step of an update that takes in uploads, and settles whom each entrant stands for."""

from collections.abc import Callable, Collection

from referee._league.accounting import mark_disowned, record_files
from referee._league.directory import directory_of
from referee._league.placement import remember
from referee._league.season import Season
from referee._league.state import Member
from referee._league.versions import take_in


def take_in_uploads(
    season: Season,
    skip: Collection[str] = (),
    on_refusal: Callable[[list[Member]], object] = lambda members: None,
) -> None:
    """Give each changed upload a version or a refusal, unless its member is one to `skip`.

    No rated game is played. `on_refusal` is called as soon as members are newly refused.
    """
    league, config, intake = season.league, season.config, season.intake
    left_out = season.directory.withdrawn.union(skip)
    latest = {name: entry for name, entry in intake.latest.items() if name not in left_out}
    season.entered += take_in(
        league, latest, config, season.folder, season.date, season.models, on_refusal
    )
    intake.is_taken_in = True
    settle_members(season)


def settle_members(season: Season) -> None:
    """Save who belongs where: a person moves to a new team only once its upload has started."""
    league, config, intake = season.league, season.config, season.intake
    mark_disowned(league, intake)
    season.directory = directory_of(league, config, intake)
    remember(league, intake, season.directory.placement)
    record_files(league, config, intake, season.directory, season.date)
    season.save()
