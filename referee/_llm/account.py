"""One model entrant for the length of a run: its endpoint, its budget and its kept answers."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._errors import RefereeError
from referee._llm import transcripts
from referee._llm.endpoint import Completion, Endpoint, Messages, Paused, Refused, Unreachable
from referee._llm.options import read_options
from referee._llm.transcripts import START_UP, Exchange, Usage
from referee._text import counted, printable

_GREETING = [{"role": "user", "content": "Reply with the one word: ready"}]


class Account:
    """Shared by all of an entrant's seats, in any thread. Without a `run`, nothing is kept.

    A seat waits for the network inside `waiting()`, which a pool may replace.
    """

    def __init__(self, entrant: Entrant, run: Path | None) -> None:
        self.name = entrant.name
        self.options = read_options(entrant.options)
        self.usage = transcripts.read_usage(run).get(self.name, Usage())
        self.waiting: Callable[[], AbstractContextManager[object]] = nullcontext
        self.announced = False  # whether the user has been told what it may spend
        self._endpoint = Endpoint(self.options)
        self._run = run
        self._changed = threading.Condition()
        self._in_flight = 0
        self._stopped = ""
        self._closed = False
        self._unsaved: list[tuple[str, Exchange]] = []

    def try_out(self) -> None:
        """Find a wrong key, model or option with one short call, unless the run has made it."""
        if self.usage.calls:
            return
        try:
            reply = self._endpoint.ask(_GREETING, min(2, self.options.retries))
        except (Refused, Unreachable):  # a mistyped address should not take all the retries
            raise
        except Paused:
            if self.options.retries <= 2:
                raise
            reply = self._endpoint.ask(_GREETING, self.options.retries - 3)
        exchange = self.exchange(_GREETING, reply)
        self.usage.add(exchange)
        # Saved with the first move: a run that never starts should leave no folder behind.
        self._unsaved.append((START_UP, exchange))

    def exchange(self, messages: Messages, reply: Completion) -> Exchange:
        url = self.options.base_url
        return Exchange(entrant=self.name, base_url=url, attempt=1, messages=messages, reply=reply)

    def kept(self, game: str) -> dict[tuple[str, int], Completion]:
        """The replies already paid for in a game, by position and attempt."""
        found = transcripts.kept(self._run, game) if self._run else ()
        return {(e.position, e.attempt): e.reply for e in found if e.entrant == self.name}

    def ask(
        self, game: str, messages: Messages, judge: Callable[[Exchange], Exchange]
    ) -> Completion:
        """Pay for one reply, and keep it as `judge` describes it. Raises `Paused`."""
        with self.waiting(), self._one_call():
            try:
                reply = self._endpoint.ask(messages)
            except Paused as error:
                self.stop(f"{error}. This is no fault of the model, and no game was scored for it.")
                raise self._paused() from None
            exchange = judge(self.exchange(messages, reply))
            with self._changed:
                self.usage.add(exchange)
                self._unsaved.append((game, exchange))
                self._save()
        return reply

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

    @contextmanager
    def _one_call(self) -> Iterator[None]:
        budget = self.options.budget
        with self._changed:
            self._save()
            # The last calls of a budget may yet fail, and a failed call is not counted.
            while budget and self.usage.calls + self._in_flight >= budget and not self._stopped:
                if self._in_flight:
                    self._changed.wait()
                else:
                    self.stop(
                        f"its budget of {counted(budget, 'call')} is spent. "
                        "To play on, raise the option budget."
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
        raise Fault("crash", str(error)) from None
    except Paused as error:  # an outage must not get an entrant left out as broken
        raise Paused(f"{printable(entrant.name)}: {error}") from None
    except RefereeError as error:
        raise Fault("crash", str(error)) from None
    return account
