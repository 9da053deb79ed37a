"""The one way to call a model: within its budget, retried, checked, and kept in the run."""

import random
import threading
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter
from typing import Any

from msgspec import Struct

from referee._bots.entrant import Entrant
from referee._bots.fault import Cause, Fault
from referee._errors import RefereeError
from referee._llm import transcripts
from referee._llm.completion import Completion
from referee._llm.endpoint import Endpoint, Messages, Outage, Paused, RequestRefused, Unreachable
from referee._llm.options import read_options
from referee._llm.structured import choice_schema
from referee._llm.transcripts import START_UP, Exchange, Usage, read_usage
from referee._llm.window import WindowCheck
from referee._text import counted, printable

_TRIAL = [{"role": "user", "content": "Reply with the one word: ready"}]
_TRIAL_RECONNECTS = 2  # a mistyped address should not take all the retries
_LONGEST_WAIT = 120.0  # seconds. If the endpoint asks for more, the run stops
_JITTER = random.Random()  # drawing on the shared generator would change an inline bot's moves


class RequestCount(Struct):
    """The requests that count against a budget: those of a run, or of one update of a league."""

    sent: int = 0
    remedy: str = "raise the option budget"


class ModelClient:
    """One model entrant for the length of a run, shared by all its seats in any thread.

    Without a `run`, nothing is kept. Its budget is for that run, unless it is given a `shared`
    count. A seat waits for the network inside `waiting()`, which a pool may replace.
    """

    def __init__(self, entrant: Entrant, run: Path | None, shared: RequestCount | None) -> None:
        self.name = entrant.name
        self.options = read_options(entrant.options)
        self.usage = read_usage(run).get(self.name, Usage())
        self.requests = max(transcripts.requests_sent(run, self.name), self.usage.calls)
        self.waiting: Callable[[], AbstractContextManager[object]] = nullcontext
        self._charged = shared or RequestCount(self.requests)
        self._endpoint = Endpoint(self.options)
        self._run = run
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._reason = ""
        self._closed = False
        # Nothing is written before the first move, so a run that never starts leaves no folder.
        self._begun = bool(self.requests)
        self._unsaved: list[tuple[str, Exchange]] = []
        for doubt in self.options.doubts():
            self._warn(doubt)

    def require_budget(self, origin: str) -> None:
        """Refuse a model that could spend without limit. `origin` is its place in a config."""
        if self.options.budget or not (self._endpoint.has_key or self.options.price):
            return
        sent = self._charged.sent
        message = (
            f"{printable(self.name)} has {'a key' if self._endpoint.has_key else 'a price'}, so "
            "it needs a budget, which is the most calls that it may make. Add one to its options "
            f"in the config, as in budget: {sent + 1000}"
        )
        if sent:
            message += f", which includes the {sent:,} that this run has made"
        if sent and not origin:
            message += ". If you gave a run's folder, give CONFIG --out FOLDER --resume instead"
        raise RefereeError(f"{origin}: {message}" if origin else message)

    def start(self) -> None:
        """Find a wrong key, model or option with one short call, unless the run has made it."""
        trial = next(iter(self._exchanges(START_UP)), None)
        if not self.usage.calls:
            schema = choice_schema(["ready"]) if self.options.structured else None
            trial = self._call(_TRIAL, schema, reconnects=_TRIAL_RECONNECTS)
            self._keep(START_UP, trial)
        self._window = WindowCheck(self._count_tokens, trial.reply.tokens_in if trial else 0)

    def kept(self, game: str) -> dict[tuple[str, int], Exchange]:
        """The calls already paid for in a game, by position and attempt."""
        return {(each.position, each.attempt): each for each in self._exchanges(game)}

    def ask(
        self,
        game: str,
        messages: Messages,
        schema: dict[str, Any] | None,
        judge: Callable[[Exchange], Exchange],
    ) -> Exchange:
        """Pay for one reply, and keep it as `judge` describes it. Raises `Paused`."""
        with self.waiting():
            self._begun = True
            try:
                exchange = self._call(messages, schema, self.options.retries)
                self._check_read_whole(exchange)
            except Paused as error:
                self.stop(f"{error}. This is no fault of the model, and no game was scored for it.")
                raise Paused(f"{printable(self.name)}: {self._reason}") from None
            self._keep(game, exchange := judge(exchange))
        return exchange

    def stop(self, reason: str) -> None:
        """Send no more requests. The replies to those under way are still kept."""
        with self._lock:
            self._reason = self._reason or reason
            self._stopped.set()

    def close(self) -> None:
        """Write nothing more, since another run may be about to take the folder."""
        self.stop("the run has been stopped")
        with self._lock:
            self._closed = True

    def _call(self, messages: Messages, schema: dict[str, Any] | None, reconnects: int) -> Exchange:
        """Send a request, and send it again through an outage."""
        failure, retry = None, 0
        while True:
            self._charge(failure)
            try:
                return self._send(messages, schema)
            except Outage as outage:
                failure, retries = outage, self.options.retries
                if isinstance(outage, Unreachable):
                    retries = min(retries, reconnects)
                    with self._lock:
                        self._add_requests(-1)
                wait = outage.wait or min(0.5 * 2**retry, 8) * _JITTER.uniform(0.75, 1)
                if retry >= retries or wait > _LONGEST_WAIT:
                    raise
            if self._charged.sent != self.options.budget:
                self._stopped.wait(wait)
            retry += 1

    def _charge(self, failure: Outage | None) -> None:
        """Count a request before it is sent, so that not even a kill can hide it."""
        budget = self.options.budget
        with self._lock:
            if self._reason:
                raise Paused(self._reason)
            if budget and self._charged.sent >= budget:
                raise Paused(
                    f"{failure}. Now "
                    * bool(failure)
                    + f"its budget of {counted(budget, 'call')} is spent. "
                    f"To play on, {self._charged.remedy}"
                )
            self._add_requests(1)

    def _add_requests(self, number: int) -> None:
        self.requests += number
        self._charged.sent += number
        if folder := self._folder():
            transcripts.keep_request_count(folder, self.name, self.requests)
        self._save()

    def _send(self, messages: Messages, schema: dict[str, Any] | None) -> Exchange:
        time, started = datetime.now(UTC), perf_counter()
        reply = self._endpoint.send(messages, schema)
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

    def _check_read_whole(self, exchange: Exchange) -> None:
        try:
            self._window.check(exchange.messages, exchange.reply.tokens_in)
        except Paused:
            self._keep(START_UP, exchange)  # it was paid for, but must never count as a move
            raise

    def _count_tokens(self, messages: Messages) -> int:
        self._keep(START_UP, exchange := self._call(messages, None, self.options.retries))
        return exchange.reply.tokens_in

    def _cost(self, reply: Completion) -> float | None:
        """The endpoint's own figure comes first, since it knows of any discount."""
        price = self.options.price
        if price and reply.tokens_in and not reply.cost:
            return price.of(reply.tokens_in, reply.tokens_out)
        return reply.cost

    def _exchanges(self, game: str) -> list[Exchange]:
        found = transcripts.kept(self._run, game) if self._run else ()
        return [exchange for exchange in found if exchange.entrant == self.name]

    def _keep(self, game: str, exchange: Exchange) -> None:
        with self._lock:
            before = self.usage.change.partition(":")[0]
            self.usage.add(exchange)
            self._unsaved.append((game, exchange))
            self._save()
            if self.usage.change.partition(":")[0] != before:
                self._warn(self.usage.change)

    def _save(self) -> None:
        while self._unsaved and self._begun:
            game, exchange = self._unsaved.pop(0)
            if folder := self._folder():
                transcripts.keep(folder, game, exchange)

    def _folder(self) -> Path | None:
        """The run's folder, while it may be written to."""
        return self._run if self._begun and not self._closed else None

    def _warn(self, text: str) -> None:
        warnings.warn(f"{printable(self.name)}: {text}", stacklevel=1)


def open_client(
    entrant: Entrant, run: Path | None, shared: RequestCount | None = None
) -> ModelClient:
    """A client that has made its trial call. Raises `Fault` if its options must be mended.

    An outage or a missing budget raises `RefereeError`, so the entrant is not left out as broken.
    """
    try:
        client = ModelClient(entrant, run, shared)
    except RefereeError as error:
        raise Fault(Cause.ENDPOINT, str(error)) from None
    client.require_budget(entrant.origin)
    try:
        client.start()
    except RequestRefused as error:
        raise Fault(Cause.ENDPOINT, str(error)) from None
    except Paused as error:
        raise Paused(f"{printable(entrant.name)}: {error}") from None
    return client
