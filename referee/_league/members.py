"""Whose each upload is, from week to week."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, count
from pathlib import Path

from referee._config.entrants import MAX_ENTRANTS, MAX_NAME
from referee._league.config import LeagueConfig
from referee._league.intake.entry import Entry
from referee._league.intake.latest import chosen, has_gone, newest
from referee._league.intake.matcher import Matcher
from referee._league.intake.parties import Parties, Party
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, tidy
from referee._league.state import League, Member
from referee._runs.diagnostics import file_name

_DEVICES = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)


class Intake:
    """The config's entries, by member. One by someone new adds a member to the league.

    `latest` is the one that each member is to play, and `gone` one that it had replaced before.
    `held` are those that could be by more than one person, with the author in doubt.
    """

    def __init__(self, league: League, config: LeagueConfig) -> None:
        self._league, roster = league, config.roster or Roster()
        exports: defaultdict[object, list[Author]] = defaultdict(list)
        for entry in config.entries:
            exports[entry.item, entry.export] += entry.sender.authors
        _renew_senders(league, config.entries)
        self.matcher = Matcher(roster, league.accounts, exports.values())
        retired_first = sorted(league.members.values(), key=lambda member: not member.retired)
        self._last = {s: member for member in retired_first for s in member.senders}
        senders = [*self._last, *(entry.sender for entry in config.entries)]
        self.parties = Parties(roster, self.matcher, senders)
        self._by_party: defaultdict[Party, list[Member]] = defaultdict(list)
        for member in league.members.values():
            self._by_party[self.party(member)].append(member)
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self.held: dict[Entry, Author] = {}
        # The config's own bots go first, so that a student's odds.py cannot take the name odds.
        for entry in sorted(config.entries, key=lambda entry: entry.entrant.bot.submitted):
            self._add(entry)
        if len(self.entries) > MAX_ENTRANTS:
            raise config.keys["bots"].error(f"more than the limit of {MAX_ENTRANTS} entrants")
        withdrawn = {node.text() for node in config.withdrawn}
        for name, member in list(league.members.items()):
            if name not in self.entries and not member.versions and name not in withdrawn:
                del league.members[name]
        self.latest = {name: chosen(entries) for name, entries in self.entries.items()}
        self.gone = {
            name: self.latest.pop(name)
            for name, member in league.members.items()
            if member.versions and name in self.latest
            if has_gone(member.versions[-1], self.latest[name])
        }

    def party(self, member: Member) -> Party:
        """Whom a member stands for. Its first sender decides, so a roster's slip moves only ids."""
        return self.parties.of(member.senders[0])

    def _add(self, entry: Entry) -> None:
        sender, party = entry.sender, self.parties.of(entry.sender)
        member = self._member_for(entry, party)
        if not member and not isinstance(party, str) and not _has_rows(party):
            doubtful = (author for author in sender.authors if self.matcher[author].doubts)
            if author := next(doubtful, None):
                self.held[entry] = author
                return
        if not member:
            member = self._new_member(entry, party)
            self._by_party[party].append(member)
        if (last := self._last.get(sender)) is not member:
            if last and sender != last.senders[0]:
                last.senders.remove(sender)
            member.senders += [sender] * (sender not in member.senders)
            self._last[sender] = member
        member.real_name |= entry.private
        self.entries[member.name].append(entry)

    def _member_for(self, entry: Entry, party: Party) -> Member | None:
        submitted, last = entry.entrant.bot.submitted, self._last.get(entry.sender)
        own = [member for member in self._by_party[party] if member.submitted == submitted]
        if any(member is last for member in own):
            return last
        if own and submitted:
            return min(own, key=lambda member: member.retired)
        # Only a roster can say that an upload was somebody else's.
        return None if last and _has_rows(party) and _has_rows(self.party(last)) else last

    def _new_member(self, entry: Entry, party: Party) -> Member:
        members, wanted = self._league.members, entry.entrant.name
        people = self.parties.people(party)
        if isinstance(party, str):
            declared = self.parties.declared.get(party)
            wanted = declared[0].team if declared and entry.private else entry.sender.team
        elif entry.website and len(people) == 1 and isinstance(people[0], Person):
            wanted = people[0].name or wanted
        wanted = wanted[:MAX_NAME] or "entrant"
        names = chain([wanted], (f"{wanted}-{n}" for n in count(2)))
        name = next(name for name in names if name not in members)
        members[name] = Member(
            name=name,
            stem=file_stem(name, {member.stem.casefold() for member in members.values()}),
            senders=[entry.sender],
            submitted=entry.entrant.bot.submitted,
        )
        return members[name]


def file_stem(name: str, taken: Collection[str]) -> str:
    """The name itself where every system takes it as a file name, and it is not `taken`."""
    is_safe = re.fullmatch(r"\w(?:[\w .,-]{0,50}\w)?", name) and not _DEVICES.match(name)
    stem = name if is_safe else file_name(name).removesuffix(".txt")
    stems = chain([stem], (f"{stem}-{n}" for n in count(2)))
    return next(stem for stem in stems if stem.casefold() not in taken)


def _renew_senders(league: League, entries: list[Entry]) -> None:
    """Bring up to date the members that go by a name alone, where an entry has that name."""
    by_name = {}
    for entry in entries:
        if entry.website:  # it may have been read as a plain submission before
            name = tidy(entry.source if entry.files[0] != entry.source else Path(entry.source).stem)
            by_name[True, name.casefold()] = entry
        elif not entry.entrant.bot.submitted:  # a file may have become a house bot
            by_name[False, entry.entrant.name.casefold()] = entry
    for member in league.members.values():
        for author in member.senders[0].authors:
            key = member.submitted, author.name.casefold()
            if (found := by_name.get(key)) and author.ids[0].kind in ("any", "config", "house"):
                member.senders = [found.sender]
                own = [entry for entry in entries if entry.sender == found.sender]
                member.retired = found not in newest(own)


def _has_rows(party: Party) -> bool:
    return not isinstance(party, str) and any(isinstance(who, Person) for who in party)
