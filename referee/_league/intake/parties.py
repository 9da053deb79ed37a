"""Whom a sender stands for: a team that has a name, or a set of people."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from referee._league.intake.matcher import Matcher
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, Sender, squashed
from referee._league.state import Member

Identity = Person | Author
Party = str | frozenset[Identity]  # a team goes by its `team_key`


def team_key(name: str) -> str:
    return "".join(name.casefold().split())


def teams_of(roster: Roster, members: Iterable[Member] = ()) -> dict[str, list[Person]]:
    """The roster's teams by name. One name in several sections is a team in each.

    Sections stay together where a team that is among `members` already has people in them, and
    where the roster itself writes a section after the team's name.
    """
    by_key: defaultdict[str, list[Person]] = defaultdict(list)
    for person in filter(lambda person: person.team, roster.people):
        by_key[team_key(person.team)].append(person)
    entered = {member.team or team_key(member.name): member.ids for member in members}
    teams: defaultdict[str, list[Person]] = defaultdict(list)
    for key, people in by_key.items():
        name, sections = people[0].team, {person.section for person in people}
        known = {person.section for person in people if person.id in entered.get(key, ())}
        if _without_section(people) != name:
            teams[name] += people
            continue
        for person in people:
            own = f"{name} ({person.section})"
            together = len(sections) == 1 or person.section in known
            teams[name if together and team_key(own) not in entered else own].append(person)
    return dict(teams)


def _without_section(people: list[Person]) -> str:
    """The name of these people's team, with "Red" for "Red (A)" if one of them is in section A."""
    name = people[0].team
    return min((name.removesuffix(f" ({person.section})") for person in people), key=len)


class Parties:
    """`listed` has the people of each team in the roster, and `names` each such team's name."""

    def __init__(
        self, roster: Roster, matcher: Matcher, members: Collection[Member], senders: list[Sender]
    ) -> None:
        self._matcher, teams = matcher, teams_of(roster, members)
        self.names = {team_key(name): name for name in teams}
        self.listed = {team_key(name): people for name, people in teams.items()}
        self.team_of = {person: key for key, people in self.listed.items() for person in people}
        # Each team that a name may mean, with its key as the roster or a website writes it.
        self._called: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for key, people in self.listed.items():
            self._called[squashed(people[0].team)][key] = team_key(people[0].team)
            self._called[squashed(key)].setdefault(key, key)
            short = _without_section(people)
            self._called[squashed(short)].setdefault(key, team_key(short))
        for key in (team_key(sender.team) for sender in senders if sender.is_team):
            if not self.listed or squashed(key) not in self._called:
                self._called[squashed(key)][key] = key
        # A team that only a website knows is those who have handed in for it.
        self._stated: defaultdict[str, dict[Identity, None]] = defaultdict(dict)
        for sender in senders:
            if isinstance(party := self.of(sender), str):
                found = (matcher[author].person for author in sender.authors)
                self._stated[party] |= {p: None for p in found if p and not p.team}

    def teams(self, sender: Sender) -> list[str]:
        """The teams that an upload may be for: the one that it names, or else its authors'."""
        people = [person for a in sender.authors if (person := self._matcher[a].person)]
        own = list(dict.fromkeys(self.team_of[p] for p in people if p in self.team_of))
        for name in self._team_names(sender, people):
            alike = self._called.get(squashed(name), {}) if squashed(name) else {}
            # Canvas drops a name's punctuation, but gives the id of one who is in the team.
            named = [key for key in own if key in alike] or self.called(name)
            if named and (not own or named[0] in self.listed):
                return named
        return own or [team_key(sender.team)] * sender.is_team

    def called(self, name: str) -> list[str]:
        """The teams of this name. Punctuation counts only where it tells two of them apart."""
        found = self._called.get(squashed(name), {})
        exact = [key for key, written in found.items() if team_key(name) in (key, written)]
        return exact or (list(found) if squashed(name) else [])

    def of(self, sender: Sender) -> Party:
        teams = self.teams(sender)
        return teams[0] if len(teams) == 1 else self.authors(sender)

    def authors(self, sender: Sender) -> frozenset[Identity]:
        return frozenset(map(self._matcher.identity, sender.authors))

    def people(self, party: Party) -> list[Identity]:
        if isinstance(party, str):
            return [*self.listed.get(party, self._stated[party])]
        return sorted(party, key=lambda who: (getattr(who, "line", 0), str(who)))

    def is_listed(self, party: Party) -> bool:
        """Whether the roster knows the team, or any of the people."""
        if isinstance(party, str):
            return party in self.listed
        return any(isinstance(who, Person) for who in party)

    def _team_names(self, sender: Sender, people: list[Person]) -> Iterator[str]:
        """The names in an upload that may be a team's. A person's own name or id is none."""
        if sender.is_team:
            yield sender.team
            return
        ids = [id for author in sender.authors for id in author.ids]
        kind = ids[0].kind if ids else ""
        if people and (kind in ("any", "config") or people[0] in self._matcher.named(sender.team)):
            return
        yield sender.team
        yield from (id.value for id in ids if id.kind == "github")
        if kind == "moodle":  # older versions write Group-First Last, and either may have hyphens
            parts = sender.team.split("-")
            yield from ("-".join(parts[:cut]) for cut in reversed(range(1, len(parts))))
