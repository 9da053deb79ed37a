"""What is sent, to whom, and how often. Every request goes to a server on the loopback address."""

import threading
from itertools import count

import pytest

from referee import RefereeError, compare, play, read_games
from referee._llm.endpoint import Endpoint
from referee._llm.options import read_options
from referee._llm.transcripts import read_usage
from tests.llm.server import ChatServer, completion, sensible
from tests.playing import log, tournament

pytestmark = pytest.mark.filterwarnings("ignore:.*will make:UserWarning")

SMALL = {"rules": {"dice": 2}, "games": 4, "games_per_match": 1}
AMBIENT = {
    "OPENAI_API_KEY": "ambient-key",
    "OPENAI_ADMIN_KEY": "ambient-admin",
    "OPENAI_ORG_ID": "ambient-org",
    "OPENAI_PROJECT_ID": "ambient-project",
    "OPENAI_CUSTOM_HEADERS": "Authorization: Bearer ambient-header\nX-Other: ambient",
}


def one_game(model):
    return play([model, "odds"], rules="pirates", seed=1)


@pytest.mark.parametrize("options", [{}, {"api_key_env": "MINE", "budget": 99}])
def test_only_the_variable_that_the_entrant_names_is_sent(server, monkeypatch, options):
    for name, value in (AMBIENT | {"MINE": "my-own-key"}).items():
        monkeypatch.setenv(name, value)
    one_game(server.entrant(**options))
    assert "ambient" not in str(server.heads)
    assert {r["key"] for r in server.requests} == {"Bearer my-own-key" if options else None}


@pytest.mark.parametrize(
    ("address", "gets_it"),
    [
        ("https://api.openai.com/v1", True),
        ("https://EU.api.openai.com/v1/", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://notapi.openai.com/v1", False),
        ("https://gateway.example/api.openai.com/v1", False),
    ],
)
def test_the_default_key_is_only_for_openai(monkeypatch, address, gets_it):
    """Making an endpoint decides this, and connects to nothing."""
    monkeypatch.setenv("OPENAI_API_KEY", "ambient-key")
    assert Endpoint(read_options({"model": "m", "base_url": address})).has_key is gets_it


@pytest.mark.parametrize("status", [400, 401])
def test_an_endpoint_that_misses_the_default_key_gives_the_upgrade_step(
    server, monkeypatch, status
):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient-key")
    server.reply = lambda request: (status, {})
    with pytest.raises(RefereeError, match="api_key_env: OPENAI_API_KEY"):
        one_game(server.entrant())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
def test_a_local_model_is_never_called_through_a_proxy(server, monkeypatch, variable, host):
    for name in ("no_proxy", "NO_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    with ChatServer() as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        one_game(server.entrant(base_url=server.url.replace("127.0.0.1", host)))
    assert server.requests and not proxy.requests


def test_a_redirect_is_reported_and_not_followed(server):
    with ChatServer() as other:
        server.headers["Location"], server.reply = other.url, lambda request: (307, b"")
        with pytest.raises(RefereeError, match=f"moved to {other.url}"):
            one_game(server.entrant())
    assert not other.requests


def test_an_address_may_ask_for_a_version_but_hold_no_key(server):
    one_game(server.entrant(base_url=f"{server.url}/?api-version=2024-10-21"))
    assert {path for path, _ in server.heads} == {"/v1/chat/completions?api-version=2024-10-21"}
    with pytest.raises(RefereeError, match="stored with the run") as raised:
        one_game(server.entrant(base_url=f"{server.url}?api-version=1&key=hush"))
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize("options", [{"price": {"in": 1, "out": 1}}, {"api_key_env": "MINE"}])
def test_a_model_that_could_spend_money_needs_a_budget(server, monkeypatch, here, options):
    monkeypatch.setenv("MINE", "my-own-key")
    model = server.entrant(**options)
    for job in (
        lambda: compare(model, "odds"),
        lambda: one_game(model),
        lambda: tournament(model, "odds", "random", skip_broken=True),
    ):
        with pytest.raises(RefereeError, match="needs a budget"):
            job()
    assert not server.requests and not list(here.glob("**/run.json"))


@pytest.mark.parametrize("answered", [0, 1, 3])
def test_a_budget_counts_requests_that_stall_even_the_trials(server, answered):
    numbers, released = count(), threading.Event()
    server.reply = lambda r: sensible(r) if next(numbers) < answered else released.wait(30) and ""
    model = server.entrant(budget=answered + 1, retries=6, timeout=0.3)
    with pytest.raises(RefereeError, match=f"budget of {answered + 1} calls? is spent"):
        tournament(model, "odds", workers=4, **SMALL)
    released.set()
    assert len(server.requests) == answered + 1


def test_failed_requests_still_count_after_a_resume(server):
    server.after_start_up(lambda request: (503, {}))
    for resume, cause in ((False, "HTTP 503"), (True, "503.*budget of 5"), (True, "budget of 5")):
        with pytest.raises(RefereeError, match=cause):
            model = server.entrant(budget=5, retries=2)
            tournament(model, "odds", out="run", resume=resume, **SMALL)
    assert len(server.requests) == 5


def test_a_refused_connection_costs_nothing(server):
    with pytest.raises(RefereeError, match="budget of 3"):
        tournament(server.entrant(budget=3), "odds", out="run", **SMALL)
    with ChatServer() as gone:
        model = gone.entrant(budget=4)
    for _ in range(2):
        with pytest.raises(RefereeError, match=r"connection to .* failed"):
            tournament(model, "odds", out="run", resume=True, **SMALL)


def with_window(window, kept):
    """Replies that count a prompt longer than `window` tokens as `kept`, as Ollama's do."""

    def reply(request):
        text = "".join(message["content"] for message in request["messages"])
        tokens = 25 + len(text) // 4 + sum(map(str.isdigit, text))
        cuts.append(tokens > window)
        usage = {"prompt_tokens": kept if tokens > window else tokens, "completion_tokens": 5}
        return completion("[cut] " * (tokens > window) + "\n" + sensible(request)) | {
            "usage": usage
        }

    cuts = reply.cuts = []
    return reply


@pytest.mark.parametrize(
    ("window", "kept", "system"),
    [(1024, 1024, ""), (1024, 1023, ""), (1000, 502, ""), (900, 900, "Win. " * 2000)],
    ids=["to the window", "to one less", "to half", "from the first move"],
)
def test_a_shortened_prompt_stops_the_run_and_gives_no_move(server, window, kept, system):
    model = server.entrant(memory="match", system=system)
    config = {"games": 6, "games_per_match": 3, "rules": {"dice": 3}}
    server.reply = roomy = with_window(10**6, 0)
    whole = tournament(model, "odds", **config)
    moves = sum(len(round.notes) for game in read_games(whole) for round in game.rounds)
    assert len(roomy.cuts) <= moves + 3  # the trial, and hardly a test of a count

    server.requests.clear()
    server.reply = with_window(window, kept)
    with pytest.raises(RefereeError, match=f"shortened .* {kept:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        tournament(model, "odds", out="run", **config)
    server.reply = roomy
    run = tournament(model, "odds", out="run", resume=True, **config)
    assert log(run) == log(whole)
    assert read_usage(run.folder)["llm"].calls == len(server.requests)


def test_a_window_of_an_odd_size_is_noticed_too(server):
    server.reply = reply = with_window(900, 900)
    with pytest.raises(RefereeError, match="shortened"):
        tournament(server.entrant(memory="match"), "odds", games=6, games_per_match=3)
    assert sum(reply.cuts) <= 4
