"""Who gets a link, and which of the league's members each link stands for."""

from collections import Counter
from collections.abc import Iterable, Iterator

from referee._league.contest import Team
from referee._league.intake.roster import Person
from referee._league.intake.sender import Sender
from referee._league.season import Season
from referee._league.state import Member
from referee._output import Output

LINKS = "links.csv"
ORGANISER_LINK = "organiser-link.txt"


def link_holders(season: Season, teams: Iterable[Team]) -> list[tuple[str, str, Sender]]:
    """The key, name and sender of everyone who gets a link without joining.

    With a roster, that is each of its teams and each person in none. Without, it is each entrant
    that was handed in some other way than by one of these `teams`.
    """
    if not season.config.roster:
        joined = {team.sender for team in teams if not team.key}
        members = (m for m in season.league.members.values() if m.submitted and not m.retired)
        return [
            (f"entrant {m.name}", m.name, m.senders[0])
            for m in members
            if joined.isdisjoint(m.senders)
        ]
    holders = list(_in_roster(season))
    # Two people who cannot be told apart must not share a link.
    keys = Counter(key for key, _, _, _ in holders)
    return [(key, name, sender) for key, name, sender, _ in holders if keys[key] == 1]


def without_links(season: Season) -> list[str]:
    """Notices of whom no link serves: namesakes with no id, and those graded apart from a team."""
    names = Counter((key, name) for key, name, _, _ in _in_roster(season))
    namesakes = [
        f"{name} has no link, since the roster has that name {times} times; give each an id"
        for (_, name), times in names.items()
        if times > 1
    ]
    apart = {p for _, _, _, people in _in_roster(season) if len(people) > 1 for p in people}
    return namesakes + [
        f"{who} has a grade of their own, which the link that their team shares does not show; "
        f"send them feedback/{stem}.html"
        for who, stem in season.directory.own_pages.items()
        if who in apart
    ]


def members_by_team(season: Season, teams: Iterable[Team]) -> dict[int, Member]:
    """By team number: the member whose place and feedback the team is shown, if it has one."""
    members, member_of = season.league.members, season.directory.placement.member_of
    by_sender = {sender: member for member in members.values() for sender in member.senders}
    people = {key: people for key, _, _, people in _in_roster(season)}
    found = {}
    for team in teams:
        placed = {member_of[person] for person in people.get(team.key, ()) if person in member_of}
        # A team's link must not open the feedback of one of its people alone.
        if len(placed) == 1 and all(person in member_of for person in people[team.key]):
            found[team.number] = members[placed.pop()]
        elif member := by_sender.get(team.sender):
            found[team.number] = member
    return found


def own_pages(season: Season, teams: Iterable[Team]) -> dict[int, str]:
    """By team number: the stem of the page that a person has to themselves, for a set grade."""
    people = {key: people for key, _, _, people in _in_roster(season) if len(people) == 1}
    pages = season.directory.own_pages
    alone = ((team, people[team.key][0]) for team in teams if team.key in people)
    return {team.number: pages[person] for team, person in alone if person in pages}


def write_links(season: Season, teams: Iterable[Team], organiser: str, url: str) -> None:
    """Write the links, for the owner's eyes only. The organiser's is apart, so it is never sent."""
    ids = {key: " ".join(p.id for p in people) for key, _, _, people in _in_roster(season)}
    rows = [[team.name, team_link(team, url), ids.get(team.key, "")] for team in teams]
    columns = 3 if season.config.roster else 2
    output = Output(season.folder)
    output.write_sheet(
        LINKS, (row[:columns] for row in [["name", "link", "id"], *rows]), private=True
    )
    output.write(ORGANISER_LINK, organiser_link(organiser, url) + "\n", private=True)


def team_link(team: Team, url: str = "") -> str:
    return f"{url}team/{team.token}"


def organiser_link(token: str, url: str) -> str:
    return f"{url}organiser/{token}"


def _in_roster(season: Season) -> Iterator[tuple[str, str, Sender, list[Person]]]:
    roster, parties = season.config.roster, season.intake.parties
    for key, name in parties.names.items():
        yield f"team {key}", name, Sender((), name, is_team=True), parties.listed[key]
    for person in roster.people if roster else ():
        if not person.team:
            key = f"person {person.ids[0].value if person.ids else person.name}"
            yield key, person.name or person.id, person.sender, [person]
