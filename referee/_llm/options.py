"""The options of the `llm` bot."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._errors import RefereeError, suggest
from referee._llm.prompt import PARTS, PLACEHOLDER, TEMPLATE
from referee._text import excerpt, printable

DEFAULT_KEY = "OPENAI_API_KEY"

# These say how the model is reached and paid for, so they may change when a run is resumed.
_RUNNING = ("base_url", "api_key_env", "budget", "timeout", "retries", "price")
_VERSION_ONLY = re.compile(r"((api[-_]?)?version=[\w.-]+)?", re.IGNORECASE)
_EXPECTED = {
    "model": "the endpoint's name for the model",
    "base_url": "the endpoint's address, such as http://localhost:11434/v1",
    "api_key_env": "the name of an environment variable, and not the key itself",
    "budget": "a whole number of calls, from 1",
    "attempts": "a whole number from 1 to 20",
    "retries": "a whole number from 0 to 100",
    "timeout": "a number of seconds, above 0 and up to 86400",
    "prompt": "a text that holds {view}, and may hold {rules}, {history} and {question}",
    "system": "a text",
    "memory": "round, game or match",
    "structured": "true or false",
    "price": "the prices of a million tokens, such as {in: 3, out: 15}",
}
_REFUSED = {
    "api_key": "put the key in an environment variable, and name that in api_key_env",
    "messages": "replace the text with the option prompt",
    "stream": "replies are read whole",
    "n": "only one reply is read",
}


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """For a million tokens."""

    sent: Annotated[float, Meta(ge=0, le=1e9)] = field(name="in")
    received: Annotated[float, Meta(ge=0, le=1e9)] = field(name="out")

    def of(self, tokens_in: float, tokens_out: float) -> float:
        return (tokens_in * self.sent + tokens_out * self.received) / 1e6


class ModelOptions(Struct, frozen=True, kw_only=True):
    """`sampling` holds every option that is not ours. It goes to the endpoint as it is."""

    model: Annotated[str, Meta(min_length=1)]
    base_url: Annotated[str, Meta(pattern=r"^https?://[^\s/]\S*\Z")]
    api_key_env: Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*\Z")] | None = None
    budget: Annotated[int, Meta(ge=1)] | None = None
    attempts: Annotated[int, Meta(ge=1, le=20)] = 3
    retries: Annotated[int, Meta(ge=0, le=100)] = 6
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300.0
    prompt: Annotated[str, Meta(pattern=r"\{view\}")] = TEMPLATE
    system: str = ""
    memory: Literal["round", "game", "match"] = "round"
    structured: bool = False
    price: Price | None = None
    sampling: dict[str, Any] = {}

    def doubts(self) -> Iterator[str]:
        """What is sent as it is, but may be a slip."""
        for option in ("prompt", "system"):
            for name in dict.fromkeys(PLACEHOLDER.findall(getattr(self, option))):
                if name not in PARTS:
                    sent = f"{{{excerpt(name)}}} in {option} is sent as it is"
                    yield sent + suggest(name, PARTS)
        for key in self.sampling:
            for option in filter(key.split("_").__contains__, _RUNNING):
                yield f'"{excerpt(key)}" is sent to the endpoint, and does not set "{option}"'


def read_options(given: Mapping[str, Any]) -> ModelOptions:
    """The options, checked. No message repeats a value, which could be a misplaced key."""
    sampling = {key: value for key, value in given.items() if key not in _EXPECTED}
    for key in sampling:
        if key in _REFUSED:
            raise RefereeError(f'there is no option "{key}": {_REFUSED[key]}')
        # The endpoint may ignore what it does not know, and a misspelt budget would cost money.
        # A key is no misspelling of an option that is given too, or of one of its own words.
        unset = _EXPECTED.keys() - given.keys() - set(key.split("_"))
        if near := get_close_matches(key.lower(), unset, n=1, cutoff=0.75):
            raise RefereeError(f'unknown option "{excerpt(key)}"; did you mean "{near[0]}"?')
    ours = {}
    for each in msgspec.structs.fields(ModelOptions):
        if each.name in _EXPECTED and (each.required or each.name in given):
            try:
                ours[each.name] = msgspec.convert(given.get(each.name), each.type)
            except msgspec.ValidationError:
                raise RefereeError(
                    f"the option {each.name} must be {_EXPECTED[each.name]}"
                ) from None
    if ours.get("structured") and "response_format" in sampling:
        raise RefereeError("structured sets response_format, so give only one of them")
    try:
        address = urlsplit(ours["base_url"])
    except ValueError:
        raise RefereeError(f"the option base_url must be {_EXPECTED['base_url']}") from None
    if address.username or address.password:
        raise RefereeError(f"base_url must hold no login; {_REFUSED['api_key']}")
    if not _VERSION_ONLY.fullmatch(address.query):
        raise RefereeError(
            "base_url is stored with the run, so its query may hold only api-version. "
            f"If the rest is a key, {_REFUSED['api_key']}"
        )
    return ModelOptions(**ours, sampling=sampling)


def playing_options(entrant: Entrant) -> dict[str, Any]:
    """The options of any entrant that can change its play, and so belong in a run's record."""
    if not entrant.is_model:
        return entrant.options
    return {key: value for key, value in entrant.options.items() if key not in _RUNNING}


def with_running_options(entrant: Entrant, now: Entrant) -> Entrant:
    """A stored model, reached and paid for as `now` is."""
    running = {key: value for key, value in now.options.items() if key in _RUNNING}
    return replace(entrant, options=playing_options(entrant) | running)


def key_variables(entrants: Iterable[Entrant]) -> tuple[str, ...]:
    """The environment variables that may hold these entrants' keys."""
    models = [entrant for entrant in entrants if entrant.is_model]
    return tuple(str(model.options.get("api_key_env") or DEFAULT_KEY) for model in models)


def refuse_models(entrants: Iterable[Entrant], why: str) -> None:
    """Stop, before any call is made, a job that no language model should take part in."""
    for entrant in entrants:
        if entrant.is_model:
            raise RefereeError(f"{printable(entrant.name)} is a language model, and {why}")
