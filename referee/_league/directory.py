"""Who each member is: their roster rows, whether they have withdrawn, and their public name."""

from collections.abc import Iterator
from itertools import chain, count

from msgspec import Struct

from referee._league.config import LeagueConfig
from referee._league.intake.parties import Identity
from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Sender
from referee._league.members import Intake, file_stem
from referee._league.overrides import Ruling
from referee._league.placement import Placement, placed
from referee._league.state import League, Member
from referee._match.seeds import derive
from referee._text import excerpt


class Directory(Struct, frozen=True):
    """Each member's rows in the roster and public name, by name.

    `remarks` tell a member's authors why their newest upload is not what plays, and `rulings` what
    the organiser has decided about them.
    """

    placement: Placement
    people: dict[str, list[Person]]
    aliases: dict[str, str]
    withdrawn: set[str]
    absent: list[Person]  # on the roster, and in no entrant
    unsure: set[Person]  # an upload may be theirs
    remarks: dict[str, list[str]]
    left: set[Identity] = set()  # the people who have withdrawn
    set_grades: dict[Identity, float] = {}
    rulings: dict[str, list[str]] = {}
    own_pages: dict[Identity, str] = {}  # stems, for those whose set grade no entrant's page has

    def grade_set_for(self, name: str) -> float | None:
        """The grade that the organiser has given everyone in this member, if it is the same."""
        member_of = self.placement.member_of
        people = (w for w in self.placement.ever[name] if member_of.get(w) == name)
        grades = {self.set_grades.get(who) for who in people if who not in self.left}
        return grades.pop() if len(grades) == 1 else None


def directory_of(league: League, config: LeagueConfig, intake: Intake) -> Directory:
    """Place each person, and apply `withdrawn` and `overrides`. Raises if either names nobody."""
    roster = config.roster or Roster()
    placement = placed(league, intake, {node.text() for node in config.withdrawn})
    people = {
        name: [p for p in ever if isinstance(p, Person) and placement.member_of.get(p) == name]
        for name, ever in placement.ever.items()
    }
    aliases = _aliases(league, config, intake, people, placement)
    withdrawn, left = _withdrawn(config, intake, placement, aliases)
    for name in people.keys() - withdrawn:
        people[name] = [person for person in people[name] if person not in left]
    absent = [p for p in roster.people if p not in placement.member_of and p not in left]
    unsure = {person for entry in intake.held for person in intake.doubts(entry)}
    unsure.update(who for who in placement.undecided if isinstance(who, Person))
    directory = Directory(
        *(placement, people, aliases, withdrawn, absent, unsure),
        remarks={name: [] for name in league.members},
        left=left,
        set_grades=_set_grades(config, intake, placement, left),
        rulings=_pin_versions(league, config, intake, placement),
    )
    # Teammates share a page, which must not tell them each other's grades.
    stems = {member.stem.casefold() for member in league.members.values()}
    for who in directory.set_grades:
        if not (theirs := placement.member_of.get(who)) or directory.grade_set_for(theirs) is None:
            directory.own_pages[who] = file_stem(who.name or who.id, stems)
            stems.add(directory.own_pages[who].casefold())
    return directory


def _meant(
    found: Person | Member | Sender, intake: Intake, placement: Placement
) -> tuple[list[Identity], set[str], bool]:
    """The people and the members that the config means, and whether it means just one person."""
    if isinstance(found, Member):
        ever = placement.ever[found.name]
        return (
            [who for who in ever if placement.member_of.get(who) == found.name],
            {found.name},
            False,
        )
    if isinstance(found, Person):
        people: list[Identity] = [found]
    elif found.is_team:
        party = intake.parties.of(found)
        names = {m.name for m in intake.members.values() if m.team == party}
        return intake.parties.people(party), names, False
    else:
        people = [intake.matcher.identity(a) for a in found.authors if a in intake.matcher.accounts]
    return people, {placement.member_of[who] for who in people if who in placement.member_of}, True


def _withdrawn(
    config: LeagueConfig, intake: Intake, placement: Placement, aliases: dict[str, str]
) -> tuple[set[str], set[Identity]]:
    """The members and the people that `withdrawn` means. A team goes when all its people have."""
    names: set[str] = set()
    left: set[Identity] = set()
    by_alias = {alias: intake.members[name] for name, alias in aliases.items()}
    for node in config.withdrawn:
        text = node.text()
        member = intake.members.get(text)
        # An entrant's own name means that entrant, unless it is also the name of one of its people.
        if not member or len(placement.ever[text]) > 1:
            found = intake.lookup.find(text, node) or by_alias.get(text)
        else:
            found = member
        people, members, is_one = _meant(found or intake.lookup.one(text, node), intake, placement)
        left.update(people)
        names.update(() if is_one else members)
    stay = {name for who, name in placement.member_of.items() if who not in left}
    gone = {placement.member_of[who] for who in left if who in placement.member_of}
    return names | gone - stay, left


def _set_grades(
    config: LeagueConfig, intake: Intake, placement: Placement, left: set[Identity]
) -> dict[Identity, float]:
    """Each grade that `overrides` sets. A person's own comes before their team's."""
    own: dict[Identity, float] = {}
    shared: dict[Identity, float] = {}
    for ruling in config.overrides:
        if ruling.grade is not None:
            found = intake.lookup.one(ruling.who, ruling.node)
            people, _, is_one = _meant(found, intake, placement)
            if not people:
                raise ruling.node.error(
                    f'nobody is known to be in "{excerpt(ruling.who)}"; list them in a roster'
                )
            for who in people:
                if (own if is_one else shared).setdefault(who, ruling.grade) != ruling.grade:
                    raise ruling.node.error(f"{excerpt(str(who))} is given two grades; keep one")
    return {who: grade for who, grade in (shared | own).items() if who not in left}


def _pin_versions(
    league: League, config: LeagueConfig, intake: Intake, placement: Placement
) -> dict[str, list[str]]:
    """Pin the versions that `overrides` names. Returns what each member is told of its rulings."""
    pins: dict[str, Ruling] = {}
    for ruling in (ruling for ruling in config.overrides if ruling.version):
        _, names, _ = _meant(intake.lookup.one(ruling.who, ruling.node), intake, placement)
        for name in names or [""]:
            member = league.members.get(name)
            has = len(member.versions) if member else 0
            # The upload that is about to be taken in may become that version.
            if ruling.version > has + (name in intake.latest and not intake.is_taken_in):
                raise ruling.node.error(
                    f'"{excerpt(ruling.who)}" has no version {ruling.version}; '
                    + (f"the last is {has}" if has else "no upload of theirs has been accepted")
                )
            if (other := pins.setdefault(name, ruling)).version != ruling.version:
                raise ruling.node.error(
                    f'"{excerpt(ruling.who)}" and "{excerpt(other.who)}" share one bot, '
                    "so they need the same version"
                )
    told: dict[str, list[str]] = {}
    for name, member in league.members.items():
        pinned = pins[name].version if name in pins else 0
        if pinned <= len(member.versions) and pinned != member.pinned:
            member.pinned, member.stalled = pinned, None
        told[name] = [f"Version {pinned} plays and is graded, whatever else you upload."] * bool(
            pinned
        )
        told[name] += [
            f"{e.source} is your upload." for e in intake.entries.get(name, ()) if e.ruling
        ]
        told[name] += [
            f"Version {version.number} was made from someone else's upload, and does not count."
            for version in member.versions
            if version.disowned
        ]
    return told


def _aliases(
    league: League,
    config: LeagueConfig,
    intake: Intake,
    people: dict[str, list[Person]],
    placement: Placement,
) -> dict[str, str]:
    """Each member's public name: the roster's alias, else a name that is public, else a new one."""
    aliases: dict[str, str] = {}
    taken: set[str] = set()
    # The organiser's own bots keep their names, whatever alias a student has asked for.
    for member in sorted(
        league.members.values(), key=lambda m: (m.submitted, bool(people[m.name]))
    ):
        is_public = not config.aliases or _named_by_organiser(member, config, intake, placement)
        chosen = [person.alias for person in people[member.name] if person.alias]
        options = chain(chosen, [member.name] if is_public else [], _made_up(league.salt, member))
        aliases[member.name] = next(alias for alias in options if alias not in taken)
        taken.add(aliases[member.name])
    return aliases


def _named_by_organiser(
    member: Member, config: LeagueConfig, intake: Intake, placement: Placement
) -> bool:
    """Whether the config itself gives the member's name, and that name is no student's."""
    on_roster = any(isinstance(who, Person) for who in placement.ever[member.name])
    if member.real_name or (config.roster and (member.submitted or on_roster)):
        return False
    entry = intake.latest.get(member.name)
    return not member.submitted or bool(entry and entry.named)


def _made_up(salt: str, member: Member) -> Iterator[str]:
    return (f"player-{derive('alias', salt, member.name, n).hex()[:4]}" for n in count())
