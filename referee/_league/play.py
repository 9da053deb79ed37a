"""Playing what is missing, as ordinary runs."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.kinds import Bot
from referee._bots.registry import Registry
from referee._config.read import Config
from referee._errors import RefereeError
from referee._formats.format import Table
from referee._jobs import tournament
from referee._league.config import LeagueConfig
from referee._league.models import Models
from referee._league.schedule import next_run
from referee._league.state import League, Member, PendingRun, run_folder, save_league, split_label
from referee._league.tables import PlayedTable, PlayedTables
from referee._league.versions import failure, start, stored_entrants
from referee._llm.endpoint import Paused
from referee._match.seeds import derive
from referee._runs.log import RECORD
from referee._runs.record import read_record
from referee._settings import Settings


class RunPlayer:
    """Plays a league's runs, and counts the `tables` and `games` that it has added."""

    def __init__(
        self,
        league: League,
        config: LeagueConfig,
        launch: tournament.Launch,
        registry: Registry,
        models: Models,
    ) -> None:
        self._league, self._config, self._launch = league, config, launch
        self._registry, self._models = registry, models
        self._folder: Path = launch.folder
        self.archive = PlayedTables(launch.folder, league.counts)
        self.tables = self.games = 0
        self.paid_runs: list[Path] = []

    def finish_pending(self, withdrawn: Collection[str]) -> None:
        """Finish the runs that were stopped, except any that seats someone who has withdrawn.

        A run with a model has been paid for, so it is kept until that model can play again.
        """
        league = self._league
        for plan in list(league.pending):
            models = self._models.among(plan.labels)
            current = {member.label for member in league.playing}
            if not models <= current or _seats_any(set(plan.labels) - models, withdrawn):
                league.pending.remove(plan)
            elif not (self._models.unlisted(models) or _seats_any(models, withdrawn)):
                self.finish(plan, self.play(plan))

    def play_missing(self, withdrawn: Collection[str]) -> None:
        league = self._league
        self.forget_old_runs()
        active = [member for member in league.playing if member.name not in withdrawn]
        labels = [member.label for member in active]
        unlisted = self._models.unlisted(labels)
        self.try_to_start(m for m in active if m.stalled and m.label not in unlisted)
        settings = self.settings_for(active)
        # The first update is a whole tournament, in which no one is new to the rest.
        newcomers = set(labels).difference(league.updates[-1].labels if league.updates else labels)
        while True:
            played = self.archive.tables(league.live_runs, labels)
            stalled = {member.label for member in active if member.stalled} | unlisted
            tables, games = next_run(settings, played, newcomers, stalled)
            if not tables:
                return
            plan = self.begin(self._models.first_run(tables), games, settings.challengers, played)
            self.finish(plan, self.play(plan))

    def forget_old_runs(self) -> None:
        """Stop reading the runs that hold no table of current versions."""
        league = self._league
        current = [member.label for member in league.playing]
        league.live_runs = [run for run in league.live_runs if self.archive.tables([run], current)]

    def settings_for(self, members: Sequence[Member]) -> Settings:
        """The settings by which these members' current versions are scheduled."""
        return replace(
            self._config.settings,
            entrants=tuple(Entrant(m.label, Bot(submitted=m.submitted)) for m in members),
            challengers=tuple(member.label for member in members if member.challenger),
        )

    def begin(
        self,
        tables: list[Table],
        games: int,
        challengers: tuple[str, ...],
        played: list[PlayedTable],
    ) -> PendingRun:
        """Give a run its number and its seed, and save it as pending."""
        league = self._league
        league.last_run += 1
        seed = self._benchmark_seed(tables, played) or self._seed()
        league.pending.append(plan := PendingRun(league.last_run, seed, games, tables, challengers))
        save_league(league, self._folder)
        return plan

    def finish(self, plan: PendingRun, played: list[PlayedTable]) -> None:
        """Count the tables that a pending run has played."""
        self.tables += len(played)
        self.games += sum(table.games for table in played)
        if played and plan.number not in self._league.live_runs:
            self._league.live_runs.append(plan.number)
        self._league.pending.remove(plan)
        save_league(self._league, self._folder)

    def _benchmark_seed(self, tables: list[Table], played: list[PlayedTable]) -> str:
        """In a seeded gauntlet every model has the same deals, whenever it enters.

        Not if anyone has handed in a bot, whose author could learn the deals from the site.
        """
        settings, members = self._config.settings, self._league.members.values()
        if settings.seed is None or settings.format != "gauntlet":
            return ""
        challengers = {member.label for member in self._league.playing if member.challenger}
        if not self._models.among(tables[0]) & challengers or any(m.submitted for m in members):
            return ""
        before = sum(table.games for table in played if table.labels == tables[0])
        return derive("benchmark", settings.seed, before).hex()

    def _seed(self) -> str:
        """A seed that no other run has had, so that nothing published shows a deal to come."""
        if (seed := self._config.settings.seed) is None:
            return secrets.token_hex(16)
        playing = self._entrants(member.label for member in self._league.playing)
        self._config.settings.terms.refuse_guessable(seed, playing)
        code = [member.versions[-1].digest for member in self._league.playing]
        return derive("league", seed, self._league.last_run, code).hex()

    def play(self, plan: PendingRun) -> list[PlayedTable]:
        """Play a pending run. Of the league, only the `stalled` of its members may change."""
        league, folder = self._league, run_folder(self._folder, plan.number)
        # A run goes on with the entrants that it began with, even if another starts by now.
        labels = read_record(folder).settings.names if (folder / RECORD).exists() else plan.labels
        settings = replace(
            self._config.settings,
            seed=int(plan.seed, 16),
            format="round_robin",
            tables=None,
            anchor=None,
            games=plan.games,
            entrants=tuple(self._entrants(labels)),
            challengers=tuple(label for label in plan.challengers if label in labels),
            listed_tables=tuple(plan.tables),
        )
        budgets = self._models.budgets(labels)
        launch = replace(
            self._launch, folder=folder, resume=True, skip_broken=True, budgets=budgets
        )
        config = Config(settings, self._config.name, self._config.private)
        members = [league.members[split_label(label)[0]] for label in labels]
        try:
            record = tournament.run(config, launch, self._registry).record
        except Paused as stop:
            stop.add_note("Every answer is kept. Give the same command to carry on.")
            raise
        except RefereeError:
            # One bot that no longer starts must not hold up the league: plan again without it.
            # Not without a model, whose answers would be lost.
            if self.try_to_start(m for m in members if m.label not in budgets):
                raise
            return []
        for absent in record.left_out if record else ():
            member = league.members[split_label(absent.name)[0]]
            member.stalled = failure(None, absent.name, Fault(absent.cause, absent.reason))
        if budgets:
            self.paid_runs.append(folder)
        return self.archive.summarise(plan.number, plan.games)

    def try_to_start(self, members: Iterable[Member]) -> bool:
        """Mark each of these as stalled or not. Returns whether they all start."""
        by_label = {member.label: member for member in members}
        with start(self._entrants(by_label), self._config, self._models.budgets(by_label)) as arena:
            for label, member in by_label.items():
                fault = arena.failed.get(label)
                member.stalled = failure(member.stalled, label, fault) if fault else None
            return not arena.failed

    def _entrants(self, labels: Iterable[str]) -> list[Entrant]:
        return self._models.as_listed(stored_entrants(self._league, labels, self._folder))


def _seats_any(labels: Iterable[str], names: Collection[str]) -> bool:
    return any(split_label(label)[0] in names for label in labels)
