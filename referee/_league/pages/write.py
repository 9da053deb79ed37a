"""Writing `site/` and `feedback/`."""

from collections.abc import Iterable, Mapping

from referee._league.grades import set_grade
from referee._league.grading import Grade
from referee._league.pages.feedback import FeedbackPages
from referee._league.pages.publish import Publisher
from referee._league.pages.site import Site
from referee._league.season import Season
from referee._league.standings import RatedTables
from referee._league.state import Member
from referee._output import Output


def write_pages(season: Season, standings: RatedTables, grades: Mapping[str, Grade]) -> None:
    """Write both folders, and delete our old pages: one may show a name that is now private."""
    output, publisher = Output(season.folder), Publisher(season, standings)
    site = Site(publisher.public, publisher.replays.game)
    output.prune("site/entrants", keep=[f"site/{path}" for path in site.entrant_pages])
    for path, text in site.files():
        output.write(f"site/{path}", text)
    feedback = FeedbackPages(season, standings, publisher, site, grades)
    members = (season.league.members[name] for name in publisher.profiles)
    pages = {f"feedback/{member.stem}.html": member for member in members}
    own = {f"feedback/{stem}.html": who for who, stem in season.directory.own_pages.items()}
    output.prune("feedback", keep={*pages, *own})
    for path, member in pages.items():
        output.write(path, feedback.page(member))
    for path, who in own.items():
        name = season.directory.placement.member_of.get(who, "")
        grade = set_grade(season.directory.set_grades[who], grades.get(name))
        if name in publisher.profiles:
            output.write(path, feedback.page(season.league.members[name], grade))
        else:
            output.write(path, site.render("ruling.html", (), name=str(who), grade=grade))


def write_feedback(
    season: Season, standings: RatedTables, grades: Mapping[str, Grade], members: Iterable[Member]
) -> None:
    """Write only these members' feedback."""
    output, publisher = Output(season.folder), Publisher(season, standings)
    site = Site(publisher.public, publisher.replays.game)
    feedback = FeedbackPages(season, standings, publisher, site, grades)
    for member in members:
        output.write(f"feedback/{member.stem}.html", feedback.page(member))
