"""Whom the organiser means by a name or an id in the config."""

from collections.abc import Mapping

from referee._errors import suggest
from referee._league.intake.entry import Entry
from referee._league.intake.parties import team_key, teams_of
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, Id, Sender, words
from referee._league.state import Member
from referee._text import excerpt
from referee._yaml import Node


class Lookup:
    """A person in the roster comes first, then a team, an entrant, and an author of an upload."""

    def __init__(self, roster: Roster, members: Mapping[str, Member], entries: list[Entry]) -> None:
        self._people, self._members = roster.people, members
        self._teams = {team_key(name): name for name in teams_of(roster, members.values())}
        senders = [*(s for m in members.values() for s in m.senders), *(e.sender for e in entries)]
        self._senders = list(dict.fromkeys(senders))

    def find(self, text: str, node: Node) -> Person | Member | Sender | None:
        """Raises, at `node`, if the text could mean two people."""
        id, name = Id.of("any", text.removeprefix("#")).value, sorted(words(text))
        people = (
            [p for p in self._people if text == p.id]
            or [p for p in self._people if any(i.value == id and i.lasts for i in p.ids)]
            or [p for p in self._people if name and name == sorted(words(p.name))]
            or [p for p in self._people if text == p.alias]
        )
        if len(people) == 1:
            return people[0]
        if team := self._teams.get(team_key(text)):
            return Sender((), team, is_team=True)
        if not people and text in self._members:
            return self._members[text]
        authors: dict[object, Author] = {}
        for author in (author for sender in self._senders for author in sender.authors):
            if text in (author.id, author.name):
                authors.setdefault(next((i for i in author.ids if i.lasts), author.name), author)
        if len(people) > 1 or len(authors) > 1:
            meant = [*map(str, people)] or [f"{a} ({a.id})" for a in authors.values()]
            raise node.error(f'"{excerpt(text)}" could be {" or ".join(meant)}; use an id')
        if not authors:
            return next((s for s in self._senders if s.is_team and s.team == text), None)
        (author,) = authors.values()
        return next((s for s in self._senders if s.authors == (author,)), Sender((author,)))

    def one(self, text: str, node: Node) -> Person | Member | Sender:
        """As `find`, but raises if it means nobody."""
        if (found := self.find(text, node)) is not None:
            return found
        known = [*self._members, *(word for p in self._people for word in (p.id, p.name) if word)]
        remedy = "; if they have left the roster, give their name" if self._people else ""
        what = "is no entrant and nobody in the roster" if self._people else "is no entrant"
        raise node.error(f'"{excerpt(text)}" {what}{suggest(text, known) or remedy}')

    def sender(self, text: str, node: Node) -> Sender:
        """The sender of an upload that is ruled to be theirs."""
        found = self.one(text, node)
        if isinstance(found, Member):
            team = self._teams.get(found.team)
            return Sender((), team, is_team=True) if team else found.senders[0]
        return found.sender if isinstance(found, Person) else found
