"""Which entrant each person belongs to, as people join, leave and change teams."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from referee._league.intake.entry import Entry
from referee._league.intake.latest import newest
from referee._league.intake.parties import Identity
from referee._league.intake.roster import Person
from referee._league.members import Intake
from referee._league.state import League


class Placement(Struct, frozen=True):
    """All by members' names. `ever` has everyone who has belonged to each.

    `waiting` is where a person's newest upload went, if they stay elsewhere until it starts.
    `undecided` are the members that a person's uploads went to, if nothing says which is newest.
    """

    member_of: dict[Identity, str] = {}
    ever: dict[str, list[Identity]] = {}
    waiting: dict[Identity, str] = {}
    undecided: dict[Identity, list[str]] = {}


def placed(league: League, intake: Intake, withdrawn: Collection[str]) -> Placement:
    """A person belongs to their team in the roster, or else to the entrant of their newest upload.

    They stay with the entrant that they had until the new one has a version.
    """
    parties, matcher, found = intake.parties, intake.matcher, Placement()
    owned: defaultdict[Identity, list[str]] = defaultdict(list)
    for name, member in league.members.items():
        found.ever[name] = parties.people(intake.party(member))
        for who in found.ever[name] if not member.is_void else ():
            owned[who].insert(0, name)
    uploads: defaultdict[Identity, dict[Entry, str]] = defaultdict(dict)
    for name, entries in intake.entries.items():
        team = league.members[name].team
        for entry in entries if name not in withdrawn else ():
            for who in parties.listed.get(team) or parties.authors(entry.sender):
                if name in owned[who]:
                    uploads[who][entry] = name
    before = {matcher.identity(account.author): account.member for account in league.accounts}
    for who, names in owned.items():
        last = before[who] if before.get(who) in names else ""
        latest = list(dict.fromkeys(uploads[who][entry] for entry in newest([*uploads[who]])))
        if teams := [name for name in names if league.members[name].team in parties.listed]:
            latest = [name for name in latest if name in teams][:1] or teams[:1]
            last = latest[0] if league.members[latest[0]].versions else last
        if len(latest) > 1:
            found.undecided[who] = latest
            if last not in latest:
                continue
        if last in withdrawn or len(latest) > 1:
            found.member_of[who] = last
        elif names:
            order = [*latest, *filter(None, [last]), *sorted(names, key=withdrawn.__contains__)]
            found.member_of[who] = _first_started(league, order, last)
            if latest and latest[0] != found.member_of[who]:
                found.waiting[who] = latest[0]
    return found


def remember(league: League, intake: Intake, placement: Placement) -> None:
    """Keep the placement, and retire each submission whose authors have all moved on."""
    member_of = placement.member_of
    for account in league.accounts:
        account.member = member_of.get(intake.matcher.identity(account.author), "")
    for name, people in placement.ever.items():
        stays = (member_of.get(who, name) == name or who in placement.undecided for who in people)
        member = league.members[name]
        has_left = bool(member.submitted and member.versions and people) and not any(stays)
        member.retired = has_left or member.is_void
        member.ids = [who.id for who in people if isinstance(who, Person) and who.id]


def _first_started(league: League, names: list[str], last: str) -> str:
    started = [name for name in names if league.members[name].versions]
    # An old version of a bot that they had left does not win them back.
    fit = (name for name in started if not league.members[name].refused or last in (name, ""))
    return next(fit, (started or names)[0])
