"""Whom a sender stands for: a team that has a name, or a set of people."""

from collections import defaultdict
from collections.abc import Iterable

from referee._league.intake.matcher import Matcher, resembles
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, Sender, squashed

Identity = Person | Author
Party = str | frozenset[Identity]  # a team's name is run together, as Canvas writes it


class Parties:
    """`senders` are all that the league has ever seen, since they show who is in which team."""

    def __init__(self, roster: Roster, matcher: Matcher, senders: Iterable[Sender]) -> None:
        self.matcher = matcher
        self.declared: defaultdict[str, list[Person]] = defaultdict(list)
        for person in roster.people:
            if squashed(person.team):
                self.declared[squashed(person.team)].append(person)
        senders = list(dict.fromkeys(senders))
        self._inferred = {squashed(s.team) for s in senders if self._is_under_another_name(s)}
        self._seen: defaultdict[str, dict[Identity, None]] = defaultdict(dict)
        for sender in senders:
            if isinstance(party := self.of(sender), str):
                people = (matcher[author].person for author in sender.authors)
                self._seen[party] |= dict.fromkeys(filter(None, people))

    def of(self, sender: Sender) -> Party:
        team = squashed(sender.team) or sender.team
        own = frozenset(map(self.matcher.identity, sender.authors))
        ids = [id for author in sender.authors for id in author.ids]
        if sender.is_team or (team in self._inferred and self._is_named_so(sender)):
            return team
        if ids and ids[0].kind in ("any", "config") and self.matcher[sender.authors[0]].person:
            return own
        names = (team, *(squashed(id.value) for id in ids if id.kind == "github"))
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

    def _is_under_another_name(self, sender: Sender) -> bool:
        """Whether a person's id comes with a name that is not theirs, as a group's upload does."""
        if not self._is_named_so(sender):
            return False
        match = self.matcher[sender.authors[0]]
        name = match.person.name if match.person and match.how.endswith(" id") else ""
        return bool(name) and not resembles(sender.team, name)

    @staticmethod
    def _is_named_so(sender: Sender) -> bool:
        return (
            len(sender.authors) == 1 and bool(sender.team) and sender.authors[0].name == sender.team
        )


def _has_team(who: Identity) -> bool:
    return isinstance(who, Person) and bool(who.team)
