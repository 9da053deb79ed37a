"""Who each member is: their roster rows, whether they have withdrawn, and their public name."""

from collections.abc import Iterator
from itertools import chain, count

from msgspec import Struct

from referee._errors import suggest
from referee._league.config import LeagueConfig
from referee._league.intake.roster import Person, Roster
from referee._league.members import Intake
from referee._league.placement import Placement, placed
from referee._league.state import League, Member
from referee._match.seeds import derive
from referee._text import excerpt


class Directory(Struct, frozen=True):
    """Each member's rows in the roster and public name, by name.

    `remarks` tell a member's authors why their newest upload is not what plays.
    """

    placement: Placement
    people: dict[str, list[Person]]
    aliases: dict[str, str]
    withdrawn: set[str]
    absent: list[Person]  # on the roster, and in no entrant
    unsure: set[Person]  # an upload may be theirs
    remarks: dict[str, list[str]]


def directory_of(league: League, config: LeagueConfig, intake: Intake) -> Directory:
    roster = config.roster or Roster()
    placement = placed(league, intake, {node.text() for node in config.withdrawn})
    people = {
        name: [p for p in ever if isinstance(p, Person) and placement.member_of.get(p) == name]
        for name, ever in placement.ever.items()
    }
    aliases = _aliases(league, config, intake, people, placement)
    withdrawn, excused = _withdrawn(config, people, roster, aliases)
    present = {*placement.member_of, *excused}
    absent = [person for person in roster.people if person not in present]
    unsure = {person for author in intake.held.values() for person in intake.matcher[author].doubts}
    unsure.update(who for who in placement.torn if isinstance(who, Person))
    remarks = {name: list[str]() for name in league.members}
    return Directory(placement, people, aliases, withdrawn, absent, unsure, remarks)


def _withdrawn(
    config: LeagueConfig, people: dict[str, list[Person]], roster: Roster, aliases: dict[str, str]
) -> tuple[set[str], set[Person]]:
    """The members and the people that `withdrawn` means, by name, id or alias."""
    names: set[str] = set()
    excused: set[Person] = set()
    for node in config.withdrawn:
        text = node.text()
        meant = [p for p in roster.people if text in (p.id, p.name, p.alias)]
        if text in people:
            names.add(text)
        elif len(meant) == 1:
            names.update(name for name, found in people.items() if meant[0] in found)
            excused.add(meant[0])
        elif meant:
            raise node.error(
                f'"{excerpt(text)}" could be {" or ".join(map(str, meant))}; use an id'
            )
        elif text in aliases.values():
            names.update(name for name, alias in aliases.items() if alias == text)
        else:
            remedy = "; if they have left the roster, give their name" if roster.people else ""
            raise node.error(f'"{excerpt(text)}" is no entrant{suggest(text, people) or remedy}')
    return names, excused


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
