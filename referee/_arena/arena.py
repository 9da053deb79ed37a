"""A bot's life cycle: frozen, given its packages and a working copy, built, tried, and seated."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from referee._arena.playing import Playing
from referee._bots.commands import if_runnable
from referee._bots.entrant import Entrant
from referee._bots.fault import Fault, last_words
from referee._bots.files import blaming_entrant
from referee._bots.freeze import freeze
from referee._bots.scratch import in_scratch, remove_tree, scratch_folder, scratch_roots
from referee._bots.terms import Terms
from referee._bots.working_copy import WorkingCopy
from referee._errors import RefereeError
from referee._game.rules import SEATS
from referee._llm.options import key_variables, refuse_models
from referee._match.block import Job
from referee._pools.local import local_pool
from referee._pools.pool import Pool
from referee._runs.entrant_files import written_folder
from referee._seats.cores import usable_cores
from referee._seats.guarded import STRIKES
from referee._seats.inline.choice import is_imported_inline, kept_apart
from referee._seats.sandbox.support import require_bubblewrap
from referee._seats.seat import Match, Seat
from referee._text import counted, printable

if TYPE_CHECKING:
    from referee._llm.client import RequestCount


@contextmanager
def open_arena(
    entrants: Sequence[Entrant],
    terms: Terms,
    private: Collection[str] = (),
    run: Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    one_game: bool = False,
    budgets: "Mapping[str, RequestCount] | None" = None,
) -> Iterator["Arena"]:
    """Get these entrants ready. Everything that is started for them ends with the block.

    No sandbox shows `private`. Models' answers, and the files that bots write, are kept in the
    folder `run`. Blocks are played by `workers` here, or on a `cluster`. With `one_game` no bot is
    tried first, since the game will show as much. `budgets` has the count for each model whose
    budget is not for this run alone.
    """
    _refuse_unplayable(entrants, terms, workers, cluster)
    private = (*private, os.path.abspath(run)) if run else private
    with ExitStack() as stack:
        entrants = stack.enter_context(frozen(entrants, terms, private))
        where = run, workers, cluster
        yield Arena(stack, entrants, terms, private, *where, not one_game, budgets or {})


@contextmanager
def frozen(
    entrants: Sequence[Entrant], terms: Terms, private: Collection[str]
) -> Iterator[list[Entrant]]:
    """Each entrant with a snapshot or a problem. The copies that are made last for the block."""
    taken = [freeze(entrant, entrants, terms.isolation, private) for entrant in entrants]
    try:
        yield taken
    finally:
        for given, snapshot in zip(entrants, (e.snapshot for e in taken), strict=True):
            if snapshot and snapshot.stored and not given.snapshot:
                remove_tree(Path(snapshot.stored))


class Arena:
    """`entrants` are as frozen, by name. Those that cannot start are in `failed`, with the reason.

    `job.entrants` are the others as they play, from their working copies.
    """

    def __init__(
        self,
        stack: ExitStack,
        entrants: Sequence[Entrant],
        terms: Terms,
        private: Collection[str],
        run: Path | None,
        workers: int | None,
        cluster: str | None,
        tries: bool,
        budgets: "Mapping[str, RequestCount]",
    ) -> None:
        self.terms, self.private, self._budgets = terms, private, budgets
        self.entrants = {
            e.name: _with_pins(e) if terms.install_requirements else e for e in entrants
        }
        self.failed: dict[str, Fault] = {}
        self._stack, self._run, self._tries = stack, run and run.absolute(), tries
        self._workers, self._cluster = workers, cluster
        self._trying = threading.local()  # each thread that tries bots has a factory of its own
        self._copies: dict[str, WorkingCopy] = {}
        playing = [self._in_working_copy(entrant) for entrant in self.entrants.values()]
        snapshots = [entrant.snapshot for entrant in entrants if entrant.snapshot]
        stored = [each.stored for each in snapshots if each.stored != each.home]
        originals = [path for entrant in entrants for path in entrant.bot.own]
        elsewhere = [path for path in (*originals, *stored) if path and not in_scratch(path)]
        own = [path for entrant in playing for path in entrant.bot.own]
        hidden = (os.getcwd(), *private, *scratch_roots(), *elsewhere, *own)
        self.job = Job(
            terms.rules, terms.isolation, terms.limits, {}, hidden, key_variables(entrants)
        )
        self._saving = stack.enter_context(ExitStack())  # ends once every bot has exited
        self._factory = stack.enter_context(self.job.factory())
        self._try_all(kept_apart(playing, terms.isolation))

    @property
    def ready(self) -> list[Entrant]:
        """The entrants that start, as frozen."""
        return [entrant for name, entrant in self.entrants.items() if name not in self.failed]

    def require_all(self, remedy: str = "") -> None:
        """Raise one error that lists every entrant that cannot start."""
        if self.failed:
            raise RefereeError(cannot_start(self.failed, self.entrants) + remedy)

    def seat(self, name: str, match: Match, place: int, strikes: int = STRIKES) -> Seat:
        """A seat for one match. Its bot starts at `begin_game`, and its holder closes it."""
        return self._factory.seat(self.job.entrants[name], match, place, strikes)

    def started_seat(self, name: str, match: Match, place: int) -> Seat:
        """A seat whose bot is running. Raises the `Fault` of one that cannot start."""
        if name in self.failed:
            raise self.failed[name]
        return self._factory.started_seat(self.job.entrants[name], match, place)

    def in_turns(self) -> AbstractContextManager[None]:
        """The context in which a trainer calls its seats, so that its generators stay its own."""
        return self._factory.process.in_turns()

    def release(self, name: str) -> None:
        """End what is kept running for this entrant between its matches."""
        self._factory.release(name)

    @contextmanager
    def playing(
        self, expected: int | None = None, done: int = 0, blocks: int | None = None
    ) -> Iterator[Playing]:
        """Somewhere to play. `done` of the `expected` games are over, of so many `blocks`."""
        pool: Pool
        if self._cluster:
            from referee._arena.cluster import ClusterPool

            self._factory.release(*self.entrants)
            pool = ClusterPool(self._cluster, self.ready, self.terms, self.job.hidden)
        else:
            in_hand = any(entrant.bot.in_hand for entrant in self.ready)
            pool = local_pool(self.job, 1 if in_hand else self._workers, self._factory, blocks)
        with pool:
            yield Playing(pool, expected, done)

    def _in_working_copy(self, entrant: Entrant) -> Entrant:
        """The entrant as it plays, or else with its problem."""
        snapshot = entrant.snapshot
        if entrant.problem or not (snapshot and snapshot.stored):
            return entrant
        self._stack.callback(remove_tree, folder := scratch_folder())
        copy = self._copies[entrant.name] = WorkingCopy(snapshot, folder / "bot")
        try:
            with blaming_entrant(entrant.bot):
                return if_runnable(replace(entrant, bot=copy.make(_packages(snapshot.pins))))
        except Fault as fault:
            return entrant.failing(fault.message, cause=fault.cause)

    def _keep_writing(self, name: str) -> None:
        """Keep what this bot writes in the run folder, and give it back what is there already."""
        if self._run and (copy := self._copies.get(name)):
            copy.restore(kept := written_folder(self._run, name))
            self._saving.callback(copy.save_written, kept)

    def _try_all(self, entrants: Sequence[Entrant]) -> None:
        inline = len(entrants) == 1 or not self._tries
        inline = inline or any(is_imported_inline(e, self.terms.isolation) for e in entrants)
        threads = ThreadPoolExecutor(usable_cores())
        try:
            outcomes = map(self._try, entrants) if inline else threads.map(self._try, entrants)
            for entrant, outcome in zip(entrants, outcomes, strict=True):
                if isinstance(outcome, Fault):
                    self.failed[entrant.name] = outcome
                    self.job.entrants.pop(entrant.name, None)
                else:
                    self.job.entrants[entrant.name] = outcome
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _try(self, entrant: Entrant) -> Entrant | Fault:
        """The entrant once it is built and has been seen to start."""
        if entrant.problem:
            return Fault(entrant.problem.cause, entrant.problem.reason)
        if not (factory := getattr(self._trying, "factory", None)):
            factory = self._trying.factory = self._stack.enter_context(self.job.factory())
        try:
            with blaming_entrant(entrant.bot):
                if entrant.is_model:
                    from referee._llm.client import open_client

                    shared = self._budgets.get(entrant.name)
                    self.job.models[entrant.name] = open_client(entrant, self._run, shared)
                entrant = factory.build(entrant)
                self._keep_writing(entrant.name)
                if self._tries:
                    match = Match(self.terms.rules, 1, (0,) * self.terms.seats)
                    factory.started_seat(entrant, match, 0).close()
            if len(self.entrants) <= SEATS[-1]:  # so few that they are soon needed again
                self._factory.take_launchers(factory)
        except Fault as fault:
            return fault
        finally:
            factory.release(entrant.name)
        return entrant


def check_workers(workers: int | None, cluster: str | None) -> None:
    if workers is not None and workers < 1:
        raise RefereeError(f"workers must be at least 1, not {workers}")
    if cluster and workers:
        raise RefereeError("--workers is for this machine; a cluster has its own")
    if cluster:  # so that a missing extra is refused before anything is written
        import_module("referee._arena.cluster")


def require_sandbox(entrants: Iterable[Entrant], terms: Terms) -> None:
    """Raise, with the remedies, if an entrant needs a sandbox that this machine cannot make."""
    if not (sandboxed := terms.sandboxed(entrants)):
        return
    try:
        require_bubblewrap()
    except RefereeError as error:
        if terms.isolation or sandboxed[0].isolation:
            raise
        name = printable(sandboxed[0].name)
        raise RefereeError(f"{name} is a submission, so it plays in a sandbox. {error}") from None


def _refuse_unplayable(
    entrants: Sequence[Entrant], terms: Terms, workers: int | None, cluster: str | None
) -> None:
    check_workers(workers, cluster)
    where = "on a cluster" if cluster else "in several workers" if (workers or 1) > 1 else ""
    where = "in a sandbox" if terms.isolation == "sandbox" else where
    require_sandbox(entrants, terms)
    for entrant in entrants:
        if cluster:
            refuse_models([entrant], "waits on the network; play it without a cluster")
        if where and entrant.bot.in_hand:
            raise RefereeError(
                f"{printable(entrant.name)} exists only in this process, so it cannot play "
                f"{where}; save it in a file, and give that file's path"
            )


def cannot_start(failed: Mapping[str, Fault], entrants: Mapping[str, Entrant]) -> str:
    lines = [f"{counted(len(failed), 'entrant')} cannot start:"]
    for name, fault in failed.items():
        origin = f"{entrants[name].origin}: " if entrants[name].origin else ""
        lines.append(f"  {origin}{printable(name)}: {printable(fault.message)}")
        lines += [f"      {line}" for line in last_words(fault.message, fault.detail)]
    return "\n".join(lines)


def _with_pins(entrant: Entrant) -> Entrant:
    """The entrant with the versions that its requirements come to, unless it has them already."""
    snapshot = entrant.snapshot
    if not (snapshot and snapshot.stored) or snapshot.pins is not None:
        return entrant
    from referee._bots.packages import resolve
    from referee._bots.requirements import requirements_of

    try:
        wanted = requirements_of(snapshot)
        return replace(entrant, snapshot=replace(snapshot, pins=resolve(wanted) if wanted else {}))
    except Fault as fault:
        return entrant.failing(fault.message, excused=True, cause=fault.cause)


def _packages(pins: Mapping[str, str] | None) -> str:
    if not pins:
        return ""
    from referee._bots.packages import environment

    return environment(pins)
