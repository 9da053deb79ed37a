"""The formats whose tables are known from the start."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, permutations
from math import comb

from msgspec.structs import astuple

from referee._formats.format import Challenge, Fixture, Format, Standings, Table, Unplayable
from referee._match.seeds import shuffled
from referee._ratings.table import Score, points_text
from referee._settings import Settings

DEFAULT_TABLES = 500  # from three seats up


class RoundRobin(Format):
    """Every table, or where those are too many, a balanced sample."""

    keys = ("tables",)

    @classmethod
    def check(cls, settings: Settings) -> None:
        super().check(settings)
        pool, places, _ = cls._draw(settings)
        if settings.tables is not None and settings.tables * places < len(pool):
            raise Unplayable(f"{settings.tables} tables cannot seat every entrant", "tables")

    @staticmethod
    def _draw(settings: Settings) -> tuple[list[str], int, list[Table]]:
        """Who is drawn to tables, how many to each, and who sits with every draw in turn."""
        return settings.names, settings.seats, [()]

    @cached_property
    def sample(self) -> list[Table] | None:
        """The draws, if they are only some of those possible."""
        pool, places, _ = self._draw(self.settings)
        if listed := self.settings.listed_tables:
            return list(filter(set(pool).issuperset, listed))
        most = self.settings.tables or (DEFAULT_TABLES if self.settings.seats > 2 else None)
        if most is None or comb(len(pool), places) <= most:
            return None
        return list(islice(balanced_tables(pool, places, self.settings.seed), most))

    def phases(self) -> Iterator[Iterable[Fixture]]:
        pool, places, hosts = self._draw(self.settings)
        # A block for every table before the next for any, so that a run cut short is still fair.
        yield (
            fixture
            for index in range(self.blocks_per_table)
            for host in hosts
            for drawn in (combinations(pool, places) if self.sample is None else self.sample)
            for fixture in self.fixtures(host + drawn, [index])
        )

    def expected_games(self) -> int:
        pool, places, hosts = self._draw(self.settings)
        draws = comb(len(pool), places) if self.sample is None else len(self.sample)
        return len(hosts) * draws * self.games_per_table

    def why_not_grown_from(self, old: Settings) -> str:
        if self.sample and old.names != self.settings.names:
            return "its tables are a sample, which other entrants would change"
        return ""


class Gauntlet(RoundRobin):
    """Each challenger meets the field. Neither the challengers nor the field meet each other."""

    @classmethod
    def check(cls, settings: Settings) -> None:
        field, places, hosts = cls._draw(settings)
        if len(field) < places or not hosts:
            raise Unplayable(
                "in a gauntlet the first item of bots challenges the rest, "
                f"so {settings.seats} seats need that and {places} more",
                "bots",
            )
        super().check(settings)

    @staticmethod
    def _draw(settings: Settings) -> tuple[list[str], int, list[Table]]:
        field = [name for name in settings.names if name not in settings.challengers]
        hosts: list[Table] = [(name,) for name in settings.names if name in settings.challengers]
        return field, settings.seats - 1, hosts

    def standings(self) -> Standings:
        from referee._ratings.scores import points_of, score_against

        field, _, hosts = self._draw(self.settings)
        scoring = self.settings.scoring
        challengers: dict[str, Challenge] = {}
        rows: list[tuple[float, tuple[str | int | float, ...]]] = []
        for (name,) in hosts:
            if not (overall := score_against(self.tally, name, set(field))):
                continue
            met = {rival: score_against(self.tally, name, [rival]) for rival in field}
            challengers[name] = Challenge(overall, {r: score for r, score in met.items() if score})
            cells = [_percent(score) if score else "" for score in (overall, *met.values())]
            if scoring:
                overall = points_of(self.tally, name, scoring)
                score, low, high = (points_text(x, scoring) for x in astuple(overall))
                cells.insert(0, f"{score} ({low} to {high})")
            rows.append((overall.score, (name, *cells)))
        return Standings(
            "Gauntlet: score against the field, with its 95% interval",
            ("Challenger", *(["Points a game"] if scoring else []), "All", *field),
            [row for _, row in sorted(rows, key=lambda row: -row[0])],
            challengers=challengers,
        )

    def why_not_grown_from(self, old: Settings) -> str:
        were = set(old.challengers) & set(old.names)
        if were != set(self.settings.challengers) & set(old.names):
            return "its challengers were other entrants"
        return super().why_not_grown_from(old)


def _percent(score: Score) -> str:
    return f"{score.score:.1%} ({100 * score.low:.0f}–{100 * score.high:.0f})"


def balanced_tables(names: Sequence[str], seats: int, seed: int | None) -> Iterator[Table]:
    """Distinct tables, always seating those who have played least and met each other least."""
    played: Counter[str] = Counter()
    met: Counter[tuple[str, str]] = Counter()
    used: set[frozenset[str]] = set()

    def completions(table: Table, rest: list[str]) -> Iterator[Table]:
        if len(table) == seats:
            yield table
            return
        rest = sorted(rest, key=lambda name: (played[name], sum(met[name, t] for t in table)))
        for place, name in enumerate(rest):
            yield from completions((*table, name), rest[place + 1 :])

    for number in range(comb(len(names), seats)):
        order = shuffled(sorted(names), "tables", seed, number)
        table = next(t for t in completions((), order) if frozenset(t) not in used)
        used.add(frozenset(table))
        played.update(table)
        met.update(permutations(table, 2))
        yield table
