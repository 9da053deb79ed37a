"""One request to a chat endpoint, holding nothing but what the entrant's options name.

This speaks HTTP itself. OpenAI's client adds headers from the environment, and retries and follows
redirects where no budget can count them.
"""

import json
import os
from contextlib import suppress
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

import msgspec

from referee._errors import RefereeError, missing_extra
from referee._llm.completion import Completion, Unfinished, is_filtered_prompt, read_completion
from referee._llm.options import DEFAULT_KEY, ModelOptions
from referee._text import excerpt

if TYPE_CHECKING:
    from httpx2 import URL, Response

Messages = list[dict[str, str]]

_MISSHAPEN = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError
_SHORTEST_KEY = 8  # a dummy for a local server, such as "x", must not be blanked out of replies


class Paused(RefereeError):
    """Play cannot go on for now, and no seat is at fault. Only the referee's code raises this."""


class RequestRefused(Paused):
    """The endpoint turned the request down, and would do so again."""


class Outage(Paused):
    """The request failed, but may work again. `wait` is the seconds that the endpoint asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Unreachable(Outage):
    """No connection was made, so nothing was sent."""


class Endpoint:
    """Any number of threads may `send` at once. The key is in nothing that it returns or raises."""

    def __init__(self, options: ModelOptions) -> None:
        try:
            import httpx2
        except ImportError:
            raise missing_extra("a language model", "llm") from None
        try:
            base = httpx2.URL(options.base_url)
        except httpx2.InvalidURL as error:
            raise RefereeError(f"base_url cannot be used: {excerpt(str(error))}") from None
        self._options = options
        self._url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        self._variable = options.api_key_env or (DEFAULT_KEY if _is_openai(base) else "")
        self._key = os.environ.get(self._variable, "").strip()
        if options.api_key_env and not self._key:
            raise RefereeError("the environment variable that api_key_env names is not set")
        if not (self._key.isascii() and self._key.isprintable()):
            raise RefereeError(
                f"{self._variable} holds a character that no key has; copy the key again"
            )
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        # A client that is given a transport ignores the proxy variables.
        direct = httpx2.HTTPTransport(limits=limits) if _is_local(base.host) else None
        try:
            self._http = httpx2.Client(
                headers=headers, timeout=options.timeout, limits=limits, transport=direct
            )
        except (ImportError, ValueError, httpx2.InvalidURL):  # its words may hold a password
            raise RefereeError(
                "the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used; "
                "name an http:// or https:// proxy, or unset the variable"
            ) from None

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    def send(self, messages: Messages, schema: dict[str, Any] | None = None) -> Completion:
        """Send one request, for a reply that fits the JSON `schema` if there is one.

        Raises `Outage` or `RequestRefused`.
        """
        import httpx2

        options, url = self._options, self._options.base_url
        request = {"model": options.model, "messages": messages, **options.sampling}
        if schema:
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "move", "strict": True, "schema": schema},
            }
        try:
            response = self._http.post(self._url, content=msgspec.json.encode(request))
        except httpx2.ReadTimeout:
            raise Outage(
                f"{url} stalled: no reply within the timeout of {options.timeout:g} s; "
                "if it answers one call at a time, lower --workers or raise the option timeout"
            ) from None
        except httpx2.RequestError as error:
            unsent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            message = f"the connection to {url} failed: {self._quoted(str(error))}"
            raise (Unreachable if unsent else Outage)(message) from None
        return self._completion(response) if response.is_success else self._failure(response)

    def _completion(self, response: "Response") -> Completion:
        try:
            return read_completion(self._without_key(json.loads(response.content)))
        except _MISSHAPEN as error:  # gateways report trouble with status 200
            said = self._quoted(str(error) if isinstance(error, Unfinished) else response.text)
            message = f"{self._options.base_url} sent no chat completion, but: {said}"
            raise Outage(message, _retry_after(response)) from None

    def _failure(self, response: "Response") -> Completion:
        """Raise the error for a status that is no success, unless it is a content filter's."""
        status, said = response.status_code, response.text
        with suppress(*_MISSHAPEN):
            body = json.loads(response.content)
            error = body.get("error", body)
            if is_filtered_prompt(error):
                return Completion("", filtered=True, finish_reason="prompt_filtered")
            said = str((error.get("message", error) if isinstance(error, dict) else error) or "")
        if response.has_redirect_location:
            said = f"moved to {response.headers['Location']}"
        message = f"{self._options.base_url} answered HTTP {status}: "
        message += self._quoted(said) or "no reason"
        if status in (408, 409, 429) or status >= 500:
            raise Outage(message, _retry_after(response))
        raise RequestRefused(f"{message} ({self._remedy(status)})")

    def _remedy(self, status: int) -> str:
        if status < 400:
            return "if you trust that address, put it in base_url"
        if status == 402:
            return "check the account's credit"
        if status == 404:
            return "check the model's name, and base_url, which usually ends in /v1"
        if self._key and status in (401, 403):
            return f"check the key in {self._variable}"
        if self._variable and not self._key:
            return f"{self._variable} is not set"
        # Some endpoints answer a missing key with 400.
        if not self._key and (status in (401, 403) or os.environ.get(DEFAULT_KEY)):
            return "check the model and the options; " * (status not in (401, 403)) + (
                f"no key was sent, since {DEFAULT_KEY} goes only to OpenAI by default; name the "
                f"key's variable in the options, as in api_key_env: {DEFAULT_KEY}, and add a budget"
            )
        return "check the model and the options"

    def _without_key(self, value: Any) -> Any:
        """Any JSON value, with the key blanked out."""
        if isinstance(value, dict):
            return {self._without_key(key): self._without_key(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(self._without_key, value)]
        if not isinstance(value, str):
            return value
        text = value.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text

    def _quoted(self, text: str) -> str:
        return excerpt(" ".join(self._without_key(text).split()), 300)


def _is_openai(url: "URL") -> bool:
    """Whether this is OpenAI's own API, in any region, over TLS."""
    return url.scheme == "https" and f".{url.host}".endswith(".api.openai.com")


def _is_local(host: str) -> bool:
    """Whether this is the referee's own machine, or has an address on a private network."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")


def _retry_after(response: "Response") -> float | None:
    for header, per_second in (("Retry-After-Ms", 1000), ("Retry-After", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(response.headers[header]) / per_second) > 0:
                return seconds
    return None
