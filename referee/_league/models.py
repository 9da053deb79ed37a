"""Language models in a league: which may be called in this update, and on what budget."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.store import load_entrant
from referee._formats.format import Table
from referee._league.intake.entry import Entry
from referee._league.state import League, split_label
from referee._llm.client import RequestCount
from referee._llm.options import playing_options, with_running_options

_REMEDY = "update the league again, which has a new budget, or raise the option budget"


class Models:
    """The league's language models.

    A version may be called only while the config lists it, since that says how to reach it.
    """

    def __init__(self, league: League, listed: Mapping[str, Entry], folder: Path) -> None:
        self._league, self._folder = league, folder
        self._listed = {name: e.entrant for name, e in listed.items() if e.entrant.is_model}
        self._counts = defaultdict[str, RequestCount](lambda: RequestCount(remedy=_REMEDY))
        self._stored: dict[str, Entrant | None] = {}

    def among(self, labels: Iterable[str]) -> set[str]:
        """The versions that are models."""
        return {label for label in labels if self._version(label)}

    def unlisted(self, labels: Iterable[str]) -> set[str]:
        """The models that the config no longer has, or has with other options."""
        return {label for label in self.among(labels) if not self._reachable(label)}

    def as_listed(self, entrants: Iterable[Entrant]) -> list[Entrant]:
        """These stored versions, each model with the address, key and budget that it has now."""
        return [self._reachable(entrant.name) or entrant for entrant in entrants]

    def budgets(self, labels: Iterable[str]) -> dict[str, RequestCount]:
        """What each model among these versions has sent in this update."""
        return {label: self._counts[split_label(label)[0]] for label in self.among(labels)}

    def budgets_by_name(self) -> dict[str, RequestCount]:
        """The same for each model that the config lists, which may have no version yet."""
        return {name: self._counts[name] for name in self._listed}

    def first_run(self, tables: list[Table]) -> list[Table]:
        """The tables that seat the same models, so that a run which stops holds up no others."""
        first = min(sorted(self.among(table)) for table in tables)
        return [table for table in tables if sorted(self.among(table)) == first]

    def _reachable(self, label: str) -> Entrant | None:
        stored, now = self._version(label), self._listed.get(split_label(label)[0])
        if stored and now and playing_options(stored) == playing_options(now):
            return replace(with_running_options(stored, now), name=label)
        return None

    def _version(self, label: str) -> Entrant | None:
        if label not in self._stored:
            name, number = split_label(label)
            member = self._league.members[name]
            path = self._folder / member.versions[number - 1].bot
            entrant = None if member.submitted else load_entrant(path)
            self._stored[label] = entrant if entrant and entrant.is_model else None
        return self._stored[label]
