"""Whose each upload is, from week to week."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, count

from msgspec.structs import replace

from referee._config.entrants import MAX_NAME
from referee._config.submissions import MAX_ENTRANTS
from referee._errors import suggest
from referee._league.gathering import GatheredConfig
from referee._league.intake.entry import Entry
from referee._league.intake.folder import kept_plain
from referee._league.intake.latest import chosen, has_gone
from referee._league.intake.ledger import Ledger
from referee._league.intake.lookup import Lookup
from referee._league.intake.matcher import Matcher
from referee._league.intake.parties import Parties, Party
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, Id, Sender, squashed
from referee._league.overrides import ends_in, is_named
from referee._league.state import League, Member
from referee._runs.diagnostics import file_name
from referee._text import excerpt

_DEVICES = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)


class Intake:
    """The config's entries, by member. One by someone new adds a member to the league.

    `latest` is the one that each member is to play. A member has none if its newest are `tied`, or
    if it is `gone` and has left in view one that it had replaced. `held` are the entries that wait
    for the organiser to say whose they are, each with its `doubt`.
    """

    def __init__(self, league: League, config: GatheredConfig) -> None:
        self._league, roster = league, config.roster or Roster()
        self.members, self._ledger = league.members, Ledger(league.files)
        self.is_taken_in = False  # whether `latest` have become versions, or been refused
        entries = _with_known_names(config.entries, league)
        self.lookup = Lookup(roster, league.members, entries)
        entries = self._with_rulings(entries, config)
        exports: defaultdict[object, list[Author]] = defaultdict(list)
        for entry in entries:
            exports[entry.item, entry.export] += entry.sender.authors * (not entry.doubt)
        self.matcher = Matcher(roster, league.accounts, exports.values())
        retired_first = sorted(league.members.values(), key=lambda member: not member.retired)
        self._last = {s: member for member in retired_first for s in member.senders}
        senders = [*self._last, *(entry.sender for entry in entries if not entry.doubt)]
        self.parties = Parties(roster, self.matcher, league.members.values(), senders)
        self._give_teams_their_members()
        self._by_party: defaultdict[Party, list[Member]] = defaultdict(list)
        for member in league.members.values():
            self._by_party[self.party(member)].append(member)
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self.held: list[Entry] = []
        # The config's own bots go first, so that a student's odds.py cannot take the name odds.
        for entry in sorted(self._with_clashes(entries), key=lambda e: e.entrant.bot.submitted):
            self._add(entry)
        if len(self.entries) > MAX_ENTRANTS:
            raise config.keys["bots"].error(f"more than the limit of {MAX_ENTRANTS} entrants")
        ruled = {*(node.text() for node in config.withdrawn), *(r.who for r in config.overrides)}
        for name, member in list(league.members.items()):
            if name not in self.entries and not member.versions and name not in ruled:
                del league.members[name]
        self.latest: dict[str, Entry] = {}
        self.tied: dict[str, list[Entry]] = {}
        self.gone: dict[str, Entry] = {}
        for name, own in self.entries.items():
            version = next(reversed(league.members[name].versions), None)
            if len(last := chosen(own)) > 1:
                self.tied[name] = last
            elif version and has_gone(version, last[0]):
                self.gone[name] = last[0]
            else:
                self.latest[name] = last[0]

    def party(self, member: Member) -> Party:
        """Its team, or else whom its first sender is now: a mistaken id moves no bot to another."""
        return member.team or self.parties.authors(member.senders[0])

    def teams(self, entry: Entry) -> list[str]:
        """The teams that a held entry may be for."""
        is_known = all(author in self.matcher.accounts for author in entry.sender.authors)
        return self.parties.teams(entry.sender) if is_known else []

    def doubts(self, entry: Entry) -> list[Person]:
        """Those whose upload a held entry may be."""
        authors = [a for a in entry.sender.authors if a in self.matcher.accounts]
        in_teams = [
            person for team in self.teams(entry) for person in self.parties.listed.get(team, ())
        ]
        return in_teams or [person for author in authors for person in self.matcher[author].doubts]

    def _with_rulings(self, entries: list[Entry], config: GatheredConfig) -> list[Entry]:
        """The entries, with their arrival and with any sender that `overrides` gives them."""
        entries = [replace(entry, arrival=self._ledger.arrival(entry)) for entry in entries]
        named = ((ruling, text) for ruling in config.overrides for text in ruling.uploads)
        for place, (ruling, text) in enumerate(named, 1):
            sender = self.lookup.sender(ruling.who, ruling.node)
            meant = [n for n, entry in enumerate(entries) if is_named(entry, text)]
            records = self._league.files
            if not meant and not any(ends_in(r.folder, r.export, r.file, text) for r in records):
                hint = suggest(text, [entry.source for entry in entries if entry.files])
                raise ruling.node.error(
                    f'no upload is called "{excerpt(text)}"{hint or "; intake.csv lists them"}'
                )
            for n in meant:
                if entries[n].ruling and entries[n].sender != sender:
                    raise ruling.node.error(f'"{excerpt(text)}" is given to two people; keep one')
                entries[n] = replace(
                    entries[n], sender=sender, ruling=place, doubt="", private=True
                )
        return entries

    def _give_teams_their_members(self) -> None:
        """A team that has no member yet takes over the one that its people have, if they do."""
        members = self._league.members.values()
        for member in members:
            if member.team not in self.parties.listed:
                member.team = ""
        taken = {(member.team, member.submitted) for member in members}
        for member in sorted(members, key=_claim, reverse=True):
            party = self.parties.of(member.senders[0])
            is_free = (party, member.submitted) not in taken or not member.senders[0].authors
            if not member.team and isinstance(party, str) and is_free:
                member.team = party
                taken.add((party, member.submitted))

    def _with_clashes(self, entries: list[Entry]) -> list[Entry]:
        """The entries, with a doubt on any two under one team's name in one export.

        Canvas and Moodle export one upload for each group, so these come from two groups.
        """
        groups: defaultdict[object, list[Entry]] = defaultdict(list)
        for entry in entries:
            is_grouped = entry.website in ("canvas", "moodle") and not entry.doubt
            if is_grouped and (entry.sender.authors or entry.ruling):
                team = self.parties.of(entry.sender)
                if isinstance(team, str) and (
                    entry.ruling or squashed(entry.sender.team) == squashed(team)
                ):
                    groups[entry.item, entry.export, entry.website, team].append(entry)
        clashing = {
            e for group in groups.values() for e in group if len(group) > 1 and not e.ruling
        }
        doubt = (
            "two groups in its export have this name (give each its own in the roster, or if the "
            "files are from two exports, keep each in its own folder or zip)"
        )
        return [replace(entry, doubt=doubt) if entry in clashing else entry for entry in entries]

    def _add(self, entry: Entry) -> None:
        sender, submitted = entry.sender, entry.entrant.bot.submitted
        member = None if entry.doubt else self._kept_by(entry)
        if not member and not entry.doubt:
            member = self._member_for(sender, party := self.parties.of(sender), submitted)
            if len(self.parties.teams(sender)) > 1:
                entry = replace(entry, doubt="it could be for more than one team")
            elif not (member or self.parties.is_listed(party)) and self.doubts(entry):
                entry = replace(entry, doubt="it is not clear whose it is")
            elif not member:
                self._by_party[party].append(member := self._new_member(entry, party))
        if entry.doubt or not member:
            self.held.append(entry)
            return
        member.senders += [sender] * (sender not in member.senders)
        member.real_name |= entry.private
        self._last[sender] = member
        self.entries[member.name].append(entry)

    def _kept_by(self, entry: Entry) -> Member | None:
        """The team that an upload was entered for. It stays theirs if its author leaves them."""
        member = self._league.members.get(self._ledger.entrant(entry))
        return (
            member if member and member.team in self.parties.listed and not entry.ruling else None
        )

    def _member_for(self, sender: Sender, party: Party, submitted: bool) -> Member | None:
        last = self._last.get(sender)
        own = [member for member in self._by_party[party] if member.submitted == submitted]
        if any(member is last for member in own):
            return last
        if own and submitted:
            return min(own, key=lambda member: member.retired)
        if not last or party in self.parties.listed or last.team in self.parties.listed:
            return None
        # Only a roster can say that an upload was somebody else's.
        return None if all(map(self.parties.is_listed, (party, self.party(last)))) else last

    def _new_member(self, entry: Entry, party: Party) -> Member:
        members, wanted = self._league.members, entry.entrant.name
        people = self.parties.people(party)
        if isinstance(party, str):
            listed = self.parties.names.get(party, "")
            wanted = listed if entry.entrant.bot.submitted and listed else entry.sender.team
        elif (entry.website or entry.ruling) and len(people) == 1:
            wanted = people[0].name or (str(people[0]) if entry.ruling else wanted)
        wanted = wanted[:MAX_NAME] or "entrant"
        names = chain([wanted], (f"{wanted}-{n}" for n in count(2)))
        name = next(name for name in names if name not in members)
        members[name] = Member(
            name=name,
            stem=file_stem(name, {member.stem.casefold() for member in members.values()}),
            senders=[entry.sender],
            team=party if isinstance(party, str) else "",
            submitted=entry.entrant.bot.submitted,
        )
        return members[name]


def file_stem(name: str, taken: Collection[str]) -> str:
    """The name itself where every system takes it as a file name, and it is not `taken`."""
    is_safe = re.fullmatch(r"\w(?:[\w .,-]{0,50}\w)?", name) and not _DEVICES.match(name)
    stem = name if is_safe else file_name(name).removesuffix(".txt")
    stems = chain([stem], (f"{stem}-{n}" for n in count(2)))
    return next(stem for stem in stems if stem.casefold() not in taken)


def _with_known_names(entries: list[Entry], league: League) -> list[Entry]:
    """The entries, where a name that the league already knows means what it did before.

    A plain submission stays one, though its name fits a website's. A bot that the config lists is
    known by its name alone, since a file may have become a house bot.
    """
    listed = {e.entrant.name.casefold(): e.sender for e in entries if not e.entrant.bot.submitted}
    plain: dict[Id, Sender] = {}
    for member in league.members.values():
        if not member.submitted and member.name.casefold() in listed:
            member.senders = [listed[member.name.casefold()]]
        for sender in member.senders:
            for author in sender.authors:
                if member.submitted:
                    plain |= dict.fromkeys(author.ids[:1], sender)
                elif author.name.casefold() in listed:
                    member.senders = [listed[author.name.casefold()]]
    return [own for entry in entries for own in kept_plain(entry, plain)]


def _claim(member: Member) -> tuple[bool, int, str]:
    """A team goes on with its member that still plays, has most people, and is newest."""
    return not member.retired, len(member.ids), member.versions[-1].date if member.versions else ""
