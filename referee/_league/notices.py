"""What the organiser must look at, and what a student is told of their own uploads."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from referee._bots.store import load_entrant
from referee._league.config import LeagueConfig
from referee._league.directory import Directory
from referee._league.intake.entry import Entry
from referee._league.intake.parties import Identity
from referee._league.intake.roster import Roster
from referee._league.intake.sender import Author, squashed
from referee._league.members import Intake
from referee._league.state import League, Member
from referee._ratings.tally import Tally
from referee._text import counted, excerpt, printable

NOTICES = "notices.txt"
_GAMES_A_FAULT = 4  # rarer faults are left to the table and the feedback
_HEADINGS = {
    "canvas": "Canvas ID",
    "brightspace": "Brightspace ID",
    "anonymous": "Anonymous ID",
    "moodle": "Identifier",
    "student": "Student ID",
    "email": "Email",
    "login": "Username",
}


class Notices:
    """Going through them also adds to the directory's `remarks`."""

    def __init__(
        self,
        league: League,
        config: LeagueConfig,
        intake: Intake,
        directory: Directory,
        folder: Path,
    ) -> None:
        self._intake, self._directory, self._folder = intake, directory, folder
        self._config, self._members = config, league.members
        present = [m for m in league.members.values() if m.name not in directory.withdrawn]
        self._retired = [member for member in present if member.retired]
        self._active = [member for member in present if not member.retired]

    def __iter__(self) -> Iterator[str]:
        yield from self._config.notices
        yield from self._in_doubt()
        for member in self._active:
            yield from self._passed_over(member)
        yield from self._moves()
        if roster := self._config.roster:
            yield from self._strangers(roster)
        else:
            yield from self._namesakes()
        for member in self._active:
            yield from self._failures(member)
        if gone := [m.name for m in self._active if m.name not in self._intake.latest]:
            names = "; ".join(gone)
            yield f"Not among the submissions now, so their last versions play on: {names}"
        if back := [member.name for member in self._active if _went_back(member)]:
            names = "; ".join(back)
            yield f"Back at an earlier version's code, so check that the export is new: {names}"
        if absent := [p for p in self._directory.absent if p not in self._directory.unsure]:
            yield f"Nothing handed in by: {'; '.join(map(str, absent))}"
        yield from self._on_the_site()

    def _in_doubt(self) -> Iterator[str]:
        for entry, author in self._intake.held.items():
            yield f"{entry.source} is not entered: {doubt(self._intake, author)}"
            for person in self._intake.matcher[author].doubts:
                self._tell_person(
                    person,
                    "An upload that may be yours was not entered, because it is not clear whose it "
                    "is. If it is yours, ask the organiser.",
                )

    def _passed_over(self, member: Member) -> Iterator[str]:
        name, version = member.name, len(member.versions)
        if gone := self._intake.gone.get(name):
            yield (
                f"{gone.source} is not entered: version {version} replaced it; "
                'to go back to it, put it in a later "folder"'
            )
        if not (latest := self._intake.latest.get(name)):
            return
        if latest.idle and not member.refused:
            listed = excerpt(", ".join(latest.idle), 200)
            yield f"{name}: {listed} is not what plays, since another bot lies beside it"
            self._tell(
                name,
                f"You also uploaded {listed}, and that is not what plays. If it is your bot, "
                "upload it alone, as bot.py or in a .zip.",
            )
        for entry in self._intake.entries[name]:
            if latest.from_roster and not entry.from_roster:
                yield f"{entry.source} is not entered: the roster gives its author a git repository"
                self._tell(name, "Your git repository is what plays, and not what you uploaded.")
            elif entry.item > latest.item:
                yield (
                    f"{entry.source} is not entered: it is in a later folder, "
                    f"but {entry.website} says that {latest.source} is newer"
                )
                self._tell(name, "You went back to an older upload. To play it, upload it afresh.")

    def _moves(self) -> Iterator[str]:
        placement = self._directory.placement
        for who, names in placement.torn.items():
            stays = placement.member_of.get(who)
            yield (
                f"{' and '.join(names)} are each by {who}, and nothing says which is newer, so "
                f"{f'{stays} keeps' if stays else 'none gets'} that id; withdraw one, or put it in "
                'a later "folder"'
            )
            for name in names:
                self._tell(name, "One author is in two entrants. Ask the organiser which counts.")
        for who, name in placement.waiting.items():
            yield f"{who} stays with {placement.member_of[who]} until the upload of {name} starts"
            reason = refused.message if (refused := self._members[name].refused) else ""
            self._tell_person(who, f"The newest upload by {who} cannot start: {reason}")
        for member in self._retired:
            self._tell(member.name, "This bot plays no more: its authors have a newer entrant.")

    def _strangers(self, roster: Roster) -> Iterator[str]:
        intake = self._intake
        for member in self._active:
            party, sender = intake.party(member), member.senders[-1]
            if not isinstance(party, str):
                for author in member.senders[0].authors:
                    if intake.matcher[author].doubts and member.name in intake.latest:
                        yield f"{member.name} has no id: {doubt(intake, author)}"
                    elif member.submitted and not intake.matcher[author].person:
                        who = member.name if len(party) == 1 else f"{author}, of {member.name},"
                        team = ', or a team\'s name under "team"' if sender.team else ""
                        remedy = f"put {_what_goes_where(author)} in their row{team}"
                        yield f"{who} is not in the roster, and plays without an id; {remedy}"
            elif party not in intake.parties.declared:
                known = "; ".join(map(str, self._directory.people[member.name])) or "nobody"
                yield (
                    f"{member.name} is taken for a team, and {known} is known to be in it; put "
                    f'"{sender.team}" under "team" in the row of each member, or correct the name'
                )
            elif latest := intake.latest.get(member.name):
                yield from self._outsiders(member, latest)
        yield from self._perhaps_teams()
        handed_in = any(entry.entrant.bot.submitted for entry in self._config.entries)
        if handed_in and not any(self._directory.people.values()) and roster.not_understood:
            listed = excerpt(", ".join(f'"{heading}"' for heading in roster.not_understood), 400)
            yield (
                f"Nobody matches the roster. These headings were not understood: {listed}; "
                'it knows "id", "name", "email", "login" and "team"'
            )

    def _perhaps_teams(self) -> Iterator[str]:
        """Among teams, "teamlovelace" beside Lovelace's id may be a team or a change of name."""
        intake = self._intake
        uploads = [(m, intake.latest[m.name]) for m in self._active if m.name in intake.latest]
        with_teams = {e.website for m, e in uploads if isinstance(intake.party(m), str)}
        for member, entry in uploads:
            name, person = entry.sender.team, intake.parties.under_another_name(entry.sender)
            if person and entry.website in with_teams and not isinstance(intake.party(member), str):
                yield (
                    f'"{name}" is taken for {person} alone; if it is a team, put "{name}" '
                    'under "team" in the row of each member, or else correct the name'
                )

    def _outsiders(self, member: Member, latest: Entry) -> Iterator[str]:
        for author in latest.sender.authors:
            person = self._intake.matcher[author].person
            if person and self._intake.parties.key(person.team) != self._intake.party(member):
                yield (
                    f"{person} handed in for {member.name}, but the roster "
                    f"{f'puts them in {person.team}' if person.team else 'gives them no team'}"
                )

    def _namesakes(self) -> Iterator[str]:
        by_name = defaultdict(list)
        for member in self._active:
            authors = member.senders[0].authors
            if member.real_name and len(authors) == 1:
                by_name[squashed(authors[0].name)].append(member.name)
        for name, names in by_name.items():
            if len(names) > 1:
                yield (
                    f"{' and '.join(names)} have {'one' if name else 'no'} name, and play apart; "
                    "a roster would tell who is who, and who is in which team"
                )

    def _failures(self, member: Member) -> Iterator[str]:
        name, version = member.name, len(member.versions)
        if member.refused:
            outcome = f"version {version} plays on" if version else "not entered"
            yield f"{name}: {outcome}, as the latest upload cannot start: {member.refused.message}"
        if member.refused and version and (latest := self._intake.latest.get(name)):
            old, new = load_entrant(self._folder / member.versions[-1].bot), latest.entrant
            if (old.limits, old.isolation) != (new.limits, new.isolation):
                yield (
                    f"{name}: version {version} keeps the limits and isolation that it entered "
                    "with, not the config's; withdraw them if it must not play so"
                )
        if member.stalled:
            yield f"{name}: version {version} no longer starts: {member.stalled.message}"

    def _on_the_site(self) -> Iterator[str]:
        aliases, unnamed = self._directory.aliases, []
        for member in self._active:
            name = member.name
            wanted = [person.alias for person in self._directory.people[name] if person.alias]
            if wanted and aliases[name] not in wanted:
                yield (
                    f'{name} is shown as {aliases[name]}: the alias "{wanted[0]}" is another '
                    "entrant's name; choose another in the roster"
                )
            entry = self._intake.latest.get(name)
            if aliases[name] == name and not wanted and entry and not entry.named:
                unnamed.append(name)
        # Beside submissions, a file that the config lists may be a student's late one.
        if unnamed and self._config.aliases and any(member.submitted for member in self._active):
            yield (
                f"The site shows these files' names: {excerpt('; '.join(unnamed), 400)}. To hide "
                'one, give it a "name" in the config, or put it in a "folder"'
            )

    def _tell(self, name: str, remark: str) -> None:
        if (remark := printable(remark)) not in self._directory.remarks[name]:
            self._directory.remarks[name].append(remark)

    def _tell_person(self, who: Identity, remark: str) -> None:
        if name := self._directory.placement.member_of.get(who):
            self._tell(name, remark)


def faulty(tally: Tally) -> Iterator[str]:
    """Those whose rating, and so their grade, says more of their faults than of their play."""
    for name, kinds in sorted(tally.faults.items()):
        games = tally.games_by_seat[name].total()
        if kinds and kinds.total() * _GAMES_A_FAULT >= games:
            faults = f"{counted(kinds.total(), 'fault')} in {counted(games, 'game')}"
            kind = max(sorted(kinds), key=kinds.__getitem__)
            yield f"{name}: {faults}, most often {kind}; its feedback page shows some"


def _went_back(member: Member) -> bool:
    digests = [version.digest for version in member.versions]
    return member.submitted and len(digests) > 2 and digests[-1] in digests[:-2]


def doubt(intake: Intake, author: Author) -> str:
    """Who an author could be, and what would settle it."""
    match = intake.matcher[author]
    names = " or ".join(map(str, match.doubts))
    if match.is_near:
        return (
            f"it may be by {names}; write the name in that row as the upload has it, or add a row"
        )
    if author.ids and author.ids[0].kind in ("any", "config"):
        return f"it could be by {names}; name it for the right one's id"
    return f"it could be by {names}; put {_what_goes_where(author)} in the right row of the roster"


def _what_goes_where(author: Author) -> str:
    for id in author.ids:
        if id.kind in _HEADINGS and (id.lasts or not author.name):
            return (
                f'"{"Participant " * (id.kind == "moodle")}{id.value}" under "{_HEADINGS[id.kind]}"'
            )
        if id.kind == "moodle":
            return f'"{author.name}" under "name" and "Participant {id.value}" under "Identifier"'
    return f'"{author}" under "name" or "id"'
