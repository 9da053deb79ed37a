"""Making a league's public values from its private ones. Whatever is added here is published."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.limits import Limits
from referee._bots.store import load_entrant
from referee._bots.terms import Terms
from referee._config.terms import for_submissions, limits_as_yaml
from referee._league.contest import CONTEST
from referee._league.pages.history import Movement, among, debuts, points_of
from referee._league.pages.public import Profile, PublicLeague, PublicVersion, Rival
from referee._league.pages.replays import Replays
from referee._league.season import Season
from referee._league.standings import RatedTables, shares_against_field
from referee._league.state import Member, Version, split_label
from referee._league.tables import PlayedTable
from referee._ratings.table import Score
from referee._web.figures import boards
from referee._web.headline import by_figure
from referee._web.ranking import measure_of, rank_challengers

_RIVALS, _LOSSES, _WINS, _RECENT = 50, 3, 1, 12


class Publisher:
    """Turns the standings into `public`, whose games are read from `replays`.

    `profiles` and `tables` go by real name, and are for feedback.
    """

    def __init__(self, season: Season, standings: RatedTables) -> None:
        league, settings = season.league, season.config.settings
        self._league, self._standings = league, standings
        self._aliases = aliases = season.directory.aliases
        self._terms = for_submissions(settings.terms, season.config.keys["bots"])
        takes_uploads = (season.folder / CONTEST).exists()
        if not (takes_uploads or any(member.submitted for member in league.members.values())):
            self._terms = replace(self._terms, isolation=settings.isolation or "process")
        self._limits = settings.limits
        self._stored = cache(partial(_stored, season.folder))
        self.replays = Replays(season.player.archive, aliases, league.salt)
        self.tables: dict[str, list[PlayedTable]] = {name: [] for name in league.members}
        for table in standings.tables:
            for label in table.labels:
                self.tables[split_label(label)[0]].append(table)

        ratings = [replace(rating, name=aliases[rating.name]) for rating in standings.ratings]
        self._ratings = {rating.name: rating for rating in ratings}
        self._shares = shares_against_field(league, standings)
        challengers = {name for name, member in league.members.items() if member.challenger}
        self._challengers_history = among(league.history, challengers) if self._shares else []
        if self._shares:
            ratings = rank_challengers(ratings, {aliases[n]: s for n, s in self._shares.items()})
        self._scoring = settings.scoring
        measure = measure_of(settings.scoring, gauntlet=bool(self._shares))
        drawn = boards(ratings, measure)
        self._rows = {r.name: (b, n) for b in drawn for n, (_, r) in enumerate(b.rows)}

        self.profiles = {
            name: self._profile(member)
            for name, member in league.members.items()
            if name not in season.directory.withdrawn
        }
        by_alias = {profile.alias: profile for profile in self.profiles.values()}
        latest = standings.tables[::-1][:_RECENT]
        self.public = PublicLeague(
            terms=self._terms,
            dates=[ranking.date for ranking in league.history],
            games=standings.tally.games,
            anchor=aliases[standings.anchor] if standings.anchor else None,
            measure=measure,
            headline=by_figure(ratings, measure) if ratings else None,
            boards=drawn,
            profiles={alias: by_alias[alias] for alias in [*self._rows, *self._ratings]},
            recent=[self.replays.id(max(t.won.values(), key=lambda m: m.game)) for t in latest],
        )

    def _profile(self, member: Member) -> Profile:
        alias, is_challenger = self._aliases[member.name], member.name in self._shares
        history = self._challengers_history if is_challenger else self._league.history
        points = points_of(history, member.name)
        profile = Profile(
            alias=alias,
            version=member.current.number if member.versions else 0,
            versions=[self._version(member, version) for version in member.versions],
            measure=measure_of(self._scoring, gauntlet=is_challenger),
            points=points,
            debuts=debuts(points),
        )
        if alias not in self._ratings:
            return profile
        rivals = self._rivals(member)
        won = [table for table in self.tables[member.name] if member.label in table.won]
        best_wins = sorted(won, key=self._strength)[-_WINS:]
        rated_last_time = len(points) > 1 and points[-2].update == points[-1].update - 1
        profile = replace(
            profile,
            own_terms=_own_terms(self._stored(member.current.bot), self._terms, self._limits),
            rating=self._ratings[alias],
            moved=Movement(*points[-2:]) if rated_last_time else None,
            met=len(rivals),
            rivals=rivals[:_RIVALS],
            losses=[*dict.fromkeys(rival.loss for rival in rivals if rival.loss)],
            wins=[self.replays.id(table.won[member.label]) for table in best_wins],
        )
        if alias not in self._rows:
            return profile
        board, row = self._rows[alias]
        rank, rating = board.rows[row]
        return replace(profile, rank=rank, rating=rating, ties=board.ties_of(row))

    def _version(self, member: Member, version: Version) -> PublicVersion:
        before, same_code = member.versions[version.number - 2], False
        # The hashes of the sources are at hand, and spare reading most stored bots.
        if version.number > 1 and before.code == version.code:
            old, new = self._stored(before.bot), self._stored(version.bot)
            other_terms = (old.limits, old.isolation) != (new.limits, new.isolation)
            same_code = other_terms and _code(old) == _code(new)
        return PublicVersion(version.number, version.date, same_code)

    def _rivals(self, member: Member) -> list[Rival]:
        tables = self.tables[member.name]
        labels = {label for table in tables for label in table.labels} - {member.label}
        met = []
        for label in labels:
            name = split_label(label)[0]
            score, games = self._standings.tally.head_to_head(member.name, name)
            rival = Rival(self._aliases[name], self._elo(label), score / games, games)
            met.append((replace(rival, score=self._score(member, [name])), label))
        met.sort(key=lambda pair: (pair[0].share, -pair[0].elo, pair[0].alias))
        rivals = [rival for rival, _ in met]
        for place, (rival, label) in enumerate(met[:_LOSSES]):
            if mark := self.replays.loss(member.label, label, tables):
                rivals[place] = replace(rival, loss=self.replays.id(mark))
        return rivals

    def _score(self, member: Member, rivals: Collection[str]) -> Score | None:
        if member.name not in self._shares:
            return None
        from referee._ratings.scores import score_against  # it loads NumPy

        return score_against(self._standings.tally, member.name, rivals)

    def _elo(self, label: str) -> float:
        return self._ratings[self._aliases[split_label(label)[0]]].elo

    def _strength(self, table: PlayedTable) -> float:
        return sum(map(self._elo, table.labels))


def _stored(folder: Path, bot: str) -> Entrant:
    return load_entrant(folder / bot)


def _code(entrant: Entrant) -> object:
    return entrant.snapshot and entrant.snapshot.hashes, entrant.options


def _own_terms(entrant: Entrant, published: Terms, usual: Limits) -> str:
    """How an entrant's limits and isolation differ from those that the site gives."""
    given = limits_as_yaml(published.limits) | {"isolation": published.isolation}
    own = limits_as_yaml(entrant.limits or usual) | {"isolation": entrant.isolation}
    return ", ".join(
        f"{key} {value}" for key, value in own.items() if value not in (given[key], None)
    )
