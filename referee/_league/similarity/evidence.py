"""What speaks for a copy, and how strongly."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path

from msgspec import Struct

from referee._bots.store import load_entrant
from referee._league.intake.entry import Entry
from referee._league.similarity.baselines import STARTER, starter_sources
from referee._league.similarity.code import is_test, shape_hash, source_hashes, sources_of
from referee._league.similarity.statements import STRONG, statements
from referee._league.state import League, Member, Version
from referee._text import counted

_HOUSE, _CODE, _SHAPE, _MOVES = range(4)
_ELABORATE = 15  # statements, beyond which two authors do not agree by chance


class Work:
    """A version or a reference. Its sources are read only if something else is like it."""

    def __init__(
        self, name: str, where: str, version: Version, read: Callable[[], dict[str, bytes]]
    ) -> None:
        self.name, self.where, self.version, self._read = name, where, version, read

    @cached_property
    def statements(self) -> dict[str, set[str]]:
        """By file. A test does not play, and is mostly the one that was handed out."""
        return {n: statements({n: source}) for n, source in self._read().items() if not is_test(n)}


class Evidence(Struct, frozen=True):
    """One reason to think that some works were copied.

    The lowest `strength` is the strongest. `among` is whether its works are alike.
    """

    strength: tuple[int, int]
    what: str
    works: dict[str, Work]
    among: bool = True

    @property
    def is_strong(self) -> bool:
        """Whether it rests on code or on a strong house bot, and not just on moves."""
        return self.strength[0] < _MOVES


class Findings:
    def __init__(
        self,
        league: League,
        references: Iterable[Entry],
        people: Mapping[str, Collection[object]],
        folder: Path,
    ) -> None:
        self._members, self._people = league.members, people
        self._baselines = {moves: name for name, moves in league.baselines.items()}
        works = [
            _work(m, version, folder) for m in league.members.values() for version in m.versions
        ]
        self._given = statements(starter_sources())
        self.evidence: list[Evidence] = []
        self.set_apart: dict[str, str] = {}
        # Where a class hands in its work, a bot that the config names is the organiser's own.
        if any(member.submitted for member in league.members.values()):
            for work in (w for w in works if not league.members[w.name].submitted):
                self._baselines.setdefault(work.version.moves, work.name)
                self._given = self._given.union(*work.statements.values())
            works = [work for work in works if league.members[work.name].submitted]
        self._house_bots(
            [work for work in works if work.version.code or self._members[work.name].submitted]
        )
        works += map(_reference, references)
        for kind, marks in (
            (_CODE, self._own_code(works)),
            (_SHAPE, [work.version.shape for work in works]),
            (_MOVES, [work.version.moves for work in works]),
        ):
            for group in self._alike(works, marks):
                self._judge(kind, group)
        self._shared_files(works)

    def _house_bots(self, works: list[Work]) -> None:
        found: defaultdict[str, dict[str, Work]] = defaultdict(dict)
        for work in works:
            version = work.version
            if (name := self._baselines.get(version.moves)) in STRONG and version.moves:
                what = f"the same move as the house bot {name} in all {_positions(work)} positions"
                found[what].setdefault(work.name, work)
            elif version.house:
                found[version.house].setdefault(work.name, work)
        self.evidence += [Evidence((_HOUSE, 0), *pair, among=False) for pair in found.items()]

    def _own_code(self, works: list[Work]) -> list[str]:
        """A mark for each work's files, less its tests and any that only hold a starter."""
        holders = {
            digest: (work, name) for work in works for name, digest in work.version.code.items()
        }
        times = Counter(digest for work in works for digest in work.version.code.values())
        given = {
            digest
            for digest, (work, name) in holders.items()
            if times[digest] > 1 and work.statements.get(name, set()) <= self._given
        }
        codes = (work.version.code.items() for work in works)
        files = (sorted(digest for name, digest in code if not is_test(name)) for code in codes)
        return [" ".join([d for d in digests if d not in given] or digests) for digests in files]

    def _shared_files(self, works: list[Work]) -> None:
        """A long file that several have, whatever else lies beside it."""
        files = [(work, *file) for work in works for file in work.version.code.items()]
        names = {(work, digest): name for work, name, digest in files}
        digests = {work: set(work.version.code.values()) for work in works}
        for group in self._alike([work for work, _, _ in files], [digest for *_, digest in files]):
            first = next(iter(group.values()))
            shared = set.intersection(*(digests[work] for work in group.values()))
            found = (first.statements.get(names[first, digest], set()) for digest in shared)
            if (own := len(set().union(*found) - self._given)) >= _ELABORATE:
                size = f"{counted(own, 'statement')} beyond the starter"
                what = f"the same code in some files, apart from names and comments: {size}"
                self.evidence.append(Evidence((_SHAPE, 0), what, group))

    def _alike(self, works: list[Work], marks: list[str]) -> Iterator[dict[str, Work]]:
        """The sets of entrants who share a mark, each with the first work that has it."""
        groups: defaultdict[str, dict[str, Work]] = defaultdict(dict)
        for work, mark in zip(works, marks, strict=True):
            if mark:
                groups[mark].setdefault(work.name, work)
        for group in groups.values():
            if any(self._are_rivals(*pair) for pair in combinations(group, 2)):
                yield group

    def _are_rivals(self, one: str, other: str) -> bool:
        """Someone who takes their own code to a team has copied nothing."""
        if one in self._members and other in self._members:
            return set(self._people[one]).isdisjoint(self._people[other])
        return one in self._members or other in self._members

    def _judge(self, kind: int, group: dict[str, Work]) -> None:
        first = next(iter(group.values()))
        own = self._own(first)
        size = f"{counted(own, 'statement')} beyond the starter"
        if kind == _SHAPE and own >= _ELABORATE:
            what = f"the same code, apart from names, comments and constants: {size}"
            self.evidence.append(Evidence((kind, -own), what, group))
        elif kind == _CODE and own:
            what = f"the same code, apart from names and comments: {size}"
            self.evidence.append(Evidence((kind, -own), what, group))
        elif kind == _CODE:
            self._put_apart(
                group.values(), f"the same code as {STARTER}, but for cuts or constants"
            )
        elif kind == _MOVES:
            self._judge_moves(group, self._baselines.get(first.version.moves))

    def _judge_moves(self, group: dict[str, Work], baseline: str | None) -> None:
        if baseline:
            self._put_apart(
                [] if baseline in STRONG else group.values(), f"the same moves as {baseline}"
            )
            return
        own = {name: self._own(work) for name, work in group.items()}
        # Code in another language may have no statements that we can read.
        group = {name: work for name, work in group.items() if own[name] or not work.version.code}
        if len(group) > 1:
            least = min(own[name] for name in group)
            what = f"the same move in all {_positions(next(iter(group.values())))} common positions"
            weak = "; weak evidence, since simple bots often move alike" * (least < _ELABORATE)
            self.evidence.append(Evidence((_MOVES, -least), what + weak, group))

    def _own(self, work: Work) -> int:
        return len(set().union(*work.statements.values()) - self._given)

    def _put_apart(self, works: Iterable[Work], why: str) -> None:
        for work in works:
            if work.name in self._members:
                self.set_apart.setdefault(
                    work.name, f"{work.name}, version {work.version.number}: {why}"
                )


def _work(member: Member, version: Version, folder: Path) -> Work:
    where = f"{member.name}, version {version.number}, entered {version.date}: {version.bot}"
    return Work(member.name, where, version, lambda: sources_of(load_entrant(folder / version.bot)))


def _reference(entry: Entry) -> Work:
    read = partial(sources_of, entry.entrant)
    code, shape = source_hashes(sources := read()), shape_hash(sources)
    version = Version(number=0, digest="", date="", bot="", code=code, shape=shape)
    return Work(f"{entry.place} (a reference)", f"the reference {entry.place}", version, read)


def _positions(work: Work) -> str:
    return work.version.moves.partition(":")[0]
