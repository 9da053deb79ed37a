"""One model entrant for the length of a run: its endpoint, its budget and its kept answers."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter

from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._bots.fault import Cause, Fault
from referee._errors import RefereeError
from referee._llm import transcripts
from referee._llm.completion import Completion
from referee._llm.endpoint import Endpoint, Messages, Paused, Refused, Unreachable
from referee._llm.options import read_options
from referee._llm.transcripts import START_UP, Exchange, Usage, read_usage
from referee._text import counted, printable

_GREETING = [{"role": "user", "content": "Reply with the one word: ready"}]


class Spent(Struct):
    """The calls that count against a budget: those of a run, or of one update of a league."""

    calls: int = 0
    remedy: str = "raise the option budget"


class Account:
    """Shared by all of an entrant's seats, in any thread. Without a `run`, nothing is kept.

    A seat waits for the network inside `waiting()`, which a pool may replace.
    """

    def __init__(self, entrant: Entrant, run: Path | None) -> None:
        self.name = entrant.name
        self.options = read_options(entrant.options)
        self.usage = read_usage(run).get(self.name, Usage())
        self.spent = Spent(self.usage.calls)
        self.waiting: Callable[[], AbstractContextManager[object]] = nullcontext
        self.announced = False  # whether the user has been told what it may spend
        self._endpoint = Endpoint(self.options)
        self._run = run
        self._changed = threading.Condition()
        self._in_flight = 0
        self._stopped = ""
        self._closed = False
        self._unsaved: list[tuple[str, Exchange]] = []
        for doubt in self.options.doubts():
            self._warn(doubt)

    def try_out(self) -> None:
        """Find a wrong key, model or option with one short call, unless the run has made it."""
        if self.usage.calls:
            return
        try:
            exchange = self._call(_GREETING, min(2, self.options.retries))
        except (Refused, Unreachable):  # a mistyped address should not take all the retries
            raise
        except Paused:
            if self.options.retries <= 2:
                raise
            exchange = self._call(_GREETING, self.options.retries - 3)
        # Saved with the first move: a run that never starts should leave no folder behind.
        self._count(START_UP, exchange)

    def count_against(self, spent: Spent) -> None:
        """Hold the budget to `spent`, in place of the calls that the run's folder has."""
        spent.calls += len(self._unsaved)
        self.spent = spent

    def kept(self, game: str) -> dict[tuple[str, int], Exchange]:
        """The calls already paid for in a game, by position and attempt."""
        found = transcripts.kept(self._run, game) if self._run else ()
        return {(e.position, e.attempt): e for e in found if e.entrant == self.name}

    def ask(self, game: str, messages: Messages, judge: Callable[[Exchange], Exchange]) -> Exchange:
        """Pay for one reply, and keep it as `judge` describes it. Raises `Paused`."""
        with self.waiting(), self._one_call():
            try:
                exchange = judge(self._call(messages))
            except Paused as error:
                self.stop(f"{error}. This is no fault of the model, and no game was scored for it.")
                raise self._paused() from None
            with self._changed:
                before = self.usage.change.partition(":")[0]
                self._count(game, exchange)
                self._save()
                if self.usage.change.partition(":")[0] != before:
                    self._warn(self.usage.change)
        return exchange

    def stop(self, reason: str) -> None:
        """Make no more calls. Those under way are still kept."""
        with self._changed:
            self._stopped = self._stopped or reason
            self._changed.notify_all()

    def close(self) -> None:
        """Write nothing more, since another run may be about to take the folder."""
        self.stop("the run has been stopped")
        with self._changed:
            self._closed = True

    def _call(self, messages: Messages, retries: int | None = None) -> Exchange:
        time, started = datetime.now(UTC), perf_counter()
        reply = self._endpoint.ask(messages, retries)
        return Exchange(
            entrant=self.name,
            base_url=self.options.base_url,
            time=time.isoformat(timespec="milliseconds"),
            seconds=round(perf_counter() - started, 3),
            attempt=1,
            messages=messages,
            reply=reply,
            cost=self._cost(reply),
        )

    def _cost(self, reply: Completion) -> float | None:
        """The endpoint's own figure comes first, since it knows of any discount."""
        price = self.options.price
        if price and reply.tokens_in and not reply.cost:
            return price.of(reply.tokens_in, reply.tokens_out)
        return reply.cost

    def _count(self, game: str, exchange: Exchange) -> None:
        self.usage.add(exchange)
        self.spent.calls += 1
        self._unsaved.append((game, exchange))

    def _warn(self, text: str) -> None:
        warnings.warn(f"{printable(self.name)}: {text}", stacklevel=1)

    @contextmanager
    def _one_call(self) -> Iterator[None]:
        budget = self.options.budget
        with self._changed:
            self._save()
            # The last calls of a budget may yet fail, and a failed call is not counted.
            while budget and self.spent.calls + self._in_flight >= budget and not self._stopped:
                if self._in_flight:
                    self._changed.wait()
                else:
                    self.stop(
                        f"its budget of {counted(budget, 'call')} is spent. "
                        f"To play on, {self.spent.remedy}."
                    )
            if self._stopped:
                raise self._paused()
            if not (self.announced or budget):
                self.announced = True
                notice = f"{printable(self.name)} makes a call for every move, and has no budget"
                warnings.warn(notice, stacklevel=1)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def _save(self) -> None:
        while self._unsaved:
            game, exchange = self._unsaved.pop(0)
            if self._run and not self._closed:
                transcripts.keep(self._run, game, exchange)

    def _paused(self) -> Paused:
        return Paused(f"{printable(self.name)}: {self._stopped}")


def open_account(entrant: Entrant, run: Path | None) -> Account:
    """Raises `Fault` if the config must be mended."""
    try:
        account = Account(entrant, run)
        account.try_out()
    except Refused as error:
        raise Fault(Cause.ENDPOINT, str(error)) from None
    except Paused as error:  # an outage must not get an entrant left out as broken
        raise Paused(f"{printable(entrant.name)}: {error}") from None
    except RefereeError as error:
        raise Fault(Cause.ENDPOINT, str(error)) from None
    return account
