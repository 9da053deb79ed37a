"""Which row of the roster an author is. Ids of one kind match; a name, if nothing else could."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, permutations

from msgspec import Struct

from referee._league.intake.roster import Person, Roster
from referee._league.intake.sender import Author, Id, squashed, words

_FILE_NAMES = ("any", "config")  # these may be an id of any kind, or a name
_HOW = {
    "any": "id",
    "config": "id",
    "email": "email",
    "login": "login",
    "github": "login",
    "row": "roster",
    "moodle": "moodle number",
    "student": "student number",
}


class KnownAuthor(Struct, omit_defaults=True):
    """What a league remembers of an author, since a roster's names and numbers may change.

    `row` has the ids in the row that they last matched. `shared` is whether anyone else has ever
    had their name, and `member` is the entrant that they belong to.
    """

    author: Author
    row: tuple[Id, ...] = ()
    shared: bool = False
    member: str = ""


class RosterMatch(Struct, frozen=True):
    """`how` the `person` was known. Without one, `doubts` are those whom it could be."""

    person: Person | None = None
    how: str = ""
    doubts: tuple[Person, ...] = ()


class Matcher:
    """Matches all of a league's accounts together, and brings what they remember up to date."""

    def __init__(
        self, roster: Roster, accounts: list[KnownAuthor], exports: Iterable[Iterable[Author]]
    ) -> None:
        self._people = roster.people
        self._by_value: defaultdict[str, dict[Person, None]] = defaultdict(dict)
        self._by_name: defaultdict[str, list[Person]] = defaultdict(list)
        for person in roster.people:
            for id in person.ids:
                self._by_value[id.value][person] = None
            for spelling in _spellings(person.name):
                self._by_name[spelling].append(person)
        self.accounts = {account.author: account for account in accounts}
        for authors in map(list, exports):
            accounts += [self._added(author) for author in authors if author not in self.accounts]
            self._note_namesakes({a for a in authors if _number(a)}, together=True)
        self._note_namesakes(self.accounts, together=False)
        self._by_id = {author: self._rows_with_id(author) for author in self.accounts}
        stated = {author: self._match_by_id(author) for author in self.accounts}
        self._owners: defaultdict[Person, list[Author]] = defaultdict(list)
        for author, match in stated.items():
            if match and match.person:
                self._owners[match.person].append(author)
        self._matches = {a: match or self._match_otherwise(a) for a, match in stated.items()}
        self._firsts = self._linked()
        rows = {self._firsts[a]: match.person for a, match in self._matches.items() if match.person}
        for author, first in self._firsts.items():
            if first in rows and not self._matches[author].person and not _number(author):
                self._matches[author] = RosterMatch(rows[first], "an earlier match")
            if row := self._matches[author].person:
                self.accounts[author].row = tuple(id for id in row.ids if id.lasts)

    def __getitem__(self, author: Author) -> RosterMatch:
        return self._matches[author]

    def identity(self, author: Author) -> Person | Author:
        """Their row, or else the first account that is known to be the same person's."""
        return self._matches[author].person or self._firsts[author]

    def named(self, name: str) -> list[Person]:
        return self._by_name.get(squashed(name), [])

    def _added(self, author: Author) -> KnownAuthor:
        return self.accounts.setdefault(author, KnownAuthor(author))

    def _note_namesakes(self, authors: Iterable[Author], together: bool) -> None:
        """In one export, two numbers are two people. Over a season, only ids that last say so."""
        by_name: defaultdict[str, list[Author]] = defaultdict(list)
        for author in authors:
            if author.name:
                self.accounts[author].shared |= len(self.named(author.name)) > 1
                by_name[squashed(author.name)] += [author] * (not _is_file_name(author))
        for one, other in (pair for group in by_name.values() for pair in combinations(group, 2)):
            if together or one.differs_from(other):
                self.accounts[one].shared = self.accounts[other].shared = True

    def _rows_with_id(self, author: Author) -> dict[Person, Id]:
        found: dict[Person, Id] = {}
        for id in author.ids:
            rows = self.named(author.name) or self._people if id.kind == "row" else None
            for person in self._by_value.get(id.value, ()) if rows is None else rows:
                if _has_id(person, id, author.name):
                    found.setdefault(person, id)
        return found

    def _candidates(self, author: Author) -> list[Person]:
        """The rows with both the author's id and their name, or else those with either."""
        by_id, named = self._by_id[author], self.named(author.name)
        return [person for person in by_id if person in named] or [*by_id, *named]

    def _match_by_id(self, author: Author) -> RosterMatch | None:
        """An id from a column that does not say what it holds needs the name to bear it out."""
        if any(id.kind == "house" for id in author.ids):
            return RosterMatch()
        if len(self._candidates(author)) != 1 or not self._by_id[author]:
            return None
        (person,) = self._candidates(author)
        id = self._by_id[author][person]
        is_typed = id in person.ids or id.kind in (*_FILE_NAMES, "github", "row")
        if is_typed or _bears_out(author.name, person):
            return RosterMatch(person, _HOW.get(id.kind, f"{id.kind} id"))
        return None

    def _match_otherwise(self, author: Author) -> RosterMatch:
        """By a name that is nobody else's, or as in an earlier update. Failing that, the doubts."""
        account, candidates = self.accounts[author], self._candidates(author)
        if len(candidates) == 1 and not (self._by_id[author] or account.shared):
            (person,) = candidates
            if self._is_free(person, author) and not _contradicts(author, person):
                return RosterMatch(person, "name")
        recalled = self._recalled(account)
        if recalled and recalled in (candidates or [recalled]) and self._is_free(recalled, author):
            return RosterMatch(recalled, "an earlier match")
        if candidates or _is_file_name(author):
            return RosterMatch(doubts=tuple(sorted(candidates, key=lambda person: person.line)))
        mine = set(words(author.name))
        names = ((p, set(words(p.name))) for p in self._people)
        near = [p for p, name in names if len(mine & name) > 1 and (mine < name or name < mine)]
        return RosterMatch(doubts=tuple(near))

    def _is_free(self, person: Person, author: Author) -> bool:
        """Whether the row has the id of no other account on the author's website."""
        owners = self._owners.get(person, ())
        return _is_file_name(author) or not any(map(author.differs_from, owners))

    def _recalled(self, account: KnownAuthor) -> Person | None:
        """The one row that still has an id from the row that the account last matched."""
        rows = {
            person
            for id in account.row
            for person in self._by_value.get(id.value, ())
            if any(map(id.could_be, person.ids))
        }
        return rows.pop() if len(rows) == 1 else None

    def _linked(self) -> dict[Author, Author]:
        """Each account's first of the same person, by what the accounts themselves say."""
        firsts: dict[Author, Author] = {}
        by_id: dict[Id, Author] = {}
        by_name: dict[str, Author] = {}
        for author, account in self.accounts.items():
            linking = [id for id in author.ids if id.kind != "github"]
            same = [
                by_id[id]
                for id in linking
                if id in by_id and (id.lasts or resembles(author.name, by_id[id].name))
            ]
            if author.name and not account.shared and not any(id.lasts for id in author.ids):
                same.append(by_name.setdefault(author.name, author))
            firsts[author] = firsts.get(same[0], author) if same else author
            by_id |= {id: author for id in linking if id not in by_id}
        return firsts


def _has_id(person: Person, id: Id, name: str) -> bool:
    kinds = {own.kind for own in person.ids if own.value == id.value and own.kind != "moodle"}
    if id.kind == "moodle":  # a group's number can be anyone's, so the name must bear it out
        fits = squashed(name) in ("", person.blind) or resembles(name, person.name)
        return id in person.ids and fits
    if id.kind == "row":
        return Id.of("row", person.id) == id and person.name == name
    if id.kind == "github":
        return "login" in kinds
    if id.kind in _FILE_NAMES or id.kind in kinds:
        return bool(kinds)
    return "any" in kinds and all(own.kind != id.kind for own in person.ids)


def _bears_out(name: str, person: Person) -> bool:
    """Whether the name is the person's team's or resembles their own, or either name is missing."""
    is_missing = not (squashed(name) and person.name)
    return is_missing or squashed(name) == squashed(person.team) or resembles(name, person.name)


def resembles(name: str, other: str) -> bool:
    """Whether one person could have gone from one name to the other. `name` may be run together."""
    whole, parts = squashed(name), words(other)
    at_an_end = (whole.startswith(part) or whole.endswith(part) for part in parts if len(part) > 2)
    return whole in _spellings(other) or bool(set(words(name)) & set(parts)) or any(at_an_end)


def _contradicts(author: Author, person: Person) -> bool:
    return not _is_file_name(author) and author.differs_from(Author(person.name, person.ids))


def _is_file_name(author: Author) -> bool:
    return bool(author.ids) and author.ids[0].kind in _FILE_NAMES


def _number(author: Author) -> bool:
    """Whether the account is known by a number that does not last."""
    return bool(author.ids) and not author.ids[0].lasts


def _spellings(name: str) -> set[str]:
    """The name run together in each order, since Canvas writes "Jo van Dam" as vandamjo."""
    parts = words(name)
    turned = [parts[n:] + parts[:n] for n in range(len(parts))]
    return {"".join(order) for order in (permutations(parts) if len(parts) <= 4 else turned)} - {""}
