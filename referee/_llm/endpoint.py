"""One chat endpoint, through the `openai` client."""

import json
import os
from typing import Any

from referee._errors import RefereeError, missing_extra
from referee._llm.completion import Completion, Unfinished, is_filtered_prompt, read_completion
from referee._llm.options import DEFAULT_KEY, ModelOptions
from referee._text import excerpt

Messages = list[dict[str, str]]

_MISSHAPEN = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError
_SHORTEST_KEY = 8  # a dummy for a local server, such as "x", must not be blanked out of replies


class Paused(RefereeError):
    """Play cannot go on for now, and no seat is at fault. Only the referee's code raises this."""


class Refused(Paused):
    """The endpoint turned the request down, and would do so again."""


class Unreachable(Paused):
    """Nothing took the connection, or it broke."""


class Endpoint:
    """Any number of threads may `ask` at once. The key is in nothing that it returns or raises."""

    def __init__(self, options: ModelOptions) -> None:
        variable = options.api_key_env or DEFAULT_KEY
        self._key = os.environ.get(variable, "").strip()
        if options.api_key_env and not self._key:
            raise RefereeError("the environment variable that api_key_env names is not set")
        if not (self._key.isascii() and self._key.isprintable()):
            raise RefereeError(f"{variable} holds a character that no key has; copy the key again")
        try:
            import openai
        except ImportError:
            raise missing_extra("a language model", "llm") from None
        self._options = options
        self._key_hint = f"check the key in {variable}" if self._key else f"{variable} is not set"
        try:
            self._client = openai.OpenAI(
                base_url=options.base_url,
                api_key=self._key or "none",  # the client wants one, though local servers do not
                timeout=options.timeout,
                max_retries=options.retries,
                http_client=openai.DefaultHttpxClient(event_hooks={"response": [self._read]}),
            )
        except Exception as error:  # its HTTP library's own, which differs between versions
            raise RefereeError(f"base_url cannot be used: {excerpt(str(error))}") from None

    def ask(self, messages: Messages, retries: int | None = None) -> Completion:
        """The model's reply. Raises `Paused` once the client has run out of retries."""
        import openai

        options, url, client = self._options, self._options.base_url, self._client
        if retries is not None:
            client = client.with_options(max_retries=retries)
        sent: Any = messages
        try:
            response = client.chat.completions.with_raw_response.create(
                model=options.model, messages=sent, extra_body=options.sampling
            )
        except openai.APITimeoutError:
            raise Paused(
                f"{url} stalled: no reply within the timeout of {options.timeout:g} s; "
                "if it answers one call at a time, lower --workers or raise the option timeout"
            ) from None
        except openai.APIConnectionError as error:
            cause = self._quoted(str(error.__cause__ or error))
            raise Unreachable(f"the connection to {url} failed: {cause}") from None
        except openai.APIStatusError as error:
            if is_filtered_prompt(error.body):
                return Completion("", filtered=True, finish_reason="prompt_filtered")
            raise self._failure(error.response, error.body) from None
        reply: Completion = response.http_response.extensions["completion"]
        return reply

    def _read(self, response: Any) -> None:
        """Gateways report trouble with status 200. Give it a status that the client retries."""
        if response.is_success:
            body = response.read()
            try:
                response.extensions["completion"] = read_completion(self._safe(json.loads(body)))
            except _MISSHAPEN as error:
                said = (
                    str(error) if isinstance(error, Unfinished) else body.decode(errors="replace")
                )
                response.extensions["trouble"], response.status_code = said, 502

    def _failure(self, response: Any, body: object) -> Paused:
        url, status = self._options.base_url, response.status_code
        if (trouble := response.extensions.get("trouble")) is not None:
            return Paused(f"{url} sent no chat completion, but: {self._quoted(trouble)}")
        said = body.get("message", body) if isinstance(body, dict) else body
        message = f"{url} answered HTTP {status}: {self._quoted(str(said or 'no reason'))}"
        if status in (408, 409, 429) or status >= 500:
            return Paused(message)
        hints = {
            401: self._key_hint,
            402: "check the account's credit",
            403: self._key_hint,
            404: "check the model's name, and base_url, which usually ends in /v1",
        }
        return Refused(f"{message} ({hints.get(status, 'check the model and the options')})")

    def _safe(self, value: Any) -> Any:
        """Any JSON value, without the key."""
        if isinstance(value, dict):
            return {self._safe(key): self._safe(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(self._safe, value)]
        if not isinstance(value, str):
            return value
        text = value.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text

    def _quoted(self, text: str) -> str:
        return excerpt(" ".join(self._safe(text).split()), 300)
