"""What the organiser must look at, and what a student is told of their own uploads."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from referee._bots.store import load_entrant
from referee._league.directory import Directory
from referee._league.gathering import GatheredConfig
from referee._league.intake.entry import Entry
from referee._league.intake.gradebook import Gradebook
from referee._league.intake.latest import newest
from referee._league.intake.parties import Identity, team_key
from referee._league.intake.roster import Roster
from referee._league.intake.sender import Author, squashed
from referee._league.members import Intake
from referee._league.overrides import ruling_line
from referee._league.state import League, Member
from referee._ratings.tally import Tally
from referee._text import counted, excerpt, printable

NOTICES = "notices.txt"
_GAMES_A_FAULT = 4  # rarer faults are left to the table and the feedback
_PASTE = "To settle it, put this under overrides:"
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
        config: GatheredConfig,
        intake: Intake,
        directory: Directory,
        folder: Path,
    ) -> None:
        self._intake, self._directory, self._folder = intake, directory, folder
        self._config, self._members, self._leads = config, league.members, league.copy_leads
        present = [m for m in league.members.values() if m.name not in directory.withdrawn]
        self._retired = [member for member in present if member.retired]
        self._active = [member for member in present if not member.retired]

    def __iter__(self) -> Iterator[str]:
        yield from self._config.notices
        yield from self._in_doubt()
        for member in self._active:
            yield from self._passed_over(member)
            yield from self._lateness(member)
        yield from self._moves()
        if roster := self._config.roster:
            yield from self._strangers(roster)
        else:
            yield from self._namesakes()
            yield from self._renamed()
        for member in self._active:
            yield from self._failures(member)
        present = self._intake.latest.keys() | self._intake.tied
        if gone := [m.name for m in self._active if m.name not in present and m.versions]:
            names = "; ".join(gone)
            yield f"Not among the submissions now, so their last versions play on: {names}"
        if back := [member.name for member in self._active if _went_back(member)]:
            names = "; ".join(back)
            yield f"Back at an earlier version's code, so check that the export is new: {names}"
        if absent := [p for p in self._directory.absent if p not in self._directory.unsure]:
            yield f"Nothing handed in by: {'; '.join(map(str, absent))}"
        yield from self._on_the_site()
        yield from (f"Possibly copied, as copies.txt shows: {lead}" for lead in self._leads)

    def _in_doubt(self) -> Iterator[str]:
        intake = self._intake
        for entry in intake.held:
            doubts = intake.doubts(entry)
            teams = [
                intake.parties.names[t] for t in intake.teams(entry) if t in intake.parties.names
            ]
            keys = teams or [person.id or person.name for person in doubts]
            own = next((a.id for a in entry.sender.authors if a.id), entry.entrant.name)
            keys = keys or [entry.likely or ("THEIR_ID" if self._config.roster else own)]
            could = f". It may be by {' or '.join(teams or map(str, doubts))}" if doubts else ""
            lines = " or ".join(ruling_line(key, "upload", _path_of(entry)) for key in keys)
            yield f"{entry.source} is not entered: {entry.doubt}{could}. {_PASTE} {lines}"
            for person in doubts:
                self._tell_person(
                    person,
                    "An upload that may be yours was not entered, because it is not clear whose it "
                    "is. If it is yours, ask the organiser.",
                )

    def _passed_over(self, member: Member) -> Iterator[str]:
        name, version = member.name, len(member.versions)
        if gone := self._intake.gone.get(name):
            yield (
                f"{gone.source} is not entered: version {version} replaced it. To go back to it, "
                f"put this under overrides: {self._choice(member, gone)}"
            )
        if tied := self._intake.tied.get(name):
            yield (
                f"{name}: nothing says which is the latest of {' and '.join(map(_path_of, tied))}, "
                f"so none is entered. {_PASTE} {' or '.join(self._choice(member, e) for e in tied)}"
            )
            self._tell(
                name, "It is not clear which of your uploads is the latest. Ask the organiser."
            )
        if not (latest := self._intake.latest.get(name)):
            return
        if latest.idle and not member.refused:
            listed = excerpt(", ".join(latest.idle), 200)
            yield f"{name}: {listed} is not what plays, since the bot neither is nor imports it"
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

    def _lateness(self, member: Member) -> Iterator[str]:
        """A late upload plays, and the organiser is told how to undo that."""
        if not member.versions or member.pinned or not member.current.late:
            return
        who = self._who(member)
        late = f"{who}: version {member.current.number} was handed in late, and it counts"
        on_time = [v.number for v in member.versions if not (v.late or v.disowned)]
        uploads = newest([e for e in self._intake.entries.get(member.name, ()) if not e.late])
        if uploads and not any(
            v.serial >= uploads[0].serial for v in member.versions if not v.late
        ):
            line = self._choice(member, uploads[0])
        elif on_time:
            line = ruling_line(self._key(member), "version", on_time[-1])
        else:
            yield f"{late}; nothing was handed in on time"
            return
        yield f"{late}. To count the one that was on time, put this under overrides: {line}"

    def _who(self, member: Member) -> str:
        """The member's name, with the id if someone else in the roster has the same name."""
        people, roster = self._directory.people[member.name], self._config.roster
        if member.team or not (roster and len(people) == 1 and people[0].name and people[0].id):
            return member.name
        namesakes = sum(person.name == people[0].name for person in roster.people)
        return f"{member.name} ({people[0].id})" if namesakes > 1 else member.name

    def _key(self, member: Member) -> str:
        """The key in `overrides` that means this member."""
        people = self._directory.people[member.name]
        own = people[0].id if len(people) == 1 else ""
        return self._intake.parties.names.get(member.team) or own or member.name

    def _choice(self, member: Member, entry: Entry) -> str:
        return ruling_line(self._key(member), "upload", _path_of(entry))

    def _moves(self) -> Iterator[str]:
        placement = self._directory.placement
        for who, names in placement.undecided.items():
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
            self._tell_person(who, f"The newest upload by {who} was refused: {reason}")
        for member in self._retired:
            self._tell(member.name, "This bot plays no more: its authors have a newer entrant.")

    def _strangers(self, roster: Roster) -> Iterator[str]:
        intake = self._intake
        for member in self._active:
            if member.team in intake.parties.listed:
                yield from self._outsiders(member)
            elif member.team:
                known = "; ".join(map(str, self._directory.people[member.name])) or "nobody"
                yield (
                    f"{member.name} is a team that the roster does not have, and {known} is known "
                    f'to be in it; put "{member.senders[0].team}" under "team" in the row of each '
                    "member"
                )
            else:
                yield from self._unmatched(member)
        yield from self._sections()
        yield from self._gradebook(roster)
        handed_in = any(entry.entrant.bot.submitted for entry in self._config.entries)
        if handed_in and not any(self._directory.people.values()) and roster.not_understood:
            listed = excerpt(", ".join(f'"{heading}"' for heading in roster.not_understood), 400)
            yield (
                f"Nobody matches the roster. These headings were not understood: {listed}; "
                'it knows "id", "name", "email", "login" and "team"'
            )

    def _unmatched(self, member: Member) -> Iterator[str]:
        latest = self._intake.latest.get(member.name)
        sender = latest.sender if latest else member.senders[0]
        for author in sender.authors:
            match = self._intake.matcher[author]
            if not match.person and (member.submitted or match.doubts):
                who = member.name if len(sender.authors) == 1 else f"{author}, of {member.name},"
                team = ', or a team\'s name under "team"' if sender.team else ""
                notice = (
                    f"{who} is not in the roster, and plays without an id; "
                    f"put {_what_goes_where(author)} in their row{team}"
                )
                if latest and latest.files and len(sender.authors) == 1:
                    key = match.doubts[0].id if len(match.doubts) == 1 else "THEIR_ID"
                    notice += (
                        f", or this under overrides: {ruling_line(key, 'upload', _path_of(latest))}"
                    )
                yield notice
            elif match.person and latest and latest.website and sender.team == author.name != "":
                known = self._intake.matcher.named(author.name)
                if (
                    match.person.name
                    and match.person not in known
                    and author.ids[0].kind == "canvas"
                ):
                    yield (
                        f'"{author.name}" is taken for {match.person} alone, by their id; if it is '
                        f'a team, put "{author.name}" under "team" in the row of each member'
                    )

    def _outsiders(self, member: Member) -> Iterator[str]:
        latest, parties = self._intake.latest.get(member.name), self._intake.parties
        for author in latest.sender.authors if latest else ():
            person = self._intake.matcher[author].person
            if latest and person and parties.team_of.get(person) != member.team:
                now = f"puts them in {person.team}" if person.team else "gives them no team"
                line = ruling_line(person.id or person.name, "upload", _path_of(latest))
                yield (
                    f"{person} handed in for {member.name}, but the roster {now}. To take that "
                    f"upload away from {member.name}, put this under overrides: {line}"
                )

    def _gradebook(self, roster: Roster) -> Iterator[str]:
        if not self._config.grading:
            return
        column, directory = self._config.grading.column, self._directory
        book = Gradebook(roster, column)
        if book.assignments and not (book.alike or roster.worksheet):
            (nearest,) = get_close_matches(column, book.assignments, 1, cutoff=0)
            yield (
                f'The gradebook has no assignment "{column}", so grades.csv would not fill one of '
                f'its own. If you mean "{nearest}", give that as the "column" of "grades"; if the '
                "assignment is new, create it and export the gradebook again"
            )
        people = (p for member in self._active for p in directory.people[member.name])
        if excused := [p for p in people if book.excuses(p) and p not in directory.set_grades]:
            yield f"Excused in the gradebook, so not in grades.csv: {'; '.join(map(str, excused))}"

    def _sections(self) -> Iterator[str]:
        parties = self._intake.parties
        playing = {member.team for member in self._active if member.versions}
        alike = defaultdict(list)
        for key, people in parties.listed.items():
            alike[team_key(people[0].team)].append(parties.names[key])
        for names in alike.values():
            if len(names) > 1:
                kept = next((name for name in names if team_key(name) in playing), names[0])
                yield (
                    f"{' and '.join(names)} are in different sections, so they are kept apart; if "
                    f'they are one team, put "{kept}" under "team" in the row of each member'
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

    def _renamed(self) -> Iterator[str]:
        """Plain files can look like Canvas's, and would then be taken for one user's."""
        users = defaultdict(set)
        entries = (entry for own in self._intake.entries.values() for entry in own)
        for entry in (e for e in entries if e.website == "canvas" and not e.ruling):
            author = entry.sender.authors[0]
            users[entry.item, entry.export, author.id].add(str(author))
        for (_, _, id), names in users.items():
            if len(names) > 1:
                yield (
                    f"{' and '.join(sorted(names))} are one entrant, since both have the Canvas id "
                    f'{id}; if the files are not from Canvas, give the folder "source: plain"'
                )

    def _failures(self, member: Member) -> Iterator[str]:
        name, version = self._who(member), member.current.number if member.versions else 0
        if member.refused:
            outcome = f"version {version} plays on" if version else "not entered"
            yield f"{name}: {outcome}, as the latest upload was refused: {member.refused.message}"
        if member.refused and version and (latest := self._intake.latest.get(member.name)):
            old, new = load_entrant(self._folder / member.current.bot), latest.entrant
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


def _path_of(entry: Entry) -> str:
    """A name for an upload that tells it from any other in its folder."""
    return f"{entry.export}/{entry.source}".lstrip("/")


def _what_goes_where(author: Author) -> str:
    for id in author.ids:
        if id.kind in _HEADINGS and (id.lasts or not author.name):
            return (
                f'"{"Participant " * (id.kind == "moodle")}{id.value}" under "{_HEADINGS[id.kind]}"'
            )
        if id.kind == "moodle":
            return f'"{author.name}" under "name" and "Participant {id.value}" under "Identifier"'
    return f'"{author}" under "name" or "id"'
