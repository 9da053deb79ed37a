"""Whom a sender stands for: a team that has a name, or a set of people."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from referee._league.intake.matcher import Matcher, resembles
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, Sender, squashed

Identity = Person | Author
Party = str | frozenset[Identity]  # a team goes by its key


class Parties:
    """`senders` are all that the league has ever seen, since they show who is in which team."""

    def __init__(self, roster: Roster, matcher: Matcher, senders: Iterable[Sender]) -> None:
        self.matcher = matcher
        self.declared: defaultdict[str, list[Person]] = defaultdict(list)
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        in_teams = [person for person in roster.people if person.team]
        for person in in_teams:
            self._spellings[squashed(person.team)].add(_unspaced(person.team))
        for person in in_teams:
            self.declared[self.key(person.team)].append(person)
        senders = list(dict.fromkeys(senders))
        self._inferred = {self._team(s) for s in senders if self._is_plainly_a_team(s)}
        self._seen: defaultdict[str, dict[Identity, None]] = defaultdict(dict)
        for sender in senders:
            if isinstance(party := self.of(sender), str):
                people = (matcher[author].person for author in sender.authors)
                self._seen[party] |= dict.fromkeys(filter(None, people))

    def key(self, team: str) -> str:
        """A team's name run together, as Canvas writes it, unless that makes two teams one."""
        is_enough = squashed(team) and len(self._spellings[squashed(team)]) < 2
        return squashed(team) if is_enough else _unspaced(team)

    def of(self, sender: Sender) -> Party:
        team = self._team(sender)
        own = frozenset(map(self.matcher.identity, sender.authors))
        ids = [id for author in sender.authors for id in author.ids]
        if sender.is_team or (team in self._inferred and self._is_named_so(sender)):
            return team
        if ids and ids[0].kind in ("any", "config") and self.matcher[sender.authors[0]].person:
            return own
        names = (team, *(self.key(id.value) for id in ids if id.kind == "github"))
        return next((name for name in names if name in self.declared), own)

    def people(self, party: Party) -> list[Identity]:
        """A team is those whom the roster puts in it, and any in none who handed in for it."""
        if not isinstance(party, str):
            return sorted(party, key=lambda who: (getattr(who, "line", 0), str(who)))
        seen = (who for who in self._seen.get(party, ()) if not _has_team(who))
        return [*self.declared.get(party, ()), *seen]

    def behind(self, sender: Sender) -> list[Identity]:
        """Those whose upload it is. One who was once seen in a team may have left it since."""
        party, own = self.of(sender), set(map(self.matcher.identity, sender.authors))
        return [who for who in self.people(party) if who in own or _has_team(who)]

    def under_another_name(self, sender: Sender) -> Person | None:
        """The person whose id comes with a name that is not theirs, as a group's upload does."""
        if not self._is_named_so(sender):
            return None
        match = self.matcher[sender.authors[0]]
        person = match.person if match.how.endswith(" id") else None
        is_other = person and person.name and person not in self.matcher.named(sender.team)
        return person if is_other else None

    def _team(self, sender: Sender) -> str:
        """Canvas drops a name's punctuation, but gives the id of one who is in the team."""
        people = (self.matcher[author].person for author in sender.authors)
        own = (p.team for p in people if p and squashed(p.team) == sender.team)
        return self.key(
            next(chain(own, self._prefixes(sender)), sender.team) if sender.team else ""
        )

    def _prefixes(self, sender: Sender) -> Iterator[str]:
        """Teams that Moodle's `Group-First Last` may start with, as either can have hyphens."""
        for author in sender.authors[:1]:
            if author.ids and author.ids[0].kind == "moodle":
                is_split = author.name != sender.team
                parts = (f"{sender.team}-{author.name}" if is_split else author.name).split("-")
                has_left = is_split and not self.matcher[author].person
                for cut in reversed(range(1, len(parts))):
                    team, name = "-".join(parts[:cut]), "-".join(parts[cut:])
                    if self.key(team) in self.declared and (has_left or self.matcher.named(name)):
                        yield team

    def _is_plainly_a_team(self, sender: Sender) -> bool:
        person = self.under_another_name(sender)
        return person is not None and not resembles(sender.team, person.name)

    @staticmethod
    def _is_named_so(sender: Sender) -> bool:
        return (
            len(sender.authors) == 1 and bool(sender.team) and sender.authors[0].name == sender.team
        )


def _unspaced(team: str) -> str:
    return "".join(team.casefold().split())


def _has_team(who: Identity) -> bool:
    return isinstance(who, Person) and bool(who.team)
